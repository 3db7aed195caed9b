package reproduce

import (
	"context"
	"fmt"
	"strconv"

	"github.com/flakeodds/flakeodds/internal/lab/recipe"
	"github.com/flakeodds/flakeodds/internal/lab/trials"
)

const (
	// maxSeeds is how many seeds a test gets that draws random numbers. Every Python test has a hash seed, and gets maxHashSeeds.
	maxSeeds, maxHashSeeds = 250, 60
	// seedsPerSeed is how many seeds changed code must pass for each that the first search needed. A change can shift
	// which seeds fail, and with so many, an unchanged rate of failure goes unseen at most one time in twenty.
	seedsPerSeed = 19
)

// trySeeds goes on to the seed of some number. It fixes both kinds at once, and shrinking drops the one that does not matter.
func (s *searcher) trySeeds(ctx context.Context, last int) error {
	can := s.tester.Abilities()
	seen, err := s.surveyed(ctx)
	if err != nil {
		return err
	}
	usesRandom := can.RandomSeed && seen.UsesRandom
	if !usesRandom && !can.HashSeed {
		return nil
	}

	// If seeds are why a test mostly fails, one of the first few shows it.
	if s.failsMostly() {
		last = min(last, 5)
	}
	for s.seedsTried < last {
		s.seedsTried++
		s.doing = fmt.Sprintf("with seed %d of %d", s.seedsTried, last)
		var t recipe.Treatment
		if can.HashSeed {
			t.Env = map[string]string{recipe.HashSeedVariable: strconv.Itoa(s.seedsTried)}
		}
		if usesRandom {
			t.RandomSeed = s.seedsTried
		}
		if err := s.tryEach(ctx, []recipe.Treatment{t}); err != nil {
			return err
		}
	}
	return nil
}

// tryRareSeeds goes on for as long as there is a sign that seeds matter.
func (s *searcher) tryRareSeeds(ctx context.Context) error {
	seen, err := s.surveyed(ctx)
	switch {
	case err != nil:
		return err
	case s.Again != nil && (seen.UsesRandom || s.Again.RandomSeed == 0):
		return s.trySeeds(ctx, seedsPerSeed*seedNumber(s.Again.Treatment))
	case s.Again == nil && seen.UsesRandom:
		return s.trySeeds(ctx, maxSeeds)
	case s.Again == nil:
		return s.trySeeds(ctx, maxHashSeeds)
	default:
		return nil
	}
}

// seedNumber returns how many seeds a search tried until it found a treatment, since it tries them in order.
func seedNumber(t recipe.Treatment) int {
	const forOthers = 10
	hashSeed, _ := strconv.Atoi(t.Env[recipe.HashSeedVariable]) // Without one, it is 0.
	number := max(hashSeed, t.RandomSeed, t.Shuffle)
	// Such a seed comes from the history or from a person, and says nothing of how many fail.
	if number < 1 || number > maxSeeds {
		return forOthers
	}
	return number
}

// findPassingSeed gives a lead a seed for its plain arm, if so many seeds fail that the plain test is no contrast.
func (s *searcher) findPassingSeed(ctx context.Context, l *Lead) error {
	const maxTried = 40
	if l.Recipe.Cause != recipe.CauseSeed || l.Recipe.Shuffle != 0 || !s.failsOften() {
		return nil
	}
	for seed := 1; seed <= maxTried && l.Recipe.PassesWithSeed == 0; seed++ {
		candidate := l.Recipe
		candidate.PassesWithSeed = seed
		o, err := s.try(ctx, candidate.Control())
		if err != nil {
			return err
		}
		if o.Outcome == trials.Passed {
			l.Recipe.PassesWithSeed = seed
		}
	}
	return nil
}
