package prove

import (
	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/lab/trials"
	"github.com/flakeodds/flakeodds/internal/output/doc"
	"github.com/flakeodds/flakeodds/internal/output/view"
)

// nextSteps says what to do about each obstacle. With none, the verdict's usual advice holds.
var nextSteps = map[Obstacle]string{
	HeadNotProvoked:    "make the plan run on the work tree; the warning says what stopped it.",
	ProvocationTooWeak: "the plan seldom or never failed on the base. Allow more with `-n` or `--for`, or explore the base again.",
	RecipeTooWeak:      "the recipe seldom or never made the base fail as it says. Check the base out, and run `flakeodds reproduce` there.",
	BaseBroken: "the base failed every time, so it is broken or badly set up, and no flake. " +
		"Read its output in the log; a fresh checkout may need `--setup`.",
	BaseNeverFailed: "the base never failed, so " + trials.WhatToVary,
	NewTestNeverFailed: "the base passes the new test, so that does not show the bug, or the fix lies in the files that were copied. " +
		"Make it fail without the fix.",
	HeadMasked:   "take the marker out, and fix the cause. No number of passes proves a fix while it is there.",
	HeadVoid:     "make the test run on the work tree; the warning says what stopped it.",
	MayBePartial: "to rule out a flake that is only rarer, prove it again with more trials.",
	BudgetSpent:  "the budget ran out. Allow more with `-n` or `--for`.",
}

// Document gives the verdict, the next step, and how the trials were run.
func (r Result) Document() doc.Document {
	context := view.VerdictContext{
		Context: view.Context{Options: r.Analysis},
		Offline: true,
		Advice:  func(analyzer.Verdict) string { return r.nextStep() },
	}
	d := context.Verdicts([]analyzer.Verdict{r.Verdict})
	if r.Recipe != nil {
		for _, paragraph := range r.Recipe.paragraphs() {
			d.Add(paragraph)
		}
	}
	if len(r.Copied) > 0 {
		d.Add(doc.Paragraph{Lead: "Copied:", Body: "the test is new, so the base ran with the work tree's " + listFiles(r.Copied) + "."})
	}
	d.Add(r.Method.Paragraph())
	return d
}

func (r Result) nextStep() string {
	if r.IsFixed() && r.Recipe != nil && r.Recipe.Search.Unlike != nil {
		return "nothing more is needed for that failure, but read the other one below."
	}
	if !r.NeedsRecipe {
		return nextSteps[r.Obstacle]
	}
	return nextSteps[r.Obstacle] + " Or make it fail on demand: run " + view.ReproduceCommand(r.Verdict.Test) +
		" on the old code, and give its recipe to `prove --recipe`."
}

// JSON adds the result's fields.
func (r Result) JSON(o *doc.Object) {
	view.VerdictsJSON(o, []analyzer.Verdict{r.Verdict})
	doc.Field(o, "method", r.Method)
	if r.Recipe != nil {
		doc.Field(o, "recipe", r.Recipe.json())
	}
	if len(r.Copied) > 0 {
		doc.Field(o, "copied", r.Copied)
	}
}
