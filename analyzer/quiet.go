package analyzer

import (
	"cmp"
	"slices"
	"time"
)

// A test goes quiet when it stops failing for longer than luck explains, though nobody claimed a fix.

// addQuietFixes adds a fix for each time that the test went quiet.
func (h *testHistory) addQuietFixes(e *episode, seen time.Time) {
	if h.hasMergedClaimAwaitingDiff() {
		return
	}
	main := h.main.where(func(o observation) bool { return !o.Time.After(seen) })
	for _, g := range longestGaps(main) {
		if fix, ok := h.wentQuiet(main, g, *e); ok {
			e.add(fix)
		}
	}
}

// A gap is the clean commits that follow one with a failure. It is main[start:end].
type gap struct{ start, end int }

// maxPastGaps bounds the work on a test with hundreds of failures. A quiet spell
// is far longer than the usual gap, and is stored as an event while it lasts.
const maxPastGaps = 3

// longestGaps returns, in order, the longest gaps that have ended and the one that is still open.
func longestGaps(main observations) []gap {
	var past []gap
	afterFailure := -1 // This is the index after the newest commit that failed.
	index := 0
	for commit := range main.byCommit() {
		if commit.hasFailure() {
			if afterFailure >= 0 && afterFailure < index {
				past = append(past, gap{start: afterFailure, end: index})
			}
			afterFailure = index + len(commit)
		}
		index += len(commit)
	}

	slices.SortStableFunc(past, func(a, b gap) int { return cmp.Compare(b.end-b.start, a.end-a.start) })
	gaps := past[:min(len(past), maxPastGaps)]
	slices.SortFunc(gaps, func(a, b gap) int { return cmp.Compare(a.start, b.start) })

	if afterFailure >= 0 && afterFailure < len(main) {
		gaps = append(gaps, gap{start: afterFailure, end: len(main)})
	}
	return gaps
}

// wentQuiet returns the fix that a gap shows, if it is long enough and no known fix explains it.
func (h *testHistory) wentQuiet(main observations, g gap, known episode) (Fix, bool) {
	untilFailure := main[:g.start]
	for !untilFailure.last().hasFailure() {
		untilFailure = untilFailure[:len(untilFailure)-1]
	}
	failure := untilFailure.last()

	gapEnd := afterAll
	if g.end < len(main) {
		gapEnd = main[g.end].position
	}
	failingEpisode := known.at(failure.position)
	if len(known.at(gapEnd).fixes) > len(failingEpisode.fixes) {
		return Fix{}, false
	}

	// A window on each side of the last failure is compared.
	from := failure.Time.Add(-h.opts.Window)
	until := failure.Time.Add(h.opts.Window)
	if _, masked := h.maskMergedBetween(from, main[g.end-1].Time); masked {
		return Fix{}, false
	}
	before := main[:g.start].where(func(o observation) bool {
		return failingEpisode.holds(o) && o.isComparable() && !o.Time.Before(from)
	})
	before, _ = h.trimToOnset(before)
	after := main[g.start:g.end].where(func(o observation) bool { return o.isComparable() && !o.Time.After(until) })
	e := h.matchGroups(before, after)
	goal := quietGoal(e, h.optionsForGap(failure.position, gapEnd))
	// One failure gives no rate to beat.
	if e.separateFailures() <= 1 || !goal.isMet(e.flaky, e.passes()) {
		return Fix{}, false
	}
	// Company is dear to work out, so it is looked at only for a gap that is long enough without it.
	h.keepPassesWithSubtests(&e, e.flaky, func(*placedBatch) bool { return true })
	h.keepLikeCompany(&e)
	if !goal.isMet(e.flaky, e.passes()) || h.skipsMoreInGap(e, before, after) {
		return Fix{}, false
	}

	firstClean := main[g.start]
	fix := Fix{
		Commit:       firstClean.Commit,
		Luck:         e.luck(),
		Time:         time.Unix(firstClean.position.unix, 0).UTC(),
		FirstFailure: h.firstFailureIn(failingEpisode),
		position:     firstClean.position,
	}
	fix.Before, fix.After = e.tallies()
	return fix, true
}

// quietGoal is stricter than a claim's, because a rule that is checked after every run is met
// by luck sooner or later. After the k-th failure the bar is α/(k(k+1)), and these bars sum to α.
func quietGoal(e evidence, o Options) goal {
	var failures float64
	for _, g := range e.flaky {
		failures += g.effectiveBefore.Failed
	}
	failures = max(1, failures)
	return o.goalWith(o.alpha() / (failures * (failures + 1)))
}

// optionsForGap holds a gap to the bars of the claims that may have caused it.
// Otherwise a lax workflow could call a test quiet while its claim still lacks passes.
func (h *testHistory) optionsForGap(start, end position) Options {
	options := h.opts
	for _, c := range h.claims[h.id] {
		merged := h.positionOf(c.Merge, c.MergeTime)
		mergedInGap := c.Merge != "" && start.before(merged) && merged.before(end)
		if mergedInGap || c.Open() {
			options = options.heldTo(c)
		}
	}
	return options
}
