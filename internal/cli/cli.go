// Package cli is the commands. They read flags, call the packages that do the
// work, and turn what comes back into output and an exit code.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/config"
	"github.com/flakeodds/flakeodds/internal/output/words"
	"github.com/flakeodds/flakeodds/internal/runner"
)

// Exit codes.
const (
	exitNotMet   = 1 // A claim or a gate is not met.
	exitUsage    = 2 // The command line is wrong.
	exitUnjudged = 3 // The input is bad, or the history is out of reach.
)

// An exitError ends a command with a code. Its message is empty if the command has said all already.
type exitError struct {
	code    int
	message string
}

func (e *exitError) Error() string { return e.message }

func usageError(message string) error {
	return &exitError{code: exitUsage, message: message}
}

// version is set by a release build.
var version string

// An app is one run of the program.
type app struct {
	env            []string
	stdout, stderr io.Writer

	format  format
	options analyzer.Options
	repo    string // repo is the value of --repo.
	started bool   // started says that the command line was accepted.

	// given holds the settings that flags give, and settings what follows from those and the settings file.
	given    config.Values
	settings config.Settings
}

func (a *app) getenv(name string) string { return runner.Getenv(a.env, name) }

// Main runs a command, and returns its exit code.
func Main(ctx context.Context, args, env []string, stdout, stderr io.Writer) int {
	a := &app{env: env, stdout: stdout, stderr: stderr, given: config.Values{}}
	root := a.root()
	root.SetArgs(args)
	cmd, err := root.ExecuteContextC(ctx)
	if err == nil {
		return 0
	}

	exit := a.exitFor(err)
	if exit.code == exitUsage && exit.message != "" {
		exit.message += fmt.Sprintf(" (see `%s --help`)", cmd.CommandPath())
	}
	if exit.message != "" {
		a.tell("error: " + exit.message)
	}
	return exit.code
}

// exitFor gives an error its exit code.
func (a *app) exitFor(err error) *exitError {
	if exit, ok := errors.AsType[*exitError](err); ok {
		return exit
	}
	if a.started {
		return &exitError{code: exitUnjudged, message: err.Error()}
	}
	// Cobra's complaints about a command line can take several lines.
	return &exitError{code: exitUsage, message: strings.Join(strings.Fields(err.Error()), " ")}
}

// tell writes one line of progress or warning.
func (a *app) tell(line string) { fmt.Fprintln(a.stderr, "flakeodds: "+words.Line(line)) }

func (a *app) root() *cobra.Command {
	root := &cobra.Command{
		Use:   "flakeodds",
		Short: "Measure flaky tests, and judge whether reruns justify a claim of \"fixed\"",
		Long: `flakeodds reads JUnit XML from repeated runs, keeps a history on a git branch, and
says how often each test fails and whether reruns justify a claim of "fixed".

Exit codes: 0 fine; 1 a claim or gate is not met; 2 usage; 3 could not judge.`,
		Example:       "  flakeodds demo\n  flakeodds analyze 'reports/**/*.xml'\n  flakeodds verdict --before 24/200 --after 0/10",
		Version:       buildVersion(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	root.SetVersionTemplate("flakeodds {{.Version}}\n")
	a.commonFlags(root.PersistentFlags())
	root.AddCommand(
		a.demo(),
		a.analyze(),
		a.record(),
		a.report(),
		a.verdict(),
		a.plan(),
		a.explain(),
		a.rename(),
		a.forget(),
		a.claim(),
		a.corrections(),
		a.quarantine(),
		a.gate(),
		a.test(),
		a.runCommand(),
		a.reproduce(),
		a.prove(),
		a.tune(),
		a.bisect(),
		a.recrash(),
		a.partition(),
		a.backfill(),
		a.action(),
	)
	return root
}

// run adapts a command's work. Errors from here on are not the command line's, unless they say so.
func (a *app) run(work func(ctx context.Context, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		now, err := a.now()
		if err != nil {
			return err
		}
		if a.format == asHTML && cmd.Name() != "report" {
			return usageError("only `flakeodds report` writes html; want text, json or markdown")
		}
		a.started = true
		if err := a.loadSettings(cmd); err != nil {
			return err
		}
		a.options.Now = now
		return work(cmd.Context(), args)
	}
}

// now returns the time, which FLAKEODDS_NOW can set.
func (a *app) now() (time.Time, error) {
	text := a.getenv("FLAKEODDS_NOW")
	if text == "" {
		return time.Now().UTC().Truncate(time.Second), nil
	}
	now, err := config.Time(text)
	if err != nil {
		return now, fmt.Errorf("FLAKEODDS_NOW is %q: %w", text, err)
	}
	return now, nil
}

func buildVersion() string {
	module := ""
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "(devel)" {
		module = info.Main.Version
	}
	return cmp.Or(version, module, "v0.0.0-dev")
}

// group makes a command that only holds others.
func group(cmd *cobra.Command, commands ...*cobra.Command) *cobra.Command {
	cmd.Args = cobra.NoArgs
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
	cmd.AddCommand(commands...)
	return cmd
}

// needs checks the number of arguments. Its errors say what the arguments should be.
func needs(minArgs, maxArgs int, what string) cobra.PositionalArgs {
	return func(_ *cobra.Command, args []string) error {
		if len(args) < minArgs {
			return errors.New("give " + what)
		}
		if len(args) > maxArgs {
			return fmt.Errorf("unexpected argument %q; this command takes %s", args[maxArgs], what)
		}
		return nil
	}
}
