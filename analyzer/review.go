package analyzer

import (
	"cmp"
	"math"
	"slices"
)

// A Reading says what a test's failure on a change most likely means.
type Reading string

// The readings, those that need the author first.
const (
	ReadingNotATest   Reading = "not-a-test"  // a build or hook failure
	ReadingThisChange Reading = "this-change" // it has never failed before
	ReadingWorse      Reading = "worse"       // a known flake, but failing too often for its rate
	ReadingNoHistory  Reading = "no-history"  // it has not run on the default branch
	ReadingNewFlake   Reading = "new-flake"   // it passed and failed here, and is not known to flake
	ReadingRecurrence Reading = "recurrence"  // it was shown fixed, and this code has the fix
	ReadingUnclear    Reading = "unclear"     // it has failed before, but too seldom to tell why
	ReadingOldBase    Reading = "old-base"    // it was fixed after this change's base
	ReadingBroken     Reading = "broken"      // it fails on the default branch too
	ReadingKnownFlake Reading = "known-flake"
)

var readingOrder = []Reading{
	ReadingNotATest, ReadingThisChange, ReadingWorse, ReadingNoHistory, ReadingNewFlake,
	ReadingRecurrence, ReadingUnclear, ReadingOldBase, ReadingBroken, ReadingKnownFlake,
}

// A Review covers every job and attempt on record for one commit.
type Review struct {
	Totals       Tally
	Batches      int
	Findings     []Finding
	MassFailures []MassFailure
}

// A Finding is a test that failed on the commit under review.
type Finding struct {
	// Summary is the test's record without the change.
	Summary  Summary
	Here     Fraction
	Reading  Reading
	Likeness Likeness
	Failures []Sighting
}

// Review reads the failures on a pull request's head or, if pr is 0, on a commit.
func (a *Analysis) Review(pr int, head string) Review {
	here := func(s *slot) bool { return s.PR == pr && s.head() == head && s.Side != SideBase }
	elsewhere := func(s *slot) bool { return s.head() != head && (pr == 0 || s.pr != pr) }

	var review Review
	var failed []Span
	var counted []*slot
	for _, s := range a.slots {
		if !here(s) {
			continue
		}
		review.Totals, review.Batches = review.Totals.Plus(s.Total()), review.Batches+1
		if s.mass {
			review.MassFailures = append(review.MassFailures, massFailure(s))
			continue
		}
		counted = append(counted, s)
		for test := range s.failing() {
			failed = append(failed, Span{int32(test), int32(test) + 1})
		}
	}
	for test := range NewSet(failed...).All() {
		if mine := runsOf(test, counted); !a.onlyEchoes(test, mine) {
			review.Findings = append(review.Findings, a.series(a.ledger.tests[test].TestID, elsewhere).find(mine))
		}
	}
	slices.SortFunc(review.Findings, func(x, y Finding) int {
		return cmp.Or(cmp.Compare(x.rank(), y.rank()), x.Summary.Test.Compare(y.Summary.Test.TestID))
	})
	return review
}

// find reads the runs of a change against a series that leaves the change out.
func (s *series) find(mine runs) Finding {
	f := Finding{Summary: s.summary(), Here: s.fraction(mine.tally()), Failures: s.sightings(mine)}
	known := s.all.where(func(r run) bool { return r.role <= onBranch && r.counted() })
	flaked := slices.Concat(known.flakes(), s.main)
	f.Likeness = likeness(f.Failures, s.sightings(flaked))

	fix, code := f.Summary.Course.Fix, mine[mine.firstFailure()].code
	switch status := f.Summary.Status; {
	case !s.about().Kind.isTest():
		f.Reading = ReadingNotATest
	case status == StatusBroken:
		f.Reading = ReadingBroken
	case status == StatusFlaky && s.tooOften(mine, known):
		f.Reading = ReadingWorse
	case status == StatusFlaky:
		f.Reading = ReadingKnownFlake
	case fix != nil && code != beforeAll && code.before(fix.from), s.baseWasBroken(code):
		f.Reading = ReadingOldBase
	case status == StatusFixed:
		f.Reading = ReadingRecurrence
	case len(mine.flakes()) > 0:
		f.Reading = ReadingNewFlake
	case status == StatusSuspect || flaked.tallyOf(func(r run) bool { return s.inWindow(r.slot) }).Failed > 0:
		f.Reading = ReadingUnclear
	case f.Summary.Fraction.Trials == 0:
		f.Reading = ReadingNoHistory
	default:
		f.Reading = ReadingThisChange
	}
	return f
}

// baseWasBroken reports whether code lies in a breakage that has since ended.
func (s *series) baseWasBroken(code place) bool {
	return slices.ContainsFunc(s.all, func(r run) bool { return r.breakage && r.place == code })
}

// tooOften reports whether a flaky test only failed here, in more jobs than
// even the top of its interval explains.
func (s *series) tooOften(mine, known runs) bool {
	chance := 1.0
	for _, group := range mine.byGroup() {
		if !group.tally().onlyFailed() {
			continue
		}
		var failing, batches float64
		for _, r := range known {
			if r.group == group[0].group && r.Trials() > 0 && s.inWindow(r.slot) {
				failing, batches = failing+float64(min(1, r.Failed)), batches+1
			}
		}
		_, high := wilson(failing, batches, s.z)
		chance *= math.Pow(high, float64(len(group)))
	}
	// One failure is what a flake does, however rare it is.
	return chance < breakageChance && len(mine.where(func(r run) bool { return r.Failed > 0 })) > 1
}

func (f Finding) rank() int {
	if f.NeedsAuthor() {
		return slices.Index(readingOrder, f.Reading)
	}
	return slices.Index(readingOrder, f.Reading) + len(readingOrder)
}

// NeedsAuthor reports whether the change may be to blame for the failure.
func (f Finding) NeedsAuthor() bool {
	if f.Reading == ReadingKnownFlake {
		return f.Likeness == DifferentFailure
	}
	return f.Reading != ReadingOldBase && f.Reading != ReadingBroken
}
