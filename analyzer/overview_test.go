package analyzer_test

import (
	"testing"
	"time"

	"github.com/flakeodds/flakeodds/analyzer"
)

func TestRetryBudgetAllowsForRetriesThatFail(t *testing.T) {
	equal(t, "retries, at the interval's top of 15%", red("F").analysis().Plan(flush.TestID).Retries, 2)
	plan := red("FFP").analysis().Plan(flush.TestID)
	equal(t, "retries, when half of them fail", plan.Retries, 5)
	near(t, "what three leave", plan.Leaves(3), 0.1494/8, 4)

	chances := red("FFP").analysis().Overview().RedWithRetries
	near(t, "the suite with none", chances[0], 0.1, 9)
	near(t, "the suite with two", chances[2], 0.025, 9)
}

func TestRetriesAloneSizeTheBudgetAndNothingElse(t *testing.T) {
	s := red("F")
	before := s.summary().Fraction
	for _, b := range s.Batches {
		for i := range b.Failures {
			b.Failures[i].FailedAlone = 1
			b.Failures[i].PassedAlone = 1
		}
	}
	equal(t, "retries, when half of them fail", s.analysis().Plan(flush.TestID).Retries, 5)
	equal(t, "the fraction", s.summary().Fraction, before)
	equal(t, "passes needed", s.analysis().Plan(flush.TestID).PassesNeeded, red("F").analysis().Plan(flush.TestID).PassesNeeded)
}

func TestOverview(t *testing.T) {
	s := newStory()
	for range 100 {
		s.trial("P", "", 0, nil, result(named("TestRetried"), "FP", "", 0))
	}
	s.days(40)
	for i := range 100 {
		s.trial(failsIf(i%4 == 0), "boom", 0, nil)
	}
	o := s.analysis().Overview()
	equal(t, "red commits", [2]int{o.Red.Failed, o.Red.Trials}, [2]int{25, 200})
	equal(t, "trend", o.Trend, analyzer.TrendRising)
	equal(t, "the costliest", o.Flakes[0].Summary.Test, flush)
	equal(t, "what a retried flake costs", o.Flakes[1].Summary.Course.RedCommits, 0)

	s.pull("a", times(30, "P")).claim().merge().main("P")
	s.Events = append(s.Events, s.analysis().Conclusions()...)
	o = s.analysis().Overview()
	equal(t, "red commits, after the fix", o.Red.Failed, 25)
	equal(t, "lifecycle", o.Lifecycle, analyzer.Lifecycle{
		Tests: 2, Flaky: 1, TrialsToSee: 5, MostTrialsToSee: 5, TimeToFix: 100 * time.Hour, Fixes: 1, Held: 1,
	})
}
