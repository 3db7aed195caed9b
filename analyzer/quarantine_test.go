package analyzer_test

import "testing"

func TestATestThatNoLongerRunsStaysInQuarantine(t *testing.T) {
	s := red("F").days(1).quarantine().days(100).main("S")
	s.Events = append(s.Events, s.analysis().Conclusions()...)
	equal(t, "the tests in quarantine", len(s.analysis().Quarantined()), 1)
}
