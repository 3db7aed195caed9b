package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/history"
	"github.com/flakeodds/flakeodds/internal/testkit/hubtest"
)

func TestManyOpenClaimsCostAFewCalls(t *testing.T) {
	t.Parallel()
	r := newRepo(t)
	r.recordBatches(r.push(), "TestFlush", "PF")
	store, err := history.Open(t.Context(), history.Config{Repo: r.Dir, Env: hubtest.Env()})
	must(t, err)
	defer store.Close()
	claim := func(ledger *analyzer.Ledger) []history.Page {
		for number := 1; number <= 200; number++ {
			pull := r.openPull(number, "Wait", "")
			pull.Head = fmt.Sprintf("%040d", number)
			test := analyzer.TestID{Class: "example.com/queue", Name: "TestFlush"}
			ledger.Note(analyzer.EventClaim, analyzer.Claim{Test: test, PR: number, Head: pull.Head}, r.now)
		}
		return nil
	}
	_, err = store.Write(t.Context(), history.Update{Finish: claim, Time: r.now})
	must(t, err)

	callsOf := func(s step) string {
		var calls string
		r.Do(func() { r.Calls = nil })
		s.runTests("TestFlush=P")
		r.Do(func() { calls = strings.Join(r.Calls, "\n") })
		return calls
	}
	equal(t, "calls about pull requests", strings.Count(callsOf(r.push()), " /pulls"), 2)

	// After a long pause, the next job learns of the oldest claims' ends too.
	r.Do(func() { r.Pulls[2].Closed = true })
	r.squashMerge(r.Pulls[1])
	r.now = r.now.AddDate(0, 0, 60)
	calls := callsOf(r.push())
	contains(t, calls, "GET /pulls/1\n", "GET /pulls/2\n")
	events := r.Git("show", "flakeodds-history:v1/events.jsonl")
	equal(t, "merges", strings.Count(events, `"kind":"merge"`), 1)
	equal(t, "withdrawals", strings.Count(events, `"kind":"withdraw"`), 1)
}
