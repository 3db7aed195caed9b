package issues

import (
	"crypto/rand"
	"fmt"
	"slices"
	"time"

	"github.com/flakeodds/flakeodds/analyzer"
)

// GitHub cannot create an issue only if there is none, but a push to the history is refused if another came first.
// So a job stores that it takes the turn, and only the job whose push arrived calls GitHub.

const (
	day = 24 * time.Hour
	// maxTurn bounds a turn's calls, so that they have long ended when another job may try again.
	maxTurn = 10 * time.Minute
	// afterFailure is how long all jobs wait after a turn that failed, or that has not ended.
	afterFailure = time.Hour
	// afterRefusal is how long a job waits whose token was refused. Other jobs may have more rights, so they need not wait.
	afterRefusal = 6 * time.Hour
)

// An ending says how a turn ended. The codes are stored, so they must not change.
type ending string

const (
	unended ending = ""
	done    ending = "done"
	failed  ending = "failed"
	refused ending = "refused"
)

// A Turn is one job's right to change the issues.
type Turn struct {
	id string
	// job names the workflow and the job, which decide what the token may do.
	job string
}

// NewTurn returns a turn that no other job has. It is the job's only once the history has stored it.
func NewTurn(job string) Turn { return Turn{id: rand.Text()[:16], job: job} }

// A pastTurn is a turn on record.
type pastTurn struct {
	Turn
	began  time.Time
	ending ending
	// index is that of its first event in the ledger.
	index int
}

func pastTurns(events []analyzer.Event) []pastTurn {
	var turns []pastTurn
	for i, e := range events {
		if e.Kind == eventTurn {
			turns = append(turns, pastTurn{Turn: Turn{id: e.ID, job: e.Via}, began: e.Time, index: i})
		}
		if last := len(turns) - 1; e.Kind == eventTurnEnd && last >= 0 && e.Via == turns[last].id {
			turns[last].ending = ending(e.Reason)
		}
	}
	return turns
}

// Take returns the event that takes the turn, or nothing if none is due. It calls nobody.
func (t Turn) Take(f Facts) []analyzer.Event {
	if t.IsHeld(f.Ledger) || !t.WaitsUntil(f.Ledger, f.now()).IsZero() || !isDue(f) {
		return nil
	}
	return []analyzer.Event{{ID: t.id, Time: f.now(), Kind: eventTurn, Via: t.job}}
}

// IsHeld reports whether this is the ledger's newest turn.
func (t Turn) IsHeld(ledger *analyzer.Ledger) bool {
	turns := pastTurns(ledger.Events)
	return len(turns) > 0 && turns[len(turns)-1].id == t.id
}

// WaitsUntil returns the time up to which an earlier turn keeps this job from taking one, or zero if none does.
func (t Turn) WaitsUntil(ledger *analyzer.Ledger, now time.Time) time.Time {
	turns := pastTurns(ledger.Events)
	for i, past := range slices.Backward(turns) {
		isNewest := i == len(turns)-1
		if isNewest && (past.ending == unended || past.ending == failed) && isWithin(afterFailure, past.began, now) {
			return past.began.Add(afterFailure)
		}
		if past.job == t.job && past.ending == refused && isWithin(afterRefusal, past.began, now) {
			return past.began.Add(afterRefusal)
		}
	}
	return time.Time{}
}

// isWithin looks both ways, so that a time from a clock that ran ahead holds nothing up for long.
func isWithin(d time.Duration, a, b time.Time) bool { return a.Sub(b).Abs() < d }

// isWatched reports whether each turn asks GitHub what has become of the issue.
func (i *Issue) isWatched() bool { return i.State.isOpen() || i.State == Awaiting }

// isDue reports whether the history alone gives a reason to call GitHub.
func isDue(f Facts) bool {
	turns := pastTurns(f.Ledger.Events)
	if len(Decide(f, nil)) > 0 {
		return true
	}
	if len(turns) == 0 {
		return false
	}

	last := turns[len(turns)-1]
	known := readRecord(f.Ledger.Events)
	mayHaveClosedIssue := func(e analyzer.Event) bool {
		isMerge := e.Kind == analyzer.EventMerge || e.Kind == analyzer.EventCommitClaim
		return isMerge && known.ofTest[e.Test] != nil && known.ofTest[e.Test].State.isOpen()
	}
	switch {
	case last.ending == unended || last.ending == failed:
		// That turn may have made an issue that the history does not know.
		return true
	case slices.ContainsFunc(f.Ledger.Events[last.index:], mayHaveClosedIssue):
		return true
	default:
		return known.count((*Issue).isWatched) > 0 && (last.ending == refused || !isWithin(day, last.began, f.now()))
	}
}

// An Outcome is what a turn did.
type Outcome struct {
	// Done holds the actions that were carried out. A new issue's has its number.
	Done     []Action
	Warnings []error

	events []analyzer.Event
	ending ending
}

// End adds what the turn did to a ledger, unless a push whose answer was lost has stored it already.
func (t Turn) End(ledger *analyzer.Ledger, outcome Outcome, now time.Time) {
	if slices.ContainsFunc(ledger.Events, func(e analyzer.Event) bool { return e.Kind == eventTurnEnd && e.Via == t.id }) {
		return
	}
	end := analyzer.Event{Time: now, Kind: eventTurnEnd, Via: t.id, Reason: string(outcome.ending)}
	for i, e := range append(slices.Clone(outcome.events), end) {
		e.ID = fmt.Sprintf("%s-%d", t.id, i+1)
		e.Test = ledger.CurrentName(e.Test)
		ledger.Events = append(ledger.Events, e)
	}
}
