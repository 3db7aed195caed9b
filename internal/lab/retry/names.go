package retry

import (
	"path"
	"slices"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/runner"
)

// underRecordedNames returns a job's results under the ids that the history has for their tests, and the job's own test for each id.
// The ids differ on a branch that still has a renamed test's old name, and in a monorepo's package, which folder may lie in.
func underRecordedNames(results []analyzer.Result, ledger *analyzer.Ledger, folder string) ([]analyzer.Result, map[analyzer.TestID]*analyzer.Test) {
	inJob := map[analyzer.TestID]bool{}
	for _, result := range results {
		inJob[result.Test.TestID] = true
	}

	results = slices.Clone(results)
	own := map[analyzer.TestID]*analyzer.Test{}
	for i, result := range results {
		id := ledger.CurrentName(idInPackage(result.Test, ledger, folder))
		// A job that has both names has two tests, and neither may take the other's record.
		if !inJob[id] && own[id] == nil {
			results[i].Test = new(*result.Test)
			results[i].Test.TestID = id
		}
		own[results[i].Test.TestID] = result.Test
	}
	return results, own
}

// idInPackage adds a folder's package to an id, if the history does so to tell the test from a namesake.
func idInPackage(test *analyzer.Test, ledger *analyzer.Ledger, folder string) analyzer.TestID {
	for _, pkg := range runner.FoldersFrom(path.Clean(folder)) {
		id := test.InPackage(pkg).TestID
		if _, isOnRecord := ledger.Lookup(id); isOnRecord {
			return id
		}
	}
	return test.TestID
}
