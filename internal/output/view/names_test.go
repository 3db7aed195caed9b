package view

import (
	"slices"
	"strings"
	"testing"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/incident"
)

func TestShortNamesKeepWhatTellsThemApart(t *testing.T) {
	const limit = 40
	for name, c := range map[string]struct {
		pattern string
		parts   []string
	}{
		"at the start":  {"* keeps its items when the session ends and the user signs in again", []string{"cart", "list"}},
		"in the middle": {"suite.[network][Late] the alert for a pod should not fire in * [Suite:conformance/parallel]", []string{"dns", "etcd"}},
		"at the end":    {"TestTheCartKeepsItsItemsWhenTheSessionEndsAndTheUserSignsIn*", []string{"Twice", "Late", "17", "18"}},
		"in a tag":      {"[Driver: *] a volume should support a directory that is given as read-only", []string{"nfs", "local"}},
		"not in Latin":  {strings.Repeat("购物车", 30) + "/*", []string{"空", "满"}},
	} {
		var names []string
		for _, part := range c.parts {
			names = append(names, strings.Replace(c.pattern, "*", part, 1))
		}
		for i, short := range ShortNames(names, limit) {
			if !strings.Contains(short, c.parts[i]) || letters(short) > limit {
				t.Errorf("%s: %q was cut to %q", name, names[i], short)
			}
		}
	}
}

func TestShortNamesLeaveANameThatFits(t *testing.T) {
	names := []string{"TestFlush/[a] b//c [", "", "TestFlush/[a] b//c ["}
	if got := ShortNames(names, 20); !slices.Equal(got, names) {
		t.Errorf("got %q", got)
	}
}

func TestAProblemIsNamedByWhatItsTestsShare(t *testing.T) {
	for want, c := range map[string]struct {
		ids    []string
		shared incident.Shared
	}{
		"`adds`":                    {ids: []string{"shop.CartTest::adds"}},
		"`CartTest`":                {ids: []string{"shop.CartTest::shop.CartTest"}},
		"2 tests of `CartTest`":     {[]string{"shop.CartTest::a", "shop.CartTest::b"}, incident.Shared{Class: "shop.CartTest"}},
		"2 tests of `cart.test.js`": {[]string{"cart.test.js::a", "cart.test.js::b"}, incident.Shared{Class: "cart.test.js"}},
		"2 cases of `TestAdd`":      {[]string{"shop::TestAdd/a", "shop::TestAdd/b"}, incident.Shared{Class: "shop"}},
		"2 tests in `shop`":         {[]string{"shop.A::a", "shop.B::b"}, incident.Shared{Class: "shop"}},
		"`a` and 2 more tests":      {ids: []string{"A::a", "B::b", "C::c"}},

		"2 tests that fail with `@port is %s`": {[]string{"A::a", "B::b"}, incident.Shared{Message: "@port is %s"}},
		"2 tests named `no alert fires in…`, such as `…dns`": {
			ids: []string{"::[net] no alert fires in dns [Suite:all]", "::[disk] no alert fires in etcd [Suite:all]"},
		},
	} {
		p := incident.Problem{Shared: c.shared}
		for _, id := range c.ids {
			class, name, _ := strings.Cut(id, "::")
			p.Tests = append(p.Tests, analyzer.Summary{Test: &analyzer.Test{TestID: analyzer.TestID{Class: class, Name: name}}})
		}
		if got := ProblemName(p, 60); got.Markdown != want || got.Text != strings.ReplaceAll(want, "`", "") {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
