package reproduce

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/flakeodds/flakeodds/internal/lab/provoke/adapter"
	"github.com/flakeodds/flakeodds/internal/lab/recipe"
	"github.com/flakeodds/flakeodds/internal/lab/trials"
)

// A step is one trial of the sweep. Steps are taken in the order of their scores, lowest first.
type step struct {
	score     float64
	treatment recipe.Treatment
}

// A length is a delay of the sweep. A site's step has its rank times the weight as its score,
// so a short delay gets to many sites before a long one has left the likeliest.
type length struct {
	by     time.Duration
	weight float64
}

const (
	// The first sweep ends at this score, so that the ladder's other rungs get their second turn.
	firstSweepScore = 50
	lastSweepScore  = math.MaxFloat64

	// maxSites limits the sweep. Changed code has a lower limit, since its search must finish for a fix to be proven.
	maxSites      = 200
	maxSitesAgain = 50

	shortDelay  = 25 * time.Millisecond
	middleDelay = 100 * time.Millisecond
	longDelay   = 300 * time.Millisecond

	// generousDeadline is the shortest that makes the wait for an event a lasting fix. Changed code must bear a probeDelay, which is just below it.
	generousDeadline = time.Second
	probeDelay       = 750 * time.Millisecond
)

// sweepUpTo takes the steps of the sweep that have at most some score.
func (s *searcher) sweepUpTo(ctx context.Context, score float64) error {
	if s.sweep == nil {
		seen, err := s.surveyed(ctx)
		if err != nil {
			return err
		}
		probe, err := s.probeForChange(ctx)
		if err != nil {
			return err
		}
		s.sweep = s.planSweep(seen, probe)
	}

	for len(s.sweep) > 0 && s.sweep[0].score <= score {
		t := s.sweep[0].treatment
		s.sweep = s.sweep[1:]
		if err := s.takeStep(ctx, t); err != nil {
			return err
		}
	}
	return nil
}

func (s *searcher) takeStep(ctx context.Context, t recipe.Treatment) error {
	s.doing = fmt.Sprintf("delaying %s by %s", t.Delays[0].Place(), recipe.Milliseconds(t.LongestDelay()))
	if len(t.Delays) > 1 {
		s.doing = fmt.Sprintf("delaying %d lines at once", len(t.Delays))
	}
	o, err := s.try(ctx, t)
	if err != nil {
		return err
	}

	lead := s.noteLead(t, o)
	switch {
	case lead != nil && !s.shouldDefer(lead):
		return s.pursue(ctx, lead)
	case lead == nil && o.hasFailed() && s.Again != nil && t.LongestDelay() > middleDelay:
		// A long delay that trips another check first may hide the failure that a shorter one would give.
		return s.takeStep(ctx, withDelay(t, max(middleDelay, t.LongestDelay()/3)))
	default:
		return nil
	}
}

// sitesToTry returns the sites that may be delayed, likeliest first, and how many of them are preferred.
func (s *searcher) sitesToTry(seen *adapter.Observation) (sites []recipe.Site, preferred int) {
	var first, rest []recipe.Site
	for _, site := range seen.Sites {
		switch {
		case s.Allows != nil && !s.Allows(site):
			continue
		case s.Prefers != nil && s.Prefers(site):
			first = append(first, site)
		default:
			rest = append(rest, site)
		}
	}

	limit := maxSites
	if s.Again != nil {
		limit = maxSitesAgain
	}
	first = first[:min(len(first), limit)]
	return slices.Concat(first, rest[:min(len(rest), limit)]), len(first)
}

// probeForChange returns the one long delay that the preferred sites of changed code must bear. It is 0 for other code.
// It outlasts any sleep that the change adds, even in a hook, which the test's own time leaves out.
func (s *searcher) probeForChange(ctx context.Context) (time.Duration, error) {
	const timedTrials = 3
	if s.Again == nil {
		return 0, nil
	}
	probe := max(probeDelay, s.outlastingDelay(), s.LongestDelay)
	// One slow trial may only mean a busy machine.
	for s.FormerTime > 0 && s.plainTime-s.FormerTime > probe/2 {
		if s.plain.Trials() >= timedTrials {
			return max(probe, nextOnScale((s.plainTime-s.FormerTime)*3/2)), nil
		}
		if o, err := s.tryPlain(ctx); err != nil || o.Outcome == trials.Void {
			return probe, err
		}
	}
	return probe, nil
}

