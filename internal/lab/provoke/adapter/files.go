package adapter

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/flakeodds/flakeodds/internal/lab/recipe"
	"github.com/flakeodds/flakeodds/internal/runner"
)

// PlanVariable names the file from which a helper reads its plan.
const PlanVariable = "FLAKEODDS_PLAN"

// planFile is a plan as a helper reads it. Its lists are never null.
type planFile struct {
	// Roots are the folders whose files are the project's own. Paths in plans and notes start at whichever holds the file.
	Roots []string `json:"roots"`
	// Notes is the file to which the helper appends.
	Notes   string     `json:"notes"`
	Test    testJSON   `json:"test"`
	After   []testJSON `json:"after"`
	Surveys bool       `json:"surveys"`

	RandomSeed        int             `json:"random_seed"`
	ClockCrosses      recipe.Boundary `json:"clock_crosses"`
	ClockAfterReading int             `json:"clock_after_reading"`
	Delays            []delayJSON     `json:"delays"`
}

type testJSON struct {
	Name   string   `json:"name"`
	Class  string   `json:"class"`
	Scope  string   `json:"scope"`
	File   string   `json:"file"`
	Titles []string `json:"titles"`
}

type delayJSON struct {
	recipe.Site
	Ms    float64 `json:"ms"`
	Times int     `json:"times"`
}

func newTestJSON(t recipe.Test) testJSON {
	return testJSON{Name: t.Name, Class: t.Class, Scope: t.Scope, File: t.File, Titles: append([]string{}, t.Titles...)}
}

// WritePlan writes the file that a subject's helper reads, and empties the file of notes.
func WritePlan(path, notes string, s Subject, plan Plan) error {
	file := planFile{
		Roots:             s.In.Roots(),
		Notes:             notes,
		Test:              newTestJSON(s.Test),
		After:             []testJSON{},
		Surveys:           plan.Surveys,
		RandomSeed:        plan.RandomSeed,
		ClockCrosses:      plan.Clock.Crosses,
		ClockAfterReading: plan.Clock.AfterReading,
		Delays:            []delayJSON{},
	}
	for _, test := range plan.After {
		file.After = append(file.After, newTestJSON(test))
	}
	for _, d := range plan.Delays {
		file.Delays = append(file.Delays, delayJSON{Site: d.Site, Ms: d.By.Seconds() * 1000, Times: d.Times})
	}

	text, err := json.Marshal(file)
	if err != nil {
		return err
	}
	return errors.Join(os.WriteFile(path, text, 0o644), os.WriteFile(notes, nil, 0o644))
}

// A Note is one line of JSON that a helper writes. It has one of these fields.
type Note struct {
	// Site is noted at its first visit in a survey, and otherwise as it is first delayed.
	Site *recipe.Site `json:"site"`
	// Try is noted as a test ends.
	Try *tryJSON `json:"try"`
	// ClockReadings is the count so far. A helper need not note more than the first few.
	ClockReadings int  `json:"clock_readings"`
	UsesRandom    bool `json:"uses_random"`
}

type tryJSON struct {
	testJSON
	Status  runner.Status `json:"status"`
	Failure string        `json:"failure"`
	Ms      float64       `json:"ms"`
	Cases   int           `json:"cases"`
}

// ReadNotes sums up a file of notes. A line that was cut short is left out.
func ReadNotes(path string) (Observation, error) {
	text, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Observation{}, err
	}

	var seen Observation
	for line := range bytes.Lines(text) {
		var note Note
		if json.Unmarshal(line, &note) == nil {
			seen.add(note)
		}
	}
	return seen, nil
}

func (o *Observation) add(note Note) {
	if note.Site != nil && !slices.Contains(o.Sites, *note.Site) {
		o.Sites = append(o.Sites, *note.Site)
	}
	if t := note.Try; t != nil {
		o.Tries = append(o.Tries, Try{
			Test:    recipe.Test{Name: t.Name, Class: t.Class, Scope: t.Scope, File: t.File, Titles: t.Titles},
			Status:  t.Status,
			Failure: t.Failure,
			Took:    time.Duration(t.Ms * float64(time.Millisecond)),
			Cases:   t.Cases,
		})
	}
	o.ClockReadings = max(o.ClockReadings, note.ClockReadings)
	o.UsesRandom = o.UsesRandom || note.UsesRandom
}
