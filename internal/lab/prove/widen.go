package prove

import (
	"context"

	"github.com/flakeodds/flakeodds/internal/runner"
)

// shouldWiden reports whether the base is now to try the test among others. That is so if it has never failed
// alone, or if the proof would end because it has never passed alone. The head's failure still ends any other proof.
func (p *proof) shouldWiden(next step) bool {
	if p.widener == nil || p.recipe != nil || p.reach != runner.ReachTest {
		return false
	}
	alone := p.series.Tally(base)
	if next == stop {
		return alone.Passed == 0 && p.newTest == nil && !p.widener.HasSearched(alone)
	}
	return p.widener.IsDue(alone, p.Trials)
}

// widen looks for the company in which the base both fails and passes. If there is one, the proof starts afresh in it.
func (p *proof) widen(ctx context.Context) error {
	alone := p.series.Tally(base)
	reach, err := p.widener.Search(ctx, alone, p.series.Elapsed(base), p.series.TimeLeft())
	if err != nil || reach == runner.ReachTest {
		return err
	}

	p.reach = reach
	p.passesAlone = alone.Passed > 0
	return p.restart(ctx)
}

// restart starts the proof afresh, with the variants that it has by now.
func (p *proof) restart(ctx context.Context) error {
	p.checks = checks{}
	variants, err := p.variants(ctx)
	if err != nil {
		return err
	}
	return p.series.Restart(variants)
}
