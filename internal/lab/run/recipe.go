package run

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/flakeodds/flakeodds/internal/lab/provoke"
	"github.com/flakeodds/flakeodds/internal/lab/target"
	"github.com/flakeodds/flakeodds/internal/lab/trials"
	"github.com/flakeodds/flakeodds/internal/runner"
)

const (
	// defaultRecipeTrials is the budget of a run under a recipe, which fails nearly always or never.
	defaultRecipeTrials = 20
	// maxMissedInARow ends a run whose test does not get to what the recipe asks for. It may take another path now and then.
	maxMissedInARow = 5

	whenItDoesNotFit = "to judge a fix, use `flakeodds prove --recipe`, or else search again with `flakeodds reproduce`"
)

// Provoked says under which recipe a run's trials were made.
type Provoked struct {
	File string `json:"file"`
	// When completes the phrase "it fails", and Where lists the same for programs. Their lines are the work tree's.
	When  string   `json:"when"`
	Where []string `json:"where"`
	// Unlike counts the failures that are not the recipe's own.
	Unlike int `json:"other_failures"`
	// Missed counts the passes that were left out, since a part of the recipe was not applied to them.
	Missed int `json:"missed"`
}

// repeatRecipe makes the trials under a recipe, in a copy of the work tree.
func repeatRecipe(ctx context.Context, o Options) (Result, error) {
	checkout, folder, err := target.Copy(ctx, o.Command.Env)
	if err != nil {
		return Result{}, err
	}
	defer checkout.Close()

	request := provoke.Request{Recipe: *o.Recipe, Command: o.Command, TestCommands: o.TestCommands, Folder: folder}
	opened, err := provoke.Open(ctx, checkout, request)
	if err != nil {
		return Result{}, err
	}
	defer opened.Close()
	if err := opened.LostError(); err != nil {
		return Result{}, fmt.Errorf("%w; %s", err, whenItDoesNotFit)
	}
	variant, err := opened.Variant(ctx, opened.Recipe.Treatment)
	if err != nil {
		return Result{}, err
	}

	r := &repetition{Options: o}
	r.series, err = trials.Open(opened.Command)
	if err != nil {
		return Result{}, err
	}
	provoked := &Provoked{File: o.RecipeFile, When: opened.Recipe.When(), Where: append([]string{}, opened.Recipe.Where()...)}
	result, err := r.finish(ctx, r.makeProvokedTrials(ctx, opened, variant, provoked))
	if err != nil {
		return Result{}, err
	}

	result.Provoked = provoked
	if opened.Target != nil {
		opened.Target.Describe(&result.Method, checkout, runner.ReachTest)
	}
	return result, nil
}

func (r *repetition) makeProvokedTrials(ctx context.Context, opened *provoke.Opened, variant trials.Variant, p *Provoked) error {
	var order []int
	for _, setting := range r.Matrix.Variants() {
		index, err := r.series.Add(variant.With(setting))
		if err != nil {
			return err
		}
		order = append(order, index)
	}
	// The label comes first, so that not even a run that is killed leaves trials that look ordinary.
	if err := r.series.LabelProvoked(nil); err != nil {
		return err
	}

	r.series.LimitTime(r.For)
	budget := cmp.Or(r.MaxTrials(), math.MaxInt)
	missedInARow := 0
	for r.tally.Trials() < budget && !r.isOver(ctx) {
		err := r.series.Run(ctx, order, budget-r.tally.Trials(), func(t trials.Trial) bool {
			if t.MissedTreatment {
				return false
			}
			missedInARow = 0
			if t.Outcome == trials.Failed && !opened.IsItsFailure(t) {
				p.Unlike++
			}
			r.count(t)
			return !r.isOver(ctx)
		})
		void := r.series.FirstVoid()
		if err != nil || void == nil || !void.MissedTreatment {
			return err
		}

		r.series.ForgetVoid()
		p.Missed++
		missedInARow++
		if missedInARow == maxMissedInARow {
			return fmt.Errorf("the recipe does not fit the work tree: in %d trials in a row, %s; %s", missedInARow, void.Why, whenItDoesNotFit)
		}
	}
	return nil
}
