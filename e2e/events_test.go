package e2e

import (
	"strings"
	"testing"

	gh "github.com/google/go-github/v60/github"
)

func TestOnlyTheDefaultBranchMakesTheFraction(t *testing.T) {
	t.Parallel()
	r := newRepoOn(t, "develop")
	r.push().tests("TestFlush=P")
	r.newRun("schedule", "refs/heads/develop", r.tip, payload{}).tests("TestFlush=P")
	r.newRun("workflow_dispatch", "refs/heads/develop", r.tip, payload{}).tests("TestFlush=P")

	other := r.Commit("", r.tick(), r.tip)
	for _, s := range []step{
		r.newRun("push", "refs/heads/main", other, payload{}),
		r.newRun("push", "refs/tags/develop", other, payload{}),
		r.newRun("workflow_dispatch", "refs/heads/topic", other, payload{}),
		r.newRun("issue_comment", "refs/heads/develop", r.tip, payload{}),
		r.newRun("merge_group", "refs/heads/gh-readonly-queue/develop/pr-1-"+r.tip, other, payload{MergeGroup: &gh.MergeGroup{BaseSHA: &r.tip}}),
	} {
		out := s.with("require-proof", "true").with("claims", "TestFlush").tests("TestFlush=F")
		lacks(t, out.stdout, "::warning")
		contains(t, out.summary, "likely this change")
	}
	flush := r.history().test(t, "TestFlush")
	equal(t, "on the default branch", flush.tally, tally{Passed: 3})
	equal(t, "elsewhere", flush.Branches, tally{Failed: 5})
	contains(t, r.Git("show", "flakeodds-history:v1/2026-03/batches/000000.jsonl"), `"branch":"refs/tags/develop","base":"`+r.tip)

	r.newRun("pull_request_target", "refs/heads/develop", r.tip, payload{PullRequest: r.open(1, "", "").JSON()}).
		try(map[string]string{"reports/junit.xml": r.report("TestFlush=P")}).wantCode(2).says("use pull_request, and workflow_run")
}

func TestRenamedDefaultBranchKeepsItsBaseline(t *testing.T) {
	t.Parallel()
	r := newRepoOn(t, "master")
	r.push().tests("TestFlush=FP")
	r.branch = "main"
	equal(t, "flaky count", r.push().tests("TestFlush=P").outputs["flaky-count"], "1")
}

func TestRebaseMerge(t *testing.T) {
	t.Parallel()
	r := newRepo(t)
	r.seed(r.push(), "TestFlush", strings.Repeat("PF", 10))
	p := r.open(1, "Wait", "Fixes-flake: TestFlush")
	r.seed(r.pushTo(p), "TestFlush", "PPPPPP")

	// Its last commit is never run by itself: a later push is the first that has it.
	r.push()
	r.squash(p)
	r.push().tests("TestFlush=P").wantVerdict("fixed")
	equal(t, "status", r.history().test(t, "TestFlush").Status, "fixed")
}

func TestMergeIntoAnotherBranchEndsAClaim(t *testing.T) {
	t.Parallel()
	r := newRepo(t)
	r.seed(r.push(), "TestFlush", strings.Repeat("PF", 10))
	p := r.open(1, "Wait", "Fixes-flake: TestFlush")
	p.BaseBranch = "release"
	r.seed(r.pushTo(p), "TestFlush", "PPPPPP")
	r.Do(func() { p.Merge = p.Head })
	r.push().tests("TestFlush=P").wantVerdict("")
	equal(t, "status", r.history().test(t, "TestFlush").Status, "flaky")
}

func TestHostPathsInAMultiLineInput(t *testing.T) {
	t.Parallel()
	r := newRepo(t)
	const host = "/home/runner/work/queue/queue"
	r.push().with("reports", "${{ github.workspace }}/unit/*.xml\n"+host+"/e2e/**/*.xml\n!"+host+"/e2e/old").withEnv("RUNNER_WORKSPACE", "/home/runner/work/queue").
		try(map[string]string{"unit/a.xml": r.report("TestA=P"), "e2e/b.xml": r.report("TestB=P"), "e2e/old/c.xml": r.report("TestC=P")}).
		wantCode(0).says("Recorded 2 trials in 2 batches")
}

func TestAnnotations(t *testing.T) {
	t.Parallel()
	r := newRepo(t)
	r.seed(r.push(), "TestFlush", twelvePercent)
	outcomes := []string{"TestFlush=F"}
	for _, letter := range "ABCDEFGHIJKL" {
		outcomes = append(outcomes, "TestNew"+string(letter)+"=X", "TestOld"+string(letter)+"=P", "TestOlder"+string(letter)+"=P")
	}
	out := r.pushTo(r.open(1, "", "")).try(map[string]string{
		"reports/go.xml": r.report(outcomes...), "queue_test.go": "", "other/queue_test.go": "",
		"reports/c.xml": `<testsuite><testcase classname="A" name="a,b:c" file="src/a.cc" line="7"><failure message="100%"/></testcase><testcase name="nowhere"><failure/></testcase></testsuite>`,
	})
	out.wantCode(0).says(
		"::notice file=queue_test.go,line=18,title=TestFlush::Known flake, same failure. Failed 1/1 here, and 3/25 (12.0%25) on `main`.%0Aqueue_test.go:18: timed out",
		"::error file=src/a.cc,line=7,title=a%2Cb%3Ac::", "::error file=queue_test.go,line=21,title=TestNewA::")
	equal(t, "errors", strings.Count(out.stdout, "::error "), 8)
	lacks(t, out.stdout, "nowhere")
}

func TestReviewComment(t *testing.T) {
	t.Parallel()
	r := newRepo(t)
	r.seed(r.push(), "TestFlush", strings.Repeat("PF", 10))
	p := r.open(1, "Wait", "Fixes-flake: TestFlush")
	p.Patches = map[string]string{"queue.go": "@@ -1,1 +1,1 @@\n-a\n+b"}
	run := r.pushTo(p).with("review-comment", "true")
	lacks(t, run.tests("TestFlush=P").stdout, "::warning")
	equal(t, "review comments, with the test's file untouched", len(r.BotComments(1, true)), 0)

	r.Do(func() {
		p.Patches["queue_test.go"] = "@@ -12,3 +12,3 @@ func TestFlush(t *testing.T) {\n q.Put()\n-time.Sleep()\n+q.Wait()\n check()"
	})
	run.again().tests("TestFlush=P")
	r.seed(run.again(), "TestFlush", "PPPP")
	comments := r.BotComments(1, true)
	equal(t, "review comments", len(comments), 1)
	equal(t, "where", comments[0].Path, "queue_test.go")
	equal(t, "line", comments[0].Line, 14)
	equal(t, "edits", comments[0].Edits, 1)
	contains(t, comments[0].Body, "is fixed")
	contains(t, r.comment(1), "is fixed")
}
