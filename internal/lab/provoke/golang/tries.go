package golang

import (
	"regexp"
	"strings"

	"github.com/flakeodds/flakeodds/internal/lab/provoke/adapter"
	"github.com/flakeodds/flakeodds/internal/lab/recipe"
	"github.com/flakeodds/flakeodds/internal/lab/trials"
	"github.com/flakeodds/flakeodds/internal/runner"
)

// triesOf returns the runs of the subject and of the others, in the order in which they ended.
func (a *goAdapter) triesOf(trial trials.Trial) []adapter.Try {
	known := map[string]recipe.Test{a.Test.Name: a.Test}
	for _, test := range a.others {
		known[test.Name] = test
	}

	var tries []adapter.Try
	for i, result := range trial.Tests {
		test, ok := known[result.Test.Name]
		if !ok {
			continue
		}
		try := adapter.Try{Test: test, Status: runner.StatusPassed, Took: result.Took}
		if result.HasFailed() {
			try.Status = runner.StatusFailed
			try.Failure = failureOf(trial.Tests[i:])
		} else if result.Tally.Passed == 0 {
			try.Status = runner.StatusSkipped
		}
		tries = append(tries, try)
	}

	// No known test holds another, so at most one of them fits.
	running, printed := cutShort(trial)
	for name, test := range known {
		if holds(name, running) {
			tries = append(tries, adapter.Try{Test: test, Status: runner.StatusFailed, Failure: printed})
		}
	}
	return tries
}

// failureOf returns why the first of some results failed. A test fails with its subtests, whose results follow its own.
func failureOf(results []trials.TestResult) string {
	text := ""
	innermost := results[0].Test.Name
	for i, r := range results {
		if i > 0 && !strings.HasPrefix(r.Test.Name, results[0].Test.Name+"/") {
			break
		}
		isDeeper := text == "" || strings.HasPrefix(r.Test.Name, innermost+"/")
		if r.Failure != nil && isDeeper {
			text = r.Failure.Stack
			innermost = r.Test.Name
		}
	}
	return text
}

var testTurn = regexp.MustCompile(`(?m)^=== (?:RUN|CONT|NAME) +(\S+)\n`)

// cutShort returns the test that was running as a trial crashed or was ended, and what was printed from then on.
// Such a test has no result of its own. The name is "" if every test ended.
func cutShort(trial trials.Trial) (name, printed string) {
	turns := testTurn.FindAllStringSubmatchIndex(trial.Stdout, -1)
	if trial.Exit == 0 || len(turns) == 0 {
		return "", ""
	}
	last := turns[len(turns)-1]
	name = trial.Stdout[last[2]:last[3]]
	printed = trial.Stdout[last[1]:]
	if strings.Contains(printed, ": "+topLevel(name)+" (") {
		return "", ""
	}
	return name, printed + trial.Stderr
}
