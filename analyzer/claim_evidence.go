package analyzer

import (
	"cmp"
	"math"
	"slices"
	"time"
)

// claimEvidence sorts a test's history into the two sides of one claim.
type claimEvidence struct {
	*testHistory
	sides
	claim Claim
	// merged is the position of the claim's merge commit, or afterAll while it is open.
	merged position
	// superseded is the observations on the last earlier head that failed, and before it.
	superseded observations
	// headFailed says that the test failed on the claim's newest head.
	headFailed bool
	// episode is the episode in which the claim was made.
	episode episode
}

// evidenceFor sorts the batches that had run by the time seen.
func (h *testHistory) evidenceFor(c Claim, seen time.Time) *claimEvidence {
	e := &claimEvidence{testHistory: h, claim: c, merged: afterAll}
	if c.Merge != "" {
		e.merged = h.positionOf(c.Merge, cmp.Or(c.MergeTime, c.Time))
	}
	e.fillBlanks()
	e.isLatest = e.ranNewestCode
	e.flakesBefore = e.flakesWithoutChange
	e.findEdits()

	known := h.all.where(func(o observation) bool { return !o.Time.After(seen) })
	known = known.withXFailsOfChange(func(b *placedBatch) bool { return e.isOwn(b) || e.isAfterMerge(b) })
	e.sortHeads(known)
	e.sortAfterMerge(known)
	e.findBaseline(known.where(func(o observation) bool { return !e.isOwn(o.placedBatch) }))
	e.sortPasses()
	e.dropUntrustedPairs()
	e.sortPairs()
	e.sortProvoked(known)
	return e
}

// baselineNow returns the sides of a claim that is made now, and has no trial yet.
func (h *testHistory) baselineNow() sides {
	e := &claimEvidence{testHistory: h, claim: Claim{Time: h.opts.Now}, merged: afterAll}
	e.findBaseline(h.all)
	return e.sides
}

// fillBlanks takes the claim's head and time from the pull request's batches. The newest
// head is the one with the newest test merge, because a force push back to it makes a new one.
func (e *claimEvidence) fillBlanks() {
	firstRun := forever
	newestHead := ""
	newestMerge := int64(math.MinInt64)
	for _, b := range e.batches {
		if b.PR != e.claim.PR || b.PR == 0 {
			continue
		}
		made := max(b.position.unix, b.CommitTime.Unix())
		if made >= newestMerge {
			newestHead = b.head()
			newestMerge = made
		}
		if b.Time.Before(firstRun) {
			firstRun = b.Time
		}
	}
	if firstRun.Equal(forever) {
		firstRun = e.opts.Now
	}

	e.claim.Head = cmp.Or(e.claim.Head, newestHead)
	e.claim.Time = cmp.Or(e.claim.Time, firstRun)
}

// isOwn reports whether a batch tested the claim's pull request.
func (e *claimEvidence) isOwn(b *placedBatch) bool {
	if e.claim.AtCommit {
		return false
	}
	if b.pr != 0 {
		return b.pr == e.claim.PR
	}
	return b.role == onBranch && b.Commit == e.claim.Head
}

// ranNewestCode reports whether a batch tested the claim's newest head, or the
// default branch after the merge.
func (e *claimEvidence) ranNewestCode(b *placedBatch) bool {
	onHead := e.isOwn(b) && b.head() == e.claim.Head && b.Side != SideBase && !b.isProvoked()
	return onHead || e.isAfterMerge(b)
}

func (e *claimEvidence) isAfterMerge(b *placedBatch) bool {
	return b.role == onMain && !b.position.before(e.merged)
}

// isOwnEvidence reports whether an observation is the pull request's own, and can be used.
func (e *claimEvidence) isOwnEvidence(o observation) bool {
	// The same reports may have been recorded by hand, first without their pull request.
	mayBeDuplicate := o.PR == 0 && o.Run == "" && o.Failed == 0
	return e.isOwn(o.placedBatch) && !mayBeDuplicate
}

