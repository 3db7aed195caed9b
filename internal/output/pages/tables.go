package pages

import (
	"fmt"
	"slices"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/output/doc"
	"github.com/flakeodds/flakeodds/internal/output/view"
	"github.com/flakeodds/flakeodds/internal/output/words"
)

// testCell shows one test, which may be among those of an incident, with a link to the page that it is on.
func (f frontPage) testCell(id analyzer.TestID) doc.Cell {
	test := alone(analyzer.Summary{Test: &analyzer.Test{TestID: id}})
	name := view.ProblemName(test, view.NameLetters)
	if i, ok := f.subjectOf[id]; ok && !f.subjects[i].IsIncident() {
		name = f.names()[i]
	}
	return view.ProblemCell(view.Named{Problem: test, Name: name}, f.toIncidents(f.pages).URL(id), "")
}

// cellIf returns a cell of the value if there is one, and a dash otherwise.
func cellIf(known bool, value string) doc.Cell {
	if !known {
		return doc.Plain(view.Nothing)
	}
	return doc.Plain(value)
}

func (f frontPage) quarantineTable() doc.Table {
	all := f.overview().Quarantine
	table := view.QuarantineTable(all, nil)
	for i, q := range all {
		table.Rows[i][0] = f.testCell(q.Test)
	}
	return table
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
			view.RateCell(view.CountAndRate(v.Before), v.Before),
			view.RateCell(view.Count(v.After), v.After),
			cellIf(v.Outcome == analyzer.Unproven, words.Number(v.PassesMissing)).SortedBy(float64(v.PassesMissing)),
		)
	}
	return table
}

func isRecurrence(c *analyzer.Course) bool {
	return c.Recurrence
}

func (h *History) isRecentFix(c *analyzer.Course) bool {
	return h.stoppedRecently(c) && !c.Fix.WentQuiet()
}

func (h *History) isRecentlyQuiet(c *analyzer.Course) bool {
	return h.stoppedRecently(c) && c.Fix.WentQuiet()
}

func (h *History) stoppedRecently(c *analyzer.Course) bool {
	return !c.Recurrence && h.report.Options.Now.Sub(c.Fix.Time) < h.report.Options.Window
}

// stopped returns the tests that have had a fix or gone quiet, and that wanted accepts, the newest first.
func (h *History) stopped(wanted func(*analyzer.Course) bool) []analyzer.Summary {
	var fixed []analyzer.Summary
	for _, p := range h.subjects {
		for _, s := range p.Tests {
			if s.Course.Fix != nil && wanted(s.Course) {
				fixed = append(fixed, s)
			}
		}
	}
	slices.SortStableFunc(fixed, func(x, y analyzer.Summary) int {
		return y.Course.Fix.Time.Compare(x.Course.Fix.Time)
	})
	return fixed
}

func (f frontPage) stoppedTable(dateHeader string, wanted func(*analyzer.Course) bool) doc.Table {
	table := doc.Table{Header: []string{"Test", dateHeader, "By", "Failed before"}}
	for _, s := range f.stopped(wanted) {
		fix := s.Course.Fix
		before := analyzer.Fraction{Failed: fix.Before.Failed, Trials: fix.Before.Trials()}
		table.AddRow(f.testCell(s.Test.TestID), view.DateCell(fix.Time), doc.Plain(f.site.FixedBy(fix)), view.RateCell(view.Count(before), before))
	}
	return table
}

func (f frontPage) recentFixTable() doc.Table {
	table := f.stoppedTable("Fixed on", f.isRecentFix)
	table.Header = append(table.Header, "Failed since")
	for i, s := range f.stopped(f.isRecentFix) {
		table.Rows[i] = append(table.Rows[i], view.RateCell(view.Count(s.Fraction), s.Fraction))
	}
	return table
}

func (f frontPage) massFailureTable() doc.Table {
	table := doc.Table{Header: []string{"Date", "Where", "Tests that failed"}}
	for _, mass := range slices.Backward(f.report.MassFailures) {
		table.AddRow(
			view.DateCell(mass.Labels.Time),
			doc.Plain(f.site.RunLink(mass.Labels)),
			doc.Plain(fmt.Sprintf("%d/%d", mass.Failed, mass.Tests)).SortedBy(float64(mass.Failed)),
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
	table.AddRow(doc.Plain("Commits that they turned red"), cellIf(o.Red.Trials > 0, view.CountAndRate(o.Red)))
	table.AddRow(doc.Plain("Trials to see a flake, "+words.Round(confidence)+" of the time"), cellIf(l.TrialsToSee > 0, toSee))
	table.AddRow(doc.Plain("Time from first failure to a fix, or to going quiet"), cellIf(l.Fixes > 0, toFix))
	table.AddRow(doc.Plain("Merged claims of a fix"), cellIf(l.Held+l.Failed+l.Waiting > 0, claims))
	return table
}
