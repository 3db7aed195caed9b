package retry

import (
	"fmt"
	"strings"

	"github.com/flakeodds/flakeodds/internal/output/doc"
	"github.com/flakeodds/flakeodds/internal/output/view"
	"github.com/flakeodds/flakeodds/internal/output/words"
)

// Document says what was retried and why, and what keeps the job red.
func (r Result) Document() doc.Document {
	var d doc.Document
	title := "❌ The job stays red"
	if r.IsSaved() {
		title = "✅ The job passes: " + words.Count(len(r.Failed), "failed test") + " passed on a retry"
	}
	d.Add(doc.Heading{Level: 3, Title: title})

	var items doc.List
	for _, block := range r.Blocks {
		items = append(items, block.sentences())
	}
	if len(r.Failed) > 0 && r.Failed[0].Standing == MassFailure {
		items = append(items, words.Count(len(r.Failed), "test")+" failed. So many have a common cause, and none was retried.")
	} else {
		for _, f := range r.Failed {
			items = append(items, words.JoinSome([]string{f.standingSentence(), f.retrySentences(r.Policy)}, " "))
		}
	}
	d.Add(items)

	if r.RanLate > 0 {
		d.Say("A panic had kept " + words.Count(r.RanLate, "test") + " from running, which ran afterwards.")
	}
	if r.NoHistory != "" {
		d.Say("No test counts as a known flake, because the history could not be read: " + words.Code(strings.ReplaceAll(r.NoHistory, "`", "")))
	}
	return d
}

var blockSentences = map[BlockReason]string{
	BlockSignal:      "A signal ended the run.",
	BlockNoResults:   "The command failed, and its runner's results could not be read. If it got as far as its tests, name its JUnit with `--reports`.",
	BlockUnexplained: "The command failed for a reason that is no test's, so a retry cannot make up for it.",
	BlockCoverage:    "The failure kept vitest from checking the coverage. Set `coverage.reportOnFailure`.",
	BlockScript: "The command is not just a test runner, so the failure may have kept its later steps from running. " +
		"Put `flakeodds test --` before the runner itself.",
	BlockOptions: "A retry could not keep the command's options, so its pass makes up for nothing. " +
		"Put a wrapper such as `timeout` before `flakeodds test`, and start that in the tests' folder.",
	BlockMissingTests: "Some tests may not have run, and could hide a failure. Turn fail-fast off, or mend the panic.",
}

func (b Block) sentences() string {
	if b.Detail == "" {
		return blockSentences[b.Reason]
	}
	return blockSentences[b.Reason] + " The sign of it: " + words.Code(b.Detail)
}

func (f Retried) standingSentence() string {
	name := words.Code(f.Test.String())
	usual := view.CountAndRate(f.Usual)
	switch f.Standing {
	case KnownFlake:
		return words.JoinSome([]string{name + " is a known flake, which has failed " + usual + ".", f.doubtSentence()}, " ")
	case NewFailure:
		return name + " is flaky, but failed in a new way."
	case CannotCompare:
		return name + " is flaky, but its record cannot show that it failed in a known way."
	case Ambiguous:
		return name + " may be the name of several tests, and is not retried. Give each a name of its own."
	case NotATest:
		return name + " is a " + string(f.Test.Kind) + " failure, which is not retried."
	case Broken:
		return name + " is broken on the default branch, and is not retried."
	case Worse:
		return name + " fails too often on this commit for its usual " + usual + ", and is not retried."
	default:
		if f.Usual.Failed > 0 {
			return name + " has failed " + usual + ", but is not yet a known flake. That takes three separate failures on the " +
				"default branch, or a job that fails and then passes on one commit."
		}
		return name + " is not a known flake."
	}
}

// doubtSentence warns of a break that shows only in the suite, before there are enough failures to be sure.
func (f Retried) doubtSentence() string {
	if f.Here.Failed < 2 || f.Here.Failed < f.Here.Trials {
		return ""
	}
	return "On this commit it has failed " + view.Count(f.Here) + " in its suite, so check that your change has not broken it there."
}

func (f Retried) retrySentences(policy Policy) string {
	passed := fmt.Sprintf("It passed alone on retry %d of %d", f.Retries.Trials(), f.Budget)
	switch {
	case f.IsExcused(policy):
		return passed + "."
	case f.Retries.Passed > 0:
		return passed + ", so this is a new flake, or it fails only in its suite. `--retry any` would let it pass."
	case f.Stopped != "" && f.Retries.Failed > 0:
		return "It failed " + view.TallyCount(f.Retries) + " retries, and got no more: " + words.Code(f.Stopped)
	case f.Stopped != "":
		return "It could not be retried: " + words.Code(f.Stopped)
	case f.FailedAround != "":
		return "It passed on its last retry, but something else in " + words.Code(f.FailedAround) + " failed."
	case f.Budget > 0:
		return "It failed " + view.TallyCount(f.Retries) + " retries too, so this looks like a real break."
	default:
		return ""
	}
}

type failedJSON struct {
	Test          string   `json:"test"`
	Standing      Standing `json:"standing"`
	Budget        int      `json:"budget"`
	RetriesFailed int      `json:"retries_failed"`
	PassedOnRetry bool     `json:"passed_on_retry"`
	Stopped       string   `json:"stopped,omitempty"`
}

// JSON adds the result's fields.
func (r Result) JSON(o *doc.Object) {
	doc.Field(o, "green", r.Exit() == 0)
	doc.Field(o, "suite_exit", r.SuiteExit)
	doc.Items(o, "failed", r.Failed, func(f *Retried) failedJSON {
		return failedJSON{
			Test:          f.Test.String(),
			Standing:      f.Standing,
			Budget:        f.Budget,
			RetriesFailed: f.Retries.Failed,
			PassedOnRetry: f.Retries.Passed > 0,
			Stopped:       f.Stopped,
		}
	})
	doc.Values(o, "blocks", r.Blocks)
	if r.NoHistory != "" {
		doc.Field(o, "no_history", r.NoHistory)
	}
}
