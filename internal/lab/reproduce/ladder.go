package reproduce

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/flakeodds/flakeodds/internal/lab/provoke/adapter"
	"github.com/flakeodds/flakeodds/internal/lab/recipe"
	"github.com/flakeodds/flakeodds/internal/lab/trials"
	"github.com/flakeodds/flakeodds/internal/sys/process"
)

// The names of the rungs. Each completes the phrase "It was tried".
const (
	rungAlone      = "alone"
	rungConditions = "under the conditions of its recorded failures"
	rungFileOrder  = "after itself and after each test of its file"
	rungSuiteOrder = "after each test of its suite"
	rungZones      = "in other time zones and locales"
	rungCopies     = "beside copies of itself"
	rungPauses     = "with its processes paused"
	rungSeeds      = "with fixed seeds"
	rungClock      = "across midnight and a second's boundary"
	rungShuffle    = "with its package shuffled"
	rungRace       = "under the race detector"
	rungDelays     = "with injected delays"
)

// A visit is one stay on a rung. The ladder comes back to some rungs with more trials.
type visit struct {
	rung       string
	isPossible bool
	// causes are those for which changed code is searched again on this rung.
	causes []recipe.Cause
	climb  func(context.Context) error
}

// ladder lists the visits, cheapest and likeliest first.
func (s *searcher) ladder() []visit {
	can := s.tester.Abilities()
	canSeed := can.HashSeed || can.RandomSeed
	// A test that needs others before it already runs in an order of its own.
	canOrder := can.Order && len(s.control.After) == 0
	var (
		order       = []recipe.Cause{recipe.CauseOrder, recipe.CauseRepeat}
		environment = []recipe.Cause{recipe.CauseEnvironment}
		load        = []recipe.Cause{recipe.CauseLoad}
		seed        = []recipe.Cause{recipe.CauseSeed}
		timing      = []recipe.Cause{recipe.CauseTiming}
	)
	usesRace := s.Again == nil || s.Again.Race

	return []visit{
		{rungConditions, len(s.Conditions) > 0, environment, s.tryConditions},
		{rungFileOrder, canOrder, order, s.weaveFileBriefly},
		{rungZones, true, environment, func(ctx context.Context) error { return s.tryEach(ctx, zones[:2]) }},
		{rungCopies, true, load, func(ctx context.Context) error { return s.tryCopies(ctx, 1) }},
		{rungPauses, process.CanPause, load, func(ctx context.Context) error { return s.tryPauses(ctx, 2) }},
		{rungSeeds, canSeed, seed, func(ctx context.Context) error { return s.trySeeds(ctx, 3) }},
		{rungClock, can.Clock, environment, func(ctx context.Context) error { return s.tryClock(ctx, 1, 2) }},
		{rungSuiteOrder, canOrder && can.Delays, order, s.weaveSuiteIfSequential},
		{rungRace, can.Race && usesRace, timing, func(ctx context.Context) error { return s.tryRace(ctx, 1) }},
		{rungDelays, can.Delays, timing, func(ctx context.Context) error { return s.sweepUpTo(ctx, firstSweepScore) }},
		{rungDelays, can.Delays, timing, s.strengthen},
		{rungCopies, true, load, s.pursueDeferred},

		{rungAlone, true, nil, func(ctx context.Context) error { return s.repeatAlone(ctx, 20) }},
		{rungZones, true, environment, func(ctx context.Context) error { return s.tryEach(ctx, zones[2:]) }},
		{rungSeeds, canSeed, seed, func(ctx context.Context) error { return s.trySeeds(ctx, 30) }},
		{rungClock, can.Clock, environment, func(ctx context.Context) error { return s.tryClock(ctx, 3, 8) }},
		{rungFileOrder, canOrder, order, s.weaveFileAgain},
		{rungSuiteOrder, canOrder, order, s.weaveSuite},
		{rungShuffle, can.Shuffle && canOrder, slices.Concat(order, seed), s.tryShuffles},
		{rungCopies, true, load, func(ctx context.Context) error { return s.tryCopies(ctx, 5) }},
		{rungPauses, process.CanPause, load, func(ctx context.Context) error { return s.tryPauses(ctx, 12) }},
		{rungRace, can.Race && usesRace, timing, func(ctx context.Context) error { return s.tryRace(ctx, 10) }},
		{rungDelays, can.Delays, timing, func(ctx context.Context) error { return s.sweepUpTo(ctx, lastSweepScore) }},
		{rungDelays, can.Delays, timing, s.strengthen},
		{rungCopies, true, load, s.pursueDeferred},

		{rungSeeds, canSeed, seed, s.tryRareSeeds},
		{rungAlone, true, nil, s.waitForRareFailure},
	}
}

