package pages

import (
	"fmt"
	"slices"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/incident"
	"github.com/flakeodds/flakeodds/internal/output/doc"
	"github.com/flakeodds/flakeodds/internal/output/view"
	"github.com/flakeodds/flakeodds/internal/output/words"
)

// Problems returns the failing tests and the incidents, the costliest first.
func (h *History) Problems() []view.Named {
	return h.problemsWhere(func(p incident.Problem) bool { return p.Urgency != "" })
}

// ProblemsOf returns the one problem that a test is part of, or none.
func (h *History) ProblemsOf(id analyzer.TestID) []view.Named {
	isTest := func(s analyzer.Summary) bool { return s.Test.TestID == id }
	return slices.DeleteFunc(h.Problems(), func(p view.Named) bool { return !slices.ContainsFunc(p.Tests, isTest) })
}

func (h *History) problemsWhere(wanted func(incident.Problem) bool) []view.Named {
	var found []view.Named
	for i, p := range h.subjects {
		if wanted(p) {
			found = append(found, view.Named{Problem: p, Name: h.names()[i]})
		}
	}
	return found
}

func isPressing(p incident.Problem) bool { return p.Urgency == incident.Pressing }

func isPressingBreak(p incident.Problem) bool {
	return isPressing(p) && p.Lead().Status == analyzer.StatusBroken
}

func isPressingFlake(p incident.Problem) bool { return isPressing(p) && !isPressingBreak(p) }

// A setAside is a kind of problem that is not worth a person's time yet.
type setAside struct {
	urgency incident.Urgency
	// why completes a sentence that starts with a count.
	why string
}

func (s setAside) has(p incident.Problem) bool { return p.Urgency == s.urgency }

func (h *History) setAside() []setAside {
	return []setAside{
		{incident.Unclear, "failed in several runs, with no flake seen"},
		{incident.Once, "failed in only one run"},
		{incident.Dormant, "last failed over " + view.Days(incident.DormantAfter(h.report.Options)) + " ago"},
	}
}

// standing counts what there is to act on, and what is set aside. An incident counts once.
func (h *History) standing() doc.Paragraph {
	pressing := len(h.problemsWhere(isPressing))
	lead := "Nothing needs attention."
	if pressing > 0 {
		lead = fmt.Sprintf("%s %s attention.", words.Count(pressing, "problem"), words.Choose(pressing, "needs", "need"))
	}

	var aside []string
	for _, kind := range h.setAside() {
		if n := len(h.problemsWhere(kind.has)); n > 0 {
			aside = append(aside, words.Number(n)+" that "+kind.why)
		}
	}
	var sentences []string
	if len(aside) > 0 {
		sentences = append(sentences, "Set aside: "+words.JoinSome(aside, "; ")+".")
	}
	if incidents := h.problemsWhere(incident.Problem.IsIncident); len(incidents) > 0 {
		tests := 0
		for _, p := range incidents {
			tests += len(p.Tests)
		}
		sentences = append(sentences, fmt.Sprintf("Tests that fail together count as one problem: %s make %s.",
			words.Count(tests, "test"), words.Count(len(incidents), "incident")))
	}
	return doc.Paragraph{Lead: lead, Body: words.JoinSome(sentences, " ")}
}

// problemTable has a row for each problem. Without fractions, a row changes only when something happens to its tests.
func (f frontPage) problemTable(problems []view.Named, withFractions bool) doc.Table {
	table := doc.Table{Header: []string{"Test", "Red jobs", "Failed jobs", "Last failure"}}
	if withFractions {
		table.Header[2] = "Failed trials"
	}
	// The HTML sorts a table together with its folded rest, so there they must have the same columns.
	alike := problems
	if !f.fold {
		alike = f.Problems()
	}
	hasOwners := slices.ContainsFunc(alike, func(p view.Named) bool { return f.site.OwnersAndIssues(p.Problem) != "" })
	if hasOwners {
		table.Header = append(table.Header, "Owner and issue")
	}

	for _, p := range problems {
		failed := view.NumberCell(len(p.Jobs))
		if withFractions {
			fraction := p.Lead().Fraction
			failed = view.RateCell(view.CountAndRate(fraction), fraction)
			if fraction.Trials > 0 {
				failed.Markdown += "<br><sub>" + view.Interval(fraction) + "</sub>"
			}
		}
		row := []doc.Cell{
			view.ProblemCell(p, f.pages.URL(p.Lead().Test.TestID), view.ProblemRemark(p.Problem)),
			view.NumberCell(p.RedJobs),
			failed,
			f.site.LastFailureCell(p.Problem),
		}
		if hasOwners {
			owners := f.site.OwnersAndIssues(p.Problem)
			row = append(row, cellIf(owners != "", owners))
		}
		table.AddRow(row...)
	}
	return table
}
