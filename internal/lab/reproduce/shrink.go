package reproduce

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/flakeodds/flakeodds/internal/lab/recipe"
)

// delayScale holds the lengths to which a delay is shrunk.
var delayScale = milliseconds(1, 2, 5, 10, 25, 50, 100, 200, 300, 500, 1000, 2000, 3000, 5000, 10000, 20000)

func milliseconds(counts ...int) []time.Duration {
	var all []time.Duration
	for _, count := range counts {
		all = append(all, time.Duration(count)*time.Millisecond)
	}
	return all
}

// shrinkAndConfirm makes a lead as small as it can be, and confirms it. If the smallest form fails too seldom, larger ones are tried.
func (s *searcher) shrinkAndConfirm(ctx context.Context, l *Lead) error {
	defer func(was string) { s.doing = was }(s.doing)
	s.doing = "shrinking what made it fail"
	whole := l.Recipe.Treatment
	stillFails := func(t recipe.Treatment) (bool, error) { return s.keepsFailing(ctx, t, l.Recipe.Failure) }

	reduced, err := dropParts(whole, stillFails)
	smallest := reduced
	if err == nil {
		smallest, err = shortenDelays(reduced, stillFails)
	}
	// What has been shrunk so far is worth its confirmation, even if the budget is spent.
	if err != nil && !errors.Is(err, errOutOfBudget) {
		return err
	}

	if err := s.checkClockMayMove(ctx, smallest, l); err != nil {
		return err
	}

	candidates := []recipe.Treatment{smallest}
	if longer := nextOnScale(smallest.LongestDelay()); longer < reduced.LongestDelay() {
		candidates = append(candidates, withDelay(reduced, longer))
	}
	for _, t := range []recipe.Treatment{reduced, whole} {
		if !isSame(t, candidates[len(candidates)-1]) {
			candidates = append(candidates, t)
		}
	}
	for i, t := range candidates {
		// A delay at the very edge of the margin would fail less often on another machine, so the next one is better.
		misses := maxMisses
		if i == 0 && smallest.LongestDelay() < reduced.LongestDelay() {
			misses = 0
		}
		if err := s.confirm(ctx, s.leadFor(t, l), misses); err != nil {
			return err
		}
	}
	return nil
}

// errClockMoved ends the clock's rung. It completes the phrase "and then".
var errClockMoved = errors.New("it was seen to fail whenever its clock is moved, as a test does that reads the times of files, so midnight is not to blame")

// checkClockMayMove drops a lead that blames midnight, if the test fails as well at an ordinary time of another day.
// Only the test's own clock is moved, and it then disagrees with the file system and with other processes.
func (s *searcher) checkClockMayMove(ctx context.Context, t recipe.Treatment, l *Lead) error {
	if t.Clock.Crosses != recipe.Midnight {
		return nil
	}
	t.Clock.Crosses = recipe.FarSecond
	fails, err := s.keepsFailing(ctx, t, l.Recipe.Failure)
	if err != nil || !fails {
		return err
	}
	s.leads = slices.DeleteFunc(s.leads, func(other *Lead) bool { return other.Recipe.Clock.Crosses == recipe.Midnight })
	return errClockMoved
}

// keepsFailing reports whether a treatment gives a failure several times in a row.
func (s *searcher) keepsFailing(ctx context.Context, t recipe.Treatment, f recipe.Failure) (bool, error) {
	times := s.streak()
	// Only timing is a matter of chance, unless the test also fails by itself.
	if len(t.Delays) == 0 && s.plain.Failed == 0 {
		times = 2
	}
	for range times {
		o, err := s.try(ctx, t)
		if err != nil || !o.isLike(f) {
			return false, err
		}
	}
	return true, nil
}

