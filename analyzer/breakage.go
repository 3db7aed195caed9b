package analyzer

import (
	"math"
	"slices"
)

const (
	breakageChance = 0.001 // a stretch less likely than this is no flake's doing
	breakageNearby = 40    // batches that tell how often the test fails anyway
)

// A Breakage is a stretch of default-branch commits on which a test only
// failed, and that is too long for its flake rate. Its trials count nowhere.
type Breakage struct {
	First, Last string // commits
	Conditions  Conditions
	Tally       Tally
	Ongoing     bool
}

type breakage struct {
	Breakage
	last *slot
}

// A stretch is consecutive commits on which the test only failed.
type stretch struct {
	within     runs
	start, end int // its runs are within[start:end]
	commits    int
}

func (st stretch) runs() runs { return st.within[st.start:st.end] }

// stretches finds them in default-branch runs, of one group or of all.
func stretches(main runs) []stretch {
	var found []stretch
	end := 0
	for commit := range main.byCommit() {
		start := end
		end += len(commit)
		switch last := len(found) - 1; {
		case !commit.tally().onlyFailed():
		case last >= 0 && found[last].end == start:
			found[last].end = end
			found[last].commits++
		default:
			found = append(found, stretch{main, start, end, 1})
		}
	}
	return found
}

// A breakageSearch holds a test's default-branch runs while its breakages are found.
type breakageSearch struct {
	groups map[int]runs
	broken map[*slot]bool
}

// nearby returns how many of the batches nearest to one group's part of a
// stretch hold a failure, and how many there are. Other breakages are passed
// over, or a long one would hide a short one beside it.
func (b breakageSearch) nearby(part runs) (k, m float64) {
	group := b.groups[part[0].group]
	start, _ := slices.BinarySearchFunc(group, part[0].place, func(r run, p place) int { return r.place.compare(p) })
	before, after := start-1, start+len(part)
	look := func(i int) {
		if i >= 0 && i < len(group) && m < breakageNearby && (group[i].Failed == 0 || !b.broken[group[i].slot]) {
			k, m = k+float64(min(1, group[i].Failed)), m+1
		}
	}
	for ; m < breakageNearby && (before >= 0 || after < len(group)); before, after = before-1, after+1 {
		look(before)
		look(after)
	}
	return k, m
}

// chance returns how likely a stretch is, at each group's rate around it.
func (b breakageSearch) chance(st stretch) float64 {
	chance := 1.0
	for _, part := range st.runs().byGroup() {
		k, m := b.nearby(part)
		chance *= math.Pow((k+1)/(m+2), float64(len(part)))
	}
	return chance
}

// badCommit returns a commit's failing runs if it only failed in most groups at
// once, one of which does not fail otherwise. It is too short to be called a breakage,
// but in a baseline it would let passes on Linux clear a flake seen only on Windows.
func (b breakageSearch) badCommit(commit runs) runs {
	if commit.tally().Failed < 2 {
		return nil
	}
	groups := commit.byGroup()
	ran := len(groups)
	groups = slices.DeleteFunc(groups, func(part runs) bool { return !part.tally().onlyFailed() })
	if len(groups) < 2 || 2*len(groups) <= ran || !slices.ContainsFunc(groups, func(part runs) bool {
		k, m := b.nearby(part)
		return k == 0 && m >= breakageNearby/2
	}) {
		return nil
	}
	return slices.Concat(groups...)
}

func mark(slots map[*slot]bool, rs runs) {
	for _, r := range rs {
		slots[r.slot] = true
	}
}

// markBreakages finds the test's breakages and bad commits, and marks their runs.
func (s *series) markBreakages() {
	main := s.all.where(func(r run) bool { return r.role == onMain && !r.mass && r.Trials() > 0 })
	if main.firstFailure() < 0 {
		return
	}
	search := breakageSearch{map[int]runs{}, map[*slot]bool{}}
	groups := main.byGroup()
	var single, shared []stretch
	for _, group := range groups {
		search.groups[group[0].group] = group
		single = append(single, stretches(group)...)
	}
	// A commit that fails a whole matrix is judged on all its jobs together.
	if len(groups) > 1 {
		shared = stretches(main)
	}
	open := slices.DeleteFunc(slices.Concat(single, shared), func(st stretch) bool { return st.commits < 2 })
	for left := len(open) + 1; len(open) < left; {
		left = len(open)
		open = slices.DeleteFunc(open, func(st stretch) bool {
			if search.chance(st) >= breakageChance {
				return false
			}
			mark(search.broken, st.runs())
			return true
		})
	}
	bad := map[*slot]bool{}
	for commit := range main.byCommit() {
		mark(bad, search.badCommit(commit))
	}
	for _, st := range single {
		if part := st.runs().where(func(r run) bool { return search.broken[r.slot] }); len(part) > 0 {
			s.breakages = append(s.breakages, s.describe(part, st.within))
		}
	}
	slices.SortStableFunc(s.breakages, func(a, b breakage) int { return a.last.place.compare(b.last.place) })
	for i, r := range s.all {
		if r.Failed > 0 {
			s.all[i].breakage, s.all[i].badCommit = search.broken[r.slot], bad[r.slot]
		}
	}
}

func (s *series) describe(part, group runs) breakage {
	first, last := part[0], part[len(part)-1]
	return breakage{Breakage{
		First: first.Commit, Last: last.Commit, Conditions: s.groups[last.group].conditions,
		Tally: part.tally(), Ongoing: last.slot == group[len(group)-1].slot && s.current(last.slot),
	}, last.slot}
}

// staleCommits is how many of its group's commits a test may miss before it is
// taken to be gone. One is too few: its shard may be the last to report.
const staleCommits = 3

// current reports whether a test's newest run in a group is recent enough to say how it is now.
func (a *Analysis) current(newest *slot) bool {
	return a.inWindow(newest) && (newest.role != onMain || a.groups[newest.group].commits-1-newest.nth < staleCommits)
}
