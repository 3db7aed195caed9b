package analyzer

import (
	"cmp"
	"slices"
)

// A Status says how a test is doing on the default branch.
type Status string

// The statuses. A test has the first that fits.
const (
	StatusBroken  Status = "broken"  // it fails every time
	StatusFixed   Status = "fixed"   // a fix was proven, and it has not failed since
	StatusFlaky   Status = "flaky"   // it passes and fails on the same code
	StatusSuspect Status = "suspect" // it has failed, for no known reason
	StatusSteady  Status = "steady"
)

// flakyStretches is how many separate failing stretches make a test flaky
// although no commit has shown both outcomes.
const flakyStretches = 3

// status decides from the runs that make the test's fraction and the other
// branches' runs of the same episode.
func (s *series) status(counted, branches runs, fix *Fix) Status {
	failed := counted.firstFailure() >= 0
	if !s.about().Kind.isTest() {
		return s.statusOfNonTest(failed)
	}
	main := counted.where(func(r run) bool { return r.role == onMain && r.Trials() > 0 })
	flakes := len(main.flakes()) > 0 || flakyElsewhere(branches)
	switch {
	case s.broken(counted, flakes):
		return StatusBroken
	case fix != nil && !s.failedSince(fix) && !flakes:
		return StatusFixed
	case flakes || fix != nil && failed || failingStretches(main) >= flakyStretches:
		return StatusFlaky
	case s.standIn && slices.ContainsFunc(counted.flakes(), func(r run) bool { return r.pr == 0 }):
		return StatusFlaky
	case failed:
		return StatusSuspect
	default:
		return StatusSteady
	}
}

// statusOfNonTest is for build and hook failures. Reports list them only when
// they fail, so a newer commit without one is as good as a pass.
func (s *series) statusOfNonTest(failed bool) Status {
	for _, r := range s.all {
		if r.Failed > 0 && r.role == onMain && !r.mass && s.inWindow(r.slot) && r.nth == s.groups[r.group].commits-1 {
			return StatusBroken
		}
	}
	if failed {
		return StatusSuspect
	}
	return StatusSteady
}

func (s *series) broken(counted runs, flakes bool) bool {
	if slices.ContainsFunc(s.breakages, func(b breakage) bool { return b.Ongoing }) {
		return true
	}
	neverPassed := func(in func(run) bool) bool {
		return !slices.ContainsFunc(s.all, func(r run) bool { return r.Passed > 0 && in(r) })
	}
	for _, group := range counted.byGroup() {
		newest := group[len(group)-1]
		if !group.tally().onlyFailed() || !s.current(newest.slot) {
			continue
		}
		if neverPassed(func(r run) bool { return r.role <= onBranch }) {
			return true
		}
		failing := group.where(func(r run) bool { return r.Failed > 0 })
		if !flakes && failing[0].place != failing[len(failing)-1].place && neverPassed(func(r run) bool { return r.group == newest.group && s.makesFraction(r.slot) }) {
			return true
		}
	}
	return false
}

// flakyElsewhere reports whether the test flaked on two pull requests. A flake
// on only one is that pull request's own.
func flakyElsewhere(branches runs) bool {
	first := 0
	for _, r := range branches.flakes() {
		if first = cmp.Or(first, r.pr); r.pr != 0 && r.pr != first {
			return true
		}
	}
	return false
}

// failingStretches counts the separate times that the test started failing.
// Stretches of different groups that share a commit are one.
func failingStretches(main runs) int {
	var all []stretch
	for _, group := range main.byGroup() {
		all = append(all, stretches(group)...)
	}
	slices.SortStableFunc(all, func(a, b stretch) int { return a.runs()[0].place.compare(b.runs()[0].place) })
	count, end := 0, beforeAll
	for _, st := range all {
		if end.before(st.runs()[0].place) {
			count++
		}
		if last := st.within[st.end-1].place; end.before(last) {
			end = last
		}
	}
	return count
}
