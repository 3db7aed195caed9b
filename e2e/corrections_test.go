package e2e

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/flakeodds/flakeodds/internal/testkit/hubtest"
)

// halfFail is a baseline that five passes beat.
const halfFail = "PFPFPFPFPFPFPFPFPFPFPFPFPFPFPFPFPFPFPFPP"

// A pushedCommit is a commit as a push event lists it.
type pushedCommit struct {
	ID      string `json:"id"`
	Message string `json:"message"`
}

// pushMessages pushes one commit for each message to the default branch.
func (r *repo) pushMessages(messages ...string) step {
	before := r.tip
	var commits []pushedCommit
	var pushed step
	for _, message := range messages {
		pushed = r.push()
		commits = append(commits, pushedCommit{ID: r.tip, Message: message})
	}
	return pushed.asPushOf(before, false, commits...)
}

// asPushOf adds what the event of a push says of its commits.
func (s step) asPushOf(before string, forced bool, commits ...pushedCommit) step {
	list, err := json.Marshal(commits)
	must(s.repo.t, err)
	s.payload = fmt.Sprintf(`{"before":%q,"after":%q,"forced":%t,"commits":%s,`, before, s.sha, forced, list) + s.payload[1:]
	return s
}

// pushSkip pushes a commit that gives TestFlush a skip, after one that adds its file.
func (r *repo) pushSkip() (before string) {
	const source = "package queue\n\nfunc TestFlush(t *testing.T) {\n%s\tflush(t)\n}\n"
	ref := "refs/heads/" + r.branch
	before = r.CommitFiles(ref, r.tick(), map[string]string{"queue_test.go": fmt.Sprintf(source, "")}, r.tip)
	skip := "\tif slow() {\n\t\tt.Skip()\n\t}\n"
	r.tip = r.CommitFiles(ref, r.tick(), map[string]string{"queue_test.go": fmt.Sprintf(source, skip)}, before)
	return before
}

// inClone runs a command in a fresh clone of the repository.
func (r *repo) inClone(args ...string) exit {
	r.t.Helper()
	dir := r.t.TempDir()
	hubtest.Git(r.t, dir, nil, "clone", "--quiet", r.Dir, ".")
	return flakeodds(r.t, dir, []string{"FLAKEODDS_NOW=" + r.now.Add(time.Minute).Format(time.RFC3339)}, args...)
}

func (r *repo) countEvents(kind string) int {
	return strings.Count(r.Git("show", "flakeodds-history:v1/events.jsonl"), `"kind":"`+kind+`"`)
}

// A pull request renames a flaky test. Its record follows only on a maintainer's word.
func TestRename(t *testing.T) {
	slow(t, "it writes to the history a dozen times")
	t.Parallel()
	r := newRepo(t)
	r.recordBatches(r.push(), "TestFlush", halfFail, "TestParse=P")
	r.cli("quarantine", "add", "TestFlush", "--reason", "races").wantCode(0)

	const command = "flakeodds rename example.com/queue::TestFlush example.com/queue::TestFlushAll"
	tidy := r.pushTo(r.openPull(1, "Tidy", "")).with("gate", "true").with("test-outcome", "failure")
	flaked := reportFile(r.report("TestFlushAll=F", "TestParse=P"))
	tidy.runOn(flaked).wantCode(1)
	contains(t, r.comment(1), "1 known flake under a new name; nothing points to this change", command)

	fix := r.pushTo(r.openPull(2, "Wait", "Fixes-flake: TestFlush"))
	r.recordBatches(fix, "TestFlushAll", "PPPPPP", "TestParse=P")
	contains(t, r.comment(2), "it seems to have been renamed", command)

	r.cli("rename", "TestFlush", "TestParse").wantCode(3).says("both ran on commit")
	r.cli("rename", "TestFlush", "TestDrain").wantCode(3).says("must have run once")
	r.cli(strings.Fields(command)[1:]...).wantCode(0).says("from not-run to unproven")
	r.cli("verdict", "--pr", "2").wantCode(1).says("must be checked again", "re-run the pull request's job")
	r.cli("rename", "TestFlush", "TestFlushAll").wantCode(0).says("on record already")
	r.cli("corrections").wantCode(0).says("is renamed to")
	tidy.rerun().runOn(flaked).wantCode(0).says("TestFlushAll failed, and is excused")
	fix.rerun().runTests("TestFlushAll=P", "TestParse=P").wantVerdict("fixed")
	lacks(t, r.Git("show", "flakeodds-history:README.md"), "TestFlush`", "TestFlush<")

	r.cli("rename", "TestFlush", "TestFlushAll", "--undo").wantCode(0).says("from fixed to not-run")
	r.cli("rename", "TestFlush", "TestFlushAll", "--undo").wantCode(3).says("no such correction")
	r.cli("corrections").wantCode(0).says("No correction")
}

