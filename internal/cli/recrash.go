package cli

import (
	"context"
	"errors"
	"math"
	"os"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/flakeodds/flakeodds/internal/lab/gotool"
	"github.com/flakeodds/flakeodds/internal/lab/recrash"
	"github.com/flakeodds/flakeodds/internal/lab/recrash/watch"
)

// recrashFlags holds the flags that the recrash commands share.
type recrashFlags struct {
	options recrash.Options

	// At most one of these three says what to watch.
	fromHistory string
	stack       string
	all         bool
}

func (a *app) recrash() *cobra.Command {
	return group(&cobra.Command{
		Use:   "recrash",
		Short: "Turn a rare Go panic into a test that fails every time",
		Long: `Keep functions' arguments while they run, and when a panic comes, write a test for each
frame that makes the same call. Your files are not changed, unless you give --write.`,
		Example: `  flakeodds recrash test --from-history TestFlush --until-panic --write
  flakeodds recrash build --stack crash.log -- -o server ./cmd/server`,
	}, a.recrashTest(), a.recrashBuild(), a.recrashGen())
}

// addWatchFlags adds the flags that say what to watch, and how.
func (f *recrashFlags) addWatchFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.fromHistory, "from-history", "", "watch the functions on the stacks of this `test`'s recorded panics")
	flags.StringVar(&f.stack, "stack", "",
		"watch the functions on the stack in this `file`, such as a job's log; - is standard input")
	flags.BoolVar(&f.all, "all", false, "watch every function of your module")
	cmd.MarkFlagsMutuallyExclusive("from-history", "stack", "all")

	f.options.Copy = watch.Ref
	flags.Var(&value{"mode", string(watch.Ref), f.setCopy}, "copy",
		"how arguments are kept: ref, or shallow or deep copies for a function that changes them before it panics")
	flags.BoolVar(&f.options.Recovered, "recovered", false, "also capture a panic that the program recovers from")
}

func (f *recrashFlags) setCopy(text string) error {
	mode := watch.Copy(text)
	if !slices.Contains([]watch.Copy{watch.Ref, watch.Shallow, watch.Deep}, mode) {
		return errors.New("want ref, shallow or deep")
	}
	f.options.Copy = mode
	return nil
}

// addOutputFlags adds the flags that say where the tests go.
func (f *recrashFlags) addOutputFlags(flags *pflag.FlagSet) {
	flags.BoolVar(&f.options.Write, "write", false, "put the recommended test into its package")
	flags.StringVar(&f.options.Out, "out", "",
		"a new private `folder` for captures and tests (default: a temporary one, which is kept)")
}

// goArguments accepts arguments only after "--", where they are the go command's.
func goArguments(cmd *cobra.Command, args []string) error {
	if len(args) > 0 && cmd.ArgsLenAtDash() != 0 {
		return errors.New("give the go command's arguments after --, as in `" + cmd.CommandPath() + " --all -- ./...`")
	}
	return nil
}

func (a *app) recrashTest() *cobra.Command {
	var f recrashFlags
	var repeats recrash.Repeats
	var untilPanic bool
	cmd := &cobra.Command{
		Use:   "test [flags] -- GO_TEST_ARGS",
		Short: "Run `go test` with functions watched, and make tests of a panic",
		Long: `Run go test with the functions of a known panic watched, and make tests when it comes.
With no stack, it first runs the plain code until it sees one.

The exit code is 1 if the tests failed and no new test reproduces a panic.`,
		Example: `  flakeodds recrash test --from-history TestFlush --until-panic --write
  flakeodds recrash test --stack crash.log -n 50 -- -count=100 -run TestFlush ./queue
  flakeodds recrash test --all -- ./...`,
		Args: goArguments,
	}
	cmd.RunE = a.run(func(ctx context.Context, goArgs []string) error {
		f.options.RetryDeep = !cmd.Flags().Changed("copy")
		if repeats.Runs == 0 && (untilPanic || repeats.For > 0) {
			repeats.Runs = math.MaxInt
		}
		repeats.Runs = max(1, repeats.Runs)
		return a.runRecrashTest(ctx, f, repeats, goArgs)
	})

	f.addWatchFlags(cmd)
	flags := cmd.Flags()
	f.addOutputFlags(flags)
	flags.VarP(positive(&repeats.Runs), "runs", "n",
		"run go test up to so many times (default 1, or no limit with --for or --until-panic)")
	durationFlag(flags, &repeats.For, "for", "start no run after this long")
	flags.BoolVar(&untilPanic, "until-panic", false, "repeat until a panic comes")
	return cmd
}

