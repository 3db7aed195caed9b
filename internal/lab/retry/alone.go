package retry

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/lab/target"
	"github.com/flakeodds/flakeodds/internal/lab/trials"
	"github.com/flakeodds/flakeodds/internal/output/words"
	"github.com/flakeodds/flakeodds/internal/runner"
)

var errOutOfTime = errors.New("the time for retries ran out; give a longer --for")

// A retrier runs failed tests alone, one after another.
type retrier struct {
	Options
	in       *target.Checkout
	folder   string
	deadline time.Time
}

func (r retrier) retryAll(ctx context.Context, failed []Retried) {
	ctx, cancel := context.WithDeadlineCause(ctx, r.deadline, errOutOfTime)
	defer cancel()
	for i := range failed {
		if !failed[i].WantsRetry() {
			continue
		}
		err := r.retry(ctx, &failed[i])
		if err != nil && ctx.Err() != nil {
			err = context.Cause(ctx)
		}
		if err != nil {
			reason, printed, _ := strings.Cut(err.Error(), trials.PrintedMark)
			failed[i].Stopped = reason
			fmt.Fprint(r.Stderr, printed)
		}
	}
}

// retry runs a test until it passes or has used its budget up. An error says why it stopped before that.
func (r retrier) retry(ctx context.Context, f *Retried) error {
	toRun := outermost(f.Test)
	env := r.Env
	found, err := r.find(ctx, toRun, r.Command)
	if errors.Is(err, target.ErrOwnCommand) {
		found, err = r.find(ctx, toRun, nil)
		assignments, _ := runner.CutAssignments(r.Command)
		env = slices.Concat(env, assignments)
		// Any other runner always takes its options from the setting test-command.
		f.lostOptions = err == nil && runner.LauncherOf(found.Runner()).ReadsSuites()
	}
	if err != nil {
		return err
	}
	command, err := found.Command(trials.Command{Env: env, Parallel: 1}, r.in)
	if err != nil {
		return err
	}
	variant, err := found.Variant(ctx, r.in, runner.ReachTest)
	if err != nil {
		return err
	}

	for f.WantsRetry() {
		r.Tell(fmt.Sprintf("retry %d of %d: %s", f.Retries.Trials()+1, f.Budget, f.Test))
		trial, err := trials.Try(ctx, command, variant, trials.Matrix{}, 1, 0, func(trials.Trial) bool { return true })
		if err != nil || trial == nil {
			return errors.Join(err, context.Cause(ctx))
		}
		fmt.Fprint(r.Stdout, trial.Stdout)
		fmt.Fprint(r.Stderr, trial.Stderr)
		if err := f.count(command, *trial); err != nil {
			return err
		}
	}
	return nil
}

// outermost returns the test to run for a retry, which for a Go subtest is its whole function. The subtest may need those
// before it, its failure may have kept those after it from running, and the function may have failed for itself as well.
func outermost(test *analyzer.Test) *analyzer.Test {
	function, _, isSubtest := strings.Cut(test.Name, "/")
	if !isSubtest || runner.LauncherOf(test.Dialect) != runner.LauncherOf("gotestsum") {
		return test
	}
	outer := *test
	outer.Name = function
	return &outer
}

// count adds a retry to the test's. An error says that it proves nothing.
func (f *Retried) count(command trials.Command, trial trials.Trial) error {
	own := command.Named(trial.Tests)
	outer := outermost(f.Test)
	if outer != f.Test {
		own = slices.DeleteFunc(slices.Clone(trial.Tests), func(r trials.TestResult) bool { return r.Test.Name != f.Test.Name })
	}
	var tally analyzer.Tally
	for _, result := range own {
		tally = tally.Plus(result.Tally)
	}

	f.FailedAround = ""
	switch {
	case trial.Outcome == trials.Void:
		return errors.New("the retry proves nothing: " + trial.Why)
	case trial.Outcome == trials.Failed || trial.Exit != 0:
		f.Retries.Failed++
		f.Failures = append(f.Failures, command.FailureOf(trial))
		if outer != f.Test && tally.Passed > 0 && tally.Failed == 0 {
			f.FailedAround = outer.Name
		}
	case tally.Skipped > 0:
		// The pass that the trial has is then a parent's or a namesake's.
		return errors.New("the retry proves nothing: " + runner.VoidSkipped)
	case tally.Passed == 0:
		return errors.New("the retry proves nothing: the runner gave no result for the test")
	default:
		f.Retries.Passed++
	}
	return nil
}

// find builds the test's command from a suite's, so that a retry keeps options such as -race.
func (r retrier) find(ctx context.Context, test *analyzer.Test, suite []string) (target.Target, error) {
	query := target.Query{Text: test.String(), Known: test, Suite: suite, IsBuilt: true, Commands: r.TestCommands, Folder: r.folder}
	found, err := target.Find(ctx, r.in, query)
	if err != nil {
		return found, err
	}

	// A search by name settles for a near match, but only the very test may make up for its failure.
	selected := found.Selected()
	isOtherFile := !strings.HasSuffix(test.File, selected.File) && !strings.HasSuffix(selected.File, test.File)
	if isOtherFile || r.Reports == "" && selected.Name != test.Name {
		return found, fmt.Errorf("the runner lists only a namesake, %s", words.Code(selected.String()))
	}
	return found, nil
}
