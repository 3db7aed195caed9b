package calibrate

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/ingest/failure"
)

// This file replays Apache Ozone's builds of June to August 2021 through the gate. The data comes from
// Márton Elek's archive, github.com/elek/ozone-build-results (Apache-2.0), and is not part of this repository.

// OzoneJudgedFrom is the end of the builds that only make the history.
var OzoneJudgedFrom = time.Date(2021, time.July, 1, 0, 0, 0, 0, time.UTC)

// A Build is one real run of CI on the default branch.
type Build struct {
	labels analyzer.Labels
	jobs   []buildJob
}

type buildJob struct {
	name, outcome string
	// results is empty if the job did not succeed and left no failure on record.
	results []analyzer.Result
}

// A jobKey finds one job of one build.
type jobKey struct{ build, job string }

// LoadBuilds reads ozone_ci_jobs.csv and ozone_ci_failures.csv from a folder, and returns the builds in order.
// The archive keeps only failures, so a job is taken to have passed every other test that ever failed in it.
func LoadBuilds(folder string) ([]Build, error) {
	jobs, err := readRows(filepath.Join(folder, "ozone_ci_jobs.csv"))
	if err != nil {
		return nil, err
	}
	failures, err := readRows(filepath.Join(folder, "ozone_ci_failures.csv"))
	if err != nil {
		return nil, err
	}
	suites, failed := groupFailures(failures)

	var builds []Build
	for _, row := range jobs {
		if len(builds) == 0 || builds[len(builds)-1].labels.Run != row["build"] {
			created, err := time.Parse(time.RFC3339, row["created"])
			if err != nil {
				return nil, fmt.Errorf("build %s has no time in the column created: %w", row["build"], err)
			}
			labels := analyzer.Labels{Time: created, CommitTime: created, Commit: row["commit"], OnDefault: true, Run: row["build"]}
			builds = append(builds, Build{labels: labels})
		}

		job := buildJob{name: row["job"], outcome: row["conclusion"]}
		own := failed[jobKey{row["build"], job.name}]
		if job.outcome == "success" || len(own) > 0 {
			job.results = withPasses(own, suites[job.name])
		}
		build := &builds[len(builds)-1]
		build.jobs = append(build.jobs, job)
	}
	return builds, nil
}

// readRows returns the rows of a CSV file, each by the names in its header.
func readRows(path string) ([]map[string]string, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	lines, err := csv.NewReader(bytes.NewReader(text)).ReadAll()
	if err != nil {
		return nil, fmt.Errorf("%s is not a CSV file: %w", path, err)
	}

	var rows []map[string]string
	for i := 1; i < len(lines); i++ {
		row := map[string]string{}
		for column, name := range lines[0] {
			row[name] = lines[i][column]
		}
		rows = append(rows, row)
	}
	return rows, nil
}

// groupFailures returns the tests that ever failed in each job, and the failures of each run of a job.
func groupFailures(rows []map[string]string) (suites map[string][]*analyzer.Test, failed map[jobKey][]analyzer.Result) {
	suites = map[string][]*analyzer.Test{}
	failed = map[jobKey][]analyzer.Result{}
	for _, row := range rows {
		job := row["job"]
		test := &analyzer.Test{TestID: analyzer.TestID{Class: row["class"], Name: row["test"]}}
		isListed := slices.ContainsFunc(suites[job], func(other *analyzer.Test) bool { return other.TestID == test.TestID })
		// Surefire names a failed set-up after its class, and lists it only when it fails.
		if test.Name == test.Class {
			test.Kind = analyzer.KindHook
		} else if !isListed {
			suites[job] = append(suites[job], test)
		}

		key := jobKey{row["build"], job}
		failed[key] = append(failed[key], failedResult(test, failure.Describe(row["type"], row["message"], "\tat "+row["top_project_frame"])))
	}
	return suites, failed
}

// failedResult returns a single trial that turned its job red.
func failedResult(test *analyzer.Test, f analyzer.Failure) analyzer.Result {
	return analyzer.Result{Test: test, Tally: fail, Red: true, Failures: []analyzer.Failure{f}}
}

// withPasses adds a pass for each test of a suite that did not fail.
func withPasses(failed []analyzer.Result, suite []*analyzer.Test) []analyzer.Result {
	results := slices.Clone(failed)
	for _, test := range suite {
		if !slices.ContainsFunc(failed, func(r analyzer.Result) bool { return r.Test.TestID == test.TestID }) {
			results = append(results, analyzer.Result{Test: test, Tally: pass})
		}
	}
	return results
}

// A GateSetup is a way to use the gate.
type GateSetup string

// The ways that are replayed.
const (
	AutoQuarantine GateSetup = "`auto-quarantine`"
	QuarantineAll  GateSetup = "Every flaky test is quarantined at once"
	ExcuseKnown    GateSetup = "`excuse: known`"
)

// A Replayed counts the builds in which a test failed.
type Replayed struct {
	// Excused is those in which the gate passes every job that has a failed test.
	Excused Share
	// Green is those of them in which no other job ended badly, such as one that died and left no report.
	Green Share
}

// ReplayBuilds records the builds in order. From a time on, it also takes each through the gate.
func ReplayBuilds(builds []Build, setup GateSetup, from time.Time) Replayed {
	var ledger analyzer.Ledger
	var replayed Replayed
	for _, build := range builds {
		options := analyzer.Options{Now: build.labels.Time}
		isJudged := !build.labels.Time.Before(from)
		if isJudged && setup != ExcuseKnown {
			ledger.Events = append(ledger.Events, setup.quarantines(analyzer.New(&ledger, options))...)
		}
		build.record(&ledger)
		if !isJudged || !slices.ContainsFunc(build.jobs, buildJob.hasFailure) {
			continue
		}

		analysis := analyzer.New(&ledger, options)
		staysRed := func(job buildJob) bool { return job.hasFailure() && !analysis.Gate(job.forGate(build, setup)).Open() }
		endedBadly := func(job buildJob) bool { return !job.hasFailure() && job.outcome != "success" }
		isExcused := !slices.ContainsFunc(build.jobs, staysRed)
		replayed.Excused.add(once(isExcused))
		replayed.Green.add(once(isExcused && !slices.ContainsFunc(build.jobs, endedBadly)))
	}
	return replayed
}

func (b Build) record(ledger *analyzer.Ledger) {
	for _, job := range b.jobs {
		if len(job.results) > 0 {
			labels := b.labels
			labels.Conditions = job.conditions()
			ledger.Add(labels, job.results)
		}
	}
}

func (j buildJob) conditions() analyzer.Conditions { return analyzer.Conditions{"job": j.name} }

func (j buildJob) hasFailure() bool {
	return slices.ContainsFunc(j.results, func(r analyzer.Result) bool { return r.Red })
}

func (j buildJob) forGate(build Build, setup GateSetup) analyzer.Job {
	job := analyzer.Job{Commit: build.labels.Commit, Outcome: j.outcome, Conditions: j.conditions(), ExcuseKnown: setup == ExcuseKnown}
	job.Add(analyzer.Labels{Conditions: j.conditions()}, j.results, nil)
	return job
}

// quarantines returns the events that put tests in quarantine before a build.
func (s GateSetup) quarantines(a *analyzer.Analysis) []analyzer.Event {
	if s == AutoQuarantine {
		return a.Advice()
	}

	var events []analyzer.Event
	for _, summary := range a.Report().Tests {
		if summary.Status != analyzer.StatusFlaky {
			continue
		}
		if event, isNew := a.Quarantine(summary.Test.TestID, "It is flaky."); isNew {
			events = append(events, event)
		}
	}
	return events
}
