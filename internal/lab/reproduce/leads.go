package reproduce

import (
	"context"
	"math"
	"reflect"
	"slices"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/lab/recipe"
	"github.com/flakeodds/flakeodds/internal/stats"
)

// noteLead adds a trial to the leads. It returns the lead if the trial failed in a way that counts, and else nil.
func (s *searcher) noteLead(t recipe.Treatment, o outcome) *Lead {
	var matching *Lead
	for _, l := range s.leads {
		if !reflect.DeepEqual(l.Recipe.Treatment, t) {
			continue
		}
		l.add(o)
		if o.isLike(l.Recipe.Failure) {
			matching = l
		}
	}
	if matching != nil || !o.hasFailed() {
		return matching
	}

	lead := &Lead{Recipe: s.recipeOf(t, o.failure), Tally: o.Tally(), hasHung: o.TimedOut, rung: s.finding.Rungs[s.rung].Name}
	if lead.isPlain() {
		lead.Tally.Passed = s.plain.Passed
	}
	if !s.counts(o.failure) && !s.tripsNewCheck(t, o.failure) {
		s.unlike = append(s.unlike, lead)
		return nil
	}
	s.leads = append(s.leads, lead)
	return lead
}

func (s *searcher) recipeOf(t recipe.Treatment, f recipe.Failure) recipe.Recipe {
	f.WasSeen = s.isSought(f)
	if s.Again != nil {
		f.WasSeen = s.Again.Failure.WasSeen
	}
	test := s.tester.Test()
	return recipe.Recipe{Test: test, Cause: t.Cause(test), Treatment: t, PassesAfter: s.control.After, Failure: f}
}

func (l *Lead) add(o outcome) {
	if o.isLike(l.Recipe.Failure) {
		l.Tally.Failed++
	} else {
		l.Tally.Passed++
	}
}

func (l *Lead) isPlain() bool { return l.Recipe.Cause == recipe.CausePlain }

// shouldDefer reports whether a lead must wait until the delays have had their turn, since those can name a line.
// With nothing to compare with, many a sound test also fails beside its copies, or is slow enough to seem to hang.
func (s *searcher) shouldDefer(l *Lead) bool {
	if s.Again != nil || !s.tester.Abilities().Delays {
		return false
	}
	return l.Recipe.Pauses.For > 0 || len(s.Sought) == 0 && (l.Recipe.Copies > 1 || l.hasHung)
}

func (s *searcher) pursueDeferred(ctx context.Context) error {
	for _, lead := range slices.Clone(s.leads) {
		if !lead.isPursued {
			s.enter(lead.rung)
			if err := s.pursue(ctx, lead); err != nil {
				return err
			}
		}
	}
	return nil
}

// pursue tries a lead again. If it keeps failing, it is shrunk and confirmed.
func (s *searcher) pursue(ctx context.Context, l *Lead) error {
	l.isPursued = true
	for range s.streak() - 1 {
		o, err := s.try(ctx, l.Recipe.Treatment)
		if err != nil {
			return err
		}
		l.add(o)
		if !o.isLike(l.Recipe.Failure) {
			s.falseLeads++
			return s.measurePlain(ctx)
		}
	}
	return s.shrinkAndConfirm(ctx, l)
}

// measurePlain makes a few plain trials once there is a sign that the test fails by itself, to learn how often.
func (s *searcher) measurePlain(ctx context.Context) error {
	const toLook, toMeasure = 4, 12
	hasSign := func() bool { return s.plain.Failed > 0 || s.falseLeads > 1 && s.plain.Trials() < toLook }
	defer s.enter(s.finding.Rungs[s.rung].Name)
	s.enter(rungAlone)
	for hasSign() && s.plain.Trials() < toMeasure {
		if _, err := s.tryPlain(ctx); err != nil {
			return err
		}
	}
	return nil
}

// failsOften reports whether the test fails a third of the time by itself, and failsMostly whether it does three times in four.
func (s *searcher) failsOften() bool {
	return s.plain.Failed > 0 && 3*s.plain.Failed >= s.plain.Trials()
}
func (s *searcher) failsMostly() bool {
	return s.plain.Failed > 0 && 4*s.plain.Failed > 3*s.plain.Trials()
}

// streak returns how many failures in a row make a lead worth shrinking. A test that often fails by itself needs more.
func (s *searcher) streak() int {
	const shortest, longest, byChance = 3, 8, 0.02
	rate := float64(s.plain.Failed) / float64(s.plain.Trials()+1)
	return min(longest, max(shortest, stats.Streak(rate, byChance)))
}

// bestLead returns the lead that surely fails most often, of those that fit. It is nil if none does.
func (s *searcher) bestLead(fits func(*Lead) bool) *Lead {
	var best *Lead
	bestRate := math.Inf(-1)
	for _, l := range s.leads {
		if rate := lowestRate(l.Tally); fits(l) && rate > bestRate {
			best = l
			bestRate = rate
		}
	}
	return best
}

// lowestRate returns a rate that a tally makes likely at the least, so that 6/8 ranks above 1/1.
func lowestRate(t analyzer.Tally) float64 {
	const z = 1.5
	low, _ := stats.Wilson(float64(t.Failed), float64(t.Trials()), z)
	return low
}
