package e2e

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"
)

// realReports returns what gotestsum wrote for the demo's project, before or after its fix.
func realReports(t *testing.T, folder string) []string {
	t.Helper()
	archive, err := txtar.ParseFile("../internal/demo/reports.txtar")
	must(t, err)
	var reports []string
	for _, f := range archive.Files {
		if strings.HasPrefix(f.Name, folder+"/") {
			reports = append(reports, string(f.Data))
		}
	}
	return reports
}

// passesNeeded works C(m,k)/C(m+n,k) ≤ 1/20 out in whole steps, apart from the analyzer.
func passesNeeded(k, m int) int {
	luck, n := 1.0, 0
	for ; luck > 0.05; n++ {
		luck *= float64(m+n+1-k) / float64(m+n+1)
	}
	return n
}

func TestStory(t *testing.T) {
	t.Parallel()
	r := newRepo(t)

	// A test flakes on main.
	const baseline = 50
	var oldCode step
	failures := 0
	for _, report := range realReports(t, "main")[:baseline] {
		oldCode = r.push()
		oldCode.read(report)
		failures += strings.Count(report, "--- FAIL: TestFlush")
	}
	flush := r.history().test(t, "TestFlush")
	equal(t, "status", flush.Status, "flaky")
	equal(t, "tally", flush.tally, tally{Passed: baseline - failures, Failed: failures})
	contains(t, r.Git("show", "flakeodds-history:README.md"), "`TestFlush`", fmt.Sprintf("| %d/%d |", failures, baseline), "Wilson")

	// A pull request with nothing to say gets no comment.
	r.pushTo(r.open(10, "Tidy the docs", "")).tests("TestFlush=S", "TestParse=P").wantVerdict("")
	equal(t, "comments", len(r.BotComments(10, false)), 0)

	// A claim is refuted, and a green re-run does not erase that.
	hopeful := r.open(11, "Sleep longer", "Fixes-flake: TestFlush")
	run := r.pushTo(hopeful)
	run.tests("TestFlush=F", "TestParse=P").wantVerdict("refuted")
	run.again().tests("TestFlush=P", "TestParse=P").wantVerdict("refuted")
	r.golden("refuted", 11)

	// Skipping the test is no fix.
	equal(t, "absence", r.pushTo(hopeful).tests("TestFlush=S", "TestParse=P").wantVerdict("not-run").Absence, "skipped")
	r.golden("not-run", 11)

	// A true fix is unproven until exactly the calculated trial. The refuted
	// head both failed and passed, so it has joined the baseline.
	needed := passesNeeded(failures+1, baseline+2)
	fix := r.open(12, "Wait for the flush", "No more sleeping.\r\n\r\nFixes-flake: `TestFlush`\r\n")
	run = r.pushTo(fix).with("require-proof", "true")
	for i, report := range realReports(t, "fix")[:needed-1] {
		out := run.again().try(map[string]string{"reports/junit.xml": report})
		out.wantCode(1).says("::error::require-proof: `TestFlush` is not shown fixed yet")
		equal(t, "passes needed", out.wantVerdict("unproven").Needed, needed)
		equal(t, "passes missing", out.outputs["passes-missing"], strconv.Itoa(needed-i-1))
		contains(t, r.comment(12), "not shown fixed yet")
	}
	r.golden("unproven-last", 12)
	run.again().read(realReports(t, "fix")[needed]).wantVerdict("fixed")
	r.golden("fixed", 12)
	equal(t, "status before the merge", r.history().test(t, "TestFlush").Status, "flaky")

	// After the merge it is fixed, and a late re-run of the old code does not change that.
	r.squash(fix).tests("TestFlush=P", "TestParse=P").wantVerdict("fixed")
	r.tick()
	oldCode.again().tests("TestFlush=F", "TestParse=P")
	flush = r.history().test(t, "TestFlush")
	equal(t, "status", flush.Status, "fixed")
	equal(t, "tally since the fix", flush.tally, tally{Passed: 1})
	r.cli("verdict", "--pr", "12").wantCode(0)

	// A failure of the new code is a recurrence.
	equal(t, "recurrence", r.push().tests("TestFlush=F", "TestParse=P").wantVerdict("refuted").Recurrence, true)
	flush = r.history().test(t, "TestFlush")
	equal(t, "status", flush.Status, "flaky")
	equal(t, "recurrence", flush.Recurrence, true)
	equal(t, "tally since the fix", flush.tally, tally{Passed: 1, Failed: 1})
	r.golden("recurrence", 12)

	equal(t, "branches", r.Git("for-each-ref", "--format=%(refname:short)", "refs/heads"), "flakeodds-history\nmain")
}

