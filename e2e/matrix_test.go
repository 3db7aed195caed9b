package e2e

import (
	"fmt"
	"strings"
	"sync"
	"testing"
)

func TestSixtyFourWriters(t *testing.T) {
	const jobs = 64
	for _, forbidsForce := range []string{"false", "true"} {
		t.Run("denyNonFastForwards="+forbidsForce, func(t *testing.T) {
			r := newRepo(t)
			r.Git("config", "receive.denyNonFastForwards", forbidsForce)
			r.seed(r.push(), "TestFlush", twelvePercent)
			run := r.pushTo(r.open(1, "Wait", "Fixes-flake: TestFlush"))
			var writers sync.WaitGroup
			for job := range jobs {
				report := r.report("TestFlush=P", fmt.Sprintf("TestOnlyIn%02d=F", job))
				p := run.with("matrix", fmt.Sprintf(`{"shard":%d}`, job)).prepare(map[string]string{"reports/junit.xml": report})
				writers.Go(func() {
					if err := p.Run(); err != nil || strings.Contains(fmt.Sprint(p.Stdout), "::warning") {
						t.Errorf("job %d: %v\n%s", job, err, p.Stdout)
					}
				})
			}
			writers.Wait()

			history, comment := r.history(), r.comment(1)
			equal(t, "batches", history.Totals.Batches, len(twelvePercent)+jobs)
			equal(t, "passes of the shared test", history.test(t, "TestFlush").Branches, tally{Passed: jobs})
			for job := range jobs {
				name := fmt.Sprintf("TestOnlyIn%02d", job)
				equal(t, name, history.test(t, name).Branches, tally{Failed: 1})
				contains(t, comment, name)
			}
			contains(t, comment, "is fixed: 64 passes")
			equal(t, "claims", strings.Count(r.Git("show", "flakeodds-history:v1/events.jsonl"), `"claim"`), 1)
		})
	}
}

func TestLateRunOfAnOlderCommit(t *testing.T) {
	t.Parallel()
	r := newRepo(t)
	r.seed(r.push(), "TestFlush", strings.Repeat("PF", 10), "TestParse=P")
	p := r.open(1, "Wait", "Fixes-flake: TestFlush")
	old, newer := r.pushTo(p), r.pushTo(p)
	r.seed(newer, "TestFlush", "PPPPPP", "TestParse=P")
	comment := r.comment(1)
	contains(t, comment, "is fixed")

	old.tests("TestFlush=S", "TestParse=F").says("has a newer commit")
	equal(t, "the comment", r.comment(1), comment)
	equal(t, "failures on record", r.history().test(t, "TestParse").Branches.Failed, 1)

	// Only a failure that undoes the proof changes it, and it is still the newer commit's.
	old.again().tests("TestFlush=F")
	contains(t, r.comment(1), "is not shown fixed yet", p.Head[:7])
}

func TestCollectingJob(t *testing.T) {
	t.Parallel()
	for pattern, path := range map[string]string{
		"reports/junit-{os}/**/*.xml": "reports/junit-%s/junit.xml",
		"reports/junit-{os}.xml":      "reports/junit-%s.xml",
		"reports":                     "reports/junit-%s.xml",
	} {
		r, files := newRepo(t), map[string]string{}
		for system, outcome := range map[string]string{"linux": "P", "macos": "P", "windows": "F"} {
			files[fmt.Sprintf(path, system)] = r.report("TestFlush=" + outcome)
		}
		run := r.push().with("reports", pattern)
		run.try(files).wantCode(0)
		equal(t, "pushes", r.Git("rev-list", "--count", "flakeodds-history"), "1")

		// "Re-run failed jobs" brings the other jobs' artifacts again.
		files[fmt.Sprintf(path, "windows")] = r.report("TestFlush=P")
		run.again().try(files).wantCode(0).says("already on record for this run")
		flush := r.history().test(t, "TestFlush")
		equal(t, pattern, flush.tally, tally{Passed: 3, Failed: 1})
		if strings.Contains(pattern, "{os}") {
			equal(t, "on windows", fmt.Sprint(flush.ByCondition[2]), "{{1 1 0} map[job:test os:windows]}")
		}
	}
}

func TestCachedModulesAreNoNewTrials(t *testing.T) {
	t.Parallel()
	r, files := newRepo(t), map[string]string{}
	build := func(module int) {
		files[fmt.Sprintf("libs/m%d/build/test-results/test/TEST-a.xml", module)] = r.report(fmt.Sprintf("TestModule%d=P", module))
	}
	for module := range 150 {
		build(module)
	}
	r.push().with("reports", "**/build/test-results/**/*.xml").try(files).wantCode(0).says("150 trials in 1 batch")
	build(7)
	r.push().with("reports", "**/build/test-results/**/*.xml").try(files).wantCode(0).says("1 trial in 1 batch", "148 more are on record for another run")
}
