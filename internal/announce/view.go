package announce

import (
	"encoding/json"

	"github.com/flakeodds/flakeodds/internal/incident"
	"github.com/flakeodds/flakeodds/internal/output/view"
	"github.com/flakeodds/flakeodds/internal/output/words"
)

// These keep the output far below the 128 KB that one variable of the environment may hold.
const (
	maxLineBytes = 30_000
	maxTextBytes = 300
	maxOwners    = 10
)

// A Flake is what a message says of one test, or of the tests of one incident.
type Flake struct {
	// ID is that of the test that stands for them all, whose trials are given.
	ID         string   `json:"id"`
	Name       string   `json:"name"`
	Tests      int      `json:"tests"`
	Failed     int      `json:"failed"`
	Trials     int      `json:"trials"`
	Recurrence bool     `json:"recurrence"`
	FirstLine  string   `json:"first_line"`
	Owners     []string `json:"owners"`
	URL        string   `json:"url"`
}

// Flakes describes some problems, with links to their pages.
func Flakes(problems []incident.Problem, pages view.Linker) []Flake {
	clip := func(text string) string { return words.Clip(words.Line(text), maxTextBytes) }
	var flakes []Flake
	for _, p := range problems {
		lead := p.Lead()
		flakes = append(flakes, Flake{
			ID:         clip(lead.Test.String()),
			Name:       clip(view.ProblemName(p, maxTextBytes/2).Text),
			Tests:      len(p.Tests),
			Failed:     lead.Tally.Failed,
			Trials:     lead.Tally.Failed + lead.Tally.Passed,
			Recurrence: lead.Course.Recurrence,
			FirstLine:  clip(p.FirstLine()),
			Owners:     firstOwners(p),
			URL:        pages.URL(lead.Test.TestID),
		})
	}
	return flakes
}

func firstOwners(p incident.Problem) []string {
	owners := incident.Owners(p.Tests)
	return owners[:min(len(owners), maxOwners)]
}

// Line returns as many of the first flakes as fit, as one line of JSON.
func Line(flakes []Flake) string {
	line := "[]"
	for count := 1; count <= len(flakes); count++ {
		longer, err := json.Marshal(flakes[:count])
		if err != nil || len(longer) > maxLineBytes {
			break
		}
		line = string(longer)
	}
	return line
}
