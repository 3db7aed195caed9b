package view

import (
	"time"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/output/doc"
	"github.com/flakeodds/flakeodds/internal/output/words"
)

// NumberCell shows a count. Like the other cells of this file, it carries the value by which the HTML report sorts it.
func NumberCell(n int) doc.Cell {
	return doc.Plain(words.Number(n)).SortedBy(float64(n))
}

// DateCell shows a day.
func DateCell(t time.Time) doc.Cell {
	return doc.Plain(t.Format(DateLayout)).SortedBy(float64(t.Unix()))
}

// RateCell shows some text about a fraction, and sorts by the fraction's rate.
func RateCell(text string, f analyzer.Fraction) doc.Cell {
	if f.Trials == 0 {
		return doc.Plain(text)
	}
	return doc.Plain(text).SortedBy(f.Rate())
}
