package retry

import (
	"testing"

	"github.com/flakeodds/flakeodds/analyzer"
)

func passesOf(tests ...*analyzer.Test) []analyzer.Result {
	var results []analyzer.Result
	for _, test := range tests {
		results = append(results, analyzer.Result{Test: test, Tally: analyzer.Tally{Passed: 1}})
	}
	return results
}

func TestATestIsLookedUpUnderItsRecordedName(t *testing.T) {
	old := testNamed("TestOld")
	renamed := testNamed("TestNew")
	shared := testNamed("adds")
	inCart := shared.InPackage("packages/cart")
	var ledger analyzer.Ledger
	ledger.Add(analyzer.Labels{}, passesOf(old, shared, inCart))
	ledger.Events = []analyzer.Event{{Kind: analyzer.EventRename, Test: old.TestID, To: renamed.TestID}}

	for name, c := range map[string]struct {
		job    []*analyzer.Test
		folder string
		want   *analyzer.Test
	}{
		"an old name":              {[]*analyzer.Test{old}, "", renamed},
		"an old name in use again": {[]*analyzer.Test{old, renamed}, "", old},
		"a package's test":         {[]*analyzer.Test{shared}, "packages/cart/", inCart},
		"from below the package":   {[]*analyzer.Test{shared}, "packages/cart/test/", inCart},
		"its namesake":             {[]*analyzer.Test{shared}, "packages/shop/", shared},
	} {
		results, own := underRecordedNames(passesOf(c.job...), ledger.Corrected(), c.folder)
		if got := results[0].Test.TestID; got != c.want.TestID || own[got] != c.job[0] {
			t.Errorf("%s is looked up as %s and retried as %s, want %s and %s", name, got, own[got], c.want, c.job[0])
		}
	}
}