const twelvePercent = "PPPFPPPPPPPFPPPPPPPPFPPPP"

func TestWindowsFlakeIsNotClearedByLinuxPasses(t *testing.T) {
	t.Parallel()
	r := newRepo(t)
	main := r.push()
	r.seed(main.on("windows"), "TestFlush", strings.Repeat(twelvePercent, 8), "TestParse=P")
	r.seed(main.on("linux"), "TestFlush", strings.Repeat("P", 200), "TestParse=P")

	run := r.pushTo(r.open(1, "Close the file first", "Fixes-flake: TestFlush"))
	r.seed(run.on("linux"), "TestFlush", strings.Repeat("P", 99))
	v := run.on("linux").tests("TestFlush=P").wantVerdict("unproven")
	equal(t, "luck", v.Luck, 1)
	equal(t, "passes missing", v.Missing, 26)
	contains(t, r.comment(1), "100 passes with `os=linux` do not count", "It failed with `os=windows`, and has no pass there since")

	for range 10 {
		run.again().on("windows").tests("TestFlush=P", "TestParse=P")
	}
	r.golden("unproven", 1)

	r.seed(run.again().on("windows"), "TestFlush", strings.Repeat("P", 16))
	contains(t, r.comment(1), "is fixed: 26 passes")
}

func TestFailuresAreRead(t *testing.T) {
	t.Parallel()
	r := newRepo(t)
	r.seed(r.push(), "TestRetry", strings.Repeat(twelvePercent, 2), "TestParse=P", "TestTopics=P")

	p := r.open(1, "Parse quoted topics", "")
	r.pushTo(p).tests("TestRetry=F", "TestParse=X", "TestTopics=FP", "TestQuotes=X")
	r.golden("failures", 1)

	r.pushTo(p).tests("TestRetry=F", "TestParse=P")
	r.golden("known-flake", 1)

	r.pushTo(p).tests("TestRetry=X", "TestParse=P")
	contains(t, r.comment(1), "a different failure from its known flake")

	r.pushTo(p).tests("TestRetry=P", "TestParse=P")
	contains(t, r.comment(1), "No test failed")
}

func TestClaims(t *testing.T) {
	t.Parallel()
	r := newRepo(t)
	r.seed(r.push(), "TestFlush", twelvePercent, "TestFlushAll=P", "TestParse=P")
	green := []string{"TestFlush=P", "TestFlushAll=P", "TestParse=P"}
	strict := func(s step) ran {
		return s.with("require-proof", "true").try(map[string]string{"reports/junit.xml": r.report(green...)})
	}

	// A title gets a verdict, but never fails the step.
	for i, title := range []string{"Fix flaky TestFlush", "deflake TestFlush"} {
		out := strict(r.pushTo(r.open(1+i, title, "")))
		out.wantCode(0)
		out.wantVerdict("unproven")
	}
	for i, title := range []string{"Fix flaky TestParse", "Speed up TestFlush", `Revert "Fix flaky TestFlush"`, "Fix flaky tests"} {
		strict(r.pushTo(r.open(3+i, title, "<!-- Fixes-flake: TEST -->"))).wantVerdict("")
	}

	// A claim may be in a commit on any page, or in the input.
	p := r.open(7, "Wait", "")
	p.Messages = append(strings.Split(strings.Repeat("wip,", 150), ","), "Wait for it\n\nFixes-flake: queue.TestFlush")
	strict(r.pushTo(p)).wantCode(1)
	r.pushTo(r.open(8, "Wait", "")).with("claims", "TestParse\n").tests(green...).wantVerdict("no-baseline")
	r.golden("no-baseline", 8)

	// An unknown or ambiguous name gets candidates, and a re-run sees the corrected description.
	p = r.open(9, "Wait", "Fixes-flake: TestFlsuh\nFixes-flake: Flush")
	run := r.pushTo(p)
	strict(run).wantCode(1).says("the nearest: `example.com/queue::TestFlush`")
	r.golden("unknown-name", 9)
	r.Do(func() { p.Body = "Fixes-flake: TestFlush" })
	run.again().tests(green...).wantVerdict("unproven")

	// Removing the line withdraws the claim.
	r.Do(func() { p.Body = "" })
	strict(run.again()).wantCode(0)
	r.cli("verdict", "--pr", "9").wantCode(3).says("no claim on record")
}

