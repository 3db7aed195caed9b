package bisect

import (
	"cmp"
	"slices"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/lab/trials"
	"github.com/flakeodds/flakeodds/internal/runner"
	"github.com/flakeodds/flakeodds/internal/stats"
)

// A Result is what a search has learnt.
type Result struct {
	Conclusion Conclusion
	// Leaders is the likeliest culprit, or the commits that skips keep the search from telling apart.
	// It is empty if no change at all is likeliest.
	Leaders []Commit
	// Probability is the probability that the culprit is among the leaders.
	Probability float64
	// Before counts the trials of the commits that lack the leaders, and After counts those of the commits that have them.
	Before, After Count
	// Failure is the message of a failure on the oldest commit that failed from the leaders on.
	Failure string
	// Candidates are the likeliest commits, with the likeliest first.
	Candidates []Candidate
	Good, Bad  Candidate
	Skipped    []Skip
	// Commits is the size of the range, and Tried is how many commits had a trial.
	Commits, Tried int
	Trials         int
	UsesHistory    bool
	// Provoked is nil unless the trials were made under a recipe.
	Provoked *Provoked
	Method   trials.Method
}

// A Count is some trials, and the failures among them.
type Count struct {
	Failed int `json:"failed"`
	Trials int `json:"trials"`
}

func countOf(c stats.Count) Count { return Count{Failed: int(c.Failed), Trials: int(c.Trials)} }

func (c Count) fraction() analyzer.Fraction { return analyzer.Wilson(c.Failed, c.Trials, certainty) }

// A Candidate is a commit, with its own trials and the probability that it is the culprit.
type Candidate struct {
	Commit
	Probability float64 `json:"probability"`
	Count
}

// A Skip is a commit on which the test could not run.
type Skip struct {
	Commit
	Why string `json:"why"`
}

func (s *session) result(interrupted bool) Result {
	const maxCandidates = 10
	leaders, probability := s.search.Leader()
	before, after := s.search.Split(leaders[0])
	r := Result{
		Conclusion:  s.search.Conclusion(),
		Before:      countOf(before),
		After:       countOf(after),
		Candidates:  s.likeliest(maxCandidates),
		Good:        s.candidate(0),
		Bad:         s.candidate(s.search.bad),
		Skipped:     s.skipped,
		Commits:     len(s.commits) - 1,
		Trials:      s.made,
		UsesHistory: s.usesHistory,
		Provoked:    s.provoked(leaders[0]),
		Method:      s.series.Method(nil, interrupted),
	}
	if leaders[0] != 0 {
		r.Probability = probability
		for _, leader := range leaders {
			r.Leaders = append(r.Leaders, s.commits[leader])
		}
	}

	for commit := range s.commits {
		if s.search.Trials(commit).Trials > 0 {
			r.Tried++
		}
		if commit >= leaders[0] {
			r.Failure = cmp.Or(r.Failure, s.failures[commit])
		}
	}
	if s.test != nil {
		bad := slices.IndexFunc(s.builds, func(b *build) bool { return b.commit == s.search.bad })
		s.test.Describe(&r.Method, s.builds[bad].checkout, runner.ReachTest)
	}
	return r
}

func (s *session) candidate(commit int) Candidate {
	return Candidate{Commit: s.commits[commit], Probability: s.search.Probability(commit), Count: countOf(s.search.Trials(commit))}
}

// likeliest returns the leading candidates. After the first, it leaves out those that are all but ruled out.
func (s *session) likeliest(limit int) []Candidate {
	const minShare = 0.01
	var all []Candidate
	for commit := 1; commit < len(s.commits); commit++ {
		all = append(all, s.candidate(commit))
	}
	slices.SortStableFunc(all, func(a, b Candidate) int { return cmp.Compare(b.Probability, a.Probability) })

	floor := minShare * all[0].Probability
	return slices.DeleteFunc(all[:min(len(all), limit)], func(c Candidate) bool { return c.Probability < floor })
}
