package analyzer

import (
	"math"
	"slices"
)

// A Job is the test step that a gate judges.
type Job struct {
	Batches [][]Result
	// PR and Commit say whose trials these are, so that they do not vouch for themselves once on record.
	PR     int
	Commit string
	// Outcome is the step's: "success", "failure" and so on, or empty if unknown.
	Outcome string
	// Missing is how many of its reports are absent, empty or damaged.
	Missing int
}

// A Gate says whether a job may pass although tests failed in it.
type Gate struct {
	Excused []TestID // quarantined tests that turned it red
	Blocks  []Block
}

// Open reports whether the job passes.
func (g Gate) Open() bool { return len(g.Blocks) == 0 }

// A Block is a reason why a job stays red. Test is zero if no one test is the reason.
type Block struct {
	Reason BlockReason
	Test   TestID
}

// A BlockReason is a stable code.
type BlockReason string

// The reasons.
const (
	BlockMissingReport  BlockReason = "missing-report"
	BlockMassFailure    BlockReason = "mass-failure"
	BlockStepFailed     BlockReason = "step-failed" // and no test did, or it did not finish
	BlockNotATest       BlockReason = "not-a-test"
	BlockNotQuarantined BlockReason = "not-quarantined"
	BlockNewFailure     BlockReason = "new-failure"
	BlockTooOften       BlockReason = "too-often"
)

// Gate passes a job if every test that turned it red is quarantined, and failed as it is known to.
func (a *Analysis) Gate(job Job) Gate {
	var own Ledger
	for _, results := range job.Batches {
		own.Add(Labels{}, results)
	}
	here := New(&own, Options{})
	var g Gate
	var red []Span
	mass, trials := false, 0
	for _, s := range here.slots {
		trials += s.Total().Trials()
		if mass = mass || s.mass; !s.mass {
			red = append(red, s.Red...)
		}
	}
	explained := mass
	for test := range NewSet(red...).All() {
		mine := runsOf(test, here.slots)
		if job.Outcome == "success" && !slices.ContainsFunc(mine, run.onlyFailed) {
			continue // the report could not say so, but they were retries
		}
		if explained = true; here.onlyEchoes(test, mine) {
			continue
		}
		id := own.tests[test].TestID
		if reason := a.block(own.tests[test], mine, (&series{Analysis: here, test: test}).sightings(mine), job); reason != "" {
			g.Blocks = append(g.Blocks, Block{reason, id})
		} else {
			g.Excused = append(g.Excused, id)
		}
	}
	for _, general := range []struct {
		holds  bool
		reason BlockReason
	}{
		{job.Outcome == "failure" && !explained || job.Outcome != "" && job.Outcome != "success" && job.Outcome != "failure", BlockStepFailed},
		{mass, BlockMassFailure},
		{job.Missing > 0 || trials == 0, BlockMissingReport},
	} {
		if general.holds {
			g.Blocks = slices.Insert(g.Blocks, 0, Block{Reason: general.reason})
		}
	}
	return g
}

// block returns why a red test is not excused, or "".
func (a *Analysis) block(t *Test, mine runs, failures []Sighting, job Job) BlockReason {
	q := a.quarantineOf(t.TestID)
	if !t.Kind.isTest() {
		return BlockNotATest
	}
	if q == nil {
		return BlockNotQuarantined
	}
	s := a.series(t.TestID, func(s *slot) bool {
		return (job.Commit == "" || s.head() != job.Commit) && (job.PR == 0 || s.pr != job.PR)
	})
	known := slices.Clone(q.signatures)
	for _, f := range s.sightings(s.knownFlakes()) {
		if f.Signature != "" {
			known = append(known, f.Signature)
		}
	}
	if len(known) > 0 && slices.ContainsFunc(failures, func(f Sighting) bool { return !slices.Contains(known, f.Signature) }) {
		return BlockNewFailure
	}
	if s.summary().Status == StatusBroken || s.chanceOf(mine) < breakageChance {
		return BlockTooOften
	}
	return ""
}

// chanceOf returns how likely so many failures are, in the test's worst group and at the top of its intervals.
func (s *series) chanceOf(mine runs) float64 {
	counted := s.counted(s.episodeAt(forever))
	usual, here := counted.tries(), mine.tries()
	if usual.again.Trials() == 0 {
		here = tries{first: mine.tally()} // it is not known to be retried
	}
	first := s.fraction(usual.first).High
	for _, group := range counted.byGroup() {
		if t := group.tries().first; t.Failed > 0 {
			first = max(first, s.fraction(t).High)
		}
	}
	if here.first.Failed+here.again.Failed < 2 {
		return 1 // one failure is what a flake does, however rare it is
	}
	return atLeast(here.first.Failed, here.first.Trials(), first) * math.Pow(s.fraction(usual.again).High, float64(here.again.Failed))
}
