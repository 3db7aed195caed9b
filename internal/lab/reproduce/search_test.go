package reproduce

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/lab/provoke"
	"github.com/flakeodds/flakeodds/internal/lab/provoke/adapter"
	"github.com/flakeodds/flakeodds/internal/lab/recipe"
	"github.com/flakeodds/flakeodds/internal/lab/trials"
	"github.com/flakeodds/flakeodds/internal/runner"
)

var victim = recipe.Test{Name: "victim", File: "a_test.go"}

// A model stands for a test of 30 sites among 12 other tests. The last four of those are in another file.
type model struct {
	// failsAt returns the line at which one run fails, or 0. Before names the tests that the process has run.
	failsAt func(t recipe.Treatment, before []string) int
	// noRace makes the race detector fail to build.
	noRace bool
	// sleepInMs is added to each trial, outside the test itself.
	sleepInMs float64
}

func (model) Test() recipe.Test { return victim }

func (model) Abilities() adapter.Abilities {
	return adapter.Abilities{Order: true, HashSeed: true, RandomSeed: true, Clock: true, Race: true, Delays: true}
}

func (model) Others(_ context.Context, reach runner.Reach) ([]recipe.Test, error) {
	var others []recipe.Test
	for i := range 12 {
		others = append(others, recipe.Test{Name: fmt.Sprint("t", i)})
	}
	if reach == runner.ReachFile {
		return others[:8], nil
	}
	return others, nil
}

func (m model) Try(_ context.Context, plan adapter.Plan, _ time.Duration) (provoke.Attempt, error) {
	if plan.Race && m.noRace {
		return provoke.Attempt{}, errors.New("-race needs cgo")
	}
	attempt := provoke.Attempt{Trial: trials.Trial{Outcome: trials.Passed, ElapsedMs: 10 + m.sleepInMs}}
	if plan.Surveys {
		attempt.Seen = adapter.Observation{ClockReadings: 3, UsesRandom: true}
		for line := 1; line <= 30; line++ {
			attempt.Seen.Sites = append(attempt.Seen.Sites, recipe.Site{File: "a.go", Line: line})
		}
	}

	var before []string
	for _, test := range append(slices.Clone(plan.After), victim) {
		try := adapter.Try{Test: test, Status: runner.StatusPassed}
		if line := m.failsAt(plan.Treatment, before); line > 0 && test.Is(victim) {
			try.Status = runner.StatusFailed
			try.Failure = fmt.Sprintf("a_test.go:%d: wrong", line)
			attempt.Outcome = trials.Failed
			attempt.Failure = analyzer.Failure{Message: try.Failure}
		}
		attempt.Seen.Tries = append(attempt.Seen.Tries, try)
		before = append(before, test.Name)
	}
	return attempt, nil
}

func when(isTrue bool, line int) int {
	if isTrue {
		return line
	}
	return 0
}

func delayAt(t recipe.Treatment, line int) time.Duration {
	for _, d := range t.Delays {
		if d.Line == line {
			return d.By
		}
	}
	return 0
}

func flakeFailure() recipe.Failure {
	return recipe.Failure{Message: "wrong", File: victim.File, Line: 31}
}

func search(t *testing.T, o Search, m model) Finding {
	t.Helper()
	found, err := o.run(t.Context(), m, func(string) string { return "" })
	if err != nil {
		t.Fatal(err)
	}
	return found
}

