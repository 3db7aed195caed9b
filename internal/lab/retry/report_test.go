package retry

import (
	"testing"

	"github.com/flakeodds/flakeodds/analyzer"
)

// A test that always fails, and its namesake that always passes, must not be recorded as one flaky test.
func TestTheReportKeepsANameAmbiguous(t *testing.T) {
	for _, isAmbiguous := range []bool{true, false} {
		tally := analyzer.Tally{Failed: 1, Passed: 1}
		recorded, err := asRecorded([]analyzer.Result{{Test: testNamed("adds"), Tally: tally, Red: true, Ambiguous: isAmbiguous}})
		if err != nil || len(recorded) != 1 || recorded[0].Ambiguous != isAmbiguous || recorded[0].Tally != tally {
			t.Errorf("with ambiguous %v, the report reads as %+v (%v)", isAmbiguous, recorded, err)
		}
	}
}
