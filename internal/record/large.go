package record

import (
	"context"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/history"
	"github.com/flakeodds/flakeodds/internal/sys/wait"
)

// minLargeBatches is the size from which a history is large. Below it, a second push would cost more than a repeated analysis.
const minLargeBatches = 500

// isLarge counts the batches that an analysis reads. If they cannot be read, writing meets the same error and tells of it.
func (job Job) isLarge(ctx context.Context, store *history.Store) bool {
	batches, err := store.CountBatches(ctx, job.Options.Since(nil))
	return err == nil && batches >= minLargeBatches
}

// writeTrialsFirst pushes the trials, then analyzes, and then pushes what is new.
func (w *writer) writeTrialsFirst(ctx context.Context, store *history.Store) (history.Receipt, error) {
	// The job's notes go with its trials. A later job cannot see the claims of this one's push,
	// and passes that were stored without their edits could prove a masked test fixed.
	var noted *analyzer.Ledger
	job := w.job
	first := w.update(ctx)
	first.Finish = func(ledger *analyzer.Ledger) []history.Page {
		noted, _ = wait.Unless(ctx, func() *analyzer.Ledger { // The store sees for itself that the context has ended.
			job.note(ledger)
			return ledger
		})
		return nil
	}

	receipt, err := store.Append(ctx, first)
	w.result.TrialsStored = err == nil
	if err == nil {
		second := w.update(ctx)
		if job.OffDefault {
			second.Finish = func(ledger *analyzer.Ledger) []history.Page {
				w.analyze(ctx, ledger)
				return nil
			}
		}
		receipt, err = store.Conclude(ctx, receipt, second)
	} else if noted != nil {
		w.analyze(ctx, noted)
	}

	if w.result.Pages != nil {
		// This job may not have drawn the pages. If it is not known which there are, nothing links to one.
		w.result.drawn, _ = store.PagePaths(ctx)
		w.result.mayLackPages = true
		w.result.Pages = w.result.LinkedTo(w.result.Pages)
	}
	return receipt, err
}
