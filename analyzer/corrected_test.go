package analyzer_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/flakeodds/flakeodds/analyzer"
)

var flushAll = named("TestFlushAll")

// correct stores a correction that must not be refused.
func (s *story) correct(t *testing.T, correction func(*analyzer.Ledger) (analyzer.Event, error)) {
	t.Helper()
	e, err := correction(s.Corrected())
	if err != nil {
		t.Fatal(err)
	}
	s.Events = append(s.Events, e)
}

func (s *story) rename(t *testing.T, old, renamed *analyzer.Test) {
	t.Helper()
	s.correct(t, func(l *analyzer.Ledger) (analyzer.Event, error) {
		return l.Rename(old.TestID, renamed.TestID, "", s.Now)
	})
}

func (s *story) forgetRun(t *testing.T, run string) {
	t.Helper()
	s.correct(t, func(l *analyzer.Ledger) (analyzer.Event, error) { return l.ForgetRun(run, "", s.Now) })
}

func (s *story) forgetTest(t *testing.T, test *analyzer.Test) {
	t.Helper()
	s.correct(t, func(l *analyzer.Ledger) (analyzer.Event, error) { return l.ForgetTest(test.TestID, "", s.Now) })
}

// undo takes back the correction with that index among those in force.
func (s *story) undo(index int) {
	l := s.Corrected()
	s.Events = append(s.Events, l.Undo(l.Corrections()[index], "", s.Now))
}

// readDiffs stores what the Action would find in the diffs of the claims.
func (s *story) readDiffs(edits ...analyzer.Edit) {
	l := s.Corrected()
	known := len(l.Events)
	for _, c := range l.Claims() {
		l.NoteEdits(c, edits, s.Now)
	}
	if l != &s.Ledger {
		s.Events = append(s.Events, l.Events[known:]...)
	}
}

func (s *story) corrected() *analyzer.Analysis { return analyzer.New(s.Corrected(), s.Options) }

// conclude stores what a run would, and returns the kinds of those events.
func (s *story) conclude() string {
	var kinds []string
	for _, e := range s.corrected().Conclusions() {
		// The history gives a fact that is found again an ID of its own.
		e.ID += s.Now.String()
		s.Events = append(s.Events, e)
		kinds = append(kinds, string(e.Kind))
	}
	return strings.Join(kinds, " ")
}

// mainAs adds a commit for each word, on which each of the tests has those outcomes.
func (s *story) mainAs(batches string, tests ...*analyzer.Test) *story {
	for trials := range strings.FieldsSeq(batches) {
		l := s.commit()
		l.OnDefault = true
		l.Run = s.tip()
		var results []analyzer.Result
		for _, test := range tests {
			results = append(results, result(test, trials, "timed out", 1))
		}
		s.Add(l, results)
	}
	return s
}

func (s *story) total(test *analyzer.Test) analyzer.Tally {
	l := s.Corrected()
	var sum analyzer.Tally
	if number, ok := l.Lookup(test.TestID); ok {
		for i := range l.Batches {
			sum = sum.Plus(l.Batches[i].Tally(number))
		}
	}
	return sum
}

func TestRenameJoinsTrialsQuarantineAndClaim(t *testing.T) {
	s := failed24Of200().quarantineFlush().claim().merge().mainAs(times(30, "P"), flushAll)
	claim := analyzer.Claim{Test: flushAll.TestID, PR: 1}
	equal(t, "before the rename", s.verdict().Outcome, analyzer.NotRun)

	s.rename(t, flush, flushAll)
	s.readDiffs()
	equal(t, "verdict", s.corrected().Judge(claim).Outcome, analyzer.Fixed)
	equal(t, "quarantine", s.corrected().Quarantined()[0].Test, flushAll.TestID)
	found, _ := s.corrected().Find("TestFlush")
	equal(t, "the old name", found, flushAll.TestID)
	equal(t, "the stored ledger", s.verdict().Outcome, analyzer.NotRun)
	equal(t, "conclusions", s.conclude(), "proven release")
	equal(t, "conclusions again", s.conclude(), "")

	// The proof rested on the old name's baseline.
	s.undo(0)
	equal(t, "trials", s.total(flushAll), tallyOf(strings.Repeat("P", 30)))
	equal(t, "status", s.corrected().Explain(flushAll.TestID).Summary.Status, analyzer.StatusSteady)
	equal(t, "the claim is open", s.Corrected().Claims()[0].Open(), true)
}

