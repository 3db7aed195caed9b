package adapter

import (
	"context"

	"github.com/flakeodds/flakeodds/internal/lab/recipe"
	"github.com/flakeodds/flakeodds/internal/lab/trials"
	"github.com/flakeodds/flakeodds/internal/runner"
)

// Plain is the adapter of a runner into which nothing can be injected. It runs the test alone.
type Plain struct{ Subject }

// Abilities are none.
func (Plain) Abilities() Abilities { return Abilities{} }

// Variant runs the test as `flakeodds run` does.
func (p Plain) Variant(ctx context.Context, _ Plan) (trials.Variant, error) {
	return p.Target.Variant(ctx, p.In, runner.ReachTest)
}

// Others are none, since their order cannot be chosen.
func (Plain) Others(context.Context, runner.Reach) ([]recipe.Test, error) { return nil, nil }

// Complete has nothing to add.
func (Plain) Complete(Plan, trials.Trial, *Observation) {}
