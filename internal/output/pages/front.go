package pages

import (
	"fmt"

	"github.com/flakeodds/flakeodds/internal/output/doc"
	"github.com/flakeodds/flakeodds/internal/output/view"
	"github.com/flakeodds/flakeodds/internal/output/words"
)

// A frontPage is the overview, as the branch's README or as the start of the HTML report.
type frontPage struct {
	*History
	pages       view.Linker
	chartSource func(chart) string
	// fold says that the page is the README, whose folded tables are cut short and have no fractions.
	// The HTML keeps every row, for searching.
	fold bool
}

const (
	// maxUnfoldedRows is how many rows all the tables together may have outside the folds.
	maxUnfoldedRows = 25
	// maxUnfoldedFlakes leaves a few of those rows for each of the other tables.
	maxUnfoldedFlakes = 13
	// screenRows is how many tests a chart shows.
	screenRows = 10
	// GitHub cuts a README at 500 KiB, so each of the eleven folds has limits too.
	maxFoldedRows  = 300
	maxFoldedBytes = 40 << 10
)

// A section is a table under a heading, of which so many rows stand before its fold.
type section struct {
	title string
	table doc.Table
	shown int
}

func (f frontPage) document() doc.Document {
	overview := f.overview()
	flakes := f.problemsWhere(isPressingFlake)
	top := flakes[:min(len(flakes), maxUnfoldedFlakes)]
	broken := &section{title: "Broken tests", table: f.problemTable(f.problemsWhere(isPressingBreak), false)}
	claims := &section{title: "Open claims", table: f.claimTable()}
	quarantine := &section{title: "Quarantine", table: f.quarantineTable()}
	fixes := &section{title: "Recent fixes", table: f.recentFixTable()}
	dealRows(maxUnfoldedRows-len(top), broken, claims, quarantine, fixes)

	var d doc.Document
	d.Add(doc.Heading{Level: 1, Title: "Flaky tests"})
	if f.fold && f.site.HistoryURL != "" && f.site.URL != "" {
		d.Say("These are the tests of <" + f.site.URL + ">. Run the commands on these pages in a checkout of that repository.")
	}
	d.Append(f.cost())
	d.Append(f.section(broken))
	if len(flakes) > 0 {
		d.Add(doc.Heading{Level: 2, Title: "What hurts most"}, f.problemTable(top, true))
		d.Append(f.folded(words.Count(len(flakes)-len(top), "more problem"), f.moreFlakesTable(flakes[len(top):])))
		d.Add(doc.Paragraph{Small: true, Body: f.key()})
	}
	if len(overview.Flakes) > 0 {
		d.Append(f.advice())
	}
	d.Append(f.section(claims))
	d.Append(f.section(quarantine))
	d.Append(f.section(fixes))
	d.Append(f.background())
	d.Append(f.figures())
	return d
}

func (f frontPage) moreFlakesTable(flakes []view.Named) doc.Table {
	if f.fold {
		for i := range flakes {
			flakes[i].Problem = f.asFolded(flakes[i].Problem)
		}
	}
	return f.problemTable(flakes, !f.fold)
}

// key explains the columns of the flakes' table.
func (f frontPage) key() string {
	options := f.report.Options
	return fmt.Sprintf("A trial is one execution of a test on %s. A failed trial turns its job red, unless a retry passes. "+
		"The range below the rate is its %s, in which the true rate probably lies.",
		words.Code(options.DefaultBranch), view.IntervalHeader(options.Confidence))
}

// dealRows gives the sections a row each in turn, until the rows are used up.
func dealRows(rows int, sections ...*section) {
	for range rows {
		for _, s := range sections {
			if rows > 0 && s.shown < len(s.table.Rows) {
				s.shown++
				rows--
			}
		}
	}
}

// background folds away what needs nobody's time now.
func (f frontPage) background() doc.Document {
	var folds doc.Document
	for _, kind := range f.setAside() {
		problems := f.problemsWhere(kind.has)
		folds.Append(f.folded(words.Count(len(problems), "problem")+" that "+kind.why, f.problemTable(problems, !f.fold)))
	}
	quiet := f.stoppedTable("Quiet since", f.isRecentlyQuiet)
	folds.Append(f.folded(words.Count(len(quiet.Rows), "test")+" that went quiet, with no proven fix", quiet))
	mass := f.massFailureTable()
	folds.Append(f.folded(words.Count(len(mass.Rows), "mass failure")+", in which most tests failed at once", mass))

	var d doc.Document
	if !folds.Empty() {
		d.Add(doc.Heading{Level: 2, Title: "Set aside"})
		d.Append(folds)
	}
	return d
}

// figures shows the charts and the totals.
func (f frontPage) figures() doc.Document {
	overview := f.overview()
	var d doc.Document
	d.Add(doc.Heading{Level: 2, Title: "Figures"})
	d.Say(f.statusCounts())
	if len(overview.Periods) > 1 {
		d.Add(f.image(f.redCommitsChart()))
	}
	if len(overview.Flakes) > 0 {
		d.Add(f.image(f.worstTestsChart()))
	}
	recurrences := f.stoppedTable("Stopped on", isRecurrence)
	d.Append(f.folded("Recurrences: "+words.Count(len(recurrences.Rows), "test")+" that stopped failing, and failed again", recurrences))
	d.Append(f.folded("Lifecycle: how long flakes take to see and to fix", lifecycleTable(overview, f.report.Options.Confidence)))

	totals := view.Totals(f.report.Totals, f.report.Batches)
	if f.fold {
		totals += " flakeodds writes this branch; do not merge or edit it."
	}
	d.Add(doc.Paragraph{Small: true, Body: totals})
	return d
}

func (f frontPage) image(c chart) doc.Paragraph {
	return doc.Paragraph{Body: fmt.Sprintf("![%s](%s)", c.title, f.chartSource(c))}
}

// section shows a table under its heading, or nothing if the table has no rows.
func (f frontPage) section(s *section) doc.Document {
	var d doc.Document
	if len(s.table.Rows) == 0 {
		return d
	}
	shown, hidden := s.table, s.table
	shown.Rows = s.table.Rows[:s.shown]
	hidden.Rows = s.table.Rows[s.shown:]
	d.Add(doc.Heading{Level: 2, Title: s.title}, shown)
	d.Append(f.folded(words.Count(len(hidden.Rows), "more row"), hidden))
	return d
}

// folded puts a table behind a summary. It returns nothing if the table has no rows.
func (f frontPage) folded(summary string, table doc.Table) doc.Document {
	var d doc.Document
	total := len(table.Rows)
	if total == 0 {
		return d
	}
	if f.fold {
		table.Rows = table.Rows[:min(total, maxFoldedRows)]
		for len(table.Markdown()) > maxFoldedBytes {
			table.Rows = table.Rows[:len(table.Rows)*3/4]
		}
	}

	var body doc.Document
	body.Add(table)
	if more := total - len(table.Rows); more > 0 {
		body.Say(fmt.Sprintf("`flakeodds report --format html` lists the other %s too.", words.Number(more)))
	}
	d.Add(doc.Details{Summary: summary, Body: body})
	return d
}