// A run on a full disk refutes a good fix. Forgetting it takes --force, and the verdict tells of it.
func TestForget(t *testing.T) {
	slow(t, "it writes to the history a dozen times")
	t.Parallel()
	r := newRepo(t)
	r.recordBatches(r.push(), "TestFlush", halfFail, "TestParse=P")
	fix := r.openPull(1, "Wait", "Fixes-flake: TestFlush")
	r.pushTo(fix).runTests("TestFlush=P")
	bad := r.squashMerge(fix)
	bad.runTests("TestFlush=X", "TestParse=X")
	r.recordBatches(r.push(), "TestFlush", "PPPPPP", "TestParse=P")
	status := func(name string) string { return r.history().test(t, name).Status }
	equal(t, "status", status("TestFlush"), "flaky")

	run := fmt.Sprint(bad.run)
	r.cli("forget").wantCode(2).says("either --run")
	r.cli("forget", "--run", "7").wantCode(3).says("no trial on record")
	r.cli("forget", "--run", run).wantCode(3).says("would go from refuted to fixed", "--force")
	r.cli("forget", "--run", run, "--force", "--reason", "disk full").wantCode(0).says("goes from refuted to fixed")
	r.cli("verdict", "--pr", "1").wantCode(0).says("has left 1 failure of this test out")
	r.cli("corrections", "--format", "json").wantCode(0).says(`"run":"`+run, "disk full")
	r.push().runTests("TestFlush=P", "TestParse=P")
	equal(t, "status without the run", status("TestFlush"), "fixed")

	r.cli("forget", "--run", run, "--undo").wantCode(0).says("from fixed to refuted")
	r.push().runTests("TestFlush=P", "TestParse=P")
	r.push().runTests("TestFlush=P", "TestParse=P")
	equal(t, "status with it again", status("TestFlush"), "flaky")
	equal(t, "refutations, of which the first is void", r.countEvents("refuted"), 2)

	r.cli("forget", "--test", "TestParse").wantCode(0)
	r.push().runTests("TestFlush=P", "TestParse=P")
	equal(t, "trials since", r.history().test(t, "TestParse").tally, tally{Passed: 1})
}

