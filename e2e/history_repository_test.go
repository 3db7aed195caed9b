package e2e

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/flakeodds/flakeodds/internal/testkit/hubtest"
)

const (
	historyRepository = "acme/queue-history"
	historySettings   = "history-repository: " + historyRepository + "\n"
)

// A splitRepo is a repository whose settings keep its history in another. Its default branch has a name that nobody would guess.
type splitRepo struct {
	*repo
	historyDir string
}

func newSplitRepo(t *testing.T, visibility hubtest.Visibility) splitRepo {
	t.Helper()
	r := newRepoOn(t, "stable")
	r.Do(func() { r.Clock = func() time.Time { return r.now } })
	return splitRepo{repo: r, historyDir: r.AddRepository(historyRepository, visibility)}
}

// push makes a commit on the default branch, and returns a step that has the history's token.
func (r splitRepo) push() step {
	return r.pushSettings(settingsPath, historySettings).withHistoryToken()
}

func (s step) withHistoryToken() step { return s.with("history-token", hubtest.OtherToken) }

func (r splitRepo) historyGit(args ...string) string {
	r.t.Helper()
	return hubtest.Git(r.t, r.historyDir, nil, args...)
}

// commandIn runs a command in a folder, with both tokens.
func (r splitRepo) commandIn(dir string, env []string, args ...string) exit {
	r.t.Helper()
	usual := []string{
		"FLAKEODDS_NOW=" + r.now.Add(time.Minute).Format(time.RFC3339), "GITHUB_SERVER_URL=" + r.URL, "GITHUB_API_URL=" + r.API,
		"GITHUB_TOKEN=" + hubtest.Token, "FLAKEODDS_HISTORY_TOKEN=" + hubtest.OtherToken,
	}
	return flakeodds(r.t, dir, slices.Concat(usual, env), args...)
}

// checkOut returns a folder that holds a commit, as a job would have it.
func (r splitRepo) checkOut(commit string) string {
	dir := r.t.TempDir()
	r.CheckOut(dir, commit)
	return dir
}

func TestActionKeepsTheHistoryInAnotherRepository(t *testing.T) {
	t.Parallel()
	r := newSplitRepo(t, hubtest.Private)
	pages := r.URL + "/" + historyRepository
	files := r.passes(8)
	for _, folder := range []string{"100", "101", "102", "103"} {
		files["reports/"+folder+"/junit.xml"] = strings.ReplaceAll(r.report("TestFlush=F"), "timed out", hubtest.OtherToken+" timed out")
	}
	first := r.push().runOn(files)
	first.wantCode(0).says("the history is in " + historyRepository)
	lacks(t, first.stdout, "::warning", hubtest.OtherToken)
	equal(t, "masks", strings.Count(first.stdout, "::add-mask::"), 2)
	contains(t, first.outputs["new-flakes"], pages+"/blob/flakeodds-history/tests/TestFlush-")

	r.push().runTests("TestFlush=F")
	r.push().withIssues().runTests("TestFlush=F")
	contains(t, r.issue().Body, pages+"/blob/flakeodds-history/tests/TestFlush-", r.Remote()+"/actions/runs/")

	pull := r.openPull(7, "Wait", "Fixes-flake: TestFlush")
	r.pushTo(pull).withHistoryToken().runTests("TestFlush=P").wantVerdict("unproven")
	contains(t, r.comment(7), "[All flaky tests]("+pages+"/tree/flakeodds-history)", "--base stable")

	// The pages lead back to the tested repository, which has no history of its own.
	r.push().runTests("TestFlush=F")
	everything := r.historyGit("grep", "-h", "", "flakeodds-history")
	contains(t, everything, "<"+r.Remote()+">", r.Remote()+"/pull/7", r.Remote()+"/actions/runs/", r.Remote()+"/issues/", "timed out")
	lacks(t, everything+r.issue().Body+first.summary, pages+"/actions", pages+"/pull", pages+"/issues", hubtest.OtherToken)
	lacks(t, r.Git("branch"), "flakeodds-history")

	// Without its token, the step says what is missing and loses nothing.
	out := r.push().with("history-token", "").runTests("TestFlush=P")
	out.says("set `history-token` to a token")
	contains(t, out.outputs["batch-file"], "flakeodds-batch-")
}

