package history

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	"github.com/flakeodds/flakeodds/analyzer"
)

// An encoder turns what is new in a state into files. It only ever appends.
type encoder struct {
	store *Store
	*state
	keeper *keeper
	files  map[string][]byte
	lines  map[*volume]map[int]int32 // each volume's line for a ledger number
}

// open returns a file's content so far.
func (e *encoder) open(ctx context.Context, path string, among ...file) ([]byte, error) {
	if content, ok := e.files[path]; ok {
		return content, nil
	}
	if at := slices.IndexFunc(among, func(f file) bool { return f.path == path }); at >= 0 {
		return e.store.readFile(ctx, among[at])
	}
	return nil, nil
}

func (e *encoder) events(ctx context.Context, events []analyzer.Event) error {
	if len(events) == 0 {
		return nil
	}
	content, err := e.open(ctx, eventsPath, e.store.tree.events)
	for _, event := range events {
		if err != nil {
			break
		}
		content, err = appendLine(content, eventLineOf(event))
	}
	e.files[eventsPath] = content
	return err
}

func (e *encoder) batch(ctx context.Context, b *analyzer.Batch, sources []string) error {
	month := monthOf(b.Time)
	v := e.volumes[month]
	if v == nil {
		v = &volume{volumeFiles: volumeFiles{month: month}}
		e.volumes[month] = v
	}
	lines, err := e.dictionary(ctx, v, b.Ran)
	if err != nil {
		return err
	}
	if len(v.batches) == 0 {
		v.batches = []file{{path: pageName(month, "batches", 0)}}
	}
	last := v.batches[len(v.batches)-1]
	content, err := e.open(ctx, last.path, last)
	if err != nil {
		return err
	}
	if len(content) >= batchPageBytes {
		last, content = file{path: pageName(month, "batches", last.number+1), number: last.number + 1}, nil
		v.batches = append(slices.Clip(v.batches), last)
	}
	e.files[last.path], err = appendLine(content, e.line(b, sources, lines))
	return err
}

// dictionary adds the tests that a volume lacks, and returns its lines. New
// tests go in sorted, so that volumes agree in order and sets stay short.
func (e *encoder) dictionary(ctx context.Context, v *volume, ran analyzer.Set) (map[int]int32, error) {
	lines := e.lines[v]
	if lines == nil {
		lines = make(map[int]int32, len(v.numbers))
		for line, n := range v.numbers {
			lines[int(n)] = int32(line)
		}
		e.lines[v] = lines
		v.pad(v.used)
	}
	var missing []int
	for n := range ran.All() {
		if _, ok := lines[n]; !ok {
			missing = append(missing, n)
		}
	}
	if len(v.numbers)+len(missing) > mostLines {
		return nil, fmt.Errorf("over the limit of %d different tests in a month; give tests names that stay the same from run to run", mostLines)
	}
	tests := e.ledger.Tests()
	slices.SortFunc(missing, func(a, b int) int { return tests[a].Compare(tests[b].TestID) })
	for _, n := range missing {
		line, t := len(v.numbers), tests[n]
		path := pageName(v.month, "tests", line/testsPerPage)
		content, err := e.open(ctx, path, v.tests...)
		if err != nil {
			return nil, err
		}
		if _, started := e.files[path]; !started {
			content = endLine(content)
			lost := line%testsPerPage - bytes.Count(content, []byte("\n"))
			content = append(content, bytes.Repeat([]byte("\n"), max(0, lost))...)
		}
		if e.files[path], err = appendLine(content, testLine{idLine: idLine(t.TestID), Kind: t.Kind, File: t.File, Line: t.Line, Dialect: t.Dialect}); err != nil {
			return nil, err
		}
		lines[n], v.numbers = int32(line), append(v.numbers, int32(n))
	}
	return lines, nil
}

func (e *encoder) line(b *analyzer.Batch, sources []string, lines map[int]int32) batchLine {
	one := func(test int) analyzer.Span { return analyzer.Span{Start: lines[test], End: lines[test] + 1} }
	encode := func(set analyzer.Set) lengths {
		spans := make([]analyzer.Span, 0, set.Len())
		for test := range set.All() {
			spans = append(spans, one(test))
		}
		return lengthsOf(analyzer.NewSet(spans...))
	}
	l := batchLine{Labels: b.Labels, Sources: sources, Ran: encode(b.Ran), Red: encode(b.Red), Ambiguous: encode(b.Ambiguous)}
	l.Time, l.CommitTime, l.BaseTime = l.Time.UTC(), l.CommitTime.UTC(), l.BaseTime.UTC()
	for _, c := range b.Counts {
		l.Counts = append(l.Counts, countLine{tallyLineOf(c.Tally), encode(c.Tests)})
	}
	timings := e.keeper.timings(b)
	slices.SortFunc(timings, func(x, y analyzer.Timing) int { return int(lines[int(x.Test)] - lines[int(y.Test)]) })
	var timed []analyzer.Span
	for _, t := range timings {
		timed, l.Millis = append(timed, one(int(t.Test))), append(l.Millis, t.Millis)
	}
	l.Timed = lengthsOf(analyzer.NewSet(timed...))
	for _, f := range e.keeper.failures(b) {
		f.Test = int(lines[f.Test])
		l.Fails = append(l.Fails, failLine(f))
	}
	return l
}
