package view

import (
	"fmt"
	"time"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/output/doc"
	"github.com/flakeodds/flakeodds/internal/output/words"
)

const (
	// Nothing stands in a table where there is no value.
	Nothing = "–"
	// DateLayout is how every page writes a date.
	DateLayout = "2 Jan 2006"
	// IntervalMeaning explains the interval to a reader who is no statistician.
	IntervalMeaning = "The interval is the range in which the test's true failure rate probably lies. More trials narrow it."
)

// Count writes a fraction as "24/200".
func Count(f analyzer.Fraction) string {
	return fmt.Sprintf("%d/%d", f.Failed, f.Trials)
}

// TallyCount writes a tally's failures and trials as "24/200".
func TallyCount(t analyzer.Tally) string {
	return fmt.Sprintf("%d/%d", t.Failed, t.Trials())
}

// Rate writes a fraction as "12.0%".
func Rate(f analyzer.Fraction) string {
	if f.Trials == 0 {
		return Nothing
	}
	return words.Percent(f.Rate())
}

// Interval writes a fraction's interval as "8.2–17.2%".
func Interval(f analyzer.Fraction) string {
	if f.Trials == 0 {
		return Nothing
	}
	return words.Range(f.Low, f.High)
}

// CountAndRate writes a fraction as "24/200 (12.0%)".
func CountAndRate(f analyzer.Fraction) string {
	if f.Trials == 0 {
		return "no trials"
	}
	return Count(f) + " (" + Rate(f) + ")"
}

// FractionCells returns a fraction's count, rate and interval, for three columns of a table.
func FractionCells(f analyzer.Fraction) []doc.Cell {
	return []doc.Cell{RateCell(Count(f), f), RateCell(Rate(f), f), doc.Plain(Interval(f)).SortedBy(f.Low)}
}

// IntervalHeader names the interval, as in "95% Wilson interval".
func IntervalHeader(confidence float64) string {
	return words.Round(confidence) + " Wilson interval"
}

// Chance writes a probability as precisely as a sentence needs it.
func Chance(p float64) string {
	if p >= 0.1 && p < 0.99 {
		return fmt.Sprintf("%.0f%%", 100*p)
	}
	return words.Percent(p)
}

// chanceBeside is like [Chance], but adds digits where a near miss would read the same as its bar.
func chanceBeside(p, bar float64) string {
	readsAlike := Chance(p) == Chance(bar)
	differs := fmt.Sprintf("%.3g", p) != fmt.Sprintf("%.3g", bar)
	if readsAlike && differs {
		return fmt.Sprintf("%.3g%%", 100*p)
	}
	return Chance(p)
}

// barPercent writes the bar that a chance must get under, such as "5%".
func barPercent(bar float64) string {
	return fmt.Sprintf("%.2g%%", 100*bar)
}

// Totals says how many trials were read, and how they ended.
func Totals(t analyzer.Tally, batches int) string {
	text := fmt.Sprintf("%s in %s: %s passed, %s failed",
		words.Count(t.Trials(), "trial"), words.Count(batches, "batch"), words.Number(t.Passed), words.Number(t.Failed))
	if t.Skipped > 0 {
		return text + "; " + words.Number(t.Skipped) + " more skipped."
	}
	return text + "."
}

// Days writes a duration in whole days.
func Days(d time.Duration) string {
	return words.Count(int(d.Hours()/24), "day")
}

// Duration writes how long a test takes, to a tenth of a second if that is a second or more.
func Duration(d time.Duration) string {
	if d >= time.Second {
		d = d.Round(100 * time.Millisecond)
	}
	return d.String()
}
