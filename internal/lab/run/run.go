// Package run is `flakeodds run`. It repeats a command, and measures how often it fails.
//
// [Repeat] takes the variants in turn until the budget is spent. The analyzer then reads
// the trials as a small history, and looks for what was true only in the failing ones.
package run

import (
	"cmp"
	"context"
	"errors"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/ingest/reports"
	"github.com/flakeodds/flakeodds/internal/lab/recipe"
	"github.com/flakeodds/flakeodds/internal/lab/target"
	"github.com/flakeodds/flakeodds/internal/lab/trials"
	"github.com/flakeodds/flakeodds/internal/runner"
)

// defaultTrials is the budget of a run that is given none.
const defaultTrials = 100

// Options describe one run.
type Options struct {
	// Command is what each trial runs. If it has no Args, they are built from its Test, and from its Known if that is given.
	Command trials.Command
	// TestCommands are the lines of the setting test-command.
	TestCommands []string
	// Recipe is applied to each trial, if it is not nil, and RecipeFile is its file. The Command's Args are then the suite's.
	Recipe     *recipe.Recipe
	RecipeFile string
	Matrix     trials.Matrix
	// Trials is the budget in trials, of all variants together. At 0, see [Options.MaxTrials].
	Trials int
	// For is the time after which no trial starts, and one that hangs is ended. At 0 there is no limit.
	For       time.Duration
	UntilFail bool
	Analysis  analyzer.Options
	// Progress is called after each trial, with the count so far.
	Progress func(analyzer.Tally)
	// Tell receives a line on each step that is no trial. Only a command that is built has any.
	Tell func(string)
}

// MaxTrials returns how many trials the run makes at most, or 0 if only time or a failure ends it.
func (o Options) MaxTrials() int {
	switch {
	case o.Trials > 0 || o.For > 0 || o.UntilFail:
		return o.Trials
	case o.Recipe != nil:
		return defaultRecipeTrials
	default:
		return defaultTrials
	}
}

// Repeat makes the trials. It returns an error only if it has measured nothing;
// after that, whatever stops it is a problem in the result's notes.
func Repeat(ctx context.Context, o Options) (Result, error) {
	if o.Recipe != nil {
		return repeatRecipe(ctx, o)
	}

	r := &repetition{Options: o}
	if len(o.Command.Args) == 0 {
		checkout, err := r.buildCommand(ctx)
		if checkout != nil {
			defer checkout.Close()
		}
		if err != nil {
			return Result{}, err
		}
	}

	var err error
	r.series, err = trials.Open(r.Command)
	if err != nil {
		return Result{}, err
	}
	return r.finish(ctx, r.makeTrials(ctx))
}

// finish closes the series and sums it up, given the error that stopped the trials, if any did.
func (r *repetition) finish(ctx context.Context, err error) (Result, error) {
	if r.replaysFault {
		err = errors.Join(err, r.series.LabelProvoked(nil))
	}
	err = errors.Join(err, r.series.Close(), r.series.VoidError())
	if r.tally.Trials() == 0 {
		return Result{}, cmp.Or(err, errors.New("it was stopped before any trial had ended, so nothing was measured"))
	}

	result := analyze(r.series.Ledger(), r.tally, r.Analysis)
	result.Method = r.series.Method(r.Matrix.Names(), ctx.Err() != nil)
	if r.widener != nil {
		r.widener.Target.Describe(&result.Method, r.widener.In, r.reach)
	}
	if err != nil {
		reason, _, _ := strings.Cut(err.Error(), trials.PrintedMark)
		result.Notes.Problems = []reports.Note{{Message: reason}}
	}
	return result, nil
}

// A repetition is the state of one call of Repeat.
type repetition struct {
	Options
	series *trials.Series
	tally  analyzer.Tally
	took   time.Duration

	// widener is nil unless the command was built from the test's name. reach is how much of the suite then runs.
	widener *target.Widener
	reach   runner.Reach
	// replaysFault says that the command provokes its own failures, as `partition replay` does.
	replaysFault bool
}

// buildCommand finds the test in the work tree. The caller must close the checkout, if there is one.
func (r *repetition) buildCommand(ctx context.Context) (*target.Checkout, error) {
	checkout, folder, err := target.WorkTree(ctx, r.Command.Env)
	if err != nil {
		return nil, err
	}
	query := target.Query{Text: r.Command.Test, Known: r.Command.Known, Commands: r.TestCommands, Folder: folder}
	found, err := target.Find(ctx, checkout, query)
	if err != nil {
		return checkout, err
	}

	r.Command, err = found.Command(r.Command, checkout)
	r.widener = &target.Widener{Target: found, In: checkout, Command: r.Command, Matrix: r.Matrix, Tell: r.Tell}
	return checkout, err
}

func (r *repetition) makeTrials(ctx context.Context) error {
	variants, err := r.variants(ctx)
	if err != nil {
		return err
	}
	var order []int
	for _, v := range variants {
		index, err := r.series.Add(v)
		if err != nil {
			return err
		}
		order = append(order, index)
	}

	r.series.LimitTime(r.For)
	budget := cmp.Or(r.MaxTrials(), math.MaxInt)
	for {
		err := r.series.Run(ctx, order, budget-r.tally.Trials(), func(t trials.Trial) bool {
			r.count(t)
			return !r.isOver(ctx) && !r.shouldWiden(budget)
		})
		if err != nil || r.isOver(ctx) {
			return err
		}
		if r.shouldWiden(budget) {
			err = r.widen(ctx)
		}
		if err != nil || r.tally.Trials() >= budget {
			return err
		}
	}
}

func (r *repetition) count(t trials.Trial) {
	r.tally = r.tally.Plus(t.Tally())
	r.took += t.Elapsed()
	r.replaysFault = r.replaysFault || len(t.Provocations) > 0
	r.Progress(r.tally)
}

// isOver reports whether anything but the budget in trials ends the run.
func (r *repetition) isOver(ctx context.Context) bool {
	foundFailure := r.UntilFail && r.tally.Failed > 0
	return foundFailure || ctx.Err() != nil || r.series.IsOutOfTime() || r.series.FirstVoid() != nil
}

// shouldWiden waits for the end of a round, so that every variant has had as many trials.
func (r *repetition) shouldWiden(budget int) bool {
	isBetweenRounds := r.tally.Trials()%len(r.Matrix.Variants()) == 0 || r.tally.Trials() >= budget
	return r.widener != nil && r.reach == runner.ReachTest && isBetweenRounds && r.widener.IsDue(r.tally, budget)
}

// widen looks for the company in which the test fails. If there is one, the count starts afresh in it.
func (r *repetition) widen(ctx context.Context) error {
	reach, err := r.widener.Search(ctx, r.tally, r.took, r.series.TimeLeft())
	if err != nil || reach == runner.ReachTest {
		return err
	}
	r.reach = reach
	variants, err := r.variants(ctx)
	if err != nil {
		return err
	}
	r.tally = analyzer.Tally{}
	return r.series.Restart(variants)
}

// variants returns a variant for each combination of the matrix.
func (r *repetition) variants(ctx context.Context) ([]trials.Variant, error) {
	var plain trials.Variant
	if r.widener != nil {
		var err error
		if plain, err = r.widener.Target.Variant(ctx, r.widener.In, r.reach); err != nil {
			return nil, err
		}
	}
	if r.Command.Parallel > 1 {
		plain = plain.WithCondition("parallel", strconv.Itoa(r.Command.Parallel))
	}

	var variants []trials.Variant
	for _, setting := range r.Matrix.Variants() {
		variants = append(variants, plain.With(setting))
	}
	return variants, nil
}
