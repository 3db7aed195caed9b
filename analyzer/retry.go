package analyzer

// maxChainTrials is the most trials that are taken for a failure and its retries, rather than for repeats.
const maxChainTrials = 6

// isRetryChain reports whether an observation looks like a failure and its retries.
func (o observation) isRetryChain() bool {
	if o.Failed == 0 || o.Trials() < 2 || o.Trials() > maxChainTrials || o.needsNoCorrection() {
		return false
	}
	// Retries stop at the first pass, which leaves the job green.
	return o.Passed == 0 || o.Passed == 1 && !o.turnedRed()
}

// tries holds the outcomes of first tries apart from those of retries.
type tries struct{ first, retries Tally }

func (obs observations) tries() tries {
	var t tries
	for _, o := range obs {
		if o.isRetryChain() {
			t.first.Failed++
			t.retries = t.retries.Plus(Tally{Passed: o.Passed, Failed: o.Failed - 1})
		} else {
			t.first = t.first.Plus(o.Tally)
		}
	}
	return t
}

// retriesAlone counts the retries that were made outside the suite. They are no trials of the test in its suite.
func (obs observations) retriesAlone() Tally {
	var retries Tally
	for _, f := range obs.sightings() {
		retries = retries.Plus(Tally{Passed: max(f.PassedAlone, 0), Failed: max(f.FailedAlone, 0)})
	}
	return retries
}

func (obs observations) failedEveryRetryAlone() bool { return obs.retriesAlone().onlyFailed() }

// retryRate returns the chance that a retry fails. It is taken to be a first
// try's, unless the retries on record do worse, or surely better.
func (a *Analysis) retryRate(t tries, firstTryRate float64) float64 {
	return max(t.retries.rate(), min(firstTryRate, a.fraction(t.retries).High))
}
