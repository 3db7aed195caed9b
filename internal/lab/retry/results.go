package retry

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/ingest/failure"
	"github.com/flakeodds/flakeodds/internal/ingest/junit"
	"github.com/flakeodds/flakeodds/internal/lab/trials"
	"github.com/flakeodds/flakeodds/internal/runner"
)

// readFiles adds the results in the files that a runner or its helper wrote.
func (r *suiteRun) readFiles(paths []string) error {
	for _, path := range paths {
		content, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		switch {
		case filepath.Base(path) == runner.GoEventsFile:
			r.readGo(string(content))
		case filepath.Ext(path) == ".jsonl":
			r.results = append(r.results, resultsOf(runner.ReadResults(content))...)
		default:
			r.readReport(path, content)
		}
	}
	return nil
}

func (r *suiteRun) readReport(path string, content []byte) {
	report, err := junit.NewReader(false).Read(bytes.NewReader(content))
	switch {
	case errors.Is(err, junit.ErrForeign):
		// A wide pattern also finds other XML.
	case err != nil:
		r.unreadable = fmt.Sprintf("%s: %v", filepath.Base(path), err)
	case report.MayLackFailures:
		r.unreadable = filepath.Base(path) + ": " + strings.Join(report.Warnings, " ")
	}
	r.results = append(r.results, report.Results...)
}

// endedBySignal matches what Go prints for the test, and for the package, that a signal cut short.
var endedBySignal = regexp.MustCompile(`(?m)signal: (?:interrupt|terminated|hangup|quit)$|SIGQUIT: quit$`)

func (r *suiteRun) readGo(output string) {
	results, panicked := runner.ReadGoSuite(output)
	// A job that was cancelled must not blame the test that happened to be running.
	if r.signalled {
		results = slices.DeleteFunc(results, func(result runner.Result) bool { return endedBySignal.MatchString(result.Failure) })
	}
	r.results = append(r.results, resultsOf(results)...)
	r.panicked = append(r.panicked, panicked...)
}

// resultsOf gives each test the id that its runner's usual report would, and joins the runner's own retries to it.
func resultsOf(tries []runner.Result) []analyzer.Result {
	var results []analyzer.Result
	var earlier []analyzer.Failure
	namesakes := map[analyzer.TestID]int{}
	for _, try := range tries {
		if try.Retried {
			earlier = append(earlier, failureOf(try))
			continue
		}
		result := resultOf(try)
		result.Tally.Failed += len(earlier)
		result.Failures = append(earlier, result.Failures...)
		earlier = nil

		if try.Titles != nil {
			namesakes[result.Test.TestID]++
			if count := namesakes[result.Test.TestID]; count > 1 {
				result.Test.Scope = strings.TrimSpace(result.Test.Scope + " #" + strconv.Itoa(count))
			}
		}
		results = append(results, result)
	}
	return results
}

func resultOf(try runner.Result) analyzer.Result {
	counted := trials.ResultOf(try)
	test := &counted.Test
	test.Name = cmp.Or(try.Name, try.File)
	test.Dialect = try.Runner
	if try.Runner == "jest" {
		test.Scope = try.File
	}
	result := analyzer.Result{Test: test, Tally: counted.Tally, XFailed: int32(counted.XFailed), Millis: int32(try.Took.Milliseconds())}
	if !counted.HasFailed() {
		return result
	}

	result.Failures = []analyzer.Failure{failureOf(try)}
	if try.Recovered {
		result.Tally = analyzer.Tally{Failed: try.Retries, Passed: 1}
	} else {
		result.Tally.Failed = try.Retries + 1
		result.Red = true
	}
	return result
}

// failureOf describes a failure as the runner's usual report would, so that the history knows it again.
func failureOf(try runner.Result) analyzer.Failure {
	text := try.Failure
	if try.Runner == "vitest" {
		text = strings.ReplaceAll(text, "\n    at ", "\n ❯ ")
	}
	described := failure.Describe(try.Type, try.Message, text)
	described.Millis = int(try.Took.Milliseconds())
	return described
}
