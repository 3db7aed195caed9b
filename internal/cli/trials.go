package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/lab/target"
	"github.com/flakeodds/flakeodds/internal/lab/trials"
	"github.com/flakeodds/flakeodds/internal/output/words"
)

// commandFlags adds the flags that run, prove and tune share.
func commandFlags(flags *pflag.FlagSet, c *trials.Command) {
	c.Parallel = 1
	positiveFlag(flags, &c.Parallel, "parallel", "how many trials run at once")
	durationFlag(flags, &c.Timeout, "timeout", "end a trial after this long, as a failure")
	flags.StringVar(&c.Reports, "reports", "",
		"a `glob` for the JUnit that each trial writes; "+trials.Placeholder+" in it and in the command is the trial's number")
	flags.StringVar(&c.Test, "test", "", "the `name` of the test that decides each trial, or its id in the history")
	flags.StringVar(&c.Out, "out", "", "a new `folder` for the log and the reports (default: a temporary one, which is kept)")
}

// matrixFlags adds the flags that vary the trials.
func matrixFlags(flags *pflag.FlagSet, m *trials.Matrix) {
	flags.Var(&value{kind: "durations", set: m.VaryGap}, "gap", "pauses before a trial, to take in turn, such as 0s,2s")
	flags.Var(&value{kind: "NAME=a,b", set: m.VaryEnv}, "vary", "values of an environment variable, to take in turn; may be repeated")
}

func durationFlag(flags *pflag.FlagSet, d *time.Duration, name, usage string) {
	set := func(text string) error {
		parsed, err := time.ParseDuration(text)
		if err != nil || parsed <= 0 {
			return errors.New("want a duration such as 30s or 10m")
		}
		*d = parsed
		return nil
	}
	flags.Var(&value{kind: "duration", set: set}, name, usage)
}

func trialsFlag(flags *pflag.FlagSet, n *int, usage string) {
	flags.VarP(positive(n), "trials", "n", usage)
}

// afterDashes checks that there is a command to run, and that all of it comes after "--".
func afterDashes(cmd *cobra.Command, args []string) error {
	if cmd.ArgsLenAtDash() != 0 || len(args) == 0 {
		return errors.New("give the test command after --, as in `" + cmd.CommandPath() + " -- go test -count=1 ./...`")
	}
	return nil
}

// testOrCommand checks that there is a test to build a command for, or else a command.
func testOrCommand(cmd *cobra.Command, args []string) error {
	test, _ := cmd.Flags().GetString("test") // The commands that call this have the flag.
	switch {
	case len(args) == 0 && strings.TrimSpace(test) != "":
		return nil
	case len(args) == 0 || cmd.ArgsLenAtDash() != 0:
		return errors.New("give the test's name with --test, in quotes if it has spaces, or give the test command after --")
	default:
		return nil
	}
}

// complete gives a command its arguments and environment. If there are no arguments, it looks the test up in the history.
// It returns why the history knows no such test, if it was asked. The checkout may know it all the same.
func (a *app) complete(ctx context.Context, c *trials.Command, args []string) *analyzer.NameError {
	c.Args = args
	c.Env = a.env
	if len(args) > 0 || c.Known != nil || c.Test == "" {
		return nil
	}

	onRecord, notOnRecord := a.lookUp(ctx, c.Test)
	if onRecord != nil {
		c.Known = onRecord.Summary.Test
	}
	return notOnRecord
}

// lookUp returns what the history knows of a test, or why it knows no such test. Without a history, both are nil.
func (a *app) lookUp(ctx context.Context, test string) (*analyzer.Explanation, *analyzer.NameError) {
	h, err := a.load(ctx, a.options.Since)
	if err != nil {
		if !errors.Is(err, errNoHistory) && ctx.Err() == nil {
			a.tell("going on without a history: " + err.Error())
		}
		return nil, nil
	}
	id, err := h.Find(test)
	if err != nil {
		notOnRecord, _ := errors.AsType[*analyzer.NameError](err)
		return nil, notOnRecord
	}
	return new(h.Explain(id)), nil
}

// withNearest adds the history's nearest names to the error that the checkout has no such test.
func withNearest(err error, notOnRecord *analyzer.NameError) error {
	if errors.Is(err, target.ErrNotFound) && notOnRecord != nil && len(notOnRecord.Candidates) > 0 {
		return fmt.Errorf("%w. In the history, %w", err, notOnRecord)
	}
	return err
}

// trialsError gives the exit code for usage to an error that the command line has caused.
// An error is shown on one line, so any output of the command that it quotes is shown above it.
func (a *app) trialsError(err error) error {
	if errors.Is(err, trials.ErrSharedReports) {
		return usageError(err.Error())
	}
	reason, printed, quotesOutput := strings.Cut(err.Error(), trials.PrintedMark)
	if !quotesOutput {
		return err
	}
	a.quote(printed)
	return errors.New(reason + "; its output is above")
}

// quote shows what a command printed.
func (a *app) quote(printed string) {
	for line := range strings.Lines(printed) {
		fmt.Fprintln(a.stderr, "  "+words.Line(strings.TrimSuffix(line, "\n")))
	}
}
