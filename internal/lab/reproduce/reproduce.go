// Package reproduce is `flakeodds reproduce`. It searches for a recipe under which a flaky test nearly always fails.
//
// A [Search] climbs the ladder of ladder.go. order.go and delays.go hold its two largest rungs. A trial that fails
// gives a [Lead], which leads.go tries again. If it keeps failing, shrink.go makes it as small as it can be, and
// confirm.go runs it in turn with the plain test. Only those fresh trials are reported, since the search picked its own.
//
// record.go turns the history's failures into what a search looks for. Package prove uses a search too, on the changed code.
package reproduce

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/ingest/reports"
	"github.com/flakeodds/flakeodds/internal/lab/outdir"
	"github.com/flakeodds/flakeodds/internal/lab/provoke"
	"github.com/flakeodds/flakeodds/internal/lab/recipe"
	"github.com/flakeodds/flakeodds/internal/lab/target"
	"github.com/flakeodds/flakeodds/internal/lab/trials"
	"github.com/flakeodds/flakeodds/internal/output/words"
	"github.com/flakeodds/flakeodds/internal/sys/gitcmd"
)

// Options describe one use of Reproduce.
type Options struct {
	// Command names the test. Its Args are the command that runs the test's suite, if the user gave one.
	Command trials.Command
	// TestCommands are the lines of the setting test-command.
	TestCommands []string
	// OnRecord is what the history knows of the test, or nil.
	OnRecord *analyzer.Explanation
	// Out is the file for the recipe, or "" for a temporary one.
	Out string
	// Trials and For are the budget of the search.
	Trials int
	For    time.Duration
	// Progress is called after each trial, and Tell receives a line on each step that is no trial.
	Progress func(what string)
	Tell     func(string)
}

// A Result is the answer of a search for one test.
type Result struct {
	Finding
	Test analyzer.Test
	// File holds the recipe. It is "" if none was found.
	File string
	// IsUncommitted says that a file which the recipe names differs from that of the recipe's commit.
	IsUncommitted bool
	// HasRecord says that the history has a failure to compare with.
	HasRecord bool
	// Elsewhere lists the conditions under which alone the history saw the test fail, and which a search cannot set.
	Elsewhere []string
	// Suite is the user's command, if there was one. IsOwnCommand says that it ran as it was given, with nothing injected.
	Suite        []string
	IsOwnCommand bool
	// CanPanic says that the test is written in Go, so that recrash can turn its panic into a test.
	CanPanic bool
	Took     time.Duration
	Notes    reports.Notes
}

// IsReproduced reports whether a recipe was found.
func (r Result) IsReproduced() bool { return r.Recipe != nil }

// Reproduce searches for a recipe in a copy of the work tree, and writes it to a file.
func Reproduce(ctx context.Context, o Options) (Result, error) {
	started := time.Now()
	if err := checkOut(o.Out); err != nil {
		return Result{}, err
	}
	checkout, folder, err := target.Copy(ctx, o.Command.Env)
	if err != nil {
		return Result{}, err
	}
	defer checkout.Close()

	result := Result{Suite: o.Command.Args}
	provoker, err := o.provokerIn(ctx, checkout, folder, &result)
	if err != nil {
		return Result{}, err
	}
	defer provoker.Close()

	search := Search{Trials: o.Trials, For: o.For, Progress: o.Progress}
	if o.OnRecord != nil && o.OnRecord.Summary.Test.TestID == result.Test.TestID {
		search.Seek(ctx, OnRecord(*o.OnRecord), provoker, o.Command.Env)
		result.HasRecord = len(search.Sought) > 0
		result.Elsewhere = onlyElsewhere(o.OnRecord.Contrasts)
	}
	if result.Finding, err = search.Run(ctx, provoker); err != nil {
		return Result{}, err
	}

	result.Took = time.Since(started)
	if result.IsReproduced() {
		err = o.save(ctx, &result)
	}
	return result, err
}

// checkOut refuses a file for the recipe before any time is spent, unless it is new or holds an older recipe.
func checkOut(path string) error {
	info, err := os.Stat(path)
	switch {
	case path == "" || errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return fmt.Errorf("cannot write the recipe (%w); give another --out", err)
	case info.IsDir():
		return fmt.Errorf("%s is a folder; give --out a file, such as %s", path, filepath.Join(path, "recipe.yml"))
	case info.Size() == 0:
		return nil
	}
	if _, err := recipe.Read(path); err != nil {
		return fmt.Errorf("%s exists and is no recipe, so it is not overwritten; give another --out", path)
	}
	return nil
}