// climb makes the visits in turn. It returns nil if it got to the top with no recipe.
func (s *searcher) climb(ctx context.Context) error {
	s.enter(rungAlone)
	if err := s.start(ctx); err != nil || !s.hasPassed {
		return err
	}

	for _, v := range s.ladder() {
		if err := s.measurePlain(ctx); err != nil {
			return err
		}
		suitsCause := s.Again == nil || slices.Contains(v.causes, s.Again.Cause)
		// No treatment can fail clearly more often than such a test does by itself, but a seed can be set against another.
		isOutdone := s.failsMostly() && v.rung != rungSeeds
		if !v.isPossible || !suitsCause || isOutdone {
			continue
		}
		s.enter(v.rung)
		if s.finding.Rungs[s.rung].Obstacle != "" {
			continue
		}

		err := v.climb(ctx)
		if errors.Is(err, errFound) || errors.Is(err, errOutOfBudget) || ctx.Err() != nil {
			return err
		}
		// A rung that does not work here, such as -race without a C compiler, must not cost the others.
		if err != nil {
			s.finding.Rungs[s.rung].Obstacle = obstacleOf(err)
		}
	}
	return nil
}

func (s *searcher) enter(name string) {
	s.doing = name
	s.rung = slices.IndexFunc(s.finding.Rungs, func(r Rung) bool { return r.Name == name })
	if s.rung < 0 {
		s.rung = len(s.finding.Rungs)
		s.finding.Rungs = append(s.finding.Rungs, Rung{Name: name})
	}
}

// start runs the test alone until it has passed. If it never does, it may need another test before it.
func (s *searcher) start(ctx context.Context) error {
	const failuresBeforeOrder, maxFailures = 8, 20
	var last outcome
	for s.plain.Passed == 0 && s.plain.Failed < maxFailures {
		var err error
		if last, err = s.tryPlain(ctx); err != nil {
			return err
		}
		if last.Outcome == trials.Void {
			return trials.WithOutput(fmt.Errorf("the test did not run: %s", last.Why), last.Stdout+last.Stderr)
		}

		if s.plain.Failed == failuresBeforeOrder && s.tester.Abilities().Order && s.Again == nil {
			if err := s.findWhatItNeeds(ctx, last); err != nil {
				return err
			}
			s.enter(rungAlone)
		}
	}
	return nil
}

// tryPlain makes a trial of the control. If nothing is sought yet, its failure is the flake.
func (s *searcher) tryPlain(ctx context.Context) (outcome, error) {
	o, err := s.try(ctx, recipe.Treatment{})
	if err != nil {
		return o, err
	}
	s.plain = s.plain.Plus(o.Tally())
	if !o.TimedOut && (s.plainTime == 0 || o.Elapsed() < s.plainTime) {
		s.plainTime = max(o.Elapsed(), time.Millisecond)
	}

	if o.hasFailed() && len(s.Sought) == 0 {
		s.seek(o.failure)
	}
	if lead := s.noteLead(recipe.Treatment{}, o); lead != nil {
		lead.isPursued = true
	}
	return o, nil
}

// seek makes a failure that came by itself the one that counts from now on.
func (s *searcher) seek(f recipe.Failure) {
	s.Sought = []recipe.Failure{f}
	s.finding.ByItself = &f
	var alike []*Lead
	for _, l := range s.leads {
		if f.IsLike(l.Recipe.Failure) {
			alike = append(alike, l)
		} else {
			s.unlike = append(s.unlike, l)
		}
	}
	s.leads = alike
}

func (s *searcher) repeatAlone(ctx context.Context, times int) error {
	for range times {
		if _, err := s.tryPlain(ctx); err != nil {
			return err
		}
	}
	return nil
}

// waitForRareFailure repeats a test that has not failed at all, for as long as that is cheap.
func (s *searcher) waitForRareFailure(ctx context.Context) error {
	const maxTrials, maxTime = 300, 30 * time.Second
	times := min(maxTrials, int(maxTime/max(time.Millisecond, s.plainTime)), s.Trials-s.finding.Trials)
	for i := 0; i < times && len(s.leads) == 0 && s.timeLeft() > 2*s.plainTime; i++ {
		if _, err := s.tryPlain(ctx); err != nil {
			return err
		}
	}
	return nil
}

