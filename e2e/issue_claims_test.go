package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/history"
	"github.com/flakeodds/flakeodds/internal/testkit/hubtest"
)

// tieToIssue stores that an issue is about some tests.
func (r *repo) tieToIssue(number int, tests ...string) {
	store, err := history.Open(r.t.Context(), history.Config{Repo: r.Dir, Env: hubtest.Env()})
	must(r.t, err)
	defer store.Close()
	_, err = store.Write(r.t.Context(), history.Update{Time: r.now, Finish: func(ledger *analyzer.Ledger) []history.Page {
		for _, name := range tests {
			id := analyzer.TestID{Class: "example.com/queue", Name: name}
			ledger.Events = append(ledger.Events, analyzer.Event{Time: r.now, Kind: analyzer.EventIssue, Test: id, Issue: number})
		}
		return nil
	}})
	must(r.t, err)
}

func TestAnIssuesNumberClaimsAWholeIncident(t *testing.T) {
	slow(t, "it runs the Action on 32 claims")
	t.Parallel()
	var tests []string
	for i := range 32 {
		tests = append(tests, fmt.Sprint("TestCase", i))
	}
	all := func(trials string) []string {
		return strings.Fields(strings.Join(tests, "="+trials+" ") + "=" + trials)
	}
	r := newRepo(t)
	r.push().runTests(all("FFPPPPPP")...)
	r.tieToIssue(5, tests...)

	pull := r.openPull(9, "Wait", "Fixes #5, and closes #4.")
	run := r.pushTo(pull).with("require-proof", "true")
	out := run.runTests(all("P")...)
	out.wantVerdict("unproven")
	equal(t, "verdicts", len(out.jsonFile().Verdicts), len(tests))
	equal(t, "verdicts in the comment", strings.Count(r.comment(9), "### "), 1)
	contains(t, r.comment(9), "also claimed for 31 more tests: 31 `unproven`")
	lacks(t, out.stdout, "::warning")
	type claimsFile struct {
		Implied []string `json:"implied_claims"`
	}
	equal(t, "implied claims", len(decode[claimsFile](t, read(t, out.workspace, out.outputs["json-file"])).Implied), len(tests))

	r.Do(func() { pull.Body = "See #5." })
	run.rerun().runTests(all("P")...).wantVerdict("")
	equal(t, "withdrawn claims", r.countEvents("withdraw"), len(tests))
}

func TestAnIssuesNumberIsFoundOnTheDefaultBranch(t *testing.T) {
	slow(t, "it runs the Action several times")
	t.Parallel()
	r := newRepo(t)
	r.push().runTests("TestFlush=FFFFPPPP", "TestRetry=FFFFPPPP")
	r.tieToIssue(5, "TestFlush")
	r.tieToIssue(6, "TestRetry")

	// The line is added after the pull request's last run.
	pull := r.openPull(9, "Wait", "")
	r.pushTo(pull).runTests("TestFlush=P", "TestRetry=P")
	r.Do(func() { pull.Body = "Resolves " + r.Remote() + "/issues/5" })
	verdict := r.squashMerge(pull).runTests("TestFlush=P", "TestRetry=F").wantVerdict("unproven")
	equal(t, "trials since the fix", verdict.After.Trials, 2)
	equal(t, "merged claims", r.countEvents("merge"), 1)

	r.pushMessages("Wait for the retry\n\nFixes #6").runTests("TestRetry=P")
	equal(t, "claims at a commit", r.countEvents("commit-claim"), 1)
}
