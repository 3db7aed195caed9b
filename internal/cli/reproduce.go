package cli

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/lab/reproduce"
)

func (a *app) reproduce() *cobra.Command {
	var options reproduce.Options
	cmd := &cobra.Command{
		Use:   "reproduce TEST [flags] [-- SUITE_COMMAND]",
		Short: "Make a rare flake fail on demand, and name the line or the test behind it",
		Long: `Search for a recipe under which a test nearly always fails: another test before it, a seed,
a time zone, load, or a delay at one line. It works in a copy of your files.

It finds the test's runner and builds the command. If your suite needs options of its own, give
its command after --. The recipe is a small file for run, prove and bisect. The exit code is 0
only if one was found.`,
		Example: `  flakeodds reproduce TestFlush --out flush.yml
  flakeodds reproduce test_checkout -- uv run pytest tests/`,
		Args: testBeforeDashes,
	}
	cmd.RunE = a.run(func(ctx context.Context, args []string) error {
		if cmd.ArgsLenAtDash() != 0 {
			options.Command.Test = strings.TrimSpace(args[0])
			args = args[1:]
		}
		if len(args) > 0 {
			options.Command.Args = args
		}
		return a.runReproduce(ctx, options)
	})

	flags := cmd.Flags()
	flags.StringVar(&options.Out, "out", "", "the `file` for the recipe (default: a temporary one, which is kept)")
	trialsFlag(flags, &options.Trials, "the budget of the search, in trials (default: 1000, within 10m)")
	durationFlag(flags, &options.For, "for", "the budget of the search, in time")
	durationFlag(flags, &options.Command.Timeout, "timeout", "end a trial after this long, as a failure (default: several times its usual time)")
	flags.StringVar(&options.Command.Reports, "reports", "", "a `glob` for the JUnit that the command writes; it then runs as it is given")
	return cmd
}

// testBeforeDashes checks that there is one test, or a command that stands for it.
func testBeforeDashes(cmd *cobra.Command, args []string) error {
	named := args
	if cmd.ArgsLenAtDash() >= 0 {
		named = args[:cmd.ArgsLenAtDash()]
	}
	hasCommand := len(args) > len(named)
	switch {
	case len(named) > 1:
		return errors.New("give one test, in quotes if its name has spaces, and put any command after --")
	case len(named) == 0 && !hasCommand, len(named) == 1 && strings.TrimSpace(named[0]) == "":
		return errors.New("give the test's name, as in `flakeodds reproduce TestFlush`")
	case cmd.Flags().Changed("reports") && !hasCommand:
		return errors.New("--reports goes with a command after --; without one, flakeodds asks the runner for its results itself")
	default:
		return nil
	}
}

func (a *app) runReproduce(ctx context.Context, options reproduce.Options) error {
	options.Command.Env = a.env
	var notOnRecord *analyzer.NameError
	if options.Command.Test != "" {
		options.OnRecord, notOnRecord = a.lookUp(ctx, options.Command.Test)
	}
	if options.OnRecord != nil {
		options.Command.Known = options.OnRecord.Summary.Test
	}

	meter := a.newMeter(unknownTotal)
	options.TestCommands = a.settings.TestCommands
	options.Tell = meter.tell
	options.Progress = func(what string) { meter.step(func() string { return what }) }
	found, err := reproduce.Reproduce(ctx, options)
	meter.end()
	if err != nil {
		return a.trialsError(withNearest(err, notOnRecord))
	}
	return a.print(result{document: found.Document, json: found.JSON, notes: found.Notes, notMet: !found.IsReproduced()})
}
