package cli

import (
	"cmp"
	"context"
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/lab/partition"
	"github.com/flakeodds/flakeodds/internal/lab/prove"
	"github.com/flakeodds/flakeodds/internal/lab/trials"
)

func (a *app) prove() *cobra.Command {
	var options prove.Options
	var claimsFile, recipeFile string
	cmd := &cobra.Command{
		Use:   "prove --base REF [--test TEST | --recipe FILE | --claims FILE] [flags] [-- COMMAND]",
		Short: "Alternate the old and the new code until a fix is proven or refuted",
		Long: `Check the base out beside the work tree, and run a test on it and on the work tree in
pairs, until the verdict is reached or the budget is spent. It needs no history.

With only --test, it finds the test's runner and folder, and builds the command. A command
after -- runs as it is given. With --claims, it does that for each open claim of a pull
request, and each gets the whole budget. A test that comes with the fix is copied onto the base.

With --recipe, the base must pass without the recipe and fail with it, and the work tree must
pass with it. The work tree is then searched for another way to bring that failure back.

It prints Markdown to paste, and its exit code is 0 only for "fixed". Given to the Action,
its output folder makes the comment's verdict; name the test with --test for that.`,
		Example: `  flakeodds prove --base main --test TestFlush --parallel 8
  flakeodds prove --base main --recipe flush.yml
  flakeodds prove --base main --setup 'make build' -- ./integration.sh`,
		Args: whatToProve,
	}
	cmd.RunE = a.run(func(ctx context.Context, args []string) error {
		if options.Base == "" {
			return usageError("give --base, the commit without the fix, such as main")
		}
		if !cmd.Flags().Changed("format") {
			a.format = asMarkdown
		}
		if claimsFile != "" {
			return a.proveClaims(ctx, options, claimsFile)
		}
		if recipeFile != "" {
			return a.proveByRecipe(ctx, options, recipeFile, args)
		}
		return a.runProof(ctx, options, args)
	})
	flags := cmd.Flags()
	flags.StringVar(&options.Base, "base", "", "the `commit` without the fix")
	flags.StringVar(&claimsFile, "claims", "", "prove each open claim in this `file`, which the Action's output json-file names")
	flags.StringVar(&recipeFile, "recipe", "", "a `file` that reproduce wrote, or a plan of partition's; it names the test")
	flags.StringVar(&options.Setup, "setup", "", "a shell `command` that builds each side, once")
	trialsFlag(flags, &options.Trials, "the budget, in trials of each side (default: 2000, within 10m, or 30m with a recipe)")
	durationFlag(flags, &options.For, "for", "the budget, in time")
	positiveFlag(flags, &options.Seed, "seed", "the seed for the order within each pair of trials (default: a random one)")
	matrixFlags(flags, &options.Matrix)
	commandFlags(flags, &options.Command)
	return cmd
}

// whatToProve checks that prove is told in exactly one way what to run.
func whatToProve(cmd *cobra.Command, args []string) error {
	flags := cmd.Flags()
	switch {
	case !flags.Changed("recipe"):
		return claimsOrTest(cmd, args)
	case flags.Changed("claims"):
		return errors.New("--claims and --recipe each name the tests to prove; give only one of them")
	case flags.Changed("vary") || flags.Changed("gap"):
		return errors.New("a recipe says how its trials run, so it takes no --vary or --gap")
	default:
		return recipeOrTest(cmd, args)
	}
}

// proveByRecipe takes a plan of partition's for a recipe too. Its replay is then the command of each trial.
func (a *app) proveByRecipe(ctx context.Context, options prove.Options, file string, args []string) error {
	if !partition.IsPlan(file) {
		found, err := readRecipe(file, options.Command, args)
		if err != nil {
			return err
		}
		options.Recipe = &found
		options.Command.Test = ""
		return a.runProof(ctx, options, args)
	}

	if len(args) > 0 {
		return usageError("a plan's cluster file says what runs, so it takes no command; use --setup to build each side")
	}
	test, err := partition.TestOf(file)
	if err != nil {
		return err
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	options.Command.Test = cmp.Or(options.Command.Test, test)
	return a.runProof(ctx, options, []string{self, "partition", "replay", file})
}

func (a *app) runProof(ctx context.Context, options prove.Options, args []string) error {
	proof, err := a.makeProof(ctx, options, args, a.options)
	if err != nil {
		return err
	}
	return a.print(result{document: proof.Document, json: proof.JSON, notes: proof.Notes, notMet: !proof.IsFixed()})
}

// makeProof makes one proof, and shows its progress.
func (a *app) makeProof(ctx context.Context, options prove.Options, args []string, analysis analyzer.Options) (prove.Result, error) {
	notOnRecord := a.complete(ctx, &options.Command, args)
	meter := a.newMeter(unknownTotal)
	options.TestCommands = a.settings.TestCommands
	options.Tell = meter.tell
	options.Searching = func(what string) { meter.step(func() string { return "searching: " + what }) }
	options.Analysis = analysis
	options.SetupLog = a.stderr
	options.Progress = func(base, head analyzer.Tally) {
		meter.step(func() string {
			return "base " + trials.Progress(base, a.options.Confidence) + ", head " + trials.Progress(head, a.options.Confidence)
		})
	}

	proof, err := prove.Prove(ctx, options)
	meter.end()
	if err != nil {
		return proof, a.trialsError(withNearest(err, notOnRecord))
	}
	a.quote(proof.Printed)
	return proof, nil
}
