//go:build linux

package examples

import (
	"strings"
	"testing"
	"time"

	"golang.org/x/tools/txtar"
)

func claimsProveRareFlake(t *testing.T, r *repo) {
	archive, err := txtar.ParseFile("../testdata/rare_flake.txtar")
	must(t, err)
	project := files{}
	for _, file := range archive.Files {
		project[file.Name] = string(file.Data)
	}
	r.push(files{"queue.go": project["queue.go"], "queue_test.go": project["queue_test.go"]})

	past := t.TempDir()
	failed := strings.Replace(pastReport(1, true), "queue_test.go:7", "queue_test.go:15", 1)
	files{"0/junit.xml": pastReport(0, false), "1/junit.xml": failed, "2/junit.xml": pastReport(2, false)}.writeTo(t, past)
	r.flakeodds("record", past, "--condition", "job=test", "--time", time.Now().Add(-time.Hour).Format(time.RFC3339))

	widened := r.openPull(claim, files{"queue_test.go": project["widened/queue_test.go"]})
	r.run(example("prove-claims"), widened).want("test", "failure")
	r.wantComment(widened, "`TestFlush` is not shown fixed: its margin only widened")

	fixed := r.openPull(claim, files{"queue_test.go": project["fixed/queue_test.go"]})
	proof := r.run(example("prove-claims"), fixed).want("test", "success")
	r.wantComment(fixed, "`TestFlush` is fixed", "was delayed by")
	equal(t, "the log has a warning", strings.Contains(proof.log, "::warning"), false)
	equal(t, "the record, without the provoked trials", r.recordOf("TestFlush").onMain(), "1/3")
}

func claimsWithoutClaim(t *testing.T, r *repo) {
	finished := r.run(example("prove-claims"), r.openPull("Tidy up", noFix)).want("test", "success")
	equal(t, "the log tells of a proof", strings.Contains(finished.log, "no open claim"), false)
}

func labelProvesFix(t *testing.T, r *repo) {
	r.push(files{".github/flakeodds.yml": "require-proof: true\nmax-rate: 0.04\ngate: true\n"})
	// A description that is typed on GitHub's site ends its lines with CRLF.
	pull := r.openPull("Wait for the worker.\r\n\r\n"+claim+"\r\n", realFix)
	proof := r.run(example("prove-label"), pull.labeled("prove")).want("prove", "success")
	r.wantComment(pull, "`TestFlush` is fixed", "side by side")
	equal(t, "the log has a warning", strings.Contains(proof.log, "::warning"), false)

	recorded := r.batchLines()
	r.recordAfter(proof).want("record", "success")
	equal(t, "the status", r.status(pull), "success")
	equal(t, "the history after the second workflow", r.batchLines(), recorded)
}

func labelProvesForksFix(t *testing.T, r *repo) {
	r.recordBaseline("job=test")
	pull := r.openForkPull(claim, realFix)
	r.recordAfter(r.run(example("forks-ci"), pull).want("test", "success")).want("record", "failure")
	equal(t, "the status before the proof", r.status(pull), "failure")

	r.recordAfter(r.run(example("prove-label"), pull.labeled("docs")).want("prove", "skipped")).want("record", "skipped")
	equal(t, "the status after another label", r.status(pull), "failure")

	r.recordAfter(r.run(example("prove-label"), pull.labeled("prove")).want("prove", "success")).want("record", "success")
	r.wantComment(pull, "`TestFlush` is fixed", "side by side")
	equal(t, "the status after the proof", r.status(pull), "success")
}

func labelRefutes(t *testing.T, r *repo) {
	pull := r.openPull(claim, noFix)
	proof := r.run(example("prove-label"), pull.labeled("prove")).want("prove", "failure")
	r.wantComment(pull, "`TestFlush` is not fixed")
	r.recordAfter(proof)
	equal(t, "the status", r.status(pull), "failure")
}

func labelWithoutClaim(t *testing.T, r *repo) {
	proof := r.run(example("prove-label"), r.openPull("Tidy up", noFix).labeled("prove")).want("prove", "success")
	contains(t, "the log", proof.log, "no open claim")
	r.recordAfter(proof).want("record", "success")
}

