package analyzer

import "slices"

// A Status says how a test is doing on the default branch.
type Status string

// The statuses. A test has the first that fits.
const (
	StatusBroken  Status = "broken"  // The test fails every time.
	StatusFixed   Status = "fixed"   // A fix was proven or the test went quiet, and it has not failed since.
	StatusFlaky   Status = "flaky"   // The test passes and fails on the same code.
	StatusSuspect Status = "suspect" // The test has failed, for no known reason.
	StatusSteady  Status = "steady"  // The test has no counted failure.
)

// minFlakyStretches is how many separate failing stretches make a test flaky
// although no commit has shown both outcomes.
const minFlakyStretches = 3

// status decides from the observations that make the test's fraction, those of
// other branches in the same episode, and the fix with which that episode began.
func (h *testHistory) status(counted, branches observations, fix *Fix) Status {
	failed := counted.hasFailure()
	if !h.testInfo().Kind.IsTest() {
		return h.statusOfNonTest(failed)
	}

	main := counted.where(func(o observation) bool { return o.role == onMain && o.hasTrial() })
	seenToFlake := len(main.flakes()) > 0 || branches.flakedOnTwoPulls()
	recurred := fix != nil && failed
	switch {
	case h.isBroken(counted, seenToFlake):
		return StatusBroken
	case fix != nil && !h.failedSince(fix) && !seenToFlake:
		return StatusFixed
	case seenToFlake || recurred || countStretches(main) >= minFlakyStretches:
		return StatusFlaky
	case h.branchesMakeFractions && counted.flakedOutsidePulls():
		return StatusFlaky
	case failed:
		return StatusSuspect
	default:
		return StatusSteady
	}
}

// flakedOutsidePulls reports whether the test flaked on a branch that has no pull request.
func (obs observations) flakedOutsidePulls() bool {
	return slices.ContainsFunc(obs.flakes(), func(o observation) bool { return o.pr == 0 })
}

// statusOfNonTest is for build and hook failures. Reports list them only when
// they fail, so a newer commit without one is as good as a pass.
func (h *testHistory) statusOfNonTest(failed bool) Status {
	for _, o := range h.all {
		failedOnMain := o.hasFailure() && o.role == onMain && !o.massFailure
		if failedOnMain && h.inWindow(o.placedBatch) && h.commitsSince(o.placedBatch) == 0 {
			return StatusBroken
		}
	}
	if failed {
		return StatusSuspect
	}
	return StatusSteady
}

// isBroken reports whether the test is in a breakage, or has never passed where it still runs.
func (h *testHistory) isBroken(counted observations, seenToFlake bool) bool {
	if slices.ContainsFunc(h.breakages, func(b breakage) bool { return b.Ongoing }) {
		return true
	}
	for _, group := range counted.byGroup() {
		if !group.tally().onlyFailed() || !h.isCurrent(group.last().placedBatch) {
			continue
		}
		if h.neverPassedIn((*placedBatch).isOrdinary) {
			return true
		}

		// A test that passes elsewhere must have failed here on two commits, and not be a known flake.
		failing := group.where(observation.hasFailure)
		onTwoCommits := failing[0].position != failing.last().position
		inThisGroup := func(b *placedBatch) bool { return b.group == group[0].group && h.makesFraction(b) }
		if !seenToFlake && onTwoCommits && h.neverPassedIn(inThisGroup) {
			return true
		}
	}
	return false
}

func (h *testHistory) neverPassedIn(batches func(*placedBatch) bool) bool {
	return !slices.ContainsFunc(h.all, func(o observation) bool { return o.Passed > 0 && batches(o.placedBatch) })
}
