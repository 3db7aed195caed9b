package prove

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/flakeodds/flakeodds/analyzer"
)

var usualAnalysis = analyzer.Options{Confidence: analyzer.DefaultConfidence}

func tally(failed, trials int) analyzer.Tally {
	return analyzer.Tally{Failed: failed, Passed: trials - failed}
}

// provoked returns the evidence of three arms.
func provoked(control, base, head analyzer.Tally) evidence {
	return evidence{provoked: true, control: control, base: base, head: head}
}

func TestWhenAProofStopsAndWhatItSays(t *testing.T) {
	retry := []analyzer.Edit{{Kind: analyzer.EditMasks}}
	withVoid := analyzer.Tally{Passed: 50, Skipped: 1}
	for name, c := range map[string]struct {
		evidence evidence
		stops    bool
		outcome  analyzer.Outcome
		obstacle Obstacle
	}{
		"a fifth of the rate is ruled out": {evidence{base: tally(5, 50), head: tally(0, 189)}, true, analyzer.Fixed, NoObstacle},
		"masked":                           {evidence{base: tally(1, 3), head: tally(0, 3), edits: retry}, true, analyzer.Unproven, HeadMasked},
		"masked, with a rare flake":        {evidence{base: tally(0, 50), head: tally(0, 50), edits: retry}, true, analyzer.NoBaseline, HeadMasked},
		"five failures against none":       {evidence{base: tally(5, 50), head: tally(0, 50)}, false, analyzer.Fixed, NoObstacle},
		"four failures against none":       {evidence{base: tally(4, 50), head: tally(0, 50)}, false, analyzer.Unproven, BudgetSpent},
		"the head is not yet level":        {evidence{base: tally(9, 50), head: tally(0, 49)}, false, analyzer.Fixed, NoObstacle},
		"the head fails":                   {evidence{base: tally(0, 3), head: tally(1, 3)}, true, analyzer.Refuted, NoObstacle},
		"nothing fails":                    {evidence{base: tally(0, 99), head: tally(0, 99)}, false, analyzer.NoBaseline, BaseNeverFailed},
		"both only fail so far":            {evidence{base: tally(9, 9), head: tally(9, 9)}, false, analyzer.Refuted, BaseBroken},
		"the base only fails":              {evidence{base: tally(10, 10), head: tally(0, 9)}, true, analyzer.NoBaseline, BaseBroken},
		"a void trial of the head":         {evidence{base: tally(5, 50), head: withVoid}, false, analyzer.NotRun, HeadVoid},

		"provoked five times": {provoked(tally(0, 5), tally(5, 5), tally(0, 5)), true, analyzer.Fixed, NoObstacle},
		"provoked four times": {
			provoked(tally(0, 4), tally(4, 4), tally(0, 4)), false, analyzer.NoBaseline, ProvocationTooWeak,
		},
		"provoked on both sides": {provoked(tally(0, 1), tally(1, 1), tally(1, 1)), true, analyzer.Refuted, NoObstacle},
		"a weak provocation":     {provoked(tally(0, 9), tally(5, 9), tally(0, 9)), false, analyzer.Fixed, NoObstacle},
		"a control that fails":   {provoked(tally(2, 5), tally(5, 5), tally(0, 5)), false, analyzer.Fixed, NoObstacle},
		"a control that flakes":  {provoked(tally(2, 8), tally(8, 8), tally(0, 8)), true, analyzer.Fixed, NoObstacle},
		"a new test":             {evidence{base: tally(5, 5), head: tally(0, 5), isNewTest: true}, true, analyzer.Fixed, NoObstacle},
		"a new test that flakes": {evidence{base: tally(5, 6), head: tally(0, 6), isNewTest: true}, false, analyzer.Fixed, NoObstacle},
		"provoked, with a void trial": {
			provoked(tally(0, 5), tally(5, 5), withVoid), false, analyzer.NotRun, HeadNotProvoked,
		},
	} {
		verdict := c.evidence.verdict(usualAnalysis)
		stops := c.evidence.nextStep(usualAnalysis) == stop
		obstacle := obstacleOf(verdict, c.evidence.provoked)
		if stops != c.stops || verdict.Outcome != c.outcome || obstacle != c.obstacle {
			t.Errorf("%s: got %v, %s and %q; want %v, %s and %q",
				name, stops, verdict.Outcome, obstacle, c.stops, c.outcome, c.obstacle)
		}
	}
}