func TestRenamedConclusionIsNotDrawnAgain(t *testing.T) {
	s := failed24Of200().claim().merge().main(times(30, "P") + "F P")
	equal(t, "conclusions", s.conclude(), "proven refuted")
	s.mainAs("P", flushAll).rename(t, flush, flushAll)
	equal(t, "conclusions after the rename", s.conclude(), "")
}

func TestRenamedClaimWaitsForItsDiff(t *testing.T) {
	claim := analyzer.Claim{Test: flushAll.TestID, PR: 1}
	renamed := func() *story {
		// So many passes would also make it go quiet.
		s := failed24Of200().claim().merge().mainAs(times(150, "P"), flushAll)
		s.readDiffs(analyzer.Edit{Kind: analyzer.EditRemovesAssertion})
		s.rename(t, flush, flushAll)
		return s
	}

	s := renamed()
	v := s.corrected().Judge(claim)
	equal(t, "verdict", v.Outcome, analyzer.Unproven)
	equal(t, "caveat", v.HasCaveat(analyzer.CaveatUnreadDiff), true)
	equal(t, "conclusions", s.conclude(), "")
	s.readDiffs()
	events := len(s.Events)
	s.readDiffs()
	equal(t, "events after a second reading", len(s.Events), events)
	equal(t, "conclusions after a clean diff", s.conclude(), "proven")

	s.mainAs("P", named("TestDrain")).rename(t, flushAll, named("TestDrain"))
	equal(t, "a claim that was proven before", s.corrected().Judge(analyzer.Claim{Test: named("TestDrain").TestID, PR: 1}).Outcome, analyzer.Fixed)

	s = renamed()
	s.readDiffs(analyzer.Edit{Kind: analyzer.EditMasks})
	equal(t, "masked", s.corrected().Judge(claim).Masked, true)
	equal(t, "conclusions after a retry", s.conclude(), "")
}

func TestTestsThatRunByTurnsStayApart(t *testing.T) {
	s := newStory().mainAs("F", flush).mainAs("P", flushAll).mainAs("F", flush).mainAs("P", flushAll)
	if _, err := s.Rename(flush.TestID, flushAll.TestID, "", s.Now); err != nil {
		t.Errorf("a rename that was reverted and made again: %v", err)
	}
	if _, err := s.mainAs("F", flush).Rename(flush.TestID, flushAll.TestID, "", s.Now); err == nil {
		t.Error("the tests of two workflows were joined")
	}
}

func TestSubtestKeepsItsOwnRenameWhenItsParentFollows(t *testing.T) {
	old, renamed := named("TestFlush/empty"), named("TestFlushAll/none")
	s := newStory().mainAs("F", flush, old).mainAs("P", flushAll, renamed)
	s.rename(t, old, renamed)
	s.rename(t, flush, flushAll)
	equal(t, "its name", s.Corrected().CurrentName(old.TestID), renamed.TestID)
}

func TestForgettingASubtestKeepsItsSiblingsFailureInTheParent(t *testing.T) {
	s := newStory().mainAs("F", flush, named("TestFlush/empty"), named("TestFlush/full"))
	s.forgetTest(t, named("TestFlush/empty"))
	equal(t, "the parent", s.total(flush), tallyOf("F"))
}

// The failures behind a refutation may have been dropped, so it could not be found again.
func TestUndoingAForgetKeepsRefutations(t *testing.T) {
	s := failed24Of200().mainAs("P", flush)
	s.forgetRun(t, s.tip())
	equal(t, "conclusions", s.claim().merge().main("F P").conclude(), "refuted")
	s.undo(0)
	equal(t, "the claim is open", s.Corrected().Claims()[0].Open(), false)
}

