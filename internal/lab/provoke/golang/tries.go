package golang

import (
	"regexp"
	"slices"
	"strings"

	"github.com/flakeodds/flakeodds/internal/lab/provoke/adapter"
	"github.com/flakeodds/flakeodds/internal/lab/recipe"
	"github.com/flakeodds/flakeodds/internal/lab/trials"
	"github.com/flakeodds/flakeodds/internal/runner"
)

// triesOf returns the runs of the subject and of the other top-level tests, in the order in which they ended.
func (a *goAdapter) triesOf(trial trials.Trial) []adapter.Try {
	var tries []adapter.Try
	for i, result := range trial.Tests {
		test, ok := a.testNamed(result.Test.Name)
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

	if name, printed := cutShort(trial); name != "" {
		if strings.HasPrefix(name+"/", a.Test.Name+"/") {
			name = a.Test.Name
		} else {
			name = topLevel(name)
		}
		if test, ok := a.testNamed(name); ok {
			tries = append(tries, adapter.Try{Test: test, Status: runner.StatusFailed, Failure: printed})
		}
	}
	return tries
}

// testNamed returns the subject or one of the other top-level tests.
func (a *goAdapter) testNamed(name string) (recipe.Test, bool) {
	if name == a.Test.Name {
		return a.Test, true
	}
	if a.project == nil || name == topLevel(a.Test.Name) {
		return recipe.Test{}, false
	}
	at := slices.IndexFunc(a.project.tests, func(t recipe.Test) bool { return t.Name == name })
	if at < 0 {
		return recipe.Test{}, false
	}
	return a.project.tests[at], true
}

// failureOf returns why the first of some results failed. A test fails with its subtests, whose results follow its own.
func failureOf(results []trials.TestResult) string {
	text := ""
	innermost := results[0].Test.Name
	for i, r := range results {
		if i > 0 && !strings.HasPrefix(r.Test.Name, results[0].Test.Name+"/") {
			break
		}
		isDeeper := i == 0 || text == "" || strings.HasPrefix(r.Test.Name, innermost+"/")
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