func TestEachCauseIsNamedAndShrunk(t *testing.T) {
	const ms = time.Millisecond
	for name, c := range map[string]struct {
		fails     func(t recipe.Treatment, before []string) bool
		want      string
		maxTrials int
	}{
		"one line": {
			func(t recipe.Treatment, _ []string) bool { return delayAt(t, 7) > 3*ms },
			"timing: when `a.go:7` is delayed by 5 ms", 40,
		},
		"a wide margin": {
			func(t recipe.Treatment, _ []string) bool { return delayAt(t, 2) > 150*ms },
			"timing: when `a.go:2` is delayed by 200 ms", 45,
		},
		"two lines": {
			func(t recipe.Treatment, _ []string) bool { return delayAt(t, 3) > 0 && delayAt(t, 9) > 0 },
			"timing: [a.go:3 a.go:9]", 300,
		},
		"pauses only hint at a line": {
			func(t recipe.Treatment, _ []string) bool { return t.Pauses.For > 0 || delayAt(t, 4) > 0 },
			"timing: when `a.go:4` is delayed by 1 ms", 40,
		},
		"only the first visit": {
			func(t recipe.Treatment, _ []string) bool { return delayAt(t, 2) > 0 && t.Delays[0].Times == 1 },
			"timing: [a.go:2]", 300,
		},
		"a data race": {func(t recipe.Treatment, _ []string) bool { return t.Race }, "timing: under `-race`", 20},
		"copies":      {func(t recipe.Treatment, _ []string) bool { return t.Copies > 1 }, "load: when 4 copies of it run at once", 150},
		"a time zone": {
			func(t recipe.Treatment, _ []string) bool { return t.Env["TZ"] == "Etc/GMT+12" },
			"environment: with `TZ=Etc/GMT+12`", 15,
		},
		"a seed": {func(t recipe.Treatment, _ []string) bool { return t.RandomSeed == 17 }, "seed: with the random seed 17", 160},
		"a second": {
			func(t recipe.Treatment, _ []string) bool { return t.Clock.AfterReading == 2 },
			"environment: when a new second starts while it runs", 20,
		},
		"midnight": {
			func(t recipe.Treatment, _ []string) bool { return t.Clock.Crosses == recipe.Midnight },
			"environment: when midnight passes while it runs", 20,
		},
		"a polluter":     {func(_ recipe.Treatment, b []string) bool { return slices.Contains(b, "t5") }, "order: after `t5`", 3},
		"a far polluter": {func(_ recipe.Treatment, b []string) bool { return slices.Contains(b, "t10") }, "order: after `t10`", 200},
		"two polluters": {
			func(_ recipe.Treatment, b []string) bool { return slices.Contains(b, "t1") && slices.Contains(b, "t6") },
			"order: after `t1` and `t6`", 15,
		},
		"its own repeat": {
			func(_ recipe.Treatment, b []string) bool { return slices.Contains(b, "victim") },
			"repeat: when it runs 2 times in one process", 13,
		},
		"a polluter behind its own repeat": {
			func(_ recipe.Treatment, b []string) bool {
				return slices.Contains(b, "victim") || slices.Contains(b, "t2")
			},
			"order: after `t2`", 10,
		},
		"a test that it needs": {func(_ recipe.Treatment, b []string) bool { return !slices.Contains(b, "t3") }, "order: [t3]", 15},
		"always":               {func(recipe.Treatment, []string) bool { return true }, "plain: by itself", 30},
	} {
		t.Run(name, func(t *testing.T) {
			found := search(t, Search{}, model{failsAt: func(t recipe.Treatment, b []string) int { return when(c.fails(t, b), 31) }})
			if found.Recipe == nil {
				t.Fatalf("no recipe: %+v", found)
			}
			r := found.Recipe
			inWords := fmt.Sprintf("%s: %s", r.Cause, r.When())
			asList := fmt.Sprintf("%s: %v", r.Cause, slices.Sorted(slices.Values(r.Where())))
			if inWords != c.want && asList != c.want {
				t.Errorf("got %s, want %s", inWords, c.want)
			}
			if found.With != (analyzer.Tally{Failed: 20}) || found.Without.Failed > 0 || found.Trials > c.maxTrials {
				t.Errorf("failed %+v, and %+v without, after %d trials", found.With, found.Without, found.Trials)
			}
		})
	}
}

func TestOnlyTheRecordedFailureCounts(t *testing.T) {
	thinMargin := func(t recipe.Treatment, _ []string) int { return when(delayAt(t, 1) > 0, 10) }
	withFlake := func(t recipe.Treatment, b []string) int { return max(thinMargin(t, b), when(delayAt(t, 8) > 0, 31)) }
	recorded := Search{Sought: []recipe.Failure{flakeFailure()}}

	found := search(t, recorded, model{failsAt: withFlake})
	if found.Recipe == nil || found.Recipe.Delays[0].Line != 8 || !found.Recipe.Failure.WasSeen {
		t.Errorf("with the flake: %+v", found.Recipe)
	}
	found = search(t, recorded, model{failsAt: thinMargin})
	if found.Recipe != nil || found.Lead != nil || found.Unlike == nil || !found.IsFinished {
		t.Errorf("with only another failure: %+v", found)
	}
	found = search(t, Search{}, model{failsAt: thinMargin})
	if found.Recipe == nil || found.Recipe.Failure.WasSeen {
		t.Errorf("with no record: %+v", found.Recipe)
	}
}

