package trials

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/ingest/failure"
	"github.com/flakeodds/flakeodds/internal/ingest/junit"
	"github.com/flakeodds/flakeodds/internal/runner"
)

// A TestResult is what one trial showed of one test. A trial may have several for a test that it ran again.
type TestResult struct {
	Test analyzer.Test
	// Tally counts the test's tries. XFailed says how many of its skips were expected failures.
	Tally   analyzer.Tally
	XFailed int
	// Failure is how its first failed try failed, where the runner or the report says.
	Failure *analyzer.Failure
	// Titles are those of the enclosing blocks and the test's own, where the runner names tests so.
	Titles []string
	// Took is the test's own duration, where the runner gave it.
	Took time.Duration
}

// A TestKey tells the tests of a command apart, and is the same in every checkout.
type TestKey struct {
	analyzer.TestID
	file string
}

// Key returns the key of the result's test.
func (r TestResult) Key() TestKey {
	key := TestKey{TestID: r.Test.TestID}
	// Namesakes in two files may have one id. A report's path is of no use, since it may be that of one checkout.
	if r.Titles != nil {
		key.file = r.Test.File
	}
	return key
}

// HasFailed reports whether a try of the test failed, other than as expected.
func (r TestResult) HasFailed() bool { return r.Tally.Failed > 0 }

// IsTest reports whether the result is a test's, and not that of a build or a hook.
func (r TestResult) IsTest() bool {
	return r.Test.Kind.IsTest()
}

func resultsOfReports(results []analyzer.Result) []TestResult {
	var tests []TestResult
	for _, r := range results {
		test := TestResult{Test: *r.Test, Tally: r.Tally, XFailed: int(r.XFailed)}
		if len(r.Failures) > 0 {
			test.Failure = &r.Failures[0]
		}
		tests = append(tests, test)
	}
	return tests
}

func resultsOfRunner(results []runner.Result) []TestResult {
	var tests []TestResult
	for _, r := range results {
		test := ResultOf(r)
		if strings.TrimSpace(r.Failure) != "" {
			test.Failure = new(failure.Describe("", "", r.Failure))
		}
		tests = append(tests, test)
	}
	return tests
}

// ResultOf counts a runner's result as one try. It leaves a failure for the caller to describe.
func ResultOf(r runner.Result) TestResult {
	id := analyzer.TestID{Class: r.Class, Name: r.Name, Scope: r.Scope}
	test := TestResult{Test: analyzer.Test{TestID: id, File: r.File}, Titles: r.Titles, Took: r.Took}
	switch r.Status {
	case runner.StatusPassed:
		test.Tally.Passed = 1
	case runner.StatusFailed:
		test.Tally.Failed = 1
	case runner.StatusNotLoaded:
		test.Tally.Failed = 1
		test.Test.Kind = analyzer.KindBuild
	case runner.StatusHookFailed:
		test.Tally.Failed = 1
		test.Test.Kind = analyzer.KindHook
	case runner.StatusXFailed:
		test.Tally.Skipped = 1
		test.XFailed = 1
	case runner.StatusSkipped:
		test.Tally.Skipped = 1
	}
	return test
}

// helpersFolder, in the scratch folder, holds the files that make runners give their results.
const helpersFolder = "helpers"

func (s *Series) helpersDir() string { return filepath.Join(s.scratch, helpersFolder) }

// WriteHelpers puts the files that make runners give their results into a folder.
func WriteHelpers(dir string) error {
	for name, text := range runner.Helpers() {
		file := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(file, []byte(text), 0o644); err != nil {
			return err
		}
	}
	return nil
}

// readAskedResults returns the results that a runner gave when asked, and empties their folder for the next trial.
func (w *worker) readAskedResults(t *Trial, args []string) ([]TestResult, error) {
	tests := resultsOfRunner(runner.ResultsInOutput(args, t.Stdout+t.Stderr))
	entries, err := os.ReadDir(w.resultsDir)
	if err != nil {
		return nil, err
	}

	for _, entry := range entries {
		path := filepath.Join(w.resultsDir, entry.Name())
		content, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		if err := os.Remove(path); err != nil {
			return nil, err
		}

		if filepath.Ext(path) != ".xml" {
			tests = append(tests, resultsOfRunner(runner.ReadResults(content))...)
			continue
		}
		// A report that is empty or was cut short shows no pass, which is all that needs a sign.
		if report, err := junit.NewReader(true).Read(bytes.NewReader(content)); err == nil {
			tests = append(tests, resultsOfReports(report.Results)...)
		}
	}
	return tests, nil
}
