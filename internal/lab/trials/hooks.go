package trials

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"sync"
)

// Hooks do something to each trial of a variant, such as what a recipe asks for.
type Hooks interface {
	// Before is called before the command starts.
	Before(ctx context.Context) error
	// While is called once the command has started, and must return when the context ends.
	While(ctx context.Context, p *os.Process, trial int)
	// After is called once the trial has been judged, and may change its outcome.
	After(t *Trial) error
}

// runWithHooks makes a trial of a variant that has hooks.
func (w *worker) runWithHooks(ctx context.Context, t *Trial, variant Variant) error {
	if err := variant.Hooks.Before(ctx); err != nil {
		return err
	}
	if err := w.runCopies(ctx, t, variant); err != nil {
		return err
	}
	return variant.Hooks.After(t)
}

// runCopies runs a variant's copies at once. The trial takes the outcome of one that failed, or else of one that is void.
func (w *worker) runCopies(ctx context.Context, t *Trial, variant Variant) error {
	workers := []*worker{w}
	for len(workers) < variant.Copies {
		other, err := newWorker(w.series)
		if err != nil {
			return err
		}
		defer other.close()
		workers = append(workers, other)
	}

	copies := make([]Trial, len(workers))
	errs := make([]error, len(workers))
	var running sync.WaitGroup
	for i, each := range workers {
		copies[i] = *t
		running.Go(func() { errs[i] = each.runCommand(ctx, &copies[i], variant) })
	}
	running.Wait()

	*t = copies[0]
	for _, other := range copies[1:] {
		if t.Outcome != Failed && other.Outcome != Passed {
			*t = other
		}
	}
	return errors.Join(errs...)
}

// runWatched runs a command, and lets the variant's hooks act on it meanwhile.
func runWatched(ctx context.Context, cmd *exec.Cmd, t *Trial, hooks Hooks) error {
	if hooks == nil {
		return cmd.Run()
	}
	if err := cmd.Start(); err != nil {
		return err
	}

	ctx, stop := context.WithCancel(ctx)
	var watching sync.WaitGroup
	watching.Go(func() { hooks.While(ctx, cmd.Process, t.Number) })
	defer watching.Wait()
	defer stop()
	return cmd.Wait()
}
