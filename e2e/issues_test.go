package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/flakeodds/flakeodds/internal/testkit/hubtest"
)

// newFlakyRepo returns a repository on whose default branch TestFlush has failed in 4 of 12 jobs.
func newFlakyRepo(t *testing.T) *repo {
	t.Helper()
	r := newRepo(t)
	r.Do(func() { r.Clock = func() time.Time { return r.now } })
	r.pushPast(strings.Repeat("PFP", 4))
	return r
}

// pushPast records a commit of the default branch for each of TestFlush's trials.
func (r *repo) pushPast(trials string) {
	r.t.Helper()
	var reports []string
	for _, trial := range trials {
		reports = append(reports, r.report("TestFlush="+string(trial), "TestParse=P"))
	}
	recordPastPushes(r, reports)
}

func (s step) withIssues() step { return s.with("issues", "true") }

// issue returns the repository's issue, and wants there to be just one.
func (r *repo) issue() hubtest.Issue {
	r.t.Helper()
	all := r.AllIssues()
	if len(all) != 1 {
		r.t.Fatalf("there are %d issues, want 1: %+v", len(all), all)
	}
	return all[0]
}

// issueCalls counts the calls about issues so far.
func (r *repo) issueCalls() int {
	count := 0
	r.Do(func() { count = strings.Count(strings.Join(r.Calls, "\n"), " /issues") })
	return count
}

// checkIssue compares the issue, with its comments, with a golden file.
func (r *repo) checkIssue(name string) {
	r.t.Helper()
	issue := r.issue()
	parts := []string{"# " + issue.Title + "\n", issue.Body}
	for _, comment := range r.BotComments(issue.Number, false) {
		parts = append(parts, comment.Body)
	}
	checkGolden(r.t, "issues/"+name+".md", strings.ReplaceAll(strings.Join(parts, "\n---\n\n"), r.URL, "https://github.com"))
}

// One flake goes through its whole life: issue, owner, claim, proof, close, recurrence and reopening.
func TestIssueStory(t *testing.T) {
	t.Parallel()
	slow(t, "it runs some twenty jobs")
	r := newFlakyRepo(t)
	isOpen := func() bool { return r.issue().Closed.IsZero() }

	// Issues are off by default, and a pull request's job keeps none.
	r.push().runTests("TestFlush=P", "TestParse=P")
	r.pushTo(r.openPull(1, "Tidy the docs", "")).withIssues().runTests("TestFlush=S", "TestParse=P")
	equal(t, "issues", len(r.AllIssues()), 0)

	// The issue goes to the owners of the test's file.
	owned := r.pushOwned("/queue/ @ann @acme/queue").withIssues()
	owned.runInCheckout(owned.sha, "TestFlush=F")
	equal(t, "assignees", strings.Join(r.issue().Assignees, " "), "ann")
	r.checkIssue("opened")

	// A job with nothing to do asks nothing about issues.
	calls := r.issueCalls()
	r.push().withIssues().runTests("TestFlush=P", "TestParse=P")
	equal(t, "calls about issues", r.issueCalls(), calls)

	// GitHub closes the issue at the merge of a fix that is not proven.
	fix := r.openPull(2, "Wait for the flush", "Fixes #101")
	r.pushTo(fix).withIssues().runTests("TestFlush=P", "TestParse=P").wantVerdict("unproven")
	merge := r.squashMerge(fix).withIssues()
	r.Do(func() { r.Issues[hubtest.FirstIssue].Closed = r.now })
	out := merge.runTests("TestFlush=P", "TestParse=P")
	contains(t, r.comment(hubtest.FirstIssue), "The fix is not proven yet", "needs "+out.outputs["passes-missing"]+" more passes")

	// The default branch's passes prove it.
	for range out.wantVerdict("unproven").Missing {
		equal(t, "comments", len(r.BotComments(hubtest.FirstIssue, false)), 1)
		r.push().withIssues().runTests("TestFlush=P", "TestParse=P")
	}
	equal(t, "status", r.history().test(t, "TestFlush").Status, "fixed")
	equal(t, "open after the proof", isOpen(), false)

	// The flake returns.
	r.push().withIssues().runTests("TestFlush=F", "TestParse=P").says("reopened issue 101")
	equal(t, "open after the recurrence", isOpen(), true)

	// A second fix is proven before its merge, and does not name the issue, so flakeodds closes it.
	r.pushPast(strings.Repeat("PFP", 6))
	second := r.openPull(3, "Lock the queue", "Fixes-flake: TestFlush")
	r.recordBatches(r.pushTo(second), "TestFlush", strings.Repeat("P", 30), "TestParse=P")
	r.squashMerge(second).withIssues().runTests("TestFlush=P", "TestParse=P").says("closed issue 101")
	equal(t, "open after the second fix", isOpen(), false)
	r.checkIssue("closed")
}

