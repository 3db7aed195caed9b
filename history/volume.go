package history

import (
	"errors"
	"fmt"
	"slices"

	"github.com/flakeodds/flakeodds/analyzer"
)

// mostLines bounds a dictionary, so that a damaged number cannot use up memory.
const mostLines = 4 << 20

// A volume is one month. It maps its dictionary's lines to the ledger's numbers.
type volume struct {
	volumeFiles
	numbers []int32 // by line; -1 for one that is damaged or missing
	// runEnd[i] is the end of the run of lines from i whose numbers rise by one,
	// so that a set maps a span at a time.
	runEnd []int32
	// used is one past the last line that any batch names. A writer must not
	// hand out a lost line again, or old trials would go to another test.
	used int
}

// readTests adds a page of the dictionary.
func (v *volume) readTests(f file, content []byte, ledger *analyzer.Ledger) []Problem {
	first := f.number * testsPerPage
	if first >= mostLines {
		return []Problem{{f.path, "its page number is too high, so it was skipped"}}
	}
	lines, problems := eachLine(f.path, content, func(index int, l testLine) error {
		if l.Name == "" || index >= testsPerPage {
			return errors.New("it has no name, or lies past the end of its page")
		}
		v.pad(first + index + 1)
		t := &analyzer.Test{TestID: analyzer.TestID(l.idLine), Kind: l.Kind, File: l.File, Line: l.Line, Dialect: l.Dialect}
		v.numbers[first+index] = int32(ledger.Number(t))
		return nil
	})
	v.pad(first + min(lines, testsPerPage))
	return problems
}

func (v *volume) pad(lines int) {
	for len(v.numbers) < lines {
		v.numbers = append(v.numbers, -1)
	}
}

func (v *volume) findRuns() {
	v.runEnd = make([]int32, len(v.numbers))
	for i := len(v.numbers) - 1; i >= 0; i-- {
		v.runEnd[i] = int32(i + 1)
		if i+1 < len(v.numbers) && v.numbers[i] >= 0 && v.numbers[i+1] == v.numbers[i]+1 {
			v.runEnd[i] = v.runEnd[i+1]
		}
	}
}

func (v *volume) number(line int) int {
	if line < 0 || line >= len(v.numbers) {
		return -1
	}
	return int(v.numbers[line])
}

// renumberSet leaves out the lines that the dictionary has lost.
func (v *volume) renumberSet(lines analyzer.Set) analyzer.Set {
	spans := make([]analyzer.Span, 0, len(lines))
	for _, span := range lines {
		end := min(span.End, int32(len(v.numbers)))
		for at := span.Start; at < end; at = v.runEnd[at] {
			if n := v.numbers[at]; n >= 0 {
				spans = append(spans, analyzer.Span{Start: n, End: n + min(end, v.runEnd[at]) - at})
			}
		}
	}
	if set := analyzer.NewSet(spans...); !slices.Equal(set, lines) {
		return set
	}
	return lines // as in the first volume, where lines and numbers agree
}

// renumber returns b with the ledger's test numbers.
func (v *volume) renumber(b analyzer.Batch) analyzer.Batch {
	b.Ran, b.Red, b.Ambiguous = v.renumberSet(b.Ran), v.renumberSet(b.Red), v.renumberSet(b.Ambiguous)
	b.Counts = slices.Clone(b.Counts)
	for i := range b.Counts {
		b.Counts[i].Tests = v.renumberSet(b.Counts[i].Tests)
	}
	b.Timings = renumbered(v, b.Timings, func(t analyzer.Timing) int { return int(t.Test) }, func(t *analyzer.Timing, n int) { t.Test = int32(n) })
	b.Failures = renumbered(v, b.Failures, func(f analyzer.Failure) int { return f.Test }, func(f *analyzer.Failure, n int) { f.Test = n })
	return b
}

// renumbered returns items with the ledger's numbers, copying them only if any differs.
func renumbered[T analyzer.Timing | analyzer.Failure](v *volume, items []T, line func(T) int, set func(*T, int)) []T {
	if !slices.ContainsFunc(items, func(item T) bool { return line(item) < 0 || v.number(line(item)) != line(item) }) {
		return items
	}
	kept := make([]T, 0, len(items))
	for _, item := range items {
		if n := v.number(line(item)); n >= 0 {
			set(&item, n)
			kept = append(kept, item)
		}
	}
	return kept
}

// readBatches adds a page's batches to the state.
func (v *volume) readBatches(path string, page *batchPage, st *state) {
	st.problems = append(st.problems, page.problems...)
	for _, stored := range page.batches {
		if last := len(stored.Ran) - 1; last >= 0 && int(stored.Ran[last].End) > len(v.numbers) {
			end := int(stored.Ran[last].End)
			if end <= len(v.numbers)+testsPerPage*16 {
				v.used = max(v.used, end)
			}
			st.problems = append(st.problems, Problem{path, fmt.Sprintf(
				"line %d names tests that the month's dictionary lacks, so their trials were skipped; the branch's git log has the dictionary as it was written", stored.line)})
		}
		b := v.renumber(stored.Batch)
		if !consistent(&b) {
			st.problems = append(st.problems, lineProblem(path, stored.line, errors.New("its counts contradict each other")))
			continue
		}
		st.ledger.Batches = append(st.ledger.Batches, b)
		st.sources = append(st.sources, stored.sources)
	}
}
