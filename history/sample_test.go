package history

import (
	"slices"
	"time"

	"github.com/flakeodds/flakeodds/analyzer"
)

// This file holds the values from which testdata/v1 was written. Add to them, but never change them.

var (
	february = january.AddDate(0, 1, 0)
	march    = january.AddDate(0, 2, 0)
	october  = january.AddDate(0, 9, 0)

	flushTest = &analyzer.Test{
		TestID: analyzer.TestID{Class: "example.com/queue", Name: "TestFlush"},
		File:   "queue_test.go", Line: 9, Dialect: "gotestsum",
	}
	hookTest = &analyzer.Test{
		TestID: analyzer.TestID{Name: "TestMain", Scope: "example.com/größe"},
		Kind:   analyzer.KindHook, Dialect: "gotestsum",
	}
	twinTest  = &analyzer.Test{TestID: analyzer.TestID{Class: "Cart", Name: "saves <draft>"}}
	buildTest = &analyzer.Test{TestID: analyzer.TestID{Name: "example.com/lease"}, Kind: analyzer.KindBuild}
)

// sampleUpdates write the whole sample. The second comes so much later that its clock is in doubt.
func sampleUpdates() []Update {
	entriesOfMarch := slices.IndexFunc(sampleEntries(), func(e Entry) bool { return e.Labels.Time.Equal(october) })
	eventsOfMarch := slices.IndexFunc(sampleEvents(), func(e analyzer.Event) bool { return e.Time.Equal(october) })
	update := func(now time.Time, entries []Entry, events []analyzer.Event) Update {
		return Update{Time: now, Entries: entries, Finish: func(ledger *analyzer.Ledger) []Page {
			ledger.Events = append(ledger.Events, events...)
			return samplePages("drawn by the first release\n")
		}}
	}
	return []Update{
		update(march, sampleEntries()[:entriesOfMarch], sampleEvents()[:eventsOfMarch]),
		update(october, sampleEntries()[entriesOfMarch:], sampleEvents()[eventsOfMarch:]),
	}
}

func sampleEntries() []Entry {
	onMain := analyzer.Labels{
		Time: january, Commit: "c2", CommitTime: january.Add(-time.Hour), Parent: "c1", Branch: "main", OnDefault: true,
		Workflow: "CI", Run: "19000000000", Attempt: 2, Folder: "junit-linux-2",
		Conditions: analyzer.Conditions{"os": "linux", "job": "test"},
	}
	fromFork := analyzer.Labels{
		Time: february, Commit: "m1", Branch: "fix", PR: 12, Head: "h1",
		Base: "c2", BaseTime: january.Add(-time.Hour), BaseBranch: "main",
		Fork: true, Collector: "workflow_run", Pair: "p1", Side: analyzer.SideHead,
	}
	provokedBase := analyzer.Labels{Time: march, Commit: "c4", PR: 14, Head: "h2", Pair: "p2", Side: analyzer.SideBase, Provoked: true}
	provokedHead := analyzer.Labels{Time: march, Commit: "h2", PR: 14, Head: "h2", Pair: "p2", Side: analyzer.SideHead, Provoked: true}
	widenedBase := analyzer.Labels{
		Time: march, Commit: "c4", PR: 14, Head: "h3", Pair: "p3", Side: analyzer.SideBase, Provoked: true,
		Provocation: &analyzer.Provocation{
			Cause: "timing", Where: []string{"queue.go:18"}, DelayMs: 0.5, Unseen: true,
			Reservation: analyzer.CaveatMarginWidened, WidenedToMs: 30,
		},
	}
	backfilledTag := analyzer.Labels{Time: march, Commit: "c5", Branch: "refs/tags/v1.0.0", Collector: "backfill"}

	timeout := analyzer.Failure{
		Millis: 5000, Signature: "0a1b2c3d4e", Type: "timeout", Message: "0 of 1 written", Stack: "queue_test.go:18\n",
	}
	entryOf := func(labels analyzer.Labels, digest string, results ...analyzer.Result) Entry {
		return Entry{Labels: labels, Sources: []Source{{Digest: digest, Results: results}}}
	}
	return []Entry{
		entryOf(onMain, "aaaaaaaaaaaa",
			analyzer.Result{Test: hookTest, Tally: analyzer.Tally{Failed: 1}, Red: true},
			analyzer.Result{Test: twinTest, Tally: analyzer.Tally{Passed: 2, Skipped: 1}, Ambiguous: true},
			analyzer.Result{
				Test: flushTest, Tally: analyzer.Tally{Passed: 1, Failed: 1}, Millis: 120, Failures: []analyzer.Failure{timeout},
			},
		),
		entryOf(fromFork, "bbbbbbbbbbbb", analyzer.Result{Test: flushTest, Tally: analyzer.Tally{Passed: 1}}),
		entryOf(provokedBase, "cccccccccccc", analyzer.Result{Test: flushTest, Tally: analyzer.Tally{Failed: 5}, Red: true}),
		entryOf(provokedHead, "dddddddddddd", analyzer.Result{Test: flushTest, Tally: analyzer.Tally{Passed: 5}}),
		entryOf(backfilledTag, "eeeeeeeeeeee", analyzer.Result{Test: buildTest, Tally: analyzer.Tally{Failed: 1}, Red: true}),
		entryOf(analyzer.Labels{Time: march, Commit: "h3", PR: 14, Head: "h3"}, "ffffffffffff",
			analyzer.Result{Test: flushTest, Tally: analyzer.Tally{Passed: 2, Skipped: 3}, XFailed: 2},
		),
		{Labels: analyzer.Labels{Time: march, Commit: "c6"}, Sources: []Source{{
			Digest:  "111111111111",
			Results: []analyzer.Result{{Test: flushTest, Tally: analyzer.Tally{Passed: 1}}},
			Reports: []Report{{Digest: "222222222222", Timestamp: "2026-03-15T11:59:00", Results: 1}},
		}}},
		{Labels: analyzer.Labels{Time: march, Commit: "c7"}, Sources: []Source{{
			Digest:  "333333333333",
			Results: []analyzer.Result{{Test: flushTest, Tally: analyzer.Tally{Passed: 1}}},
			Reports: []Report{{Digest: "333333333333", Package: "libs/queue", Results: 1}},
		}}},
		entryOf(analyzer.Labels{Time: march, Commit: "c9", Gated: true}, "999999999999",
			analyzer.Result{Test: flushTest, Tally: analyzer.Tally{Passed: 1}},
		),
		entryOf(widenedBase, "888888888888", analyzer.Result{Test: flushTest, Tally: analyzer.Tally{Failed: 5}, Red: true}),
		entryOf(analyzer.Labels{Time: march, Commit: "c10", Gated: true, ExcuseKnown: true}, "101010101010",
			analyzer.Result{Test: flushTest, Tally: analyzer.Tally{Passed: 1}},
		),
		entryOf(analyzer.Labels{Time: march, Commit: "c11"}, "121212121212", analyzer.Result{
			Test: flushTest, Tally: analyzer.Tally{Failed: 1},
			Failures: []analyzer.Failure{{Signature: "1a1b2c3d4e", Unwrapped: "0a1b2c3d4e", FailedAlone: 2, PassedAlone: 1}},
		}),
		entryOf(analyzer.Labels{Time: october, Commit: "c8"}, "444444444444",
			analyzer.Result{Test: flushTest, Tally: analyzer.Tally{Passed: 1}},
		),
	}
}

