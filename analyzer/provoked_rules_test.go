package analyzer_test

import (
	"reflect"
	"strconv"
	"testing"

	"github.com/flakeodds/flakeodds/analyzer"
)

func delayed(reservation string) *analyzer.Provocation {
	return &analyzer.Provocation{Cause: "timing", Where: []string{"cache.go:254"}, DelayMs: 1, Reservation: reservation}
}

// provoke adds a provoked pair to a run of the claim's pull request. Each side is one batch, and fails in the words "timed out".
func (s *story) provoke(l analyzer.Labels, p *analyzer.Provocation, base, head string) *story {
	l.Pair = "pair " + strconv.Itoa(len(s.Batches))
	l.Provoked = true
	l.Provocation = p
	l.Side = analyzer.SideBase
	s.Add(l, []analyzer.Result{result(flush, base, "timed out", 0)})
	if head != "" {
		l.Side = analyzer.SideHead
		s.Add(l, []analyzer.Result{result(flush, head, "timed out", 0)})
	}
	return s
}

// proveOn adds a proof in which the cause is removed.
func (s *story) proveOn(head string) *story {
	return s.provoke(s.head(1, head), delayed(""), "FFFFF", "PPPPP")
}

// reserve adds a proof of the commit "a" with a reservation, whose head holds one skip in place of its passes.
func (s *story) reserve(reservation string) *story {
	return s.provoke(s.head(1, "a"), delayed(reservation), "FFFFF", "S")
}

func failedOnce() *story { return failedOnceWith("timed out") }

func failedOnceWith(message string) *story {
	return newStory().main(times(250, "P")).trial("F", message, 0, nil).main(times(20, "P"))
}

func TestAProvokedProofStandsApartFromTheOrdinaryTrials(t *testing.T) {
	s := failed24Of200().pull("a", "P").proveOn("a")
	s.MaxRate = 0.01
	v := s.verdict()
	equal(t, "outcome", v.Outcome, analyzer.Fixed)
	equal(t, "cause", v.Provoked && v.Provocation.Cause == "timing", true)
	equal(t, "counts", [3]int{v.Before.Failed, v.Before.Trials, v.After.Trials}, [3]int{5, 5, 5})
	equal(t, "numbers of passes", v.PassesNeeded+v.PassesMissing+v.TextbookPasses, 0)
	equal(t, "remaining rate", v.RemainingRate, 1)
	equal(t, "caveats", codes(v), analyzer.CaveatMaxRate)

	short := failed24Of200().pull("a", times(20, "P")).provoke(s.head(1, "a"), delayed(""), "FFFFF", "P").verdict()
	equal(t, "two halves of a proof", short.Outcome, analyzer.Unproven)
	equal(t, "their baseline", short.Before.Trials, 200)
}

func TestAReservedProofLeavesTheClaimUnproven(t *testing.T) {
	histories := map[string]func() *story{"no history": newStory, "one failure": failedOnce, "a rate": failed24Of200}
	for name, history := range histories {
		for _, reservation := range []string{"margin-widened", "site-gone", "search-unfinished", "other-failure"} {
			for _, head := range []string{"", "S", "PPPPP"} {
				s := history()
				v := s.provoke(s.head(1, "a"), delayed(reservation), "FFFFF", head).verdict()
				what := name + ", " + reservation + ", head " + head
				equal(t, what, v.Outcome, analyzer.Unproven)
				equal(t, what+": caveats", codes(v), reservation)
				equal(t, what+": passes asked for", v.PassesMissing > 0, name == "a rate")
			}
		}
	}

	later := failedOnce().reserve("from-a-later-release").verdict()
	equal(t, "an unknown reservation", codes(later), analyzer.CaveatSearchUnfinished)

	samples := analyzer.Samples{Before: count(5, 5), After: count(0, 5), Paired: true, Provocation: delayed("site-gone")}
	equal(t, "a reservation without a history", compare(samples).Outcome, analyzer.Unproven)
}

