package e2e

import (
	"fmt"
	"strings"
	"testing"
)

// newGatedRepo has a suite of five tests, of which TestFlush flakes and is in quarantine.
func newGatedRepo(t *testing.T) *repo {
	r := newRepo(t)
	r.recordBatches(r.push(), "TestFlush", strings.Repeat(twelvePercent, 2), otherFour...)
	r.cli("quarantine", "add", "TestFlush", "--reason", "races").wantCode(0)
	return r
}

var otherFour = []string{"TestA=P", "TestB=P", "TestC=P", "TestD=P"}

func (s step) gated(outcome string) step { return s.with("gate", "true").with("test-outcome", outcome) }

// Tests that never ran, and a report of another run, may hide a failure.
func TestGateNeedsTheWholeJob(t *testing.T) {
	t.Parallel()
	r := newGatedRepo(t)
	p := r.openPull(1, "", "")

	stopped := reportFile(r.report("TestA=P", "TestFlush=F"))
	dir := t.TempDir()
	write(t, dir, stopped)
	r.cli("gate", dir+"/reports", "--format", "json").wantCode(1).says(`"missing-tests"`)
	r.pushTo(p).gated("failure").runOn(stopped).wantCode(1).says("Only 2 of the usual 5 tests", "fail-fast")

	// The comment keeps the gate's word when a job without a gate rewrites it.
	whole := reportFile(r.report(append(otherFour, "TestFlush=F")...))
	head := r.pushTo(p)
	head.gated("failure").runOn(whole).wantCode(0)
	head.withEnv("GITHUB_JOB", "lint").runTests("TestLint=P")
	contains(t, r.comment(1), "The gate excused `example.com/queue::TestFlush`", "2 batches")

	// The next commit does not build, and leaves the old report in place.
	r.pushTo(p).gated("failure").runOn(whole).wantCode(1).says("a report that an earlier run wrote")
	write(t, dir, whole)
	r.cli("gate", dir+"/reports", "--commit", head.sha).wantCode(0)
	r.cli("gate", dir+"/reports", "--commit", "another").wantCode(1).says("a report that an earlier run wrote")
}

func TestGateNeedsEveryShard(t *testing.T) {
	t.Parallel()
	r := newGatedRepo(t)
	shards := func(count int, flush string) map[string]string {
		files := map[string]string{}
		for i := range count {
			outcomes := []string{fmt.Sprintf("TestA%d=P", i), fmt.Sprintf("TestB%d=P", i), fmt.Sprintf("TestC%d=P", i)}
			if i == 0 {
				outcomes = append(outcomes, flush)
			}
			files[fmt.Sprintf("reports/shard-%d/junit.xml", i)] = r.report(outcomes...)
		}
		return files
	}
	r.push().runOn(shards(2, "TestFlush=P")).wantCode(0)
	r.push().runOn(shards(2, "TestFlush=P")).wantCode(0)

	p := r.openPull(1, "", "")
	r.pushTo(p).gated("failure").runOn(shards(2, "TestFlush=F")).wantCode(0)
	r.pushTo(p).gated("failure").runOn(shards(1, "TestFlush=F")).wantCode(1).says("a shard's report may be absent")
	r.pushTo(p).gated("success").runOn(shards(1, "TestFlush=P")).wantCode(1)

	// At a terminal, the folder of all shards is not taken for one shard's own.
	dir := t.TempDir()
	write(t, dir, shards(1, "TestFlush=P"))
	r.cli("gate", dir+"/reports").wantCode(1)
	r.cli("gate", dir+"/reports/shard-0").wantCode(0)

	// A green job needs no history.
	flakeodds(t, dir, nil, "gate", "reports", "--repo", dir+"/absent.git").wantCode(0)
}

// One attempt in which a known flake nearly always fails counts against the head's later attempts too.
func TestCommentAndGateAgreeOnAWorseFlake(t *testing.T) {
	t.Parallel()
	r := newGatedRepo(t)
	head := r.pushTo(r.openPull(1, "", "")).gated("failure")
	for _, trials := range []string{"P" + strings.Repeat("F", 499), "F"} {
		report := r.report(append(otherFour, "TestFlush="+trials)...)
		head.rerun().runOn(reportFile(report)).wantCode(1).says("far too often")
		contains(t, r.comment(1), "failing too often for its rate")
		lacks(t, r.comment(1), "nothing points to this change", "excused")
	}
}

func TestGateExcusesKnownFlakes(t *testing.T) {
	t.Parallel()
	r := newRepo(t)
	r.recordBatches(r.push(), "TestFlush", strings.Repeat(twelvePercent, 2), otherFour...)
	flush := func(outcome string) map[string]string {
		return reportFile(r.report(append(otherFour, "TestFlush="+outcome)...))
	}

	dir := t.TempDir()
	write(t, dir, flush("F"))
	r.cli("gate", dir+"/reports").wantCode(1)
	r.cli("gate", dir+"/reports", "--excuse", "known").wantCode(0).says("only known flakes failed", "it is a known flake")
	r.cli("gate", dir+"/reports", "--excuse", "known", "--format", "json").wantCode(0).says(`"known_flakes"`)
	r.cli("gate", dir+"/reports", "--excuse", "all").wantCode(2).says("want quarantined or known")

	p := r.openPull(1, "", "")
	known := func() step { return r.pushTo(p).gated("failure").with("excuse", "known") }
	known().runOn(flush("X")).wantCode(1).says("is a known flake, but failed in a new way")
	known().runOn(reportFile(r.report("TestA=P", "TestFlush=F"))).wantCode(1).says("Only 2 of the usual 5 tests")
	known().runOn(reportFile(r.report("TestA=F"))).wantCode(1).says("neither a known flake nor in quarantine")

	// The comment keeps the gate's word when a job without a gate rewrites it.
	head := known()
	head.runOn(flush("F")).wantCode(0).says("is excused: it is a known flake")
	head.withEnv("GITHUB_JOB", "lint").with("gate", "false").runOn(reportFile(r.report("TestLint=P"))).says("`excuse` does nothing")
	contains(t, r.comment(1), "The gate excused `example.com/queue::TestFlush`, which is a known flake.", "nothing, if the job is green")
	lacks(t, r.comment(1), "in quarantine")
}

func TestAPullRequestCannotExcuseItself(t *testing.T) {
	t.Parallel()
	r := newRepo(t)
	r.recordBatches(r.push(), "TestFlush", strings.Repeat(twelvePercent, 2), otherFour...)
	p := r.openPull(1, "", "")
	asksForIt := func() stepOutcome {
		workspace := reportFile(r.report(append(otherFour, "TestFlush=F")...))
		workspace[settingsPath] = "excuse: known"
		return r.pushSettingsTo(p, workspace[settingsPath]).gated("failure").runOn(workspace)
	}

	asksForIt().wantCode(1).says("is not in quarantine")
	lacks(t, r.comment(1), "excused")

	// Its copy stands in for a broken file, but not for this key.
	r.pushSettings(settingsPath, "max_rate: 1%")
	asksForIt().wantCode(1).says("is not in quarantine")

	r.pushSettings(settingsPath, "excuse: known")
	asksForIt().wantCode(0)
}
