package comment

import (
	"fmt"
	"maps"
	"slices"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/output/doc"
	"github.com/flakeodds/flakeodds/internal/output/words"
)

// claims shows the verdicts, and then the claims that could get none.
func (c Comment) claims(maxItems int) doc.Document {
	var d doc.Document
	shown := first(c.Verdicts, maxItems)
	for _, v := range shown {
		d.Append(c.Verdict(v, shown))
	}
	d.Say(leftOut(len(c.Verdicts)-maxItems, "more claim"))
	d.Say(foldedClaims(c.Folded))

	for _, unknown := range first(c.Unknown, maxItems) {
		d.Append(unknownClaim(unknown))
	}
	d.Say(leftOut(len(c.Unknown)-maxItems, "more unknown name"))

	d.Append(c.Gaps.unreadDiff(maxItems))
	d.Append(c.Gaps.unreadSettings(maxItems))
	d.Append(c.Gaps.doubts(maxItems))
	return d
}

// foldedClaims counts verdicts by their outcome, or says nothing if there are none.
func foldedClaims(verdicts []analyzer.Verdict) string {
	if len(verdicts) == 0 {
		return ""
	}
	counts := map[analyzer.Outcome]int{}
	for _, v := range verdicts {
		counts[v.Outcome]++
	}
	var parts []string
	for _, outcome := range slices.SortedFunc(maps.Keys(counts), analyzer.Outcome.Compare) {
		parts = append(parts, words.Number(counts[outcome])+" "+words.Code(string(outcome)))
	}
	const sentence = "The fix is also claimed for %s: %s. The `json-file` output has each verdict."
	return fmt.Sprintf(sentence, words.Count(len(verdicts), "more test"), words.List(parts, "and", len(parts)))
}

// Gaps holds what kept claims from being judged, other than their names.
type Gaps struct {
	// Doubts has a sentence, without its full stop, for each line that looks like a claim and is not taken as one.
	Doubts []string
	// DiffErr says why the diff could not be read, and SettingsErr says so of the default branch's settings.
	DiffErr, SettingsErr error
	// Withheld holds the claims that are not called fixed for one of those reasons.
	Withheld []analyzer.Claim
}

func (g Gaps) unreadDiff(maxItems int) doc.Document {
	const why = "A change can add a retry that hides a test's failures, so no claim is called fixed until its diff has been read."
	return g.unread("diff", why, g.DiffErr, maxItems)
}

func (g Gaps) unreadSettings(maxItems int) doc.Document {
	const why = "The default branch's settings may ask for more passes, so no claim is called fixed until they have been read."
	return g.unread("settings", why, g.SettingsErr, maxItems)
}

// unread says what could not be read, and why that matters. It says nothing if err is nil.
func (g Gaps) unread(what, why string, err error, maxItems int) doc.Document {
	var d doc.Document
	if err == nil {
		return d
	}
	title := "The " + what + " could not be read"
	if len(g.Withheld) > 0 {
		var names []string
		for _, claim := range g.Withheld {
			names = append(names, words.Code(claim.Test.Name))
		}
		title = words.List(names, "and", max(1, min(maxItems, 3))) + " cannot be shown fixed: the " + what + " could not be read"
	}

	const maxErrorBytes = 1000
	d.Add(doc.Heading{Level: 3, Icon: "⚠️", Title: title})
	d.Say(why)
	d.Add(doc.Verbatim(doc.Wrap(words.Clip(words.Line(err.Error()), maxErrorBytes), "")))
	d.Add(doc.Paragraph{Lead: "Next:", Body: "mend that, and re-run this job."})
	return d
}

func (g Gaps) doubts(maxItems int) doc.Document {
	var d doc.Document
	if len(g.Doubts) == 0 {
		return d
	}
	var list doc.List
	for _, doubt := range first(g.Doubts, maxItems) {
		list = append(list, doubt+".")
	}

	title := "No verdict: " + words.Choose(len(g.Doubts), "a line looks like a claim", "some lines look like claims")
	d.Add(doc.Heading{Level: 3, Icon: "❔", Title: title}, list)
	d.Say(leftOut(len(g.Doubts)-maxItems, "more line"))
	d.Add(doc.Paragraph{Lead: "Next:", Body: "write `Fixes-flake: TEST` on a line of its own in the description, and re-run this job. " +
		"If no claim was meant, reword the line or put it in a code block."})
	return d
}

func unknownClaim(e *analyzer.NameError) doc.Document {
	title := "No verdict: no test on record is named " + words.Code(e.Name)
	if e.Matches > 1 {
		title = fmt.Sprintf("No verdict: the claim %s fits %d tests", words.Code(e.Name), e.Matches)
	}
	var d doc.Document
	d.Add(doc.Heading{Level: 3, Icon: "❔", Title: title})
	if len(e.Candidates) == 0 {
		d.Add(doc.Paragraph{Lead: "Next:", Body: "name the test as its JUnit report does, and re-run this job."})
		return d
	}

	var candidates doc.List
	for _, id := range e.Candidates {
		candidates = append(candidates, words.Code("Fixes-flake: "+id.String()))
	}
	d.Add(doc.Paragraph{Lead: "Next:", Body: "correct the claim in the description, and re-run this job. Did you mean:"}, candidates)
	return d
}
