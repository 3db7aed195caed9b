package quarantine

import (
	"fmt"
	"slices"
	"strings"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/ingest/reports"
	"github.com/flakeodds/flakeodds/internal/output/words"
	"github.com/flakeodds/flakeodds/internal/runner"
)

// SkipArgs returns the arguments that make a runner leave its quarantined tests out.
// Its notes name the other tests on record that those arguments leave out too, since their failures would go unseen.
func SkipArgs(skipper runner.Skipper, quarantined []analyzer.Quarantine, ledger *analyzer.Ledger) ([]string, reports.Notes) {
	const maxNamed = 5
	var skipped []runner.Test
	var ids []analyzer.TestID
	var unnamed []string
	for _, q := range quarantined {
		dialect := ""
		if number, isOnRecord := ledger.Lookup(q.Test); isOnRecord {
			dialect = ledger.Tests()[number].Dialect
		}
		if skipper.Runs(asRunners(q.Test), dialect) {
			skipped = append(skipped, asRunners(q.Test))
			ids = append(ids, q.Test)
		} else if skipper.Owns(dialect) {
			unnamed = append(unnamed, words.Code(q.Test.String()))
		}
	}

	var others []string
	for _, test := range ledger.Tests() {
		other := asRunners(test.TestID)
		reachesIt := func(t runner.Test) bool { return skipper.Reaches(t, other) }
		isMeant := func(id analyzer.TestID) bool { return isOrHolds(id, test.TestID) }
		if skipper.Runs(other, test.Dialect) && slices.ContainsFunc(skipped, reachesIt) && !slices.ContainsFunc(ids, isMeant) {
			others = append(others, words.Code(test.String()))
		}
	}

	var notes reports.Notes
	if len(others) > 0 {
		message := fmt.Sprintf("these arguments also leave out %s, which the runner cannot tell from a quarantined test; rename one of the two",
			words.List(others, "and", maxNamed))
		notes.Warnings = append(notes.Warnings, reports.Note{Message: message})
	}
	if len(unnamed) > 0 {
		message := fmt.Sprintf("no argument can leave out %s; use a skip in the test's own code", words.List(unnamed, "or", maxNamed))
		notes.Warnings = append(notes.Warnings, reports.Note{Message: message})
	}
	return skipper.Args(skipped), notes
}

func asRunners(id analyzer.TestID) runner.Test {
	return runner.Test{Class: id.Class, Name: id.Name, Scope: id.Scope}
}

// isOrHolds reports whether a test is another, or has that for a subtest or a case.
func isOrHolds(id, other analyzer.TestID) bool {
	isPart := strings.HasPrefix(other.Name, id.Name+"/") || strings.HasPrefix(other.Name, id.Name+"[")
	return id == other || isPart && id.Class == other.Class && id.Scope == other.Scope
}
