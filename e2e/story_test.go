package e2e

import (
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"
)

// passesNeeded works out, apart from the analyzer, how many passes justify a claim on a test that failed so many of
// its trials. That is the least n for which C(trials, failed) / C(trials+n, failed) is at most 1/20.
func passesNeeded(failed, trials int) int {
	passes := 0
	luck := 1.0
	for luck > 0.05 {
		passes++
		luck *= float64(trials+passes-failed) / float64(trials+passes)
	}
	return passes
}

// recordPastPushes pushes a commit for each report, and records them all with the labels that the Action would give.
// One `record` takes a fraction of the time of so many steps.
func recordPastPushes(r *repo, reports []string) {
	r.t.Helper()
	const labels = `{"time": %[1]q, "commit": %[2]q, "commit_time": %[1]q, "parent": %[3]q, "branch": "main", "on_default": true,
		"workflow": "CI", "run": "%[4]d", "attempt": 1, "cond": {"job": "test", "folder": ""}}`
	dir := r.t.TempDir()
	for i, report := range reports {
		parent := r.tip
		pushed := r.push()
		write(r.t, filepath.Join(dir, strconv.Itoa(i)), map[string]string{
			"junit.xml":      report,
			"flakeodds.json": fmt.Sprintf(labels, r.now.Format(time.RFC3339), pushed.sha, parent, pushed.run),
		})
	}
	r.cli("record", dir).wantCode(0)
}

// This is the product's main story, on real reports: a test flakes, two claims fail, a true fix is proven and merged,
// and the flake returns.
func TestStory(t *testing.T) {
	t.Parallel()
	r := newRepo(t)

	// A test flakes on main.
	const baseline = 50
	mainReports := demoReports(t, "main")[:baseline]
	failures := strings.Count(strings.Join(mainReports, ""), "--- FAIL: TestFlush")
	recordPastPushes(r, mainReports[:baseline-5])
	var oldCode step
	for _, report := range mainReports[baseline-5:] {
		oldCode = r.push()
		oldCode.runReport(report)
	}
	flush := r.history().test(t, "TestFlush")
	equal(t, "status", flush.Status, "flaky")
	equal(t, "tally", flush.tally, tally{Passed: baseline - failures, Failed: failures})
	contains(t, r.Git("show", "flakeodds-history:README.md"), "`TestFlush`", fmt.Sprintf("| %d/%d (", failures, baseline), "Wilson")

	// A pull request with nothing to say gets no comment.
	r.pushTo(r.openPull(10, "Tidy the docs", "")).runTests("TestFlush=S", "TestParse=P").wantVerdict("")
	equal(t, "comments", len(r.BotComments(10, false)), 0)

	// A claim is refuted, and a green re-run does not erase that.
	hopeful := r.openPull(11, "Sleep longer", "Fixes-flake: TestFlush")
	run := r.pushTo(hopeful)
	run.runTests("TestFlush=F", "TestParse=P").wantVerdict("refuted")
	run.rerun().runTests("TestFlush=P", "TestParse=P").wantVerdict("refuted")
	r.checkComment("refuted", 11)

	// Skipping the test is no fix.
	skipped := r.pushTo(hopeful).runTests("TestFlush=S", "TestParse=P").wantVerdict("not-run")
	equal(t, "absence", skipped.Absence, "skipped")
	r.checkComment("not-run", 11)

	// A true fix is unproven until exactly the calculated trial. The refuted
	// head both failed and passed, so it has joined the baseline.
	needed := passesNeeded(failures+1, baseline+2)
	fix := r.openPull(12, "Wait for the flush", "No more sleeping.\r\n\r\nFixes-flake: `TestFlush`\r\n")
	run = r.pushTo(fix).with("require-proof", "true")
	fixReports := demoReports(t, "fix")
	for i, report := range fixReports[:needed-1] {
		out := run.rerun().runOn(reportFile(report))
		out.wantCode(1).says("::error::require-proof: `TestFlush` is not shown fixed yet")
		equal(t, "passes needed", out.wantVerdict("unproven").Needed, needed)
		equal(t, "passes missing", out.outputs["passes-missing"], strconv.Itoa(needed-i-1))
		contains(t, r.comment(12), "not shown fixed yet")
	}
	r.checkComment("unproven-last", 12)
	run.rerun().runReport(fixReports[needed]).wantVerdict("fixed")
	r.checkComment("fixed", 12)
	equal(t, "status before the merge", r.history().test(t, "TestFlush").Status, "flaky")

	// After the merge it is fixed, and a late re-run of the old code does not change that.
	r.squashMerge(fix).runTests("TestFlush=P", "TestParse=P").wantVerdict("fixed")
	r.tick()
	oldCode.rerun().runTests("TestFlush=F", "TestParse=P")
	flush = r.history().test(t, "TestFlush")
	equal(t, "status", flush.Status, "fixed")
	equal(t, "tally since the fix", flush.tally, tally{Passed: 1})
	r.cli("verdict", "--pr", "12").wantCode(0)

	// A failure of the new code is a recurrence.
	returned := r.push().runTests("TestFlush=F", "TestParse=P").wantVerdict("refuted")
	equal(t, "recurrence", returned.Recurrence, true)
	flush = r.history().test(t, "TestFlush")
	equal(t, "status", flush.Status, "flaky")
	equal(t, "recurrence", flush.Recurrence, true)
	equal(t, "tally since the fix", flush.tally, tally{Passed: 1, Failed: 1})
	r.checkComment("recurrence", 12)

	// The Action has made no branch but its own.
	equal(t, "branches", r.Git("for-each-ref", "--format=%(refname:short)", "refs/heads"), "flakeodds-history\nmain")
}

// Passes prove nothing under conditions in which the test never failed.
func TestWindowsFlakeIsNotClearedByLinuxPasses(t *testing.T) {
	t.Parallel()
	r := newRepo(t)
	main := r.push()
	r.recordBatches(main.onOS("windows"), "TestFlush", strings.Repeat(twelvePercent, 8), "TestParse=P")
	r.recordBatches(main.onOS("linux"), "TestFlush", strings.Repeat("P", 200), "TestParse=P")

	// A hundred passes on Linux leave the claim where it started.
	run := r.pushTo(r.openPull(1, "Close the file first", "Fixes-flake: TestFlush"))
	r.recordBatches(run.onOS("linux"), "TestFlush", strings.Repeat("P", 99))
	v := run.onOS("linux").runTests("TestFlush=P").wantVerdict("unproven")
	equal(t, "luck", v.Luck, 1)
	equal(t, "passes missing", v.Missing, 26)
	contains(t, r.comment(1), "100 passes with `os=linux` do not count", "It failed with `os=windows`, and has no pass there since")

	// Passes on Windows count.
	for range 10 {
		run.rerun().onOS("windows").runTests("TestFlush=P", "TestParse=P")
	}
	r.checkComment("unproven", 1)

	r.recordBatches(run.rerun().onOS("windows"), "TestFlush", strings.Repeat("P", 16), "TestParse=P")
	contains(t, r.comment(1), "is fixed: 26 passes")
}