func sampleEvents() []analyzer.Event {
	flush := flushTest.TestID
	return []analyzer.Event{
		{ID: "1", Time: february, Kind: analyzer.EventClaim, Test: flush, PR: 12, Head: "h1", Via: "text"},
		{ID: "2", Time: february, Kind: analyzer.EventMerge, Test: flush, PR: 12, Head: "h1", Commit: "c3", CommitTime: february},
		{
			ID: "3", Time: february, Kind: analyzer.EventProven, Test: flush, PR: 12, Commit: "c3", CommitTime: february,
			Before: analyzer.Tally{Passed: 176, Failed: 24}, After: analyzer.Tally{Passed: 26}, Luck: 0.0448, FirstFailure: january,
		},
		{ID: "4", Time: february, Kind: analyzer.EventRefuted, Test: flush, PR: 12, Commit: "c3", CommitTime: february},
		{ID: "5", Time: february, Kind: analyzer.EventWithdraw, Test: hookTest.TestID, PR: 13},
		{
			ID: "6", Time: february, Kind: analyzer.EventQuarantine, Test: flush, Via: "auto",
			Before: analyzer.Tally{Passed: 1, Failed: 1}, Reason: "slow", Signatures: []string{"0a1b2c3d4e"},
		},
		{ID: "7", Time: february, Kind: analyzer.EventRelease, Test: flush, Reason: "fixed"},
		{ID: "8", Time: march, Kind: analyzer.EventClaim, Test: flush, PR: 14, Head: "h2", Via: "input:prove"},
		{
			ID: "9", Time: march, Kind: analyzer.EventProven, Test: twinTest.TestID, Commit: "c4", CommitTime: march,
			Before: analyzer.Tally{Passed: 1, Failed: 1}, After: analyzer.Tally{Passed: 78}, Luck: 0.025, FirstFailure: january,
		},
		{
			ID: "10", Time: march, Kind: analyzer.EventEdits, Test: flush, PR: 14, Commit: "h3",
			Edits: []analyzer.Edit{{Kind: analyzer.EditMasks, File: "queue_test.go", Line: 10, Text: "t.Skip()"}},
		},
		{ID: "11", Time: october, Kind: analyzer.EventClaim, Test: flush, PR: 15},
		{ID: "12", Time: october, Kind: analyzer.EventBar, Test: flush, PR: 15, Confidence: 0.99, MaxRate: 0.01},
		{ID: "13", Time: october, Kind: analyzer.EventOwners, Test: flush, File: "queue_test.go", Owners: []string{"@acme/queue"}},
		{ID: "14", Time: october, Kind: analyzer.EventIssue, Test: flush, Issue: 16},
	}
}

// samplePages returns a page with a stamp and a page without one. Both are drawn as the given text.
func samplePages(text string) []Page {
	draw := func() []byte { return []byte(text) }
	return []Page{
		{Path: "README.md", Stamp: "3f2a9c1d", Draw: draw},
		{Path: "tests/flush.md", Draw: draw},
	}
}
