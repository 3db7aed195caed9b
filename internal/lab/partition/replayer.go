package partition

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/ingest/reports"
	"github.com/flakeodds/flakeodds/internal/lab/partition/fault"
	"github.com/flakeodds/flakeodds/internal/lab/trials"
	"github.com/flakeodds/flakeodds/internal/output/words"
)

// maxReplayTries is how many runs a trial gets for its moment to come, and a control to pass.
const maxReplayTries = 3

// A replayer makes the trials of one plan.
type replayer struct {
	*harness
	plan Plan
	// violations are those that may be the plan's own. They are known once a control has passed.
	violations []int
	// controls counts the runs with no fault.
	controls analyzer.Tally
	// uncutFailures is how many failures came before the cut.
	uncutFailures int
}

// newReplayer loads the plan and the cluster's file, and checks that they fit each other.
func newReplayer(o ReplayOptions) (*replayer, error) {
	plan, clusterFile, err := o.find()
	if err != nil {
		return nil, err
	}
	if o.proofWorkTree() != "" {
		if err := checkCanProve(plan, clusterFile); err != nil {
			return nil, err
		}
	}
	// A replay shows its progress by trial, so the harness has nothing to tell.
	h, err := newHarness(clusterFile, o.Env, func(string) {})
	if err != nil {
		return nil, err
	}

	if nodes := h.spec.NodeNames(); !slices.Contains(nodes, plan.Cut) {
		return nil, fmt.Errorf("the plan cuts %q off, and %s has only %s; mend the plan, or explore again",
			plan.Cut, h.spec.Path, words.List(nodes, "and", maxNodesNamed))
	}
	if plan.Invariant != "" {
		if _, err := parseInvariant(plan.Invariant, h.spec); err != nil {
			return nil, err
		}
	}
	return &replayer{harness: h, plan: plan}, nil
}

func (r *replayer) allWarnings() []reports.Note {
	if r.uncutFailures == 0 {
		return r.warnings
	}
	message := words.Count(r.uncutFailures, "failure") + " came before the cut, so the workload is flaky without it too"
	return append(slices.Clone(r.warnings), reports.Note{Message: message})
}

// makeTrial cuts at each violation that may be the plan's. The trial fails if any of those
// runs fails. It passes only if every cut was made, and held traffic as the plan's did.
func (r *replayer) makeTrial(ctx context.Context, t *trials.Trial) error {
	if r.violations == nil {
		violations, err := r.findViolations(ctx)
		if err != nil {
			return err
		}
		r.violations = violations
	}

	whyVoid := ""
	for _, violation := range r.violations {
		f := r.plan.Fault
		f.Violation = violation
		o, err := r.runFault(ctx, f, maxReplayTries)
		if err != nil {
			return err
		}

		t.Exit = o.code
		t.Stdout = o.output
		t.TimedOut = o.timedOut
		if o.failed() {
			t.Outcome = trials.Failed
			if !o.wasCut {
				r.uncutFailures++
			}
			return nil
		}
		whyVoid = cmp.Or(r.whyPassIsVoid(o), whyVoid)
	}

	t.Outcome = trials.Passed
	if whyVoid != "" {
		t.MarkVoid(whyVoid)
	}
	return nil
}

// whyPassIsVoid returns why a run that passed did not put the plan to the test, or "" if it did.
func (r *replayer) whyPassIsVoid(o outcome) string {
	if !o.wasCut {
		return fmt.Sprintf("the moment for the cut did not come in %d runs; "+
			"the workload or the nodes have changed, so explore again", maxReplayTries)
	}
	if o.unknownDialler && len(o.stalled) == 0 && r.plan.HeldChunks > 0 {
		return "the cut held no traffic, and no node is known to have dialled a link; give each link a `from`"
	}
	return ""
}

// findViolations checks that the workload passes with no fault, and returns the violations to cut at.
func (r *replayer) findViolations(ctx context.Context) ([]int, error) {
	var controls []outcome
	var lastFailure error
	for range maxReplayTries {
		o, err := r.runFault(ctx, fault.Fault{Invariant: r.plan.Invariant}, 1)
		if err != nil {
			return nil, err
		}
		if o.failed() {
			r.controls.Failed++
			lastFailure = o.err()
			continue
		}
		r.controls.Passed++
		controls = append(controls, o)
		if r.plan.Violations == 0 || typicalViolations(controls, r.plan.Invariant) == r.plan.Violations {
			return []int{r.plan.Violation}, nil
		}
	}

	if len(controls) == 0 {
		return nil, r.spec.At(r.spec.Workload.Line,
			"the workload fails with no fault too (%w), so the plan shows nothing; mend that first", lastFailure)
	}
	return r.movedViolations(typicalViolations(controls, r.plan.Invariant))
}

// movedViolations returns the violations that may be the plan's, in a workload that has more of
// them or fewer than it had. After an added write, for example, the plan's may be one later.
func (r *replayer) movedViolations(total int) ([]int, error) {
	const maxMove = 10
	changed := fmt.Sprintf("the workload has %s now, and had %d when the plan was made",
		words.Count(total, "violation"), r.plan.Violations)

	moved := r.plan.Violation + total - r.plan.Violations
	first := max(1, min(moved, r.plan.Violation))
	last := min(total, max(moved, r.plan.Violation))
	if last < first || last-first > maxMove {
		return nil, errors.New(changed + "; explore again")
	}

	var violations []int
	for violation := first; violation <= last; violation++ {
		violations = append(violations, violation)
	}
	r.warn("moved", fmt.Sprintf("%s, so a trial cuts at each from %d to %d", changed, first, last))
	return violations, nil
}
