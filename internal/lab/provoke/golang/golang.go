// Package golang applies treatments to Go's tests.
//
// Shuffling and the race detector need only flags. For delays and for a chosen order, the tests are built with an overlay,
// which changes files for the go command alone. Package sites puts calls into the user's code, and packages delay and
// order are compiled with it. Each kind of build is made once, and reads what to do as it starts.
package golang

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/flakeodds/flakeodds/internal/lab/gotool"
	"github.com/flakeodds/flakeodds/internal/lab/provoke/adapter"
	"github.com/flakeodds/flakeodds/internal/lab/provoke/golang/sites"
	"github.com/flakeodds/flakeodds/internal/lab/recipe"
	"github.com/flakeodds/flakeodds/internal/lab/trials"
	"github.com/flakeodds/flakeodds/internal/runner"
)

type goAdapter struct {
	adapter.Subject
	// command is how the test runs with no treatment.
	command   command
	abilities func() adapter.Abilities

	// These are made when they are first needed.
	project *project
	table   *sites.Table
	spliced []overlaid
	others  []recipe.Test
	builds  map[buildKind]build
}

// New returns the adapter for a subject.
func New(s adapter.Subject) (adapter.Adapter, error) {
	a := &goAdapter{Subject: s, command: newCommand(s), builds: map[buildKind]build{}}
	a.abilities = sync.OnceValue(a.findAbilities)
	return a, nil
}

func (a *goAdapter) Abilities() adapter.Abilities { return a.abilities() }

func (a *goAdapter) findAbilities() adapter.Abilities {
	ctx := context.Background()
	tool, err := a.tool(ctx)
	if err != nil {
		// A script may run the tests where this machine's programs are not needed.
		return adapter.Abilities{}
	}
	// If the go command does not work, the first build says why.
	cgo, _ := tool.Getenv(ctx, "CGO_ENABLED")
	goFlags, _ := tool.Getenv(ctx, "GOFLAGS")

	// Go takes only one overlay. What a script prints may not show each test.
	canOverlay := gotool.FlagsNamed(slices.Concat(strings.Fields(goFlags), a.command.job.Program), "overlay") == nil
	return adapter.Abilities{
		Order:   canOverlay && a.command.isCompiled() && strings.HasPrefix(a.Test.Name, "Test"),
		Shuffle: a.command.isCompiled(),
		Race:    cgo == "1",
		Delays:  canOverlay,
	}
}

// tool returns the go command as the test's own build finds it.
func (a *goAdapter) tool(ctx context.Context) (*gotool.Tool, error) {
	launch := a.command.launch()
	program := "go"
	if launch.Build != nil {
		program = launch.Build[0]
	}
	v, err := a.Target.VariantOf(ctx, a.In, runner.Launch{Dir: launch.Dir, Args: []string{program}})
	if err != nil {
		return nil, err
	}

	flags := gotool.FlagsNamed(slices.Concat(launch.Build, launch.Args), "tags", "mod", "modfile", "race")
	return gotool.At(v.Args[0], slices.Concat(a.In.UserEnv, v.Env), gotool.Args{Dir: v.Dir, Build: flags}), nil
}

func (a *goAdapter) Variant(ctx context.Context, plan adapter.Plan) (trials.Variant, error) {
	kind := buildKind{
		race:   plan.Race,
		delays: len(plan.Delays) > 0 || plan.Surveys && a.Abilities().Delays,
		order:  len(plan.After) > 0,
	}
	c, err := a.built(ctx, kind)
	if err != nil {
		return trials.Variant{}, err
	}

	switch {
	case kind.order:
		c, err = a.inOrder(c, plan.After)
	case plan.Shuffle != 0:
		c.job.Reach = runner.ReachFile
		c.testFlags = []string{"-test.shuffle=" + strconv.Itoa(plan.Shuffle), "-test.failfast=false"}
		// Only the tests that have been listed get tries.
		_, err = a.Others(ctx, runner.ReachFile)
	}
	if err != nil {
		return trials.Variant{}, err
	}
	return a.Target.VariantOf(ctx, a.In, c.launch())
}

func (a *goAdapter) Complete(plan adapter.Plan, trial trials.Trial, seen *adapter.Observation) {
	seen.Tries = a.triesOf(trial)
	if plan.Surveys && a.table != nil {
		seen.Sites = a.table.Rank(seen.Sites)
	}
}

// topLevel returns the test function that a test or a subtest belongs to.
func topLevel(name string) string {
	function, _, _ := strings.Cut(name, "/")
	return function
}
