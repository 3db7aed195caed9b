package claims

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/flakeodds/flakeodds/analyzer"
)

// This file reads `Fixes #123` as a claim for the tests that the issue is about.

// closingReference matches one of GitHub's closing keywords and an issue, in lower case. It captures the repository
// of owner/repo#123, the repository's address in an issue's address, and the number.
var closingReference = regexp.MustCompile(`(?:^|[^\pL\pN/-])(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?)(?::[ \t]*|[ \t]+)` +
	`(?:#|gh-|([\w.-]+/[\w.-]+)#|<?https?://(\S+?)/issues/)(\d{1,9})\b`)

// ClosedIssues returns the numbers of a repository's issues that some texts say they close.
// The repository is given by its address. A revert closes nothing, since it may quote the fix that it takes away.
func ClosedIssues(repositoryURL string, texts ...string) []int {
	_, address, _ := strings.Cut(strings.ToLower(repositoryURL), "://")

	var numbers []int
	for _, text := range texts {
		if isRevert(text) {
			continue
		}
		for _, match := range closingReference.FindAllStringSubmatch(strings.ToLower(prose(text)), -1) {
			isOtherName := match[1] != "" && !strings.HasSuffix(address, "/"+match[1])
			isOtherAddress := match[2] != "" && match[2] != address
			number, _ := strconv.Atoi(match[3]) // The expression admits only small numbers.
			if !isOtherName && !isOtherAddress {
				numbers = append(numbers, number)
			}
		}
	}
	slices.Sort(numbers)
	return slices.Compact(numbers)
}

// HasIssues reports whether any test has an issue, without which no number is a claim.
func HasIssues(ledger *analyzer.Ledger) bool { return slices.ContainsFunc(ledger.Events, tiesIssue) }

func tiesIssue(e analyzer.Event) bool { return e.Kind == analyzer.EventIssue && e.Issue != 0 }

// testsOfIssues returns the tests whose newest issue has one of some numbers.
// It leaves out a failed set-up or build, which no report lists as passed, so that nothing could prove its fix.
func testsOfIssues(ledger *analyzer.Ledger, numbers []int) []analyzer.TestID {
	if len(numbers) == 0 {
		return nil
	}
	issueOf := map[analyzer.TestID]int{}
	for _, e := range ledger.Events {
		if tiesIssue(e) {
			issueOf[e.Test] = e.Issue
		}
	}

	var tests []analyzer.TestID
	for _, test := range ledger.Tests() {
		number, hasIssue := issueOf[test.TestID]
		if hasIssue && slices.Contains(numbers, number) && test.Kind.IsTest() {
			tests = append(tests, test.TestID)
		}
	}
	// Every job must pick the same tests where there are too many.
	slices.SortFunc(tests, analyzer.TestID.Compare)
	return tests
}
