package reproduce

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/ingest/failure"
	"github.com/flakeodds/flakeodds/internal/lab/provoke/adapter"
	"github.com/flakeodds/flakeodds/internal/lab/recipe"
	"github.com/flakeodds/flakeodds/internal/lab/trials"
	"github.com/flakeodds/flakeodds/internal/runner"
)

// othersAt lists the other tests of a reach. For the suite it returns none if the file has them all.
func (s *searcher) othersAt(ctx context.Context, reach runner.Reach) ([]recipe.Test, error) {
	near, err := s.tester.Others(ctx, runner.ReachFile)
	if err != nil || reach == runner.ReachFile {
		return s.usable(near), err
	}
	all, err := s.tester.Others(ctx, reach)
	if err != nil || len(all) <= len(near) {
		return nil, err
	}
	return s.usable(all), nil
}

// usable leaves out the tests that hang or crash, since they would hide all that come after them.
func (s *searcher) usable(tests []recipe.Test) []recipe.Test {
	return slices.DeleteFunc(slices.Clone(tests), func(t recipe.Test) bool { return s.endsRuns[t.ID()] })
}

// tryAfter runs the test after some others. If one of those ends the run, it tries again without that one.
// It returns the tests of its last run.
func (s *searcher) tryAfter(ctx context.Context, tests []recipe.Test) (outcome, []recipe.Test, error) {
	const maxRuns = 3
	for run := 1; ; run++ {
		tests = s.usable(tests)
		o, err := s.try(ctx, recipe.Treatment{After: tests})
		if err != nil || run == maxRuns || s.firstOwnFailure(o) >= 0 {
			return o, tests, err
		}
		culprit, wasEnded := s.whoEnded(o, tests)
		if !wasEnded {
			return o, tests, nil
		}
		s.endsRuns[culprit.ID()] = true
	}
}

// whoEnded returns the other test in which a run crashed or hung, if one did.
func (s *searcher) whoEnded(o outcome, planned []recipe.Test) (recipe.Test, bool) {
	tries := o.Seen.Tries
	if o.Exit == 0 || len(tries) == 0 || len(tries) > len(planned) {
		return recipe.Test{}, false
	}
	culprit := s.tester.Test()
	if len(tries) < len(planned) {
		culprit = planned[len(tries)]
	}
	if last := tries[len(tries)-1]; last.Status == runner.StatusFailed && s.tester.Abilities().Shuffle {
		// Go's output shows which test was running.
		culprit = last.Test
		tries = tries[:len(tries)-1]
	}

	var accounted time.Duration
	for _, try := range tries {
		accounted += try.Took
	}
	wasOnlySlow := o.TimedOut && accounted > o.Elapsed()/2
	return culprit, !wasOnlySlow && !culprit.Is(s.tester.Test())
}

// weaveSuiteIfSequential gives the suite an early turn if the test has no site, since then only other tests can upset it.
func (s *searcher) weaveSuiteIfSequential(ctx context.Context) error {
	// A survey that fails is the concern of the delays' rung.
	if seen, _ := s.surveyed(ctx); seen == nil || len(seen.Sites) > 0 {
		return nil
	}
	return s.weaveSuite(ctx)
}

// weaveFileBriefly leaves a slow file for later, since the rungs above it are then cheaper.
func (s *searcher) weaveFileBriefly(ctx context.Context) error {
	const brief = 15 * time.Second
	return s.weave(ctx, runner.ReachFile, brief)
}

func (s *searcher) weaveFileAgain(ctx context.Context) error {
	return s.weave(ctx, runner.ReachFile, 0)
}

func (s *searcher) weaveSuite(ctx context.Context) error { return s.weave(ctx, runner.ReachSuite, 0) }

// weave runs the test twice, and then again after each of the others. What ran just before its first failure is the suspect.
// A limit above 0 cuts the run short, and leaves the reach for a later visit.
func (s *searcher) weave(ctx context.Context, reach runner.Reach, limit time.Duration) error {
	if s.hasWoven[reach] {
		return nil
	}
	others, err := s.othersAt(ctx, reach)
	if err != nil || len(others) == 0 && reach == runner.ReachSuite {
		return err
	}
	s.maxTimeForOthers = limit
	o, _, err := s.tryAfter(ctx, s.woven(others, reach))
	s.maxTimeForOthers = 0
	if err != nil {
		return err
	}
	s.hasWoven[reach] = true

	if failedAt := s.firstOwnFailure(o); failedAt >= 0 {
		return s.blame(ctx, o.Seen.Tries, failedAt, others)
	}
	switch {
	case o.TimedOut && limit > 0:
		s.hasWoven[reach] = false
		return nil
	case o.TimedOut:
		return fmt.Errorf("the other tests did not end within %s", o.Elapsed().Round(time.Second))
	case o.Outcome == trials.Void && (!o.MissedTreatment || len(o.Seen.Tries) < len(others)/2):
		return errors.New(o.Why)
	case o.hasFailed():
		// The process crashed, or the runner could not say which run failed.
		return s.blameList(ctx, others)
	default:
		return nil
	}
}

