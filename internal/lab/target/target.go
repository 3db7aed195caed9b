package target

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/lab/trials"
	"github.com/flakeodds/flakeodds/internal/output/words"
	"github.com/flakeodds/flakeodds/internal/runner"
	"github.com/flakeodds/flakeodds/internal/sys/process"
)

// A Target is one test, and how to run it in any checkout of its project.
type Target struct {
	// Test is the test as its trials are recorded.
	Test analyzer.Test

	runner  string
	place   runner.Place
	tree    runner.Tree
	command userCommand
}

// Selected returns the test as its runner gives it.
func (t Target) Selected() *analyzer.Test {
	id := analyzer.TestID{Class: t.place.Test.Class, Name: t.place.Test.Name, Scope: t.place.Test.Scope}
	return &analyzer.Test{TestID: id, File: t.place.Test.File}
}

// Runner returns the name of the test's runner.
func (t Target) Runner() string { return t.runner }

// Job returns what the runner's launcher needs to know to run the test in a checkout.
func (t Target) Job(in *Checkout, reach runner.Reach) runner.Job {
	return runner.Job{
		Place:       t.place,
		Tree:        t.tree,
		ReadOwn:     in.Read,
		Reach:       reach,
		Program:     t.command.args,
		Suite:       t.command.suite,
		SuiteFilter: t.command.filter,
		Env:         slices.Concat(in.UserEnv, t.command.env),
		Scratch:     in.scratch,
	}
}

func (t Target) launch(in *Checkout, reach runner.Reach) runner.Launch {
	return runner.LauncherOf(t.runner).Launch(t.Job(in, reach))
}

// Command completes the user's options for the trials of this test.
func (t Target) Command(options trials.Command, in *Checkout) (trials.Command, error) {
	launch := t.launch(in, runner.ReachTest)
	switch {
	case options.Reports != "":
		return options, errors.New("--reports goes with a command after --; without one, flakeodds asks the runner for its results itself")
	case launch.IsSerial && options.Parallel > 1:
		return options, fmt.Errorf("trials of %s would spoil each other's build folder; leave --parallel out", t.runner)
	}

	options.Args = launch.Args
	options.Reports = launch.Reports
	options.Test = t.Selected().String()
	options.Selected = t.Selected()
	options.Known = &t.Test
	options.TestMustRun = true
	options.ChecksFirst = true
	return options, nil
}

// Variant returns how to run the test in a checkout, and builds it there if that has not been done.
func (t Target) Variant(ctx context.Context, in *Checkout, reach runner.Reach) (trials.Variant, error) {
	return t.VariantOf(ctx, in, t.launch(in, reach))
}

// VariantOf is like Variant, for a launch that the caller has made or changed.
func (t Target) VariantOf(ctx context.Context, in *Checkout, launch runner.Launch) (trials.Variant, error) {
	v := trials.Variant{Dir: filepath.Join(in.Root, launch.Dir), Env: t.envFor(in, launch), Reports: launch.Reports, Check: in.Check}
	if _, err := os.Stat(v.Dir); err != nil {
		return v, fmt.Errorf("%s has no folder %s, so it cannot run the test; keep the test in its place until the fix is proven",
			in.Name, words.Code(launch.Dir))
	}
	for name, text := range launch.Files {
		if err := os.WriteFile(filepath.Join(in.scratch, name), []byte(text), 0o644); err != nil {
			return v, err
		}
	}
	if err := in.build(ctx, launch, v); err != nil {
		return v, err
	}

	var err error
	v.Args, err = in.withProgramFound(launch.Args, launch.Dir, v.Env)
	return v, err
}

// listSeparators names the variables that hold lists. A checkout may rely on its own entries, so a launch only adds to those.
var listSeparators = map[string]string{
	"NODE_OPTIONS": " ",
	"NODE_PATH":    string(filepath.ListSeparator),
	"PATH":         string(filepath.ListSeparator),
	"PYTHONPATH":   string(filepath.ListSeparator),
}

