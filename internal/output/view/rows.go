package view

import (
	"fmt"
	"slices"
	"strings"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/output/doc"
	"github.com/flakeodds/flakeodds/internal/output/words"
)

// SummaryTable has a row for each test, with its status and its fraction.
func SummaryTable(tests []analyzer.Summary, confidence float64, pages Linker) doc.Table {
	table := doc.Table{Header: []string{"Test", "Status", "Failed", "Rate", IntervalHeader(confidence)}, NameLast: true}
	for _, s := range tests {
		name := TestCell(s.Test.TestID, pages.URL(s.Test.TestID))
		if remark := Remark(s); remark != "" {
			name.Markdown += "<br>" + remark
			name.Text += "  (" + remark + ")"
		}
		cells := []doc.Cell{name, StatusCell(s)}
		table.AddRow(append(cells, FractionCells(s.Fraction)...)...)
	}
	return table
}

// StatusCell shows a test's status. A test that ran only on other branches has none.
func StatusCell(s analyzer.Summary) doc.Cell {
	if ranOnlyElsewhere(&s) {
		return doc.Plain(Nothing)
	}
	return doc.Plain(s.StatusWord())
}

func ranOnlyElsewhere(s *analyzer.Summary) bool {
	var none analyzer.Tally
	return s.Status == analyzer.StatusSteady && s.Tally == none && s.Uncounted == none && s.Branches != none
}

// addFractionRow adds a row of a label and a fraction's three cells.
func addFractionRow(table *doc.Table, label string, f analyzer.Fraction) {
	cells := []doc.Cell{doc.Plain(label)}
	table.AddRow(append(cells, FractionCells(f)...)...)
}

// TestCell shows a test's name, with the rest of its id in small print. The name links to page, unless that is empty.
func TestCell(id analyzer.TestID, page string) doc.Cell {
	markdown := linked(words.Code(id.Name), page)
	rest := id.Class
	if rest == id.Name {
		rest = ""
	}
	if id.Scope != "" {
		rest += " [" + id.Scope + "]"
	}
	if rest != "" {
		markdown += "<br><sub>" + words.Code(rest) + "</sub>"
	}

	text := words.Clip(words.Line(id.String()), 300)
	// GitHub's runner obeys a logged line that starts with "::".
	if strings.HasPrefix(strings.TrimSpace(text), "::") {
		text = words.Code(text)
	}
	return doc.Cell{Markdown: markdown, Text: text, Tests: []string{id.String()}}
}

// linked makes label a link to address, unless that is empty.
func linked(label, address string) string {
	if address == "" {
		return label
	}
	return "[" + label + "](" + address + ")"
}

var kindNotes = map[analyzer.Kind]string{
	analyzer.KindBuild:     "a build or load failure, not a test",
	analyzer.KindHook:      "a set-up or clean-up failure, not a test",
	analyzer.KindAmbiguous: "several tests may share this name",
	analyzer.KindParent:    "fails only with a subtest",
}

// Remark says what a test's numbers alone would hide.
func Remark(s analyzer.Summary) string {
	notes := []string{kindNotes[s.Kind], onlyUnder(s)}
	if s.Tally.Trials() == 0 && s.Tally.Skipped > 0 {
		notes = append(notes, "skipped")
	}
	if ranOnlyElsewhere(&s) {
		notes = append(notes, "seen only on other branches, where it failed "+TallyCount(s.Branches))
	}
	if s.Course != nil {
		notes = append(notes, courseNotes(s.Course)...)
	}
	if s.Uncounted.Failed > 0 {
		notes = append(notes, words.Count(s.Uncounted.Failed, "failure")+" in breakages or mass failures not counted")
	}
	return words.JoinSome(notes, "; ")
}

const inQuarantine = "in quarantine"

func courseNotes(c *analyzer.Course) []string {
	var notes []string
	if c.Quarantined {
		notes = append(notes, inQuarantine)
	}
	if c.Recurrence && c.Fix.WentQuiet() {
		notes = append(notes, "back after going quiet")
	} else if c.Recurrence {
		notes = append(notes, "back after a fix")
	}
	if c.Onset != nil {
		notes = append(notes, "began to flake within "+commitRange(c.Onset.LastClean, c.Onset.FirstFailure))
	}
	ongoing := slices.IndexFunc(c.Breakages, func(b analyzer.Breakage) bool { return b.Ongoing })
	if ongoing >= 0 {
		notes = append(notes, "failing since "+words.Code(words.Commit(c.Breakages[ongoing].First)))
	}
	return notes
}

// onlyUnder names the condition that holds all of a test's failures, if the analyzer found one.
func onlyUnder(s analyzer.Summary) string {
	if s.Course == nil || s.Course.OnlyUnder == nil {
		return ""
	}
	only := s.Course.OnlyUnder
	return fmt.Sprintf("only on %s: %s", words.Code(only.Key+"="+only.Value), Count(only.With))
}