func TestAMovedClockIsNotTakenForMidnight(t *testing.T) {
	readsFileTimes := func(t recipe.Treatment, _ []string) int {
		return when(t.Clock.Crosses == recipe.Midnight || t.Clock.Crosses == recipe.FarSecond, 31)
	}
	if found := search(t, Search{}, model{failsAt: readsFileTimes}); found.Recipe != nil || found.Lead != nil {
		t.Errorf("got %+v", found)
	}
}

func TestATestThatHangsAfterAllTheOthersBlamesNoneOfThem(t *testing.T) {
	other := recipe.Test{Name: "other"}
	var hung outcome
	hung.Exit = -1
	hung.Seen.Tries = []adapter.Try{{Test: other, Status: runner.StatusPassed}}
	s := searcher{tester: model{}}
	if culprit, wasEnded := s.whoEnded(hung, []recipe.Test{other}); wasEnded {
		t.Errorf("%s was blamed", culprit.Name)
	}
}

func TestTheHistorysConditionsComeFirst(t *testing.T) {
	recorded := Recorded{Conditions: analyzer.Conditions{"POOL": "1", "os": "linux", "parallel": "8", "NODE_OPTIONS": "x"}}
	m := model{failsAt: func(t recipe.Treatment, _ []string) int { return when(t.Env["POOL"] == "1", 31) }}
	if env := recorded.treatment().Env; len(env) != 1 {
		t.Errorf("the history sets %v", env)
	}
	found := search(t, Search{Conditions: []recipe.Treatment{recorded.treatment()}}, m)
	if found.Recipe == nil || found.Recipe.When() != "with `POOL=1`" {
		t.Errorf("got %+v", found.Recipe)
	}
}

// Many treatments are tried on a test that fails by itself, and none of them may get the blame.
func TestChanceMakesNoRecipe(t *testing.T) {
	const searches = 20
	for _, rate := range []float64{0.02, 0.1, 0.3, 0.6} {
		blamed := 0
		for seed := range uint64(searches) {
			random := rand.New(rand.NewPCG(seed, 7))
			byChance := func(t recipe.Treatment, before []string) int {
				return when(len(before) == len(t.After) && random.Float64() < rate, 31)
			}
			if found := search(t, Search{}, model{failsAt: byChance}); found.Recipe != nil && found.Recipe.Cause != recipe.CausePlain {
				blamed++
			}
		}
		if blamed > searches/20 {
			t.Errorf("at a rate of %v, %d of %d searches blamed a treatment", rate, blamed, searches)
		}
	}
}

func TestASoundTestGivesWhatWasRuledOut(t *testing.T) {
	sound := model{failsAt: func(recipe.Treatment, []string) int { return 0 }, noRace: true}
	found := search(t, Search{}, sound)
	race := found.Rungs[slices.IndexFunc(found.Rungs, func(r Rung) bool { return r.Name == rungRace })]
	if found.Recipe != nil || !found.IsFinished || found.SitesTried != 30 || race.Obstacle != "-race needs cgo" {
		t.Errorf("got %+v", found)
	}
	if found = search(t, Search{Trials: 15}, sound); found.IsFinished || found.Trials != 15 {
		t.Errorf("a budget of 15 gave %d trials, and finished is %v", found.Trials, found.IsFinished)
	}
}

func TestChangedCodeIsSearchedOnlyForItsRecipesFailure(t *testing.T) {
	old := recipe.Recipe{Cause: recipe.CauseTiming, Failure: flakeFailure()}
	old.Delays = []recipe.Delay{{Site: recipe.Site{File: "a.go", Line: 7}, By: 5 * time.Millisecond}}
	// The long delay trips an earlier check, which must not hide that the margin has only widened.
	widened := func(t recipe.Treatment, _ []string) int {
		if delayAt(t, 20) > 200*time.Millisecond {
			return 10
		}
		return when(delayAt(t, 20) > 60*time.Millisecond, 31)
	}
	found := search(t, Search{Again: &old}, model{failsAt: widened})
	if found.Recipe == nil || found.Recipe.LongestDelay() != 100*time.Millisecond {
		t.Errorf("got %+v", found.Recipe)
	}

	otherFaults := func(t recipe.Treatment, _ []string) int {
		return max(when(delayAt(t, 2) > 0, 10), when(t.Copies > 1, 31))
	}
	if found = search(t, Search{Again: &old}, model{failsAt: otherFaults}); found.Recipe != nil || found.Lead != nil || !found.IsFinished {
		t.Errorf("got %+v", found)
	}
}

