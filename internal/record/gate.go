package record

import (
	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/history"
	"github.com/flakeodds/flakeodds/internal/ingest/reports"
)

// WithBatches returns a gate's job with its batches. They are labelled as they would be on record,
// so that the gate can find their earlier runs. The job must have no batches yet.
func WithBatches(job analyzer.Job, batches []reports.Batch, stale history.StaleReports) analyzer.Job {
	for _, batch := range batches {
		entry := Entry(batch, Overlay(analyzer.Labels{Conditions: job.Conditions}, howItRan(batch)))
		// The old code of a provoked pair is meant to fail.
		if entry.Labels.Provoked && entry.Labels.Side == analyzer.SideBase {
			continue
		}
		fresh, old := stale.Split(batch.Sources)
		job.Add(entry.Labels, fresh, old)
	}
	return job
}
