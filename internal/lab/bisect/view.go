package bisect

import (
	"fmt"
	"slices"
	"strings"

	"github.com/flakeodds/flakeodds/internal/lab/trials"
	"github.com/flakeodds/flakeodds/internal/output/doc"
	"github.com/flakeodds/flakeodds/internal/output/view"
	"github.com/flakeodds/flakeodds/internal/output/words"
)

// Document gives the conclusion, the evidence for it, and what to do next.
func (r Result) Document() doc.Document {
	var d doc.Document
	title, evidence, next := r.sentences()
	d.Add(doc.Heading{Level: 3, Title: title})
	d.Say(evidence)
	if r.Provoked != nil {
		d.Say(r.underRecipe())
	}
	if r.Conclusion == Found && r.Failure != "" {
		d.Add(doc.Paragraph{Lead: "Failure:", Body: quoted(r.Failure)})
	}
	if r.Conclusion == AmongSkipped || r.Conclusion == Undecided {
		d.Add(r.table())
	}
	d.Add(doc.Paragraph{Lead: "Next:", Body: next})

	how := r.Method.Paragraph()
	how.Body = r.effort() + " It ran " + how.Body
	d.Add(how)
	return d
}

func (r Result) sentences() (title, evidence, next string) {
	ends := fmt.Sprintf("The test failed %s on the good end, %s, and %s on the bad end, %s.",
		r.Good.Count, r.Good.code(), r.Bad.Count, r.Bad.code())

	switch r.Conclusion {
	case Found:
		return r.foundSentences()
	case AmongSkipped:
		title = fmt.Sprintf("The flake came in with one of %d commits", len(r.Leaders))
		evidence = fmt.Sprintf("That is %s likely, but skipped commits hide which one. %s", chance(r.Probability), r.contrast("them"))
		return title, evidence, "read those commits, or make the skipped ones run, with `--setup` or with a command after `--`."
	case NeverFailed:
		if r.Provoked != nil {
			return "The recipe never failed on the bad commit", ends,
				"give `--bad` the commit on which the recipe was found, or search again with `flakeodds reproduce`."
		}
		return "The test never failed on the bad commit", ends,
			"make it fail there first. Give a command that runs the tests beside it, or " + trials.WhatToVary
	case NoChange:
		return "The good commit has the flake too", ends,
			"give `--good` an older commit. If old code fails only lately, the cause is outside the repository."
	case Rarer:
		return "The test fails less often since " + r.Leaders[0].code(), r.contrast("it"),
			"give `--good` a commit from before the flake, since this one has it."
	default:
		return r.undecidedSentences(ends)
	}
}

func (r Result) foundSentences() (title, evidence, next string) {
	culprit := r.Leaders[0]
	title = fmt.Sprintf("The flake came in with %s (%s likely)", culprit.code(), chance(r.Probability))
	evidence = "That commit is " + quoted(culprit.Subject) + ". " + r.contrast("it")
	if culprit.IsMerge {
		evidence += " It is a merge, and neither side has the flake alone."
		return title, evidence, "read " + words.Code("git show --first-parent "+culprit.shortID()) + "."
	}
	return title, evidence, "read " + words.Code("git show "+culprit.shortID()) + "."
}

func (r Result) undecidedSentences(ends string) (title, evidence, next string) {
	title = "No commit is certain after " + words.Count(r.Trials, "trial")
	switch {
	case r.Bad.Failed == 0:
		return title, ends, "make it fail on the bad commit first: " + trials.WhatToVary
	case len(r.Leaders) == 0 && r.Good.Failed > 0:
		return title, ends, "give `--good` an older commit, since this one may have the flake too."
	default:
		return title, ends, "read the leading commits, or allow more with `-n` or `--for`. `--parallel` may make it fail more often."
	}
}

func (r Result) underRecipe() string {
	p := r.Provoked
	text := "These counts are under the recipe " + words.Code(p.File) + ", by which the test fails " + p.When + "."
	if r.Conclusion == Found && p.LackedBefore != "" {
		text += " The commit before it ran under only a part of the recipe, since " + p.LackedBefore + "." +
			" If the culprit only moved or rewrote that code, the flake is older."
	}
	if r.Bad.Failed == 0 && p.LackedOnBad != "" {
		text += " On the bad commit, " + p.LackedOnBad + "."
	}
	if p.Unlike > 0 {
		text += " They leave out " + words.Count(p.Unlike, "failure") + " of another kind."
	}
	return text
}

func (r Result) contrast(culprit string) string {
	return fmt.Sprintf("The test failed %s on commits that have %s, and %s on those that do not.", r.After, culprit, r.Before)
}

func (r Result) effort() string {
	text := fmt.Sprintf("%s on %s, in a range of %s.",
		words.Count(r.Trials, "trial"), words.Count(r.Tried, "commit"), words.Number(r.Commits))
	if len(r.Skipped) > 0 {
		text += " It skipped " + words.Count(len(r.Skipped), "commit") + " on which the test could not run."
	}
	if r.UsesHistory {
		text += " The history said where to look first."
	}
	return text
}

func (r Result) table() doc.Table {
	const maxUndecided = 5
	shown := r.Candidates
	if r.Conclusion == Undecided {
		shown = shown[:min(len(shown), maxUndecided)]
	}

	table := doc.Table{Header: []string{"Commit", "Chance", "Failed", "Subject"}}
	for _, c := range shown {
		failed := fmt.Sprintf("%d/%d", c.Failed, c.Trials)
		if slices.ContainsFunc(r.Skipped, func(s Skip) bool { return s.ID == c.ID }) {
			failed = "skipped"
		} else if c.Trials == 0 {
			failed = "not tried"
		}
		table.AddRow(doc.Plain(c.code()), doc.Plain(chance(c.Probability)), doc.Plain(failed), doc.Plain(quoted(c.Subject)))
	}
	return table
}

// describeLeaders names the likeliest commits, for a progress display.
func (s *session) describeLeaders() string {
	const maxNamed = 3
	var parts []string
	for _, c := range s.likeliest(maxNamed) {
		parts = append(parts, c.shortID()+" "+chance(c.Probability))
	}
	return "leading: " + strings.Join(parts, ", ")
}

func (c Count) String() string {
	if c.Trials == 0 {
		return "0/0"
	}
	return view.CountAndRate(c.fraction())
}

func (c Commit) code() string { return words.Code(c.shortID()) }

// chance never rounds a probability up to certainty.
func chance(p float64) string { return words.Percent(min(p, 0.99)) }

func quoted(text string) string {
	const maxQuoted = 120
	return words.Code(words.Clip(words.Line(text), maxQuoted))
}

// JSON adds the result's fields.
func (r Result) JSON(o *doc.Object) {
	var culprit *string
	if r.Conclusion == Found {
		culprit = &r.Leaders[0].ID
	}
	doc.Field(o, "conclusion", r.Conclusion)
	doc.Field(o, "commit", culprit)
	doc.Field(o, "probability", r.Probability)
	doc.Field(o, "candidates", r.Candidates)
	doc.Field(o, "trials", r.Trials)
	doc.Field(o, "before", r.Before)
	doc.Field(o, "after", r.After)
	doc.Field(o, "good", r.Good)
	doc.Field(o, "bad", r.Bad)
	doc.Field(o, "skipped", append([]Skip{}, r.Skipped...))
	doc.Field(o, "used_history", r.UsesHistory)
	if r.Provoked != nil {
		doc.Field(o, "recipe", r.Provoked)
	}
	doc.Field(o, "method", r.Method)
}