// sortHeads splits the pull request's observations at the last earlier head that failed.
func (e *claimEvidence) sortHeads(known observations) {
	var earlierHeads []string
	byHead := map[string]observations{}
	failedProvoked := map[string]bool{}
	for _, o := range known.where(e.isOwnEvidence) {
		isEarlier := o.head() != e.claim.Head && (o.role != inPair || o.isOfHead())
		if isEarlier && !slices.Contains(earlierHeads, o.head()) {
			earlierHeads = append(earlierHeads, o.head())
		}

		switch {
		case o.isProvoked():
			failedProvoked[o.head()] = failedProvoked[o.head()] || o.isOfHead() && o.hasFailure()
		case o.role == inPair && o.Side == SideBase:
			e.pairBases = append(e.pairBases, o)
		case o.head() == e.claim.Head:
			e.latest = append(e.latest, o)
		default:
			byHead[o.head()] = append(byHead[o.head()], o)
		}
	}

	for _, head := range earlierHeads {
		failed := byHead[head].tallyOf(observation.isCounted).Failed > 0 || failedProvoked[head]
		// A head that hid its failures speaks for nothing, even once the marker is gone.
		if !e.hidesFailures(head) {
			e.passes = append(e.passes, byHead[head]...)
		}
		if failed {
			e.failedHeads++
			e.superseded = append(e.superseded, e.passes...)
			e.passes = nil
		}
	}
	e.headFailed = e.latest.tallyOf(observation.isCounted).Failed > 0 || failedProvoked[e.claim.Head]
	e.passes = append(e.passes, e.latest...)
}

// sortAfterMerge adds the default branch's observations, which go on counting until one fails.
func (e *claimEvidence) sortAfterMerge(known observations) {
	since := known.where(func(o observation) bool { return e.isAfterMerge(o.placedBatch) })
	e.latest = append(e.latest, since...)
	for commit := range since.byCommit() {
		if commit.tallyOf(observation.isCounted).Failed > 0 {
			break
		}
		if !e.isMaskedLater(commit[0].position) {
			e.passes = append(e.passes, commit.where(func(o observation) bool { return o.Time.After(e.claim.passesAfter) })...)
		}
	}
}

// sortPasses finds the passes that can be set against the baseline, and notes the others.
func (e *claimEvidence) sortPasses() {
	e.canCountPass = func(o observation) bool {
		// Once it is merged, a claim bears on the default branch's status, which a fork must not.
		trusted := !o.Fork || e.claim.Merge == ""
		return trusted && o.role != inPair && o.isUsablePass() && !e.predatesOnset(o)
	}
	e.usablePasses = e.passes.where(e.canCountPass)
	e.beforeOnset = e.passes.tallyOf(e.predatesOnset)
	e.leftOut = append(e.leftOut, e.passes.where(observation.isLeftOut)...)
	e.hasForkPasses = slices.ContainsFunc(e.passes, func(o observation) bool { return o.Fork })
}

// predatesOnset reports whether an observation is of code that may not have had the flake yet.
func (e *claimEvidence) predatesOnset(o observation) bool {
	if e.onset == nil || o.role == inPair {
		return false
	}
	if o.basePosition == beforeAll {
		// A pull request is tested on a fresh base, but a push can be on any base.
		return o.PR == 0
	}
	return o.basePosition.before(e.onset.firstFailure.basePosition)
}

// trustsForks reports whether a fork's paired runs count. A fork never vouches for
// a flake that nobody else has seen, and its runs count only until the merge.
func (e *claimEvidence) trustsForks() bool {
	return e.claim.Merge == "" && e.baseline.tally().passedAndFailed()
}

// dropUntrustedPairs leaves out a fork's paired runs, unless they are trusted.
func (e *claimEvidence) dropUntrustedPairs() {
	if e.trustsForks() {
		return
	}
	isForks := func(o observation) bool { return o.Fork }
	e.hasUntrustedPair = slices.ContainsFunc(e.pairBases, isForks)
	e.pairBases = slices.DeleteFunc(e.pairBases, isForks)
}

// sortPairs joins each paired run's base with the passes of its head.
func (e *claimEvidence) sortPairs() {
	done := map[string]bool{}
	for _, base := range e.pairBases {
		if done[base.Pair] {
			continue
		}
		done[base.Pair] = true
		inThisPair := func(o observation) bool { return o.Pair == base.Pair }
		e.pairs = append(e.pairs, pair{before: e.pairBases.where(inThisPair), after: e.passes.where(inThisPair)})
	}
}

