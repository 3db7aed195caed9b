package partition

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/lab/outdir"
	"github.com/flakeodds/flakeodds/internal/lab/run"
	"github.com/flakeodds/flakeodds/internal/lab/trials"
	"github.com/flakeodds/flakeodds/internal/runner"
)

// DefaultReplays is how many trials a replay makes, unless it is told otherwise.
const DefaultReplays = 20

// cause is what a verdict names as the cause of the failures that a plan provokes.
const cause = "network"

// ReplayOptions describe one use of Replay.
type ReplayOptions struct {
	PlanFile string
	// ClusterFile is the path of the cluster's YAML file, or "" for the one that the plan names.
	ClusterFile string
	Env         []string
	Trials      int
	UntilFail   bool
	// Test is the id of the trials in the history, or "" for one made from the plan.
	Test string
	// Out is a new or empty folder for the trials, or "" for a temporary one.
	Out      string
	Analysis analyzer.Options
	// Progress is called after each trial, with the count so far.
	Progress func(analyzer.Tally)
}

// proofWorkTree returns the folder in which prove was started, or "" if the replay is no trial of a proof.
func (o ReplayOptions) proofWorkTree() string { return runner.Getenv(o.Env, trials.WorkTreeVariable) }

// MaxTrials returns how many trials the replay makes. As a trial of a proof, it makes one.
func (o ReplayOptions) MaxTrials() int {
	if o.proofWorkTree() != "" {
		return 1
	}
	return o.Trials
}

// Replay repeats a plan, and measures how often it fails. It returns an error only if it has
// measured nothing. The result then has only its notes, which often explain the error.
//
// If the replay is part of another command's trial, it tells that trial how it ended.
func Replay(ctx context.Context, o ReplayOptions) (Replayed, error) {
	announcement, err := trials.Announce(o.Env, "the plan's cut")
	if err != nil {
		return Replayed{}, err
	}
	o.Env = trials.EnvForChildren(o.Env)

	replayed, err := replay(ctx, o)
	ended := trials.Provocation{
		Name:           replayed.PlanID,
		Cause:          cause,
		Where:          []string{replayed.Fault.Cut},
		Controls:       replayed.controls.Trials(),
		FailedControls: replayed.controls.Failed,
	}
	ended.Outcome, ended.Why = replayed.outcome(err)
	return replayed, errors.Join(err, announcement.End(ended))
}

// outcome sums a replay up for the trial that ran it. Only one that ended in good order proves anything.
func (r Replayed) outcome(err error) (outcome trials.Outcome, why string) {
	switch {
	case err != nil:
		return trials.Void, err.Error()
	case len(r.Notes.Problems) > 0:
		return trials.Void, r.Notes.Problems[0].Message
	case r.AnyFailed():
		return trials.Failed, ""
	case r.Method.Interrupted:
		return trials.Void, "the replay was stopped early"
	default:
		return trials.Passed, ""
	}
}

func replay(ctx context.Context, o ReplayOptions) (Replayed, error) {
	r, err := newReplayer(o)
	if err != nil {
		return Replayed{}, err
	}
	// A proof keeps the trials itself, so the replay's own temporary folder would be litter.
	if o.proofWorkTree() != "" && o.Out == "" {
		o.Out, err = outdir.Make("", "run", outdir.Shared)
		if err != nil {
			return Replayed{}, err
		}
		defer os.RemoveAll(o.Out)
	}

	measured, err := run.Repeat(ctx, run.Options{
		Command: trials.Command{
			Args:      o.commandLine(),
			Parallel:  1,
			Timeout:   r.spec.Timeout,
			Test:      cmp.Or(o.Test, r.plan.testID()),
			Out:       o.Out,
			InProcess: r.makeTrial,
		},
		Trials:    o.MaxTrials(),
		UntilFail: o.UntilFail,
		Analysis:  o.Analysis,
		Progress:  o.Progress,
	})
	measured.Notes.Warnings = r.allWarnings()
	return Replayed{Result: measured, Fault: r.plan.Fault, PlanID: r.plan.testID(), controls: r.controls}, err
}

// commandLine returns the command that repeats this replay.
func (o ReplayOptions) commandLine() []string {
	args := []string{"flakeodds", "partition", "replay", o.PlanFile}
	if o.ClusterFile != "" {
		args = append(args, "--file", o.ClusterFile)
	}
	return args
}

// find reads the plan, and finds the cluster's file.
func (o ReplayOptions) find() (plan Plan, clusterFile string, err error) {
	planPath := o.PlanFile
	folders := []string{".", filepath.Dir(o.PlanFile)}
	// In a proof, both sides use the work tree's plan, which the base may lack. But each must use its own cluster.
	if workTree := o.proofWorkTree(); workTree != "" {
		folders = []string{"."}
		if !filepath.IsAbs(planPath) {
			planPath = filepath.Join(workTree, planPath)
		}
	}

	plan, err = readPlan(planPath)
	if err != nil || o.ClusterFile != "" {
		return plan, o.ClusterFile, err
	}
	clusterFile, err = plan.findClusterFile(folders...)
	return plan, clusterFile, err
}

// checkCanProve refuses a replay whose passes would say nothing about a fix.
func checkCanProve(plan Plan, clusterFile string) error {
	if filepath.IsAbs(clusterFile) {
		return fmt.Errorf("both sides would run %s; give --file a relative path to it", clusterFile)
	}
	if plan.Invariant == "" {
		return errors.New("any change can move a random plan's moment, so it proves no fix; explore with the guided strategy")
	}
	return nil
}
