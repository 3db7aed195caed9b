// Package node applies treatments to the tests of jest, vitest, mocha and node:test.
//
// It starts from the command with which `flakeodds run` runs the test, and has Node load the files of the folder
// helpers into that command's processes. They read the plan and write the notes that package adapter describes.
package node

import (
	"context"
	"embed"
	"os"
	"path/filepath"
	"strconv"

	"github.com/flakeodds/flakeodds/internal/lab/provoke/adapter"
	"github.com/flakeodds/flakeodds/internal/lab/trials"
	"github.com/flakeodds/flakeodds/internal/runner"
)

//go:embed helpers
var helpers embed.FS

// vitestLoader is the name among the helpers under which vitest is given order-vitest.mjs.
const vitestLoader = "node_modules/order-vitest.mjs"

// An Adapter applies treatments to one test of one of Node's runners.
type Adapter struct {
	adapter.Subject
}

// New returns the adapter for a subject, and writes the helpers to the subject's scratch folder.
func New(s adapter.Subject) (adapter.Adapter, error) {
	a := &Adapter{Subject: s}
	if err := os.CopyFS(s.Scratch, helpers); err != nil {
		return nil, err
	}
	loader := a.helper(vitestLoader)
	if err := os.Mkdir(filepath.Dir(loader), 0o755); err != nil {
		return nil, err
	}
	return a, os.WriteFile(loader, []byte(runner.VitestLoader("../order-vitest.mjs")), 0o644)
}

// helper returns the absolute path of one of the helpers.
func (a *Adapter) helper(name string) string { return filepath.Join(a.Scratch, "helpers", name) }

// isRunBy reports whether the subject's runner is jest, vitest, mocha or node-test.
func (a *Adapter) isRunBy(name string) bool {
	return runner.LauncherOf(a.Target.Runner()) == runner.LauncherOf(name)
}

// launch returns the command that `flakeodds run` would use.
func (a *Adapter) launch(reach runner.Reach) runner.Launch {
	return runner.LauncherOf(a.Target.Runner()).Launch(a.Target.Job(a.In, reach))
}

// Abilities says which parts of a treatment the adapter can apply.
func (a *Adapter) Abilities() adapter.Abilities {
	return adapter.Abilities{Order: a.canOrder(), RandomSeed: true, Clock: true, Delays: true}
}

// Variant returns how to run the subject under a plan.
func (a *Adapter) Variant(ctx context.Context, plan adapter.Plan) (trials.Variant, error) {
	launch := a.launch(runner.ReachTest)
	if len(plan.After) > 0 {
		var err error
		launch, err = a.orderedLaunch(ctx, plan)
		if err != nil {
			return trials.Variant{}, err
		}
	}

	// A failure must count as itself, and not as a hang, even if the test leaves a server open.
	launch.Env = append(launch.Env, "FLAKEODDS_ENDS_AFTER_FAILURE=1")
	if plan.Surveys || len(plan.Delays) > 0 || plan.RandomSeed != 0 || plan.Clock.Crosses != "" {
		// This is added to the options that the user and the launch already give.
		launch.Env = append(launch.Env, "NODE_OPTIONS=--require "+strconv.Quote(a.helper("preload.cjs")))
	}
	return a.Target.VariantOf(ctx, a.In, launch)
}

// Complete adds the subject's tries, unless the helpers that order tests have noted them, and the sites of a survey.
func (a *Adapter) Complete(plan adapter.Plan, trial trials.Trial, seen *adapter.Observation) {
	if len(plan.After) == 0 {
		seen.Tries = a.triesIn(trial)
	}
	if plan.Surveys {
		seen.Sites = a.takeSurvey().sites()
	}
}

// triesIn returns the subject's tries among the results that the runner gave.
func (a *Adapter) triesIn(trial trials.Trial) []adapter.Try {
	var tries []adapter.Try
	for _, result := range trial.Tests {
		if result.Test.TestID != a.Test.ID() {
			continue
		}
		try := adapter.Try{Test: a.Test, Status: runner.StatusSkipped, Took: result.Took}
		if result.HasFailed() {
			try.Status = runner.StatusFailed
		} else if result.Tally.Passed > 0 {
			try.Status = runner.StatusPassed
		}
		if result.Failure != nil {
			try.Failure = result.Failure.Message + "\n" + result.Failure.Stack
		}
		tries = append(tries, try)
	}
	return tries
}

// takeSurvey reads what helpers/sites.cjs recorded, and leaves nothing for the next trial.
func (a *Adapter) takeSurvey() survey {
	file := a.helper("visits.jsonl")
	text, _ := os.ReadFile(file) // There is none if Node did not start.
	_ = os.Remove(file)
	return parseVisits(text)
}
