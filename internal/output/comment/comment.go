// Package comment lays out what one run of the Action has to say, on its pull request and in its job summary.
package comment

import (
	"fmt"
	"slices"
	"strings"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/ingest/reports"
	"github.com/flakeodds/flakeodds/internal/output/doc"
	"github.com/flakeodds/flakeodds/internal/output/view"
	"github.com/flakeodds/flakeodds/internal/output/words"
)

// A Comment holds the values that it shows. Each part is left out if it is empty.
type Comment struct {
	view.VerdictContext
	Commit   string
	Verdicts []analyzer.Verdict
	// Folded holds further verdicts, which are only counted.
	Folded []analyzer.Verdict
	// Unknown holds the claims that name no test, or more than one.
	Unknown []*analyzer.NameError
	Gaps    Gaps
	Review  analyzer.Review
	// Gate is nil unless the step is a gate.
	Gate *analyzer.Gate
	// StandIn says that other branches supply the fractions, because the default branch has no run on record.
	StandIn bool
	// NoHistory says that the history was out of reach, so failures cannot be read against it.
	NoHistory bool
	Notes     []reports.Note
	// Worst is the repository's flakiest tests, for a run that belongs to no pull request.
	Worst []analyzer.Summary
}

// Markdown returns the comment in at most limit bytes. It gives up the least
// important rows first, and says how many.
func (c Comment) Markdown(limit int) string {
	const usualItemBytes = 600
	maxItems := limit / usualItemBytes
	for {
		text := c.Document(maxItems).Markdown()
		if len(text) <= limit || maxItems == 0 {
			return text
		}
		maxItems = maxItems * 3 / 4
	}
}

// Document returns the comment with at most maxItems items of each sort.
func (c Comment) Document(maxItems int) doc.Document {
	var d doc.Document
	d.Append(c.claims(maxItems))
	d.Append(c.failures(maxItems))
	d.Append(c.renames(maxItems))
	if c.Gate != nil {
		d.Append(view.Gate(*c.Gate))
	}
	if len(c.Worst) > 0 {
		d.Add(doc.Paragraph{Lead: "Flakiest tests"})
		d.Add(view.SummaryTable(first(c.Worst, maxItems), c.Options.Confidence, c.Pages))
	}
	if c.StandIn {
		d.Say("No run on " + c.DefaultBranch() + " is on record yet. Run this workflow on pushes to it too: those make the baseline.")
	}
	d.Append(warnings(c.Notes, min(maxItems, 20)))
	if background := c.background(maxItems / 4); !background.Empty() {
		d.Add(doc.Details{Summary: "Failure messages, links to runs, and method", Body: background})
	}
	d.Append(c.footer())
	return d
}

// first returns at most n items.
func first[T any](items []T, n int) []T {
	return items[:min(len(items), n)]
}

// leftOut says that n items did not fit, or nothing if they all did.
func leftOut(n int, noun string) string {
	if n <= 0 {
		return ""
	}
	return fmt.Sprintf("%s %s left out for length; the `json-file` output has everything.", words.Count(n, noun), words.Choose(n, "is", "are"))
}

// warnings shows the notes in a code block, since they quote files, git and GitHub.
func warnings(notes []reports.Note, maxItems int) doc.Document {
	var d doc.Document
	if len(notes) == 0 {
		return d
	}
	var lines []string
	for _, note := range first(notes, maxItems) {
		text := words.Clip(words.Line(note.String()), 1000)
		lines = append(lines, doc.Wrap("- "+text, "  "))
	}
	d.Add(doc.Paragraph{Lead: "Warnings"}, doc.Verbatim(strings.Join(lines, "\n")))
	d.Say(leftOut(len(notes)-maxItems, "more warning"))
	return d
}

func (c Comment) footer() doc.Document {
	var d doc.Document
	if slices.ContainsFunc(c.Verdicts, view.HasRates) || len(c.Review.Findings)+len(c.Worst) > 0 {
		d.Add(doc.Paragraph{Body: view.IntervalMeaning, Small: true})
	}
	text := fmt.Sprintf("flakeodds, on commit %s: %s", words.Code(words.Commit(c.Commit)), view.Totals(c.Review.Totals, c.Review.Batches))
	if address := c.FrontPageURL(); address != "" && !c.NoHistory {
		text += " [All flaky tests](" + address + ")."
	}
	d.Add(doc.Paragraph{Body: text, Small: true})
	return d
}
