package reproduce

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/lab/provoke/adapter"
	"github.com/flakeodds/flakeodds/internal/lab/recipe"
	"github.com/flakeodds/flakeodds/internal/stats"
)

const (
	// confirmations is how many fresh trials confirm a recipe. As many plain ones run beside them.
	confirmations = 20
	// confirmationsAgain is enough for changed code, where the recipe only has to show that the failure is still there.
	confirmationsAgain = 8
	// maxMisses is how often a recipe may pass in its confirmation and still end the search.
	maxMisses = 2
	// maxWeakMisses is how often any recipe may pass. With more, it cannot fail clearly more often than the plain test.
	maxWeakMisses = 13
	// maxEarlyMisses is how often it may pass before its second failure, since a confirmation comes on top of the budget.
	maxEarlyMisses = 7
	// maxLuck is the highest chance that the plain arm fails so much less often by luck. It is low since many leads are tried.
	maxLuck = 0.01
)

func isSame(a, b recipe.Treatment) bool { return reflect.DeepEqual(a, b) }

// leadFor returns the lead of a treatment that fails as another lead does, and adds it if it is new.
func (s *searcher) leadFor(t recipe.Treatment, like *Lead) *Lead {
	at := slices.IndexFunc(s.leads, func(l *Lead) bool {
		return isSame(l.Recipe.Treatment, t) && l.Recipe.Failure.IsLike(like.Recipe.Failure)
	})
	if at >= 0 {
		return s.leads[at]
	}
	lead := &Lead{Recipe: s.recipeOf(t, like.Recipe.Failure), hasHung: like.hasHung, isPursued: true}
	s.leads = append(s.leads, lead)
	return lead
}

// confirmStrong ends the search with errFound if a lead nearly always fails. It gives up as soon as that cannot be so.
func (s *searcher) confirmStrong(ctx context.Context, l *Lead) error {
	return s.confirm(ctx, l, maxMisses)
}

// confirmBestLead settles for a lead that fails only some of the time, or else for the plain test, once nothing better can come.
func (s *searcher) confirmBestLead(ctx context.Context) error {
	const maxTried = 2
	var tried []*Lead
	for range maxTried {
		best := s.bestLead(func(l *Lead) bool { return !l.isPlain() && !slices.Contains(tried, l) })
		if best == nil {
			break
		}
		tried = append(tried, best)
		if err := s.confirm(ctx, best, maxWeakMisses); err != nil {
			return err
		}
	}

	if plain := s.bestLead((*Lead).isPlain); plain != nil && plain.Tally.Failed*confirmations >= plain.Tally.Trials() {
		if err := s.confirmPlain(ctx, plain); err != nil {
			return err
		}
	}
	return s.confirmOtherFailure(ctx)
}

// confirmOtherFailure settles for a recipe of another failure than the one that came by itself.
// A test can have two flakes, and with nothing on record either may be the one that the user saw.
func (s *searcher) confirmOtherFailure(ctx context.Context) error {
	const maxTried = 4
	if s.finding.ByItself == nil {
		return nil
	}
	// A longer delay is likelier to fail every time, and there is no budget left to shorten it.
	leads := slices.DeleteFunc(slices.Clone(s.unlike), (*Lead).isPlain)
	slices.SortStableFunc(leads, func(a, b *Lead) int { return cmp.Compare(b.Recipe.LongestDelay(), a.Recipe.LongestDelay()) })
	for _, l := range leads[:min(len(leads), maxTried)] {
		if err := s.confirmStrong(ctx, l); err != nil {
			return err
		}
	}
	return nil
}

// confirm makes fresh trials of a lead and of the control in turn. It returns errFound if the lead fails clearly more often.
func (s *searcher) confirm(ctx context.Context, l *Lead, missesAllowed int) error {
	const blockSize = 5
	if err := s.findPassingSeed(ctx, l); err != nil && !errors.Is(err, errOutOfBudget) {
		return err
	}
	wanted, done := s.startConfirming()
	defer done()
	searched := s.finding.Trials

	var with, without analyzer.Tally
	isHopeless := func() bool { return with.Passed > missesAllowed || with.Passed > maxEarlyMisses && with.Failed <= 1 }
	for with.Trials() < wanted && !isHopeless() {
		s.doing = fmt.Sprintf("confirming, %d/%d failed", with.Failed, with.Trials())
		treated, err := s.tryPlan(ctx, adapter.Plan{Treatment: s.treatmentOf(l)}, s.timeoutFor(s.treatmentOf(l)))
		if err != nil {
			return err
		}
		l.add(treated)
		with = with.Plus(tallyOf(treated.isLike(l.Recipe.Failure)))

		// The arms take turns in short blocks, so that a lead which is given up early costs few plain trials.
		endsBlock := with.Trials()%blockSize == 0 || with.Trials() == wanted
		for endsBlock && !isHopeless() && without.Trials() < with.Trials() {
			plain, err := s.tryControl(ctx, l)
			if err != nil {
				return err
			}
			without = without.Plus(tallyOf(plain.hasFailed()))
		}
	}

	// A test that often fails by itself needs a longer plain arm to show the difference.
	isClear := func() bool { return s.isClearlyMore(l, with, without) }
	if with.Trials() == wanted && with.Passed == 0 && !isClear() && !s.failsMostly() {
		for without.Trials() < 3*wanted {
			plain, err := s.tryControl(ctx, l)
			if err != nil {
				return err
			}
			without = without.Plus(tallyOf(plain.hasFailed()))
		}
	}
	if isHopeless() || !isClear() {
		return nil
	}
	return s.accept(l, with, without, searched)
}

