package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/lab/bisect"
	"github.com/flakeodds/flakeodds/internal/output/words"
)

func (a *app) bisect() *cobra.Command {
	var options bisect.Options
	cmd := &cobra.Command{
		Use:   "bisect [--good REF] [--bad REF] [--test TEST | --recipe FILE] [flags] [-- COMMAND]",
		Short: "Find the commit that made a test flaky",
		Long: `Run a test on the commits between a good one and a bad one, in checkouts of its own, until
one commit is 95% likely to have brought the flake in. It skips commits that cannot run the test.

With only --test, it builds the command. With --recipe, each trial is made to fail as reproduce
found, so that a few trials of a commit are enough. If the history shows when the test began to
flake, --good and --bad may be left out. The exit code is 0 only if it names a commit.`,
		Example: `  flakeodds bisect --test TestFlush
  flakeodds bisect --good v1.4.0 --recipe flush.yml
  flakeodds bisect --good v1.4.0 --bad main --setup 'make build' -- ./integration.sh`,
		Args: recipeOrTest,
		RunE: a.run(func(ctx context.Context, args []string) error { return a.runBisect(ctx, options, args) }),
	}
	flags := cmd.Flags()
	flags.StringVar(&options.Good, "good", "", "a `commit` from before the flake (default: from the history)")
	flags.StringVar(&options.Bad, "bad", "", "a `commit` that has the flake (default: from the history, or else HEAD)")
	flags.StringVar(&options.Setup, "setup", "", "a shell `command` that builds each checkout; a commit on which it fails is skipped")
	trialsFlag(flags, &options.Trials, "the budget, in trials (default: 3000, within 30m)")
	durationFlag(flags, &options.For, "for", "the budget, in time")
	recipeFlag(flags, &options.RecipeFile)
	matrixFlags(flags, &options.Matrix)
	commandFlags(flags, &options.Command)
	return cmd
}

func (a *app) runBisect(ctx context.Context, options bisect.Options, args []string) error {
	options.Command.Args = args
	options.Command.Env = a.env
	name := options.Command.Test
	if options.RecipeFile != "" {
		read, err := readRecipe(options.RecipeFile, options.Command, args)
		if err != nil {
			return err
		}
		options.Recipe = &read
		name = read.Test.ID().String()
	}

	var notOnRecord *analyzer.NameError
	if name != "" {
		var onRecord *analyzer.Explanation
		onRecord, notOnRecord = a.lookUp(ctx, name)
		a.useHistory(&options, onRecord)
	}
	if options.Good == "" {
		const missing = "give --good, a commit from before the flake, or name with --test a test whose onset the history shows"
		if notOnRecord != nil {
			return usageError(missing + ". In the history, " + notOnRecord.Error())
		}
		return usageError(missing)
	}
	options.Bad = cmp.Or(options.Bad, "HEAD")

	meter := a.newMeter(unknownTotal)
	options.TestCommands = a.settings.TestCommands
	options.SetupLog = a.stderr
	options.Tell = meter.tell
	options.Progress = meter.step
	found, err := bisect.Bisect(ctx, options)
	meter.end()
	if err != nil {
		return a.trialsError(withNearest(err, notOnRecord))
	}
	return a.print(result{document: found.Document, json: found.JSON, notMet: found.Conclusion != bisect.Found})
}

// useHistory completes a search's options from what the history knows of its test, which may be nothing.
func (a *app) useHistory(options *bisect.Options, onRecord *analyzer.Explanation) {
	if onRecord == nil {
		return
	}
	if len(options.Command.Args) == 0 {
		options.Command.Known = onRecord.Summary.Test
	}
	onset := onRecord.Summary.Course.Onset
	if onset == nil {
		return
	}

	a.tell("by the history, it began to flake within " + words.Commit(onset.LastClean) + ".." + words.Commit(onset.FirstFailure))
	options.Timeline = onRecord.Timeline
	options.Good = cmp.Or(options.Good, onset.LastClean)
	options.Bad = cmp.Or(options.Bad, onset.FirstFailure)
}
