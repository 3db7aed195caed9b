package junit

import (
	"slices"
	"strings"
	"testing"

	"github.com/flakeodds/flakeodds/internal/testkit/junittest"
)

func TestOutcomesAndWarnings(t *testing.T) {
	const (
		failed    = `<testcase name="a"><failure/></testcase>`
		errored   = `<testcase name="b"><error/></testcase>`
		twice     = `<testcase name="a"><failure/><failure/></testcase>`
		flaky     = `<testcase name="a" flaky="true"><failure/><failure/></testcase>`
		lost      = `<testcase time="0.000"/>`
		passed    = `<testcase name="a"/>`
		oneInHead = "counts 1 failure or error"
	)
	suite := func(attributes, content string) string {
		return "<testsuite " + attributes + ">" + content + "</testsuite>"
	}

	for name, c := range map[string]struct{ report, want, warning string }{
		"a status that is no pass": {suite("", `<testcase name="a" status="untested"/>`), "a=S", ""},
		"a status that fails":      {suite(`errors="1"`, `<testcase name="a" status="timedOut"/>`), "a=F!", ""},
		"an unknown status":        {suite("", `<testcase name="a" status="blocked"/>`), "a=S", "unknown status `blocked`"},
		"a child beats the status": {suite("", `<testcase name="a" status="odd"><failure/></testcase>`), "a=F!", ""},

		"flaky, with its failed tries":        {suite(`failures="0"`, flaky), "a=PFF", ""},
		"flaky, beside a real failure":        {suite(`failures="1" flakes="1"`, flaky+errored), "a=PFF b=F!", ""},
		"flaky, but counted as a failure":     {suite(`failures="1"`, flaky), "a=F!", ""},
		"flaky, with a retry that is listed":  {suite("", `<testcase name="a" flaky="true"><flakyFailure/></testcase>`), "a=PF", ""},
		"not flaky":                           {suite("", `<testcase name="a" flaky="false"/>`), "a=P", ""},
		"a lost try is no rerun of a repeat":  {suite(`name="pytest" tests="2"`, passed+lost+passed), "a=PP", "1 case with no name"},
		"a lost try under a suite's new name": {suite(`name="unit" tests="1"`, passed+lost), "a=P", "1 case with no name"},

		"an error behind a failure":    {suite(`failures="1" errors="1"`, failed), "a=F!", oneInHead},
		"an error behind two failures": {suite(`failures="1" errors="1"`, twice), "a=F!", oneInHead},
		"a count on the root alone":    {suite(`failures="1"`, suite("", passed)), "a=P", oneInHead},
		"a count on both levels":       {suite(`errors="1"`, suite(`errors="1"`, passed)), "a=P", oneInHead},
		"a failure in another suite":   {suite("", suite(`errors="1"`, "")+suite("", failed)), "a=F!", oneInHead},
		"a failure counted as error":   {suite(`failures="0" errors="1"`, failed), "a=F!", ""},
		"failures counted one by one":  {suite(`failures="2"`, twice), "a=F!", ""},
	} {
		r, err := NewReader(false).Read(strings.NewReader(c.report))
		if got := junittest.Spell(r.Results); err != nil || got != c.want {
			t.Errorf("%s: read %s (%v), want %s", name, got, err, c.want)
		}
		warned := strings.Join(r.Warnings, "\n")
		wantsWarning := c.warning != ""
		if !strings.Contains(warned, c.warning) || wantsWarning != (warned != "") || wantsWarning != r.MayLackFailures {
			t.Errorf("%s: the warning is %q and MayLackFailures is %v, want %q", name, warned, r.MayLackFailures, c.warning)
		}
	}
}

func TestRetriesAloneAreNotedOnTheFailure(t *testing.T) {
	const (
		green = `<testcase name="a" flakeodds-alone="true"><flakyFailure message="late"/><flakyFailure flakeodds-alone="true"/></testcase>`
		red   = `<testcase name="a"><failure message="late"/><rerunFailure flakeodds-alone="true"/></testcase>`
	)
	for content, want := range map[string]struct {
		trials         string
		failed, passed int
	}{green: {"a=F", 1, 1}, red: {"a=F!", 1, 0}} {
		r, err := NewReader(false).Read(strings.NewReader("<testsuite>" + content + "</testsuite>"))
		if got := junittest.Spell(r.Results); err != nil || got != want.trials {
			t.Fatalf("read %s (%v), want %s", got, err, want.trials)
		}
		if f := r.Results[0].Failures[0]; f.FailedAlone != want.failed || f.PassedAlone != want.passed {
			t.Errorf("%s: the failure is %+v, want %+v", content, f, want)
		}
	}
}

func TestExpectedFailures(t *testing.T) {
	for content, want := range map[string]int32{
		`<skipped type="pytest.xfail" message="flaky"/>`:          1,
		`<skipped type="pytest.xfail" message="[NOTRUN] hangs"/>`: 0,
		`<skipped type="pytest.skip" message="xfail"/>`:           0,
		`<skipped type="XFAIL"/>`:                                 1,
		`<skipped type="todo"/><failure/>`:                        1,
		`<skipped type="todo"/>`:                                  0,
	} {
		results := read(t, `<testsuite><testcase name="a">`+content+`</testcase></testsuite>`)
		if got := junittest.Spell(results); got != "a=S" || results[0].XFailed != want {
			t.Errorf("%s: read %s with %d expected failures, want a skip with %d", content, got, results[0].XFailed, want)
		}
	}
}

func TestEveryKindOfFailureIsDescribed(t *testing.T) {
	const known, novel = `<failure message="lock busy"/>`, `<error message="failed on teardown with a leak"/>`
	testcase := func(name, content string) string { return `<testcase name="` + name + `">` + content + "</testcase>" }
	const unittest = `<testsuite name="c" tests="2" file="c.py" time="0" timestamp="0" failures="1" errors="1" skipped="0">`

	for name, c := range map[string]struct {
		report    string
		failed    int
		described int
	}{
		"in one case":        {"<testsuite>" + testcase("a", known+known+novel), 1, 2},
		"pytest's teardown":  {`<testsuite name="pytest">` + testcase("a", known) + testcase("a", novel), 1, 2},
		"a second subTest":   {unittest + testcase("test_a (n=1)", known) + testcase("test_a (n=2)", novel), 1, 2},
		"after many repeats": {"<testsuite>" + strings.Repeat(testcase("a", known), 20) + testcase("a", novel), 21, maxFailuresKept + 1},
	} {
		results := read(t, c.report+"</testsuite>")
		var messages []string
		for _, f := range results[0].Failures {
			messages = append(messages, f.Message)
		}
		hasNovel := slices.Contains(messages, "failed on teardown with a leak")
		if len(results) != 1 || results[0].Tally.Failed != c.failed || len(messages) != c.described || !hasNovel {
			t.Errorf("%s: read %s with the failures %q", name, junittest.Spell(results), messages)
		}
	}
}

func TestARetryIsFoundAnywhereInLongOutput(t *testing.T) {
	const start = `<testsuite><properties><property name="SuiteSucceeded"/></properties><testcase name="a"><system-err>`
	const retry = "Attempt #1 Failed.  Retrying"
	for shift := range len(retry) {
		noise := strings.Repeat("x", bufferBytes-len(start)-shift)
		if got := junittest.Spell(read(t, start+noise+retry+noise+"</system-err></testcase></testsuite>")); got != "a=PF" {
			t.Fatalf("with %d bytes before the buffer's end: read %s", shift, got)
		}
	}
}
