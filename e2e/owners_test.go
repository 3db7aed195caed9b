package e2e

import (
	"strings"
	"testing"

	"github.com/flakeodds/flakeodds/internal/testkit/hubtest"
)

// pushOwned pushes the queue's module with a CODEOWNERS, and another that GitHub passes over.
func (r *repo) pushOwned(codeowners string) step {
	ref := "refs/heads/" + r.branch
	r.tip = r.CommitFiles(ref, r.tick(), map[string]string{
		".github/CODEOWNERS":  codeowners,
		"CODEOWNERS":          "* @wrong",
		"queue/go.mod":        "module example.com/queue",
		"queue/flush_test.go": "package queue\n\nfunc TestFlush(t *testing.T) {}\n",
		"queue/queue_test.go": "package queue\n\nfunc TestFlushAll(t *testing.T) {}\n",
		"web/index.html":      "",
	}, r.tip)
	return r.newRun("push", ref, r.tip, payload{})
}

// runInCheckout runs the step in a checkout of a commit, which is sparse if folders are given.
func (s step) runInCheckout(commit, outcome string, folders ...string) {
	t := s.repo.t
	t.Helper()
	prepared := s.prepare(reportFile(s.repo.report(outcome)))
	s.repo.CheckOut(prepared.workspace, commit)
	if len(folders) > 0 {
		hubtest.Git(t, prepared.workspace, nil, append([]string{"sparse-checkout", "set"}, folders...)...)
	}
	prepared.finish(prepared.Run()).wantCode(0)
}

// eventsOfKind returns the history's lines for one kind of event.
func (r *repo) eventsOfKind(kind string) []string {
	var lines []string
	for line := range strings.Lines(r.Git("show", "flakeodds-history:v1/events.jsonl")) {
		if strings.Contains(line, `"kind":"`+kind+`"`) {
			lines = append(lines, line)
		}
	}
	return lines
}

func TestOwnersFollowTheDefaultBranch(t *testing.T) {
	slow(t, "it runs the Action in several checkouts")
	t.Parallel()
	r := newRepo(t)
	first := r.pushOwned("* @all\n/queue/flush_test.go @ann @acme/queue")
	first.runInCheckout(first.sha, "TestFlush=FP", "queue")
	contains(t, r.eventsOfKind("owners")[0], `"file":"queue/flush_test.go","owners":["@ann","@acme/queue"]`)

	// Neither a job that sees less, nor a pull request, nor a checkout of other code changes anything.
	first.onOS("web").runInCheckout(first.sha, "TestFlush=P", "web")
	first.onOS("bare").runTests("TestFlush=P")
	other := r.CommitFiles("refs/heads/other", r.now, map[string]string{
		"CODEOWNERS": "* @eve", "go.mod": "module example.com/queue", "a_test.go": "\nfunc TestFlush(",
	}, r.tip)
	r.pushTo(r.openPull(7, "Take over", "")).runInCheckout(other, "TestFlush=P")
	first.onOS("other").runInCheckout(other, "TestFlush=P")
	equal(t, "events", len(r.eventsOfKind("owners")), 1)

	// Without git, the checkout is plain files, and GitHub has the last word on CODEOWNERS.
	files := reportFile(r.report("TestFlush=P"))
	files["CODEOWNERS"] = "* @wrong"
	files["queue/go.mod"] = "module example.com/queue"
	files["queue/flush_test.go"] = "\nfunc TestFlush("
	r.pushOwned("* @bo").runOn(files).wantCode(0)
	first.rerun().runInCheckout(first.sha, "TestFlush=P")
	events := r.eventsOfKind("owners")
	equal(t, "events", len(events), 2)
	contains(t, events[1], `"owners":["@bo"]`)
}

func TestACollectorFindsOwnersOnlyWithACheckout(t *testing.T) {
	slow(t, "it collects two runs")
	t.Parallel()
	r := newRepo(t)
	collect := func(withCheckout bool) {
		run := r.finishedRun(r.pushOwned("* @ann"), nil)
		r.Upload(run, "junit", reportFile(r.report("TestFlush=FP")))
		// The default branch has moved on by the time that the collector starts.
		r.pushOwned("* @bo")
		collector := r.collectorOf(run).prepare(nil)
		if withCheckout {
			r.CheckOut(collector.workspace, r.tip)
		}
		collector.finish(collector.Run()).wantCode(0)
	}

	collect(false)
	equal(t, "events without a checkout", r.countEvents("owners"), 0)
	collect(true)
	contains(t, r.eventsOfKind("owners")[0], `"owners":["@bo"]`)
}
