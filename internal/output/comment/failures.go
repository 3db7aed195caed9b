package comment

import (
	"fmt"
	"slices"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/output/doc"
	"github.com/flakeodds/flakeodds/internal/output/view"
	"github.com/flakeodds/flakeodds/internal/output/words"
)

// failures shows the tests that failed on this commit. With no claim above them,
// they are the comment's subject, and get its headline and its next step.
func (c Comment) failures(maxItems int) doc.Document {
	const maxMassFailures = 5
	findings := c.Review.Findings
	areSubject := len(c.Verdicts)+len(c.Unknown) == 0

	var d doc.Document
	if areSubject {
		d.Add(c.failuresHeading())
	}
	for _, mass := range first(c.Review.MassFailures, min(maxItems, maxMassFailures)) {
		d.Say(fmt.Sprintf("Mass failure: %s of %s failed in %s.", words.Number(mass.Failed), words.Count(mass.Tests, "test"), c.RunLink(mass.Labels)),
			"That points to the build, the machine or this change, not to flaky tests, so those trials count nowhere.")
	}
	d.Say(c.provokedFailures())
	if len(findings) == 0 {
		return d
	}

	if !areSubject {
		d.Add(doc.Paragraph{Lead: "Failures in this run"})
	}
	d.Add(c.failuresTable(first(findings, maxItems)))
	d.Say(leftOut(len(findings)-maxItems, "more failing test"))
	// A job's summary goes on to give its own gate's whole answer.
	if c.Gate == nil {
		d.Say(c.excused())
	}
	if areSubject && !c.NoHistory {
		d.Add(doc.Paragraph{Lead: "Next:", Body: c.nextForFailures()})
	}
	return d
}

func (c Comment) failuresTable(findings []analyzer.Finding) doc.Table {
	elsewhere := "On " + c.DefaultBranch()
	if c.StandIn {
		elsewhere = "On other branches"
	}
	table := doc.Table{
		Header:   []string{"Test", "Failed here", elsewhere, view.IntervalHeader(c.Options.Confidence), "Reading"},
		NameLast: true,
	}
	for _, f := range findings {
		test := f.Summary.Test.TestID
		table.AddRow(
			view.TestCell(test, c.Pages.URL(test)),
			doc.Plain(view.Count(f.Here)),
			doc.Plain(view.CountAndRate(f.Summary.Fraction)),
			doc.Plain(view.Interval(f.Summary.Fraction)),
			doc.Plain(c.reading(f)),
		)
	}
	return table
}

// excused names the tests that a gate of any of the commit's jobs has excused, or returns "".
func (c Comment) excused() string {
	var quarantined, known []string
	for _, f := range c.Review.Findings {
		if !f.Excused {
			continue
		}
		name := words.Code(f.Summary.Test.String())
		if f.Summary.Course != nil && f.Summary.Course.Quarantined {
			quarantined = append(quarantined, name)
		} else {
			known = append(known, name)
		}
	}
	if len(quarantined)+len(known) == 0 {
		return ""
	}
	return excusedAs(quarantined, "is in quarantine", "are in quarantine") + excusedAs(known, "is a known flake", "are known flakes") +
		"If the job is still red, its summary says why."
}

// excusedAs returns a sentence and a space for the tests that have one excuse, or "" if there are none.
func excusedAs(names []string, ofOne, ofSeveral string) string {
	const maxNames = 10
	if len(names) == 0 {
		return ""
	}
	return fmt.Sprintf("The gate excused %s, which %s. ", words.List(names, "and", maxNames), words.Choose(len(names), ofOne, ofSeveral))
}

// provokedFailures names the tests that failed under a provocation, unless a verdict already tells of that.
func (c Comment) provokedFailures() string {
	const maxNames = 5
	var names []string
	for _, test := range c.Review.FailedProvoked {
		isOfTest := func(v analyzer.Verdict) bool { return v.Test.TestID == test.TestID && v.Outcome == analyzer.Refuted }
		if !slices.ContainsFunc(c.Verdicts, isOfTest) {
			names = append(names, words.Code(test.String()))
		}
	}
	if len(names) == 0 {
		return ""
	}
	return words.List(names, "and", maxNames) + " failed when that was provoked. Provoked trials count in no failure rate."
}