func (s *searcher) planSweep(seen *adapter.Observation, probe time.Duration) []step {
	sites, preferred := s.sitesToTry(seen)
	longest := s.outlastingDelay()
	lengths := []length{{shortDelay, 1}, {middleDelay, 2.5}, {longDelay, 6}}
	if s.Again != nil {
		lengths = []length{{shortDelay, 1}, {longest, 1}}
	} else if longest > longDelay {
		lengths = append(lengths, length{longest, 10})
	}

	steps := []step{}
	for i, site := range sites {
		rank := float64(i + 1)
		for _, l := range lengths {
			steps = append(steps, step{score: rank * l.weight, treatment: s.delaying(l.by, site)})
		}
		// Threads that are all held up alike keep their order, so the first is also held up alone.
		if s.Again == nil {
			steps = append(steps, step{score: firstSweepScore + 2*rank, treatment: once(s.delaying(shortDelay, site))})
		} else if i < preferred {
			steps = append(steps, step{score: firstSweepScore + rank, treatment: once(s.delaying(probe, site))})
		}
	}
	steps = append(steps, s.planSets(sites)...)
	slices.SortStableFunc(steps, func(a, b step) int { return cmp.Compare(a.score, b.score) })
	return steps
}

// outlastingDelay returns a delay that outlasts any fixed wait in the test, since the test cannot be quicker than its waits.
func (s *searcher) outlastingDelay() time.Duration {
	longest := max(longDelay, nextOnScale(s.ownTime+s.ownTime/2))
	if s.Again != nil {
		return max(longest, nextOnScale(2*s.Again.LongestDelay()))
	}
	return longest
}

// planSets delays random sets of sites. Those find the races that need two threads to be held up.
func (s *searcher) planSets(sites []recipe.Site) []step {
	const firstScore, scoresApart, maxDrawnFrom, maxSize = 14, 4, 48, 10
	sets := min(60, 3*len(sites))
	if s.Again != nil {
		sets = min(20, sets)
	}
	if len(sites) < 2 {
		return nil
	}

	var steps []step
	pool := sites[:min(len(sites), maxDrawnFrom)]
	for i := range sets {
		size := min(maxSize, 2+s.random.IntN(max(1, len(pool)/3)))
		var t recipe.Treatment
		for _, at := range s.random.Perm(len(pool))[:size] {
			// Unequal delays do not cancel each other out.
			by := shortDelay / time.Duration(1+4*s.random.IntN(2))
			one := s.delaying(by, pool[at])
			one.Delays = append(t.Delays, one.Delays...)
			t = one
		}
		steps = append(steps, step{score: float64(firstScore + scoresApart*i), treatment: t})
	}
	return steps
}

// delaying returns the treatment that delays one site.
func (s *searcher) delaying(by time.Duration, site recipe.Site) recipe.Treatment {
	delay := recipe.Delay{Site: site, By: by, Times: recipe.DefaultTimes, Source: recipe.SourceAt(s.read(site.File), site.Line)}
	t := recipe.Treatment{Delays: []recipe.Delay{delay}}
	t.Race = s.Again != nil && s.Again.Race
	return t
}

// once delays only the first visit of a site.
func once(t recipe.Treatment) recipe.Treatment {
	t.Delays[0].Times = 1
	return t
}

// strengthen adds to the lead that fails most often, by a longer delay or by a second site.
func (s *searcher) strengthen(ctx context.Context) error {
	const maxAdded = 15
	weak := s.bestLead(func(l *Lead) bool { return !l.hasHung && (len(l.Recipe.Delays) > 0 || l.Recipe.Race) })
	if weak == nil || s.survey == nil || s.Again != nil {
		return nil
	}
	t := weak.Recipe.Treatment
	by := cmp.Or(t.LongestDelay(), shortDelay)

	var stronger []recipe.Treatment
	if len(t.Delays) > 0 {
		stronger = append(stronger, t, withDelay(t, nextOnScale(2*by)), withDelay(t, max(time.Millisecond, by/5)))
	}
	sites, _ := s.sitesToTry(s.survey)
	for _, site := range sites[:min(len(sites), maxAdded)] {
		if !slices.ContainsFunc(t.Delays, func(d recipe.Delay) bool { return d.Site == site }) {
			both := t
			both.Delays = slices.Concat(t.Delays, s.delaying(2*by, site).Delays)
			stronger = append(stronger, both)
		}
	}
	s.doing = "adding to a delay that works only now and then"
	return s.tryEach(ctx, stronger)
}
