package doc

import (
	"strings"
	"text/tabwriter"
)

// A Cell is one value in both of a table's forms.
type Cell struct {
	Markdown string
	Text     string
	// Value is what the HTML report sorts the cell by. A cell without one sorts by its text.
	Value *float64
	// Tests are the whole ids of the tests that the cell stands for, by which the HTML report's search finds its row.
	Tests []string
}

// Plain makes a cell that reads the same in both forms. Other people's text in it must already be a code span.
func Plain(text string) Cell {
	return Cell{Markdown: text, Text: text}
}

// SortedBy returns the cell with the value that its text shows, such as a rate or a date's Unix time.
func (c Cell) SortedBy(value float64) Cell {
	c.Value = &value
	return c
}

// A Table has a header, and rows of as many cells.
type Table struct {
	Header []string
	Rows   [][]Cell
	// NameLast moves the first column to the end at a terminal, where a long name
	// would push every row's numbers off the screen.
	NameLast bool
}

// AddRow adds a row at the end.
func (t *Table) AddRow(cells ...Cell) {
	t.Rows = append(t.Rows, cells)
}

// Markdown implements [Block].
func (t Table) Markdown() string {
	lines := []string{
		"| " + strings.Join(t.Header, " | ") + " |",
		"|" + strings.Repeat(" --- |", len(t.Header)),
	}
	for _, row := range t.Rows {
		line := "|"
		for _, cell := range row {
			// A pipe ends a cell even inside a code span.
			line += " " + strings.ReplaceAll(cell.Markdown, "|", `\|`) + " |"
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

// Text implements [Block].
func (t Table) Text() string {
	const gap = 2
	var aligned strings.Builder
	columns := tabwriter.NewWriter(&aligned, 0, 0, gap, ' ', 0)

	// A strings.Builder cannot fail, so neither can the writer in front of it.
	_, _ = columns.Write([]byte(t.tabbed(t.Header)))
	for _, row := range t.Rows {
		texts := make([]string, len(row))
		for i, cell := range row {
			texts[i] = cell.Text
		}
		_, _ = columns.Write([]byte(t.tabbed(texts)))
	}
	_ = columns.Flush()

	var lines []string
	for line := range strings.Lines(aligned.String()) {
		lines = append(lines, strings.TrimRight(line, " \n"))
	}
	return strings.Join(lines, "\n")
}

// tabbed returns one row as a line with tabs between its cells.
func (t Table) tabbed(texts []string) string {
	if t.NameLast {
		return strings.Join(texts[1:], "\t") + "\t" + texts[0] + "\n"
	}
	return strings.Join(texts, "\t") + "\n"
}
