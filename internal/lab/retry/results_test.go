package retry

import (
	"slices"
	"testing"
)

func TestACancelledJobBlamesNoTest(t *testing.T) {
	const output = `=== RUN   TestFlush
    queue_test.go:9: the queue is not empty
--- FAIL: TestFlush (0.00s)
=== RUN   TestSlow
signal: interrupt
FAIL	example.com/queue	0.5s
`
	for isCancelled, want := range map[bool][]string{true: {"TestFlush"}, false: {"TestFlush", "TestSlow", "TestMain"}} {
		run := suiteRun{signalled: isCancelled}
		run.readGo(output)
		var failed []string
		for _, result := range run.results {
			failed = append(failed, result.Test.Name)
		}
		if !slices.Equal(failed, want) {
			t.Errorf("with cancelled %v, the failures are %v, want %v", isCancelled, failed, want)
		}
	}
}
