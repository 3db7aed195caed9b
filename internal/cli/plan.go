package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/config"
	"github.com/flakeodds/flakeodds/internal/output/doc"
	"github.com/flakeodds/flakeodds/internal/output/view"
)

func (a *app) plan() *cobra.Command {
	var rate, test string
	var retries int
	cmd := &cobra.Command{
		Use:   "plan [COUNT]",
		Short: "Give the passes needed to prove a fix, and a retry budget",
		Long: `Give the passes in a row that justify "fixed", and the retries that keep jobs green.

Give a rate if you know it exactly. Give a count of failed trials, such as 24/200,
if you measured it: a measured rate may really be lower, and needs more passes.`,
		Example: "  flakeodds plan --rate 0.1\n  flakeodds plan 24/200 --confidence 0.99",
		Args:    needs(0, 1, "one count, such as 24/200"),
		RunE: a.run(func(ctx context.Context, args []string) error {
			if retries < 0 || retries > 100 {
				return usageError("--retries wants a whole number from 0 to 100")
			}
			plan, err := a.makePlan(ctx, args, rate, test)
			if err != nil {
				return err
			}
			return a.print(result{
				document: func() doc.Document { return view.Plan(plan, retries, a.options) },
				json:     func(o *doc.Object) { view.PlanJSON(o, plan, retries) },
			})
		}),
	}
	cmd.Flags().StringVar(&rate, "rate", "", "a known failure `rate`, such as 0.1 or 10%")
	cmd.Flags().StringVar(&test, "test", "", "plan for this test, from its trials and retries in the history")
	cmd.Flags().IntVar(&retries, "retries", 0, "also show what this many retries leave")
	return cmd
}

// makePlan plans from the one of a count, a rate and a test that was given.
func (a *app) makePlan(ctx context.Context, counts []string, rate, test string) (analyzer.Plan, error) {
	switch {
	case len(counts) == 1 && rate == "" && test == "":
		return a.planFromCount(counts[0])
	case len(counts) == 0 && rate != "" && test == "":
		return a.planFromRate(rate)
	case len(counts) == 0 && rate == "" && test != "":
		return a.planFromHistory(ctx, test)
	default:
		return analyzer.Plan{}, usageError("give one of a count such as 24/200, --rate and --test")
	}
}

func (a *app) planFromHistory(ctx context.Context, name string) (analyzer.Plan, error) {
	h, err := a.load(ctx, a.options.Since)
	if err != nil {
		return analyzer.Plan{}, err
	}
	test, err := h.Find(name)
	if err != nil {
		return analyzer.Plan{}, err
	}
	return h.Plan(test), nil
}

func (a *app) planFromRate(text string) (analyzer.Plan, error) {
	// "--rate 24/200" is a natural thing to type.
	if config.IsCount(text) {
		return a.planFromCount(text)
	}
	rate, err := config.Rate(text)
	if err != nil {
		return analyzer.Plan{}, usageError("--rate " + text + ": " + err.Error())
	}
	return analyzer.PlanRate(rate, a.options), nil
}

func (a *app) planFromCount(text string) (analyzer.Plan, error) {
	count, err := config.Count(text)
	if err != nil {
		return analyzer.Plan{}, usageError(err.Error() + ", or a known rate after --rate")
	}
	if count.Trials() == 0 {
		return analyzer.Plan{}, usageError("the count has no trials; want failed trials over all trials, such as 24/200")
	}
	return analyzer.PlanCount(count.Failed, count.Trials(), a.options), nil
}
