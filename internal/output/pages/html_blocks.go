package pages

import (
	"html/template"
	"slices"
	"strconv"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/parser"
	goldhtml "github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/util"

	"github.com/flakeodds/flakeodds/internal/output/doc"
	"github.com/flakeodds/flakeodds/internal/output/view"
	"github.com/flakeodds/flakeodds/internal/output/words"
)

// An htmlBlock is one block of a document, as report.html takes it. Only one of its fields is set.
type htmlBlock struct {
	Prose template.HTML
	Table *htmlTable
	Fold  *htmlFold
}

type htmlFold struct {
	Summary template.HTML
	Blocks  []htmlBlock
}

type htmlTable struct {
	Columns  []htmlColumn
	Rows     [][]htmlCell
	Sortable bool
	// Wide says that the rows are tests. A phone has no room for columns beside their names, and shows each as a card.
	Wide bool
	// Continues says that the table holds the folded rest of the one before it, so that the two are sorted as one.
	Continues bool
}

type htmlColumn struct {
	Title template.HTML
	// Numeric says that the column sorts by its cells' values, and not by their text.
	Numeric bool
}

type htmlCell struct {
	Body template.HTML
	// Label is the column's title, for a card.
	Label string
	Value string
	// Blank cells sort last in either direction.
	Blank bool
	// Test is the id of the cell's one test. An incident's cell has Members instead, which a search brings out.
	Test    string
	Members []htmlTest
}

// An htmlTest is a test that a search can find although it has no row of its own.
type htmlTest struct {
	ID     string `json:"id"`
	Page   string `json:"page,omitempty"`
	Status string `json:"status"`
	Failed string `json:"failed"`
}

// Raw HTML is allowed because all of it is ours: other people's text is in code spans and blocks.
var (
	blockMarkdown = goldmark.New(goldmark.WithRendererOptions(goldhtml.WithUnsafe()))
	// A cell holds no blocks, so that ">99.9%" is no quotation.
	cellMarkdown = goldmark.New(goldmark.WithRendererOptions(goldhtml.WithUnsafe()), goldmark.WithParser(parser.NewParser(
		parser.WithBlockParsers(util.Prioritized(parser.NewParagraphParser(), 0)),
		parser.WithInlineParsers(parser.DefaultInlineParsers()...),
	)))
)

func convert(markdown goldmark.Markdown, source string) string {
	var html strings.Builder
	_ = markdown.Convert([]byte(source), &html) // Only the writer could fail, and a strings.Builder cannot.
	return html.String()
}

func inlineHTML(source string) template.HTML {
	paragraph := convert(cellMarkdown, source)
	return template.HTML(strings.TrimSuffix(strings.TrimPrefix(paragraph, "<p>"), "</p>\n"))
}

// A blockWriter turns documents into HTML blocks, and notes which tests it has given a row.
type blockWriter struct {
	pageOf map[string]string
	hasRow map[string]bool
}

func (w blockWriter) blocks(d doc.Document) []htmlBlock {
	var blocks []htmlBlock
	for _, block := range d.Blocks() {
		switch block := block.(type) {
		case doc.Table:
			blocks = append(blocks, htmlBlock{Table: w.table(block)})
		case doc.Details:
			fold := &htmlFold{Summary: inlineHTML(block.Summary), Blocks: w.blocks(block.Body)}
			if len(blocks) > 0 && len(fold.Blocks) > 0 {
				joinTables(blocks[len(blocks)-1].Table, fold.Blocks[0].Table)
			}
			blocks = append(blocks, htmlBlock{Fold: fold})
		default:
			blocks = append(blocks, htmlBlock{Prose: template.HTML(convert(blockMarkdown, block.Markdown()))})
		}
	}
	return blocks
}

// joinTables makes one table of two that have the same columns. Either may be nil.
func joinTables(shown, rest *htmlTable) {
	sameTitle := func(a, b htmlColumn) bool { return a.Title == b.Title }
	if shown == nil || rest == nil || !slices.EqualFunc(shown.Columns, rest.Columns, sameTitle) {
		return
	}
	for i, column := range rest.Columns {
		shown.Columns[i].Numeric = shown.Columns[i].Numeric || column.Numeric
	}
	rest.Columns = shown.Columns
	rest.Continues = true
	rest.Sortable = true
	shown.Sortable = true
}

func (w blockWriter) table(t doc.Table) *htmlTable {
	table := &htmlTable{}
	for i, title := range t.Header {
		numeric := slices.ContainsFunc(t.Rows, func(row []doc.Cell) bool { return row[i].Value != nil })
		table.Columns = append(table.Columns, htmlColumn{Title: inlineHTML(title), Numeric: numeric})
	}

	for _, row := range t.Rows {
		cells := make([]htmlCell, len(row))
		for i, cell := range row {
			cells[i] = w.cell(cell, t.Header[i])
			table.Wide = table.Wide || len(cell.Tests) > 0
		}
		table.Rows = append(table.Rows, cells)
	}
	// A table of two columns is a list of unlike figures.
	table.Sortable = len(t.Rows) > 1 && len(t.Header) > 2
	return table
}

func (w blockWriter) cell(c doc.Cell, label string) htmlCell {
	cell := htmlCell{Body: inlineHTML(c.Markdown), Label: label, Blank: c.Markdown == "" || c.Markdown == view.Nothing}
	if c.Value != nil && !cell.Blank {
		cell.Value = strconv.FormatFloat(*c.Value, 'f', -1, 64)
	}
	for _, id := range c.Tests {
		w.hasRow[id] = true
		if len(c.Tests) == 1 {
			cell.Test = words.Line(id)
		} else {
			cell.Members = append(cell.Members, htmlTest{ID: words.Line(id), Page: w.pageOf[id]})
		}
	}
	return cell
}
