package view

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/incident"
	"github.com/flakeodds/flakeodds/internal/output/doc"
	"github.com/flakeodds/flakeodds/internal/output/words"
)

// Explain gives the full account of one test, for `explain` and for the test's page. The test is one of p's.
func (c Context) Explain(p Named, x analyzer.Explanation) doc.Document {
	s := x.Summary
	own := p
	clues := c.Clues(withoutCompanionsIn(p.Problem, x))
	if p.IsIncident() {
		own.Problem = incident.Problem{Tests: []analyzer.Summary{s}, Jobs: s.Course.FailedJobs}
		own.Name = ProblemName(own.Problem, NameLetters)
		clues = append(doc.List{c.incidentClue(p, s.Test)}, clues...)
	}

	var d doc.Document
	d.Add(doc.Heading{Level: 1, Title: own.Name.Markdown + " " + c.predicate(s)})
	d.Append(c.lastFailed(own.Problem, x))
	if s.Test.String() != own.Name.Text {
		d.Say(words.Code(s.Test.String()))
	}
	d.Say(append(c.overview(x), c.inTheCareOf(own.Problem))...)
	d.Append(c.account(x, clues, p.Problem))
	return d
}

// predicate gives a test's status, as the end of a sentence. Only a test with trials that count can be called steady.
func (c Context) predicate(s analyzer.Summary) string {
	if s.Status == analyzer.StatusSteady && s.Tally.Trials() == 0 {
		return "has no trial that counts on " + c.DefaultBranch()
	}
	return "is " + s.StatusWord()
}

// lastFailed says when and how a problem last failed. For a test that has stopped failing, it goes by the failures in x.
func (c Context) lastFailed(p incident.Problem, x analyzer.Explanation) doc.Document {
	if len(p.Jobs) == 0 && len(x.Failures) > 0 {
		newest := x.Failures[newestGroup(x.Failures)].Sightings[0]
		p.Jobs = []analyzer.FailedJob{{Labels: newest.Labels, Failure: &newest.Failure}}
	}
	var d doc.Document
	last := p.Last().Labels
	if last == nil {
		return d
	}

	const maxBytes = 200
	body := "in " + c.RunLink(last)
	if line := FailureLine(p.FirstLine(), maxBytes); line != "" {
		body += ", with " + line
	}
	body += "."
	if slices.ContainsFunc(x.Timeline, func(m analyzer.Moment) bool { return m.Uncounted && m.Time.After(last.Time) }) {
		body += " Its later failures were in a breakage or a mass failure, and do not count."
	}
	d.Add(doc.Paragraph{Lead: "Last failed " + last.Time.Format(DateLayout) + ",", Body: body})
	return d
}

// account gives the clues, the advice, the failures and the trials of one of p's tests.
func (c Context) account(x analyzer.Explanation, clues doc.List, p incident.Problem) doc.Document {
	s := x.Summary
	var d doc.Document
	hasFailed := len(x.Failures) > 0 || s.Tally.Failed > 0
	if len(clues) > 0 {
		d.Add(doc.Heading{Level: 2, Title: "When it fails"}, clues)
	} else if hasFailed && !p.IsIncident() && !isListedOnlyOnFailure(s) {
		d.Say("No condition, duration or other test sets its failures apart from its passes.")
	}
	if s.Status == analyzer.StatusFlaky || s.Status == analyzer.StatusSuspect {
		d.Append(whatToDo(x))
	}
	d.Append(c.failureGroups(x.Failures))
	if len(x.Timeline) > 1 && !isListedOnlyOnFailure(s) {
		d.Add(doc.Heading{Level: 2, Title: "Timeline"}, timeline(x.Timeline))
		d.Say(timelineKey)
	}

	d.Add(doc.Heading{Level: 2, Title: "How it was measured"})
	d.Say(howMeasured(x)...)
	if len(s.ByCondition) > 0 {
		d.Add(ConditionTable(s.ByCondition, c.Options.Confidence))
	}
	return d
}

