package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/flakeodds/flakeodds/internal/output/doc"
	"github.com/flakeodds/flakeodds/internal/record/correct"
	"github.com/flakeodds/flakeodds/internal/sys/checkout"
)

func (a *app) rename() *cobra.Command {
	var request correct.Request
	cmd := &cobra.Command{
		Use:   "rename OLD NEW",
		Short: "Join a renamed test's record to its new name",
		Long: `Give a test's trials, quarantine and claims to its new name. Branches that still have the old name count
under the new one too. The new name must have run once, and never on a commit that also had the old one.`,
		Example: "  flakeodds rename TestFlush TestFlushAll\n  flakeodds rename TestFlush TestFlushAll --undo",
		Args:    needs(2, 2, "a test's old name and its new one"),
		RunE: a.run(func(ctx context.Context, args []string) error {
			request.Correction = correct.Rename{Old: args[0], New: args[1]}
			return a.correct(ctx, request)
		}),
	}
	correctionFlags(cmd, &request)
	return cmd
}

func (a *app) forget() *cobra.Command {
	var request correct.Request
	var run, test string
	cmd := &cobra.Command{
		Use:   "forget {--run ID | --test TEST}",
		Short: "Leave a bad recording out",
		Long: `Leave out what is on record so far of one workflow run, or of one test. Later trials count as usual.
Fixes that were proven or refuted with those trials are judged again. Nothing is erased.`,
		Example: "  flakeodds forget --run 19000000123 --reason 'the disk was full'\n  flakeodds forget --test TestFlush --undo",
		Args:    needs(0, 0, "only flags"),
		RunE: a.run(func(ctx context.Context, _ []string) error {
			switch {
			case run != "" && test == "":
				request.Correction = correct.ForgetRun{Run: run}
			case run == "" && test != "":
				request.Correction = correct.ForgetTest{Name: test}
			default:
				return usageError("give either --run ID or --test TEST")
			}
			return a.correct(ctx, request)
		}),
	}
	cmd.Flags().StringVar(&run, "run", "", "forget the workflow run with this `ID`")
	cmd.Flags().StringVar(&test, "test", "", "forget the trials of this `TEST`")
	cmd.Flags().BoolVar(&request.Force, "force", false, "forget even if a test is then fixed or quiet, or a claim no longer refuted")
	correctionFlags(cmd, &request)
	return cmd
}

func (a *app) claim() *cobra.Command {
	var request correct.Request
	var revision string
	cmd := &cobra.Command{
		Use:   "claim TEST --commit REF",
		Short: "Record a fix that was made without a claim",
		Long: `Claim that a commit of the default branch fixed a flaky test, and show the verdict. Run it in a clone.
Any failure since that commit refutes the claim. Only passes from now on prove it.`,
		Example: "  flakeodds claim TestFlush --commit 53bd882",
		Args:    needs(1, 1, "one test's name"),
		RunE: a.run(func(ctx context.Context, args []string) error {
			if revision == "" {
				return usageError("give the fix's commit with --commit")
			}
			clone, err := checkout.Open(ctx, "", a.env)
			if err != nil {
				return err
			}
			request.Correction = correct.Claim{Name: args[0], Revision: revision, Checkout: clone, WithoutText: !a.settings.FailureText}
			return a.correct(ctx, request)
		}),
	}
	cmd.Flags().StringVar(&revision, "commit", "", "the `REF` of the commit that fixed the test")
	correctionFlags(cmd, &request)
	return cmd
}

func (a *app) corrections() *cobra.Command {
	return &cobra.Command{
		Use:     "corrections",
		Short:   "List the renames, forgotten trials and claims at a commit that are in force",
		Example: "  flakeodds corrections --format json",
		Args:    needs(0, 0, "no arguments"),
		RunE: a.run(func(ctx context.Context, _ []string) error {
			h, err := a.load(ctx, a.options.Since)
			if err != nil {
				return err
			}
			inForce := h.ledger.Corrections()
			return a.print(result{
				document: func() doc.Document { return correct.List(inForce) },
				json:     func(o *doc.Object) { correct.ListJSON(o, inForce) },
				notes:    h.notes,
			})
		}),
	}
}

func correctionFlags(cmd *cobra.Command, request *correct.Request) {
	cmd.Flags().BoolVar(&request.Undo, "undo", false, "take this correction back")
	cmd.Flags().StringVar(&request.Reason, "reason", "", "why, for whoever finds the correction later")
}

func (a *app) correct(ctx context.Context, request correct.Request) error {
	h, err := a.openToChange(ctx)
	if err != nil {
		return err
	}
	defer h.Close()

	done, err := request.Write(ctx, h.Store, h.Job(a.options))
	if err != nil {
		return err
	}
	return a.print(result{document: func() doc.Document { return done.Document(h.Site) }, json: done.JSON, notes: done.Notes})
}
