package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/ingest/reports"
	"github.com/flakeodds/flakeodds/internal/lab/target"
	"github.com/flakeodds/flakeodds/internal/lab/trials"
	"github.com/flakeodds/flakeodds/internal/output/doc"
	"github.com/flakeodds/flakeodds/internal/output/view"
	"github.com/flakeodds/flakeodds/internal/output/words"
	"github.com/flakeodds/flakeodds/internal/record/quarantine"
	"github.com/flakeodds/flakeodds/internal/runner"
)

func (a *app) quarantine() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "quarantine",
		Short: "Keep the dated list of flaky tests that a gate excuses",
		Long: `Keep the dated list of flaky tests that a gate excuses. They go on running, because a proof
needs their trials. A test is released when it is fixed or steady, and is overdue after 30 days.

Without --repo, this repository's history is used if there is one, and else origin's.`,
		Example: "  flakeodds quarantine add TestFlush --reason 'races with the flusher'\n  flakeodds quarantine list",
		Args:    needs(0, 0, "add, remove or list"),
		RunE:    a.run(a.listQuarantine),
	}
	cmd.AddCommand(a.quarantineAdd(), a.quarantineRemove(), a.quarantineList())
	return cmd
}

func (a *app) quarantineList() *cobra.Command {
	var skipper *runner.Skipper
	known := words.List(runner.Skippable(), "or", len(runner.Skippable()))
	parse := func(name string) (*runner.Skipper, error) {
		found, ok := runner.SkipperOf(name)
		if !ok {
			return nil, errors.New("want " + known)
		}
		return &found, nil
	}

	cmd := &cobra.Command{
		Use:     "list",
		Short:   "List the quarantined tests",
		Example: "  flakeodds quarantine list --format json\n  go test $(flakeodds quarantine list --skip-args go) ./...",
		Args:    needs(0, 0, "no arguments"),
		RunE: a.run(func(ctx context.Context, args []string) error {
			if skipper != nil {
				return a.printSkipArgs(ctx, *skipper)
			}
			return a.listQuarantine(ctx, args)
		}),
	}
	cmd.Flags().Var(parsedValue("runner", &skipper, parse), "skip-args", "print the arguments that leave these tests out, for "+known)
	return cmd
}

// printSkipArgs prints one argument on each line. A repository without a history has no quarantine, which must not fail its build.
func (a *app) printSkipArgs(ctx context.Context, skipper runner.Skipper) error {
	h, err := a.load(ctx, a.options.Since)
	if err != nil && !errors.Is(err, errNoHistory) {
		return err
	}
	var args []string
	var notes reports.Notes
	if err == nil {
		args, notes = quarantine.SkipArgs(skipper, h.Quarantined(), h.ledger)
		notes.Warnings = append(notes.Warnings, h.notes.Warnings...)
		notes.Problems = h.notes.Problems
	}

	if a.format != asJSON && len(args) > 0 {
		if _, err := fmt.Fprintln(a.stdout, strings.Join(args, "\n")); err != nil {
			return fmt.Errorf("cannot write the result: %w", err)
		}
	}
	return a.print(result{json: func(o *doc.Object) { doc.Values(o, "skip_args", args) }, notes: notes})
}

func (a *app) quarantineAdd() *cobra.Command {
	var reason string
	cmd := &cobra.Command{
		Use:     "add TEST --reason TEXT",
		Short:   "Quarantine a test, or all that fit a pattern",
		Example: "  flakeodds quarantine add TestFlush --reason 'races with the flusher'\n  flakeodds quarantine add 'TestSync*' --reason 'share a port'",
		Args:    needs(1, 1, "one test's name, or a pattern in quotes"),
		RunE: a.run(func(ctx context.Context, args []string) error {
			if strings.TrimSpace(reason) == "" {
				return usageError("give a --reason, for whoever finds the test in quarantine later")
			}
			return a.changeQuarantine(ctx, quarantine.Change{Name: args[0], Reason: reason})
		}),
	}
	cmd.Flags().StringVar(&reason, "reason", "", "why it is quarantined")
	return cmd
}

func (a *app) quarantineRemove() *cobra.Command {
	var reason string
	cmd := &cobra.Command{
		Use:     "remove TEST",
		Short:   "Release a test, or all that fit a pattern",
		Example: "  flakeodds quarantine remove TestFlush",
		Args:    needs(1, 1, "one test's name"),
		RunE: a.run(func(ctx context.Context, args []string) error {
			return a.changeQuarantine(ctx, quarantine.Change{Name: args[0], Reason: reason, Release: true})
		}),
	}
	cmd.Flags().StringVar(&reason, "reason", "", "why it is released")
	return cmd
}

func (a *app) listQuarantine(ctx context.Context, _ []string) error {
	h, err := a.load(ctx, a.options.Since)
	if err != nil {
		return err
	}
	return a.printQuarantine(h.Quarantined(), h.notes)
}

func (a *app) changeQuarantine(ctx context.Context, change quarantine.Change) error {
	h, err := a.openToChange(ctx)
	if err != nil {
		return err
	}
	defer h.Close()

	job := h.Job(a.options)
	written, err := change.Write(ctx, h.Store, job)
	if unknown, ok := errors.AsType[*analyzer.NameError](err); ok && unknown.Matches == 0 && !change.Release {
		if change.Unrecorded, err = a.findUnrecorded(ctx, unknown); err == nil {
			written, err = change.Write(ctx, h.Store, job)
		}
	}
	if err != nil {
		return err
	}
	return a.printQuarantine(written.Analysis.Quarantined(), written.Notes)
}

// findUnrecorded returns the id of a test that the history lacks. It is found in the work tree, or else it must be typed in full.
func (a *app) findUnrecorded(ctx context.Context, unknown *analyzer.NameError) (*analyzer.TestID, error) {
	checkout, folder, err := target.WorkTree(ctx, a.env)
	if err != nil {
		return nil, err
	}
	defer checkout.Close()

	found, err := target.Find(ctx, checkout, target.Query{Text: unknown.Name, Commands: a.settings.TestCommands, Folder: folder})
	switch {
	case err == nil:
		return &found.Test.TestID, nil
	case !errors.Is(err, target.ErrNotFound):
		return nil, err
	case strings.Contains(unknown.Name, "::"):
		return new(trials.ParseID(unknown.Name, "")), nil
	default:
		return nil, fmt.Errorf("%w; for a test that the work tree lacks too, give its whole id, as in class::name", unknown)
	}
}

func (a *app) printQuarantine(all []analyzer.Quarantine, notes reports.Notes) error {
	return a.print(result{
		document: func() doc.Document { return view.Quarantine(all) },
		json:     func(o *doc.Object) { view.QuarantineJSON(o, all) },
		notes:    notes,
	})
}