// A maintainer finds out later which commit fixed a flake.
func TestClaimAtACommit(t *testing.T) {
	slow(t, "it writes to the history a dozen times")
	t.Parallel()
	r := newRepo(t)
	r.push()
	r.recordBatches(r.push(), "TestFlush", halfFail)
	flaky := r.tip
	// The fix comes in by a merge, and its own commit is older than the last failure.
	side := r.Commit("", r.now.Add(-time.Minute), flaky+"^")
	stray := r.Commit("refs/heads/stray", r.now, flaky)
	r.tip = r.Commit("refs/heads/main", r.tick(), flaky, side)
	merge := r.tip[:7]
	r.recordBatches(r.push(), "TestFlush", "PPPPPP")

	r.inClone("claim", "TestFlush").wantCode(2).says("--commit")
	r.inClone("claim", "TestFlush", "--commit", "nothing").wantCode(3).says("there is no commit")
	r.inClone("claim", "TestFlush", "--commit", stray).wantCode(3).says("is not on `main`")
	r.inClone("claim", "TestFlush", "--commit", flaky).wantCode(3).says("has failed 19 times")
	r.inClone("claim", "TestFlush", "--commit", side).wantCode(0).says(merge, "not shown fixed yet", "6 passes from before")

	r.recordBatches(r.push(), "TestFlush", "PPPPPP")
	r.cli("explain", "TestFlush").wantCode(0).says("shown fixed", merge)
	r.inClone("claim", "TestFlush", "--commit", merge).wantCode(0).says("is fixed", "on record already")
	r.inClone("claim", "TestFlush", "--commit", merge, "--undo").wantCode(0).says("Undone")
	equal(t, "status", r.history().test(t, "TestFlush").Status, "flaky")

	r.pushSkip()
	r.inClone("claim", "TestFlush", "--commit", "HEAD").wantCode(0)
	r.recordBatches(r.push(), "TestFlush", "PPPPPP")
	r.inClone("claim", "TestFlush", "--commit", "HEAD^").wantCode(0).says("a marker can hide its failures")
}

func TestClaimAtTheNeighbourOfASkip(t *testing.T) {
	t.Parallel()
	r := newRepo(t)
	r.push()
	flaky := r.pushSkip()
	r.recordBatches(r.newRun("push", "refs/heads/main", flaky, payload{}), "TestFlush", "PFPFP")
	skipping := r.Git("show", r.tip+":queue_test.go")
	r.tip = r.CommitFiles("refs/heads/main", r.tick(), map[string]string{"queue_test.go": skipping, "README.md": "Tidy"}, r.tip)
	r.recordBatches(r.newRun("push", "refs/heads/main", r.tip, payload{}), "TestFlush", "P")
	r.inClone("claim", "TestFlush", "--commit", "HEAD").wantCode(0).says("a marker can hide its failures")
}

// Without the Action, the command that made a claim reads its diff again.
func TestClaimAtACommitAfterARename(t *testing.T) {
	slow(t, "it writes to the history half a dozen times")
	t.Parallel()
	r := newRepo(t)
	r.recordBatches(r.push(), "TestFlush", halfFail)
	r.push()
	fix := r.tip
	r.inClone("claim", "TestFlush", "--commit", fix).wantCode(0)
	r.recordBatches(r.push(), "TestDrain", "PPPPPP")
	r.cli("rename", "TestFlush", "TestDrain").wantCode(0).says("from not-run to unproven")
	r.inClone("claim", "TestDrain", "--commit", fix).wantCode(0).says("from unproven to fixed")
}

// A branch that still has a test's old name gives that one the skip.
func TestSkipUnderAFormerName(t *testing.T) {
	t.Parallel()
	r := newRepo(t)
	r.recordBatches(r.push(), "TestFlush", "PFPFP")
	r.pushTo(r.openPull(1, "Rename", "")).runTests("TestDrain=P")
	r.cli("rename", "TestFlush", "TestDrain").wantCode(0)
	before := r.pushSkip()
	claim := pushedCommit{ID: r.tip, Message: "Fixes-flake: TestFlush"}
	out := r.newRun("push", "refs/heads/main", r.tip, payload{}).asPushOf(before, false, claim).runTests("TestFlush=P")
	contains(t, out.summary, "a marker can hide its failures")
}

func TestPushedClaimFollowsItsOwnCommit(t *testing.T) {
	slow(t, "it writes to the history half a dozen times")
	t.Parallel()
	const line = "Wait\n\nFixes-flake: TestFlush"
	r := newRepo(t)
	r.recordBatches(r.push(), "TestFlush", halfFail)

	r.pushMessages(line, "Tidy").runTests("TestFlush=P")
	fix := strings.TrimSpace(r.Git("rev-parse", r.tip+"^"))
	r.pushMessages("Undo\n\nThis reverts commit " + fix + ".").runTests("TestFlush=P")
	r.cli("corrections").says("No correction")

	// A fix is refuted, and then amended.
	before := r.tip
	r.pushMessages(line).runTests("TestFlush=FP")
	equal(t, "refutations", r.countEvents("refuted"), 1)
	dropped := r.tip
	r.tip = before
	r.push().asPushOf(dropped, true, pushedCommit{ID: r.tip, Message: line}).runTests("TestFlush=P")
	r.cli("corrections").says(r.tip[:7])
}