// A failureRule says whether one start of the command fails.
type failureRule func(random *rand.Rand, side, start int) bool

// rates is the rule of a test that fails at random, at one rate on the base and at another on the head.
func rates(before, after float64) failureRule {
	return func(random *rand.Rand, side, _ int) bool { return random.Float64() < []float64{before, after}[side] }
}

// simulateProof makes the trials of one proof, which has a budget of so many trials of the head.
func simulateProof(random *rand.Rand, budget int, fails failureRule) evidence {
	var tallies [2]analyzer.Tally
	var round []int
	e := evidence{}
	for start := 1; e.head.Trials() < budget; start++ {
		next := e.nextStep(usualAnalysis)
		if next == stop {
			break
		}
		if next == runHead {
			round = []int{head}
		} else if len(round) == 0 {
			round = random.Perm(2)
		}

		side := round[0]
		round = round[1:]
		if fails(random, side, start) {
			tallies[side].Failed++
		} else {
			tallies[side].Passed++
		}
		e = evidence{base: tallies[base], head: tallies[head]}
	}
	return e
}

// shareFixed simulates proofs, and returns the share that say fixed.
func shareFixed(proofs int, fails failureRule) float64 {
	random := rand.New(rand.NewPCG(1, 2))
	fixed := 0
	for range proofs {
		if simulateProof(random, defaultTrials, fails).verdict(usualAnalysis).Outcome == analyzer.Fixed {
			fixed++
		}
	}
	return float64(fixed) / float64(proofs)
}

func TestHalfAPairDoesNotMeetTheBar(t *testing.T) {
	if next := (evidence{base: tally(4, 20), head: tally(0, 21)}).nextStep(usualAnalysis); next != runBoth {
		t.Errorf("the next step is %v, want both sides to go on", next)
	}
}

func TestHowOftenAProofSaysFixed(t *testing.T) {
	for _, c := range []struct {
		name     string
		fails    failureRule
		min, max float64
	}{
		{name: "50% left as it is", fails: rates(0.5, 0.5), max: 0.05},
		{name: "30% left as it is", fails: rates(0.3, 0.3), max: 0.05},
		{name: "5% left as it is", fails: rates(0.05, 0.05), max: 0.05},
		{name: "every tenth start", fails: func(_ *rand.Rand, _, start int) bool { return start%10 == 0 }, max: 0.05},
		{name: "30% cut to 5%", fails: rates(0.3, 0.05), max: 0.15},
		{name: "30% fixed", fails: rates(0.3, 0), min: 1, max: 1},
	} {
		share := shareFixed(200, c.fails)
		t.Logf("%s: %.1f%%", c.name, 100*share)
		if share < c.min || share > c.max {
			t.Errorf("%s is called fixed in %v of proofs, want %v to %v", c.name, share, c.min, c.max)
		}
	}
}

func TestOnlyAProofWithNoBudgetGetsTheDefault(t *testing.T) {
	if o := (Options{}).withDefaults(); o.Trials != 2000 || o.For != 10*time.Minute {
		t.Errorf("no budget gives %d trials in %s", o.Trials, o.For)
	}
	if o := (Options{Trials: 7}).withDefaults(); o.Trials != 7 || o.For != 0 {
		t.Errorf("-n 7 gives %d trials in %s", o.Trials, o.For)
	}
	if o := (Options{For: time.Hour}).withDefaults(); o.Trials < 1e9 || o.For != time.Hour {
		t.Errorf("--for 1h gives %d trials in %s", o.Trials, o.For)
	}
}
