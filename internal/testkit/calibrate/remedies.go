package calibrate

import (
	"math/rand/v2"
	"slices"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/lab/retry"
)

// A Remedy is a way to keep a known flake from turning a build red.
type Remedy string

// The remedies.
const (
	GateOnKnown Remedy = "`gate --excuse known`"
	RetryKnown  Remedy = "`flakeodds test`"
)

// Effects is what a remedy does to the builds of a flaky test, in its second window.
type Effects struct {
	// Saved is the builds that the flake alone would have turned red, and that are green.
	Saved Share
	// AlikeThrough is the pull requests that break the test with the flake's own message, and are green.
	AlikeThrough Share
	// UnlikeThrough is the same for those that break it with a new message.
	UnlikeThrough Share
}

// flakeSignature is how every simulated flake fails.
const flakeSignature = "flake"

// SimulateRemedy follows so many flaky tests through a [Repository] whose runner does not retry.
func SimulateRemedy(remedy Remedy, systems, tests int) Effects {
	simulate := func(r *rand.Rand, _ int) Effects {
		t := remediedTest{simulatedTest: newSimulatedTest(r, Repository{Systems: systems}, true), remedy: remedy}
		for t.commits < 2*commitsPerWindow {
			t.buildCommit()
			if t.happens(pullChance) {
				t.buildPull()
			}
		}
		return t.effects
	}

	var total Effects
	for _, e := range forEachSeed(tests, remedyStream, simulate) {
		total.Saved.add(e.Saved)
		total.AlikeThrough.add(e.AlikeThrough)
		total.UnlikeThrough.add(e.UnlikeThrough)
	}
	return total
}

// A remediedTest is a flaky test whose every job goes through a remedy.
type remediedTest struct {
	*simulatedTest
	remedy Remedy
	// mainBreak is the signature of the default branch's breakage, or "" if there is none.
	mainBreak string
	effects   Effects
}

// isMeasured leaves out the first window, and the time before the test began to flake.
func (t *remediedTest) isMeasured() bool { return t.commits > max(commitsPerWindow, t.onset) }

// drawBreak returns the signature of a new break. Half of them look like the flake.
func (t *remediedTest) drawBreak(commit string) string {
	if t.happens(0.5) {
		return flakeSignature
	}
	return "broken by " + commit
}

func (t *remediedTest) buildCommit() {
	firstTries := t.drawCommit()
	labels := t.commit()
	if !t.isBroken {
		t.mainBreak = ""
	} else if t.mainBreak == "" {
		t.mainBreak = t.drawBreak(labels.Commit)
	}
	t.countFlake(firstTries, t.mainBreak, t.build(labels, firstTries, t.mainBreak))
}

func (t *remediedTest) buildPull() {
	head := t.head(claimPR+t.commits, 1)
	broken := t.mainBreak
	breaksIt := broken == "" && t.happens(pullBreakChance)
	if breaksIt {
		broken = t.drawBreak(head.Commit)
	}

	firstTries := t.drawMatrix(broken != "")
	isGreen := t.build(head, firstTries, broken)
	t.countFlake(firstTries, broken, isGreen)
	if !isGreen {
		// The author re-runs a red build once, which gives a break a second chance.
		isGreen = t.build(head, t.drawMatrix(broken != ""), broken)
	}

	if !breaksIt || !t.isMeasured() {
		return
	}
	if broken == flakeSignature {
		t.effects.AlikeThrough.add(once(isGreen))
	} else {
		t.effects.UnlikeThrough.add(once(isGreen))
	}
}

// countFlake counts a build if only the flake failed in it.
func (t *remediedTest) countFlake(firstTries []analyzer.Tally, broken string, isGreen bool) {
	if broken == "" && slices.Contains(firstTries, fail) && t.isMeasured() {
		t.effects.Saved.add(once(isGreen))
	}
}

// build records one job on each system, one after the other, and reports whether all are green.
// broken is the signature with which the test fails every time, or "" if it can only flake.
func (t *remediedTest) build(labels analyzer.Labels, firstTries []analyzer.Tally, broken string) bool {
	failure := analyzer.Failure{Signature: flakeSignature}
	retryRate := retryFailureRate
	if broken != "" {
		failure.Signature = broken
		retryRate = 1
	}

	isGreen := true
	for i, firstTry := range firstTries {
		labels.Conditions = systems[i]
		switch {
		case firstTry == pass:
			t.add(labels, pass)
		case t.remedy == GateOnKnown:
			isGreen = t.passesGate(labels, failure) && isGreen
		default:
			isGreen = t.passesRetries(labels, failure, retryRate) && isGreen
		}
	}
	return isGreen
}

// passesGate records a failed job and then judges it, as the Action does.
func (t *remediedTest) passesGate(labels analyzer.Labels, failure analyzer.Failure) bool {
	results := []analyzer.Result{failedResult(subject, failure)}
	t.ledger.Add(labels, results)

	job := analyzer.Job{PR: labels.PR, Commit: labels.Commit, Outcome: "failure", Conditions: labels.Conditions, ExcuseKnown: true}
	job.Add(labels, results, nil)
	return t.analysis().Gate(job).Open()
}

// passesRetries retries a failed job by the rule of `flakeodds test`. Only the try in the suite is a trial on record.
func (t *remediedTest) passesRetries(labels analyzer.Labels, failure analyzer.Failure, retryRate float64) bool {
	result := failedResult(subject, failure)
	firstTry := t.ledger.Add(labels, []analyzer.Result{result})
	failed := retry.Decide(t.analysis(), &t.ledger, firstTry)

	own := &failed[0]
	for own.WantsRetry() {
		if t.happens(retryRate) {
			own.Retries.Failed++
		} else {
			own.Retries.Passed++
		}
	}

	isGreen := retry.IsGreen(failed, retry.Known)
	result.Red = !isGreen
	result.Failures[0].FailedAlone = own.Retries.Failed
	result.Failures[0].PassedAlone = own.Retries.Passed
	t.ledger.Batches = t.ledger.Batches[:len(t.ledger.Batches)-1]
	t.ledger.Add(labels, []analyzer.Result{result})
	return isGreen
}
