package correct

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/flakeodds/flakeodds/analyzer"
)

// claimed returns a record with one commit and run for each trial, in which pull request 1 was merged at the "|".
func claimed(trials string) state {
	test := &analyzer.Test{TestID: analyzer.TestID{Name: "TestFlush"}}
	now := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	var ledger analyzer.Ledger
	for i, trial := range strings.Split(trials, "") {
		now = now.Add(time.Hour)
		id := strconv.Itoa(i)
		if trial == "|" {
			claim := analyzer.Claim{Test: test.TestID, PR: 1, Merge: id}
			ledger.Note(analyzer.EventClaim, claim, now)
			ledger.Note(analyzer.EventMerge, claim, now)
			continue
		}
		tally := analyzer.Tally{Passed: strings.Count(trial, "P"), Failed: strings.Count(trial, "F")}
		ledger.Add(analyzer.Labels{Time: now, Commit: id, Run: id, Branch: "main"}, []analyzer.Result{{Test: test, Tally: tally}})
	}
	return newState(&ledger, analyzer.Options{Now: now}, "")
}

func TestForgettingFixesNothingWithoutForce(t *testing.T) {
	baseline := strings.Repeat("FP", 10)
	for _, c := range []struct{ what, trials, run, refusal string }{
		{"the failure that refuted it", baseline + "|FP", "21", "from refuted to unproven"},
		{"that failure, with passes to spare", baseline + "|FPPPPPPPP", "21", "from refuted to fixed"},
		{"one of two such failures", baseline + "|FPFP", "21", ""},
		{"the failure that parts two runs of passes", baseline + strings.Repeat("P", 15) + "F" + strings.Repeat("P", 15), "35", "would then seem to have stopped flaking"},
		{"a pass that proved it", baseline + "|PPPPPP", "21", ""},
	} {
		request := Request{Correction: ForgetRun{Run: c.run}}
		_, _, err := request.effectOn(t.Context(), claimed(c.trials))
		if (err != nil) != (c.refusal != "") || err != nil && !strings.Contains(err.Error(), c.refusal) {
			t.Errorf("%s: the error is %v, want %q", c.what, err, c.refusal)
		}

		request.Force = true
		if events, _, err := request.effectOn(t.Context(), claimed(c.trials)); err != nil || len(events) != 1 {
			t.Errorf("%s, with force: %d events and the error %v", c.what, len(events), err)
		}
	}
}

func TestSubtestCanBeRenamedAfterItsParent(t *testing.T) {
	now := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	var ledger analyzer.Ledger
	for _, names := range []string{"TestFlush TestFlush/empty", "TestDrain TestDrain/none"} {
		var results []analyzer.Result
		for name := range strings.FieldsSeq(names) {
			test := &analyzer.Test{TestID: analyzer.TestID{Class: "queue", Name: name}, Dialect: "gotestsum"}
			results = append(results, analyzer.Result{Test: test, Tally: analyzer.Tally{Passed: 1}})
		}
		ledger.Add(analyzer.Labels{Time: now, Commit: names, Branch: "main"}, results)
	}

	s := newState(&ledger, analyzer.Options{Now: now}, "")
	for _, rename := range []Rename{{"TestFlush", "TestDrain"}, {"TestDrain/empty", "TestDrain/none"}} {
		events, _, err := Request{Correction: rename}.effectOn(t.Context(), s)
		if err != nil {
			t.Fatal(err)
		}
		s = s.with(events)
	}
	if found, err := s.analysis.Find("TestFlush/empty"); found.Name != "TestDrain/none" {
		t.Errorf("the first name stands for %v, with the error %v", found, err)
	}
}
