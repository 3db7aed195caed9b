package pages

import (
	"fmt"
	"slices"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/output/doc"
	"github.com/flakeodds/flakeodds/internal/output/view"
	"github.com/flakeodds/flakeodds/internal/output/words"
)

func (f frontPage) testCell(id analyzer.TestID) doc.Cell {
	return view.TestCell(id, f.pages.URL(id))
}

func (f frontPage) flakeTable() doc.Table {
	interval := view.IntervalHeader(f.report.Options.Confidence)
	table := doc.Table{
		Header:   []string{"Test", "Red builds", "Failed", "Rate", interval, "Passes needed", "Why, and what to do"},
		NameLast: true,
	}
	for _, flake := range f.overview().Flakes {
		s := flake.Summary
		table.AddRow(
			view.TestCell(f.shortened(s.Test.TestID), f.pages.URL(s.Test.TestID)),
			doc.Plain(words.Number(s.Course.RedCommits)),
			doc.Plain(view.Count(s.Fraction)),
			doc.Plain(view.Rate(s.Fraction)),
			doc.Plain(view.Interval(s.Fraction)),
			cellIf(flake.Plan.PassesNeeded > 0, words.Number(flake.Plan.PassesNeeded)),
			doc.Plain(whyAndWhat(flake)),
		)
	}
	return table
}

// cellIf returns a cell of the value if there is one, and a dash otherwise.
func cellIf(known bool, value string) doc.Cell {
	if !known {
		return doc.Plain(view.Nothing)
	}
	return doc.Plain(value)
}

// shortened cuts a name so that its row of the README takes two lines at most.
func (f frontPage) shortened(id analyzer.TestID) analyzer.TestID {
	// A class that equals the name is not shown, and would be if the name were cut.
	if f.fold && id.Class != id.Name {
		id.Name = words.Clip(id.Name, 76)
	}
	return id
}

func whyAndWhat(flake analyzer.Flake) string {
	var cause, advice string
	if flake.Hint.Cause != analyzer.CauseUnknown {
		cause = "perhaps " + view.CauseName(flake.Hint.Cause)
	}
	if flake.Plan.OneFailure {
		advice = "reproduce it before you claim a fix"
	}
	if flake.Summary.Course.QuarantineAdvised {
		advice = "quarantine it"
	}
	return words.JoinSome([]string{cause, view.Remark(flake.Summary), advice}, "; ")
}

func (f frontPage) statusTable(status analyzer.Status) doc.Table {
	tests := slices.DeleteFunc(f.notSteady(), func(s analyzer.Summary) bool { return s.Status != status })
	return view.SummaryTable(tests, f.report.Options.Confidence, f.pages)
}

func (f frontPage) claimTable() doc.Table {
	table := doc.Table{Header: []string{"Test", "Claimed in", "Verdict", "Before", "Since", "Passes missing"}}
	for _, v := range f.overview().OpenClaims {
		claim := f.site.ClaimLink(v.Claim)
		if v.Claim.Merge != "" && !v.Claim.AtCommit {
			claim += ", merged"
		}
		table.AddRow(
			f.testCell(v.Test.TestID),
			doc.Plain(claim),
			doc.Plain(string(v.Outcome)),
			doc.Plain(view.CountAndRate(v.Before)),
			doc.Plain(view.Count(v.After)),
			cellIf(v.Outcome == analyzer.Unproven, words.Number(v.PassesMissing)),
		)
	}
	return table
}

func isRecurrence(c *analyzer.Course) bool {
	return c.Recurrence
}

func (f frontPage) isRecentFix(c *analyzer.Course) bool {
	return f.stoppedRecently(c) && !c.Fix.WentQuiet()
}

func (f frontPage) isRecentlyQuiet(c *analyzer.Course) bool {
	return f.stoppedRecently(c) && c.Fix.WentQuiet()
}

func (f frontPage) stoppedRecently(c *analyzer.Course) bool {
	return !c.Recurrence && f.report.Options.Now.Sub(c.Fix.Time) < f.report.Options.Window
}

// fixTable lists the tests that have had a fix or gone quiet, and that wanted accepts, the newest first.
func (f frontPage) fixTable(dateHeader string, wanted func(*analyzer.Course) bool) doc.Table {
	var fixed []analyzer.Summary
	for _, s := range f.withPage {
		if s.Course.Fix != nil && wanted(s.Course) {
			fixed = append(fixed, s)
		}
	}
	slices.SortStableFunc(fixed, func(x, y analyzer.Summary) int {
		return y.Course.Fix.Time.Compare(x.Course.Fix.Time)
	})

	table := doc.Table{Header: []string{"Test", dateHeader, "By", "Failed before", "Failed since"}}
	for _, s := range fixed {
		fix := s.Course.Fix
		table.AddRow(
			f.testCell(s.Test.TestID),
			doc.Plain(fix.Time.Format(view.DateLayout)),
			doc.Plain(f.site.FixedBy(fix)),
			doc.Plain(view.TallyCount(fix.Before)),
			doc.Plain(view.Count(s.Fraction)),
		)
	}
	return table
}

func (f frontPage) massFailureTable() doc.Table {
	table := doc.Table{Header: []string{"Date", "Where", "Tests that failed"}}
	for _, mass := range slices.Backward(f.report.MassFailures) {
		table.AddRow(
			doc.Plain(mass.Labels.Time.Format(view.DateLayout)),
			doc.Plain(f.site.RunLink(mass.Labels)),
			doc.Plain(fmt.Sprintf("%d/%d", mass.Failed, mass.Tests)),
		)
	}
	return table
}

func lifecycleTable(o analyzer.Overview, confidence float64) doc.Table {
	l := o.Lifecycle
	flaky := view.CountAndRate(analyzer.Fraction{Failed: l.Flaky, Trials: l.Tests})
	toSee := fmt.Sprintf("%s for the median one, %s for the rarest", words.Number(l.TrialsToSee), words.Number(l.MostTrialsToSee))
	toFix := fmt.Sprintf("%s, the median of %s", view.Days(l.TimeToFix), words.Number(l.Fixes))
	claims := fmt.Sprintf("%d held, %d did not, %d not yet known", l.Held, l.Failed, l.Waiting)

	table := doc.Table{Header: []string{"Figure", "Value"}}
	table.AddRow(doc.Plain("Tests that are flaky"), cellIf(l.Tests > 0, flaky))
	table.AddRow(doc.Plain("Builds that they turned red"), cellIf(o.Red.Trials > 0, view.CountAndRate(o.Red)))
	table.AddRow(doc.Plain("Trials to see a flake, "+words.Round(confidence)+" of the time"), cellIf(l.TrialsToSee > 0, toSee))
	table.AddRow(doc.Plain("Time from first failure to a fix, or to going quiet"), cellIf(l.Fixes > 0, toFix))
	table.AddRow(doc.Plain("Merged claims of a fix"), cellIf(l.Held+l.Failed+l.Waiting > 0, claims))
	return table
}
