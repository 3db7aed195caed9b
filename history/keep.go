package history

import (
	"cmp"
	"slices"

	"github.com/flakeodds/flakeodds/analyzer"
)

// Bounds on the detail stored for a batch. Every clone downloads the branch.
// Tallies are never bounded.
const (
	mostTimings       = 300
	mostFailures      = 500
	failuresPerTest   = 5
	mostMessages      = 50
	mostStacks        = 10
	stacksPerFailure  = 2 // of one test and signature, in a month
	massFailureDetail = 3
	forkFailureDetail = 10
)

// A keeper chooses the durations and failure text that are worth their bytes.
type keeper struct {
	failed []int32 // by test, batches outside mass failures in which it failed
	stacks map[stackKey]int
}

type stackKey struct {
	month, signature string
	test             int
}

// newKeeper looks at all batches, of which the first stored are on record.
func newKeeper(l *analyzer.Ledger, stored int) *keeper {
	k := &keeper{make([]int32, len(l.Tests())), map[stackKey]int{}}
	for i := range l.Batches {
		b := &l.Batches[i]
		if b.Fork || b.MassFailure() {
			continue
		}
		for _, c := range b.Counts {
			if c.Tally.Failed == 0 {
				continue
			}
			for test := range c.Tests.All() {
				k.failed[test]++
			}
		}
		for _, f := range b.Failures {
			if i < stored && f.Stack != "" {
				k.stacks[stackKey{monthOf(b.Time), f.Signature, f.Test}]++
			}
		}
	}
	return k
}

// timings returns the passing durations of the tests that have failed most.
func (k *keeper) timings(b *analyzer.Batch) []analyzer.Timing {
	var kept []analyzer.Timing
	for _, t := range b.Timings {
		if k.failed[t.Test] > 0 {
			kept = append(kept, t)
		}
	}
	slices.SortStableFunc(kept, func(x, y analyzer.Timing) int { return cmp.Compare(k.failed[y.Test], k.failed[x.Test]) })
	return kept[:min(len(kept), mostTimings)]
}

// failures returns the batch's failures, with text for the first few.
func (k *keeper) failures(b *analyzer.Batch) []analyzer.Failure {
	limit := mostFailures
	if b.Fork {
		limit = forkFailureDetail
	}
	if b.MassFailure() {
		limit = massFailureDetail
	}
	var kept []analyzer.Failure
	var messages, stacks int
	perTest, told := map[int]int{}, map[stackKey]bool{}
	for _, f := range b.Failures {
		if perTest[f.Test]++; perTest[f.Test] > failuresPerTest || len(kept) == limit {
			continue
		}
		key := stackKey{monthOf(b.Time), f.Signature, f.Test}
		switch {
		case told[key] || messages == mostMessages:
			f.Type, f.Message, f.Stack = "", "", ""
		case b.Fork || stacks == mostStacks || k.stacks[key] >= stacksPerFailure:
			messages, f.Stack = messages+1, ""
		default:
			messages, stacks = messages+1, stacks+1
			k.stacks[key]++
		}
		kept, told[key] = append(kept, f), true
	}
	return kept
}
