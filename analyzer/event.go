package analyzer

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"time"
)

// An EventKind says what an [Event] records.
type EventKind string

// The kinds of event. Others may be on record, and are passed over.
const (
	EventClaim    EventKind = "claim"    // a pull request says that it fixes a test
	EventWithdraw EventKind = "withdraw" // it no longer does, or was closed unmerged
	EventMerge    EventKind = "merge"    // the claim reached the default branch, at Commit
	EventProven   EventKind = "proven"   // the test is fixed from Commit on; PR is 0 if it went quiet
	EventRefuted  EventKind = "refuted"  // it failed at or after Commit: the fix, or the merged head

	EventQuarantine EventKind = "quarantine"
	EventRelease    EventKind = "release" // from quarantine
)

// An Event is a dated fact about a test that its trials do not show, or that
// must outlast them.
type Event struct {
	ID   string // made from the content, so that two jobs write it once
	Time time.Time
	Kind EventKind
	Test TestID
	PR   int
	Head string
	Via  string // where a claim was made; its meaning is the caller's

	Commit     string
	CommitTime time.Time

	Before, After Tally // the evidence for a proven fix; Before is also the tally at a quarantine
	Luck          float64
	FirstFailure  time.Time // of the episode that a fix ended

	Reason     string
	Signatures []string // of the failures that were known at a quarantine
}

// identified returns e with its ID. round tells a claim from an earlier,
// withdrawn one by the same pull request.
func (e Event) identified(round int) Event {
	sum := sha256.Sum256(fmt.Appendf(nil, "%s %q %q %q %d %q %d", e.Kind, e.Test.Class, e.Test.Name, e.Test.Scope, e.PR, e.Commit, round))
	e.ID = hex.EncodeToString(sum[:8])
	return e
}

// A Claim says that a pull request fixes a flaky test.
type Claim struct {
	Test TestID
	PR   int
	// Head is the pull request's newest commit. If empty, it is the one that
	// was merged, or else the newest on record.
	Head string
	// Time ends the baseline. If zero, it is the time of the claim on record,
	// or else of the pull request's first batch.
	Time time.Time
	Via  string

	// Merge is the commit that brought the claim to the default branch, if any.
	Merge     string
	MergeTime time.Time

	round     int
	withdrawn bool
	settled   bool // proven or refuted after the merge
}

// Claims returns the claims on record that were not withdrawn, oldest first.
func (l *Ledger) Claims() []Claim {
	return slices.DeleteFunc(replay(l.Events), func(c Claim) bool { return c.withdrawn })
}

// Open reports whether the claim still waits for a merge or for more trials.
func (c Claim) Open() bool { return !c.withdrawn && !c.settled }

// replay returns the latest state of each pull request's claim on each test.
func replay(events []Event) []Claim {
	type key struct {
		test TestID
		pr   int
	}
	var claims []Claim
	index := map[key]int{}
	for _, e := range events {
		at, known := index[key{e.Test, e.PR}]
		if !known {
			if e.Kind == EventClaim {
				index[key{e.Test, e.PR}] = len(claims)
				claims = append(claims, Claim{Test: e.Test, PR: e.PR, Time: e.Time, Via: e.Via})
			}
			continue
		}
		switch c := &claims[at]; e.Kind {
		case EventClaim:
			if c.withdrawn {
				*c = Claim{Test: e.Test, PR: e.PR, Time: e.Time, Via: e.Via, round: c.round + 1}
			}
		case EventWithdraw:
			c.withdrawn = true
		case EventMerge:
			c.Head, c.Merge, c.MergeTime = e.Head, e.Commit, e.CommitTime
		case EventProven, EventRefuted:
			c.settled = true
		case EventQuarantine, EventRelease:
		}
	}
	slices.SortStableFunc(claims, func(a, b Claim) int { return a.Time.Compare(b.Time) })
	return claims
}

// Note appends the event that makes, withdraws or merges c, unless the ledger
// already says so. A merge takes its commit from c.Merge.
func (l *Ledger) Note(kind EventKind, c Claim, now time.Time) {
	known := Claim{withdrawn: true, round: -1}
	for _, k := range replay(l.Events) {
		if k.Test == c.Test && k.PR == c.PR {
			known = k
		}
	}
	e := Event{Time: now, Kind: kind, Test: c.Test, PR: c.PR, Head: c.Head}
	switch {
	case kind == EventClaim && known.withdrawn:
		e.Via = c.Via
		known.round++
	case kind == EventMerge && !known.withdrawn && known.Merge == "":
		e.Commit, e.CommitTime = c.Merge, cmp.Or(c.MergeTime, now)
	case kind == EventWithdraw && !known.withdrawn:
	default:
		return
	}
	l.Events = append(l.Events, e.identified(known.round))
}
