package analyzer

import (
	"cmp"
	"math"
	"slices"
	"time"
)

// A hearing sorts a test's runs into the parts that decide one claim.
type hearing struct {
	*series
	claim  Claim
	merged place // afterAll while it is open

	latest      runs // on the newest head and, after the merge, on the default branch
	passes      runs // what counts for the claim, up to the first failure after the merge
	superseded  runs // on the last head that failed, and before it
	pairBases   runs
	failedHeads int
	headFailed  bool

	baseline     runs
	lateBaseline bool
	episode      episode
	onset        *Onset
	oldBase      Tally // passes of code from before the onset
	uncounted    runs  // in the baseline's window or the claim's own, but left out

	evidence evidence
	goal     goal
}

// hear weighs a claim on the batches that had run by the time seen.
func (s *series) hear(c Claim, seen time.Time) *hearing {
	h := &hearing{series: s, claim: c, merged: afterAll}
	if c.Merge != "" {
		h.merged = s.placeOf(c.Merge, cmp.Or(c.MergeTime, c.Time))
	}
	h.fillBlanks()
	known := s.all.where(func(r run) bool { return !r.Time.After(seen) })
	h.sortHeads(known)
	h.sortAfterMerge(known)
	h.findBaseline(known)

	h.evidence = s.weigh(h.baseline, h.passes.where(h.usable))
	h.addPairs()
	// Pushing until it works must not work: the j-th try gets α/j⁴.
	h.goal = goal{s.opts.alpha() / math.Pow(float64(h.failedHeads+1), 4), s.opts.passesForMaxRate()}
	return h
}

// fillBlanks takes the claim's head and time from the pull request's batches. The
// newest head has the newest test merge, which a force push back to it makes anew.
func (h *hearing) fillBlanks() {
	first, newest, made := forever, "", int64(math.MinInt64)
	for _, s := range h.slots {
		if s.PR != h.claim.PR || s.PR == 0 {
			continue
		}
		if at := max(s.place.at, s.CommitTime.Unix()); at >= made {
			newest, made = s.head(), at
		}
		if s.Time.Before(first) {
			first = s.Time
		}
	}
	if first.Equal(forever) {
		first = h.opts.Now
	}
	h.claim.Head, h.claim.Time = cmp.Or(h.claim.Head, newest), cmp.Or(h.claim.Time, first)
}

// own reports whether a batch tested the pull request.
func (h *hearing) own(s *slot) bool {
	return s.pr == h.claim.PR && s.pr != 0 || s.role == onBranch && s.pr == 0 && s.Commit == h.claim.Head
}

// isLatest reports whether a batch tested the claim's newest code.
func (h *hearing) isLatest(s *slot) bool {
	return h.own(s) && s.head() == h.claim.Head && s.Side != SideBase || s.role == onMain && !s.place.before(h.merged)
}

// sortHeads splits the pull request's runs at the last earlier head that failed.
func (h *hearing) sortHeads(known runs) {
	var order []string
	byHead := map[string]runs{}
	for _, r := range known {
		switch {
		case !h.own(r.slot):
		case r.PR == 0 && r.Run == "" && r.Failed == 0: // may be the same reports, first recorded without their pull request
		case r.Side == SideBase && r.Fork: // a fork never supplies a baseline
		case r.role == inPair && r.Side == SideBase:
			h.pairBases = append(h.pairBases, r)
		case r.head() == h.claim.Head:
			h.latest = append(h.latest, r)
		default:
			if byHead[r.head()] == nil {
				order = append(order, r.head())
			}
			byHead[r.head()] = append(byHead[r.head()], r)
		}
	}
	for _, head := range order {
		h.passes = append(h.passes, byHead[head]...)
		if byHead[head].tallyOf(run.counted).Failed > 0 {
			h.failedHeads++
			h.superseded, h.passes = append(h.superseded, h.passes...), nil
		}
	}
	h.headFailed = h.latest.tallyOf(run.counted).Failed > 0
	h.passes = append(h.passes, h.latest...)
}

// sortAfterMerge adds the default branch's runs, which go on counting until one fails.
func (h *hearing) sortAfterMerge(known runs) {
	since := known.where(func(r run) bool { return r.role == onMain && !r.place.before(h.merged) })
	h.latest = append(h.latest, since...)
	for commit := range since.byCommit() {
		if commit.tallyOf(run.counted).Failed > 0 {
			break
		}
		h.passes = append(h.passes, commit...)
	}
}

// usable reports whether a run's passes can be compared with the baseline's groups.
func (h *hearing) usable(r run) bool {
	// Once it is merged, a claim bears on the default branch's status, which a fork must not.
	return (!r.Fork || h.claim.Merge == "") && r.role != inPair && r.Failed == 0 && r.Passed > 0 && r.weighable() && !h.predatesOnset(r)
}

// predatesOnset reports whether a run tested code that may not have had the flake yet.
func (h *hearing) predatesOnset(r run) bool {
	if h.onset == nil || r.role == inPair {
		return false
	}
	if r.code == beforeAll {
		return r.PR == 0 // a pull request is tested on a fresh base, but a push on any
	}
	return r.code.before(h.onset.first.code)
}