// A commit that is pushed straight to the default branch makes its claim once.
func TestClaimInAPushedCommit(t *testing.T) {
	slow(t, "it writes to the history a dozen times")
	t.Parallel()
	const line = "Wait for the flush\n\nFixes-flake: TestFlush"
	r := newRepo(t)
	r.recordBatches(r.push(), "TestFlush", halfFail)
	inForce := func() int { return strings.Count(r.cli("corrections").wantCode(0).stdout, "is claimed") }

	r.pushMessages("Fixes-flake: TestFlsuh").runTests("TestFlush=F").says("no test on record is named")
	r.pushMessages(`Revert "Wait"` + "\n\n" + line).runTests("TestFlush=P")
	equal(t, "claims of a typo and a revert", inForce(), 0)

	// A pull request has made the claim that its squashed commit repeats.
	pull := r.openPull(1, "Wait", line)
	r.pushTo(pull).runTests("TestFlush=P")
	before := r.tip
	r.squashMerge(pull).asPushOf(before, false, pushedCommit{ID: r.tip, Message: line}).runTests("TestFlush=F")
	equal(t, "claims after a merge", inForce(), 0)

	// A force push rewrites the fix, and a revert then takes it away.
	before = r.tip
	r.pushMessages(line).runTests("TestFlush=P")
	dropped := r.tip
	r.tip = before
	r.push().asPushOf(dropped, true, pushedCommit{ID: r.tip, Message: line}).runTests("TestFlush=P")
	r.cli("corrections").says(r.tip[:7])
	equal(t, "claims after a force push", inForce(), 1)
	r.pushMessages("Undo\n\nThis reverts commit " + r.tip + ".\n\n" + line).runTests("TestFlush=F")
	equal(t, "claims after a revert", inForce(), 0)

	many := r.pushMessages("Tidy", line, line, "Tidy again")
	many.runTests("TestFlush=P").wantVerdict("unproven")
	r.recordBatches(many.rerun(), "TestFlush", "PPPPPP")
	equal(t, "claims of a push of many commits", inForce(), 1)
	equal(t, "status", r.history().test(t, "TestFlush").Status, "fixed")
	contains(t, r.Git("show", "flakeodds-history:README.md"), "/commit/"+r.tip)
}

// The diff of a merged claim was read for the old name, and the skip was given to the new one.
func TestRenameDoesNotHideASkip(t *testing.T) {
	t.Parallel()
	r := newRepo(t)
	r.recordBatches(r.push(), "TestFlushOld", halfFail)
	before := r.pushSkip()
	claim := pushedCommit{ID: r.tip, Message: "Fixes-flake: TestFlushOld"}
	r.recordBatches(r.newRun("push", "refs/heads/main", r.tip, payload{}).asPushOf(before, false, claim), "TestFlush", "PPPPPP")
	r.cli("rename", "TestFlushOld", "TestFlush").wantCode(0).says("from not-run to unproven")
	r.push().runTests("TestFlush=P").wantVerdict("unproven")
	equal(t, "proofs", r.countEvents("proven"), 0)
}

func TestPushedSkipProvesNothing(t *testing.T) {
	t.Parallel()
	r := newRepo(t)
	r.recordBatches(r.push(), "TestFlush", halfFail)
	before := r.pushSkip()
	pushed := r.newRun("push", "refs/heads/main", r.tip, payload{}).asPushOf(before, false, pushedCommit{ID: r.tip, Message: "Fixes-flake: TestFlush"})
	r.recordBatches(pushed, "TestFlush", "PPPPPP")
	out := r.push().runTests("TestFlush=P")
	out.wantVerdict("unproven")
	contains(t, out.summary, "a marker can hide its failures")
}
