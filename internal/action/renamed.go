package action

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/github/api"
)

// A change that renames a test can give the new name a retry, which a search of its diff for the old name misses.

// noteRenamed reads the diffs of open claims again, if their tests were renamed after the merge.
func (r *claimRecorder) noteRenamed(ctx context.Context, ledger *analyzer.Ledger) {
	r.renameErrs = nil
	for _, claim := range ledger.Claims() {
		if !claim.Open() || claim.Merge == "" {
			continue
		}
		bringsClaim := func(e analyzer.Event) bool {
			return (e.Kind == analyzer.EventMerge || e.Kind == analyzer.EventCommitClaim) && claim.Concerns(e)
		}
		if slices.ContainsFunc(eventsSinceRename(ledger, claim.Test), bringsClaim) {
			continue
		}

		pull, err := r.changeOf(ctx, claim)
		if err == nil {
			err = r.noteEdits(ctx, ledger, claim, pull)
		}
		// A commit that is gone can never be read, and must not hold up every other test's conclusions.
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

// eventsSinceRename returns the events since a test, or its parent, last got its name. Without a rename, that is all of them.
func eventsSinceRename(ledger *analyzer.Ledger, test analyzer.TestID) []analyzer.Event {
	for i, e := range slices.Backward(ledger.Events) {
		isNamed := e.To == test || e.Subtests && e.To.Class == test.Class && strings.HasPrefix(test.Name, e.To.Name+"/")
		if e.Kind == analyzer.EventRename && isNamed {
			return ledger.Events[i+1:]
		}
	}
	return ledger.Events
}
