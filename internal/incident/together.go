package incident

import (
	"cmp"
	"maps"
	"slices"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/stats"
)

const (
	// minOverlap is the share of the jobs in which either test failed that must have failed both.
	minOverlap = 0.75
	// Frequent flakes often meet by chance, so tests are joined only if that chance is low.
	// Less is asked of tests that also share their class or their failure.
	maxChance        = 0.001
	maxChanceIfAlike = 0.05
)

// failingTogether parts tests into those that fail in nearly the same jobs. Each test is compared only with the first
// of a part, so that a chain of loose likenesses cannot join unrelated tests.
func failingTogether(tests []analyzer.Summary) [][]analyzer.Summary {
	slices.SortFunc(tests, func(a, b analyzer.Summary) int {
		return cmp.Or(len(a.Course.FailedJobs)-len(b.Course.FailedJobs), a.Test.Compare(b.Test.TestID))
	})

	var parts [][]analyzer.Summary
	partsFailedIn := map[*analyzer.Labels][]int{}
	for _, test := range tests {
		sharedJobs := map[int]int{}
		for _, job := range test.Course.FailedJobs {
			for _, part := range partsFailedIn[job.Labels] {
				sharedJobs[part]++
			}
		}
		if at := firstMatch(parts, test, sharedJobs); at >= 0 {
			parts[at] = append(parts[at], test)
			continue
		}

		for _, job := range test.Course.FailedJobs {
			partsFailedIn[job.Labels] = append(partsFailedIn[job.Labels], len(parts))
		}
		parts = append(parts, []analyzer.Summary{test})
	}
	return parts
}

func firstMatch(parts [][]analyzer.Summary, test analyzer.Summary, sharedJobs map[int]int) int {
	for _, at := range slices.Sorted(maps.Keys(sharedJobs)) {
		if failTogether(parts[at][0], test, sharedJobs[at]) {
			return at
		}
	}
	return -1
}

// failTogether reports whether two tests, which both failed in so many jobs, are one problem.
func failTogether(a, b analyzer.Summary, shared int) bool {
	ofA := len(a.Course.FailedJobs)
	ofB := len(b.Course.FailedJobs)
	isBroken := a.Status == analyzer.StatusBroken
	if float64(shared) < minOverlap*float64(ofA+ofB-shared) || isBroken != (b.Status == analyzer.StatusBroken) {
		return false
	}

	isAlike := a.Test.Class != "" && a.Test.Class == b.Test.Class || sharedMessage([]analyzer.Summary{a, b}) != ""
	// Broken tests fail in every job, so their meeting there shows nothing by itself.
	if isBroken {
		return isAlike
	}
	jobs := max(min(jobsRun(a), jobsRun(b)), ofA+ofB-shared)
	chance := stats.Fisher(shared, ofA, ofB-shared, jobs-ofA)
	return chance <= maxChance || isAlike && chance <= maxChanceIfAlike
}

// jobsRun counts the jobs in a test's fraction.
func jobsRun(s analyzer.Summary) int {
	if !s.Kind.IsTest() {
		return s.Fraction.Trials
	}
	return s.Course.RedBatches.Trials
}
