package trials

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/ingest/failure"
	"github.com/flakeodds/flakeodds/internal/output/words"
	"github.com/flakeodds/flakeodds/internal/runner"
)

// judgeByOutput makes a trial void if what it printed shows that its test did not run.
func (s *Series) judgeByOutput(t *Trial) {
	printed := t.Stdout + t.Stderr
	t.Skips = runner.SkipsIn(printed)
	t.NodePasses = runner.NodePassesIn(printed)
	why := runner.WhyVoid(t.Exit, printed, cmp.Or(s.command.Selected, &analyzer.Test{TestID: s.command.testID()}).Name)
	if why == runner.VoidSkipped {
		t.MarkVoid(why)
	} else if why != "" {
		t.markRanNoTest(why)
	}
}

// judgeByTests lets the results of the tests overrule a trial's exit code. They come from its
// reports, if the user named any, and else from the runner. Unreadable is what was wrong with a report.
func (s *Series) judgeByTests(t *Trial, asked []TestResult, unreadable string) {
	hasReports := s.command.Reports != ""
	t.Tests = asked
	if hasReports {
		t.Tests = resultsOfReports(t.results)
	}
	if t.RanNoTest || t.wasKilled() {
		return
	}

	deciding := s.command.deciding(t.Tests)
	isNamed := s.command.Test != "" && len(deciding) > 0
	if len(deciding) == 0 && !hasReports && !s.command.TestMustRun {
		deciding = t.Tests
	}
	tally := s.tallyOf(deciding)
	// The runner may tell of a failed try that its reports hide.
	hidesFailure := hasReports && s.tallyOf(s.command.deciding(asked)).Failed > 0
	// Where the deciding tests did not fail, such a failure explains the exit code. Otherwise a crash or a hook may.
	otherFailed := slices.ContainsFunc(t.Tests, func(r TestResult) bool { return r.IsTest() && r.HasFailed() })

	switch {
	case tally.Failed > 0 || hidesFailure:
		t.Outcome = Failed
		t.Why = ""
	case t.Outcome == Void:
		// What the command printed has shown a skip.
	case isNamed && tally.Passed > 0 && (hasReports || otherFailed):
		t.Outcome = Passed
	case t.Outcome == Failed && otherFailed && s.command.TestMustRun:
		t.MarkVoid("another test failed, and " + words.Code(s.command.Test) + " did not run; make the command select that one")
	case t.Outcome == Failed:
		// A failure needs no support from the results, but a pass does.
		if failedToLoad(t) {
			t.markRanNoTest("its tests were not built, loaded or found")
		}
	case unreadable != "":
		t.MarkVoid(unreadable)
	case tally.Passed > 0:
		// The exit code and the results agree.
	case tally.Skipped > 0:
		t.MarkVoid(runner.VoidSkipped)
	case hasReports:
		t.MarkVoid("it wrote no new report with the test in it; check --reports, and the command's filter")
	case len(t.Tests) > 0:
		t.MarkVoid(words.Code(s.command.Test) + " did not run, though " + describeTests(t.Tests) +
			" did; if it was not renamed, check --test and the command's filter")
	}
}

// tallyOf sums the results of tests. An expected failure is a failure, unless it is that of
// a test that has never passed, and other tests did pass. That one is a known bug, and no flake.
func (s *Series) tallyOf(results []TestResult) analyzer.Tally {
	var tally analyzer.Tally
	for _, r := range results {
		if r.IsTest() || r.Test.Kind == analyzer.KindHook {
			tally = tally.Plus(r.Tally)
		}
		if r.Tally.Passed > 0 {
			s.hasPassed.Store(r.Key(), true)
		}
	}

	for _, r := range results {
		if r.XFailed == 0 {
			continue
		}
		if _, hasPassed := s.hasPassed.Load(r.Key()); hasPassed || tally.Passed == 0 {
			tally.Failed += r.XFailed
		}
	}
	return tally
}

// FailureOf describes how a failed trial failed: as its runner says of the deciding test, or else by what the command printed.
func (c Command) FailureOf(t Trial) analyzer.Failure {
	const maxFailureText = 16 << 10
	text := keepEnds(t.Stdout+t.Stderr, maxFailureText)
	if t.TimedOut {
		return failure.Describe("", fmt.Sprintf("timed out after %s", cmp.Or(c.Timeout, t.Elapsed().Round(time.Second))), text)
	}

	// A parent fails with its subtest, which has the reason.
	var innermost TestResult
	for _, r := range c.deciding(t.Tests) {
		isDeeper := len(r.Titles) > len(innermost.Titles) || strings.HasPrefix(r.Test.Name, innermost.Test.Name+"/")
		if r.HasFailed() && r.Failure != nil && (innermost.Failure == nil || isDeeper) {
			innermost = r
		}
	}
	switch {
	case innermost.Failure != nil:
		return *innermost.Failure
	case strings.TrimSpace(text) == "":
		return failure.Describe("", cmp.Or(t.Signal, fmt.Sprint("exit code ", t.Exit)), text)
	default:
		return failure.Describe("", "", text)
	}
}

// failedToLoad reports whether a trial failed only because its tests were not built, loaded or found.
func failedToLoad(t *Trial) bool {
	if slices.ContainsFunc(t.Tests, func(r TestResult) bool { return r.Test.Kind == analyzer.KindBuild }) {
		return true
	}
	printed := t.Stdout + t.Stderr
	return len(t.Provocations) == 0 && runner.FailedToLoad(printed) && !runner.ShowsFailedTest(printed)
}

func describeTests(results []TestResult) string {
	const maxNamed = 3
	var names []string
	for _, r := range results[:min(len(results), maxNamed)] {
		names = append(names, words.Code(r.Test.String()))
	}
	if len(results) > maxNamed {
		names = append(names, "others")
	}
	return words.List(names, "and", len(names))
}
