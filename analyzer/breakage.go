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

// A stretch is consecutive commits of one group on which the test only failed.
type stretch struct {
	group      runs
	start, end int // its runs are group[start:end]
	commits    int
}

func (st stretch) runs() runs { return st.group[st.start:st.end] }

// stretches finds them in the default-branch runs of one group.
func stretches(group runs) []stretch {
	var found []stretch
	for start, end := 0, 0; start < len(group); start = end {
		var commit Tally
		for end = start; end < len(group) && group[end].place == group[start].place; end++ {
			commit = commit.Plus(group[end].Tally)
		}
		switch last := len(found) - 1; {
		case !commit.onlyFailed():
		case last >= 0 && found[last].end == start:
			found[last].end = end
			found[last].commits++
		default:
			found = append(found, stretch{group, start, end, 1})
		}
	}
	return found
}

// chance returns how likely the stretch is at the rate of the batches nearest to it.
func (st stretch) chance() float64 {
	var k, m float64
	look := func(i int) {
		if i >= 0 && i < len(st.group) && m < breakageNearby {
			m++
			if st.group[i].Failed > 0 {
				k++
			}
		}
	}
	for d := 1; d <= breakageNearby; d++ {
		look(st.start - d)
		look(st.end - 1 + d)
	}
	return math.Pow((k+1)/(m+2), float64(st.end-st.start))
}

// markBreakages finds the test's breakages and marks their runs.
func (s *series) markBreakages() {
	main := s.all.where(func(r run) bool { return r.role == onMain && !r.mass && r.Trials() > 0 })
	if main.firstFailure() < 0 {
		return
	}
	broken := map[*slot]bool{}
	for _, group := range main.byGroup() {
		for _, st := range stretches(group) {
			if st.commits >= 2 && st.chance() < breakageChance {
				s.breakages = append(s.breakages, s.describe(st))
				for _, r := range st.runs() {
					broken[r.slot] = true
				}
			}
		}
	}
	if len(broken) == 0 {
		return
	}
	slices.SortStableFunc(s.breakages, func(a, b breakage) int { return a.last.place.compare(b.last.place) })
	for i, r := range s.all {
		s.all[i].breakage = r.Failed > 0 && broken[r.slot]
	}
}

func (s *series) describe(st stretch) breakage {
	first, last := st.group[st.start], st.group[st.end-1]
	return breakage{Breakage{
		First: first.Commit, Last: last.Commit, Conditions: s.groups[last.group].conditions,
		Tally: st.runs().tally(), Ongoing: st.end == len(st.group) && s.current(last.slot),
	}, last.slot}
}

// staleCommits is how many of its group's commits a test may miss before it is
// taken to be gone. One is too few: its shard may be the last to report.
const staleCommits = 3

// current reports whether a test's newest run in a group is recent enough to say how it is now.
func (a *Analysis) current(newest *slot) bool {
	return a.inWindow(newest) && (newest.role != onMain || a.groups[newest.group].commits-1-newest.nth < staleCommits)
}
