package pages

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/output/view"
)

var noon = time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC)

// flakyHistory has so many tests, each of which failed and passed on each of so many commits.
func flakyHistory(tests, commits int) *History {
	results := make([]analyzer.Result, tests)
	for i := range results {
		name := fmt.Sprintf("Test%s%d", strings.Repeat("Long", 60), i)
		results[i] = analyzer.Result{
			Test:  &analyzer.Test{TestID: analyzer.TestID{Class: strings.Repeat("shop/", 50), Name: name}},
			Tally: analyzer.Tally{Passed: 1, Failed: 1},
		}
	}
	var ledger analyzer.Ledger
	for commit := range commits {
		ledger.Add(analyzer.Labels{Time: noon, Commit: fmt.Sprint("c", commit), OnDefault: true}, results)
	}
	return New(analyzer.New(&ledger, analyzer.Options{Now: noon}), view.Site{})
}

func byPath(h *History) map[string]Page {
	pages := map[string]Page{}
	for _, page := range h.Pages() {
		pages[page.Path] = page
	}
	return pages
}

func TestOnlyASmallHistorysReadmeIsRedrawnForEachRun(t *testing.T) {
	for tests, wantRedrawn := range map[int]bool{maxEagerPages: true, maxEagerPages + 1: false} {
		before := byPath(flakyHistory(tests, 2))["README.md"]
		after := byPath(flakyHistory(tests, 3))["README.md"]
		if redrawn := after.Stamp != before.Stamp; redrawn != wantRedrawn {
			t.Errorf("with %d tests, the README is redrawn: %t", tests, redrawn)
		}
	}
}

func TestAHugeHistoryStaysWithinGitHubsLimits(t *testing.T) {
	pages := byPath(flakyHistory(maxTestPages+200, 2))
	const otherFiles = 4
	if len(pages) != maxTestPages+otherFiles {
		t.Errorf("there are %d files", len(pages))
	}
	readme := string(pages["README.md"].Draw())
	if len(readme) > 500<<10 || !strings.Contains(readme, "`flakeodds report --format html` lists the other") {
		t.Errorf("the README has %d bytes, or does not say where the other tests are", len(readme))
	}
}

func TestSlugIsASafeAndDistinctFileName(t *testing.T) {
	slash := slug(analyzer.TestID{Name: "../a/b"})
	space := slug(analyzer.TestID{Name: "a b"})
	if !strings.HasPrefix(slash, "a-b-") || !strings.HasPrefix(space, "a-b-") || slash == space {
		t.Errorf("got %q and %q", slash, space)
	}
}
