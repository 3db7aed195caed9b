package decide

import (
	"slices"

	"github.com/flakeodds/flakeodds/analyzer"
)

// mergedClaims returns the merged claims that a default-branch run still follows,
// and those among them that have news: this step settled them, or their test failed on this commit.
func (f Facts) mergedClaims(review analyzer.Review) (followed, news []analyzer.Claim) {
	merged := slices.DeleteFunc(f.Ledger.Claims(), func(claim analyzer.Claim) bool { return claim.Merge == "" })
	newestMerge := map[analyzer.TestID]string{}
	for _, claim := range merged {
		newestMerge[claim.Test] = claim.Merge
	}
	failed := map[analyzer.TestID]bool{}
	for _, finding := range review.Findings {
		failed[finding.Summary.Test.TestID] = true
	}

	for _, claim := range merged {
		justSettled, refuted := f.settlement(claim)
		// A failure speaks only of the test's newest fix, and is no news once that is refuted.
		failedAgain := failed[claim.Test] && newestMerge[claim.Test] == claim.Merge && !refuted
		hasNews := justSettled || failedAgain
		if hasNews {
			news = append(news, claim)
		}
		if hasNews || claim.Open() {
			followed = append(followed, claim)
		}
	}
	return followed, news
}

// settlement reports whether this step proved or refuted a claim, and whether any step has refuted it.
func (f Facts) settlement(claim analyzer.Claim) (justSettled, refuted bool) {
	now := f.Analysis.Options().Now
	for _, event := range f.Ledger.Events {
		settles := event.Kind == analyzer.EventProven || event.Kind == analyzer.EventRefuted
		if !settles || !claim.Concerns(event) {
			continue
		}
		justSettled = justSettled || event.Time.Equal(now)
		refuted = refuted || event.Kind == analyzer.EventRefuted
	}
	return justSettled, refuted
}

// judgeMerged judges all the claims of a merged pull request.
func (f Facts) judgeMerged(pr int, head string) Judgement {
	own := slices.DeleteFunc(f.Ledger.Claims(), func(claim analyzer.Claim) bool { return claim.PR != pr })
	j := Judgement{PR: pr, Commit: head, Verdicts: f.judgeAll(own), Review: f.Analysis.Review(pr, head)}
	// The failures from before the merge are not news.
	j.Review.Findings = nil
	return j
}