func spreadProvesFix(t *testing.T, r *repo) {
	r.push(files{".github/flakeodds.yml": "conditions: db=postgres\n"})
	r.recordBaseline("job=test, db=postgres")
	pull := r.openPull(claim, realFix)
	finished := r.run(example("spread"), pull).want("test", "success").want("prove", "success").want("verdict", "success")

	r.wantComment(pull, "`TestFlush` is fixed")
	equal(t, "the paired runs on record", strings.Count(r.batchLines(), `"side":"base"`), len(finished.results["prove"]))
	equal(t, "the record of the test job, which two jobs read", r.recordOf("TestPush").onBranches(), "0/1")
}

func spreadProvesForksFix(t *testing.T, r *repo) {
	r.recordBaseline("job=test")
	pull := r.openForkPull(claim, realFix)
	// With one shard, download-artifact makes no folder for it.
	finished := r.run(example("spread"), pull, "--matrix=shard:1").want("verdict", "success")

	r.recordAfter(finished).want("record", "success")
	r.wantComment(pull, "`TestFlush` is fixed", "side by side")
	equal(t, "the status", r.status(pull), "success")
}

func spreadBlocksUnmetClaims(_ *testing.T, r *repo) {
	r.recordBaseline("job=test")
	for _, c := range []struct {
		description string
		change      files
		flags       []string
		says        string
	}{
		{description: "The shards refute it.\n\n" + claim, change: noFix, says: "is not fixed"},
		{description: "The test job refutes it.\n\n" + claim, change: noFix, flags: []string{unlucky}, says: "is not fixed"},
		{description: claim, change: skipAsFix, says: "skip"},
		{description: "Fixes-flake: TestFlsuh", change: realFix, says: "TestFlsuh"},
	} {
		pull := r.openPull(c.description, c.change)
		r.run(example("spread"), pull, append(c.flags, "--matrix=shard:1")...).want("verdict", "failure")
		r.wantComment(pull, c.says)
	}
}

func spreadWithoutClaim(t *testing.T, r *repo) {
	r.run(example("spread"), r.push(nil)).want("test", "success").want("prove", "skipped")
	equal(t, "the record", r.recordOf("TestFlush").onMain(), "0/1")

	pull := r.openPull("Tidy up", noFix)
	r.run(example("spread"), pull).want("prove", "skipped").want("verdict", "success")
	r.run(example("spread"), r.enqueue(pull)).want("test", "success")
}

const (
	skippingTest       = "func TestSlow(t *testing.T) {\n\tt.Skip(\"it needs a database\")\n}\n\n"
	rarelySkippingTest = "func TestPeek(t *testing.T) {\n\tif !flush() {\n\t\tt.Skip()\n\t}\n}\n\n"
	steadyTest         = "func TestPop(t *testing.T) {}\n\n"
	flakyTest          = "func TestDrain(test *testing.T) {\n\tif !flush() {\n\t\ttest.Fail()\n\t}\n}\n\n"
)

func newTestFlakes(t *testing.T, r *repo) {
	pull := r.openPull("Test more", files{"new_test.go": goTests(skippingTest + flakyTest)})
	finished := r.run(example("new-tests"), pull).want("repeat", "failure")
	contains(t, "the summary", finished.summary, "16/50")
}

func newTestSkips(t *testing.T, r *repo) {
	alone := r.openPull("Test one", files{"new_test.go": goTests(skippingTest)})
	r.run(example("new-tests"), alone).want("repeat", "success")

	rarely := r.openPull("Test another", files{"new_test.go": goTests(rarelySkippingTest)})
	contains(t, "the log", r.run(example("new-tests"), rarely).want("repeat", "success").log, "the test was skipped")

	beside := r.openPull("Test two", files{"new_test.go": goTests(skippingTest + steadyTest)})
	contains(t, "the summary", r.run(example("new-tests"), beside).want("repeat", "success").summary, "0/50")
}
