package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/flakeodds/flakeodds/internal/testkit/hubtest"
)

func TestOneOfRacingJobsAnnouncesAFlake(t *testing.T) {
	t.Parallel()
	r := newRepo(t)
	run := r.pushOwned("* @ann")
	var jobs []preparedStep
	for shard := range 3 {
		job := run.with("matrix", fmt.Sprintf(`{"shard":%d}`, shard)).prepare(reportFile(r.report("TestFlush=FP")))
		r.CheckOut(job.workspace, run.sha)
		jobs = append(jobs, job)
	}
	for _, job := range jobs {
		must(t, job.Start())
	}
	var outputs []string
	for _, job := range jobs {
		outputs = append(outputs, job.finish(job.Wait()).outputs["new-flakes"])
	}

	slices.Sort(outputs)
	equal(t, "the other jobs' outputs", outputs[0]+outputs[1], "[][]")
	contains(t, outputs[2], `[{"id":"example.com/queue::TestFlush","name":"TestFlush","tests":1,"failed":1,"trials":2,"recurrence":false,`,
		"timed out waiting for the flush", `"owners":["@ann"]`, "/blob/flakeodds-history/tests/TestFlush-")
}

func TestRecordGivesTheCommandForAClaimInTheCommit(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	r := newRepo(t)
	write(t, dir, reportFile(r.report("TestFlush=FP")))
	commitAll(t, dir)
	lacks(t, flakeodds(t, dir, nil, "record", "reports").wantCode(0).stderr, "claim")

	hubtest.Git(t, dir, nil, "commit", "--quiet", "--allow-empty", "-m", "Wait\n\nFixes-flake: TestFlush")
	write(t, dir, reportFile(r.report("TestFlush=P")))
	_, command, _ := strings.Cut(flakeodds(t, dir, nil, "record", "reports").wantCode(0).stderr, "same history: flakeodds ")
	contains(t, command, "claim example.com/queue::TestFlush --commit ")
	flakeodds(t, dir, nil, strings.Fields(command)...).wantCode(0)
}
