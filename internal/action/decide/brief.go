package decide

import (
	"slices"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/github/claims"
)

// maxImpliedShown is how many claims that the author did not spell out may each be shown in full.
const maxImpliedShown = 3

// Brief splits the verdicts into those to show and those only to count. One issue's number can claim
// dozens of tests, and then the worst of them stands for all. An explicit claim is always shown.
func (j Judgement) Brief() (shown, folded []analyzer.Verdict) {
	implied := slices.DeleteFunc(slices.Clone(j.Verdicts), func(v analyzer.Verdict) bool { return claims.Explicit(v.Claim) })
	if len(implied) <= maxImpliedShown {
		return j.Verdicts, nil
	}
	worst := claims.Worst(implied)

	for _, verdict := range j.Verdicts {
		if claims.Explicit(verdict.Claim) || verdict.Claim == worst.Claim {
			shown = append(shown, verdict)
		} else {
			folded = append(folded, verdict)
		}
	}
	return shown, folded
}