// dropParts leaves out whatever a treatment fails without. With an error, it returns how far it got.
func dropParts(t recipe.Treatment, stillFails func(recipe.Treatment) (bool, error)) (recipe.Treatment, error) {
	for _, simplify := range simplifications(t) {
		simpler := simplify(t)
		if isSame(simpler, t) || isSame(simpler, recipe.Treatment{}) {
			continue
		}
		fails, err := stillFails(simpler)
		if err != nil {
			return t, err
		}
		if fails {
			t = simpler
		}
	}

	var err error
	t.Delays, err = shrinkList(t.Delays, func(delays []recipe.Delay) (bool, error) {
		fewer := t
		fewer.Delays = delays
		return stillFails(fewer)
	})
	return t, err
}

// A simplification returns a treatment with one part left out or made milder.
type simplification func(recipe.Treatment) recipe.Treatment

func simplifications(t recipe.Treatment) []simplification {
	change := func(edit func(*recipe.Treatment)) simplification {
		return func(t recipe.Treatment) recipe.Treatment {
			t.Env = maps.Clone(t.Env)
			edit(&t)
			if len(t.Env) == 0 {
				t.Env = nil
			}
			return t
		}
	}

	var all []simplification
	for _, name := range slices.Sorted(maps.Keys(t.Env)) {
		all = append(all, change(func(t *recipe.Treatment) { delete(t.Env, name) }))
	}
	if t.Clock.Crosses == recipe.Midnight {
		all = append(all, change(func(t *recipe.Treatment) { t.Clock.Crosses = recipe.Second }))
	}
	return append(all,
		change(func(t *recipe.Treatment) { t.RandomSeed = 0 }),
		change(func(t *recipe.Treatment) { t.Race = false }),
		change(func(t *recipe.Treatment) { t.Gap = 0 }),
		change(func(t *recipe.Treatment) { t.Copies = 0 }),
	)
}

// shrinkList returns a part of a list that still has some effect, and from which no half can be left out.
// The whole list must have the effect. With an error, it returns how far it got.
func shrinkList[T recipe.Delay | recipe.Test](items []T, hasEffect func([]T) (bool, error)) ([]T, error) {
	if len(items) <= 1 {
		return items, nil
	}
	first := items[:len(items)/2]
	second := items[len(items)/2:]
	for _, half := range [][]T{second, first} {
		isEnough, err := hasEffect(half)
		if err != nil {
			return items, err
		}
		if isEnough {
			return shrinkList(half, hasEffect)
		}
	}

	// Each half holds something that is needed, so each is shrunk beside the other.
	first, err := shrinkList(first, func(part []T) (bool, error) { return hasEffect(slices.Concat(part, second)) })
	if err == nil {
		second, err = shrinkList(second, func(part []T) (bool, error) { return hasEffect(slices.Concat(first, part)) })
	}
	return slices.Concat(first, second), err
}

// shortenDelays bisects the scale for the shortest delay under which a treatment still fails.
func shortenDelays(t recipe.Treatment, stillFails func(recipe.Treatment) (bool, error)) (recipe.Treatment, error) {
	shorter := slices.DeleteFunc(slices.Clone(delayScale), func(d time.Duration) bool { return d >= t.LongestDelay() })
	whole := t
	for len(shorter) > 0 {
		middle := (len(shorter) - 1) / 2
		candidate := withDelay(whole, shorter[middle])
		fails, err := stillFails(candidate)
		if err != nil {
			return t, err
		}

		if fails {
			t = candidate
			shorter = shorter[:middle]
		} else {
			shorter = shorter[middle+1:]
		}
	}
	return t, nil
}

// withDelay scales a treatment's delays so that the longest has some length. They keep their proportions.
func withDelay(t recipe.Treatment, longest time.Duration) recipe.Treatment {
	factor := float64(longest) / float64(t.LongestDelay())
	t.Delays = slices.Clone(t.Delays)
	for i, d := range t.Delays {
		t.Delays[i].By = max(time.Millisecond, time.Duration(float64(d.By)*factor).Round(time.Millisecond))
	}
	return t
}

// nextOnScale returns the first length of the scale that is above a delay, or else its last.
func nextOnScale(delay time.Duration) time.Duration {
	at, _ := slices.BinarySearch(delayScale, delay+1)
	return delayScale[min(at, len(delayScale)-1)]
}
