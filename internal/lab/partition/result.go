package partition

import (
	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/ingest/reports"
	"github.com/flakeodds/flakeodds/internal/lab/partition/fault"
	"github.com/flakeodds/flakeodds/internal/lab/run"
)

// Mined is the result of Mine.
type Mined struct {
	// Invariants are in the order in which Explore should try them.
	Invariants []Equality
	Runs       int
	// Variables is how many variables the probes gave.
	Variables   int
	ClusterFile string
	// File is where the list was written.
	File  string
	Notes reports.Notes
}

// An Equality is a mined invariant.
type Equality struct {
	Text string `json:"invariant"`
	// Violations is how many violations a typical run has.
	Violations int `json:"violations"`
}

// A PlanOutcome is how a workload did under a plan.
type PlanOutcome string

const (
	// PlanPassed says that the workload passed in spite of the cut.
	PlanPassed PlanOutcome = "passed"
	// PlanFailed says that the workload failed after the cut.
	PlanFailed PlanOutcome = "failed"
	// PlanNotReached says that the workload passed, and the moment for the cut never came.
	PlanNotReached PlanOutcome = "not-reached"
	// PlanFailedUncut says that the workload failed before the moment for the cut came.
	PlanFailedUncut PlanOutcome = "failed-uncut"
)

// A TriedPlan is one fault that Explore has tried.
type TriedPlan struct {
	fault.Fault
	Outcome PlanOutcome `json:"outcome"`
	// Output is the last lines of a workload that failed.
	Output string `json:"output,omitempty"`
	// File is the plan's file, which is written only if the cut made the workload fail.
	File string `json:"file,omitempty"`
}

// Explored is the result of Explore.
type Explored struct {
	Strategy Strategy
	// Seed is 0 for the guided strategy, which leaves nothing to chance.
	Seed     int
	Controls int
	// Plans are in the order in which they were tried.
	Plans []TriedPlan
	// Fraction is how many of the plans made the workload fail.
	Fraction analyzer.Fraction
	// Untried is how many plans were known, but not tried.
	Untried     int
	Interrupted bool
	// Folder holds the failing plans. It is "" if there are none.
	Folder string
	Notes  reports.Notes
}

// Count returns how many plans had an outcome.
func (e Explored) Count(outcome PlanOutcome) int {
	count := 0
	for _, p := range e.Plans {
		if p.Outcome == outcome {
			count++
		}
	}
	return count
}

// AnyFailed reports whether a plan made the workload fail.
func (e Explored) AnyFailed() bool { return e.Fraction.Failed > 0 }

// Replayed is the result of Replay. It has the fields, and the JSON, of a run.
type Replayed struct {
	run.Result
	Fault fault.Fault
	// PlanID names the cluster's file and the fault.
	PlanID string
	// controls counts the runs with no fault.
	controls analyzer.Tally
}
