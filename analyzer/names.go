package analyzer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/flakeodds/flakeodds/internal/output/words"
)

// maxCandidates is how many tests a [NameError] offers.
const maxCandidates = 5

// A NameError says that a name fits no test, or more than one.
type NameError struct {
	Name string
	// Matches is how many tests the name fits.
	Matches int
	// Candidates are the tests that it fits, or else those with the nearest names, best first.
	Candidates []TestID
}

// Error names the candidates, with text from reports in backticks.
func (e *NameError) Error() string {
	names := make([]string, len(e.Candidates))
	for i, id := range e.Candidates {
		names[i] = words.Code(id.String())
		if e.Matches > 1 {
			names[i] = words.Code(id.fullName())
		}
	}
	list := words.List(names, "or", maxCandidates)

	switch {
	case e.Matches > 1:
		return fmt.Sprintf("%s fits %d tests; name one in full, such as %s", words.Code(e.Name), e.Matches, list)
	case len(names) > 0:
		return fmt.Sprintf("no test on record is named %s; the nearest: %s", words.Code(e.Name), list)
	default:
		return fmt.Sprintf("no test on record is named %s; use the name that its JUnit report gives", words.Code(e.Name))
	}
}

// Find returns the test that name stands for: its id, its name, or any part of
// its id that fits no other test. A test without a class is named in full as "::name".
// The old name of a renamed test stands for the new one.
// The error is a *[NameError].
func (a *Analysis) Find(name string) (TestID, error) {
	name = strings.TrimSpace(name)
	matches := a.testsMatching(name)

	// A quarantined test may have stopped running long ago, and then only its events know it.
	isSpelled := slices.ContainsFunc(matches, func(n int) bool { return a.ledger.tests[n].isSpelled(name) })
	for id := range a.events {
		if id.fullName() == name || id.String() == name && !isSpelled {
			return a.ledger.CurrentName(id), nil
		}
	}

	if len(matches) == 1 {
		return a.ledger.tests[matches[0]].TestID, nil
	}

	candidates := matches
	slices.SortStableFunc(candidates, a.failedFirst)
	if len(matches) == 0 {
		candidates = a.testsNearest(name)
	}
	err := &NameError{Name: name, Matches: len(matches)}
	for _, n := range candidates[:min(len(candidates), maxCandidates)] {
		err.Candidates = append(err.Candidates, a.ledger.tests[n].TestID)
	}
	return TestID{}, err
}

// FindAll returns the test that each name stands for, as [Analysis.Find] does.
// A test that is named twice is returned once.
func (a *Analysis) FindAll(names []string) ([]TestID, error) {
	var tests []TestID
	for _, name := range names {
		test, err := a.Find(name)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(tests, test) {
			tests = append(tests, test)
		}
	}
	return tests, nil
}

// testsMatching returns the tests that fit name in the most exact way that any does.
func (a *Analysis) testsMatching(name string) []int {
	if name == "" {
		return nil
	}
	mostExactFirst := []func(TestID) bool{
		func(id TestID) bool { return id.fullName() == name },
		func(id TestID) bool { return id.isSpelled(name) || id.String() == name },
		func(id TestID) bool { return strings.Contains(id.String(), name) },
	}
	for _, fits := range mostExactFirst {
		var found []int
		for n, t := range a.ledger.tests {
			if fits(t.TestID) {
				found = append(found, a.currentNumber(n))
			}
		}
		slices.Sort(found)
		found = slices.Compact(found)
		if len(found) > 0 {
			return a.withoutCommands(found)
		}
	}
	return nil
}

// currentNumber returns the number under which a test's trials are counted.
func (a *Analysis) currentNumber(test int) int {
	if renamed, ok := a.ledger.newNames[a.ledger.tests[test].TestID]; ok {
		return a.ledger.number(renamed)
	}
	return test
}

// withoutCommands drops the tests that only stand for a command, unless there are no others.
func (a *Analysis) withoutCommands(tests []int) []int {
	if len(tests) == 1 {
		return tests
	}
	reported := slices.DeleteFunc(slices.Clone(tests), a.standsForCommand)
	if len(reported) == 0 {
		return tests
	}
	return reported
}

