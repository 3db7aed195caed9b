// Package issues keeps one issue in the repository's tracker for each flake or incident that is worth a person's time.
//
// The history's push gives one job at a time the turn to do so (turn.go). That job asks GitHub about the issues,
// decides what to do (decide.go), does it (keep.go) in the words of text.go, and stores what it did as events (record.go).
package issues

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/flakeodds/flakeodds/analyzer"
)

// Only this package reads these kinds of event. docs/history.md describes them.
const (
	eventState    analyzer.EventKind = "issue-state"
	eventAssigned analyzer.EventKind = "issue-assigned"
	eventTurn     analyzer.EventKind = "issue-turn"
	eventTurnEnd  analyzer.EventKind = "issue-turn-end"
)

// A State is where an issue stands. The codes are stored, so they must not change.
type State string

// The states.
const (
	Open      State = "open"
	Kept      State = "kept"      // A person opened it again although its tests had stopped failing.
	Settled   State = "settled"   // It is closed, and has been told that its tests stopped failing.
	Shelved   State = "shelved"   // It is closed for lack of room, and says so.
	Dismissed State = "dismissed" // Someone else closed it.
	Awaiting  State = "awaiting"  // It was closed at a merge, and has been told that the fix is unproven.
	Refuted   State = "refuted"   // It has been told that this fix did not hold, but could not be reopened yet.
	Moved     State = "moved"     // It was transferred, so its tests are looked after elsewhere.
	Gone      State = "gone"      // It was deleted, or its tests stopped failing after it was transferred.
)

func (s State) isOpen() bool { return s == Open || s == Kept }

// An Issue is what the history knows of one.
type Issue struct {
	Number int
	Tests  []analyzer.TestID
	State  State
	// Opened is when it was last opened, and Closed when it was last closed or lost.
	Created, Opened, Closed time.Time
	// Round counts how often it has been opened.
	Round int
	// Assigned says that it has had its assignees, which are a person's to change from then on.
	Assigned bool
	// WasKept says that a person has reopened it at some time.
	WasKept bool
}

// A record holds the issues that the history's events tell of.
type record struct {
	issues map[int]*Issue
	ofTest map[analyzer.TestID]*Issue
}

func readRecord(events []analyzer.Event) record {
	r := record{issues: map[int]*Issue{}, ofTest: map[analyzer.TestID]*Issue{}}
	for _, e := range events {
		r.apply(e)
	}
	return r
}

func (r record) apply(e analyzer.Event) {
	if e.Issue == 0 {
		return
	}
	issue := r.issues[e.Issue]
	if issue == nil {
		issue = &Issue{Number: e.Issue, State: Open, Created: cmp.Or(e.Until, e.Time)}
		r.issues[e.Issue] = issue
	}

	switch e.Kind {
	case analyzer.EventIssue:
		// After a rename, a test may have had two issues. Each of them still waits for it.
		if !slices.Contains(issue.Tests, e.Test) {
			issue.Tests = append(issue.Tests, e.Test)
		}
		r.ofTest[e.Test] = issue
	case eventAssigned:
		issue.Assigned = true
	case eventState:
		issue.enter(State(e.Reason), e.Until)
	default:
		// The other kinds say nothing of an issue's life.
	}
}

func (i *Issue) enter(state State, since time.Time) {
	i.State = state
	i.WasKept = i.WasKept || state == Kept
	if state.isOpen() {
		i.Opened = since
		i.Round++
	} else {
		i.Closed = since
	}
}

// all returns the issues, oldest first.
func (r record) all() []*Issue {
	return slices.SortedFunc(maps.Values(r.issues), func(a, b *Issue) int { return a.Number - b.Number })
}

func (r record) count(is func(*Issue) bool) int {
	count := 0
	for _, issue := range r.issues {
		if is(issue) {
			count++
		}
	}
	return count
}

// events returns what the history must learn once the action is done, on the issue that has this number.
func (a Action) events(number int, now time.Time) []analyzer.Event {
	var events []analyzer.Event
	if a.State != "" {
		events = append(events, analyzer.Event{Time: now, Kind: eventState, Issue: number, Reason: string(a.State), Until: cmp.Or(a.Since, now)})
	}
	for _, test := range a.Joining {
		events = append(events, analyzer.Event{Time: now, Kind: analyzer.EventIssue, Issue: number, Test: test})
	}
	if a.Verb == Assign {
		events = append(events, analyzer.Event{Time: now, Kind: eventAssigned, Issue: number})
	}
	return events
}
