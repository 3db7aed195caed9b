package python

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/flakeodds/flakeodds/internal/lab/recipe"
)

// maxDelayedVisits is how many of a site's visits a search delays. Later ones say nothing of what a delay there would do.
const maxDelayedVisits = 5

// A site's penalty is the sum of those for its place, its phase and its role. The sites with the lowest are tried first.
const (
	// The test's own lines have no penalty for their place.
	penaltyTestHelper = 2
	penaltyProduct    = 3
	// A delay in a function that the test calls is much like a delay at the test's own line.
	penaltyCalledByTest = 4

	penaltySetup    = 3
	penaltyTeardown = 6

	// A late start of a thread is the commonest cause, so that role has no penalty.
	penaltyLeader = 3
	// Little is under way at the test's first line, and only its fixtures can have started that.
	penaltyFirstOfTest = 6
	// A line that does not lead its block differs from the leader only by what it shares or synchronises.
	penaltyActiveFollower = 7
	penaltyPlainFollower  = 17

	// Each site that is ranked makes the others of its function less promising, unless that is the test's.
	penaltySameFunction = 2
)

var testHelperFile = regexp.MustCompile(`(^|/)(tests?|testing)/|(^|/)(test_[^/]*|[^/]*_tests?|tests?|conftest)\.py$`)

// A candidate is a site, with the visit at which a delay is most promising.
type candidate struct {
	visit
	penalty int
}

// A function is one of the project's, as one kind of thread runs it.
type function struct {
	file   string
	line   int
	thread recipe.Thread
}

func (v visit) function() function {
	return function{file: v.Site.File, line: v.Function, thread: v.Site.Thread}
}

// rank returns the sites at which a delay could change a test's outcome, with the likeliest first.
func rank(visits []visit, readsClock bool) []recipe.Site {
	candidates := candidatesOf(visits, readsClock)
	byPenalty := func(a, b candidate) int { return cmp.Compare(a.penalty, b.penalty) }
	slices.SortStableFunc(candidates, byPenalty)

	ranked := map[function]int{}
	for i, c := range candidates {
		if !c.IsInTest {
			candidates[i].penalty += penaltySameFunction * ranked[c.function()]
			ranked[c.function()]++
		}
	}
	slices.SortStableFunc(candidates, byPenalty)

	var sites []recipe.Site
	for _, c := range candidates {
		sites = append(sites, c.Site)
	}
	return sites
}

// candidatesOf returns the sites in the order of their first visits. It leaves out those that run while time cannot matter.
func candidatesOf(visits []visit, readsClock bool) []candidate {
	roles := rolesOf(visits)
	// The clock may be read through a library, in a line that does not show it.
	hasUsedTime := readsClock && !slices.ContainsFunc(visits, func(v visit) bool { return v.source.usesTime })

	var candidates []candidate
	indexes := map[recipe.Site]int{}
	counts := map[recipe.Site]int{}
	for i, v := range visits {
		counts[v.Site]++
		canMatter := (v.IsConcurrent || hasUsedTime) && counts[v.Site] <= maxDelayedVisits
		hasUsedTime = hasUsedTime || v.source.usesTime
		if v.source.isIdle || !canMatter {
			continue
		}

		c := candidate{visit: v, penalty: v.placePenalty() + v.phasePenalty() + v.rolePenalty(roles[i])}
		index, isKnown := indexes[v.Site]
		if !isKnown {
			indexes[v.Site] = len(candidates)
			candidates = append(candidates, c)
		} else if c.penalty < candidates[index].penalty {
			candidates[index] = c
		}
	}
	return candidates
}

func (v visit) placePenalty() int {
	if v.IsInTest {
		return 0
	}
	penalty := penaltyProduct
	if testHelperFile.MatchString(v.Site.File) {
		penalty = penaltyTestHelper
	}
	if v.IsCalledByTest {
		penalty += penaltyCalledByTest
	}
	return penalty
}

func (v visit) phasePenalty() int {
	switch v.Phase {
	case phaseSetup:
		return penaltySetup
	case phaseTeardown:
		return penaltyTeardown
	default:
		return 0
	}
}

func (v visit) rolePenalty(r role) int {
	switch {
	case r == roleStart:
		return 0
	case r == roleLeader:
		return penaltyLeader
	case r == roleFirstOfTest:
		return penaltyFirstOfTest
	case v.IsInTest || v.source.synchronises || v.source.mayShare:
		return penaltyActiveFollower
	default:
		return penaltyPlainFollower
	}
}
