package analyzer

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// A TestID identifies a test from run to run.
type TestID struct {
	Class, Name string
	// Scope is set where class and name do not tell tests apart: a Playwright
	// project, a jest file, the package of a TestMain failure.
	Scope string
}

// String returns "class::name [scope]", without the parts that are empty.
func (id TestID) String() string {
	s := id.Name
	if id.Class != "" {
		s = id.Class + "::" + s
	}
	if id.Scope != "" {
		s += " [" + id.Scope + "]"
	}
	return s
}

// Compare orders ids by class, name and scope.
func (id TestID) Compare(other TestID) int {
	if c := strings.Compare(id.Class, other.Class); c != 0 {
		return c
	}
	return cmp.Or(strings.Compare(id.Name, other.Name), strings.Compare(id.Scope, other.Scope))
}

// A Kind marks what is no ordinary test. Ordinary tests have the empty kind.
type Kind string

// The kinds. A report's reader finds the first two; an analysis adds the others.
const (
	KindBuild     Kind = "build"     // a package or file that did not build or load
	KindHook      Kind = "hook"      // set-up or clean-up shared by several tests
	KindAmbiguous Kind = "ambiguous" // a name that several tests may share
	KindParent    Kind = "parent"    // a Go test that fails only when a subtest does
)

// isTest reports whether something of this kind can pass as well as fail.
func (k Kind) isTest() bool { return k != KindBuild && k != KindHook }

// A Test is a test's identity and what its report says about it.
type Test struct {
	TestID
	Kind    Kind
	File    string
	Line    int
	Dialect string // the runner that wrote the report, where known
}

// A Tally counts outcomes. Retries are trials; skips are not.
type Tally struct{ Passed, Failed, Skipped int }

// Trials returns the denominator of the tally's fraction.
func (t Tally) Trials() int { return t.Passed + t.Failed }

// Plus returns the sum of two tallies.
func (t Tally) Plus(o Tally) Tally {
	return Tally{t.Passed + o.Passed, t.Failed + o.Failed, t.Skipped + o.Skipped}
}

func (t Tally) minus(o Tally) Tally {
	return Tally{t.Passed - o.Passed, t.Failed - o.Failed, t.Skipped - o.Skipped}
}

func (t Tally) onlyFailed() bool { return t.Failed > 0 && t.Passed == 0 }
func (t Tally) mixed() bool      { return t.Failed > 0 && t.Passed > 0 }

// Conditions are the labels of a batch, such as os=windows.
type Conditions map[string]string

// String returns "k=v, k=v" in key order.
func (c Conditions) String() string {
	pairs := make([]string, 0, len(c))
	for _, k := range slices.Sorted(maps.Keys(c)) {
		pairs = append(pairs, k+"="+c[k])
	}
	return strings.Join(pairs, ", ")
}

// key is like String, but no value can imitate another pair.
func (c Conditions) key() string {
	var b strings.Builder
	for _, k := range slices.Sorted(maps.Keys(c)) {
		b.WriteString(k + "\x00" + c[k] + "\x00")
	}
	return b.String()
}

func (c Conditions) keep(wanted func(key string) bool) Conditions {
	kept := Conditions{}
	for k, v := range c {
		if wanted(k) {
			kept[k] = v
		}
	}
	return kept
}