func (a *app) runRecrashTest(ctx context.Context, f recrashFlags, repeats recrash.Repeats, goArgs []string) error {
	selection, err := a.recrashSelection(ctx, f)
	if err != nil {
		return err
	}
	if len(goArgs) == 0 {
		goArgs = selection.TestArgs
	}
	job, err := a.openRecrash(ctx, f.options, goArgs)
	if err != nil {
		return err
	}
	defer job.Close()

	// The tests' output must not get into a result that another program reads.
	repeats.Output = a.stderr
	if a.format == asText {
		repeats.Output = a.stdout
	}
	meter := a.newMeter(-1)
	repeats.Progress = func() { meter.step(func() string { return "no panic yet" }) }
	repeats.Ended = meter.clear

	made, err := job.Test(ctx, selection, repeats)
	if err != nil {
		return err
	}
	return a.printRecrash(made)
}

func (a *app) recrashBuild() *cobra.Command {
	var f recrashFlags
	cmd := &cobra.Command{
		Use:     "build [flags] -- GO_BUILD_ARGS",
		Short:   "Build a program that saves the arguments of a panic",
		Example: "  flakeodds recrash build --stack crash.log -- -o server ./cmd/server",
		Args:    goArguments,
		RunE:    a.run(func(ctx context.Context, goArgs []string) error { return a.runRecrashBuild(ctx, f, goArgs) }),
	}
	f.addWatchFlags(cmd)
	cmd.MarkFlagsOneRequired("from-history", "stack", "all")
	return cmd
}

func (a *app) runRecrashBuild(ctx context.Context, f recrashFlags, goArgs []string) error {
	selection, err := a.recrashSelection(ctx, f)
	if err != nil {
		return err
	}
	job, err := a.openRecrash(ctx, f.options, goArgs)
	if err != nil {
		return err
	}
	defer job.Close()

	built, err := job.Build(ctx, selection, a.stderr)
	if err != nil {
		return err
	}
	return a.print(result{document: built.Document, json: built.JSON})
}

func (a *app) recrashGen() *cobra.Command {
	var f recrashFlags
	cmd := &cobra.Command{
		Use:   "gen [flags] [CAPTURES...] [-- GO_BUILD_FLAGS]",
		Short: "Make tests from a built program's captures",
		Long: `Make tests from capture files, or folders of them, in a checkout of the code that panicked.
With none, it reads the folder in which a program on this machine would save them.`,
		Example: "  flakeodds recrash gen ./captures --write",
	}
	cmd.RunE = a.run(func(ctx context.Context, args []string) error {
		dash := cmd.ArgsLenAtDash()
		if dash < 0 {
			dash = len(args)
		}
		return a.runRecrashGen(ctx, f, args[:dash], args[dash:])
	})
	f.addOutputFlags(cmd.Flags())
	return cmd
}

func (a *app) runRecrashGen(ctx context.Context, f recrashFlags, paths, goArgs []string) error {
	job, err := a.openRecrash(ctx, f.options, goArgs)
	if err != nil {
		return err
	}
	defer job.Close()

	made, err := job.Generate(ctx, paths)
	if err != nil {
		return err
	}
	return a.printRecrash(made)
}

func (a *app) recrashSelection(ctx context.Context, f recrashFlags) (recrash.Selection, error) {
	switch {
	case f.stack != "":
		return recrash.SelectFromFile(f.stack, os.Stdin)
	case f.fromHistory != "":
		h, err := a.load(ctx, a.options.Since)
		if err != nil {
			return recrash.Selection{}, err
		}
		return recrash.SelectFromHistory(h.Analysis, f.fromHistory)
	default:
		return recrash.Selection{All: f.all}, nil
	}
}

func (a *app) openRecrash(ctx context.Context, options recrash.Options, goArgs []string) (*recrash.Job, error) {
	args, err := gotool.ParseArgs(goArgs)
	if err != nil {
		return nil, usageError(err.Error())
	}
	options.Tell = a.tell
	return recrash.Open(ctx, a.env, args, options)
}

func (a *app) printRecrash(made recrash.Result) error {
	r := result{json: made.JSON, notes: made.Notes, notMet: !made.Succeeded()}
	if made.Outcome() != recrash.Unreadable {
		r.document = made.Document
	}
	return a.print(r)
}
