package analyzer

import (
	"cmp"
	"math"
	"slices"
)

// A Ledger is everything on record. The zero value is empty and ready to use.
type Ledger struct {
	Batches []Batch // in the order in which they were recorded
	Events  []Event

	tests   []*Test
	numbers map[TestID]int32
	last    int32 // the number last given
}

// A Result is one test's part of a batch, as a report gives it.
type Result struct {
	Test      *Test
	Tally     Tally
	Millis    int32 // mean duration of the passing trials
	Red       bool  // it failed the job: a pass on a retry does not, a failed repeat does
	Ambiguous bool  // the tally may sum several tests of one name
	Failures  []Failure
}

// Tests returns the tests by number. The caller must not change them.
func (l *Ledger) Tests() []*Test { return l.tests }

// Number returns the number by which batches refer to t, adding t if it is
// new. A test's location and dialect are the last that were given.
func (l *Ledger) Number(t *Test) int {
	// Batches list their tests in much the same order, which spares most look-ups.
	n := l.last + 1
	ok := int(n) < len(l.tests) && l.tests[n].TestID == t.TestID
	if !ok {
		n, ok = l.numbers[t.TestID]
	}
	switch {
	case !ok:
		if l.numbers == nil {
			l.numbers = map[TestID]int32{}
		}
		n = int32(len(l.tests))
		l.numbers[t.TestID] = n
		l.tests = append(l.tests, t)
	case l.tests[n] != t && (t.File != "" || l.tests[n].File == "") && (t.Dialect != "" || l.tests[n].Dialect == ""):
		l.tests[n] = t
	}
	l.last = n
	return int(n)
}

// number returns the number of a test, or -1, which no batch holds.
func (l *Ledger) number(id TestID) int {
	if n, ok := l.numbers[id]; ok {
		return int(n)
	}
	return -1
}

// Add appends a batch, summing the results that are of the same test. The
// pointer that it returns is good until the next batch is appended.
func (l *Ledger) Add(labels Labels, results []Result) *Batch {
	type numbered struct{ test, at int32 }
	if l.numbers == nil {
		l.tests, l.numbers = make([]*Test, 0, len(results)), make(map[TestID]int32, len(results))
	}
	order := make([]numbered, len(results))
	for i := range results {
		order[i] = numbered{int32(l.Number(results[i].Test)), int32(i)}
	}
	slices.SortFunc(order, func(a, b numbered) int { return cmp.Or(cmp.Compare(a.test, b.test), cmp.Compare(a.at, b.at)) })

	b := Batch{Labels: labels}
	counts := map[Tally]int{}
	for i := 0; i < len(order); {
		test, sum := order[i].test, results[order[i].at]
		for i++; i < len(order) && order[i].test == test; i++ {
			sum = sum.plus(results[order[i].at])
		}
		b.append(int(test), sum, counts)
	}
	if len(l.Batches) == cap(l.Batches) {
		l.Batches = slices.Grow(l.Batches, len(l.Batches)+1) // append alone grows a long slice in small steps
	}
	l.Batches = append(l.Batches, b)
	return &l.Batches[len(l.Batches)-1]
}

func (r Result) plus(o Result) Result {
	if passed := r.Tally.Passed + o.Tally.Passed; passed > 0 {
		total := float64(r.Millis)*float64(r.Tally.Passed) + float64(o.Millis)*float64(o.Tally.Passed)
		r.Millis = int32(math.Round(total / float64(passed)))
	}
	r.Tally = r.Tally.Plus(o.Tally)
	r.Red = r.Red || o.Red
	r.Ambiguous = r.Ambiguous || o.Ambiguous
	r.Failures = slices.Concat(r.Failures, o.Failures)
	return r
}

// append adds a test whose number is the highest so far. counts indexes b.Counts.
func (b *Batch) append(test int, r Result, counts map[Tally]int) {
	b.Ran = b.Ran.with(test)
	if r.Tally != onePass {
		at, ok := counts[r.Tally]
		if !ok {
			at = len(b.Counts)
			counts[r.Tally] = at
			b.Counts = append(b.Counts, Count{Tally: r.Tally})
		}
		b.Counts[at].Tests = b.Counts[at].Tests.with(test)
	}
	if r.Red {
		b.Red = b.Red.with(test)
	}
	if r.Ambiguous {
		b.Ambiguous = b.Ambiguous.with(test)
	}
	if r.Millis > 0 {
		b.Timings = append(b.Timings, Timing{int32(test), r.Millis})
	}
	for _, f := range r.Failures {
		f.Test = test
		b.Failures = append(b.Failures, f)
	}
}
