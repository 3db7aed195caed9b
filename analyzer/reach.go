package analyzer

import "time"

// Counting passes cannot prove the fix of a rare flake in any time that people will wait. The way
// out is to make it fail on demand. This file decides when a verdict, a plan or a finding says so.

const (
	// maxCountingTime is the time that `flakeodds prove` takes by default.
	maxCountingTime = 10 * time.Minute
	// minTrialTime is about what it takes to start a test runner, however quick the test is.
	minTrialTime = time.Second
	// passesOfASearch is about what finding a recipe and proving it cost, so fewer passes are better counted, however slow.
	passesOfASearch = 75
	// maxPatientReruns is as often as anyone will click "Re-run".
	maxPatientReruns = 5
)

// FewRerunsMissing reports whether a few more runs of the pull request's workflow would give the missing passes.
func (v Verdict) FewRerunsMissing() bool {
	return v.RerunsMissing > 0 && v.RerunsMissing <= maxPatientReruns
}

// takesTooLong reports whether ruling out luck would take more time than a proof has. A proof runs the base as often as the head.
func (c *comparison) takesTooLong() bool {
	trialTime := max(c.usualDuration(), minTrialTime)
	passes := c.passesMissingForLuck()
	return passes > passesOfASearch && 2*float64(passes)*trialTime.Seconds() > maxCountingTime.Seconds()
}

// isOutOfReach reports whether a verdict's test must be made to fail on demand, because passes alone will not settle it.
func (c *comparison) isOutOfReach(v *Verdict) bool {
	canHideFailures := v.Masked || c.moreSkips != nil
	switch {
	case v.Provoked || canHideFailures:
		return false
	case v.Outcome == NoBaseline:
		return !v.NothingToProve()
	default:
		return v.Outcome == Unproven && c.takesTooLong()
	}
}

// MayBeRareFlake reports whether a failure may be the first sight of a flake. Reruns would seldom show
// it again, so it is worth making it fail on demand. A test that only failed, and more than once, is taken to be broken.
func (f Finding) MayBeRareFlake() bool {
	onlyFailed := f.Here.Failed > 1 && f.Here.Failed == f.Here.Trials
	switch f.Reading {
	case ReadingThisChange, ReadingNoHistory, ReadingShortRecord, ReadingNewFlake, ReadingUnclear, ReadingRecurrence:
		return !onlyFailed
	default:
		return false
	}
}