// woven puts the test between the others, or in a suite between their files, since some runners load a file anew for each turn.
// A slow test gets fewer turns, so that its own runs take only seconds in all.
func (s *searcher) woven(others []recipe.Test, reach runner.Reach) []recipe.Test {
	const maxOwnTime, minTurns = 5 * time.Second, 4
	test := s.tester.Test()
	turns := max(minTurns, int(maxOwnTime/max(time.Millisecond, s.ownTime*time.Duration(s.cases))))

	sequence := []recipe.Test{test, test}
	sinceTurn := 0
	for i, other := range others {
		isBoundary := i > 0 && (reach == runner.ReachFile || other.File != others[i-1].File)
		if isBoundary && sinceTurn > len(others)/turns {
			sequence = append(sequence, test)
			sinceTurn = 0
		}
		sequence = append(sequence, other)
		sinceTurn++
	}
	if len(others) == 0 {
		return sequence[:1]
	}
	return sequence
}

// firstOwnFailure returns the index of the first try in which the test failed in a way that counts, or -1.
func (s *searcher) firstOwnFailure(o outcome) int {
	isOwnFailure := func(try adapter.Try) bool { return try.IsOf(s.tester.Test()) && try.Status == runner.StatusFailed }
	counts := func(try adapter.Try) bool { return isOwnFailure(try) && s.counts(s.failureOf(try)) }
	if at := slices.IndexFunc(o.Seen.Tries, counts); at >= 0 {
		return at
	}
	// A failure of another kind, as on its own repeat, may hide the one that is sought.
	return slices.IndexFunc(o.Seen.Tries, isOwnFailure)
}

func (s *searcher) failureOf(try adapter.Try) recipe.Failure {
	return recipe.FailureOf(failure.Describe("", "", try.Failure), s.tester.Test().File, s.read)
}

// blame looks for the cause of a failure among the tries before it. If there are none, merely loading the others may do the harm.
func (s *searcher) blame(ctx context.Context, tries []adapter.Try, failedAt int, others []recipe.Test) error {
	test := s.tester.Test()
	var all, recent []recipe.Test
	ownRuns := 0
	for i, try := range tries[:failedAt] {
		switch {
		case try.Test.Is(test):
			ownRuns++
		case try.IsOf(test):
			// The cases of a parametrized test run together, so they count as one run.
			ownRuns = max(ownRuns, 1)
		case try.Status != runner.StatusSkipped:
			if i > 0 && tries[i-1].IsOf(test) {
				recent = nil
			}
			all = append(all, try.Test)
			recent = append(recent, try.Test)
		}
	}

	// A failure with nothing before it is most likely one that comes by itself.
	if failedAt == 0 {
		s.falseLeads += 2
		if err := s.measurePlain(ctx); err != nil || s.plain.Failed > 0 {
			return err
		}
	}
	if err := s.blameList(ctx, recent); err != nil {
		return err
	}
	if len(all) == 0 && ownRuns == 0 {
		all = others
	}
	if len(all) > len(recent) {
		if err := s.blameList(ctx, all); err != nil {
			return err
		}
	}
	if ownRuns > 0 {
		return s.blameRepeat(ctx, ownRuns)
	}
	return nil
}

// blameList shrinks a list of tests after which the test fails, and confirms what is left.
func (s *searcher) blameList(ctx context.Context, tests []recipe.Test) error {
	lead, err := s.leadAfter(ctx, tests)
	if err != nil || lead == nil {
		return err
	}
	return s.confirmOrder(ctx, lead)
}

// leadAfter runs the test after some others, and returns the lead if it failed.
func (s *searcher) leadAfter(ctx context.Context, tests []recipe.Test) (*Lead, error) {
	if len(tests) == 0 {
		return nil, nil
	}
	o, tests, err := s.tryAfter(ctx, tests)
	if err != nil || o.TimedOut || len(tests) == 0 {
		return nil, err
	}
	lead := s.noteLead(recipe.Treatment{After: tests}, o)
	if lead != nil {
		lead.isPursued = true
	}
	return lead, nil
}

func (s *searcher) confirmOrder(ctx context.Context, l *Lead) error {
	// Shrinking a long list on the strength of one failure would waste many runs on a test that fails by itself.
	if len(l.Recipe.After) > 1 && s.plain.Failed > 0 {
		if again, err := s.keepsFailing(ctx, l.Recipe.Treatment, l.Recipe.Failure); err != nil || !again {
			return err
		}
	}

	needed, err := shrinkList(l.Recipe.After, func(part []recipe.Test) (bool, error) {
		o, err := s.try(ctx, recipe.Treatment{After: part})
		return o.isLike(l.Recipe.Failure), err
	})
	if err != nil {
		return err
	}
	return s.confirmStrong(ctx, s.leadFor(recipe.Treatment{After: needed}, l))
}

