package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/lab/run"
)

func (a *app) runCommand() *cobra.Command {
	var options run.Options
	cmd := &cobra.Command{
		Use:   "run [--test TEST | --recipe FILE] [flags] [-- COMMAND]",
		Short: "Repeat a test command, and measure how often it fails",
		Long: `Repeat a test, and give its fraction and what is true only in failing trials. With only
--test, it finds the test's runner and folder, and builds the command. With --recipe, it
makes each trial fail as reproduce found, in a copy of your files.

Each trial is logged as it ends, to a folder that record and the Action accept. Ctrl-C
keeps what was measured. The exit code is 1 if a trial failed, and 3 if one proved
nothing: a skipped test, a failed build, a filter that matches none, a cached result
or a hang.`,
		Example: `  flakeodds run -n 200 --parallel 8 --test TestFlush
  flakeodds run --for 10m --gap 0s,2s --reports junit.xml -- pytest --junitxml=junit.xml`,
		Args: recipeOrTest,
		RunE: a.run(func(ctx context.Context, args []string) error { return a.repeat(ctx, options, args) }),
	}
	flags := cmd.Flags()
	trialsFlag(flags, &options.Trials, "how many trials in all (default 100, 20 with --recipe, or no limit with --for or --until-fail)")
	durationFlag(flags, &options.For, "for", "start no trial after this long, and end one that hangs")
	flags.BoolVar(&options.UntilFail, "until-fail", false, "stop at the first failure")
	recipeFlag(flags, &options.RecipeFile)
	matrixFlags(flags, &options.Matrix)
	commandFlags(flags, &options.Command)
	return cmd
}

func (a *app) repeat(ctx context.Context, options run.Options, args []string) error {
	var notOnRecord *analyzer.NameError
	if options.RecipeFile != "" {
		read, err := readRecipe(options.RecipeFile, options.Command, args)
		if err != nil {
			return err
		}
		options.Recipe = &read
		options.Command.Args = args
		options.Command.Env = a.env
	} else {
		notOnRecord = a.complete(ctx, &options.Command, args)
	}

	meter := a.newMeter(options.MaxTrials())
	options.TestCommands = a.settings.TestCommands
	options.Tell = meter.tell
	options.Analysis = a.options
	options.Progress = meter.stepWithTally

	measured, err := run.Repeat(ctx, options)
	meter.end()
	if err != nil {
		return a.trialsError(withNearest(err, notOnRecord))
	}
	return a.print(result{document: measured.Document, json: measured.JSON, notes: measured.Notes, notMet: measured.AnyFailed()})
}