func TestOrdinaryPassesStillProveAWiderMargin(t *testing.T) {
	v := failed24Of200().reserve("margin-widened").pull("a", times(26, "P")).verdict()
	equal(t, "outcome", v.Outcome, analyzer.Fixed)
	equal(t, "it rests on provoked trials", v.Provoked, false)
	equal(t, "caveats", codes(v), "margin-widened")
}

func TestAWiderMarginOverrulesACleanProofOfTheSameCommit(t *testing.T) {
	equal(t, "clean last", failedOnce().reserve("margin-widened").proveOn("a").verdict().Outcome, analyzer.Unproven)
	equal(t, "clean first", failedOnce().proveOn("a").reserve("margin-widened").verdict().Outcome, analyzer.Unproven)

	finished := failedOnce().reserve("search-unfinished").proveOn("a").verdict()
	equal(t, "a proof that finished the second time", finished.Outcome, analyzer.Fixed)
	equal(t, "its caveats", codes(finished), "")
}

func TestAProvokedProofHoldsForOneCommit(t *testing.T) {
	pushed := failedOnce().proveOn("a").pull("b", "P").verdict()
	equal(t, "outcome after a push", pushed.Outcome, analyzer.NoBaseline)
	equal(t, "its caveats", codes(pushed), "earlier-proof one-failure")

	s := failedOnce().reserve("margin-widened").pull("b", "P")
	equal(t, "caveats after a push", codes(s.verdict()), "margin-widened one-failure")
	equal(t, "outcome of the better fix", s.proveOn("b").verdict().Outcome, analyzer.Fixed)
	equal(t, "its caveats", codes(s.verdict()), "")
	equal(t, "caveats after a further push", codes(s.pull("c", "P").verdict()), "earlier-proof one-failure")
}

func TestAProvokedFailureRefutes(t *testing.T) {
	s := failed24Of200().pull("a", times(30, "P")).proveOn("a")
	v := s.provoke(s.head(1, "a"), delayed(""), "F", "F").verdict()
	equal(t, "outcome", v.Outcome, analyzer.Refuted)
	equal(t, "it rests on provoked trials", v.Provoked, true)

	equal(t, "the next push's bar", s.pull("b", "P").verdict().HasCaveat(analyzer.CaveatRepeatedClaim), true)

	ordinary := failed24Of200().proveOn("a").pull("a", "F").verdict()
	equal(t, "an ordinary failure", ordinary.Outcome, analyzer.Refuted)
	equal(t, "its trials", ordinary.After.Trials, 1)
}

func TestAProvokedProofDoesNotMakeUpForASkip(t *testing.T) {
	equal(t, "outcome", failed24Of200().proveOn("a").pull("a", "S").verdict().Outcome, analyzer.NotRun)
}

func TestAProvokedFailureMustBeLikeThoseOnRecord(t *testing.T) {
	unseen := delayed("")
	unseen.Unseen = true
	judge := func(s *story) analyzer.Verdict { return s.provoke(s.head(1, "a"), unseen, "FFFFF", "PPPPP").verdict() }

	equal(t, "with none on record", codes(judge(newStory().main("P P"))), "unseen-failure")
	equal(t, "with the same on record", codes(judge(failedOnce())), "")
	unlike := judge(failedOnceWith("connection refused"))
	equal(t, "with another on record", unlike.Outcome, analyzer.Unproven)
	equal(t, "its caveats", codes(unlike), "other-failure")
}

func TestAProvokedProofAfterTheMerge(t *testing.T) {
	s := failedOnce().proveOn("a").claim().merge().main("P")
	summary := s.summary()
	equal(t, "status", summary.Status, analyzer.StatusFixed)
	equal(t, "the failures that it ended", summary.Course.Fix.Before, analyzer.Tally{Passed: 270, Failed: 1})
	equal(t, "a later failure is a recurrence", s.main("F P").verdict().Recurrence, true)

	widened := failedOnce().reserve("margin-widened").claim().merge().main("P")
	equal(t, "outcome of a wider margin", widened.verdict().Outcome, analyzer.Unproven)
	equal(t, "its status", widened.summary().Status, analyzer.StatusSuspect)
	equal(t, "it lapses", widened.days(100).main("P").countConclusions(analyzer.EventWithdraw), 1)
}