// blameRepeat checks whether the test fails after its own runs. Few suites run a test twice,
// so another test that does the same harm is the likelier cause of the flake, and is looked for first.
func (s *searcher) blameRepeat(ctx context.Context, runs int) error {
	const maxRuns = 10
	if runs > maxRuns {
		return nil
	}
	before := s.finding.Rungs[s.rung].Failed
	repeat, err := s.leadAfter(ctx, slices.Repeat([]recipe.Test{s.tester.Test()}, runs))
	if err != nil || s.finding.Rungs[s.rung].Failed == before {
		return err
	}

	err = s.eachOrder(ctx, func(others []recipe.Test) error { return s.blameList(ctx, others) })
	if repeat == nil || errors.Is(err, errFound) || ctx.Err() != nil {
		return err
	}
	return s.confirmStrong(ctx, repeat)
}

// eachOrder calls try with the other tests in several orders, until it returns an error.
// One test may undo what another has done, so the usual order is not enough.
func (s *searcher) eachOrder(ctx context.Context, try func([]recipe.Test) error) error {
	const shuffles = 3
	started := time.Now()
	for _, reach := range []runner.Reach{runner.ReachFile, runner.ReachSuite} {
		others, err := s.othersAt(ctx, reach)
		if err != nil {
			return err
		}

		var tried [][]recipe.Test
		for i := range 2 + shuffles {
			order := slices.Clone(others)
			if i == 1 {
				slices.Reverse(order)
			} else if i > 1 {
				s.random.Shuffle(len(order), func(a, b int) { order[a], order[b] = order[b], order[a] })
			}
			if slices.ContainsFunc(tried, func(old []recipe.Test) bool { return slices.EqualFunc(old, order, recipe.Test.Is) }) {
				continue
			}
			// The other rungs must keep most of the time.
			if time.Since(started) > s.timeLeft()/3 {
				return nil
			}
			tried = append(tried, order)
			if err := try(order); err != nil {
				return err
			}
		}
	}
	return nil
}

// errPasses ends the search for an order in which a test passes.
var errPasses = errors.New("the test passes")

// findWhatItNeeds looks for the tests after which a test passes that fails alone. If failing alone
// is the flake that is sought, that is the recipe. Otherwise the search goes on with those tests before it.
func (s *searcher) findWhatItNeeds(ctx context.Context, alone outcome) error {
	s.enter(rungFileOrder)
	passesAfter := func(tests []recipe.Test) (bool, error) {
		o, _, err := s.tryAfter(ctx, tests)
		last := len(o.Seen.Tries) - 1
		// Another test that skips itself makes the trial void, though this one has passed.
		passedLast := last >= 0 && o.Seen.Tries[last].IsOf(s.tester.Test()) && o.Seen.Tries[last].Status == runner.StatusPassed
		return !o.hasFailed() && passedLast, err
	}

	var needed []recipe.Test
	err := s.eachOrder(ctx, func(others []recipe.Test) error {
		if len(others) == 0 {
			return nil
		}
		passes, err := passesAfter(others)
		if err != nil || !passes {
			return err
		}
		needed = s.usable(others)
		return errPasses
	})
	if errors.Is(err, errOutOfBudget) || ctx.Err() != nil {
		return err
	}
	if needed == nil {
		return nil
	}

	if needed, err = shrinkList(needed, passesAfter); err != nil {
		return err
	}

	if !s.counts(alone.failure) {
		s.control.After = needed
		s.plain = analyzer.Tally{}
		s.plainTime = 0
		return nil
	}
	lead := &Lead{Recipe: s.recipeOf(recipe.Treatment{}, alone.failure), isPursued: true}
	lead.Recipe.Cause = recipe.CauseOrder
	lead.Recipe.PassesAfter = needed
	return s.confirmStrong(ctx, lead)
}

// tryShuffles finds what a weave cannot: two tests that do harm only together, or tests that run in parallel with this one.
func (s *searcher) tryShuffles(ctx context.Context) error {
	others, err := s.othersAt(ctx, runner.ReachFile)
	if err != nil || len(others) == 0 {
		return err
	}
	shuffles := 5
	mustFinish := s.Again != nil && s.Again.Shuffle != 0
	if mustFinish {
		shuffles = seedsPerSeed * seedNumber(s.Again.Treatment)
	}

	started := time.Now()
	for seed := 1; seed <= shuffles && (mustFinish || time.Since(started) < s.timeLeft()/4); seed++ {
		t := recipe.Treatment{Shuffle: seed}
		o, err := s.try(ctx, t)
		if err != nil {
			return err
		}
		failedAt := s.firstOwnFailure(o)
		if failedAt < 0 {
			continue
		}
		if err := s.blame(ctx, o.Seen.Tries, failedAt, nil); err != nil {
			return err
		}
		if lead := s.noteLead(t, o); lead != nil {
			if err := s.pursue(ctx, lead); err != nil {
				return err
			}
		}
	}
	return nil
}
