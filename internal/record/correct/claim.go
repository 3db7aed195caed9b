package correct

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/output/words"
	"github.com/flakeodds/flakeodds/internal/sys/checkout"
)

// Claim says that a commit fixed a test.
type Claim struct {
	Name, Revision string
	// Checkout is where the commit and its diff are read.
	Checkout *checkout.Checkout
	// WithoutText keeps the lines of the diff out of the history.
	WithoutText bool
}

func (c Claim) events(ctx context.Context, s state) ([]analyzer.Event, error) {
	test, err := s.analysis.Find(c.Name)
	if err != nil {
		return nil, err
	}
	options := s.analysis.Options()
	commit, err := c.arrival(ctx, options.DefaultBranch)
	if err != nil {
		return nil, err
	}
	claim := analyzer.Claim{
		Test: test, Head: commit.ID, Merge: commit.ID, MergeTime: commit.Time, AtCommit: true,
		Confidence: options.Confidence, MaxRate: options.MaxRate,
	}
	isMade := false
	for _, other := range s.ledger.Claims() {
		if other.Test != test || other.Merge != commit.ID {
			continue
		}
		if !other.AtCommit {
			return nil, fmt.Errorf("pull request %d made that claim already; see `flakeodds verdict --pr %[1]d`", other.PR)
		}
		isMade = true
	}
	if isMade && !s.ledger.AwaitsDiff(claim) {
		return nil, nil
	}

	found, err := c.editsOf(ctx, s, commit, test)
	if err != nil {
		return nil, fmt.Errorf("cannot read the commit's diff, which could hide the test's failures: %w", err)
	}
	draft := analyzer.Ledger{Events: slices.Clone(s.ledger.Events)}
	draft.NoteEdits(claim, found, options.Now)
	events := draft.Events[len(s.ledger.Events):]
	if !isMade {
		events = append(events, s.ledger.ClaimCommit(claim, s.reason, options.Now))
	}
	return events, nil
}

// inForce also takes the start of a claimed commit's id, since a force push may have taken that commit away.
func (c Claim) inForce(ctx context.Context, s state) ([]analyzer.Event, error) {
	const minIDLength = 7
	test, err := s.analysis.Find(c.Name)
	if err != nil {
		return nil, err
	}
	commit, _ := c.arrival(ctx, s.analysis.Options().DefaultBranch)
	return s.correctionsWhere(func(e analyzer.Event) bool {
		isSpelled := len(c.Revision) >= minIDLength && strings.HasPrefix(e.Commit, c.Revision)
		return e.Kind == analyzer.EventCommitClaim && e.Test == test && (e.Commit == commit.ID || isSpelled)
	}), nil
}

// arrival returns the commit with which the fix reached the default branch.
func (c Claim) arrival(ctx context.Context, defaultBranch string) (checkout.Commit, error) {
	named, known := c.Checkout.Commit(ctx, c.Revision)
	if !known {
		return checkout.Commit{}, fmt.Errorf("there is no commit %s here; run this in a clone of the repository, after `git fetch`",
			words.Code(c.Revision))
	}
	commit, arrived := c.Checkout.Commit(ctx, c.Checkout.Arrival(ctx, named.ID, defaultBranch))
	if !arrived {
		return checkout.Commit{}, fmt.Errorf("commit %s is not on %s; push it or run `git fetch`, and after a squash or a rebase give the commit that the branch has",
			words.Code(words.Commit(named.ID)), words.Code(defaultBranch))
	}
	if commit.Parent == "" {
		return checkout.Commit{}, fmt.Errorf("commit %s has no parent here to compare with; if the clone is shallow, run `git fetch --unshallow`",
			words.Code(words.Commit(commit.ID)))
	}
	return commit, nil
}
