package golang

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/flakeodds/flakeodds/internal/lab/recipe"
	"github.com/flakeodds/flakeodds/internal/runner"
	"github.com/flakeodds/flakeodds/internal/sys/process"
)

// Others are the package's other top-level tests, and for a subtest the subtests that start before it.
// They are the same at every reach, since each package runs in a process of its own.
func (a *goAdapter) Others(ctx context.Context, _ runner.Reach) ([]recipe.Test, error) {
	if a.others != nil {
		return a.others, nil
	}
	p, err := a.loadProject(ctx)
	if err != nil {
		return nil, err
	}
	subtests, err := a.earlierSubtests(ctx)
	if err != nil {
		return nil, err
	}

	isSkipped := a.command.skipped()
	others := []recipe.Test{}
	for _, test := range p.tests {
		if test.Name != topLevel(a.Test.Name) && !isSkipped(test.Name) {
			others = append(others, test)
		}
	}
	a.others = slices.Clip(append(others, subtests...))
	return a.others, nil
}

// earlierSubtests runs the whole function that a subtest belongs to, since nothing else gives the names of its subtests.
func (a *goAdapter) earlierSubtests(ctx context.Context) ([]recipe.Test, error) {
	function := topLevel(a.Test.Name)
	if function == a.Test.Name {
		return nil, nil
	}
	c := a.command
	c.testFlags = []string{"-test.v", "-test.run=" + runner.GoFilter(function), "-test.failfast=false", "-test.timeout=1m"}
	v, err := a.Target.VariantOf(ctx, a.In, c.launch())
	if err != nil {
		return nil, err
	}
	if err := a.In.Reset(ctx); err != nil {
		return nil, err
	}

	var printed bytes.Buffer
	cmd := process.Command(ctx, v.Args...)
	cmd.Dir = v.Dir
	cmd.Env = slices.Concat(a.In.UserEnv, v.Env)
	cmd.Stdout = &printed
	_ = process.Run(cmd) // A run that fails has still named the subtests that it started.

	var tests []recipe.Test
	for _, name := range startedBefore(a.Test.Name, printed.String()) {
		tests = append(tests, recipe.Test{Name: name, Class: a.Test.Class, File: a.Test.File})
	}
	return tests, context.Cause(ctx)
}

// startedBefore returns the subtests that an output shows to start before the subject, without their own subtests.
func startedBefore(subject, output string) []string {
	// Their names go into a command line, so a long table gives only its latest rows.
	const maxSubtests = 200
	var names []string
	for _, turn := range testTurn.FindAllStringSubmatch(output, -1) {
		name := turn[1]
		if name == subject {
			break
		}
		isListed := slices.ContainsFunc(names, func(listed string) bool { return holds(listed, name) })
		if holds(topLevel(subject), name) && !holds(name, subject) && !isListed {
			names = append(names, name)
		}
	}
	return names[max(0, len(names)-maxSubtests):]
}

// holds reports whether a name is that of a test or of one of its subtests.
func holds(test, name string) bool { return name == test || strings.HasPrefix(name, test+"/") }

// inOrder changes a command to run some tests before the subject.
func (a *goAdapter) inOrder(c command, after []recipe.Test) (command, error) {
	steps := stepsFor(after, a.Test)
	text, err := json.Marshal(steps)
	if err != nil {
		return c, err
	}

	path := filepath.Join(a.Scratch, "order.json")
	c.env = append(slices.Clone(c.env), "FLAKEODDS_GO_ORDER="+path)
	c.testFlags = []string{fmt.Sprint("-test.count=", len(steps)), "-test.run=" + steps[0].Filter, "-test.failfast=false"}
	return c, os.WriteFile(path, text, 0o644)
}

// A step is one run of a top-level test, as package order reads it.
type step struct{ Name, Filter string }

// stepsFor gives each test a step. But subtests in a row, up to the subject, share one run of their function, because they
// may depend on each other through its variables. They then run in the order that the function gives them.
func stepsFor(after []recipe.Test, subject recipe.Test) []step {
	var steps []step
	var latest []string // These are the tests of the latest step.
	for _, test := range slices.Concat(after, []recipe.Test{subject}) {
		function := topLevel(test.Name)
		isSameFunction := len(latest) > 0 && topLevel(latest[0]) == function
		if isSameFunction && !slices.Contains(latest, test.Name) && !slices.Contains(latest, subject.Name) {
			steps[len(steps)-1].Filter += "|" + runner.GoFilter(test.Name)
			latest = append(latest, test.Name)
			continue
		}
		steps = append(steps, step{Name: function, Filter: runner.GoFilter(test.Name)})
		latest = []string{test.Name}
	}
	return steps
}
