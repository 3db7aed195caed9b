package analyzer

import "slices"

// A Job is the test step that a gate judges.
type Job struct {
	// Batches holds the results of the step's own reports. [Job.Add] also keeps where each came from.
	Batches [][]Result
	// PR and Commit name the pull request and its head, or with a PR of 0 a pushed commit. They find
	// the head's other jobs on record, and keep its failures from vouching for themselves.
	PR     int
	Commit string
	// Base is the newest commit of the default branch that the job's code contains, if that is known.
	// Tests that the branch gained after it are not missing. A base on record with the job overrides it.
	Base string
	// Outcome is how the step ended: "success", "failure" and so on. It is empty if that is unknown.
	Outcome string
	// Missing is how many of its reports are absent, empty or damaged.
	Missing int
	// Workflow and Conditions find the job's earlier runs on record. Conditions holds those that the
	// whole job has, such as its name. Without them, the job that ran the most similar tests is taken.
	Workflow   string
	Conditions Conditions
	// ExcuseKnown also excuses a flaky test that is not in quarantine, if it failed in a known way.
	ExcuseKnown bool

	// details holds, by index in Batches, what Add was told.
	details map[int]batchDetails
}

type batchDetails struct {
	labels Labels
	stale  []Result
}

// Add appends a batch. Of its labels, only the folder and the conditions are read. Stale results are those
// of reports that an earlier run wrote. They may stand for tests that a build tool spared, but excuse nothing.
func (job *Job) Add(labels Labels, fresh, stale []Result) {
	if job.details == nil {
		job.details = map[int]batchDetails{}
	}
	job.details[len(job.Batches)] = batchDetails{labels: Labels{Folder: labels.Folder, Conditions: labels.Conditions}, stale: stale}
	job.Batches = append(job.Batches, fresh)
}

// analyze returns an analysis of all the job's results, and one of those that are not stale.
// Both have the job's batches, and give each test the same number.
func (job Job) analyze() (all, fresh *Analysis) {
	var ledger Ledger
	for i, results := range job.Batches {
		ledger.Add(job.details[i].labels, slices.Concat(results, job.details[i].stale))
	}

	freshLedger := Ledger{tests: ledger.tests, numbers: ledger.numbers}
	for i, results := range job.Batches {
		freshLedger.Add(job.details[i].labels, results)
	}
	return New(&ledger, Options{}), New(&freshLedger, Options{})
}

// changeOf returns the code that a job tested. A terminal knows only the commit that is checked
// out, which on a pull request is a merge commit, so the record is asked whose that is.
func (a *Analysis) changeOf(job Job) change {
	c := change{pr: job.PR, head: job.Commit, headUnknown: job.Commit == ""}
	if c.headUnknown || slices.ContainsFunc(a.batches, c.ranIn) {
		return c
	}
	for _, b := range slices.Backward(a.batches) {
		sameCommit := b.Commit == job.Commit || b.Head == job.Commit
		samePull := b.PR == job.PR || job.PR == 0 && b.role == onBranch
		if sameCommit && samePull && b.Side != SideBase {
			return change{pr: b.PR, head: b.head()}
		}
	}
	return c
}
