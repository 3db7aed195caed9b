package issues

import (
	"cmp"
	"slices"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/incident"
)

// A rare flake needs months of passes to go quiet, and one that retries absorb may never be fixed.
// Their issues must not keep out a flake that turns jobs red today.

// minRedJobs is how many jobs a flake must have turned red, to take the place of one that still fails but has turned none red.
const minRedJobs = 3

// makeRoom reports whether a problem's issue may be opened. At the limit, it shelves another issue for that if one can be spared.
func (p *planner) makeRoom(problem incident.Problem) bool {
	open := p.known.count(func(i *Issue) bool { return i.State.isOpen() })
	if open != p.Limits.Open {
		return open < p.Limits.Open
	}

	spare := p.cheapest(p.isIdle)
	if spare == nil && problem.RedJobs >= minRedJobs {
		spare = p.cheapest(p.isHarmless)
	}
	if spare == nil {
		return false
	}
	p.do(spare.Number, Action{Verb: Close, State: Shelved})
	return true
}

// cheapest returns the open issue that cost least among those that meet a condition and that nobody wants open, or nil.
func (p *planner) cheapest(is func(*Issue) bool) *Issue {
	candidates := slices.DeleteFunc(p.known.all(), func(i *Issue) bool { return i.State != Open || !is(i) || p.isWanted(i) })
	if len(candidates) == 0 {
		return nil
	}
	return slices.MinFunc(candidates, func(a, b *Issue) int {
		first, second := p.problemOf(a), p.problemOf(b)
		return cmp.Or(first.RedJobs-second.RedJobs, len(first.Jobs)-len(second.Jobs))
	})
}

func (p *planner) isIdle(issue *Issue) bool {
	return !p.hasFailedSince(p.now().Add(-incident.DormantAfter(p.Analysis.Options())), issue)
}

// isHarmless reports whether an issue's tests have turned no job of the default branch red.
func (p *planner) isHarmless(issue *Issue) bool {
	return !p.hasFailedJob(issue, func(job analyzer.FailedJob) bool { return job.Red && job.OnMain })
}

// isWanted reports whether a person has reopened an issue or is fixing it, or whether it is all that reminds anyone of a test.
func (p *planner) isWanted(issue *Issue) bool {
	isBeingFixed := func(c analyzer.Claim) bool { return c.Merge == "" && slices.Contains(issue.Tests, c.Test) }
	isSetAside := func(s Standing) bool { return s.Hidden != "" || p.quarantined[s.Test] }
	return issue.WasKept || slices.ContainsFunc(p.claims, isBeingFixed) || slices.ContainsFunc(p.standingsOf(issue), isSetAside)
}
