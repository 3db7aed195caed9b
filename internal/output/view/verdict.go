package view

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/output/doc"
	"github.com/flakeodds/flakeodds/internal/output/words"
)

// A VerdictContext says where verdicts are shown. It changes their advice, but never their outcome.
type VerdictContext struct {
	Context
	// Offline says that there is no pull request: the trials were counts, folders or a run of `prove`.
	Offline bool
	// Advice, if set, replaces the next step of each verdict for which it returns one.
	Advice func(analyzer.Verdict) string
	// ProveLabel is the label that makes the repository's workflow run `prove`, if it has one.
	ProveLabel string
	// MustProve says that the pull request cannot merge until its claims are fixed.
	MustProve bool
	// Unread is how many reports could not be read. One of them may have held a failure.
	Unread int
}

// Verdicts shows each verdict, and then says once what the interval means.
func (c VerdictContext) Verdicts(verdicts []analyzer.Verdict) doc.Document {
	var d doc.Document
	for _, v := range verdicts {
		d.Append(c.Verdict(v, verdicts))
	}
	if slices.ContainsFunc(verdicts, HasRates) {
		d.Add(doc.Paragraph{Body: IntervalMeaning, Small: true})
	}
	return d
}

// Verdict shows the answer, the numbers, the reason and what to do next.
// The verdicts that are shown beside it decide how fully its test must be named.
func (c VerdictContext) Verdict(v analyzer.Verdict, beside []analyzer.Verdict) doc.Document {
	var d doc.Document
	d.Add(verdictHeading(v, testName(v.Test.TestID, beside)))
	if HasRates(v) {
		d.Add(c.verdictTable(v))
	}

	reason := c.reason(v)
	if page := c.Pages.URL(v.Test.TestID); page != "" {
		reason = append(reason, linked("Its record", page)+".")
	}
	d.Say(reason...)

	if caveats := c.caveats(v); len(caveats) > 0 {
		d.Add(caveats)
	}
	d.Add(doc.Paragraph{Lead: "Next:", Body: c.next(v)})
	return d
}

// Headline returns a verdict's answer as one plain line.
func (VerdictContext) Headline(v analyzer.Verdict) string {
	return verdictHeading(v, testName(v.Test.TestID, nil)).Title
}

// HasRates reports whether a verdict is shown with a table of rates. Provoked trials have no rate worth showing.
func HasRates(v analyzer.Verdict) bool {
	return !v.Provoked && v.Before.Trials+v.After.Trials > 0
}

// testName returns a test's bare name, or its whole id if another verdict's test has that name too.
func testName(id analyzer.TestID, beside []analyzer.Verdict) string {
	if id == (analyzer.TestID{}) {
		return "The test"
	}
	isNamesake := func(v analyzer.Verdict) bool { return v.Test.Name == id.Name && v.Test.TestID != id }
	if slices.ContainsFunc(beside, isNamesake) {
		return words.Code(id.String())
	}
	return words.Code(id.Name)
}

var absences = map[analyzer.Absence]string{
	analyzer.AbsenceSkipped: "it was skipped",
	analyzer.AbsenceRenamed: "it seems to have been renamed",
	analyzer.AbsenceDeleted: "it seems to have been deleted",
	analyzer.AbsenceMissing: "it did not run",
	analyzer.AbsenceMass:    "its whole job failed",
}

func verdictHeading(v analyzer.Verdict, name string) doc.Heading {
	heading := func(icon, answer string) doc.Heading {
		return doc.Heading{Level: 3, Icon: icon, Title: name + " " + answer}
	}
	switch v.Outcome {
	case analyzer.Fixed:
		if v.Provoked && v.Provocation.Unseen {
			return heading("✅", "is fixed, for one way in which it could fail")
		}
		if v.Provoked {
			return heading("✅", "is fixed: "+words.Count(v.After.Trials, "pass")+" where the old code failed")
		}
		passes := v.After.Trials
		return heading("✅", fmt.Sprintf("is fixed: %s in a row %s too many for luck", words.Count(passes, "pass"), words.Choose(passes, "is", "are")))
	case analyzer.Unproven:
		if v.Masked {
			return heading("⚠️", "is not shown fixed: a marker can hide its failures")
		}
		if v.HasCaveat(analyzer.CaveatMoreSkips) {
			return heading("⚠️", "is not shown fixed: it is skipped more often than before")
		}
		if v.HasCaveat(analyzer.CaveatUnreadDiff) {
			return heading("⏳", "is not shown fixed yet: the change must be checked again")
		}
		if reservation := reservationOf(v); reservation != "" {
			return heading("⚠️", "is not shown fixed: "+reservations[reservation].heading)
		}
		if v.Provoked {
			return heading("⏳", "is not shown fixed yet: the proof was too short to rule out luck")
		}
		return heading("⏳", "is not shown fixed yet: "+words.Count(v.PassesMissing, "more pass")+" needed")
	case analyzer.Refuted:
		if v.Recurrence {
			return heading("❌", "is flaky again: it failed after it was called fixed")
		}
		return heading("❌", "is not fixed: it failed again")
	case analyzer.NotRun:
		if v.MissingSubtest != nil {
			return heading("⚠️", "is not shown fixed: its subtest "+words.Code(v.MissingSubtest.Name)+" did not run")
		}
		return heading("⚠️", "is not shown fixed: "+absences[v.Absence])
	default:
		if v.Provoked {
			return heading("❔", "cannot be shown fixed: the old code was not made to fail often enough")
		}
		if v.HasCaveat(analyzer.CaveatOneFailure) {
			return heading("❔", "cannot be shown fixed: it has only one failure on record")
		}
		return heading("❔", "cannot be shown fixed: it has no flaky failure on record")
	}
}

func (c VerdictContext) verdictTable(v analyzer.Verdict) doc.Table {
	const maxGroups = 4
	table := doc.Table{Header: []string{"", "Failed", "Rate", IntervalHeader(cmp.Or(v.Confidence, c.Options.Confidence))}}
	after := c.afterLabel(v)
	if len(v.Groups) == 0 || len(v.Groups) > maxGroups {
		addFractionRow(&table, "Before", v.Before)
		addFractionRow(&table, after, v.After)
		return table
	}

	for _, group := range v.Groups {
		addFractionRow(&table, "Before"+groupLabel(group), group.Before)
		if v.Outcome != analyzer.Refuted {
			addFractionRow(&table, after+groupLabel(group), group.After)
		}
	}
	// A group's After holds only passes, so a refuted claim shows its failures in one row.
	if v.Outcome == analyzer.Refuted {
		addFractionRow(&table, after, v.After)
	}
	return table
}

func (c VerdictContext) afterLabel(v analyzer.Verdict) string {
	switch {
	case c.Offline:
		return "After"
	case v.Claim.Merge != "":
		return "With the fix"
	default:
		return "This pull request"
	}
}

// groupLabel names what sets a group apart from the others on record, if anything does.
func groupLabel(g analyzer.Group) string {
	switch {
	case g.Paired:
		return ", side by side"
	case len(g.Distinct) > 0:
		return ", on " + words.Code(g.Distinct.String())
	default:
		return ""
	}
}

func (c VerdictContext) caveats(v analyzer.Verdict) doc.List {
	var caveats doc.List
	for _, caveat := range v.Caveats {
		caveats = append(caveats, caveat.Message)
	}
	if c.Unread > 0 && v.Outcome != analyzer.Refuted {
		unread := words.Count(c.Unread, "report")
		caveats = append(caveats, "⚠️ "+unread+" could not be read, and may hold a failure that would change this verdict.")
	}
	return caveats
}
