package analyzer_test

import (
	"fmt"

	"github.com/flakeodds/flakeodds/analyzer"
)

func ExampleAnalysis_Judge() {
	test := &analyzer.Test{TestID: analyzer.TestID{Name: "TestFlush"}}
	var ledger analyzer.Ledger
	ledger.Add(analyzer.Labels{Branch: "main", Commit: "old"}, []analyzer.Result{{Test: test, Tally: analyzer.Tally{Passed: 176, Failed: 24}}})
	ledger.Add(analyzer.Labels{PR: 12, Commit: "new"}, []analyzer.Result{{Test: test, Tally: analyzer.Tally{Passed: 10}}})

	v := analyzer.New(&ledger, analyzer.Options{}).Judge(analyzer.Claim{Test: test.TestID, PR: 12})
	fmt.Printf("%s: luck %.4f, %d passes missing\n", v.Outcome, v.Luck, v.PassesMissing)
	// Output: unproven: luck 0.2888, 16 passes missing
}
