package analyzer

import "slices"

// A change that renames a test can give the new name a retry, which a search of its diff for the old name misses.
// So a claim that was open at a rename proves nothing until its diff has been read again.

// AwaitsDiff reports whether the diff of c's head must be read again, because its test was renamed while the claim was open.
// [Ledger.NoteEdits] ends the wait.
func (l *Ledger) AwaitsDiff(c Claim) bool {
	makesClaim := func(e Event) bool {
		return (e.Kind == EventClaim || e.Kind == EventCommitClaim) && e.claimKey() == c.key()
	}
	before, since := l.eventsAroundRename(c.Test)
	if !slices.ContainsFunc(before, makesClaim) || slices.ContainsFunc(since, makesClaim) || l.HasEdits(c) {
		return false
	}
	return slices.ContainsFunc(l.Claims(), func(known Claim) bool { return known.key() == c.key() && known.Open() })
}

// HasEdits reports whether the edits of c's head are on record, as they were found under the test's present name.
func (l *Ledger) HasEdits(c Claim) bool {
	_, since := l.eventsAroundRename(c.Test)
	return slices.ContainsFunc(since, func(e Event) bool { return e.holdsEditsOf(c) })
}

// FormerNames returns the tests whose trials count under id. A branch may still give one of those a retry.
func (l *Ledger) FormerNames(id TestID) []*Test {
	var former []*Test
	for _, t := range l.tests {
		if t.TestID != id && l.CurrentName(t.TestID) == id {
			former = append(former, t)
		}
	}
	return former
}

// eventsAroundRename parts the events where a test, or its parent, last got its name. Without a rename, none is before.
func (l *Ledger) eventsAroundRename(test TestID) (before, since []Event) {
	for i, e := range slices.Backward(l.Events) {
		if e.Kind == EventRename && e.reversed().covers(test) {
			return l.Events[:i], l.Events[i+1:]
		}
	}
	return nil, l.Events
}

// hasMergedClaimAwaitingDiff reports whether the default branch may hide the test's failures, unseen.
func (h *testHistory) hasMergedClaimAwaitingDiff() bool {
	return slices.ContainsFunc(h.claims[h.id], func(c Claim) bool { return c.Merge != "" && c.Open() && h.ledger.AwaitsDiff(c) })
}

// withholdForDiff keeps a verdict from being fixed, and says why.
func withholdForDiff(v *Verdict) {
	const message = "The test has been renamed since the change was checked for new retries and skips."
	v.Outcome = Unproven
	v.Caveats = append(v.Caveats, Caveat{Code: CaveatUnreadDiff, Message: message})
}
