package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/flakeodds/flakeodds/internal/output/doc"
	"github.com/flakeodds/flakeodds/internal/output/pages"
	"github.com/flakeodds/flakeodds/internal/output/view"
)

func (a *app) explain() *cobra.Command {
	return &cobra.Command{
		Use:   "explain TEST",
		Short: "Show a test's failures, and what is true mostly when it fails",
		Long: `Show a test's failures from the history, grouped by message, and what sets them apart from
its passes: conditions, durations, the commit at which they began, and tests that fail with it.`,
		Example: "  flakeodds explain TestFlush",
		Args:    needs(1, 1, "one test's name"),
		RunE: a.run(func(ctx context.Context, args []string) error {
			h, err := a.load(ctx, a.options.Since)
			if err != nil {
				return err
			}
			test, err := h.Find(args[0])
			if err != nil {
				return err
			}
			x := h.Explain(test)
			history := pages.New(h.Analysis, h.site)
			return a.print(result{
				document: func() doc.Document { return history.Explain(x) },
				json: func(o *doc.Object) {
					view.ExplanationJSON(o, x)
					view.ProblemsJSON(o, history.ProblemsOf(test))
				},
				notes: h.notes,
			})
		}),
	}
}