func TestMarkerThatIsFoundLaterIsKept(t *testing.T) {
	s := failed24Of200().main("P")
	claim := s.claimAt("c201", 0, "")
	s.readDiffs(analyzer.Edit{Kind: analyzer.EditWaitsLonger})
	s.readDiffs(analyzer.Edit{Kind: analyzer.EditMasks})
	equal(t, "masked", s.corrected().Judge(claim).Masked, true)
	equal(t, "the events share an id", s.Events[1].ID == s.Events[2].ID, false)
}

// By default jest-junit gives a top-level test a name that starts with a space, and repeats that as its class.
func TestRenameOfAJestTest(t *testing.T) {
	jest := func(name, scope string) *analyzer.Test {
		return &analyzer.Test{TestID: analyzer.TestID{Class: name, Name: name, Scope: scope}}
	}
	old, renamed := jest(" renders ok", ""), jest(" renders okay", "")
	s := newStory().mainAs(spread(10, 50, "F")+"P", old, jest(" renders ok", "packages/api"))
	s.Add(s.head(1, "a"), []analyzer.Result{result(renamed, "F", "timed out", 1)})
	equal(t, "reading", s.analysis().Review(1, "a").Findings[0].Reading, analyzer.ReadingRenamed)
	found, _ := s.analysis().Find(old.String())
	equal(t, "the test with that id", found, old.TestID)
}

func TestChainsAndCyclesOfRenames(t *testing.T) {
	a, b, c := named("TestA"), named("TestB"), named("TestC")
	s := newStory().mainAs("F", a).mainAs("P", b).mainAs("S", c)
	s.rename(t, a, b)
	s.rename(t, b, c)
	equal(t, "a chain", s.total(c), tallyOf("FPS"))
	if _, err := s.Corrected().Rename(flush.TestID, a.TestID, "", s.Now); err == nil {
		t.Error("a test was renamed to a name that stands for another")
	}

	s.rename(t, c, a)
	equal(t, "a cycle", s.total(a), tallyOf("FPS"))
	equal(t, "the middle name", s.Corrected().CurrentName(b.TestID), a.TestID)
	equal(t, "the first name", s.Corrected().CurrentName(a.TestID), a.TestID)

	s.undo(1)
	equal(t, "without the middle link", [2]analyzer.Tally{s.total(a), s.total(b)}, [2]analyzer.Tally{tallyOf("S"), tallyOf("FP")})
}

func TestTestsThatRunSideBySideStayApart(t *testing.T) {
	s := newStory()
	shards := s.commit()
	s.Add(shards, []analyzer.Result{result(flush, "F", "", 1)})
	s.Add(shards, []analyzer.Result{result(flushAll, "P", "", 1)})
	if _, err := s.Rename(flush.TestID, flushAll.TestID, "", s.Now); err == nil {
		t.Error("two shards of one commit were joined")
	}

	// A new test takes the old name later.
	s = newStory().mainAs("F", flush).mainAs("P", flushAll)
	s.rename(t, flush, flushAll)
	s.mainAs("P", flush, flushAll).mainAs("S", flush)
	equal(t, "the renamed test", s.total(flushAll), tallyOf("FPP"))
	equal(t, "the new test", s.total(flush), tallyOf("PS"))
	equal(t, "its name", s.Corrected().CurrentName(flush.TestID), flush.TestID)
}

func TestRenameKeepsAClaimThatWasMovedByHand(t *testing.T) {
	s := failed24Of200().claim().mainAs("P", flushAll)
	s.Note(analyzer.EventClaim, analyzer.Claim{Test: flushAll.TestID, PR: 1}, s.Now)
	s.Note(analyzer.EventWithdraw, analyzer.Claim{Test: flush.TestID, PR: 1}, s.Now)
	s.rename(t, flush, flushAll)
	equal(t, "claims", len(s.Corrected().Claims()), 1)
}

