package analyzer

import (
	"iter"
	"slices"
)

// An observation is one test's outcomes in one batch.
type observation struct {
	*placedBatch
	Tally
	test int
	// ambiguous says that the tally may be the sum of several tests with one name.
	ambiguous bool
	// inBreakage and onBadCommit say that the failures are those of broken code. See breakage.go.
	inBreakage  bool
	onBadCommit bool
	// showsXFails says that the tally counts expected failures as failures, and not as skips. See xfail.go.
	showsXFails bool
}

// isCounted reports whether the trials say anything about flakiness.
func (o observation) isCounted() bool { return !o.massFailure && !o.inBreakage }

// isComparable reports whether the trials may stand on either side of a verdict.
func (o observation) isComparable() bool { return o.isCounted() && !o.ambiguous && !o.onBadCommit }

func (o observation) isLeftOut() bool { return !o.isComparable() }

// isUsablePass reports whether the test only passed, in a way that a verdict may count.
func (o observation) isUsablePass() bool { return o.Failed == 0 && o.Passed > 0 && o.isComparable() }

func (o observation) isUnprovoked() bool { return !o.isProvoked() }

func (o observation) hasTrial() bool { return o.Trials() > 0 }

func (o observation) hasFailure() bool { return o.Failed > 0 }

// turnedRed reports whether the test failed its job, which a pass on a retry does not.
func (o observation) turnedRed() bool { return o.Failed > 0 && o.Red.Has(o.test) }

// observations are of one test. They are in commit order, and then in the order recorded.
type observations []observation

func observationsOf(test int, batches []*placedBatch) observations {
	found := make(observations, 0, len(batches))
	for _, b := range batches {
		tally := b.Tally(test)
		if tally != (Tally{}) {
			found = append(found, observation{placedBatch: b, Tally: tally, test: test, ambiguous: b.Ambiguous.Has(test)})
		}
	}
	return found
}

// where returns the observations that keep accepts. They are often all of them, or one unbroken
// part, and then share the receiver's storage. So append to the result freely, but do not write to it.
func (obs observations) where(keep func(observation) bool) observations {
	start := slices.IndexFunc(obs, keep)
	if start < 0 {
		return nil
	}
	end := start + 1
	for end < len(obs) && keep(obs[end]) {
		end++
	}

	kept := obs[start:end:end]
	isShared := true
	for i := end + 1; i < len(obs); i++ {
		if !keep(obs[i]) {
			continue
		}
		if isShared {
			kept = append(make(observations, 0, len(kept)+len(obs)-i), kept...)
			isShared = false
		}
		kept = append(kept, obs[i])
	}
	return kept
}

func (obs observations) tally() Tally {
	var sum Tally
	for _, o := range obs {
		sum = sum.Plus(o.Tally)
	}
	return sum
}

// tallyOf sums the observations that keep accepts.
func (obs observations) tallyOf(keep func(observation) bool) Tally {
	var sum Tally
	for _, o := range obs {
		if keep(o) {
			sum = sum.Plus(o.Tally)
		}
	}
	return sum
}

// firstFailure returns the index of the first observation with a failure, or -1.
func (obs observations) firstFailure() int { return slices.IndexFunc(obs, observation.hasFailure) }

func (obs observations) hasFailure() bool { return obs.firstFailure() >= 0 }

// last returns the newest observation. There must be one.
func (obs observations) last() observation { return obs[len(obs)-1] }

// byCommit splits the observations where their commit changes.
func (obs observations) byCommit() iter.Seq[observations] {
	return func(yield func(observations) bool) {
		start := 0
		for start < len(obs) {
			end := start + 1
			for end < len(obs) && obs[end].position == obs[start].position {
				end++
			}
			if !yield(obs[start:end:end]) {
				return
			}
			start = end
		}
	}
}

// byGroup splits the observations by their conditions, in the order of the groups. No part is empty.
func (obs observations) byGroup() []observations {
	if len(obs) == 0 {
		return nil
	}
	lowest := obs[0].group
	highest := lowest
	for _, o := range obs {
		lowest = min(lowest, o.group)
		highest = max(highest, o.group)
	}
	if lowest == highest {
		return []observations{obs}
	}

	// The parts are cut from one allocation, as this runs many times for each test.
	sizes := make([]int, highest-lowest+1)
	for _, o := range obs {
		sizes[o.group-lowest]++
	}
	parts := make([]observations, len(sizes))
	storage := make(observations, len(obs))
	for i, size := range sizes {
		parts[i] = storage[:0:size]
		storage = storage[size:]
	}

	for _, o := range obs {
		parts[o.group-lowest] = append(parts[o.group-lowest], o)
	}
	return slices.DeleteFunc(parts, func(part observations) bool { return len(part) == 0 })
}

// flakes returns the observations of the commits on which the test both passed and
// failed in one group. That is the only direct sight of a flake.
func (obs observations) flakes() observations {
	var found observations
	for commit := range obs.byCommit() {
		if !commit.tally().passedAndFailed() {
			continue
		}
		for _, group := range commit.byGroup() {
			if group.tally().passedAndFailed() {
				found = append(found, group...)
			}
		}
	}
	return found
}

// flakedOnTwoPulls reports whether the test flaked on two pull requests.
// A flake on only one may be that pull request's own doing.
func (obs observations) flakedOnTwoPulls() bool {
	firstPR := 0
	for _, o := range obs.flakes() {
		if firstPR == 0 {
			firstPR = o.pr
		}
		if o.pr != 0 && o.pr != firstPR {
			return true
		}
	}
	return false
}