// isClearlyMore reports whether a lead fails more often than its control. The plain arm may have been lucky,
// so the search's other plain trials must agree.
func (s *searcher) isClearlyMore(l *Lead, with, without analyzer.Tally) bool {
	exceeds := func(other analyzer.Tally) bool {
		return stats.Fisher(with.Failed, with.Trials(), other.Failed, other.Trials()) <= maxLuck
	}
	return exceeds(without) && (l.hasOwnControl() || exceeds(s.plain))
}

// hasOwnControl reports whether the arm that should pass is something other than the plain test.
func (l *Lead) hasOwnControl() bool { return l.failsAlone() || l.Recipe.PassesWithSeed != 0 }

// tryControl makes a trial of the arm that should pass.
func (s *searcher) tryControl(ctx context.Context, l *Lead) (outcome, error) {
	if l.hasOwnControl() {
		return s.try(ctx, l.Recipe.Control())
	}
	// A plain failure of another kind must not change what is sought in the midst of a confirmation, so it is only counted.
	o, err := s.try(ctx, recipe.Treatment{})
	s.plain = s.plain.Plus(o.Tally())
	if len(s.Sought) == 0 && o.isLike(l.Recipe.Failure) {
		s.seek(o.failure)
	}
	if plain := s.bestLead((*Lead).isPlain); plain != nil || s.isSought(o.failure) {
		s.noteLead(recipe.Treatment{}, o)
	}
	return o, err
}

// failsAlone reports whether the lead is that the test runs without the tests that it needs.
func (l *Lead) failsAlone() bool {
	return l.Recipe.Cause == recipe.CauseOrder && len(l.Recipe.After) == 0
}

// treatmentOf returns all that is done to a trial of a lead.
func (s *searcher) treatmentOf(l *Lead) recipe.Treatment { return s.onControl(l.Recipe.Treatment) }

// confirmPlain accepts the test as it is, if it fails often enough for a proof of a few dozen trials.
func (s *searcher) confirmPlain(ctx context.Context, l *Lead) error {
	const minFailures = 2
	wanted, done := s.startConfirming()
	defer done()
	searched := s.finding.Trials

	var with analyzer.Tally
	for with.Trials() < wanted {
		s.doing = fmt.Sprintf("confirming, %d/%d failed", with.Failed, with.Trials())
		o, err := s.try(ctx, recipe.Treatment{})
		if err != nil {
			return err
		}
		l.add(o)
		with = with.Plus(tallyOf(o.isLike(l.Recipe.Failure)))
	}

	if with.Failed < minFailures {
		return nil
	}
	return s.accept(l, with, analyzer.Tally{}, searched)
}

// startConfirming lifts the budget until done is called, and returns how many trials a confirmation takes.
func (s *searcher) startConfirming() (wanted int, done func()) {
	wasDoing := s.doing
	s.isConfirming = true
	done = func() {
		s.isConfirming = false
		s.doing = wasDoing
	}
	if s.Again != nil {
		return confirmationsAgain, done
	}
	return confirmations, done
}

// accept makes a lead the search's recipe, and returns errFound.
func (s *searcher) accept(l *Lead, with, without analyzer.Tally, searched int) error {
	found := l.Recipe
	found.Treatment = s.treatmentOf(l)
	if s.Again == nil {
		found.Failure.WasSeen = s.isSought(found.Failure)
	}
	if l.hasHung {
		found.Timeout = s.timeoutFor(found.Treatment)
	}

	s.finding.Recipe = &found
	s.finding.With = with
	s.finding.Without = without
	s.finding.Trials = searched
	return errFound
}

func tallyOf(hasFailed bool) analyzer.Tally {
	if hasFailed {
		return analyzer.Tally{Failed: 1}
	}
	return analyzer.Tally{Passed: 1}
}
