package recipe

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/flakeodds/flakeodds/internal/output/words"
)

// Place returns the site as "file:line".
func (s Site) Place() string { return s.File + ":" + strconv.Itoa(s.Line) }

// Where lists what makes the test fail, for programs: places, the ids of tests, and settings as NAME=value.
func (r Recipe) Where() []string {
	var where []string
	for _, d := range r.Delays {
		where = append(where, d.Place())
	}
	for _, test := range slices.Concat(r.After, r.PassesAfter) {
		where = append(where, test.ID().String())
	}
	where = append(where, r.assignments()...)

	settings := []struct {
		isSet bool
		text  string
	}{
		{r.RandomSeed != 0, fmt.Sprint("random-seed=", r.RandomSeed)},
		{r.Shuffle != 0, fmt.Sprint("shuffle=", r.Shuffle)},
		{r.Clock.Crosses != "", fmt.Sprint("clock=", r.Clock.Crosses)},
		{r.Race, "race=true"},
		{r.Copies > 1, fmt.Sprint("copies=", r.Copies)},
		{r.Pauses.For > 0, fmt.Sprint("pauses=", r.Pauses.For)},
		{r.Gap > 0, fmt.Sprint("gap=", r.Gap)},
	}
	for _, setting := range settings {
		if setting.isSet {
			where = append(where, setting.text)
		}
	}
	return slices.Compact(where)
}

func (t Treatment) assignments() []string {
	var all []string
	for _, name := range slices.Sorted(maps.Keys(t.Env)) {
		all = append(all, name+"="+t.Env[name])
	}
	return all
}

// When completes the phrase "it fails", as in "when `cache.go:254` is delayed by 1 ms".
func (r Recipe) When() string {
	var clauses []string
	for _, d := range r.Delays {
		clauses = append(clauses, "when "+words.Code(d.Place())+" is delayed by "+Milliseconds(d.By))
	}
	for _, assignment := range r.assignments() {
		clauses = append(clauses, "with "+words.Code(assignment))
	}

	others := []struct {
		isSet bool
		text  string
	}{
		{len(r.After) > 0, r.whenAfter()},
		{r.RandomSeed != 0, fmt.Sprint("with the random seed ", r.RandomSeed)},
		{r.Shuffle != 0, fmt.Sprintf("with `-shuffle=%d`", r.Shuffle)},
		{r.Clock.Crosses == Second, "when a new second starts while it runs"},
		{r.Clock.Crosses == Midnight, "when midnight passes while it runs"},
		{r.Race, "under `-race`"},
		{r.Copies > 1, fmt.Sprintf("when %d copies of it run at once", r.Copies)},
		{r.Pauses.For > 0, "when its processes are paused now and then for up to " + Milliseconds(r.Pauses.For)},
		{r.Gap > 0, "after a pause of " + r.Gap.String()},
	}
	for _, other := range others {
		if other.isSet {
			clauses = append(clauses, other.text)
		}
	}

	if len(clauses) == 0 {
		return "by itself"
	}
	return words.List(clauses, "and", len(clauses))
}

func (r Recipe) whenAfter() string {
	if !slices.ContainsFunc(r.After, func(t Test) bool { return !t.Is(r.Test) }) {
		return fmt.Sprintf("when it runs %d times in one process", len(r.After)+1)
	}
	return "after " + ListTests(r.After)
}

// ListTests names some tests in a sentence.
func ListTests(tests []Test) string {
	const maxNamed = 3
	var names []string
	for _, test := range tests {
		id := test.ID()
		// Node's runners repeat a test's titles in its class.
		if len(test.Titles) > 0 && (test.Class == test.Name || test.Class == test.Titles[len(test.Titles)-1]) {
			id.Class = ""
		}
		names = append(names, words.Code(id.String()))
	}
	return words.List(names, "and", maxNamed)
}

// Milliseconds spells a delay, as in "25 ms".
func Milliseconds(d time.Duration) string {
	return strconv.FormatFloat(float64(d.Microseconds())/1000, 'f', -1, 64) + " ms"
}