// sortProvoked parts the provoked pairs of the newest head from the others. Such a proof holds for one commit:
// a later one could undo the fix, and no ordinary run of a rare flake would show it.
func (e *claimEvidence) sortProvoked(known observations) {
	own := known.where(func(o observation) bool { return o.isProvoked() && e.isOwn(o.placedBatch) })
	if !e.trustsForks() {
		// What a fork says against its own fix needs no trust.
		isUntrusted := func(o observation) bool { return o.Fork && o.isOfBase() && !o.hasReservation() }
		e.hasUntrustedPair = e.hasUntrustedPair || slices.ContainsFunc(own, isUntrusted)
		own = own.where(func(o observation) bool { return !isUntrusted(o) })
	}

	e.provoked = own.pairsOfHead(e.claim.Head)
	earlier := own.where(func(o observation) bool { return o.head() != e.claim.Head && (o.isOfHead() || o.Head != "") })
	if len(earlier) > 0 {
		e.earlierProvoked = own.pairsOfHead(earlier.last().head())
	}
}

// findBaseline takes the window that ends at the claim, from observations that are not the
// claim's own. If that holds one failure or none, unfixed code that failed since is a better
// answer than "there is no rate to beat".
func (e *claimEvidence) findBaseline(others observations) {
	e.fromHistory = true
	e.isOfClaim = e.isOwn
	e.episode = e.episodeAt(e.claim.Time)
	e.earlierFix = e.episode.fix()

	e.skippedBefore = others.where(func(o observation) bool { return o.isOnlySkipped() && o.isOrdinary() })
	e.baseline = e.baselineUntil(others, e.claim.Time)
	failures := e.baseline.separateFailures()
	if failures <= 1 {
		longer := e.baselineUntil(others, forever)
		if longer.separateFailures() > failures {
			e.baseline = longer
			e.lateBaseline = true
		}
	}
	e.baseline, e.onset = e.trimToOnset(e.baseline)
}

// baselineUntil returns the baseline that ends at a time, and notes what it leaves out.
func (e *claimEvidence) baselineUntil(others observations, end time.Time) observations {
	start := e.claim.Time.Add(-e.opts.Window)
	window := others.where(func(o observation) bool {
		inTime := !o.Time.Before(start) && !o.Time.After(end)
		return inTime && o.isOrdinary() && o.hasTrial() && e.lacksFix(o) && e.episode.holds(o)
	})
	e.leftOut = window.where(observation.isLeftOut)
	window = window.where(observation.isComparable)

	baseline := window.where(func(o observation) bool { return o.role == onMain })
	branches := window.where(func(o observation) bool { return o.role == onBranch })
	// One pull request's flake may be its own doing, unless the default branch bears it out.
	if !baseline.hasFailure() && !branches.flakedOnTwoPulls() {
		branches = branches.where(func(o observation) bool { return o.pr == 0 })
	}
	ownFailedTries := e.superseded.where(func(o observation) bool { return o.role == onBranch && o.isComparable() && o.hasTrial() })

	branches = append(alsoPassed(branches), alsoPassed(ownFailedTries)...)
	if len(branches) > 0 {
		baseline = append(baseline, branches...)
		slices.SortStableFunc(baseline, func(a, b observation) int { return a.position.compare(b.position) })
	}
	return baseline
}

// flakesWithoutChange returns the known flakes that a review of the claim's head would go by,
// less those of code that has the fix.
func (e *claimEvidence) flakesWithoutChange() observations {
	c := change{pr: e.claim.PR, head: e.claim.Head}
	return e.historyOf(e.id, c.isUnrelatedTo).knownFlakes().where(e.lacksFix)
}

// lacksFix reports whether an observation is surely of code without the claim's change.
func (e *claimEvidence) lacksFix(o observation) bool {
	if o.basePosition == beforeAll {
		// Once the fix is merged, a branch with no known base may well contain it.
		return o.basePosition.before(e.merged) && o.position.before(e.merged)
	}
	return o.basePosition.before(e.merged)
}

// alsoPassed drops the commits on which a group only failed, because a branch may simply be wrong.
func alsoPassed(branches observations) observations {
	var kept observations
	for commit := range branches.byCommit() {
		for _, group := range commit.byGroup() {
			if group.tally().Passed > 0 {
				kept = append(kept, group...)
			}
		}
	}
	return kept
}
