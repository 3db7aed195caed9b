package analyzer

import (
	"cmp"
	"strings"
)

// A TestID identifies a test from run to run.
type TestID struct {
	Class, Name string
	// Scope is set where class and name do not tell tests apart. It is a Playwright
	// project, a jest file, or the package of a TestMain failure.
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

// A Kind marks an entry of a report that is no ordinary test. Ordinary tests have the empty kind.
type Kind string

// The kinds. A report's reader finds the first two, and an analysis adds the others.
const (
	KindBuild     Kind = "build"     // A package or file did not build or load.
	KindHook      Kind = "hook"      // Set-up or clean-up that several tests share failed.
	KindAmbiguous Kind = "ambiguous" // Several tests may share this name.
	KindParent    Kind = "parent"    // This Go test fails only when one of its subtests does.
)

// IsTest reports whether something of this kind can pass as well as fail.
func (k Kind) IsTest() bool { return k != KindBuild && k != KindHook }

// A Test is a test's identity and what its report says about it.
type Test struct {
	TestID
	Kind Kind
	// File and Line locate the test's source, where the report gives them.
	File string
	Line int
	// Dialect names the runner that wrote the report, where that is known.
	Dialect string
}