func TestCorrectionsCoverGoSubtests(t *testing.T) {
	goTest := func(name string) *analyzer.Test {
		return &analyzer.Test{TestID: analyzer.TestID{Class: flush.Class, Name: name}, Dialect: flush.Dialect}
	}
	parent, subtest := goTest("TestDrain"), goTest("TestDrain/empty")
	s := newStory().mainAs("F P", flush, goTest("TestFlush/empty")).mainAs("P", parent, subtest)
	s.rename(t, flush, parent)
	equal(t, "the subtest", s.total(subtest), tallyOf("FPP"))
	s.forgetTest(t, subtest)
	equal(t, "its parent", s.total(parent), tallyOf("PP"))
}

func TestForgettingATestLeavesItsFuture(t *testing.T) {
	s := newStory().mainAs("F P F", flush, flushAll)
	s.forgetTest(t, flush)
	s.mainAs("P F", flush, flushAll)
	equal(t, "the test", s.total(flush), tallyOf("PF"))
	equal(t, "another test", s.total(flushAll), tallyOf("FPFPF"))
	s.undo(0)
	equal(t, "undone", s.total(flush), tallyOf("FPFPF"))
}

func TestForgettingVoidsTheProofThatRestedOnIt(t *testing.T) {
	s := failed24Of200().claim().merge().mainAs(times(26, "P"), flush)
	equal(t, "conclusions", s.conclude(), "proven")
	s.forgetRun(t, s.tip())
	equal(t, "status", s.corrected().Explain(flush.TestID).Summary.Status, analyzer.StatusFlaky)
	// An open claim has its old batches loaded.
	later := analyzer.Options{Now: s.Now.AddDate(2, 0, 0)}
	equal(t, "the baseline is loaded", later.Since(s.Events).Before(s.Batches[0].Time), true)
	equal(t, "conclusions after another pass", s.mainAs("P", flush).conclude(), "proven")
}

func TestForgottenRefutationIsToldAndComesBack(t *testing.T) {
	s := failed24Of200().claim().merge().mainAs("P F", flush)
	badRun := s.tip()
	equal(t, "conclusions", s.mainAs(times(30, "P"), flush).conclude(), "refuted")

	s.forgetRun(t, badRun)
	v := s.corrected().Judge(analyzer.Claim{Test: flush.TestID, PR: 1})
	equal(t, "verdict", v.Outcome, analyzer.Fixed)
	equal(t, "it tells of the failure", v.HasCaveat(analyzer.CaveatForgotten), true)
	equal(t, "conclusions without the run", s.days(1).conclude(), "proven")

	s.undo(0)
	equal(t, "conclusions with it again", s.days(1).conclude(), "refuted")
	equal(t, "status", s.corrected().Explain(flush.TestID).Summary.Status, analyzer.StatusFlaky)
}

func TestQuarantineLosesWhatOnlyAForgottenRunTaughtIt(t *testing.T) {
	s := newStory().mainAs(spread(10, 50, "F"), flush)
	bad := s.commit()
	bad.Run = "bad"
	s.Add(bad, []analyzer.Result{result(flush, "F", "disk full", 1)})
	s.mainAs("P", flush).quarantineFlush().forgetRun(t, "bad")
	equal(t, "signatures", strings.Join(s.Corrected().Events[0].Signatures, ","), "timed out")
}

// claimAt claims that a commit, which was made so many hours ago, fixed flush.
func (s *story) claimAt(commit string, hoursAgo int, via string) analyzer.Claim {
	c := analyzer.Claim{Test: flush.TestID, Merge: commit, MergeTime: s.Now.Add(-time.Duration(hoursAgo) * time.Hour), Via: via, AtCommit: true}
	s.Events = append(s.Events, s.ClaimCommit(c, "", s.Now))
	return c
}

