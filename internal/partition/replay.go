package partition

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/flakeodds/flakeodds/internal/render"
	"github.com/flakeodds/flakeodds/internal/trials"
	"github.com/flakeodds/flakeodds/internal/words"
)

// replayTries is how often a trial may miss its moment, and a control fail.
const replayTries = 3

// A Replay makes a plan's trials, for a trials.Runner.
type Replay struct {
	*Lab
	Fault render.Fault
	Uncut atomic.Int32 // failures that came before the cut

	checked sync.Once
	broken  error
}

// Check makes sure that the plan fits the cluster.
func (r *Replay) Check() error {
	if nodes := r.Spec.NodeNames(); !slices.Contains(nodes, r.Fault.Cut) {
		return fmt.Errorf("the plan cuts %q off, and %s has only %s; mend the plan, or explore again", r.Fault.Cut, r.Spec.Path, words.List(nodes, "and", 8))
	}
	if r.Fault.Invariant == "" {
		return nil
	}
	_, err := parseInvariant(r.Fault.Invariant, r.Spec)
	return err
}

// Trial runs the workload under the fault. A pass counts only if the cut was
// made, and a failure only if the workload can pass without it.
func (r *Replay) Trial(ctx context.Context, t *trials.Trial) error {
	o, err := r.provoke(ctx, r.Fault, replayTries)
	if err == nil && o.failed() {
		r.checked.Do(func() { r.broken = r.passesUncut(ctx) })
		err = r.broken
	}
	if err != nil {
		return err
	}
	t.Exit, t.Stdout, t.TimedOut, t.Outcome = o.code, o.output, o.timedOut, trials.Passed
	switch {
	case o.failed():
		if t.Outcome = trials.Failed; !o.reached {
			r.Uncut.Add(1)
		}
	case !o.reached:
		t.Outcome, t.Why = trials.Void, fmt.Sprintf("the moment for the cut did not come in %d runs; the workload or the nodes have changed, so explore again", replayTries)
	}
	return nil
}

func (r *Replay) passesUncut(ctx context.Context) error {
	var o outcome
	var err error
	for range replayTries {
		if o, err = r.provoke(ctx, render.Fault{Invariant: r.Fault.Invariant}, 1); err != nil || !o.failed() {
			return err
		}
	}
	return r.Spec.At(r.Spec.Workload.Line, "the workload fails with no fault too (%w), so the plan shows nothing; mend that first", o.err())
}
