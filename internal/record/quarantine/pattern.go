package quarantine

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/output/words"
)

// maxMatches keeps a careless pattern from taking a whole suite out of the gate's sight.
const maxMatches = 200

// testsFor returns the tests that a change is about. A name with * is a pattern, unless a test has that very name.
func (c Change) testsFor(a *analyzer.Analysis, ledger *analyzer.Ledger) ([]analyzer.TestID, error) {
	if c.Unrecorded != nil {
		return []analyzer.TestID{*c.Unrecorded}, nil
	}
	test, err := a.Find(c.Name)
	isOwnName := err == nil && strings.HasSuffix(test.String(), c.Name)
	if isOwnName || !strings.Contains(c.Name, "*") {
		return []analyzer.TestID{test}, err
	}

	among := "on record"
	candidates := recordedTests(ledger)
	if c.Release {
		among = "in quarantine"
		candidates = quarantinedTests(a)
	}
	matches := matching(c.Name, candidates)
	switch {
	case len(matches) == 0:
		const remedy = "a pattern must fit a whole name or id, so try a * at each end, or give the full name of a test that is not on record"
		return nil, fmt.Errorf("no test %s fits %s; "+remedy, among, words.Code(c.Name))
	case len(matches) > maxMatches && !c.Release:
		return nil, fmt.Errorf("%s fits %s, and the limit is %d; give a narrower pattern", words.Code(c.Name), words.Count(len(matches), "test"), maxMatches)
	default:
		return matches, nil
	}
}

func recordedTests(ledger *analyzer.Ledger) []analyzer.TestID {
	var tests []analyzer.TestID
	for _, test := range ledger.Tests() {
		if !isBuildOrHook(test.Kind) {
			tests = append(tests, test.TestID)
		}
	}
	return tests
}

func quarantinedTests(a *analyzer.Analysis) []analyzer.TestID {
	var tests []analyzer.TestID
	for _, q := range a.Quarantined() {
		tests = append(tests, q.Test)
	}
	return tests
}

// matching returns the tests whose whole name or id fits a pattern. Only * is special, since names are full of brackets and dots.
func matching(pattern string, tests []analyzer.TestID) []analyzer.TestID {
	expression := regexp.MustCompile(`(?s)^` + strings.ReplaceAll(regexp.QuoteMeta(strings.ToValidUTF8(pattern, "")), `\*`, ".*") + `$`)
	var matches []analyzer.TestID
	for _, test := range tests {
		if expression.MatchString(test.Name) || expression.MatchString(test.String()) {
			matches = append(matches, test)
		}
	}
	return matches
}
