package analyzer_test

import (
	"cmp"
	"slices"
	"testing"

	"github.com/flakeodds/flakeodds/analyzer"
)

func TestAGateForKnownFlakes(t *testing.T) {
	usual := result(flush, "F", "timed out", 0)
	twins := usual
	twins.Ambiguous = true
	hook := result(&analyzer.Test{TestID: analyzer.TestID{Name: "TestMain"}, Kind: analyzer.KindHook}, "F", "timed out", 0)

	broken := red("F")
	for range 6 {
		broken.trial("F", "timed out", 0, nil)
	}
	ownFlakes := newStory().main(times(50, "P"))
	for _, head := range []string{"x", "y", "z"} {
		ownFlakes.Add(ownFlakes.head(1, head), results{result(flush, "FP", "timed out", 0)})
	}
	failedOnce := newStory().main(times(50, "P")).trial("F", "timed out", 0, nil).main("P")

	for name, c := range map[string]struct {
		story        *story
		results      results
		want         analyzer.BlockReason
		isKnownFlake bool
	}{
		"its usual failure":            {red("F"), results{usual}, "", true},
		"a test in quarantine":         {red("F").quarantine(), results{usual}, "", false},
		"a new failure":                {red("F"), results{result(flush, "F", "nil map", 0)}, analyzer.BlockNewFailure, true},
		"far too often":                {red("F"), results{result(flush, "FFFFFFFFPP", "timed out", 0)}, analyzer.BlockTooOften, true},
		"no signature on record":       {failed24Of200(), results{usual}, analyzer.BlockCannotCompare, true},
		"a name that tests share":      {red("F"), results{twins}, analyzer.BlockCannotCompare, true},
		"a hook beside it":             {red("F"), results{usual, hook}, analyzer.BlockNotATest, true},
		"a suspect":                    {failedOnce, results{usual}, analyzer.BlockNotQuarantined, false},
		"a flake that has broken":      {broken, results{usual}, analyzer.BlockNotQuarantined, false},
		"flaky only on this same pull": {ownFlakes, results{usual}, analyzer.BlockNotQuarantined, false},
		"no history":                   {newStory(), results{usual}, analyzer.BlockNotQuarantined, false},
	} {
		t.Run(name, func(t *testing.T) {
			labels := c.story.head(1, "a")
			labels.Gated = true
			labels.ExcuseKnown = true
			c.story.Add(labels, c.results)
			analysis := c.story.analysis()

			gate := analysis.Gate(analyzer.Job{Batches: [][]analyzer.Result{c.results}, PR: 1, Commit: "a", Outcome: "failure", ExcuseKnown: true})
			equal(t, "the reason", firstReason(gate), c.want)
			equal(t, "taken as a known flake", slices.Contains(gate.KnownFlakes, flush.TestID), c.isKnownFlake)
			for _, finding := range analysis.Review(1, "a").Findings {
				equal(t, "excused in the review", finding.Excused, slices.Contains(gate.Excused, finding.Summary.Test.TestID))
			}
		})
	}
}

// recordAndGate records a failure of flush under some labels, and returns why a gate for known flakes stays red.
func (s *story) recordAndGate(l analyzer.Labels, failed analyzer.Result) analyzer.BlockReason {
	s.Add(l, results{failed})
	job := analyzer.Job{Batches: [][]analyzer.Result{{failed}}, PR: l.PR, Commit: cmp.Or(l.Head, l.Commit), Outcome: "failure", ExcuseKnown: true}
	return firstReason(s.analysis().Gate(job))
}

func TestASuspectIsExcusedOnlyWhereItsCommitHasPassedOnTheDefaultBranch(t *testing.T) {
	linux := analyzer.Conditions{"os": "linux"}
	onPull := func(s *story) analyzer.Labels { return s.head(1, "a") }
	for name, c := range map[string]struct {
		labels   func(*story) analyzer.Labels
		passedIn analyzer.Conditions
		message  string
		want     analyzer.BlockReason
	}{
		"the same code passed":  {(*story).commit, nil, "timed out", ""},
		"a new failure":         {(*story).commit, nil, "nil map", analyzer.BlockNewFailure},
		"a pass somewhere else": {(*story).commit, linux, "timed out", analyzer.BlockNotQuarantined},
		"a pull request":        {onPull, nil, "timed out", analyzer.BlockNotQuarantined},
	} {
		s := newStory().main(times(50, "P")).trial("F", "timed out", 0, nil).main("P")
		labels := c.labels(s)
		s.add(labels, c.passedIn, "P")
		equal(t, name, s.recordAndGate(labels, result(flush, "F", c.message, 0)), c.want)
	}
}

func TestAPassOnLinuxDoesNotMakeABreakOnWindowsAKnownFlake(t *testing.T) {
	linux := analyzer.Conditions{"os": "linux"}
	windows := analyzer.Conditions{"os": "windows"}
	s := newStory()
	for i := range 100 {
		s.trial(failsIf(i%10 == 3), "timed out", 0, windows)
	}
	broke := s.commit()
	broke.Conditions = windows
	equal(t, "the commit that broke it", s.recordAndGate(broke, result(flush, "F", "nil map", 0)), analyzer.BlockNewFailure)
	s.add(broke, linux, "P")

	next := s.commit()
	next.Conditions = windows
	equal(t, "the next commit", s.recordAndGate(next, result(flush, "F", "nil map", 0)), analyzer.BlockNewFailure)
}

func TestARethrownFailureIsKnownByEitherSignature(t *testing.T) {
	rethrown := func(signature, unwrapped string) analyzer.Result {
		r := result(flush, "F", signature, 0)
		r.Failures[0].Unwrapped = unwrapped
		return r
	}
	for name, c := range map[string]struct {
		failed analyzer.Result
		want   analyzer.BlockReason
	}{
		"the known failure, wrapped":   {rethrown("wrapped", "timed out"), ""},
		"as an earlier release saw it": {rethrown("timed out", "bare"), ""},
		"another failure, wrapped":     {rethrown("wrapped", "nil map"), analyzer.BlockNewFailure},
	} {
		s := red("F")
		equal(t, name, s.recordAndGate(s.commit(), c.failed), c.want)
	}
}

// retriedAlone is flush's usual failure, followed by some retries outside its suite.
func retriedAlone(retries string) analyzer.Result {
	r := result(flush, "F", "timed out", 0)
	r.Failures[0].FailedAlone = tallyOf(retries).Failed
	r.Failures[0].PassedAlone = tallyOf(retries).Passed
	return r
}

func TestAKnownFlakeThatFailedAllItsRetriesIsNotExcused(t *testing.T) {
	for retries, want := range map[string]analyzer.BlockReason{"FFF": analyzer.BlockFailedRetries, "FFP": ""} {
		s := red("F")
		equal(t, retries, s.recordAndGate(s.commit(), retriedAlone(retries)), want)
	}
}

func TestFailedRetriesKeepAShortBreakOutOfTheBaseline(t *testing.T) {
	for name, c := range map[string]struct {
		usual, inStretch string
		failed           int
	}{
		"they fail only in the stretch": {"P", "FFF", 4},
		"they pass there too":           {"P", "P", 8},
		"they always fail":              {"FFF", "FFF", 8},
	} {
		s := newStory()
		for range 4 {
			s.Add(s.commit(), results{retriedAlone(c.usual)})
			s.main("P P P")
		}
		for range 4 {
			s.Add(s.commit(), results{retriedAlone(c.inStretch)})
		}
		equal(t, name, s.main("P").summary().Fraction.Failed, c.failed)
	}
}
