package prove

import (
	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/stats"
)

const (
	// maxFailuresWithoutPass is how often a base that never passes is tried. It is then broken, and no flake.
	maxFailuresWithoutPass = 10
	// maxFailuresLikeControl is how often a provoked base may fail, while it fails about as often without the provocation.
	maxFailuresLikeControl = 30
	// maxMaskedTrials is how often a head is tried whose failures a marker can hide. Its passes prove nothing.
	maxMaskedTrials = 50
	// remainingShare is the share of the base's failure rate that a proof goes on to rule out, once the bar is met.
	remainingShare = 1.0 / 5
)

// evidence is the trials of a proof so far. Void trials are the skips of the tallies.
type evidence struct {
	test       analyzer.TestID
	base, head analyzer.Tally
	// provoked says that the trials bring the failure about, so that the base need never pass.
	provoked bool
	// control counts the base's runs without that provocation, which are the first of a provoked proof's three arms.
	control analyzer.Tally
	// isNewTest says that the test comes with the fix. It is itself the provocation, as long as the base never passes it.
	isNewTest bool
	// how describes the provocation. It is nil if that is not known.
	how *analyzer.Provocation
	// passesAlone says that the base passes the test alone, so that failing it every time among others shows no bad setup.
	passesAlone bool
	// edits is what the change does to the test.
	edits []analyzer.Edit
}

func (e evidence) verdict(options analyzer.Options) analyzer.Verdict {
	after := e.head
	if after.Skipped > 0 {
		after.Passed = 0 // One void trial casts doubt on the head's other passes.
	}
	samples := analyzer.Samples{
		Before:   analyzer.Sample{Count: e.base},
		After:    analyzer.Sample{Count: after},
		Paired:   true,
		Provoked: e.needsNoBasePass(),
		Edits:    e.edits,
	}
	if samples.Provoked {
		samples.Provocation = e.how
	}
	return analyzer.Compare(samples, options, e.test)[0]
}

// needsNoBasePass reports whether the base's failures count even if it has never passed.
func (e evidence) needsNoBasePass() bool {
	return e.isProvoked() || e.passesAlone && e.base.Passed == 0
}

// isProvoked reports whether the base is made to fail, so that its failures have no rate of their own.
func (e evidence) isProvoked() bool { return e.provoked || e.isNewTest && e.base.Passed == 0 }

// mayBeBroken reports whether nothing has shown yet that the base can pass.
func (e evidence) mayBeBroken() bool {
	if e.provoked {
		return e.base.Passed+e.control.Passed == 0
	}
	return e.base.Passed == 0 && !e.needsNoBasePass()
}

// isLikeControl reports whether a provoked base has yet to fail clearly more often than it does without the provocation.
func (e evidence) isLikeControl(v analyzer.Verdict) bool {
	if !e.provoked {
		return false
	}
	return !stats.AtMost(stats.Fisher(e.base.Failed, e.base.Trials(), e.control.Failed, e.control.Trials()), v.Bar)
}

// A step is what a proof does next.
type step int

const (
	runBoth step = iota
	runHead
	widen
	findRecipe
	changeRecipe
	stop
)

// nextStep says how a proof goes on, if its budget allows.
func (e evidence) nextStep(options analyzer.Options) step {
	// Until the base has passed, a failure of the head may only mean that both are badly set up.
	if e.mayBeBroken() {
		if e.base.Failed >= maxFailuresWithoutPass {
			return stop
		}
		return runBoth
	}
	if e.head.Failed > 0 {
		return stop
	}

	verdict := e.verdict(options)
	switch {
	case verdict.Masked && (verdict.Outcome == analyzer.Unproven || e.head.Trials() >= maxMaskedTrials):
		return stop
	case verdict.Outcome != analyzer.Fixed || e.paired().verdict(options).Outcome != analyzer.Fixed:
		return runBoth
	case e.isLikeControl(verdict) && e.base.Failed >= maxFailuresLikeControl:
		return stop
	case e.isLikeControl(verdict):
		return runBoth
	case e.head.Trials() < e.base.Trials():
		return runHead // The head must have had as many chances to fail as the base.
	case e.couldBePartial(verdict):
		return runHead
	default:
		return stop
	}
}

// paired leaves out the head's passes that have no trial of the base beside them.
// If half a pair could meet the bar, luck would have twice as many chances to.
func (e evidence) paired() evidence {
	e.head.Passed = min(e.head.Passed, e.base.Trials())
	return e
}

// couldBePartial reports whether a proven fix could still have left a good part of the flake.
// A provocation that never lets the base pass needs no such doubt, but a weaker one is itself a matter of luck.
func (e evidence) couldBePartial(v analyzer.Verdict) bool {
	isCertain := e.isProvoked() && e.base.Passed == 0
	return !isCertain && v.After.High >= remainingShare*v.Before.Rate()
}