func TestClaimGoesOnAfterTheMerge(t *testing.T) {
	t.Parallel()
	r := newRepoOn(t, "trunk")
	r.seed(r.push(), "TestFlush", strings.Repeat("PFPF", 5))
	abandoned, fix := r.open(1, "Try", "Fixes-flake: TestFlush"), r.open(2, "Wait", "Fixes-flake: TestFlush")
	r.pushTo(abandoned).tests("TestFlush=S")
	needed := r.pushTo(fix).tests("TestFlush=P").wantVerdict("unproven").Needed
	r.Do(func() { abandoned.Closed = true })

	r.squash(fix).tests("TestFlush=P").wantVerdict("unproven")
	for range needed - 3 {
		r.push().tests("TestFlush=P").wantVerdict("unproven")
	}
	equal(t, "status", r.history().test(t, "TestFlush").Status, "flaky")
	equal(t, "flaky count", r.push().tests("TestFlush=P").outputs["flaky-count"], "0")
	equal(t, "status", r.history().test(t, "TestFlush").Status, "fixed")
	contains(t, r.comment(2), "is fixed")
	contains(t, r.Git("show", "flakeodds-history:v1/events.jsonl"), `"kind":"withdraw"`, `"kind":"merge"`, `"kind":"proven"`)

	// The fix outlasts the batches that proved it.
	r.now = r.now.AddDate(1, 0, 0)
	r.push().tests("TestFlush=P").wantVerdict("")
	equal(t, "status a year on", r.history().test(t, "TestFlush").Status, "fixed")
}

func TestCommentModes(t *testing.T) {
	t.Parallel()
	r := newRepo(t)
	r.push().tests("TestParse=P")
	r.pushTo(r.open(1, "A", "")).with("comment", "never").tests("TestParse=F")
	equal(t, "comments", len(r.BotComments(1, false)), 0)

	// Ours is found past the first page, and someone else's copy of it is left alone.
	p := r.open(2, "B", "")
	for range 120 {
		r.AddComment(2, "someone", "<!-- flakeodds:comment -->\npasted")
	}
	r.pushTo(p).with("comment", "always").tests("TestParse=P")
	contains(t, r.comment(2), "No test failed")
	r.pushTo(p).tests("TestParse=F")
	contains(t, r.comment(2), "likely this change")
	r.Do(func() { equal(t, "edits of the pasted comment", r.Comments[0].Edits, 0) })
}

func TestActionRefusesWrongInput(t *testing.T) {
	t.Parallel()
	r := newRepo(t)
	good := map[string]string{"reports/junit.xml": r.report("TestParse=P")}
	r.push().with("confidence", "95").with("comment", "sometimes").try(good).wantCode(2).
		says("::error::the input `confidence` is \"95\": want a share", "::error::the input `comment`")
	r.push().with("reports", "").try(good).wantCode(2).says("`reports` is missing")
	r.push().try(nil).wantCode(3).says("::error::reports/**/*.xml: no file matches")
	r.push().with("confidence", "").with("comment", "").with("history-branch", "").try(good).wantCode(0)

	// One bad file is a warning, and the others are recorded.
	out := r.push().try(map[string]string{"reports/a.xml": r.report("TestParse=P"), "reports/b.xml": r.report("TestFlush=P")[:200]})
	out.wantCode(0).says("::warning::reports/b.xml: the report is cut off")
	equal(t, "problem", out.result().Problems[0].File, "reports/b.xml")
	equal(t, "passes", r.history().Totals.Passed, 2)
}
