package analyzer

import (
	"math"
	"slices"
)

const (
	// breakageChance is the chance below which a stretch of failures is no flake's doing.
	breakageChance = 0.001
	// maxNearbyBatches is how many batches around a stretch tell how often the test fails anyway.
	maxNearbyBatches = 40
)

// A Breakage is a stretch of default-branch commits on which a test only failed, and that is
// too long for its flake rate. The code was broken there, so its trials count nowhere.
type Breakage struct {
	// First and Last are the commits at its ends.
	First, Last string
	Conditions  Conditions
	Tally       Tally
	// Ongoing says that it reaches the test's newest run under these conditions.
	Ongoing bool
}

type breakage struct {
	Breakage
	lastBatch *placedBatch
}

// markBreakages finds the test's breakages and bad commits, and marks their observations.
func (h *testHistory) markBreakages() {
	main := h.all.where(func(o observation) bool { return o.role == onMain && !o.massFailure && o.hasTrial() })
	if !main.hasFailure() {
		return
	}

	search := breakageSearch{groups: map[int]observations{}, broken: batchSet{}}
	var inOneGroup, inAllGroups []stretch
	for _, group := range main.byGroup() {
		search.groups[group[0].group] = group
		inOneGroup = append(inOneGroup, stretchesOf(group)...)
	}
	// A commit that fails a whole matrix is judged on all its jobs together.
	if len(search.groups) > 1 {
		inAllGroups = stretchesOf(main)
	}
	search.markUnlikely(slices.Concat(inOneGroup, inAllGroups))

	bad := batchSet{}
	for commit := range main.byCommit() {
		bad.add(search.badCommit(commit))
	}

	h.breakages = h.describeBreakages(inOneGroup, search.broken)
	for i, o := range h.all {
		if o.hasFailure() {
			h.all[i].inBreakage = search.broken[o.placedBatch]
			h.all[i].onBadCommit = bad[o.placedBatch]
		}
	}
}

// describeBreakages returns the broken part of each group's stretches, in the order in which they ended.
func (h *testHistory) describeBreakages(stretches []stretch, broken batchSet) []breakage {
	var found []breakage
	for _, s := range stretches {
		part := s.observations().where(func(o observation) bool { return broken[o.placedBatch] })
		if len(part) == 0 {
			continue
		}
		last := part.last()
		described := Breakage{
			First:      part[0].Commit,
			Last:       last.Commit,
			Conditions: h.conditionsOf(last),
			Tally:      part.tally(),
			Ongoing:    last.placedBatch == s.within.last().placedBatch && h.isCurrent(last.placedBatch),
		}
		found = append(found, breakage{Breakage: described, lastBatch: last.placedBatch})
	}
	slices.SortStableFunc(found, func(a, b breakage) int { return a.lastBatch.position.compare(b.lastBatch.position) })
	return found
}

type batchSet map[*placedBatch]bool

func (set batchSet) add(obs observations) {
	for _, o := range obs {
		set[o.placedBatch] = true
	}
}

// A breakageSearch holds a test's default-branch observations, by group, while its breakages are found.
type breakageSearch struct {
	groups map[int]observations
	broken batchSet
}

// markUnlikely marks as broken the stretches of two commits or more that a flake does not explain.
// Each one that is marked lowers the rate around the others, so it goes on until none is left to mark.
func (b breakageSearch) markUnlikely(stretches []stretch) {
	undecided := slices.DeleteFunc(stretches, func(s stretch) bool { return s.commits < 2 })
	for {
		var likely []stretch
		for _, s := range undecided {
			if b.chance(s) < breakageChance {
				b.broken.add(s.observations())
			} else {
				likely = append(likely, s)
			}
		}
		if len(likely) == len(undecided) {
			return
		}
		undecided = likely
	}
}

// chance returns how likely a stretch is, at each group's rate around it.
func (b breakageSearch) chance(s stretch) float64 {
	chance := 1.0
	for _, part := range s.observations().byGroup() {
		failing, batches := b.nearby(part)
		// This is Laplace's rule of succession, which gives a rate above 0 where nothing failed.
		rate := float64(failing+1) / float64(batches+2)
		chance *= math.Pow(rate, float64(len(part))) * b.chanceOfFailedRetries(part)
	}
	return chance
}

// chanceOfFailedRetries returns how likely it is that so many jobs of one group's part of a stretch failed all their
// retries alone, going by the group's other jobs. A job is one draw, as its retries tend to fail together.
func (b breakageSearch) chanceOfFailedRetries(part observations) float64 {
	own := part.jobsByRetriesAlone()
	if !own.onlyFailed() {
		return 1
	}
	isElsewhere := func(o observation) bool {
		return o.hasFailure() && !b.broken[o.placedBatch] && (o.position.before(part[0].position) || part.last().position.before(o.position))
	}
	others := b.groups[part[0].group].where(isElsewhere).jobsByRetriesAlone()
	rate := float64(others.Failed+1) / float64(others.Trials()+2)
	return math.Pow(rate, float64(own.Failed))
}

// jobsByRetriesAlone takes each job that made retries alone as one trial, which failed if they all did.
func (obs observations) jobsByRetriesAlone() Tally {
	var jobs Tally
	for i := range obs {
		retries := obs[i : i+1].retriesAlone()
		if retries.Passed > 0 {
			jobs.Passed++
		} else if retries.Failed > 0 {
			jobs.Failed++
		}
	}
	return jobs
}

// nearby returns how many of the batches nearest to one group's part of a stretch hold a failure,
// and how many there are. It passes over other breakages, or a long one would hide a short one beside it.
func (b breakageSearch) nearby(part observations) (failing, batches int) {
	group := b.groups[part[0].group]
	count := func(i int) {
		if i < 0 || i >= len(group) || batches == maxNearbyBatches {
			return
		}
		if !group[i].hasFailure() {
			batches++
		} else if !b.broken[group[i].placedBatch] {
			batches++
			failing++
		}
	}

	start, _ := slices.BinarySearchFunc(group, part[0].position, func(o observation, p position) int { return o.position.compare(p) })
	earlier := start - 1
	later := start + len(part)
	for batches < maxNearbyBatches && (earlier >= 0 || later < len(group)) {
		count(earlier)
		count(later)
		earlier--
		later++
	}
	return failing, batches
}

// badCommit returns a commit's failing observations if the test only failed in most groups at
// once, and one of those does not fail otherwise. One commit is too short to be called a breakage,
// but in a baseline it would let passes on Linux clear a flake that was seen only on Windows.
func (b breakageSearch) badCommit(commit observations) observations {
	if commit.tally().Failed < 2 {
		return nil
	}
	groups := commit.byGroup()
	ran := len(groups)
	failed := slices.DeleteFunc(groups, func(part observations) bool { return !part.tally().onlyFailed() })

	inMostGroups := len(failed) >= 2 && 2*len(failed) > ran
	if !inMostGroups || !slices.ContainsFunc(failed, b.isOtherwiseClean) {
		return nil
	}
	return slices.Concat(failed...)
}

// isOtherwiseClean reports whether a group has many batches around one of its parts, and no failure in them.
func (b breakageSearch) isOtherwiseClean(part observations) bool {
	failing, batches := b.nearby(part)
	return failing == 0 && batches >= maxNearbyBatches/2
}
