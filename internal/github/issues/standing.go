package issues

import (
	"cmp"
	"slices"
	"time"

	"github.com/flakeodds/flakeodds/analyzer"
)

// A Standing is how one of an issue's tests is doing.
type Standing struct {
	Test    analyzer.TestID
	Summary analyzer.Summary
	// Ended is empty for a test that still needs its issue.
	Ended Ended
}

// Ended says why a test needs its issue no longer.
type Ended string

// The ways in which a test's trouble ends.
const (
	ShownFixed Ended = "fixed"
	WentQuiet  Ended = "quiet"
	Steady     Ended = "steady"
	Vanished   Ended = "vanished" // It was deleted, renamed or forgotten.
)

// A test has vanished once the default branch has been tested without it for this long, and on this many commits.
const (
	vanishesAfter   = 14 * day
	vanishesCommits = 5
)

func (p *planner) standingOf(id analyzer.TestID) Standing {
	summary, isReported := p.summaries[id]
	s := Standing{Test: id, Summary: summary}
	switch {
	case summary.IsQuiet():
		s.Ended = WentQuiet
	case summary.Status == analyzer.StatusFixed:
		s.Ended = ShownFixed
	case summary.Status == analyzer.StatusSteady && summary.Tally.Passed > 0 && !p.hasVanished(id):
		s.Ended = Steady
	case p.quarantined[id]:
		// A test in quarantine may be left out of the runs, and still waits for its fix.
	case p.isListedOnlyOnFailure(id) && (!isReported || summary.Status == analyzer.StatusSteady):
		s.Ended = Steady
	case !isReported || p.hasVanished(id):
		s.Ended = Vanished
	}
	return s
}

func (p *planner) standingsOf(issue *Issue) []Standing {
	var standings []Standing
	for _, id := range issue.Tests {
		standings = append(standings, p.standingOf(id))
	}
	return standings
}

func (p *planner) isSettled(issue *Issue) bool {
	return !slices.ContainsFunc(issue.Tests, func(id analyzer.TestID) bool { return p.standingOf(id).Ended == "" })
}

// isListedOnlyOnFailure reports whether a test is a set-up or a build, whose absence from a report is a pass.
func (p *planner) isListedOnlyOnFailure(id analyzer.TestID) bool {
	number, isKnown := p.Ledger.Lookup(id)
	return isKnown && slices.Contains([]analyzer.Kind{analyzer.KindHook, analyzer.KindBuild}, p.Ledger.Tests()[number].Kind)
}

// hasVanished goes by the times of the jobs that lack the test, so that an idle repository loses none.
func (p *planner) hasVanished(id analyzer.TestID) bool {
	number, isKnown := p.Ledger.Lookup(id)
	if !isKnown || p.isListedOnlyOnFailure(id) {
		return false
	}

	commits := map[string]bool{}
	var lackedSince time.Time
	for _, b := range p.mainBatches {
		if b.Ran.Has(number) {
			break
		}
		commits[b.Commit] = true
		lackedSince = b.Time
	}
	return len(commits) >= vanishesCommits && p.mainBatches[0].Time.Sub(lackedSince) >= vanishesAfter
}

// mainBatchesOf returns the default branch's batches, newest first.
func mainBatchesOf(ledger *analyzer.Ledger, defaultBranch string) []*analyzer.Batch {
	var batches []*analyzer.Batch
	for i := range slices.Backward(ledger.Batches) {
		b := &ledger.Batches[i]
		if b.PR == 0 && !b.Fork && (b.OnDefault || b.Branch == defaultBranch) {
			batches = append(batches, b)
		}
	}
	slices.SortStableFunc(batches, func(a, b *analyzer.Batch) int { return b.Time.Compare(a.Time) })
	return batches
}

// mergeSlack is how far a fix's commit may be from an issue's closing, since a merge queue makes the commit before it tests it.
const mergeSlack = 6 * time.Hour

// fixAtClosing returns the worst verdict of the claims that were merged as someone closed the issue, or nil if none was.
func (p *planner) fixAtClosing(issue *Issue) *analyzer.Verdict {
	if issue.State != Dismissed && issue.State != Awaiting && issue.State != Refuted {
		return nil
	}
	var verdicts []analyzer.Verdict
	for _, claim := range p.claims {
		isAtClosing := claim.Merge != "" && claim.MergeTime.After(issue.Opened) && isWithin(mergeSlack, claim.MergeTime, issue.Closed)
		if isAtClosing && slices.Contains(issue.Tests, claim.Test) {
			verdicts = append(verdicts, p.Analysis.Judge(claim))
		}
	}
	if len(verdicts) == 0 {
		return nil
	}
	return new(slices.MinFunc(verdicts, func(a, b analyzer.Verdict) int {
		return cmp.Or(a.Outcome.Compare(b.Outcome), b.PassesMissing-a.PassesMissing)
	}))
}

// failsOnNewerCode reports whether a test failed on a commit of the default branch that was made after a time.
// A re-run of an older commit tells whoever closed the issue nothing new.
func failsOnNewerCode(test analyzer.Summary, after time.Time) bool {
	return slices.ContainsFunc(test.Course.FailedJobs, func(job analyzer.FailedJob) bool {
		return job.OnMain && job.Labels.CommitTime.After(after)
	})
}