// tryEach gives each treatment a trial, and pursues any that fails.
func (s *searcher) tryEach(ctx context.Context, treatments []recipe.Treatment) error {
	for _, t := range treatments {
		o, err := s.try(ctx, t)
		if err != nil {
			return err
		}
		if lead := s.noteLead(t, o); lead != nil && !s.shouldDefer(lead) {
			if err := s.pursue(ctx, lead); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *searcher) tryConditions(ctx context.Context) error {
	const trialsEach = 3
	can := s.tester.Abilities()
	possible := slices.DeleteFunc(slices.Clone(s.Conditions), func(t recipe.Treatment) bool { return t.Race && !can.Race })
	return s.tryEach(ctx, slices.Repeat(possible, trialsEach))
}

// zones are far apart, so that at any hour the date differs from UTC's in one of the first two. Others have odd offsets and
// summer time. The locales change the decimal mark, the order of letters, and the case of "i".
var zones = []recipe.Treatment{
	{Env: map[string]string{"TZ": "Pacific/Kiritimati", "LC_ALL": "tr_TR.UTF-8"}},
	{Env: map[string]string{"TZ": "Etc/GMT+12", "LC_ALL": "C"}},
	{Env: map[string]string{"TZ": "Asia/Kathmandu", "LC_ALL": "de_DE.UTF-8"}},
	{Env: map[string]string{"TZ": "America/St_Johns", "LC_ALL": "sv_SE.UTF-8"}},
	{Env: map[string]string{"TZ": "Australia/Lord_Howe", "LC_ALL": "en_US.UTF-8"}},
	{Env: map[string]string{"TZ": "UTC", "LC_ALL": "C.UTF-8"}},
}

func (s *searcher) tryCopies(ctx context.Context, times int) error {
	const copies = 4
	return s.tryEach(ctx, slices.Repeat([]recipe.Treatment{{Copies: copies}}, times))
}

// tryPauses spreads about as many pauses over a slow test as over a quick one.
func (s *searcher) tryPauses(ctx context.Context, times int) error {
	const pausesInATrial = 20
	every := min(time.Second, max(time.Millisecond, s.plainTime/pausesInATrial)).Round(time.Millisecond)
	lengths := []time.Duration{150 * time.Millisecond, 30 * time.Millisecond, 5 * time.Millisecond}

	var treatments []recipe.Treatment
	for i := range times {
		treatments = append(treatments, recipe.Treatment{Pauses: recipe.Pauses{For: lengths[i%len(lengths)], Every: every}})
	}
	return s.tryEach(ctx, treatments)
}

// tryClock lets midnight pass after each of some readings. Midnight is a second's boundary too, and shrinking tells them apart.
func (s *searcher) tryClock(ctx context.Context, first, last int) error {
	seen, err := s.surveyed(ctx)
	if err != nil {
		return err
	}
	var treatments []recipe.Treatment
	for reading := first; reading <= min(last, seen.ClockReadings); reading++ {
		treatments = append(treatments, recipe.Treatment{Clock: recipe.Clock{Crosses: recipe.Midnight, AfterReading: reading}})
	}
	return s.tryEach(ctx, treatments)
}

func (s *searcher) tryRace(ctx context.Context, times int) error {
	return s.tryEach(ctx, slices.Repeat([]recipe.Treatment{{Race: true}}, times))
}

// surveyed returns the test's sites and its uses of the clock and of randomness. It makes the survey only once.
func (s *searcher) surveyed(ctx context.Context) (*adapter.Observation, error) {
	const maxTries = 3
	if s.survey != nil {
		return s.survey, nil
	}
	defer s.enter(s.finding.Rungs[s.rung].Name)
	s.enter(rungAlone)

	for try := 1; s.survey == nil; try++ {
		o, err := s.tryPlan(ctx, adapter.Plan{Treatment: s.control, Surveys: true}, 2*s.timeoutFor(s.control))
		if err != nil {
			return nil, err
		}
		if o.Outcome == trials.Void {
			return nil, errors.New("the test did not run while it was watched: " + o.Why)
		}
		// A test that fails may not get to all its sites.
		if !o.hasFailed() || try == maxTries {
			s.survey = &o.Seen
			s.finding.Sites = len(o.Seen.Sites)
		}
	}
	return s.survey, nil
}
