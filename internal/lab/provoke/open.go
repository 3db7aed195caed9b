package provoke

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/flakeodds/flakeodds/internal/lab/recipe"
	"github.com/flakeodds/flakeodds/internal/lab/target"
	"github.com/flakeodds/flakeodds/internal/lab/trials"
	"github.com/flakeodds/flakeodds/internal/output/words"
	"github.com/flakeodds/flakeodds/internal/sys/gitcmd"
)

// A Request asks for a recipe's test in a checkout.
type Request struct {
	Recipe recipe.Recipe
	// Command holds the user's options. Its Args are the command that runs the test's suite, if the user gave one.
	Command trials.Command
	// TestCommands are the lines of the setting test-command.
	TestCommands []string
	// Folder is the user's folder, from the top of the checkout.
	Folder string
	// Provide gives a fresh checkout its dependencies, once it is known where the command runs and how it starts. It may be nil.
	Provide func(dirs, program []string) error
}

// An Opened is a recipe, with its test found in one checkout. The caller must close it.
type Opened struct {
	*Provoker
	// Recipe has the lines of this checkout. Lost holds the delays that it lacks, because the checkout has no such line.
	Recipe recipe.Recipe
	Lost   []recipe.LostDelay
	// Command is what a series of the test's trials is opened with.
	Command trials.Command
	// Target is nil if the user's command runs as it is given.
	Target *target.Target

	request Request
}

// Open finds a recipe's test in a checkout, and follows the recipe's lines from the commit on which it was found.
func Open(ctx context.Context, in *target.Checkout, r Request) (*Opened, error) {
	o := Opened{request: r, Command: r.Command}
	o.Command.Parallel = 1
	o.Command.Test = ""
	o.Command.Known = nil
	// A recipe for a whole command has that command for its test's name, or no name.
	if name := r.Recipe.Test.Name; name != "" && name != words.Shell(r.Command.Args) {
		o.Command.Test = r.Recipe.Test.ID().String()
		o.Command.TestMustRun = true
		if !r.Recipe.NeedsCommand || r.Recipe.Test.Class != "" {
			o.Command.Known = r.Recipe.Known()
		}
	}

	if err := o.findTest(ctx, in); err != nil {
		return nil, err
	}
	return o.In(ctx, in)
}

// findTest sets Target and completes Command, unless the user's command must run as it is given.
func (o *Opened) findTest(ctx context.Context, in *target.Checkout) error {
	r := o.request
	hasCommand := len(r.Command.Args) > 0
	if r.Recipe.NeedsCommand && !hasCommand {
		return errors.New("the recipe was found with a command of your own; give that command again after --")
	}
	if hasCommand && (r.Recipe.NeedsCommand || r.Command.Reports != "") {
		return r.provide([]string{r.Folder}, r.Command.Args)
	}

	query := target.Query{Text: o.Command.Test, Known: o.Command.Known, Commands: r.TestCommands, Folder: r.Folder}
	if hasCommand {
		query.Suite = r.Command.Args
	}
	candidates, err := in.Locate(ctx, query)
	if errors.Is(err, target.ErrOwnCommand) {
		return r.provide([]string{r.Folder}, r.Command.Args)
	}
	if errors.Is(err, target.ErrNotFound) {
		return fmt.Errorf("%w named %s in %s; if it has been renamed or moved, correct `test` in the recipe",
			target.ErrNotFound, words.Code(o.Command.Test), in.Name)
	}
	if err != nil {
		return err
	}

	if err := r.provide(candidates.Dirs(), candidates.Program()); err != nil {
		return err
	}
	found, err := candidates.Resolve(ctx, in)
	if err != nil {
		return err
	}
	o.Target = &found
	o.Command, err = found.Command(o.Command, in)
	return err
}

func (r Request) provide(dirs, program []string) error {
	if r.Provide == nil {
		return nil
	}
	return r.Provide(dirs, program)
}

// In opens the same test and recipe in another checkout, which must have its dependencies. The caller must close that too.
func (o Opened) In(ctx context.Context, in *target.Checkout) (*Opened, error) {
	o.Recipe, o.Lost = o.request.Recipe.Moved(VersionsSince(ctx, o.request.Recipe.Commit, in))

	var err error
	if o.Target != nil {
		o.Provoker, err = ForTest(*o.Target, in, o.Command)
	} else {
		o.Provoker, err = ForCommand(in, o.request.Folder, o.Command)
	}
	if err != nil {
		return nil, err
	}
	return &o, nil
}

// LostError says which line of the recipe the checkout does not have. It is nil if it has them all.
func (o *Opened) LostError() error {
	if len(o.Lost) == 0 {
		return nil
	}
	lost := o.Lost[0]
	line := words.Code(lost.Place())
	if lost.Source != "" {
		line += ", " + words.Code(lost.Source)
	}
	return fmt.Errorf("%w in %s: the line that it delays, %s, is gone or has been rewritten", ErrCannotApply, o.Checkout().Name, line)
}

// IsItsFailure reports whether a failed trial failed as the recipe says. Any failure does, if the recipe gives none.
func (o *Opened) IsItsFailure(t trials.Trial) bool {
	sought := o.Recipe.Failure
	if sought.Message == "" && sought.File == "" {
		return true
	}
	return sought.IsLike(recipe.FailureOf(o.Command.FailureOf(t), o.Test().File, o.Checkout().Read))
}

// VersionsSince compares a checkout's files with those of a commit, and follows renames.
// If the commit is "" or is not at hand, the earlier texts are unknown.
func VersionsSince(ctx context.Context, commit string, in *target.Checkout) recipe.Versions {
	git := gitcmd.Git{Dir: in.Root, Env: in.UserEnv}
	return func(file string) (before, newPath, after string) {
		newPath = file
		if commit == "" {
			return "", newPath, in.Read(newPath)
		}

		before, _ = git.Output(ctx, "cat-file", "blob", commit+":"+file) // Without it, a line is found by its text.
		if in.Read(file) == "" {
			newPath = renamed(ctx, git, commit, file)
		}
		return before, newPath, in.Read(newPath)
	}
}

// renamed returns the path that a file of a commit has in the work tree.
func renamed(ctx context.Context, git gitcmd.Git, commit, file string) string {
	listed, _ := git.Output(ctx, "diff", "--find-renames", "--diff-filter=R", "--name-status", "-z", commit, "--") // Then none is known.
	// Each rename is a status, the old path and the new one.
	fields := strings.Split(listed, "\x00")
	for i := 0; i+2 < len(fields); i += 3 {
		if fields[i+1] == file {
			return fields[i+2]
		}
	}
	return file
}