// offerToReproduce names the command for the first failure that may be a rare flake, or returns "".
func (c Comment) offerToReproduce() string {
	at := slices.IndexFunc(c.Review.Findings, analyzer.Finding.MayBeRareFlake)
	if at < 0 {
		return ""
	}
	return " If one looks like a flake, make it fail on demand, as with " + view.ReproduceCommand(c.Review.Findings[at].Summary.Test) + "."
}

func (c Comment) needsAuthor() bool {
	return slices.ContainsFunc(c.Review.Findings, analyzer.Finding.NeedsAuthor)
}

// count returns how many findings have one of the readings.
func (c Comment) count(readings ...analyzer.Reading) int {
	n := 0
	for _, f := range c.Review.Findings {
		if slices.Contains(readings, f.Reading) {
			n++
		}
	}
	return n
}

func (c Comment) nextForFailures() string {
	switch {
	case c.needsAuthor():
		return "read the failures from the top of the table. Those that this change may have caused come first." + c.offerToReproduce()
	case c.count(analyzer.ReadingBroken) > 0:
		return "wait for the default branch to be mended, then update this branch."
	case c.count(analyzer.ReadingOldBase) > 0:
		return "update this branch."
	case !slices.ContainsFunc(c.Review.Findings, func(f analyzer.Finding) bool { return !f.Excused }):
		return "nothing, if the job is green."
	default:
		return "if the job is red, re-run it."
	}
}

func (c Comment) failuresHeading() doc.Heading {
	failed := len(c.Review.Findings)
	switch {
	case len(c.Review.MassFailures) > 0:
		return doc.Heading{Level: 3, Icon: "❌", Title: "Most tests of a job failed at once"}
	case failed == 0 && len(c.Review.FailedProvoked) > 0:
		return doc.Heading{Level: 3, Icon: "⚠️", Title: "Only provoked trials failed"}
	case failed == 0:
		return doc.Heading{Level: 3, Icon: "✅", Title: "No test failed"}
	case c.NoHistory:
		return doc.Heading{Level: 3, Icon: "❌", Title: words.Count(failed, "test") + " failed, and the history is out of reach"}
	case c.needsAuthor():
		return doc.Heading{Level: 3, Icon: "❌", Title: c.failuresBySort()}
	default:
		return doc.Heading{Level: 3, Icon: "🎲", Title: c.failuresBySort() + "; nothing points to this change"}
	}
}

// failuresBySort counts the failures, as in "3 tests failed: 1 new flake and 2 known flakes".
func (c Comment) failuresBySort() string {
	var parts []string
	add := func(noun, rest string, readings ...analyzer.Reading) {
		if n := c.count(readings...); n > 0 {
			parts = append(parts, words.Count(n, noun)+rest)
		}
	}
	add("build or set-up failure", "", analyzer.ReadingNotATest)
	add("failure", " likely from this change", analyzer.ReadingThisChange, analyzer.ReadingWorse)
	add("failure", " with too little history to judge", analyzer.ReadingNoHistory, analyzer.ReadingShortRecord)
	add("new flake", "", analyzer.ReadingNewFlake)
	add("failure", " of unclear cause", analyzer.ReadingRecurrence, analyzer.ReadingUnclear)
	add("failure", " inherited from "+c.DefaultBranch(), analyzer.ReadingOldBase, analyzer.ReadingBroken)
	add("known flake", " under a new name", analyzer.ReadingRenamed)
	add("known flake", "", analyzer.ReadingKnownFlake)

	sorts := words.List(parts, "and", len(parts))
	if len(parts) > 1 {
		return words.Count(len(c.Review.Findings), "test") + " failed: " + sorts
	}
	return sorts
}
