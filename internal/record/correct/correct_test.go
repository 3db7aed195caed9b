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

func TestForgettingClearsNoClaimWithoutForce(t *testing.T) {
	baseline := strings.Repeat("FP", 10)
	for _, c := range []struct{ what, trials, run, refusal string }{
		{"the failure that refuted it", baseline + "|FP", "21", "from refuted to unproven"},
		{"that failure, with passes to spare", baseline + "|FPPPPPPPP", "21", "from refuted to fixed"},
		{"one of two such failures", baseline + "|FPFP", "21", ""},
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