// provokerIn finds the test in a checkout, and notes in the result what it is. If the user's command cannot be made to run just that test, it runs whole.
func (o Options) provokerIn(ctx context.Context, in *target.Checkout, folder string, r *Result) (*provoke.Provoker, error) {
	command := o.Command
	if command.Test != "" && command.Reports == "" {
		query := target.Query{
			Text:     command.Test,
			Known:    command.Known,
			Commands: o.TestCommands,
			Suite:    command.Args,
			Folder:   folder,
			Where:    in.Name,
		}
		found, err := target.Find(ctx, in, query)
		if err == nil {
			return provokerOf(found, in, command, r)
		}
		runsWhole := errors.Is(err, target.ErrOwnCommand) || errors.Is(err, target.ErrNotFound)
		if len(command.Args) == 0 || !runsWhole {
			return nil, err
		}
		o.Tell("the command runs as it is given, since it does more than start a runner that has " + words.Code(command.Test))
	}

	command.TestMustRun = command.Test != ""
	provoker, err := provoke.ForCommand(in, folder, command)
	if err == nil {
		r.Test = analyzer.Test{TestID: provoker.Test().ID()}
		r.IsOwnCommand = true
	}
	return provoker, err
}

func provokerOf(found target.Target, in *target.Checkout, options trials.Command, r *Result) (*provoke.Provoker, error) {
	command, err := found.Command(options, in)
	if err != nil {
		return nil, err
	}
	provoker, err := provoke.ForTest(found, in, command)
	if err == nil {
		r.Test = found.Test
		r.CanPanic = provoker.Abilities().Shuffle
	}
	return provoker, err
}

// onlyElsewhere returns the conditions of all the test's failures that no treatment can give.
func onlyElsewhere(contrasts []analyzer.Contrast) []string {
	var elsewhere []string
	for _, c := range contrasts {
		asRecorded := Recorded{Conditions: analyzer.Conditions{c.Key: c.Value}}
		if c.Only && isSame(asRecorded.treatment(), recipe.Treatment{}) {
			elsewhere = append(elsewhere, c.Key+"="+c.Value)
		}
	}
	return elsewhere
}

// Completed returns a recipe that a search found, ready to be saved. Test is the one under whose id its trials are filed,
// and commit is the code in which it was found.
func Completed(found recipe.Recipe, test analyzer.Test, commit string) recipe.Recipe {
	own := found.Test
	found.Test = recipe.Test{Name: test.Name, Class: test.Class, Scope: test.Scope, File: own.File, Runner: test.Dialect}
	found.Commit = commit
	return found
}

// isUncommitted reports whether git sees a change in the test's file, or in one that its recipe acts on.
func isUncommitted(ctx context.Context, git gitcmd.Git, r recipe.Recipe) bool {
	files := []string{r.Test.File}
	for _, d := range r.Delays {
		files = append(files, d.File)
	}
	for _, other := range r.After {
		files = append(files, other.File)
	}

	return slices.ContainsFunc(files, func(file string) bool {
		if file == "" {
			return false
		}
		changes, err := git.Output(ctx, "--no-optional-locks", "status", "--porcelain", "--", ":(top,literal)"+file)
		return err == nil && changes != ""
	})
}

// save writes the recipe. If the user's file cannot be written, it goes to a temporary one, so that the search is not lost.
func (o Options) save(ctx context.Context, r *Result) error {
	// Outside a repository there is no commit, and lines are then followed by their text.
	git := gitcmd.Git{Env: o.Command.Env}
	ctx = context.WithoutCancel(ctx)
	commit, _ := git.Output(ctx, "rev-parse", "--verify", "--quiet", "HEAD")
	r.Recipe.Commit = commit
	r.IsUncommitted = commit != "" && isUncommitted(ctx, git, *r.Recipe)
	r.Recipe.NeedsCommand = r.IsOwnCommand
	saved := Completed(*r.Recipe, r.Test, commit)

	r.File = o.Out
	if o.Out != "" {
		err := saved.Write(o.Out)
		if err == nil {
			return nil
		}
		r.Notes.Warnings = append(r.Notes.Warnings, reports.Note{Message: "cannot write the recipe to --out: " + err.Error()})
	}

	folder, err := outdir.Make("", "reproduce", outdir.Shared)
	if err != nil {
		return err
	}
	r.File = filepath.Join(folder, "recipe.yml")
	return saved.Write(r.File)
}
