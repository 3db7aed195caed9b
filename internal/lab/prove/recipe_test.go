package prove

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/lab/recipe"
	"github.com/flakeodds/flakeodds/internal/lab/reproduce"
)

const (
	wrongDay    = "{ echo wrong day; exit 1; }"
	failsInWest = `[ "$TZ" != Etc/GMT+12 ] || ` + wrongDay
	failsInEast = `[ "$TZ" != Pacific/Kiritimati ] || ` + wrongDay
)

// projectWithRecipe is like project, with a recipe that sets a time zone in the west.
func projectWithRecipe(t *testing.T, baseScript, headScript string) Options {
	t.Helper()
	o := project(t, baseScript, headScript)
	o.Recipe = &recipe.Recipe{
		NeedsCommand: true,
		Cause:        recipe.CauseEnvironment,
		Treatment:    recipe.Treatment{Env: map[string]string{"TZ": "Etc/GMT+12"}},
		Failure:      recipe.Failure{Message: "wrong day", WasSeen: true},
	}
	return o
}

func TestTheThreeArmsOfARecipe(t *testing.T) {
	for name, c := range map[string]struct {
		base, head string
		says       []string
		// passes and failures are those of the head in the output folder.
		passes, failures int
	}{
		"a fix": {
			base: failsInWest, head: "true", passes: 5,
			says: []string{"is fixed", "failed 5/5 with `TZ=Etc/GMT+12`", "the base passed 5/5", "in other time zones"},
		},
		"no fix":                  {base: failsInWest, head: failsInWest + " # edited", failures: 1, says: []string{"is not fixed"}},
		"another failure of head": {base: failsInWest, head: "echo no such day; false", failures: 1, says: []string{"is not fixed"}},
		"a fix for one zone": {
			base: failsInWest + "\n" + failsInEast, head: failsInEast, failures: 1,
			says: []string{"is not fixed", "with `TZ=Pacific/Kiritimati`", headRecipeFile},
		},
		"a stale recipe": {
			base: failsInEast, head: "true", passes: 5,
			says: []string{"is fixed", "with `TZ=Pacific/Kiritimati`", baseRecipeFile},
		},
		"a broken base": {base: wrongDay, head: "true", says: []string{"and 10 of 10 without it"}},
		"another failure of the base": {
			base: strings.Replace(failsInWest, "wrong day", "no zones", 1), head: "true",
			says: []string{"it failed in another way than the recipe says, with `no zones`"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			o := projectWithRecipe(t, c.base, c.head)
			got := answer(t, o)
			for _, part := range c.says {
				if !strings.Contains(got, part) {
					t.Errorf("want %q in:\n%s", part, got)
				}
			}

			files := sideFiles(t, o, "head")
			failures := strings.Count(files, "<failure")
			passes := strings.Count(files, "<testcase") - failures - strings.Count(files, "<skipped")
			if passes != c.passes || min(failures, 1) != c.failures {
				t.Errorf("the folder has %d passes and %d failures of the head:\n%s", passes, failures, files)
			}
		})
	}
}

func TestASearchThatIsCutShortProvesNothing(t *testing.T) {
	o := projectWithRecipe(t, failsInWest, "true")
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	o.Searching = func(string) {
		wantNoTrials(t, o)
		interrupt()
	}

	result, err := Prove(ctx, o)
	must(t, err)
	if result.Verdict.Outcome != analyzer.Unproven || !result.Verdict.HasCaveat(analyzer.CaveatSearchUnfinished) {
		t.Errorf("the verdict is %s, with %v", result.Verdict.Outcome, result.Verdict.Caveats)
	}
	wantNoPassOfHead(t, o)
}

func TestARecipeLeavesTheWorkTreeAlone(t *testing.T) {
	const litters = "[ ! -e litter ] || exit 7; : >litter; "
	o := projectWithRecipe(t, litters+failsInWest, litters+"true")
	if got := answer(t, o); !strings.Contains(got, "is fixed") {
		t.Errorf("each trial should start from the same files, and the proof says:\n%s", got)
	}
	beside, err := filepath.Glob("../flakeodds-*")
	must(t, err)
	if _, err := os.Stat("litter"); err == nil || len(beside) > 0 {
		t.Errorf("the proof left files in the work tree, or %v", beside)
	}
}

func TestWhichSiteTakesARewrittenOnesPlace(t *testing.T) {
	at := func(line int, point recipe.Point) recipe.Site {
		return recipe.Site{File: "a.go", Line: line, Point: point}
	}
	lost := recipe.LostDelay{Delay: recipe.Delay{Site: at(7, recipe.PointAfter)}, Rewritten: recipe.Span{File: "a.go", First: 10, Last: 12}}
	outside := []recipe.Site{at(7, recipe.PointAfter), at(13, recipe.PointAfter)}

	if got, ok := successorOf(lost, outside); ok {
		t.Errorf("%v is not among the new lines", got)
	}
	if got, _ := successorOf(lost, append(outside, at(10, recipe.PointBefore), at(12, recipe.PointAfter))); got != at(12, recipe.PointAfter) {
		t.Errorf("got %v", got)
	}
}

func TestWhenAMarginHasWidened(t *testing.T) {
	delayed := func(ms int) recipe.Treatment {
		return recipe.Treatment{Delays: []recipe.Delay{{By: time.Duration(ms) * time.Millisecond}}}
	}
	for name, c := range map[string]struct {
		before, after recipe.Treatment
		want          bool
	}{
		"far longer":       {delayed(10), delayed(2000), true},
		"a little longer":  {delayed(200), delayed(300), false},
		"shorter":          {delayed(10), delayed(1), false},
		"with no delay":    {delayed(10), recipe.Treatment{}, false},
		"none to begin at": {recipe.Treatment{Race: true}, delayed(10), false},
	} {
		if got := hasWidened(c.before, c.after); got != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestWhatCountsAsAComeback(t *testing.T) {
	lead := func(cause recipe.Cause) *reproduce.Lead { return &reproduce.Lead{Recipe: recipe.Recipe{Cause: cause}} }
	for name, c := range map[string]struct {
		finding reproduce.Finding
		want    bool
	}{
		"the same failure, once":        {reproduce.Finding{Lead: lead(recipe.CauseTiming)}, true},
		"another failure under a delay": {reproduce.Finding{Unlike: lead(recipe.CauseTiming)}, false},
		"another failure by itself":     {reproduce.Finding{Unlike: lead(recipe.CausePlain)}, true},
	} {
		if got := cameBack(c.finding) != nil; got != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
