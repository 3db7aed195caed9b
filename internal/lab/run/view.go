package run

import (
	"fmt"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/lab/trials"
	"github.com/flakeodds/flakeodds/internal/output/doc"
	"github.com/flakeodds/flakeodds/internal/output/view"
	"github.com/flakeodds/flakeodds/internal/output/words"
)

// Document gives the fraction and, for the explained tests, what was true only when they failed.
func (r Result) Document() doc.Document {
	var d doc.Document
	d.Add(r.Headline())
	if r.Provoked != nil {
		d.Say(r.Provoked.sentences())
	}
	hasSeveralTests := len(r.Report.Tests) > 1
	if hasSeveralTests {
		d.Append(view.ReportBody(r.Report, false, false))
	}

	for _, x := range r.Explanations {
		if hasSeveralTests {
			d.Add(doc.Paragraph{Lead: words.Code(x.Summary.Test.Name)})
		}
		d.Append(r.clues(x))
		d.Append(CommonFailures(x))
	}

	if r.Provoked != nil && !r.AnyFailed() {
		d.Say("That does not prove a fix, since a change may only have moved the failure. For a verdict, run " +
			words.Code(words.Shell([]string{"flakeodds", "prove", "--base", "REF", "--recipe", r.Provoked.File})) + ".")
	} else if r.Fraction.Trials > 0 && !r.AnyFailed() {
		d.Say("To provoke a failure, " + trials.WhatToVary)
	}
	d.Add(r.Method.Paragraph())
	return d
}

// Headline gives the fraction of the trials that failed, with its interval.
func (r Result) Headline() doc.Heading {
	intervalName := view.IntervalHeader(r.Report.Options.Confidence)
	failed := view.CountAndRate(r.Fraction) + " of trials failed"
	if r.Provoked != nil {
		failed += " under the recipe"
	}
	return doc.Heading{Level: 3, Title: fmt.Sprintf("%s; the %s is %s", failed, intervalName, view.Interval(r.Fraction))}
}

func (p Provoked) sentences() string {
	text := "By " + words.Code(p.File) + ", the test fails " + p.When + ". " +
		"These trials do not show how often it fails by itself, and no history counts them."
	if p.Unlike > 0 {
		text += " In " + words.Count(p.Unlike, "trial") + " it failed in another way than the recipe says."
	}
	if p.Missed > 0 {
		text += " The count leaves out " + words.Count(p.Missed, "trial") + " that passed without getting to all of the recipe."
	}
	return text
}

func (r Result) clues(x analyzer.Explanation) doc.Document {
	var d doc.Document
	if len(x.Summary.ByCondition) > 1 {
		d.Add(view.ConditionTable(x.Summary.ByCondition, r.Report.Options.Confidence))
	}

	clues := view.Context{Options: r.Report.Options}.Clues(x)
	if len(clues) > 0 {
		d.Add(clues)
	} else if x.Summary.Tally.Failed > 0 && x.Summary.Tally.Passed > 0 {
		d.Say("Nothing that was measured sets its failures apart from its passes.")
	}
	return d
}

// CommonFailures lists the messages with which a test failed most often.
func CommonFailures(x analyzer.Explanation) doc.Document {
	const maxShown = 3
	var d doc.Document
	for _, group := range x.Failures[:min(len(x.Failures), maxShown)] {
		d.Say(words.Count(len(group.Sightings), "time") + ": " + words.Code(group.Example.Message))
	}
	return d
}

// JSON adds the result's fields.
func (r Result) JSON(o *doc.Object) {
	view.TrialsJSON(o, r.Fraction)
	doc.Field(o, "method", r.Method)
	if r.Provoked != nil {
		doc.Field(o, "recipe", r.Provoked)
	}
	view.ReportJSON(o, r.Report)
	view.CluesJSON(o, r.Explanations)
}
