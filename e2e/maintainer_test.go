package e2e

import (
	"path/filepath"
	"strings"
	"testing"
)

// The gate excuses a failure only if its test is in quarantine and has failed that way before. Anything else stays red.
func TestQuarantineAndGate(t *testing.T) {
	t.Parallel()
	r := newRepo(t)
	r.recordBatches(r.push(), "TestFlush/empty", strings.Repeat(twelvePercent, 2), "TestParse=P")
	p := r.openPull(1, "Tidy", "")
	gate := func(outcome string, outcomes ...string) stepOutcome {
		run := r.pushTo(p).with("gate", "true").with("test-outcome", outcome)
		return run.runOn(reportFile(r.report(outcomes...)))
	}

	// A known flake fails the gate until it is in quarantine.
	flake := []string{"TestFlush=F", "TestFlush/empty=F", "TestParse=P"}
	gate("failure", flake...).wantCode(1).says("::error::gate: `example.com/queue::TestFlush/empty` failed, and is not in quarantine")
	r.cli("report").wantCode(0).says("Quarantine is advised for `TestFlush/empty`")

	r.cli("quarantine", "add", "empty").wantCode(2).says("--reason")
	r.cli("quarantine", "add", "nothing", "--reason", "x").wantCode(3).says("no test on record")
	r.cli("quarantine", "add", "empty", "--reason", "races with the flusher").wantCode(0).says("6/50 (12.0%)", "races with the flusher")
	out := gate("failure", flake...)
	out.wantCode(0).says("TestFlush/empty failed, and is excused")
	contains(t, out.summary, "The gate passes")
	contains(t, r.comment(1), "in quarantine")

	// A new way of failing does not become known by being recorded.
	for range 2 {
		gate("failure", "TestFlush/empty=X").wantCode(1).says("failed in a new way")
	}
	gate("failure", "TestParse=P").wantCode(1).says("no failing test explains that")
	r.push().with("gate", "true").runOn(nil).wantCode(2).says("needs `test-outcome`")

	// The command gate follows the same rules as the input.
	dir := t.TempDir()
	write(t, dir, map[string]string{"1/a.xml": r.report(flake...)})
	r.cli("gate", dir).wantCode(0).says("only quarantined tests failed")
	write(t, dir, map[string]string{"2/a.xml": r.report()})
	r.cli("gate", dir, "--format", "json").wantCode(1).says(`"missing-report"`)
	r.cli("gate", dir+"/none.xml").wantCode(3).says("stays red")

	// After a month the quarantine is overdue, and lifting it closes the gate again.
	r.now = r.now.AddDate(0, 0, 31)
	r.cli("quarantine", "list").wantCode(0).says("31 days, overdue")
	r.cli("quarantine", "remove", "empty").wantCode(0).says("No test is in quarantine")
	gate("failure", flake...).wantCode(1)
}

// With auto-quarantine, runs of the default branch put a flake in quarantine, and release it once it has gone quiet.
func TestAutoQuarantine(t *testing.T) {
	t.Parallel()
	r := newRepo(t)
	r.recordBatches(r.push(), "TestFlush", strings.Repeat("PF", 10))
	r.pushTo(r.openPull(1, "", "")).with("auto-quarantine", "true").runTests("TestFlush=P")
	r.cli("quarantine").wantCode(0).says("No test")
	r.push().with("auto-quarantine", "true").runTests("TestFlush=P")
	contains(t, r.Git("show", "flakeodds-history:README.md"), "## Quarantine", "Automatic")

	r.recordBatches(r.push().with("auto-quarantine", "true"), "TestFlush", strings.Repeat("P", 30))
	r.cli("quarantine").wantCode(0).says("No test")
	contains(t, r.Git("show", "flakeodds-history:README.md"), "1 test that went quiet", "0 flaky tests, 1 quiet")
}

// demoHistory makes the demo's repository, and returns it with the environment that fixes the time.
func demoHistory(t *testing.T) (dir string, env []string) {
	t.Helper()
	dir = t.TempDir()
	env = []string{"FLAKEODDS_NOW=2026-03-02T09:00:00Z"}
	flakeodds(t, dir, env, "demo", "--keep", "d").wantCode(0)
	return filepath.Join(dir, "d", "repo.git"), env
}

// A maintainer asks the history why a test flakes, and what that costs.
func TestExplainAndPlan(t *testing.T) {
	t.Parallel()
	repo, env := demoHistory(t)
	ask := func(args ...string) exit {
		return flakeodds(t, ".", env, append(args, "--repo", repo)...)
	}
	ask("explain", "Retry").wantCode(0).says("`TestRetry` is flaky", "Likely cause: the network")
	ask("explain", "TestFlush", "--format", "json").wantCode(0).says(`"count":18`, `"cause":"async-wait"`, `"passes_needed": 22`)
	ask("explain", "TestParse").wantCode(0).says("is steady")
	ask("plan", "--test", "TestFlush").wantCode(0).says("needs 22 passes", "3 retries")
	ask("plan", "--rate", "0.25", "--retries", "5").wantCode(0).says("0.39%", "0.024%")
	ask("plan", "1/2", "--format", "html").wantCode(2)
}
