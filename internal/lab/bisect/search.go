package bisect

import (
	"cmp"
	"slices"

	"github.com/flakeodds/flakeodds/internal/stats"
)

// DefaultTrials is the budget of a search that is given none.
const DefaultTrials = 3000

const (
	// certainty is the probability at which the search stops.
	certainty = 0.95
	// minStay is how many trials a commit gets when it has to be built.
	minStay = 3
	// stayShare is the share of the best commit's information that keeps the search among those that are built.
	stayShare = 0.7
	// maxCleanTrials is how often the bad end may pass before the search gives up. A 1% flake gets that far one time in 20.
	maxCleanTrials = 300
	// maxGoodFailures is how often the good end may fail while no change at all is likeliest.
	// Equal rates can never be proven, so without this limit such a search would spend its whole budget.
	maxGoodFailures = 20
)

// A Conclusion is how a search ended.
type Conclusion string

// The conclusions. Only Found names a commit.
const (
	Found        Conclusion = "found"
	AmongSkipped Conclusion = "among-skipped" // The culprit is one of several commits that cannot be told apart.
	NeverFailed  Conclusion = "never-failed"  // The bad end did not fail.
	NoChange     Conclusion = "no-change"     // The good end fails as often as the bad one.
	Rarer        Conclusion = "rarer"         // The rate changed, but it fell.
	Undecided    Conclusion = "undecided"
)

// A Search decides which commit to try next, and when to stop. It knows nothing of git, so simulations run it too.
// Commit 0 is the good end, and the last one is the bad end.
type Search struct {
	*stats.Bisection
	bad int
	// recent holds the commits that were tried last, oldest first. Their builds are still kept.
	recent []int
	// maxClean is how often the bad end may pass before the search gives up.
	maxClean float64
}

// NewSearch starts a search, given each commit's parents.
func NewSearch(parents [][]int) *Search {
	return &Search{Bisection: stats.NewBisection(parents), bad: len(parents) - 1, maxClean: maxCleanTrials}
}

// Next returns a commit, and how many trials to make of it. It returns no trials once the search is over.
func (s *Search) Next() (commit, trials int) {
	bad := s.Trials(s.bad)
	switch {
	case bad.Trials == 0:
		return s.bad, 1
	case s.Trials(0).Trials == 0:
		s.noteUse(0)
		return 0, 1
	case bad.Failed == 0 && bad.Trials >= s.maxClean:
		return 0, 0
	case bad.Failed == 0:
		// Passes alone say nothing of the culprit, and the bad end is the surest to fail.
		return s.bad, 1
	}
	if _, probability := s.Leader(); probability >= certainty || s.endsAreAlike() {
		return 0, 0
	}

	gains := s.Gains()
	best := slices.Max(gains)
	kept := append(slices.Clone(s.recent), s.bad)
	commit = slices.MaxFunc(kept, func(a, b int) int { return cmp.Compare(gains[a], gains[b]) })
	trials = 1
	if gains[commit] < stayShare*best {
		commit = slices.Index(gains, best)
		trials = minStay
	}
	s.noteUse(commit)
	return commit, trials
}

// noteUse keeps as many commits as there are builds beside the bad end's.
func (s *Search) noteUse(commit int) {
	if commit == s.bad {
		return
	}
	s.recent = append(slices.DeleteFunc(s.recent, func(other int) bool { return other == commit }), commit)
	s.recent = s.recent[max(0, len(s.recent)-(maxBuilds-1)):]
}

// Conclusion returns what the trials so far show.
func (s *Search) Conclusion() Conclusion {
	leaders, probability := s.Leader()
	before, after := s.Split(leaders[0])
	bad := s.Trials(s.bad)
	switch {
	case bad.Failed == 0 && bad.Trials >= s.maxClean:
		return NeverFailed
	case s.endsAreAlike():
		return NoChange
	case bad.Failed == 0 || probability < certainty:
		return Undecided
	case leaders[0] == 0:
		return NoChange
	case after.Failed*before.Trials <= before.Failed*after.Trials:
		return Rarer
	case len(leaders) > 1:
		return AmongSkipped
	default:
		return Found
	}
}

func (s *Search) endsAreAlike() bool {
	return s.Trials(0).Failed >= maxGoodFailures && s.Probability(0) > 0.5
}