func TestRacingJobsOpenOneIssue(t *testing.T) {
	t.Parallel()
	slow(t, "it races six jobs")
	r := newFlakyRepo(t)
	run := r.push().withIssues()
	var jobs sync.WaitGroup
	for shard := range 6 {
		job := run.with("matrix", fmt.Sprintf(`{"shard":%d}`, shard)).prepare(reportFile(r.report("TestFlush=P", "TestParse=P")))
		jobs.Go(func() {
			if err := job.Run(); err != nil || strings.Contains(fmt.Sprint(job.Stdout), "::warning") {
				t.Errorf("job %d: %v\n%s", shard, err, job.Stdout)
			}
		})
	}
	jobs.Wait()
	r.issue()
	equal(t, "calls about issues, which are a list and a creation", r.issueCalls(), 2)
}

func TestAKilledJobsIssueIsFound(t *testing.T) {
	t.Parallel()
	slow(t, "it runs several jobs")
	r := newFlakyRepo(t)
	run := r.push().withIssues()
	job := run.prepare(reportFile(r.report("TestFlush=P", "TestParse=P")))
	created := make(chan struct{})
	r.intercept(func(w http.ResponseWriter, req *http.Request, next http.Handler) {
		next.ServeHTTP(w, req)
		if req.Method == http.MethodPost && strings.HasSuffix(req.URL.Path, "/issues") {
			// The answer is still in the server's buffer, and stays there until the job is dead.
			close(created)
			<-req.Context().Done()
		}
	})
	must(t, job.Start())
	ended := make(chan error)
	go func() { ended <- job.Wait() }()
	select {
	case <-created:
		must(t, job.Process.Kill())
		<-ended
	case err := <-ended:
		t.Fatalf("the job ended without an issue: %v\n%s", err, job.Stdout)
	}
	r.intercept(nil)

	run.rerun().runTests("TestFlush=P", "TestParse=P").says("leaves them alone until")
	r.tick()
	r.push().withIssues().runTests("TestFlush=P", "TestParse=P")
	r.issue()
	contains(t, strings.Join(r.eventsOfKind("issue"), ""), `"name":"TestFlush"},"issue":101`)
}

func TestTroubleWithIssuesNeverFailsTheStep(t *testing.T) {
	t.Parallel()
	slow(t, "it runs several jobs")
	r := newFlakyRepo(t)

	// A token that cannot push gets no turn, and neither does a job that may open none.
	r.push().withIssues().with("github-token", hubtest.ReadOnlyToken).runTests("TestFlush=P", "TestParse=P")
	r.push().withIssues().with("max-new-issues", "0").runTests("TestFlush=P", "TestParse=P")
	equal(t, "calls about issues", r.issueCalls(), 0)

	r.intercept(func(w http.ResponseWriter, req *http.Request, next http.Handler) {
		if slices.Contains(strings.Split(req.URL.Path, "/"), "issues") {
			hubtest.Refuse(w, http.StatusForbidden, "Resource not accessible by integration")
		} else {
			next.ServeHTTP(w, req)
		}
	})
	r.push().withIssues().runTests("TestFlush=P", "TestParse=P").says("::warning::", "give the job `permissions: issues: write`")
	r.intercept(nil)

	// By a clock that is a year ahead, every test would look steady.
	r.push().withIssues().withEnv("GITHUB_JOB", "nightly").runTests("TestFlush=P", "TestParse=P").says("opened issue 101")
	ahead := r.now.AddDate(1, 0, 0).Format(time.RFC3339)
	r.push().withIssues().withEnv("FLAKEODDS_NOW", ahead).runTests("TestFlush=P", "TestParse=P").says("clock is far ahead")
	equal(t, "the issue is open", r.issue().Closed.IsZero(), true)
}
