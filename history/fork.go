package history

import (
	"slices"

	"github.com/flakeodds/flakeodds/analyzer"
)

// Anyone can open a pull request, and every clone downloads the history, so
// what one update may add for a fork is bounded.
const (
	forkBatches   = 256
	forkResults   = 2_000_000
	forkFailing   = 20_000
	forkNewTests  = 2_000
	forkNameBytes = 256 << 10 // of all its new tests
)

// A forkAllowance is what is left of those bounds.
type forkAllowance struct{ batches, results, failing, newTests, nameBytes int }

func newForkAllowance() *forkAllowance {
	return &forkAllowance{forkBatches, forkResults, forkFailing, forkNewTests, forkNameBytes}
}

// trim returns the results that fit, and the number that do not. Failures come
// first, as losing a pass only delays a proof.
func (a *forkAllowance) trim(l *analyzer.Ledger, results []analyzer.Result) ([]analyzer.Result, int) {
	if a.batches--; a.batches < 0 {
		return nil, len(results)
	}
	known := make(map[analyzer.TestID]*analyzer.Test, len(l.Tests()))
	for _, t := range l.Tests() {
		known[t.TestID] = t
	}
	slices.SortStableFunc(results, func(x, y analyzer.Result) int { return min(1, y.Tally.Failed) - min(1, x.Tally.Failed) })
	var kept []analyzer.Result
	for _, r := range results {
		cost := forkAllowance{results: 1}
		if t := known[r.Test.TestID]; t != nil {
			r.Test = t // a fork does not get to say what a known test is
		} else {
			cost.newTests, cost.nameBytes = 1, len(r.Test.String())+len(r.Test.File)+len(r.Test.Dialect)+len(r.Test.Kind)
		}
		if r.Tally.Failed > 0 {
			cost.failing = 1
		}
		if cost.results <= a.results && cost.failing <= a.failing && cost.newTests <= a.newTests && cost.nameBytes <= a.nameBytes {
			a.results, a.failing, a.newTests, a.nameBytes = a.results-cost.results, a.failing-cost.failing, a.newTests-cost.newTests, a.nameBytes-cost.nameBytes
			kept, known[r.Test.TestID] = append(kept, r), r.Test
		}
	}
	return kept, len(results) - len(kept)
}
