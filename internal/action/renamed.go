package action

import (
	"context"
	"errors"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/github/api"
)

// noteRenamed reads the diffs of open claims again, if their tests were renamed after the merge.
func (r *claimRecorder) noteRenamed(ctx context.Context, ledger *analyzer.Ledger) {
	r.renameErrs = nil
	for _, claim := range ledger.Claims() {
		if claim.Merge == "" || !claim.Open() || !ledger.AwaitsDiff(claim) {
			continue
		}

		pull, err := r.changeOf(ctx, claim)
		if err == nil && !claim.AtCommit {
			err = r.noteEarlierEdits(ctx, ledger, claim, pull)
		}
		// The merged head comes last, because reading it ends the claim's wait.
		if err == nil {
			err = r.noteEdits(ctx, ledger, claim, pull)
		}
		// A commit that is gone can never be read, so its claim would wait for ever.
		if errors.Is(err, api.ErrNotFound) || errors.Is(err, api.ErrTooLarge) {
			ledger.Note(analyzer.EventWithdraw, claim, r.Now)
			r.mergeErrs = append(r.mergeErrs, err)
		} else if err != nil {
			r.renameErrs = append(r.renameErrs, err)
		}
	}
}

// changeOf returns the pull request of a merged claim, or one that stands for its commit.
func (r *claimRecorder) changeOf(ctx context.Context, claim analyzer.Claim) (api.Pull, error) {
	if !claim.AtCommit {
		return r.api.Pull(ctx, claim.PR)
	}
	commit, err := r.api.Commit(ctx, claim.Merge)
	change := api.Pull{Base: api.Ref{Commit: claim.Merge}, Merge: claim.Merge}
	if len(commit.Parents) > 0 {
		change.Base.Commit = commit.Parents[0]
	}
	return change, err
}
