package view

import (
	"fmt"
	"slices"
	"strings"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/output/doc"
	"github.com/flakeodds/flakeodds/internal/output/words"
)

// maxSteadyListed is how many tests fit on a screen. A report of no more lists the steady ones too.
const maxSteadyListed = 20

// Report gives each test's fraction and status. Steady tests are only counted, unless all is set or there are few.
func Report(r analyzer.Report, fromHistory, all bool) doc.Document {
	var d doc.Document
	d.Add(doc.Heading{Level: 3, Title: StatusCounts(r)})
	d.Append(ReportBody(r, fromHistory, all))
	return d
}

// ReportBody is [Report] without its heading.
func ReportBody(r analyzer.Report, fromHistory, all bool) doc.Document {
	listed := r.Tests
	if !all && len(listed) > maxSteadyListed {
		listed = NotSteady(listed)
	}
	if !all {
		listed = WithoutParents(listed)
	}

	var d doc.Document
	if len(listed) > 0 {
		d.Add(SummaryTable(listed, r.Options.Confidence, nil))
	}
	d.Say(ReportFooter(r, fromHistory, len(r.Tests)-len(listed)))
	return d
}

// ReportFooter says what a report was made from, and how to see the tests that have no row of their own.
func ReportFooter(r analyzer.Report, fromHistory bool, hidden int) string {
	var howToSeeMore string
	if hidden > 0 {
		howToSeeMore = fmt.Sprintf("`--all` lists %s.", words.Count(hidden, "more test"))
	}
	return words.JoinSome([]string{Totals(r.Totals, r.Batches), whichRuns(r, fromHistory), massFailures(r), howToSeeMore}, " ")
}

// NotSteady returns the tests of a report that come before the steady ones.
func NotSteady(tests []analyzer.Summary) []analyzer.Summary {
	firstSteady := slices.IndexFunc(tests, func(s analyzer.Summary) bool { return s.Status == analyzer.StatusSteady })
	if firstSteady < 0 {
		return tests
	}
	return tests[:firstSteady]
}

// WithoutParents leaves out the tests that fail only with a subtest, whose own row tells the story.
func WithoutParents(tests []analyzer.Summary) []analyzer.Summary {
	return slices.DeleteFunc(slices.Clone(tests), func(s analyzer.Summary) bool { return s.Kind == analyzer.KindParent })
}

// StatusCounts says how many tests have each status, as in "2 flaky tests, 14 steady".
func StatusCounts(r analyzer.Report) string {
	if len(r.Tests) == 0 {
		return "No tests"
	}
	parts := []string{words.Count(r.Count(analyzer.StatusFlaky), "flaky test")}
	add := func(n int, word string) {
		if n > 0 {
			parts = append(parts, words.Number(n)+" "+word)
		}
	}
	quiet := r.CountQuiet()
	elsewhere := 0
	for i := range r.Tests {
		isCounted := r.Tests[i].Kind == "" || r.Tests[i].Kind == analyzer.KindAmbiguous
		if isCounted && ranOnlyElsewhere(&r.Tests[i]) {
			elsewhere++
		}
	}
	add(r.Count(analyzer.StatusBroken), "broken")
	add(r.Count(analyzer.StatusSuspect), "suspect")
	add(r.Count(analyzer.StatusFixed)-quiet, "fixed")
	add(quiet, "quiet")
	add(r.Count(analyzer.StatusSteady)-elsewhere, "steady")
	add(elsewhere, "seen only on other branches")
	return strings.Join(parts, ", ")
}

func whichRuns(r analyzer.Report, fromHistory bool) string {
	branch := words.Code(r.Options.DefaultBranch)
	switch {
	case r.StandIn:
		return fmt.Sprintf("No run on %s is on record, so other branches stand in for it.", branch)
	case fromHistory:
		return fmt.Sprintf("Fractions are of %s in the last %s, since each test's last fix.", branch, Days(r.Options.Window))
	default:
		return ""
	}
}

func massFailures(r analyzer.Report) string {
	n := len(r.MassFailures)
	if n == 0 {
		return ""
	}
	return fmt.Sprintf("%s, in which most tests failed at once, %s nowhere.", words.Count(n, "mass failure"), words.Choose(n, "counts", "count"))
}
