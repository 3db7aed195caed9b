package analyzer

import (
	"maps"
	"slices"
	"time"
)

// A maintainer corrects the record with events, so nothing is erased. They are applied here and nowhere else.

// Corrected returns the ledger as its corrections leave it: renamed tests joined, and forgotten trials and voided
// conclusions left out. It does not change l, and returns l itself if no correction was ever made.
// The history returns its ledgers already corrected.
func (l *Ledger) Corrected() *Ledger {
	if !slices.ContainsFunc(l.Events, Event.corrects) {
		return l
	}
	corrected := &Ledger{
		Batches:           slices.Clone(l.Batches),
		Events:            correctedEvents(l.Events),
		tests:             slices.Clone(l.tests),
		numbers:           maps.Clone(l.numbers),
		newNames:          map[TestID]TestID{},
		forgottenFailures: map[TestID]int{},
	}
	for _, e := range l.Corrections() {
		switch e.Kind {
		case EventRename:
			corrected.rename(e)
		case EventForgetRun, EventForgetTest:
			corrected.forget(e)
		default:
			// A claim changes no trial.
		}
	}
	return corrected
}

// Corrections returns the events of the corrections that are in force, oldest first:
// renames, forgotten runs and tests, and claims at a commit.
func (l *Ledger) Corrections() []Event {
	var inForce []Event
	for _, e := range withoutVoided(l.Events) {
		switch e.Kind {
		case EventRename, EventForgetRun, EventForgetTest, EventCommitClaim:
			inForce = append(inForce, e)
		case EventWithdraw:
			inForce = slices.DeleteFunc(inForce, func(made Event) bool {
				return made.Kind == EventCommitClaim && made.Test == e.Test && e.PR == 0 && made.Commit == e.Commit
			})
		default:
			// The other kinds are no corrections.
		}
	}
	return inForce
}

// CurrentName returns the id under which a test's trials are counted. That is id itself, unless it was renamed.
func (l *Ledger) CurrentName(id TestID) TestID {
	if renamed, ok := l.newNames[id]; ok {
		return renamed
	}
	return id
}

// corrects reports whether the event changes how earlier trials or events are read.
func (e Event) corrects() bool {
	return e.Kind == EventRename || e.Kind == EventForgetRun || e.Kind == EventForgetTest || len(e.Voids) > 0
}

// covers reports whether a correction is about a test.
func (e Event) covers(id TestID) bool {
	return id == e.Test || e.Subtests && isBelow(id, e.Test)
}

// withoutVoided returns a copy of the events, less those that another one voids.
func withoutVoided(events []Event) []Event {
	voided := map[string]bool{}
	for _, e := range events {
		for _, id := range e.Voids {
			voided[id] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(events), func(e Event) bool { return voided[e.ID] })
}

// correctedEvents applies each correction to the events before it. Later ones were written with it in force.
func correctedEvents(events []Event) []Event {
	if !slices.ContainsFunc(events, Event.corrects) {
		return events
	}
	var corrected []Event
	for _, e := range withoutVoided(events) {
		switch e.Kind {
		case EventRename:
			corrected = renameInEvents(corrected, e)
		case EventForgetRun, EventForgetTest:
			forgetSignatures(corrected, e.Signatures)
		default:
			// The other kinds leave earlier events as they are.
		}
		corrected = append(corrected, e)
	}
	return corrected
}

// Undo returns the event that takes back one of l's [Ledger.Corrections]. It also voids what
// was concluded while the correction was in force, so that the trials decide that again.
func (l *Ledger) Undo(correction Event, reason string, now time.Time) Event {
	undo := Event{Time: now, Kind: EventUndo, Test: correction.Test, Reason: reason, Voids: []string{correction.ID}}
	var bearsOn func(Event) bool
	switch correction.Kind {
	case EventRename:
		joined := Event{Test: l.CurrentName(correction.To), Subtests: correction.Subtests}
		bearsOn = func(e Event) bool { return joined.covers(e.Test) || correction.covers(e.Test) }
	case EventCommitClaim:
		// The claim stays on record as withdrawn, or a re-run of its push would make it again. A refutation stays too.
		undo = Event{Time: now, Kind: EventWithdraw, Test: correction.Test, Commit: correction.Commit, Reason: reason}
		bearsOn = func(e Event) bool {
			return e.Test == correction.Test && e.provesCommitClaim() && e.Commit == correction.Commit
		}
	default:
		// Trials that come back can overturn a proof. A refutation stands, and its failure may no longer be there to find.
		bearsOn = func(e Event) bool {
			return e.Kind == EventProven && (correction.Kind == EventForgetRun || correction.covers(e.Test))
		}
	}

	made := slices.IndexFunc(l.Events, func(e Event) bool { return e.ID == correction.ID })
	for _, e := range l.Events[made+1:] {
		if (e.Kind == EventProven || e.Kind == EventRefuted) && bearsOn(e) {
			undo.Voids = append(undo.Voids, e.ID)
		}
	}
	return undo.withID(len(l.Events))
}
