package correct

import (
	"context"
	"slices"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/ingest/edits"
	"github.com/flakeodds/flakeodds/internal/ingest/failure"
	"github.com/flakeodds/flakeodds/internal/sys/checkout"
)

// editsOf returns what a commit does to a test, such as giving it a retry. The passes will be those of the branch's newest
// code, so a marker from any commit since the last failure counts too. Otherwise, claiming its neighbour would get round it.
func (c Claim) editsOf(ctx context.Context, s state, commit checkout.Commit, id analyzer.TestID) ([]analyzer.Edit, error) {
	test := s.testOf(id)
	own, err := c.diff(ctx, commit.Parent, commit.ID)
	if err != nil {
		return nil, err
	}
	found, err := edits.Find(test, own)
	if err != nil {
		return nil, err
	}

	tip := c.Checkout.BranchRef(ctx, s.analysis.Options().DefaultBranch)
	sinceFailure, err := c.diff(ctx, c.lastFailureBefore(ctx, s, commit, id), tip)
	if err != nil {
		return nil, err
	}
	for _, name := range append(s.ledger.FormerNames(id), test) {
		wider, err := edits.Find(name, sinceFailure)
		if err != nil {
			return nil, err
		}
		found = edits.WithMasks(found, wider)
	}

	for i := range found {
		found[i].Text = failure.Redact(found[i].Text)
		if c.WithoutText {
			found[i].Text = "[not shown]"
		}
	}
	return found, nil
}

// lastFailureBefore returns the default branch's last commit on which the test failed before the fix, or else the fix's parent.
func (c Claim) lastFailureBefore(ctx context.Context, s state, fix checkout.Commit, id analyzer.TestID) string {
	test, isOnRecord := s.ledger.Lookup(id)
	for _, b := range slices.Backward(s.ledger.Batches) {
		isOfDefault := b.IsOfDefaultBranch(s.analysis.Options().DefaultBranch)
		if !isOnRecord || !isOfDefault || b.Commit == fix.ID || b.Tally(test).Failed == 0 {
			continue
		}
		if failed, known := c.Checkout.Commit(ctx, b.Commit); known && !failed.Time.After(fix.Time) {
			return failed.ID
		}
	}
	return fix.Parent
}

func (c Claim) diff(ctx context.Context, from, to string) ([]edits.File, error) {
	changed, err := c.Checkout.ChangedFiles(ctx, checkout.Commit{ID: to, Parent: from})
	var files []edits.File
	for _, f := range changed {
		files = append(files, edits.File{Path: f.Path, OldPath: f.OldPath, Patch: edits.Patch(f.Before, f.After), Content: f.After})
	}
	return files, err
}

func (s state) testOf(id analyzer.TestID) *analyzer.Test {
	if number, ok := s.ledger.Lookup(id); ok {
		return s.ledger.Tests()[number]
	}
	return &analyzer.Test{TestID: id}
}
