package history

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/flakeodds/flakeodds/analyzer"
)

// A Problem is a line of the history that was skipped. Writers leave it in place.
type Problem struct{ File, Message string }

func lineProblem(path string, number int, err error) Problem {
	if errors.Is(err, errNewer) {
		return Problem{path, fmt.Sprintf("line %d was skipped: it %v; upgrade to read it", number, err)}
	}
	return Problem{path, fmt.Sprintf("line %d is damaged and was skipped (%v); the branch's git log has it as it was written", number, err)}
}

// eachLine decodes a file, calls use with each line and its index, and returns
// the number of lines. Blank lines keep their index and are no problem.
func eachLine[L line](path string, content []byte, use func(index int, l L) error) (int, []Problem) {
	var problems []Problem
	index := 0
	for text := range bytes.Lines(bytes.TrimPrefix(content, []byte("\ufeff"))) {
		if len(bytes.TrimSpace(text)) > 0 {
			l, err := decodeLine[L](text)
			if err == nil {
				err = use(index, l)
			}
			if err != nil {
				problems = append(problems, lineProblem(path, index+1, err))
			}
		}
		index++
	}
	return index, problems
}

func decodeEvents(content []byte) ([]analyzer.Event, []Problem) {
	var events []analyzer.Event
	seen := map[string]bool{}
	_, problems := eachLine(eventsPath, content, func(_ int, l eventLine) error {
		if l.Kind == "" || l.Time.IsZero() {
			return errors.New("it has no kind or no time")
		}
		if !seen[l.ID] || l.ID == "" {
			events, seen[l.ID] = append(events, l.event()), true
		}
		return nil
	})
	return events, problems
}

// A batchPage is a decoded file of batches, whose tests are still dictionary lines.
type batchPage struct {
	batches  []storedBatch
	problems []Problem
}

type storedBatch struct {
	analyzer.Batch
	sources []string
	line    int
}

func decodeBatches(path string, content []byte) *batchPage {
	page := &batchPage{}
	_, page.problems = eachLine(path, content, func(index int, l batchLine) error {
		b, err := l.batch()
		if err == nil {
			page.batches = append(page.batches, storedBatch{b, l.Sources, index + 1})
		}
		return err
	})
	return page
}

func (l *batchLine) batch() (analyzer.Batch, error) {
	var errs error
	set := func(from lengths) analyzer.Set {
		s, err := from.set()
		if err != nil {
			errs = err
		}
		return s
	}
	b := analyzer.Batch{Labels: l.Labels, Ran: set(l.Ran), Red: set(l.Red), Ambiguous: set(l.Ambiguous)}
	for _, c := range l.Counts {
		if slices.Min(c.Tally[:]) < 0 {
			return b, errors.New("a count is negative")
		}
		b.Counts = append(b.Counts, analyzer.Count{Tally: c.Tally.tally(), Tests: set(c.Tests)})
	}
	timed := set(l.Timed)
	switch {
	case errs != nil:
		return b, errs
	case b.Time.IsZero():
		return b, errors.New("it has no time")
	case timed.Len() != len(l.Millis):
		return b, errors.New("its durations do not match their tests")
	}
	b.Timings = slices.Grow(b.Timings, len(l.Millis))
	for test := range timed.All() {
		b.Timings = append(b.Timings, analyzer.Timing{Test: int32(test), Millis: l.Millis[len(b.Timings)]})
	}
	for _, f := range l.Fails {
		b.Failures = append(b.Failures, analyzer.Failure(f))
	}
	return b, nil
}

// consistent reports whether each counted test ran, and has only one count.
func consistent(b *analyzer.Batch) bool {
	var spans []analyzer.Span
	sum := 0
	for _, c := range b.Counts {
		spans, sum = append(spans, c.Tests...), sum+c.Tests.Len()
	}
	counted := analyzer.NewSet(spans...)
	return counted.Len() == sum && analyzer.NewSet(append(counted, b.Ran...)...).Len() == b.Ran.Len()
}
