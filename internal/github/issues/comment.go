package issues

import (
	"fmt"
	"slices"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/incident"
	"github.com/flakeodds/flakeodds/internal/output/doc"
	"github.com/flakeodds/flakeodds/internal/output/view"
	"github.com/flakeodds/flakeodds/internal/output/words"
)

// Comment tells an issue's readers of its new state.
func (w Wording) Comment(a Action) string {
	var d doc.Document
	switch a.State {
	case Settled:
		d.Add(doc.Paragraph{Lead: settledLead(a), Body: "This issue reopens if the failures come back."}, w.testList(a.Standings))
	case Shelved:
		d.Append(w.shelving(a))
	case Awaiting:
		d.Add(doc.Paragraph{Lead: "The fix is not proven yet.", Body: w.unproven(*a.Fix)})
	case Refuted:
		d.Add(doc.Paragraph{Lead: "The fix did not hold.", Body: w.refutation(*a.Fix)})
		d.Say("This issue stays closed for now. It reopens if the test keeps failing, has no other issue, and the limit of open issues allows.")
	default:
		d.Add(w.reopening(a))
	}
	return d.Markdown()
}

// settledLead says "fixed" only if every test was shown to be.
func settledLead(a Action) string {
	all := func(ended Ended) bool {
		return !slices.ContainsFunc(a.Standings, func(s Standing) bool { return s.Ended != ended })
	}
	switch {
	case all(ShownFixed) && a.Verb == Tell:
		return "The fix held."
	case all(ShownFixed):
		return "Fixed."
	case all(Vanished):
		return "No longer run."
	default:
		return "No longer failing."
	}
}

func (w Wording) shelving(a Action) doc.Document {
	var d doc.Document
	if a.Verb == Tell {
		d.Add(w.reopening(a))
		d.Say("This issue stays closed until `max-open-issues` leaves room for it. You can also reopen it yourself.")
		return d
	}

	why := "Its failures have turned no job red on " + w.DefaultBranch() + ", and those of another flake have."
	if a.Problem.Urgency == incident.Dormant || len(a.Problem.Tests) == 0 {
		why = "It has had no failure for " + view.Days(incident.DormantAfter(w.Options)) + ", and another flake is failing now."
	}
	d.Add(doc.Paragraph{Lead: "Closed to make room, and not as fixed.", Body: why + " `max-open-issues` leaves no room for both."})
	d.Say("This issue reopens after a later failure, once there is room. If you reopen it, it will not be closed for room again.")
	return d
}

func (w Wording) unproven(v analyzer.Verdict) string {
	merged := "This issue was closed as " + w.ClaimLink(v.Claim) + " was merged."
	name := words.Code(v.Claim.Test.String())
	var state string
	switch {
	case v.Outcome == analyzer.Fixed:
		state = "Not all of its tests are shown fixed."
	case v.Outcome == analyzer.NotRun:
		state = name + " has not run with the fix."
	case v.Outcome == analyzer.NoBaseline:
		state = name + " has no rate of flaking to compare its passes with."
	case v.Masked:
		return merged + " " + name + " has a change that can hide its failures, so its passes prove nothing."
	default:
		state = fmt.Sprintf("%s failed %s before the fix, and %s with it.", name, view.Count(v.Before), view.Count(v.After))
		if v.PassesMissing > 0 {
			state += " A proof needs " + words.Count(v.PassesMissing, "more pass") + "."
		}
	}
	return merged + " " + state + " flakeodds will say here whether the fix held."
}

// refutation gives no failure's text, since the pull request may be a fork's.
func (w Wording) refutation(v analyzer.Verdict) string {
	return fmt.Sprintf("%s failed %s with the fix of %s.", words.Code(v.Claim.Test.String()), view.Count(v.After), w.ClaimLink(v.Claim))
}

func (w Wording) reopening(a Action) doc.Paragraph {
	last := a.Problem.Last().Labels
	where := fmt.Sprintf("The last failure was on %s, in %s.", last.Time.Format(view.DateLayout), w.RunLink(last))
	if isRefuted(a.Fix) {
		return doc.Paragraph{Lead: "The fix did not hold.", Body: w.refutation(*a.Fix) + " " + where}
	}
	lead := a.Problem.Lead()
	if !failedSinceClosing(a.Problem, &a.Issue) {
		return doc.Paragraph{Lead: "A correction was undone.", Body: "The earlier failures count again. " + where + " " + w.howOften(lead)}
	}
	return doc.Paragraph{Lead: "Failing again.", Body: words.JoinSome([]string{where, w.howOften(lead), w.recurrence(lead)}, " ")}
}

// Summary says in the job's log what was done.
func (a Action) Summary() string {
	done := map[Verb]string{Create: "opened", Reopen: "reopened", Close: "closed", Tell: "commented on", Assign: "assigned", Edit: "updated"}
	return fmt.Sprintf("%s issue %d", done[a.Verb], a.Issue.Number)
}
