package local

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/history"
	"github.com/flakeodds/flakeodds/internal/ingest/reports"
	"github.com/flakeodds/flakeodds/internal/record"
)

// These errors say that neither the labels nor the checkout tell what was tested.
var (
	ErrNoCommit  = errors.New("there is no commit here, so it is not known what was tested; give --commit and --branch")
	ErrNoBranch  = errors.New("no branch is checked out, so it is not known which branch ran; give --branch, or --pr for a pull request")
	ErrOffBranch = errors.New("that commit is not on the branch that is checked out; give its --branch, or --pr for a pull request")
)

// Entries labels batches for the history. The given labels come first, then
// those in a batch's own folder, then the checkout's, and the fallback last.
func (h *History) Entries(ctx context.Context, batches []reports.Batch, given, fallback analyzer.Labels) ([]history.Entry, error) {
	var entries []history.Entry
	lookedUp := map[revisions]analyzer.Labels{}
	for _, batch := range batches {
		labels := record.Overlay(given, batch.Labels)
		if batch.Saved {
			// The Action saved this batch with all its labels, and this checkout has nothing to do with it.
			entries = append(entries, record.Entry(batch, labels))
			continue
		}

		named := revisions{commit: labels.Commit, branch: labels.Branch, base: labels.Base, head: labels.Head}
		found, ok := lookedUp[named]
		if !ok {
			var err error
			found, err = h.lookUp(ctx, named)
			if err != nil {
				return nil, err
			}
			lookedUp[named] = found
		}
		if found.Branch == "" && labels.PR == 0 {
			return nil, h.whyNoBranch(ctx)
		}

		// A revision such as HEAD~2 is stored as the commit that it names.
		labels.Commit = found.Commit
		labels.Base = found.Base
		labels.Head = found.Head
		entries = append(entries, record.Entry(batch, record.Overlay(labels, record.Overlay(found, fallback))))
	}
	return entries, nil
}

func (h *History) whyNoBranch(ctx context.Context) error {
	if h.checkout.Branch(ctx) == "" {
		return ErrNoBranch
	}
	return ErrOffBranch
}

// revisions are the labels for which git is asked. Many batches share them, so it is asked once for each set.
type revisions struct{ commit, branch, base, head string }

// lookUp returns the labels that the checkout gives to the named revisions.
func (h *History) lookUp(ctx context.Context, named revisions) (analyzer.Labels, error) {
	commit, known := h.checkout.Commit(ctx, cmp.Or(named.commit, "HEAD"))
	if !known && named.commit == "" {
		return analyzer.Labels{}, ErrNoCommit
	}
	branch := cmp.Or(named.branch, h.checkout.Branch(ctx))
	// To file another branch's commit under this one could put unmerged code in the baseline.
	if named.branch == "" && named.commit != "" && known && h.checkout.Base(ctx, commit.ID, branch) != commit.ID {
		branch = ""
	}
	facts := record.RunFacts{
		Ref:    "refs/heads/" + branch,
		Commit: record.Commit{ID: commit.ID, Time: commit.Time, Parents: strings.Fields(commit.Parent)},
	}

	// The history is not loaded yet, so the likeliest default branch that this checkout has must do.
	for _, name := range h.Branches.Candidates() {
		facts.Default = record.Branch{Name: name, Guessed: true}
		if !known || !facts.NeedsMergeBase() {
			break
		}
		if base := h.checkout.Base(ctx, commit.ID, name); base != "" {
			facts.MergeBase = h.commit(ctx, base)
			break
		}
	}
	tested, err := record.Identify(facts)

	// The user's word on the base and the head stands.
	base := h.commit(ctx, named.base)
	given := analyzer.Labels{Base: base.ID, BaseTime: base.Time, Head: h.commit(ctx, named.head).ID}
	return record.Overlay(given, tested.Labels), err
}

// commit looks a revision up. One that the checkout lacks comes back as its name alone.
func (h *History) commit(ctx context.Context, revision string) record.Commit {
	if revision == "" {
		return record.Commit{}
	}
	commit, _ := h.checkout.Commit(ctx, revision)
	return record.Commit{ID: commit.ID, Time: commit.Time}
}

// Message returns a commit's message, or "" if the checkout lacks the commit.
func (h *History) Message(ctx context.Context, commit string) string {
	return h.checkout.Message(ctx, commit)
}
