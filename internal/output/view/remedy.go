package view

import (
	"fmt"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/output/doc"
	"github.com/flakeodds/flakeodds/internal/output/words"
)

// causes gives each common cause of flakiness a name and its usual lasting fix.
var causes = map[analyzer.Cause]struct{ name, remedy string }{
	analyzer.CauseAsyncWait: {
		name:   "waiting for asynchronous work",
		remedy: "Wait for the event itself, or poll for the condition. A longer sleep seldom lasts.",
	},
	analyzer.CauseConcurrency: {
		name:   "concurrency",
		remedy: "Guard the shared state, and run the test under a race detector.",
	},
	analyzer.CauseNetwork: {
		name:   "the network",
		remedy: "Use a local fake, or wait until the service is listening.",
	},
	analyzer.CauseTime: {
		name:   "the clock",
		remedy: "Inject the clock and the time zone.",
	},
	analyzer.CauseResources: {
		name:   "a scarce resource",
		remedy: "Release it in clean-up, and let the system choose ports and folders.",
	},
	analyzer.CauseOrder: {
		name:   "order, or state that another test left",
		remedy: "Give the test state of its own, and compare unordered results as sets.",
	},
}

// CauseName names a cause of flakiness in a few words.
func CauseName(cause analyzer.Cause) string {
	return causes[cause].name
}

// whatToDo says how to find the cause of a flake, how to prove its fix, and how to live with it until then.
func whatToDo(x analyzer.Explanation) doc.Document {
	test := x.Summary.Test
	var d doc.Document
	d.Add(doc.Heading{Level: 2, Title: "What to do"})
	d.Add(doc.Paragraph{Lead: "Likely cause:", Body: likelyCause(x.Failures)})
	if len(x.Panics) > 0 {
		d.Add(doc.Paragraph{
			Lead: "To make it fail every time:",
			Body: "run " + recrashCommand(test, x.Panics[0]) + ", which turns its panic into a test.",
		})
	}
	if howTo := howToProveAFix(test, x.Plan); howTo != "" {
		d.Add(doc.Paragraph{Lead: "To prove a fix:", Body: howTo})
	}
	d.Add(doc.Paragraph{Lead: "Retry budget:", Body: retryBudget(x.Plan)}, retryTable(x.Plan, 0))
	if x.Summary.Course.QuarantineAdvised {
		red := x.Summary.Course.RedBatches
		d.Add(doc.Paragraph{
			Lead: "Quarantine is advised:",
			Body: fmt.Sprintf("it turned %s of its jobs red, and surely at least %s.", CountAndRate(red), words.Percent(red.Low)),
		})
	}
	return d
}

// howToProveAFix returns "" if there is no flake to prove gone.
func howToProveAFix(test *analyzer.Test, p analyzer.Plan) string {
	reproduce := "run " + ReproduceCommand(test) + " to make it fail on demand, and give its recipe to `prove --recipe`."
	claim := words.Code("Fixes-flake: " + test.String())
	byPasses := fmt.Sprintf("put %s in the pull request. It then needs %s.", claim, words.Count(p.PassesNeeded, "pass"))
	switch {
	case p.OneFailure:
		return reproduce + " One failure gives no rate to beat."
	case p.PassesNeeded > 0 && p.OutOfReach:
		return byPasses + " For a quicker proof, " + reproduce
	case p.PassesNeeded > 0:
		return byPasses
	case p.OutOfReach:
		return reproduce
	default:
		return ""
	}
}

// likelyCause goes by the test's commonest failure.
func likelyCause(failures []analyzer.FailureGroup) string {
	if len(failures) == 0 || failures[0].Hint.Cause == analyzer.CauseUnknown {
		return "unknown. The failure's text suggests none."
	}
	hint := failures[0].Hint
	cause := causes[hint.Cause]
	return fmt.Sprintf("%s, going only by the words %s. %s", cause.name, words.Code(words.Clip(hint.Line, 160)), cause.remedy)
}
