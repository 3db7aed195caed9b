package run

import (
	"time"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/ingest/reports"
	"github.com/flakeodds/flakeodds/internal/lab/trials"
)

// maxExplained is how many tests a result explains.
const maxExplained = 3

// A Result is what a run measured.
type Result struct {
	// Fraction is how many of the trials failed.
	Fraction analyzer.Fraction
	// Report counts each test of the trials' reports. Without reports, the command is its one test.
	Report analyzer.Report
	// Explanations are of the first failing tests of the report, or of its only test.
	Explanations []analyzer.Explanation
	// Provoked is nil unless the trials were made under a recipe.
	Provoked *Provoked
	Method   trials.Method
	Notes    reports.Notes
}

// AnyFailed reports whether a trial failed.
func (r Result) AnyFailed() bool { return r.Fraction.Failed > 0 }

// analyze summarizes the trials, and chooses the tests to explain.
func analyze(ledger *analyzer.Ledger, tally analyzer.Tally, options analyzer.Options) Result {
	options.Now = time.Time{} // The analysis then ends at the newest trial, and so holds them all.
	// All trials ran on one machine and one commit, so most tests failing at once is a finding and no outage.
	options.CountMassFailures = true
	analysis := analyzer.New(ledger, options)
	result := Result{
		Fraction: analyzer.Wilson(tally.Failed, tally.Trials(), options.Confidence),
		Report:   analysis.Report(),
	}

	isOnlyTest := len(result.Report.Tests) == 1
	for _, summary := range result.Report.Tests {
		if len(result.Explanations) == maxExplained {
			break
		}
		// A parent test only repeats the failures of its subtests.
		if summary.Kind != analyzer.KindParent && (summary.Tally.Failed > 0 || isOnlyTest) {
			result.Explanations = append(result.Explanations, analysis.Explain(summary.Test.TestID))
		}
	}
	return result
}
