package correct

import (
	"fmt"
	"time"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/output/doc"
	"github.com/flakeodds/flakeodds/internal/output/view"
	"github.com/flakeodds/flakeodds/internal/output/words"
)

// Document says what was corrected, and which verdicts that changed.
func (r Result) Document(site view.Site) doc.Document {
	var d doc.Document
	if r.Undone {
		d.Say("Undone: " + describe(r.Correction) + ".")
	} else {
		d.Say("In force: " + describe(r.Correction) + ".")
	}
	var changes doc.List
	for _, change := range r.Changes {
		changes = append(changes, "So "+change.describe("goes")+".")
	}
	if len(changes) > 0 {
		d.Add(changes)
	}
	if r.Verdict != nil {
		shown := view.VerdictContext{Context: view.Context{Site: site, Options: r.Options}}
		d.Append(shown.Verdicts([]analyzer.Verdict{*r.Verdict}))
	}
	return d
}

func describe(e analyzer.Event) string {
	test := words.Code(e.Test.String())
	until := e.Until.UTC().Format("2006-01-02 15:04 UTC")
	switch e.Kind {
	case analyzer.EventRename:
		return test + " is renamed to " + words.Code(e.To.String())
	case analyzer.EventForgetRun:
		return "run " + words.Code(e.Run) + " is forgotten up to " + until
	case analyzer.EventForgetTest:
		return test + " is forgotten up to " + until
	default:
		return test + " is claimed fixed at commit " + words.Code(words.Commit(e.Commit))
	}
}

func (c Change) describe(goes string) string {
	claim := view.Site{}.ClaimLink(c.Claim)
	return fmt.Sprintf("the claim of %s on %s %s from %s to %s", claim, words.Code(c.Claim.Test.String()), goes, c.Before, c.After)
}

// List shows the corrections that are in force.
func List(corrections []analyzer.Event) doc.Document {
	var d doc.Document
	if len(corrections) == 0 {
		d.Say("No correction is in force.")
		return d
	}
	var list doc.List
	for _, e := range corrections {
		item := e.Time.UTC().Format(time.DateOnly) + ": " + describe(e) + "."
		if e.Reason != "" {
			item += " Reason: " + words.Code(e.Reason)
		}
		list = append(list, item)
	}
	d.Add(list)
	return d
}

// ListJSON adds the corrections that are in force.
func ListJSON(o *doc.Object, corrections []analyzer.Event) {
	doc.Items(o, "corrections", corrections, correctionOf)
}

// JSON adds the correction under "corrections" or "undone", with its changes and its verdict.
func (r Result) JSON(o *doc.Object) {
	key := "corrections"
	if r.Undone {
		key = "undone"
	}
	doc.Items(o, key, []analyzer.Event{r.Correction}, correctionOf)
	doc.Items(o, "changes", r.Changes, changeOf)
	if r.Verdict != nil {
		view.VerdictsJSON(o, []analyzer.Verdict{*r.Verdict})
	}
}

type correctionJSON struct {
	Kind   analyzer.EventKind `json:"kind"`
	Time   time.Time          `json:"time"`
	Test   string             `json:"test,omitempty"`
	To     string             `json:"to,omitempty"`
	Run    string             `json:"run,omitempty"`
	Until  time.Time          `json:"until,omitzero"`
	Commit string             `json:"commit,omitempty"`
	Reason string             `json:"reason,omitempty"`
}

func correctionOf(e *analyzer.Event) correctionJSON {
	return correctionJSON{
		Kind: e.Kind, Time: e.Time, Test: e.Test.String(), To: e.To.String(),
		Run: e.Run, Until: e.Until, Commit: e.Commit, Reason: e.Reason,
	}
}

type changeJSON struct {
	Test   string           `json:"test"`
	PR     int              `json:"pr,omitempty"`
	Commit string           `json:"commit,omitempty"`
	Before analyzer.Outcome `json:"before"`
	After  analyzer.Outcome `json:"after"`
}

func changeOf(c *Change) changeJSON {
	return changeJSON{Test: c.Claim.Test.String(), PR: c.Claim.PR, Commit: c.Claim.Merge, Before: c.Before, After: c.After}
}
