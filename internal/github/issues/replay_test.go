package issues

import (
	"errors"
	"io/fs"
	"math"
	"os"
	"slices"
	"testing"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/testkit/calibrate"
)

// Real histories are replayed a day at a time, with nobody fixing or closing anything.
func TestReplaysNeverFloodTheTracker(t *testing.T) {
	if os.Getenv("FLAKEODDS_SLOW") == "" {
		t.Skip("it analyzes months of history once for each day; set FLAKEODDS_SLOW=1")
	}
	loaders := map[string]func(string) ([]calibrate.Build, error){"Ozone": calibrate.LoadBuilds, "OpenShift": calibrate.LoadOpenShift}
	for name, load := range loaders {
		t.Run(name, func(t *testing.T) {
			builds, err := load("../../../../shared/data")
			if errors.Is(err, fs.ErrNotExist) {
				t.Skip("the public data is not here")
			}
			if err != nil {
				t.Fatal(err)
			}
			replay(newSite(newWorld(t)), calibrate.LedgerOf(builds))
		})
	}
}

func replay(s *site, whole *analyzer.Ledger) {
	t := s.t
	batches := whole.Batches
	slices.SortStableFunc(batches, func(a, b analyzer.Batch) int { return a.Time.Compare(b.Time) })
	s.ledger = whole
	s.now = batches[0].Time

	total := map[Verb]int{}
	days, mostOpen, recorded := 0, 0, 0
	for recorded < len(batches) {
		s.wait(day)
		days++
		for recorded < len(batches) && !batches[recorded].Time.After(s.now) {
			recorded++
		}
		s.ledger.Batches = batches[:recorded]

		createdBefore := total[Create]
		if outcome := s.keep(); outcome != nil {
			for _, a := range outcome.Done {
				total[a.Verb]++
			}
			if len(outcome.Warnings) > 0 {
				t.Errorf("day %d: %v", days, outcome.Warnings)
			}
		}
		s.wantNoTurn("just after another")

		open := 0
		for _, issue := range s.hub.AllIssues() {
			if issue.Closed.IsZero() {
				open++
			}
		}
		mostOpen = max(mostOpen, open)
		if created := total[Create] - createdBefore; created > 3 || open > 20 {
			t.Errorf("day %d: %d issues are new, and %d are open", days, created, open)
		}
	}

	issueOf := map[analyzer.TestID]int{}
	for _, e := range s.ledger.Events {
		if e.Kind != analyzer.EventIssue {
			continue
		}
		if issueOf[e.Test] != 0 {
			t.Errorf("%s has issues %d and %d", e.Test, issueOf[e.Test], e.Issue)
		}
		issueOf[e.Test] = e.Issue
	}
	if total[Create] == 0 {
		t.Error("no issue was opened")
	}
	s.limits = Limits{New: math.MaxInt, Open: math.MaxInt}
	waiting := slices.DeleteFunc(Decide(s.facts(), nil), func(a Action) bool { return a.Verb != Create })
	t.Logf("at the end, %d problems wait for room", len(waiting))
	if len(waiting) > 0 {
		t.Logf("the costliest of them turned %d jobs red", waiting[0].Problem.RedJobs)
	}
	t.Logf("in %d days: %v, for %d tests, and at most %d open", days, total, len(issueOf), mostOpen)
}
