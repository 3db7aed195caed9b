package analyzer

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/flakeodds/flakeodds/internal/output/words"
)

// An Edit is a line of a change that bears on what a test's passes are worth. Reports cannot show it, so the caller
// finds it in the diff. Give it to [Ledger.NoteEdits] for a claim, or put it in [Samples].
type Edit struct {
	Kind EditKind
	File string
	Line int
	// Text is the line itself.
	Text string
}

// An EditKind says what an [Edit] does to a test.
type EditKind string

// The kinds of edit. The first keeps a test from being called fixed, and the last two only give a caveat.
const (
	EditMasks            EditKind = "masks"             // It adds a retry, an expected failure or a skip.
	EditUnmasks          EditKind = "unmasks"           // It takes such a marker away.
	EditWaitsLonger      EditKind = "waits-longer"      // It adds or lengthens a sleep or a timeout.
	EditRemovesAssertion EditKind = "removes-assertion" // It takes a check away.
)

// maxEditsOfAKind and maxEditBytes bound what one commit of a pull request can add to the history.
const (
	maxEditsOfAKind = 2
	maxEditBytes    = 200
)

// NoteEdits appends the event that holds the edits of c's head, unless there are none or the ledger already has it.
// They must be those of the whole pull request up to that head, and not of its last commit alone.
// If c [Ledger.AwaitsDiff], even an event without edits is written, which shows that the diff was read.
func (l *Ledger) NoteEdits(c Claim, edits []Edit, now time.Time) {
	earlier := slices.DeleteFunc(slices.Clone(l.Events), func(e Event) bool { return !e.holdsEditsOf(c) })
	// A claim at a commit that is made again may find a marker that was added in the meantime.
	isNewMask := hasEdit(edits, EditMasks) && !slices.ContainsFunc(earlier, func(e Event) bool { return hasEdit(e.Edits, EditMasks) })
	if len(edits) > 0 && !l.HasEdits(c) || isNewMask || l.AwaitsDiff(c) {
		e := Event{Time: now, Kind: EventEdits, Test: c.Test, PR: c.PR, Commit: c.Head, Edits: firstOfEachKind(edits)}
		l.Events = append(l.Events, e.withID(len(earlier)))
	}
}

func (e Event) holdsEditsOf(c Claim) bool {
	return e.Kind == EventEdits && e.Test == c.Test && e.PR == c.PR && e.Commit == c.Head
}

func firstOfEachKind(edits []Edit) []Edit {
	var kept []Edit
	count := map[EditKind]int{}
	for _, edit := range edits {
		count[edit.Kind]++
		if count[edit.Kind] <= maxEditsOfAKind {
			edit.File = words.Clip(edit.File, maxEditBytes)
			edit.Text = words.Clip(edit.Text, maxEditBytes)
			kept = append(kept, edit)
		}
	}
	return kept
}

func hasEdit(edits []Edit, kind EditKind) bool {
	return slices.ContainsFunc(edits, func(edit Edit) bool { return edit.Kind == kind })
}

// editsOf returns the edits on record for one head of a pull request. A renamed test may have some under each name.
func (h *testHistory) editsOf(pr int, head string) []Edit {
	var edits []Edit
	for _, e := range h.events[h.id] {
		if e.Kind != EventEdits || e.PR != pr || e.Commit != head {
			continue
		}
		for _, edit := range e.Edits {
			if !slices.Contains(edits, edit) {
				edits = append(edits, edit)
			}
		}
	}
	return edits
}

// A mergedMask is a marker that hides the test's failures, and that a claim brought to the default branch.
type mergedMask struct {
	claim claimKey
	edits []Edit
}

// author names the change that added the marker, at the start of a sentence.
func (m mergedMask) author() string {
	if m.claim.commit != "" {
		return "Commit " + words.Code(words.Commit(m.claim.commit))
	}
	return fmt.Sprintf("Pull request %d", m.claim.pr)
}

// maskMergedBetween returns the newest such marker of a period, unless a later claim took it away.
// Trials from before it and after it cannot be compared.
func (h *testHistory) maskMergedBetween(start, end time.Time) (mergedMask, bool) {
	var mask mergedMask
	for _, e := range h.events[h.id] {
		isMerge := e.Kind == EventMerge || e.Kind == EventCommitClaim
		if !isMerge || e.CommitTime.Before(start) || e.CommitTime.After(end) {
			continue
		}
		edits := h.editsOf(e.PR, cmp.Or(e.claimKey().commit, e.Head))
		if hasEdit(edits, EditMasks) {
			mask = mergedMask{claim: e.claimKey(), edits: edits}
		} else if hasEdit(edits, EditUnmasks) {
			mask = mergedMask{}
		}
	}
	return mask, mask.edits != nil
}

// findEdits notes the edits of the claim's head, and any marker that an earlier claim left in place.
func (e *claimEvidence) findEdits() {
	e.edits = e.editsOf(e.claim.PR, e.claim.Head)
	e.earlierMask = e.maskKeptBy(e.edits)
}

// maskKeptBy returns the marker that another claim merged before this one, unless a head's edits take it away.
func (e *claimEvidence) maskKeptBy(edits []Edit) mergedMask {
	end := forever
	if e.claim.Merge != "" {
		end = e.claim.MergeTime
	}
	earlier, ok := e.maskMergedBetween(e.claim.Time.Add(-e.opts.Window), end)
	if !ok || earlier.claim == e.claim.key() || hasEdit(edits, EditUnmasks) {
		return mergedMask{}
	}
	return earlier
}

// hidesFailures reports whether a head of the claim's pull request had a marker, of its own or from an earlier claim.
func (e *claimEvidence) hidesFailures(head string) bool {
	edits := e.editsOf(e.claim.PR, head)
	return hasEdit(edits, EditMasks) || e.maskKeptBy(edits).edits != nil
}

// isMaskedLater reports whether a commit of the default branch has a marker that another claim merged after this one.
func (e *claimEvidence) isMaskedLater(commit position) bool {
	// A position holds whole seconds.
	endOfSecond := time.Unix(commit.unix+1, 0).Add(-time.Nanosecond)
	mask, ok := e.maskMergedBetween(e.claim.MergeTime, endOfSecond)
	return ok && mask.claim != e.claim.key()
}

// isMasked reports whether a marker hides the failures of the newest code, so that its passes prove nothing.
func (s sides) isMasked() bool {
	return hasEdit(s.edits, EditMasks) || s.earlierMask.edits != nil
}

// noteEdits gives a caveat for each edit that a reviewer should look at.
func (c *comparison) noteEdits(cs *caveats) {
	for _, edit := range c.earlierMask.edits {
		if edit.Kind == EditMasks {
			cs.add(CaveatMasked, fmt.Sprintf("%s added %s. While that hides failures, passes prove nothing.",
				c.earlierMask.author(), edit.describe()))
		}
	}
	for _, edit := range firstOfEachKind(c.edits) {
		switch edit.Kind {
		case EditMasks:
			cs.add(CaveatMasked, "The change adds "+edit.describe()+". That can hide failures, so passes prove nothing.")
		case EditWaitsLonger:
			cs.add(CaveatLongerWait, "The change waits longer, with "+edit.describe()+". A slower machine may still fail.")
		case EditRemovesAssertion:
			cs.add(CaveatRemovedAssertion, "The change removes the check "+edit.describe()+". Make sure that the test can still fail.")
		default:
			// Taking a marker away needs no warning.
		}
	}
}

func (e Edit) describe() string {
	return words.Code(e.Text) + " at " + words.Code(fmt.Sprintf("%s:%d", e.File, e.Line))
}
