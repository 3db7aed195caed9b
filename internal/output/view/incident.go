package view

import (
	"fmt"
	"slices"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/incident"
	"github.com/flakeodds/flakeodds/internal/output/doc"
	"github.com/flakeodds/flakeodds/internal/output/words"
)

// Incident is the page of tests that fail together. It lists them, and goes on with x, the account of the one that stands for them.
func (c Context) Incident(p Named, x analyzer.Explanation) doc.Document {
	var d doc.Document
	d.Add(doc.Heading{Level: 1, Title: "Incident: " + p.Name.Markdown})
	d.Append(c.lastFailed(p.Problem, x))
	d.Say(
		fmt.Sprintf("These tests fail together, so look for one cause, such as a set-up that they share. They failed in %s, and turned %s red on %s.",
			words.Count(len(p.Jobs), "job"), words.Number(p.RedJobs), c.DefaultBranch()),
		c.inTheCareOf(p.Problem),
	)

	const maxUnfolded = 10
	members := c.memberTable(p.Problem)
	if len(p.Tests) > maxUnfolded {
		var body doc.Document
		body.Add(members)
		d.Add(doc.Details{Summary: "The " + words.Count(len(p.Tests), "test"), Body: body})
	} else {
		d.Add(members)
	}

	d.Say(fmt.Sprintf("The rest of this page is about %s, which stands for them all. `flakeodds explain` gives the same for each.",
		words.Code(x.Summary.Test.String())))
	d.Say(c.overview(x)...)
	d.Append(c.account(x, c.Clues(withoutCompanionsIn(p.Problem, x)), p.Problem))
	return d
}

func (c Context) memberTable(p incident.Problem) doc.Table {
	const maxRows = 200
	table := SummaryTable(p.Tests[:min(len(p.Tests), maxRows)], c.Options.Confidence, nil)
	if more := len(p.Tests) - maxRows; more > 0 {
		table.AddRow(doc.Plain(words.Count(more, "more test")), doc.Cell{}, doc.Cell{}, doc.Cell{}, doc.Cell{})
	}
	return table
}

// incidentClue tells one test of an incident which others fail with it.
func (c Context) incidentClue(p Named, test *analyzer.Test) string {
	const maxListed = 5
	var others []string
	for _, s := range p.Tests {
		if s.Test.TestID == test.TestID {
			continue
		}
		if s.Test.Class == test.Class {
			others = append(others, s.Test.Name)
		} else {
			others = append(others, s.Test.String())
		}
	}
	others = ShortNames(others, NameLetters)
	for i := range others {
		others[i] = words.Code(others[i])
	}
	return fmt.Sprintf("Together with %s. They are one incident: %s.",
		words.List(others, "and", maxListed), linked(p.Name.Markdown, c.Pages.URL(test.TestID)))
}

// withoutCompanionsIn leaves out the companions that an incident's own list names already.
func withoutCompanionsIn(p incident.Problem, x analyzer.Explanation) analyzer.Explanation {
	x.Companions = slices.DeleteFunc(slices.Clone(x.Companions), func(companion analyzer.Companion) bool {
		return slices.ContainsFunc(p.Tests, func(s analyzer.Summary) bool { return s.Test.TestID == companion.Test.TestID })
	})
	return x
}