func TestAForksProvokedProofNeedsAFailureOnRecord(t *testing.T) {
	fromFork := func(s *story) *story {
		l := s.head(1, "a")
		l.Fork = true
		return s.provoke(l, delayed(""), "FFFFF", "PPPPP").claim()
	}
	s := fromFork(failedOnce())
	equal(t, "outcome", s.verdict().Outcome, analyzer.Fixed)
	equal(t, "caveats", codes(s.verdict()), "fork")
	equal(t, "outcome after the merge", s.merge().main("P").verdict().Outcome, analyzer.NoBaseline)

	unknown := fromFork(newStory().main("P P")).verdict()
	equal(t, "outcome for a test that never failed", unknown.Outcome, analyzer.NoBaseline)
	equal(t, "its caveats", codes(unknown), "fork")
}

func TestProvokedTrialsWithoutAPairCountForNothing(t *testing.T) {
	s := red("F").pull("a", "P").quarantine()
	explained := s.analysis().Explain(flush.TestID)
	verdict := s.verdict()

	onMain := s.Batches[199].Labels
	for _, l := range []analyzer.Labels{onMain, s.Batches[200].Labels} {
		l.Provoked = true
		s.Add(l, []analyzer.Result{result(flush, "FFFFFFFFPP", "delayed", 0)})
	}
	equal(t, "the explanation is the same", reflect.DeepEqual(s.analysis().Explain(flush.TestID), explained), true)
	equal(t, "the verdict is the same", reflect.DeepEqual(s.verdict(), verdict), true)
	equal(t, "trials in a snapshot", analyzer.Snapshot(&s.Ledger, s.Options).Tests[0].Tally.Trials(), 201)

	review := s.analysis().Review(1, "a")
	equal(t, "findings", len(review.Findings), 0)
	equal(t, "tests that failed provoked", len(review.FailedProvoked), 1)

	gate := func(message string) bool {
		job := analyzer.Job{PR: 1, Commit: "a", Batches: [][]analyzer.Result{{result(flush, "F", message, 0)}}}
		return s.analysis().Gate(job).Open()
	}
	equal(t, "the gate excuses the flake", gate("timed out"), true)
	equal(t, "the gate excuses the provoked failure", gate("delayed"), false)
}

func TestReproducingIsAdvisedWherePassesAreOutOfReach(t *testing.T) {
	for name, c := range map[string]struct {
		history *story
		want    bool
	}{
		"one failure":             {failedOnce(), true},
		"a rare flake":            {newStory().main(spread(5, 1000, "F")), true},
		"a common flake":          {failed24Of200(), false},
		"a slow test":             {newStory().main(spread(10, 400, "F")).trial("P", "", 60_000, nil), true},
		"a quick test":            {newStory().main(spread(10, 400, "F")).trial("P", "", 10, nil), false},
		"a slow and common flake": {failed24Of200().trial("P", "", 60_000, nil), false},
	} {
		equal(t, name+": plan", c.history.analysis().Plan(flush.TestID).OutOfReach, c.want)
		equal(t, name+": verdict", c.history.pull("a", "P").verdict().OutOfReach, c.want)
	}

	mayBeRare := func(s *story) bool { return s.analysis().Review(1, "a").Findings[0].MayBeRareFlake() }
	equal(t, "a first failure", mayBeRare(newStory().main(times(50, "P")).pull("a", "F")), true)
	equal(t, "a failure of every try", mayBeRare(newStory().main(times(50, "P")).pull("a", "FFF")), false)
	equal(t, "a known flake", mayBeRare(failed24Of200().pull("a", "F")), false)
}