// overview returns sentences on how often a test fails, what that costs, and what has been done about it.
func (c Context) overview(x analyzer.Explanation) []string {
	s := x.Summary
	var sentences []string
	if s.Fraction.Trials > 0 {
		sentences = append(sentences, fmt.Sprintf("It failed %s on %s, with a %s of %s.",
			CountAndRate(s.Fraction), c.DefaultBranch(), IntervalHeader(c.Options.Confidence), Interval(s.Fraction)))
	}
	if red := s.Course.RedBatches.Failed; red > 0 {
		sentences = append(sentences, fmt.Sprintf("That turned %s red, on %s.", words.Count(red, "job"), words.Count(s.Course.RedCommits, "commit")))
	}
	if fix := s.Course.Fix; fix != nil {
		sentences = append(sentences, c.howItEnded(fix))
	}
	if s.Course.Recurrence {
		sentences = append(sentences, "It has failed again since.")
	}
	if q := x.Quarantine; q != nil {
		sentences = append(sentences, fmt.Sprintf("It has been in quarantine since %s: %s.", q.Since.Format(DateLayout), words.Code(q.Reason)))
	}
	if note := kindNotes[s.Kind]; note != "" {
		sentences = append(sentences, "Note: "+note+".")
	}
	return sentences
}

func (c Context) howItEnded(fix *analyzer.Fix) string {
	date := fix.Time.Format(DateLayout)
	if fix.WentQuiet() {
		return fmt.Sprintf("It went quiet on %s, after failing %s. No claim of a fix was proven, so the flake may only be dormant.",
			date, TallyCount(fix.Before))
	}
	return fmt.Sprintf("It was shown fixed from %s, by %s, after failing %s.", date, c.FixedBy(fix), TallyCount(fix.Before))
}

// isListedOnlyOnFailure reports whether a summary is of a build or a hook, whose passes no report has.
func isListedOnlyOnFailure(s analyzer.Summary) bool {
	return !s.Kind.IsTest()
}

// howMeasured returns sentences on where a test's trials come from, and which are left out.
func howMeasured(x analyzer.Explanation) []string {
	s := x.Summary
	source := fmt.Sprintf("From %s' reports", words.Count(x.Batches, "job"))
	if x.Batches == 1 {
		source = "From one job's reports"
	}
	if s.Test.Dialect != "" {
		source += ", written by " + words.Code(s.Test.Dialect)
	}

	sentences := []string{source + "."}
	if x.Batches == 0 {
		sentences = []string{"Provoked trials, the trials of a proof and those of forks never enter a fraction."}
	}
	if isListedOnlyOnFailure(s) && s.Tally.Passed > 0 {
		sentences = append(sentences, fmt.Sprintf("Reports list it only when it fails, so it is taken to have passed in the %s that ran its tests.",
			words.Count(s.Tally.Passed, "other job")))
	}
	if x.Retried > 0 {
		sentences = append(sentences, fmt.Sprintf("It was retried in %s; retries are trials.", words.Number(x.Retried)))
	}
	if s.Uncounted.Trials()+s.Branches.Trials() > 0 {
		sentences = append(sentences, fmt.Sprintf("Not in the fraction: %s on other branches, and %s in breakages and mass failures.",
			TallyCount(s.Branches), TallyCount(s.Uncounted)))
	}
	return sentences
}

// ConditionTable gives a test's fraction under each set of conditions, those with most failures first.
func ConditionTable(groups []analyzer.ConditionTally, confidence float64) doc.Table {
	const maxRows = 20
	groups = slices.Clone(groups)
	slices.SortStableFunc(groups, func(a, b analyzer.ConditionTally) int {
		return cmp.Compare(b.Tally.Failed, a.Tally.Failed)
	})

	table := doc.Table{Header: []string{"Conditions", "Failed", "Rate", IntervalHeader(confidence)}, NameLast: true}
	for _, group := range groups[:min(len(groups), maxRows)] {
		name := words.Code(cmp.Or(group.Conditions.String(), "none"))
		addFractionRow(&table, name, analyzer.Wilson(group.Tally.Failed, group.Tally.Trials(), confidence))
	}
	if more := len(groups) - maxRows; more > 0 {
		table.AddRow(doc.Plain(words.Count(more, "more group")), doc.Cell{}, doc.Cell{}, doc.Cell{})
	}
	return table
}