func TestAShortDeadlineOnANewLineIsFoundOut(t *testing.T) {
	const ms = time.Millisecond
	old := recipe.Recipe{Cause: recipe.CauseTiming, Failure: flakeFailure()}
	old.Delays = []recipe.Delay{{Site: recipe.Site{File: "a.go", Line: 7}, By: 5 * ms}}
	again := Search{
		Again:    &old,
		Prefers:  func(site recipe.Site) bool { return site.Line == 7 },
		NewLines: []recipe.Span{{File: victim.File, First: 28, Last: 30}},
	}

	for deadline, isFoundOut := range map[time.Duration]bool{50 * ms: true, 600 * ms: true, 1000 * ms: false} {
		givesUp := func(t recipe.Treatment, _ []string) int {
			return when(delayAt(t, 7) > 0 && delayAt(t, 7)*time.Duration(t.Delays[0].Times) > deadline, 29)
		}
		if found := search(t, again, model{failsAt: givesUp}); (found.Recipe != nil) != isFoundOut {
			t.Errorf("with a deadline of %s, the recipe is %+v", deadline, found.Recipe)
		}
	}
}

func TestASleepInAHookIsOutlasted(t *testing.T) {
	old := recipe.Recipe{Cause: recipe.CauseTiming, Failure: flakeFailure()}
	again := Search{Again: &old, Prefers: func(site recipe.Site) bool { return site.Line == 7 }, FormerTime: 10 * time.Millisecond}
	sleepsLonger := model{
		failsAt:   func(t recipe.Treatment, _ []string) int { return when(delayAt(t, 7) > 4*time.Second, 31) },
		sleepInMs: 4000,
	}
	if found := search(t, again, sleepsLonger); found.Recipe == nil || found.Recipe.LongestDelay() != 5*time.Second {
		t.Errorf("got %+v", found.Recipe)
	}
}

func TestAFailureThatCameByItselfHidesNoOtherForGood(t *testing.T) {
	plainTrials := 0
	twoFlakes := func(t recipe.Treatment, _ []string) int {
		if isSame(t, recipe.Treatment{}) {
			plainTrials++
			return when(plainTrials == 1, 10)
		}
		return when(delayAt(t, 8) > 0, 31)
	}
	found := search(t, Search{}, model{failsAt: twoFlakes})
	if found.Recipe == nil || found.Recipe.Failure.Line != 31 || found.Recipe.Failure.WasSeen || found.ByItself.Line != 10 {
		t.Errorf("got %+v", found)
	}
}

func TestWhereMostSeedsFailAnotherSeedIsTheContrast(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 0))
	mostSeeds := func(t recipe.Treatment, _ []string) int {
		seed, err := strconv.Atoi(t.Env[recipe.HashSeedVariable])
		if err != nil {
			seed = random.Int()
		}
		return when(seed%6 != 4, 31)
	}
	found := search(t, Search{}, model{failsAt: mostSeeds})
	if found.Recipe == nil || found.Recipe.When() != "with `PYTHONHASHSEED=1`" || found.Recipe.PassesWithSeed != 4 || found.Without.Failed > 0 {
		t.Errorf("got %+v", found)
	}
}

func TestAChangeThatOnlyShiftsARareSeedIsFoundOut(t *testing.T) {
	old := recipe.Recipe{Cause: recipe.CauseSeed, Treatment: recipe.Treatment{RandomSeed: 40}, Failure: flakeFailure()}
	shifted := model{failsAt: func(t recipe.Treatment, _ []string) int { return when(t.RandomSeed == 300, 31) }}
	if found := search(t, Search{Again: &old}, shifted); found.Recipe == nil {
		t.Errorf("got %+v", found)
	}
	if found := search(t, Search{Again: &old, Trials: 200}, shifted); found.IsFinished {
		t.Error("a search of too few seeds says that it has finished")
	}
}
