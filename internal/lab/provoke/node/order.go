package node

import (
	"context"
	"errors"

	"github.com/flakeodds/flakeodds/internal/lab/provoke/adapter"
	"github.com/flakeodds/flakeodds/internal/lab/recipe"
	"github.com/flakeodds/flakeodds/internal/runner"
)

// orderState is what is kept between trials that run other tests first.
type orderState struct{}

// canOrder reports whether the subject's runner can run tests in a chosen order.
func (a *Adapter) canOrder() bool { return false }

// Others returns the other tests that can run before the subject, in their usual order.
func (a *Adapter) Others(context.Context, runner.Reach) ([]recipe.Test, error) { return nil, nil }

// orderedLaunch returns the command that runs the plan's other tests, and then the subject.
func (a *Adapter) orderedLaunch(context.Context, adapter.Plan) (runner.Launch, error) {
	return runner.Launch{}, errors.ErrUnsupported
}