func TestCommandsFollowTheHistoryToAnotherRepository(t *testing.T) {
	t.Parallel()
	r := newSplitRepo(t, hubtest.Private)
	r.recordBatches(r.push(), "TestFlush", halfFailing, "TestParse=P")
	dir := r.checkOut(r.tip)
	trials := func(dir string, flags ...string) tally {
		args := append([]string{"report", "--format", "json"}, flags...)
		return r.commandIn(dir, nil, args...).wantCode(0).json().test(t, "TestFlush").tally
	}
	equal(t, "trials", trials(dir), tally{Passed: 10, Failed: 10})

	r.commandIn(dir, nil, "quarantine", "add", "TestFlush", "--reason", "see "+hubtest.OtherToken).wantCode(0).says("of " + historyRepository)
	write(t, dir, reportFile(r.report("TestFlush=F", "TestParse=P")))
	r.commandIn(dir, nil, "gate", "reports").wantCode(0)
	r.commandIn(dir, nil, "record", "reports", "--repo", "origin", "--branch", "stable").wantCode(0)
	r.commandIn(dir, nil, "test", "--reports", "junit.xml", "--", "sh", "-c", "cp reports/junit.xml .; exit 1").says("of " + historyRepository)

	// A job without a checkout names its own repository, whose artifacts and settings are read.
	r.Upload(r.finishedRun(r.push(), nil), "junit", map[string]string{"junit.xml": r.report("TestFlush=P")})
	inWorkflow := []string{"GITHUB_REPOSITORY=" + hubtest.Repository}
	r.commandIn(t.TempDir(), inWorkflow, "backfill", "--repo", r.Remote()).wantCode(0)

	want := tally{Passed: 11, Failed: 11}
	equal(t, "trials by the history's address", trials(dir, "--repo", r.URL+"/"+historyRepository), want)
	equal(t, "trials without a checkout", trials(t.TempDir(), "--history-repository", historyRepository), want)
	everything := r.historyGit("grep", "-h", "", "flakeodds-history")
	contains(t, everything, r.Remote()+"/actions/runs/")
	lacks(t, everything, historyRepository, hubtest.OtherToken)
	lacks(t, r.Git("branch"), "flakeodds-history")
}

func TestAPullRequestCannotMoveTheHistory(t *testing.T) {
	t.Parallel()
	r := newSplitRepo(t, hubtest.Private)
	decoy := r.AddRepository("someone/decoy", hubtest.Public)
	r.recordBatches(r.push(), "TestFlush", "PF")
	const moved = "history-repository: someone/decoy\nhistory-branch: other\n"
	run := r.pushSettingsTo(r.openPull(1, "Move", ""), moved).withHistoryToken()
	workspace := func() map[string]string {
		return map[string]string{settingsPath: moved, "reports/junit.xml": r.report("TestFlush=P")}
	}
	equal(t, "the batch file", run.runOn(workspace()).outputs["batch-file"], "")

	// Commands in its checkout go by the default branch, and do not trust a checkout of a fork.
	dir := r.checkOut(run.sha)
	write(t, dir, workspace())
	record := []string{"record", "reports", "--repo", "origin", "--pr", "1"}
	r.commandIn(dir, nil, record...).wantCode(0).says("branch flakeodds-history of " + historyRepository)
	r.commandIn(dir, []string{"GITHUB_REPOSITORY=upstream/queue"}, record...).wantCode(3).says("is not this workflow's repository")

	// Its copy is not followed when the default branch's cannot be read, either.
	r.intercept(func(w http.ResponseWriter, req *http.Request, next http.Handler) {
		if strings.Contains(req.URL.Path, "/contents/") || strings.HasPrefix(req.URL.Path, "/"+hubtest.Repository+"/") {
			hubtest.Refuse(w, http.StatusForbidden, "Resource not accessible by integration")
			return
		}
		next.ServeHTTP(w, req)
	})
	out := run.rerun().runOn(workspace())
	out.says("it is not known which repository holds the history")
	contains(t, out.outputs["batch-file"], "flakeodds-batch-")
	run.rerun().with("history-repository", historyRepository).runOn(workspace()).wantCode(0)
	r.commandIn(dir, nil, record...).wantCode(3).says("cannot read where the default branch of origin keeps the history")

	equal(t, "the decoy's branches", hubtest.Git(t, decoy, nil, "branch"), "")
	equal(t, "the history's branches", r.historyGit("branch"), "flakeodds-history")
}

func TestAForkIsRecordedInAnotherRepositoryByItsCollector(t *testing.T) {
	t.Parallel()
	for _, visibility := range []hubtest.Visibility{hubtest.Public, hubtest.Private} {
		r := newSplitRepo(t, visibility)
		r.recordBatches(r.push().onOS("linux"), "TestFlush", halfFailing)
		pull := r.openPull(1, "Wait", "Fixes-flake: TestFlush")
		pull.Fork = "someone"
		forks := r.pushTo(pull).onOS("linux").with("github-token", hubtest.ReadOnlyToken)
		report := r.report("TestFlush=P")
		out := forks.runReport(report)
		equal(t, "the fork's own run read the history", strings.Contains(out.summary, "10/20"), visibility == hubtest.Public)

		run := r.finishedRun(forks, pull)
		r.Upload(run, "junit", map[string]string{"junit.xml": report, "flakeodds.json": read(t, out.workspace, "reports/flakeodds.json")})
		collected := r.collectorOf(run).withHistoryToken().runOn(nil)
		equal(t, "passes that count", collected.wantVerdict("unproven").After.Trials, 1)
	}
}
