package retry

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/flakeodds/flakeodds/analyzer"
)

// decideAfter returns the decision on a pull request's job, for a test with some trials on the default branch.
// Each letter is a job: P passes, F fails in the known way, X in another, and U in a way that is not on record.
// A is a pass under a name that several tests may share. The last of onPull is the job to decide.
func decideAfter(onMain, onPull string) Failed {
	var ledger analyzer.Ledger
	test := &analyzer.Test{TestID: analyzer.TestID{Name: "TestFlush"}}
	now := time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)
	add := func(labels analyzer.Labels, trial rune) *analyzer.Batch {
		now = now.Add(time.Minute)
		labels.Time = now
		labels.CommitTime = now
		result := analyzer.Result{Test: test, Tally: analyzer.Tally{Passed: 1}}
		switch trial {
		case 'A':
			result.Ambiguous = true
		case 'U':
			result = analyzer.Result{Test: test, Tally: analyzer.Tally{Failed: 1}, Red: true}
		case 'F', 'X':
			result = analyzer.Result{Test: test, Tally: analyzer.Tally{Failed: 1}, Red: true, Failures: []analyzer.Failure{{Signature: string(trial)}}}
		}
		return ledger.Add(labels, []analyzer.Result{result})
	}

	for i, trial := range onMain {
		add(analyzer.Labels{Branch: "main", Commit: strconv.Itoa(i)}, trial)
	}
	var job *analyzer.Batch
	for _, trial := range onPull {
		job = add(analyzer.Labels{PR: 7, Commit: "merge", Head: "head"}, trial)
	}
	return Decide(analyzer.New(&ledger, analyzer.Options{DefaultBranch: "main"}), &ledger, job)[0]
}

func TestTheHistoryDecidesTheRetries(t *testing.T) {
	onceIn := func(jobs, times int) string { return strings.Repeat("F"+strings.Repeat("P", jobs-1), times) }
	for name, c := range map[string]struct {
		onMain, onPull string
		standing       Standing
		budget         int
	}{
		"a rare flake":                    {onceIn(50, 6), "F", KnownFlake, 1},
		"a frequent flake":                {onceIn(5, 20), "F", KnownFlake, 4},
		"a flake that fails in new way":   {onceIn(50, 6), "X", NewFailure, 1},
		"a flake that has got worse":      {onceIn(50, 6), "FFFF", Worse, 0},
		"a flake with nothing to compare": {strings.ReplaceAll(onceIn(50, 6), "F", "U"), "F", CannotCompare, 1},
		"a name that was ambiguous":       {onceIn(50, 6) + "A", "F", CannotCompare, 1},
		"a broken test":                   {"PPPPPFFFFFFFF", "F", Broken, 0},
		"a steady test":                   {strings.Repeat("P", 1000), "F", NotKnown, 1},
		"no history":                      {"", "F", NotKnown, 2},
		"only this pull request's own":    {"", "FPFPF", NotKnown, 2},
	} {
		if got := decideAfter(c.onMain, c.onPull); got.Standing != c.standing || got.Budget != c.budget {
			t.Errorf("%s is %s with %d retries, want %s with %d", name, got.Standing, got.Budget, c.standing, c.budget)
		}
	}
}

func TestManyFailuresAreNotRetried(t *testing.T) {
	for _, count := range []int{MaxTests + 1, 50} {
		var ledger analyzer.Ledger
		var results []analyzer.Result
		for i := range count {
			test := &analyzer.Test{TestID: analyzer.TestID{Name: strconv.Itoa(i)}}
			results = append(results, analyzer.Result{Test: test, Tally: analyzer.Tally{Failed: 1}, Red: true})
		}
		job := ledger.Add(analyzer.Labels{}, results)
		failed := Decide(analyzer.New(&ledger, analyzer.Options{}), &ledger, job)
		if len(failed) != count || failed[0].Standing != MassFailure || failed[0].WantsRetry() {
			t.Errorf("%d failures gave %+v", count, failed)
		}
	}
}

func TestOnlyAPassOnARetryTurnsAJobGreen(t *testing.T) {
	passed := analyzer.Tally{Failed: 1, Passed: 1}
	known := Failed{Standing: KnownFlake, Retries: passed}
	for name, c := range map[string]struct {
		failed            []Failed
		byKnown, underAny bool
	}{
		"a known flake":               {[]Failed{known}, true, true},
		"and an unknown one":          {[]Failed{known, {Standing: NotKnown, Retries: passed}}, false, true},
		"and one that failed":         {[]Failed{known, {Standing: KnownFlake, Retries: analyzer.Tally{Failed: 2}}}, false, false},
		"one that cannot be compared": {[]Failed{{Standing: CannotCompare, Retries: passed}}, false, true},
		"no failed test":              {nil, false, false},
	} {
		if IsGreen(c.failed, Known) != c.byKnown || IsGreen(c.failed, Any) != c.underAny {
			t.Errorf("%s: want green to be %v by default, and %v with any", name, c.byKnown, c.underAny)
		}
	}
}

func TestAnAmbiguousNameIsNotRetried(t *testing.T) {
	var ledger analyzer.Ledger
	result := analyzer.Result{Test: testNamed("adds"), Tally: analyzer.Tally{Failed: 1, Passed: 1}, Red: true, Ambiguous: true}
	job := ledger.Add(analyzer.Labels{}, []analyzer.Result{result})
	failed := Decide(analyzer.New(&ledger, analyzer.Options{}), &ledger, job)[0]
	if failed.Standing != Ambiguous || failed.WantsRetry() {
		t.Errorf("got %+v", failed)
	}
}

func testNamed(name string) *analyzer.Test {
	return &analyzer.Test{TestID: analyzer.TestID{Name: name}}
}
