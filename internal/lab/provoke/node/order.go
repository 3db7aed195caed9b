package node

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/flakeodds/flakeodds/internal/lab/provoke/adapter"
	"github.com/flakeodds/flakeodds/internal/lab/recipe"
	"github.com/flakeodds/flakeodds/internal/lab/trials"
	"github.com/flakeodds/flakeodds/internal/output/words"
	"github.com/flakeodds/flakeodds/internal/runner"
)

// maxListingTime ends a listing that hangs.
const maxListingTime = 5 * time.Minute

// canOrder reports whether the subject's runner can run tests in a chosen order.
func (a *Adapter) canOrder() bool {
	return slices.ContainsFunc([]string{"jest", "mocha", "vitest"}, a.isRunBy)
}

// orderedLaunch returns the command that runs the plan's other tests, and then the subject.
// It keeps the filter that selects the subject, which the helper lifts. So where the helper has no effect, nothing else runs.
func (a *Adapter) orderedLaunch(_ context.Context, plan adapter.Plan) (runner.Launch, error) {
	launch := a.launch(runner.ReachTest)

	var files []string
	for _, test := range plan.After {
		file, err := filepath.Rel(launch.Dir, test.File)
		if err != nil {
			return launch, err
		}
		file = "./" + filepath.ToSlash(file) // No runner can take this for a flag.
		if test.File != a.Test.File && !slices.Contains(files, file) {
			files = append(files, file)
		}
	}

	// The subject's file is the last argument. It stays so, since mocha loads files in the order of its arguments.
	launch.Args = slices.Insert(launch.Args, len(launch.Args)-1, files...)
	return a.withOrderHelper(launch), nil
}

// withOrderHelper has a launch load the helper that orders the runner's tests.
func (a *Adapter) withOrderHelper(launch runner.Launch) runner.Launch {
	if a.isRunBy("vitest") {
		launch.Args = append(launch.Args, "--reporter=default", "--reporter="+a.helper(vitestLoader))
		return launch
	}

	// Node loads the helper itself, since the runner would pass it through the project's compiler.
	name := "jest"
	if a.isRunBy("mocha") {
		name = "mocha"
	}
	launch.Env = append(launch.Env, "FLAKEODDS_ORDERS="+name, "NODE_OPTIONS=--require "+strconv.Quote(a.helper("order-preload.cjs")))
	return launch
}

// Others returns the other tests that can run before the subject, in their usual order. It leaves skipped tests out.
func (a *Adapter) Others(ctx context.Context, reach runner.Reach) ([]recipe.Test, error) {
	if !a.canOrder() {
		return nil, nil
	}
	tests, err := a.list(ctx, reach)
	if err != nil {
		return nil, err
	}

	// jest and vitest give files as they end, which differs from run to run.
	if !a.isRunBy("mocha") {
		slices.SortStableFunc(tests, func(x, y recipe.Test) int { return cmp.Compare(x.File, y.File) })
	}
	// A runner may list more files than it was asked for, as mocha does with the "spec" of its settings.
	return slices.DeleteFunc(tests, func(t recipe.Test) bool {
		return t.Is(a.Test) || reach != runner.ReachSuite && t.File != a.Test.File
	}), nil
}

// list has the runner give its tests without running them.
func (a *Adapter) list(ctx context.Context, reach runner.Reach) ([]recipe.Test, error) {
	// What an earlier trial left on the disk could keep a file from loading.
	if err := a.In.Reset(ctx); err != nil {
		return nil, err
	}

	job := a.Target.Job(a.In, reach)
	var files []string
	if reach != runner.ReachSuite {
		files = []string{job.File}
	}
	launch := runner.LauncherOf(a.Target.Runner()).List(job, files)
	variant, err := a.Target.VariantOf(ctx, a.In, a.withOrderHelper(launch))
	if err != nil {
		return nil, err
	}

	// A listing reports every test as skipped. Under an empty plan, the helper notes those that a real run would skip too.
	planFile := filepath.Join(a.Scratch, "listing-plan.json")
	notesFile := filepath.Join(a.Scratch, "listing-notes.jsonl")
	if err := adapter.WritePlan(planFile, notesFile, a.Subject, adapter.Plan{}); err != nil {
		return nil, err
	}
	variant.Env = append(variant.Env, adapter.PlanVariable+"="+planFile)

	command := trials.Command{Args: variant.Args, Env: a.In.UserEnv, Timeout: maxListingTime}
	trial, err := trials.Try(ctx, command, variant, trials.Matrix{}, 1, 0, func(trials.Trial) bool { return true })
	if err != nil || trial == nil {
		return nil, cmp.Or(context.Cause(ctx), err)
	}
	if !slices.ContainsFunc(trial.Tests, trials.TestResult.IsTest) {
		err := fmt.Errorf("%s listed no tests in %s; if it needs other options, set test-command, or give the suite's command after --",
			words.Code(words.Shell(launch.Args)), a.In.Name)
		return nil, trials.WithOutput(err, trial.Stdout+trial.Stderr)
	}

	seen, err := adapter.ReadNotes(notesFile)
	return testsAmong(trial.Tests, launch.Dir, seen.Tries), err
}

// testsAmong returns each test of a listing once, unless it is skipped. The listing was made in the folder dir.
func testsAmong(listed []trials.TestResult, dir string, skipped []adapter.Try) []recipe.Test {
	key := func(t recipe.Test) [2]string { return [2]string{t.File, strings.Join(t.Titles, " ")} }
	// Namesakes are one test to a runner's filter, and that test runs unless all of them are skipped.
	skips := map[[2]string]int{}
	for _, try := range skipped {
		skips[key(try.Test)]++
	}

	var tests []recipe.Test
	declarations := map[[2]string]int{}
	for _, r := range listed {
		test := recipe.Test{Name: r.Test.Name, Class: r.Test.Class, Scope: r.Test.Scope, File: path.Join(dir, r.Test.File), Titles: r.Titles}
		declarations[key(test)]++
		if r.IsTest() && declarations[key(test)] == skips[key(test)]+1 {
			tests = append(tests, test)
		}
	}
	return tests
}
