package e2e

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
)

// largeHistory is the number of batches from which a job pushes its trials before it analyzes.
const largeHistory = 500

// grow adds batches of TestParse to the history.
func (r *repo) grow(batches int) {
	r.t.Helper()
	r.recordBatches(r.push(), "TestParse", strings.Repeat("P", batches))
}

// commitsOf returns the subjects of the commits that work adds to the history, oldest first.
func (r *repo) commitsOf(work func()) string {
	r.t.Helper()
	before := r.Git("rev-parse", "flakeodds-history")
	work()
	subjects := r.Git("log", "--reverse", "--format=%s", before+"..flakeodds-history")
	return strings.NewReplacer(" [skip ci]", "", "\n", "; ").Replace(subjects)
}

func startsPush(req *http.Request) bool { return req.URL.Query().Get("service") == "git-receive-pack" }

// beforePush calls act when the nth push from now on begins. That push goes on only if act reports true.
func (r *repo) beforePush(nth int, act func(*http.Request) bool) {
	var pushes atomic.Int64
	r.intercept(func(w http.ResponseWriter, req *http.Request, next http.Handler) {
		if startsPush(req) && pushes.Add(1) == int64(nth) && !act(req) {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		next.ServeHTTP(w, req)
	})
}

// killBetweenPushes runs a step, and kills it as it begins its second push.
func (r *repo) killBetweenPushes(s step, outcomes ...string) {
	r.t.Helper()
	job := s.prepare(reportFile(r.report(outcomes...)))
	started := make(chan struct{})
	r.beforePush(2, func(*http.Request) bool {
		<-started
		_ = job.Process.Kill() // The step's exit code shows whether this worked.
		return false
	})
	must(r.t, job.Start())
	close(started)
	job.finish(job.Wait()).wantCode(-1)
	r.intercept(nil)
}

func TestALargeHistoryGetsTrialsFirstAndPagesFromTheDefaultBranch(t *testing.T) {
	t.Parallel()
	slow(t, "it runs several jobs")
	r := newRepo(t)
	r.grow(largeHistory - 1)
	const flake, page = "TestFlush=FP", "/blob/flakeodds-history/tests/TestFlush-"
	commits := func(s step, outcome string) string { return r.commitsOf(func() { s.runTests(outcome) }) }

	equal(t, "a small history's commits", commits(r.push(), "TestRetry=FP"), "Record 1 batch and 1 event")

	// The page of TestFlush is due, but has not been drawn.
	r.killBetweenPushes(r.push(), flake)
	pull := r.openPull(2, "", "")
	equal(t, "a pull request's commits", commits(r.pushTo(pull), flake), "Record 1 batch")
	lacks(t, r.Git("ls-tree", "flakeodds-history:tests"), "TestFlush")
	contains(t, r.comment(2), "TestFlush")
	lacks(t, r.comment(2), page)

	equal(t, "the commits of a job with news", commits(r.push(), flake), "Record 1 batch; Record 1 event")
	contains(t, r.Git("ls-tree", "flakeodds-history:tests"), "TestFlush")
	equal(t, "the commits of a job without news", commits(r.push(), "TestParse=P"), "Record 1 batch")
	r.pushTo(pull).runTests(flake)
	contains(t, r.comment(2), page)

	r.now = r.now.AddDate(0, 0, 1)
	equal(t, "the next day's commits", commits(r.push(), "TestParse=P"), "Record 1 batch; Draw the pages")
}

func TestALaterJobMakesUpForOneThatWasKilledBetweenItsPushes(t *testing.T) {
	t.Parallel()
	slow(t, "it runs several jobs")
	r := newRepo(t)
	r.grow(largeHistory)
	r.push().runTests("TestFlush=F")
	r.killBetweenPushes(r.push().withIssues(), "TestFlush=FP")
	equal(t, "failures on record", r.history().Totals.Failed, 2)

	// Of the jobs that come next, exactly one announces the flake, and one opens its issue.
	run := r.push().withIssues()
	var jobs []preparedStep
	for shard := range 4 {
		jobs = append(jobs, run.with("matrix", fmt.Sprintf(`{"shard":%d}`, shard)).prepare(reportFile(r.report("TestParse=P"))))
	}
	for _, job := range jobs {
		must(t, job.Start())
	}
	announced := ""
	for _, job := range jobs {
		out := job.finish(job.Wait())
		lacks(t, out.wantCode(0).stdout, "::warning")
		announced += out.outputs["new-flakes"]
	}
	equal(t, "announcements", strings.Count(announced, `"name":"TestFlush"`), 1)
	equal(t, "calls about issues, which are a list and a creation", r.issueCalls(), 2)
	contains(t, r.Git("show", "flakeodds-history:README.md"), "/issues/"+strconv.Itoa(r.issue().Number))
}

func TestAClaimAndItsEditsGoWithTheTrials(t *testing.T) {
	t.Parallel()
	slow(t, "it records a large history")
	r := newRepo(t)
	r.grow(largeHistory)
	r.recordBatches(r.push(), "TestFlush", strings.Repeat("PF", 10))
	pull := r.openPull(1, "Wait", "Fixes-flake: TestFlush")
	pull.Patches = map[string]string{
		"queue_test.go": "@@ -9,2 +9,3 @@\n func TestFlush(t *testing.T) {\n+\tif !q.Idle() { t.SkipNow() }\n }",
	}
	commits := r.commitsOf(func() { r.recordBatches(r.pushTo(pull), "TestFlush", "PPPPPPPPPP") })
	equal(t, "commits", commits, "Record 10 batches and 2 events")
	r.cli("verdict", "TestFlush", "--pr", "1").wantCode(1).says("a marker can hide its failures")
}

func TestNoProofIsStoredOverARivalsFailure(t *testing.T) {
	t.Parallel()
	slow(t, "it runs several jobs")
	for rivalsTrial, proofs := range map[string]int{"P": 1, "F": 0} {
		r := newRepo(t)
		r.grow(largeHistory)
		r.recordBatches(r.push(), "TestFlush", strings.Repeat("PF", 10))
		pull := r.openPull(1, "Wait", "Fixes-flake: TestFlush")
		r.pushTo(pull).runTests("TestFlush=P")
		merge := r.squashMerge(pull)

		// The rival stores no conclusion itself, as it is killed. It runs while the other job's proof waits to be pushed.
		job := merge.prepare(reportFile(r.report("TestFlush=" + strings.Repeat("P", 60))))
		var isWaiting atomic.Bool
		resume := make(chan struct{})
		r.beforePush(2, func(*http.Request) bool {
			isWaiting.Store(true)
			<-resume
			return true
		})
		must(t, job.Start())
		await(t, "the second push", isWaiting.Load)
		r.killBetweenPushes(merge.rerun(), "TestFlush="+rivalsTrial, "TestNew=FP")
		close(resume)
		job.finish(job.Wait()).wantCode(0)
		equal(t, "proofs after the rival's "+rivalsTrial, len(r.eventsOfKind("proven")), proofs)
	}
}
