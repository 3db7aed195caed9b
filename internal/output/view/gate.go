package view

import (
	"fmt"
	"slices"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/output/doc"
	"github.com/flakeodds/flakeodds/internal/output/words"
)

// Gate says whether the gate passes, and lists what blocks it and what it excuses.
func Gate(g analyzer.Gate) doc.Document {
	const maxItems = 20
	var items doc.List
	for _, block := range g.Blocks {
		items = append(items, Block(g, block))
	}
	for _, id := range g.Excused {
		items = append(items, words.Code(id.String())+" failed, and is excused: it is "+Standing(g, id)+".")
	}
	if more := len(items) - maxItems; more > 0 {
		items = append(items[:maxItems], fmt.Sprintf("And %s more.", words.Number(more)))
	}

	var d doc.Document
	d.Add(gateHeading(g), items)
	return d
}

func gateHeading(g analyzer.Gate) doc.Heading {
	switch {
	case !g.Open():
		return doc.Heading{Level: 3, Icon: "❌", Title: "The gate stays red"}
	case slices.ContainsFunc(g.Excused, func(id analyzer.TestID) bool { return slices.Contains(g.KnownFlakes, id) }):
		return doc.Heading{Level: 3, Icon: "✅", Title: "The gate passes: only known flakes failed"}
	case len(g.Excused) > 0:
		return doc.Heading{Level: 3, Icon: "✅", Title: "The gate passes: only quarantined tests failed"}
	default:
		return doc.Heading{Level: 3, Icon: "✅", Title: "The gate passes: no test turned the job red"}
	}
}

// Standing says why a gate may excuse a test at all. It completes "it is".
func Standing(g analyzer.Gate, id analyzer.TestID) string {
	if slices.Contains(g.KnownFlakes, id) {
		return "a known flake"
	}
	return "in quarantine"
}

// blockReasons holds a whole sentence, or the rest of one that starts with the test's name.
var blockReasons = map[analyzer.BlockReason]string{
	analyzer.BlockMissingReport:  "A report is missing, empty or damaged, so a failure may be hidden.",
	analyzer.BlockMassFailure:    "Most tests of a job failed at once.",
	analyzer.BlockStepFailed:     "The test step did not succeed, and no failing test explains that. Read its log.",
	analyzer.BlockNotATest:       "is a build or hook failure, which cannot be quarantined.",
	analyzer.BlockNotQuarantined: "failed, and is not in quarantine.",
	analyzer.BlockCannotCompare: "is a known flake, but this may not be its usual failure: its record has no failure to compare with, " +
		"or several tests share its name. Re-run the job, or put the test in quarantine.",
	analyzer.BlockFailedRetries: "is a known flake, but it failed all its retries too, so this looks like a real break.",
	analyzer.BlockStaleReport: "failed only in a report that an earlier run wrote, which says nothing of this run. " +
		"Read the test step's log, and delete old reports before the tests start.",
}

// Block gives one reason why a gate stays red, as a sentence.
func Block(g analyzer.Gate, b analyzer.Block) string {
	test := words.Code(b.Test.String())
	switch {
	case b.Reason == analyzer.BlockMissingTests:
		return missingTests(g, b)
	case b.Test == (analyzer.TestID{}):
		return blockReasons[b.Reason]
	case b.Reason == analyzer.BlockNewFailure:
		return test + " is " + Standing(g, b.Test) + ", but failed in a new way."
	case b.Reason == analyzer.BlockTooOften:
		return test + " is " + Standing(g, b.Test) + ", but failed far too often for its flake rate."
	case b.Reason == analyzer.BlockNotQuarantined && g.ExcuseKnown:
		return test + " failed, and is neither a known flake nor in quarantine."
	default:
		return test + " " + blockReasons[b.Reason]
	}
}

func missingTests(g analyzer.Gate, b analyzer.Block) string {
	counts := fmt.Sprintf("%s of the usual %s", words.Number(b.Ran), words.Count(b.Usual, "test"))
	if b.Test != (analyzer.TestID{}) {
		return fmt.Sprintf("%s is %s, but only %s of its class or package ran. ", words.Code(b.Test.String()), Standing(g, b.Test), counts) +
			"Its panic or a fail-fast option may have stopped the others, so a failure may be hidden. " +
			"Re-run the job, and turn fail-fast off or mend the panic."
	}
	return fmt.Sprintf("Only %s of this job ran, so a failure may be hidden. ", counts) +
		"A panic or a fail-fast option may have stopped the others, or a shard's report may be absent. " +
		"Re-run the job, turn fail-fast off, and check that every shard's report arrives. " +
		"If you meant to run fewer tests, a run whose `test-outcome` is `success` passes."
}

// GateJSON adds a gate's answer.
func GateJSON(o *doc.Object, g analyzer.Gate) {
	doc.Field(o, "passed", g.Open())
	doc.Items(o, "excused", g.Excused, (*analyzer.TestID).String)
	doc.Items(o, "blocks", g.Blocks, blockOf)
	if g.ExcuseKnown {
		doc.Items(o, "known_flakes", g.KnownFlakes, (*analyzer.TestID).String)
	}
}

type blockJSON struct {
	Reason analyzer.BlockReason `json:"reason"`
	Test   string               `json:"test,omitempty"`
	Ran    int                  `json:"ran,omitempty"`
	Usual  int                  `json:"usual,omitempty"`
}

func blockOf(b *analyzer.Block) blockJSON {
	return blockJSON{Reason: b.Reason, Test: b.Test.String(), Ran: b.Ran, Usual: b.Usual}
}