// findBaseline takes the window that ends at the claim. If that holds no
// failure, unfixed code that failed since is the better answer than "never failed".
func (h *hearing) findBaseline(known runs) {
	h.episode = h.episodeAt(h.claim.Time)
	h.baseline = h.baselineUntil(known, h.claim.Time)
	if h.baseline.firstFailure() < 0 {
		if longer := h.baselineUntil(known, forever); longer.firstFailure() >= 0 {
			h.baseline, h.lateBaseline = longer, true
		}
	}
	h.baseline, h.onset = h.series.onset(h.baseline)
	h.oldBase = h.passes.tallyOf(h.predatesOnset)
	h.uncounted = append(h.uncounted, h.passes.where(func(r run) bool { return !r.weighable() })...)
}

func (h *hearing) baselineUntil(known runs, end time.Time) runs {
	start := h.claim.Time.Add(-h.opts.Window)
	unfixed := func(r run) bool {
		// Once the fix is merged, a branch with no known base may well contain it.
		return r.code.before(h.merged) && (r.code != beforeAll || r.place.before(h.merged))
	}
	window := known.where(func(r run) bool {
		return r.role <= onBranch && !h.own(r.slot) && r.Trials() > 0 && unfixed(r) && h.episode.holds(r) &&
			!r.Time.Before(start) && !r.Time.After(end)
	})
	h.uncounted = window.where(func(r run) bool { return !r.weighable() })
	window = window.where(run.weighable)

	baseline := window.where(func(r run) bool { return r.role == onMain })
	others := window.where(func(r run) bool { return r.role == onBranch })
	// One pull request's flake may be its own doing, unless the default branch bears it out.
	if baseline.firstFailure() < 0 && !flakyElsewhere(others) {
		others = others.where(func(r run) bool { return r.pr == 0 })
	}
	mine := h.superseded.where(func(r run) bool { return r.role == onBranch && r.weighable() && r.Trials() > 0 })
	if others = append(alsoPassed(others), alsoPassed(mine)...); len(others) > 0 {
		baseline = append(baseline, others...)
		slices.SortStableFunc(baseline, func(a, b run) int { return a.place.compare(b.place) })
	}
	return baseline
}

// alsoPassed drops the commits on which a group only failed: a branch may simply be wrong.
func alsoPassed(branches runs) runs {
	var kept runs
	for commit := range branches.byCommit() {
		for _, group := range commit.byGroup() {
			if group.tally().Passed > 0 {
				kept = append(kept, group...)
			}
		}
	}
	return kept
}

// provokedFailures is how often a base that never passes must fail. A proof of a rare flake takes as many.
const provokedFailures = 5

// addPairs makes each paired run a group of its own.
func (h *hearing) addPairs() {
	done := map[string]bool{}
	for _, base := range h.pairBases {
		if done[base.Pair] {
			continue
		}
		done[base.Pair] = true
		inThis := func(r run) bool { return r.Pair == base.Pair && !r.ambiguous }
		st := &stratum{conditions: h.groups[base.group].conditions, pair: true, before: h.pairBases.where(inThis), after: h.passes.where(inThis)}
		if before := st.before.tally(); (before.mixed() || base.Provoked && before.Failed >= provokedFailures) && len(st.after) > 0 {
			st.sum()
			h.evidence.failing = append(h.evidence.failing, st)
		}
	}
}

// hasBaseline reports whether the test is known to have both passed and failed without the fix.
func (h *hearing) hasBaseline() bool { return len(h.evidence.failing) > 0 }

// missingWhereItFailed reports whether the newest code ran in a group where the
// test has failed, and gave it no trial there. No passes elsewhere make up for that.
func (h *hearing) missingWhereItFailed() bool {
	tried := map[int]bool{} // by group
	for _, s := range h.slots {
		if h.isLatest(s) && !s.mass {
			tried[s.group] = tried[s.group] || s.Tally(h.test).Trials() > 0
		}
	}
	triedUnder := map[string]bool{}
	for group, was := range tried {
		key := h.evidence.project(h.groups[group].conditions).key()
		triedUnder[key] = triedUnder[key] || was
	}
	return slices.ContainsFunc(h.evidence.failing, func(st *stratum) bool {
		was, ran := triedUnder[st.conditions.key()]
		return ran && !was
	})
}

func (h *hearing) outcome() Outcome {
	if h.latest.tallyOf(run.counted).Failed > 0 {
		return Refuted
	}
	return h.outcomeOfPasses()
}

func (h *hearing) outcomeOfPasses() Outcome {
	switch {
	case h.latest.tallyOf(run.counted).Trials() == 0 || h.missingWhereItFailed():
		return NotRun
	case !h.hasBaseline():
		return NoBaseline
	case !h.goal.met(h.evidence.failing, h.evidence.passes()):
		return Unproven
	default:
		return Fixed
	}
}

// proven returns the fix if a merged claim met its goal, even if the test has failed since.
func (h *hearing) proven() (Fix, bool) {
	if h.claim.Merge == "" || h.headFailed || h.outcomeOfPasses() != Fixed {
		return Fix{}, false
	}
	f := Fix{PR: h.claim.PR, Commit: h.claim.Merge, Luck: h.evidence.luck(), FirstFailure: h.firstFailureIn(h.episode), Time: h.claim.MergeTime, from: h.merged}
	f.Before, f.After = h.evidence.tallies()
	return f, true
}
