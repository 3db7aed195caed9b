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

// cost says how much there is to act on, what flakes cost, and whether that is getting worse.
func (h *History) cost() doc.Document {
	options := h.report.Options
	where := words.Code(options.DefaultBranch)
	if h.report.StandIn {
		where = "other branches, as " + where + " has no run on record"
	}

	var d doc.Document
	d.Add(h.standing())
	if red := h.overview().Red; red.Trials > 0 {
		d.Add(doc.Paragraph{
			Lead: fmt.Sprintf("Flakes turned %s of commits red", view.Rate(red)),
			Body: fmt.Sprintf("on %s, after the suite's own retries, if any: %s, with a %s of %s. %s",
				where, view.Count(red), view.IntervalHeader(options.Confidence), view.Interval(red), h.trend()),
		})
	}
	return d
}

var trends = map[analyzer.Trend]string{
	analyzer.TrendRising:  "That is rising",
	analyzer.TrendFalling: "That is falling",
	analyzer.TrendUnclear: "There is no clear trend",
}

func (h *History) trend() string {
	o := h.overview()
	if o.Earlier.Trials == 0 || o.Recent.Trials == 0 {
		return "It is too early to see a trend."
	}
	recently := view.Days(h.report.Options.Window / 3)
	return fmt.Sprintf("%s: %s in the last %s, and %s before.", trends[o.Trend], view.Rate(o.Recent), recently, view.Rate(o.Earlier))
}

// advice says what quarantine and retries would do.
func (h *History) advice() doc.Document {
	isAdvised := func(s analyzer.Summary) bool { return s.Course.QuarantineAdvised }
	var advised []string
	tests := 0
	for _, p := range h.problemsWhere(func(p incident.Problem) bool { return slices.ContainsFunc(p.Tests, isAdvised) }) {
		advised = append(advised, p.Name.Markdown)
		tests += len(p.Tests)
	}
	var chances []string
	for retries, chance := range h.overview().RedWithRetries {
		chances = append(chances, words.Percent(chance)+" with "+words.Count(retries, "retry"))
	}

	var d doc.Document
	if len(advised) > 0 {
		d.Add(doc.Paragraph{
			Lead: "Quarantine",
			Body: "is advised for " + words.List(advised, "and", 2) + ", as " + words.Choose(tests, "it", "each") +
				" surely turns at least 1% of its jobs red: `flakeodds quarantine add TEST --reason …`, or set `auto-quarantine`.",
		})
	}
	d.Add(doc.Paragraph{
		Lead: "Retries:",
		Body: "these flakes would turn this share of commits red: " + words.List(chances, "and", len(chances)) +
			". That is instead of the suite's own retries, not on top of them.",
	})
	return d
}
