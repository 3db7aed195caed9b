package record

import (
	"context"
	"errors"
	"slices"
	"testing"

	"github.com/flakeodds/flakeodds/analyzer"
)

// The analysis ends only with the test, so a Run that waited for it would never return.
func TestCancellingEndsAnAnalysis(t *testing.T) {
	for name, batches := range map[string]int{"small": minLargeBatches - 1, "large": minLargeBatches} {
		t.Run(name, func(t *testing.T) {
			w := newWorkspace(t)
			w.put("r/1.xml", "a", 0, false)
			past := w.job("r", "past", noon)
			past.Entries = slices.Repeat(past.Entries, batches)
			w.run(past)

			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			job := w.job("r", "cancelled", noon).With(func(Draft) []analyzer.Event {
				cancel()
				<-t.Context().Done()
				return nil
			})
			job.TrialsFirst = true
			result, err := Run(ctx, w.store, job)
			if !errors.Is(err, context.Canceled) || result.Stored || result.Analysis != nil {
				t.Fatalf("the error is %v, and the result %+v", err, result)
			}

			stored, err := w.store.CountBatches(t.Context(), noon)
			must(t, err)
			if isLarge := name == "large"; result.TrialsStored != isLarge || (stored > batches) != isLarge {
				t.Errorf("%d batches are on record, and the result says that the trials are: %t", stored, result.TrialsStored)
			}
		})
	}
}
