package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/flakeodds/flakeodds/internal/lab/proofs"
	"github.com/flakeodds/flakeodds/internal/lab/prove"
	"github.com/flakeodds/flakeodds/internal/output/words"
)

// claimsOrTest checks that prove is told in exactly one way what to run.
func claimsOrTest(cmd *cobra.Command, args []string) error {
	flags := cmd.Flags()
	switch {
	case !flags.Changed("claims"):
		return testOrCommand(cmd, args)
	case flags.Lookup("claims").Value.String() == "":
		return errors.New("--claims is empty; give it the output `json-file` of a step of the Action that has run")
	case len(args) > 0 || flags.Changed("test") || flags.Changed("reports"):
		return errors.New("--claims names the tests and builds their commands, so it takes no --test, --reports or command; " +
			"to change the program, set test-command in .github/flakeodds.yml")
	default:
		return nil
	}
}

// proveClaims gives each open claim in a file a proof with the same options.
func (a *app) proveClaims(ctx context.Context, shared prove.Options, file string) error {
	proveOne := func(ctx context.Context, claim proofs.Claim, out string) (prove.Result, error) {
		a.tell("proving " + words.Code(claim.Test))
		options := shared
		options.Command.Test = claim.Test
		options.Command.Known = claim.Known
		options.Command.Out = out
		options.Reproduces = claim.MayUseRecipe()
		options.Recorded = claim.Recorded
		return a.makeProof(ctx, options, nil, claim.Tighten(a.options))
	}

	all, err := proofs.ProveAll(ctx, proofs.Options{File: file, Out: shared.Command.Out, Prove: proveOne})
	if err != nil {
		return err
	}
	return a.print(result{document: all.Document, json: all.JSON, notes: all.Notes, notMet: !all.AllFixed()})
}
