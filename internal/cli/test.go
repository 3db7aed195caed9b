package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/lab/retry"
)

// maxWaitForHistory is how long a failed suite waits for the history, before it goes on without.
const maxWaitForHistory = 2 * time.Minute

func (a *app) test() *cobra.Command {
	options := retry.Options{Policy: retry.Known, Time: retry.DefaultTime}
	var pr int
	cmd := &cobra.Command{
		Use:   "test [flags] -- SUITE_COMMAND",
		Short: "Run a suite, and retry the tests that failed",
		Long: `Run a suite, and then run each failed test alone, as often as its history calls for.

The exit code is 0 if every failed test is a known flake that passed on a retry, and
nothing else went wrong. Otherwise it is the suite's own. The runner's fail-fast option
is turned off, so that no test is left out.`,
		Example: "  flakeodds test --out reports -- go test -count=1 ./...\n  flakeodds test --retry any -- npx jest",
		Args:    afterDashes,
		RunE: a.run(func(ctx context.Context, args []string) error {
			options.Command = args
			options.History = func(ctx context.Context) (retry.History, error) { return a.historyForRetries(ctx, pr) }
			return a.runSuite(ctx, options)
		}),
	}
	flags := cmd.Flags()
	policy := parsedValue("known|any", &options.Policy, parsePolicy).withDefault(string(retry.Known))
	flags.Var(policy, "retry", "which tests turn the job green by passing on a retry")
	flags.StringVar(&options.Out, "out", "", "a new `folder` for a JUnit report of every try (default: no report)")
	flags.StringVar(&options.Reports, "reports", "", "a `glob` for the JUnit that the command writes, if flakeodds cannot ask its runner")
	durationFlag(flags, &options.Time, "for", "end the retries after this long in all (default 10m)")
	positiveFlag(flags, &pr, "pr", "the pull request, whose own recorded failures then excuse nothing (default: from GITHUB_REF)")
	a.conditionFlag(flags, "a condition of this job, as given to record; may be repeated")
	return cmd
}

func parsePolicy(text string) (retry.Policy, error) {
	policy := retry.Policy(text)
	if policy != retry.Known && policy != retry.Any {
		return retry.Known, errors.New("want known or any")
	}
	return policy, nil
}

func (a *app) runSuite(ctx context.Context, options retry.Options) error {
	options.Env = a.env
	options.TestCommands = a.settings.TestCommands
	options.Tell = a.tell
	options.Stdout = a.stdout
	options.Stderr = a.stderr
	// A program that reads our JSON must find nothing else there.
	if a.format == asJSON {
		options.Stdout = a.stderr
	}

	ended, err := retry.Run(ctx, options)
	if err != nil {
		return err
	}
	answer := result{json: ended.JSON}
	if ended.SuiteExit != 0 {
		fmt.Fprintln(options.Stdout)
		answer.document = ended.Document
	}
	if err := a.print(answer); err != nil || ended.Exit() == 0 {
		return err
	}
	return &exitError{code: ended.Exit()}
}

// historyForRetries reads the history, and labels this job as it would be on record.
func (a *app) historyForRetries(ctx context.Context, pr int) (retry.History, error) {
	ctx, cancel := context.WithTimeout(ctx, maxWaitForHistory)
	defer cancel()
	read, err := a.load(ctx, a.options.Since)
	if err != nil {
		return retry.History{}, err
	}
	a.tellNotes("warning", slices.Concat(read.notes.Warnings, read.notes.Problems))

	labels := analyzer.Labels{
		Time:       a.options.Now,
		Commit:     a.withCommits(ctx, analyzer.Job{}, nil).Commit,
		Workflow:   a.getenv("GITHUB_WORKFLOW"),
		Conditions: analyzer.Conditions{},
	}
	if job := a.getenv("GITHUB_JOB"); job != "" {
		labels.Conditions["job"] = job
	}
	maps.Copy(labels.Conditions, a.settings.Conditions)
	// Any other ref leaves the number at 0.
	_, _ = fmt.Sscanf(a.getenv("GITHUB_REF"), "refs/pull/%d/", &labels.PR)
	labels.PR = cmp.Or(pr, labels.PR)

	// A pull request's jobs are filed under its own head, whereas the checkout is a merge commit.
	for i := range read.ledger.Batches {
		other := &read.ledger.Batches[i]
		if other.Commit == labels.Commit && other.PR != 0 && (labels.PR == 0 || labels.PR == other.PR) {
			labels.PR = other.PR
			labels.Head = other.Head
		}
	}
	return retry.History{Ledger: read.ledger, Options: a.options, Labels: labels}, nil
}
