package analyzer

import (
	"cmp"
	"slices"
	"time"
)

// A Claim says that a pull request, or a commit, fixes a flaky test. [Analysis.Judge] tests it.
type Claim struct {
	Test TestID
	PR   int
	// Head is the pull request's newest commit. If it is empty, the one that
	// was merged is used, or else the newest on record.
	Head string
	// Time ends the baseline. If it is zero, the time of the claim on record is used,
	// or else that of the pull request's first batch.
	Time time.Time
	// Via says where the claim was made. Its meaning is up to the caller.
	Via string

	// Confidence and MaxRate are the strictest of [Options] that the claim was judged under, or 0 for none.
	// A claim is held to them even by an analysis whose own are laxer. See [Ledger.NoteBar].
	Confidence, MaxRate float64

	// Merge is the commit that brought the claim to the default branch, if any.
	Merge     string
	MergeTime time.Time
	// AtCommit says that the claim is for the commit Merge, and has no pull request. See [Ledger.ClaimCommit].
	AtCommit bool

	// passesAfter is the time up to which passes do not count, because whoever made the claim had seen them.
	passesAfter time.Time
	// round is how often the pull request has withdrawn this claim and made it again.
	round     int
	withdrawn bool
	// settled says that the claim was proven or refuted after its merge.
	settled bool
}

// Claims returns the claims on record that were not withdrawn, oldest first.
func (l *Ledger) Claims() []Claim {
	return slices.DeleteFunc(replayClaims(l.Events), func(c Claim) bool { return c.withdrawn })
}

// Open reports whether the claim still waits for a merge or for more trials.
func (c Claim) Open() bool { return !c.withdrawn && !c.settled }

// replayClaims returns the latest state of each pull request's claim on each test, oldest first.
func replayClaims(events []Event) []Claim {
	var claims []Claim
	index := map[claimKey]int{}
	for _, e := range events {
		k := e.claimKey()
		if i, ok := index[k]; ok {
			claims[i].apply(e)
		} else if e.Kind == EventClaim || e.Kind == EventCommitClaim {
			index[k] = len(claims)
			claims = append(claims, claimOf(e, 0))
		}
	}
	slices.SortStableFunc(claims, func(a, b Claim) int { return a.Time.Compare(b.Time) })
	return claims
}

func claimOf(e Event, round int) Claim {
	c := Claim{Test: e.Test, PR: e.PR, Time: e.Time, Via: e.Via}
	if e.Kind == EventCommitClaim {
		c = commitClaimOf(e)
	}
	c.round = round
	c.tighten(e.Confidence, e.MaxRate)
	return c
}

// apply brings a claim up to date with a later event of its test and pull request.
func (c *Claim) apply(e Event) {
	switch e.Kind {
	case EventClaim, EventCommitClaim:
		if c.withdrawn {
			// Withdrawing a claim and making it again must not loosen its bar.
			renewed := claimOf(e, c.round+1)
			renewed.tighten(c.Confidence, c.MaxRate)
			*c = renewed
		}
	case EventBar:
		c.tighten(e.Confidence, e.MaxRate)
	case EventWithdraw:
		c.withdrawn = true
	case EventMerge:
		c.Head = e.Head
		c.Merge = e.Commit
		c.MergeTime = e.CommitTime
	case EventProven, EventRefuted:
		c.settled = c.settled || c.Concerns(e)
	default:
		// The other kinds do not concern claims.
	}
}

// Note appends the event that makes, withdraws or merges c, unless the ledger already says so.
// The kind is [EventClaim], [EventWithdraw] or [EventMerge]. A merge takes its commit from c.Merge.
func (l *Ledger) Note(kind EventKind, c Claim, now time.Time) {
	// A claim that was never made is like one that was withdrawn before the first round.
	known := Claim{withdrawn: true, round: -1}
	for _, other := range replayClaims(l.Events) {
		if other.key() == c.key() {
			known = other
		}
	}

	e := Event{Time: now, Kind: kind, Test: c.Test, PR: c.PR, Head: c.Head}
	switch {
	case kind == EventClaim && known.withdrawn:
		e.Via = c.Via
		e.Confidence = c.Confidence
		e.MaxRate = c.MaxRate
		l.Events = append(l.Events, e.withID(known.round+1))
	case kind == EventMerge && !known.withdrawn && known.Merge == "":
		e.Commit = c.Merge
		e.CommitTime = cmp.Or(c.MergeTime, now)
		l.Events = append(l.Events, e.withID(known.round))
	case kind == EventWithdraw && !known.withdrawn:
		e.Commit = c.key().commit
		l.Events = append(l.Events, e.withID(known.round))
	}
}
