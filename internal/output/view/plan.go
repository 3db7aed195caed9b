package view

import (
	"fmt"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/output/doc"
	"github.com/flakeodds/flakeodds/internal/output/words"
)

// Plan gives the passes needed and the retry budget. Its table has a column for the given number of retries.
func Plan(p analyzer.Plan, retries int, o analyzer.Options) doc.Document {
	subject := fmt.Sprintf("A test that fails %s of the time", words.Round(p.Rate))
	if p.Measured != nil {
		subject = "A test that failed " + CountAndRate(*p.Measured)
	}

	var d doc.Document
	if p.PassesNeeded == 0 {
		d.Add(doc.Heading{Level: 3, Title: subject + " cannot be shown fixed"})
		d.Say(whyUnprovable(p))
	} else {
		title := fmt.Sprintf("%s needs %s in a row to be called fixed", subject, words.Count(p.PassesNeeded, "pass"))
		d.Add(doc.Heading{Level: 3, Title: title})
		d.Say(fmt.Sprintf("An unfixed test would get that far at most %s of the time.", barPercent(1-o.Confidence)), whySoMany(p, o))
		if p.OutOfReach {
			d.Say("For a quicker proof, make it fail on demand with `flakeodds reproduce`.")
		}
	}
	if p.Measured != nil {
		d.Say(fmt.Sprintf("Its true rate probably lies within %s (%s).", Interval(*p.Measured), IntervalHeader(o.Confidence)))
	}
	d.Add(doc.Paragraph{Lead: "Retry budget:", Body: retryBudget(p)}, retryTable(p, retries))
	return d
}

func whyUnprovable(p analyzer.Plan) string {
	if p.PassesInferred {
		return "Reports list a build or a hook only when it fails, so its passes are inferred, and prove nothing."
	}
	if p.OneFailure {
		return "One failure gives no rate to beat. Make it fail on demand first, with `flakeodds reproduce`."
	}
	return "Passes show a fix only if the test is known to both pass and fail without it. Repeat it until it has."
}

// whySoMany explains why a plan asks for more passes than the textbook does, if it does.
func whySoMany(p analyzer.Plan, o analyzer.Options) string {
	switch {
	case o.MaxRate > 0:
		return fmt.Sprintf("That also rules out a remaining rate of %s.", words.Round(o.MaxRate))
	case p.Measured != nil && p.TextbookPasses < p.PassesNeeded:
		return fmt.Sprintf("If that rate were exact, %s would do; it may really be lower.", words.Number(p.TextbookPasses))
	default:
		return ""
	}
}

func retryBudget(p analyzer.Plan) string {
	if p.Retries < 0 && p.RetriesFailed != nil && p.RetriesFailed.Failed == p.RetriesFailed.Trials {
		return "none is known to do, as its retries have failed " + Count(*p.RetriesFailed) + "."
	}
	if p.Retries < 0 {
		return "none would do, as it may never pass."
	}
	basis := ""
	if p.Measured != nil {
		basis = ", even at the top of the interval"
	}
	assuming := "if its tries fail independently"
	if p.RetriesFailed != nil {
		assuming = "given that its retries have failed " + Count(*p.RetriesFailed)
	}
	return fmt.Sprintf("%s. It then turns %s of its jobs red%s (the target is %s), %s.",
		words.Count(p.Retries, "retry"), words.Percent(p.RetriesLeave), basis, words.Round(p.RetryTarget), assuming)
}

// shownRetries is the highest number of retries that is shown unasked.
const shownRetries = 3

func retryTable(p analyzer.Plan, asked int) doc.Table {
	table := doc.Table{Header: []string{"Retries"}}
	row := []doc.Cell{doc.Plain("Red jobs")}
	for n := range max(asked, shownRetries) + 1 {
		if n <= shownRetries || n == asked {
			table.Header = append(table.Header, words.Number(n))
			row = append(row, doc.Plain(words.Percent(p.Leaves(n))))
		}
	}
	table.AddRow(row...)
	return table
}