// standsForCommand reports whether a test is only the name that someone gave to a command without reports.
// Such a test has no class and no runner, and is alone in each of its batches.
func (a *Analysis) standsForCommand(test int) bool {
	t := a.ledger.tests[test]
	hasCompany := func(b *placedBatch) bool { return b.Ran.Has(test) && b.Ran.Len() > 1 }
	return t.hasOnlyName() && t.Dialect == "" && !slices.ContainsFunc(a.batches, hasCompany)
}

func (id TestID) hasOnlyName() bool { return id.Class == "" && id.Scope == "" }

// fullName returns the id in a spelling that is not also the short name of another test.
func (id TestID) fullName() string {
	if id.hasOnlyName() {
		return "::" + id.Name
	}
	// Names are looked up without outer spaces, and jest-junit starts that of a top-level test with one.
	return strings.TrimSpace(id.String())
}

// bareName returns the test's name without the parentheses that JUnit 5 adds.
func (id TestID) bareName() string { return strings.TrimSpace(strings.TrimSuffix(id.Name, "()")) }

// isSpelled reports whether name is the test's whole name, perhaps after the end of its class,
// in any of the spellings that runners use: queue.TestFlush, CartTest#addsItem, test_cart::test_adds.
func (id TestID) isSpelled(name string) bool {
	qualifier, ok := strings.CutSuffix(strings.TrimSuffix(name, "()"), id.bareName())
	if !ok {
		return false
	}
	if qualifier == "" {
		return true
	}
	for _, separator := range []string{"::", ".", "#"} {
		if class, ok := strings.CutSuffix(qualifier, separator); ok {
			// pytest names a test by its file, and reports it by its module.
			module := strings.NewReplacer(".py::", ".", ".py", "", "/", ".").Replace(class)
			return strings.HasSuffix(id.Class, class) || strings.HasSuffix(id.Class, module)
		}
	}
	return false
}

// failedFirst orders tests that have failed before those that have not.
func (a *Analysis) failedFirst(x, y int) int {
	switch {
	case a.hasFailed(x) == a.hasFailed(y):
		return 0
	case a.hasFailed(x):
		return -1
	default:
		return 1
	}
}

// testsNearest returns the tests whose names are most like name, best first.
func (a *Analysis) testsNearest(name string) []int {
	const maxDistance = 0.6
	var near []int
	distances := map[int]float64{}
	for n, t := range a.ledger.tests {
		distance := nameDistance(name, t.Name)
		if t.Class != "" && len(name) > len(t.Name) {
			distance = min(distance, nameDistance(name, t.String()))
		}
		if distance <= maxDistance {
			near = append(near, n)
			distances[n] = distance
		}
	}
	if len(near) == 0 {
		return nil
	}
	slices.SortStableFunc(near, func(x, y int) int { return cmp.Or(cmp.Compare(distances[x], distances[y]), a.failedFirst(x, y)) })

	// Those that are much further than the best would only distract.
	const margin = 0.15
	limit := distances[near[0]] + margin
	return slices.DeleteFunc(near, func(n int) bool { return distances[n] > limit })
}

// nameDistance returns the share of two names that differs, from 0 to 1. A name that
// only extends the other is near, however much it adds.
func nameDistance(a, b string) float64 {
	const maxBytes = 200
	a = strings.ToLower(a[:min(len(a), maxBytes)])
	b = strings.ToLower(b[:min(len(b), maxBytes)])

	distance := float64(levenshtein.ComputeDistance(a, b)) / float64(max(len(a), len(b), 1))
	if strings.HasPrefix(a, b) || strings.HasPrefix(b, a) {
		return distance / 3
	}
	return distance
}

// Mentioned returns the one test with failures on record that a sentence names
// in full. It reports false if there is none, or more than one.
func (a *Analysis) Mentioned(sentence string) (TestID, bool) {
	var named []TestID
	for n, t := range a.ledger.tests {
		current := a.ledger.CurrentName(t.TestID)
		if a.hasFailed(a.currentNumber(n)) && t.Kind.IsTest() && words.Mentions(sentence, t.bareName()) && !slices.Contains(named, current) {
			named = append(named, current)
		}
	}

	// "TestFlush/empty" also spells out its parent, which is not meant.
	var meant []TestID
	for _, id := range named {
		isSubtest := func(other TestID) bool { return strings.HasPrefix(other.Name, id.Name+"/") }
		if !slices.ContainsFunc(named, isSubtest) {
			meant = append(meant, id)
		}
	}
	if len(meant) != 1 {
		return TestID{}, false
	}
	return meant[0], true
}