func TestClaimAtAPastCommitCountsOnlyLaterPasses(t *testing.T) {
	s := failed24Of200().main(times(30, "P"))
	claim := s.claimAt("c201", 29, "")
	v := s.corrected().Judge(claim)
	equal(t, "verdict", v.Outcome, analyzer.Unproven)
	equal(t, "trials", [3]int{v.Before.Failed, v.Before.Trials, v.After.Trials}, [3]int{24, 200, 0})
	equal(t, "caveat", v.HasCaveat(analyzer.CaveatSeenPasses), true)

	equal(t, "one pass short", s.main(times(25, "P")).conclude(), "")
	equal(t, "conclusions", s.main("P").conclude(), "proven")
	equal(t, "it only went quiet", s.summary().IsQuiet(), false)
	equal(t, "the claim is open", s.Claims()[0].Open(), false)
	equal(t, "conclusions again", s.conclude(), "")

	s.undo(0)
	equal(t, "claims", len(s.Corrected().Claims()), 0)
	equal(t, "status", s.corrected().Explain(flush.TestID).Summary.Status, analyzer.StatusFlaky)
}

func TestClaimsAtTwoCommitsAreJudgedApart(t *testing.T) {
	s := failed24Of200().main("P")
	first := s.claimAt("c201", 0, "push")
	s.main("F P P")
	second := s.claimAt("c204", 0, "push")
	equal(t, "conclusions", s.main(times(30, "P")).conclude(), "proven refuted")
	equal(t, "the first", s.corrected().Judge(first).Outcome, analyzer.Refuted)
	equal(t, "the second", s.corrected().Judge(second).Outcome, analyzer.Fixed)
	equal(t, "open claims", slices.ContainsFunc(s.Claims(), analyzer.Claim.Open), false)
}

func TestGoingQuietSettlesNoClaimAtTheSameCommit(t *testing.T) {
	s := failed24Of200().main(times(150, "P"))
	claim := s.claimAt("c201", 149, "")
	equal(t, "conclusions", s.conclude(), "proven")
	equal(t, "it went quiet", s.summary().IsQuiet(), true)
	equal(t, "the claim is open", s.Claims()[0].Open(), true)
	equal(t, "verdict", s.corrected().Judge(claim).Outcome, analyzer.Unproven)
}

func TestReviewSuggestsARename(t *testing.T) {
	review := func(s *story, results ...analyzer.Result) analyzer.Review {
		s.Add(s.head(1, "a"), results)
		return s.analysis().Review(1, "a")
	}
	flaky := func() *story { return newStory().mainAs(spread(10, 50, "F")+"P", flush) }
	fails := result(flushAll, "F", "timed out", 1)

	r := review(flaky(), fails)
	equal(t, "the new name", r.Renames[0].To, flushAll.TestID)
	equal(t, "reading", r.Findings[0].Reading, analyzer.ReadingRenamed)
	equal(t, "it needs the author", r.Findings[0].NeedsAuthor(), false)

	equal(t, "another failure needs the author", review(flaky(), result(flushAll, "F", "wrong order", 1)).Findings[0].NeedsAuthor(), true)
	equal(t, "a test beside the old one", len(review(flaky(), fails, result(flush, "P", "", 1)).Renames), 0)
	equal(t, "a steady test", len(review(newStory().mainAs("P P", flush), fails).Renames), 0)

	merged := func() *story { return flaky().mainAs(times(25, "P"), flushAll) }
	equal(t, "a later change that it fails for", review(merged(), fails).Findings[0].Reading, analyzer.ReadingRenamed)
	equal(t, "a later change that it passes for", len(review(merged(), result(flushAll, "P", "", 1)).Renames), 0)
}

func TestGateKnowsARenamedTestByItsOldName(t *testing.T) {
	s := newStory().mainAs(spread(10, 50, "F")+"P", flush).quarantineFlush().mainAs("P", flushAll)
	s.rename(t, flush, flushAll)
	job := analyzer.Job{Outcome: "failure", Batches: [][]analyzer.Result{{result(flush, "F", "timed out", 1)}}}
	equal(t, "the gate is open", s.corrected().Gate(job).Open(), true)
}
