package retry

import (
	"testing"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/lab/trials"
)

func TestOnlyTheTestsOwnPassCounts(t *testing.T) {
	passed := analyzer.Tally{Passed: 1}
	skipped := analyzer.Tally{Skipped: 1}
	result := func(name string, tally analyzer.Tally) trials.TestResult {
		return trials.TestResult{Test: *testNamed(name), Tally: tally}
	}
	parent := result("TestFlush", passed)

	for name, c := range map[string]struct {
		test    string
		results []trials.TestResult
		isPass  bool
	}{
		"a subtest that passed":      {"TestFlush/one", []trials.TestResult{parent, result("TestFlush/one", passed)}, true},
		"a subtest that was skipped": {"TestFlush/one", []trials.TestResult{parent, result("TestFlush/one", skipped)}, false},
		"only its sibling":           {"TestFlush/one", []trials.TestResult{parent, result("TestFlush/one#01", passed)}, false},
		"a parent":                   {"TestFlush", []trials.TestResult{parent, result("TestFlush/one", skipped)}, true},
		"perhaps only a namesake":    {"TestFlush", []trials.TestResult{parent, result("TestFlush", skipped)}, false},
	} {
		f := Retried{Failed: Failed{Test: testNamed(c.test)}}
		f.Test.Dialect = "gotestsum"
		err := f.count(trials.Command{Test: "TestFlush"}, trials.Trial{Outcome: trials.Passed, Tests: c.results})
		if (err == nil) != c.isPass || (f.Retries == passed) != c.isPass {
			t.Errorf("%s gave the retries %+v and the error %v", name, f.Retries, err)
		}
	}
}
