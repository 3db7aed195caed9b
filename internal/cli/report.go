package cli

import (
	"context"

	"github.com/spf13/cobra"
)

func (a *app) report() *cobra.Command {
	var all bool
	cmd := &cobra.Command{
		Use:   "report",
		Short: "Give every test's fraction and status, from the history",
		Long: `Give every test's fraction and status on the default branch, from the history.

Without --repo it reads this repository's history branch if there is one, and else origin's.`,
		Example: `  flakeodds report
  flakeodds report --repo origin --window-days 30 --format json`,
		Args: needs(0, 0, "no arguments; `flakeodds analyze` reads report files"),
		RunE: a.run(func(ctx context.Context, _ []string) error {
			h, err := a.load(ctx, a.options.Since)
			if err != nil {
				return err
			}
			return a.printReport(h.Report(), true, all, h.notes)
		}),
	}
	cmd.Flags().BoolVar(&all, "all", false, "list every test, however many are steady")
	return cmd
}
