// Package retry runs a suite, and then runs again only the tests that failed.
//
// [Decide] and [IsGreen] are the rule. They touch no file and no process, so a simulation can call them too.
package retry

import (
	"slices"

	"github.com/flakeodds/flakeodds/analyzer"
)

// A Policy says which tests may turn a job green by passing on a retry.
type Policy string

// The policies.
const (
	Known Policy = "known" // Only a known flake that failed in a known way may.
	Any   Policy = "any"   // Every test that is retried may.
)

const (
	// MaxTests is the most failed tests that are retried. More than that have a common cause.
	MaxTests = 10
	// maxRetries bounds a budget, since each further retry is also a chance for a real fault to get through.
	maxRetries = 5
	// retriesWithoutBudget is for a test of which the history gives no rate.
	retriesWithoutBudget = 2
)

// A Standing is what the history says of a failed test. The codes are stable, so programs may match on them.
type Standing string

// The standings. Only the first four are retried.
const (
	KnownFlake    Standing = "known-flake"    // It is flaky, and failed in a known way and no more often than usual.
	NewFailure    Standing = "new-failure"    // It is flaky, but failed in a new way.
	CannotCompare Standing = "cannot-compare" // It is flaky, but its record has no failure to compare, or may be that of several tests.
	NotKnown      Standing = "not-known"      // It is not known to be flaky.
	NotATest      Standing = "not-a-test"     // A build or a hook failed.
	Ambiguous     Standing = "ambiguous"      // Several tests of the job may share its name, so a retry might run another.
	Broken        Standing = "broken"         // It fails on the default branch every time.
	Worse         Standing = "worse"          // It is flaky, but fails too often for its rate.
	MassFailure   Standing = "mass-failure"   // Most of the job's tests failed, or more than [MaxTests].
)

// A Failed is a test that turned the job red, and what became of it.
type Failed struct {
	Test     *analyzer.Test
	Standing Standing
	// Usual is how often it fails on the default branch, and Here how often in its suite on this commit.
	Usual, Here analyzer.Fraction
	// Budget is how many retries it may have.
	Budget int
	// Retries counts the retries that were made, which stop at the first pass. The caller of [Decide] fills it in.
	Retries analyzer.Tally
}

// WantsRetry reports whether the test has neither passed nor used its budget up. A retry that was skipped ends the retries.
func (f Failed) WantsRetry() bool {
	return f.Retries.Passed == 0 && f.Retries.Skipped == 0 && f.Retries.Failed < f.Budget
}

// IsExcused reports whether the test's failure leaves the job green.
func (f Failed) IsExcused(policy Policy) bool {
	return f.Retries.Passed > 0 && (f.Standing == KnownFlake || policy == Any)
}

// IsGreen reports whether the retries make up for a suite's failure. With no failed test, nothing explains that failure.
func IsGreen(failed []Failed, policy Policy) bool {
	return len(failed) > 0 && !slices.ContainsFunc(failed, func(f Failed) bool { return !f.IsExcused(policy) })
}

// Decide returns the tests that turned a job red, each with its standing and its budget.
//
// The batch holds the job's first tries, and must be in the ledger that the analysis was made of. Its labels find the
// other jobs of the same commit, whose failures add to its own, and keep a pull request from vouching for itself.
func Decide(a *analyzer.Analysis, ledger *analyzer.Ledger, job *analyzer.Batch) []Failed {
	head := job.Head
	if head == "" {
		head = job.Commit
	}
	findings := map[analyzer.TestID]analyzer.Finding{}
	for _, finding := range a.Review(job.PR, head).Findings {
		findings[finding.Summary.Test.TestID] = finding
	}

	var failed []Failed
	for number := range job.Red.All() {
		test := ledger.Tests()[number]
		// A Go test that fails only through its subtests has no finding, and neither has any test of a mass failure.
		if finding, ok := findings[test.TestID]; ok || job.MassFailure() {
			standing := standingOf(finding, job.Ambiguous.Has(number))
			failed = append(failed, Failed{Test: test, Standing: standing, Usual: finding.Summary.Fraction, Here: finding.Here})
		}
	}

	for i := range failed {
		f := &failed[i]
		if job.MassFailure() || len(failed) > MaxTests {
			f.Standing = MassFailure
		}
		if slices.Contains([]Standing{KnownFlake, NewFailure, CannotCompare, NotKnown}, f.Standing) {
			f.Budget = budgetOf(a.Plan(f.Test.TestID), f.Usual)
		}
	}
	return failed
}

// standingOf asks as much of a known flake as the gate does. A fault that shows only in the suite passes alone too,
// so only the likeness of the failure tells it from the flake.
func standingOf(finding analyzer.Finding, isAmbiguous bool) Standing {
	switch {
	case finding.Reading == analyzer.ReadingNotATest:
		return NotATest
	case isAmbiguous:
		return Ambiguous
	case finding.Reading == analyzer.ReadingBroken:
		return Broken
	case finding.Reading == analyzer.ReadingWorse:
		return Worse
	case finding.Reading != analyzer.ReadingKnownFlake:
		return NotKnown
	case finding.Likeness == analyzer.DifferentFailure:
		return NewFailure
	case finding.Likeness != analyzer.SameFailure || finding.Summary.Kind == analyzer.KindAmbiguous:
		return CannotCompare
	default:
		return KnownFlake
	}
}

// budgetOf gives at least one retry. A plan gives none to a test that seldom fails, but this one has just done so.
func budgetOf(plan analyzer.Plan, usual analyzer.Fraction) int {
	switch {
	case usual.Trials == 0:
		return retriesWithoutBudget
	case plan.Retries < 0:
		return maxRetries
	default:
		return min(max(plan.Retries, 1), maxRetries)
	}
}