// envFor returns what a launch adds to the environment. The project's own programs come first on its PATH.
func (t Target) envFor(in *Checkout, launch runner.Launch) []string {
	env := slices.Clone(in.Env)
	inherited := func(name string) string { return runner.Getenv(slices.Concat(in.UserEnv, env), name) }
	assign := func(name, separator string, entries ...string) {
		entries = slices.DeleteFunc(entries, func(entry string) bool { return entry == "" })
		env = append(env, name+"="+strings.Join(entries, separator))
	}

	for _, variable := range slices.Concat(t.command.env, launch.Env) {
		name, value, _ := strings.Cut(variable, "=")
		if separator, isList := listSeparators[name]; isList {
			assign(name, separator, value, inherited(name))
		} else {
			env = append(env, variable)
		}
	}
	for name, folder := range launch.SearchPaths {
		assign(name, string(filepath.ListSeparator), inherited(name), folder)
	}
	assign("PATH", listSeparators["PATH"], append(t.binsIn(in, launch.Dir), inherited("PATH"))...)
	return env
}

// binsIn returns the folders in which a checkout has programs of its own, from the one nearest to dir.
func (t Target) binsIn(in *Checkout, dir string) []string {
	var bins []string
	for _, above := range runner.FoldersFrom(dir) {
		for _, bin := range runner.LauncherOf(t.runner).Bins {
			if _, err := os.Stat(filepath.Join(in.Root, above, bin)); err == nil {
				bins = append(bins, filepath.Join(in.Root, above, bin))
			}
		}
	}
	return bins
}

// withProgramFound puts the whole path in place of a command's program. A script of the project's may lie above the test's folder.
func (c *Checkout) withProgramFound(args []string, dir string, env []string) ([]string, error) {
	program := args[0]
	found := process.Find(program, runner.Getenv(env, "PATH"))
	if filepath.IsAbs(program) {
		found = program
	} else if filepath.Base(program) != program {
		for _, above := range slices.Backward(runner.FoldersFrom(dir)) {
			if script, err := exec.LookPath(filepath.Join(c.Root, above, program)); err == nil {
				found = script
			}
		}
	}

	if found == "" {
		return nil, fmt.Errorf("%s has no program %s; install the project's dependencies, or set test-command in .github/flakeodds.yml",
			c.Name, words.Code(program))
	}
	return slices.Concat([]string{found}, args[1:]), nil
}

func (c *Checkout) build(ctx context.Context, launch runner.Launch, v trials.Variant) error {
	line := words.Shell(launch.Build)
	if launch.Build == nil || slices.Contains(c.built, line) {
		return nil
	}
	args, err := c.withProgramFound(launch.Build, launch.Dir, v.Env)
	if err != nil {
		return err
	}

	var printed bytes.Buffer
	cmd := process.Command(ctx, args...)
	cmd.Dir = v.Dir
	cmd.Env = slices.Concat(c.UserEnv, v.Env)
	cmd.Stdout = &printed
	cmd.Stderr = &printed
	if err := process.Run(cmd); err != nil {
		return trials.WithOutput(fmt.Errorf("the test does not build in %s (%s: %w)", c.Name, words.Code(c.shown(line)), err), printed.String())
	}
	c.built = append(c.built, line)
	return nil
}

// shown leaves the scratch folder out of a text, since it is gone by the time that anyone reads that.
func (c *Checkout) shown(text string) string {
	return strings.ReplaceAll(text, c.scratch+string(filepath.Separator), "")
}

// Describe says in a method how the test ran.
func (t Target) Describe(m *trials.Method, in *Checkout, reach runner.Reach) {
	launch := t.launch(in, reach)
	m.Command = nil
	for _, arg := range slices.Concat(t.command.env, launch.Env, launch.Args) {
		m.Command = append(m.Command, in.shown(arg))
	}
	if launch.Dir != "." {
		m.Directory = launch.Dir
	}
	m.Company = companyNames[reach]
}

var companyNames = map[runner.Reach]string{runner.ReachFile: "file", runner.ReachSuite: "suite"}
