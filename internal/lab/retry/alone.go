package retry

import (
	"context"
	"errors"
	"fmt"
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
	found, err := r.find(ctx, f.Test)
	if err != nil {
		return err
	}
	command, err := found.Command(trials.Command{Env: r.Env, Parallel: 1}, r.in)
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

		switch {
		case trial.Outcome == trials.Void:
			return errors.New("the retry proves nothing: " + trial.Why)
		case trial.Outcome == trials.Failed || trial.Exit != 0:
			f.Retries.Failed++
			f.Failures = append(f.Failures, command.FailureOf(*trial))
		case len(command.Named(trial.Tests)) == 0:
			return errors.New("the retry proves nothing: the runner gave no result for the test")
		default:
			f.Retries.Passed++
		}
	}
	return nil
}

// find builds the test's command from the suite's, so that a retry keeps options such as -race.
func (r retrier) find(ctx context.Context, test *analyzer.Test) (target.Target, error) {
	query := target.Query{Text: test.String(), Known: test, Suite: r.Command, Commands: r.TestCommands, Folder: r.folder}
	found, err := target.Find(ctx, r.in, query)
	if errors.Is(err, target.ErrOwnCommand) {
		query.Suite = nil
		found, err = target.Find(ctx, r.in, query)
	}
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
