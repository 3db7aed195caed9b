package calibrate

import (
	"math"
	"runtime/debug"
	"testing"
)

// These are quick versions, on fixed seeds, of what `go run ./tools/calibrate` measures.
// The figures that they are held to come from simulations written apart from the analyzer.

// tolerance is in percentage points.
const tolerance = 1.5

func TestMain(m *testing.M) {
	// Nearly all that a simulation allocates is short-lived.
	debug.SetGCPercent(1000)
	m.Run()
}

func atMost(t *testing.T, what string, got Share, maxPercent float64) {
	t.Helper()
	if got.Of == 0 || got.Percent() > maxPercent {
		t.Errorf("%s: %.1f%% of %.0f, want at most %.1f%%", what, got.Percent(), got.Of, maxPercent)
	}
}

func atLeast(t *testing.T, what string, got Share, minPercent float64) {
	t.Helper()
	if got.Percent() < minPercent {
		t.Errorf("%s: %.1f%% of %.0f, want at least %.1f%%", what, got.Percent(), got.Of, minPercent)
	}
}

func about(t *testing.T, what string, got Share, percent float64) {
	t.Helper()
	// A share of few cases is also allowed its own sampling error, which is two standard errors.
	samplingError := 2 * math.Sqrt(percent*(100-percent)/max(got.Of, 1))
	if got.Of == 0 || math.Abs(got.Percent()-percent) > max(tolerance, samplingError) {
		t.Errorf("%s: %.1f%% of %.0f, want %.1f%%", what, got.Percent(), got.Of, percent)
	}
}

func TestIndependentTrials(t *testing.T) {
	for _, rate := range []float64{0.05, 0.3} {
		s := Setting{Rate: rate, Window: 270}
		atMost(t, "after the first failure", ClaimAfter(s, 1, 1, 50), 0)
		atMost(t, "after the tenth", ClaimAfter(s, 10, 1, 100), 5.5)
		atMost(t, "pushed ten times", ClaimAfter(s, 3, 10, 50), 5.5)
	}
	for _, rate := range []float64{0.0002, 0.001, 0.005} {
		atMost(t, "a rare flake", ClaimAfter(Setting{Rate: rate, Window: 270}, 10, 1, 50), 5.5)
	}
	atMost(t, "going quiet", GoesQuiet(Setting{Rate: 0.05, Window: 270}, 150), 5.5+tolerance)
	about(t, "retries", Retries(270, true, 300), 4.0)
	about(t, "retries, uncorrected", Retries(270, false, 300), 19)
}

func TestOnsetHoldsTheCulprit(t *testing.T) {
	hits := Onsets(Setting{Rate: 0.1, Window: 270}, 100)
	atLeast(t, "when it is first given", hits.First, 90)
	atLeast(t, "at the end of the window", hits.Last, 90)
}

func TestRealReruns(t *testing.T) {
	const shuffles = 40
	// Each row is one of Shapes, and has the percentages of Rules in order.
	want := map[string][][4]float64{
		"isolation": {
			{29, 3.8, 1.6, 1.6},
			{18, 13, 5.3, 0.1},
			{33, 10, 5.9, 1.6},
			{40, 7.2, 6.1, 1.7},
			{17, 17, 3.5, 0.1},
			{22, 12, 5.7, 5.7},
		},
		"suite": {
			{57, 2.6, 0, 0},
			{48, 39, 24, 1.8},
			{53, 22, 13, 2.9},
			{66, 17, 14, 1.5},
			{57, 57, 40, 9.8},
			{39, 26, 12, 12},
		},
	}
	for setting, rows := range want {
		tests, err := LoadReruns("../../../../shared/data/issre20_" + setting + "_sequences.csv")
		if err != nil {
			t.Skip("the reruns are other people's data, and are not part of this repository")
		}
		for i, shape := range Shapes() {
			got := Replay(tests, shape, shuffles)
			for column, share := range []Share{got.TwentyPasses, got.Textbook, got.LuckAlone, got.Corrected} {
				about(t, setting+", "+shape.String(), share, rows[i][column])
			}
		}
	}
}

func TestWholeRepositories(t *testing.T) {
	for repo, tests := range map[Repository]int{{Systems: 1}: 40, {Systems: 3, Retries: 2}: 30} {
		e := Simulate(repo, tests)
		atMost(t, "false fixed", e.FalseFixed, 10)
		atMost(t, "false quiet", e.FalseQuiet, 3)
		atMost(t, "breakages called flaky", e.BrokenFlaky, 3)
		atMost(t, "flakes called broken", e.FlakyBroken, 1)
		if repo.Systems > 1 {
			atMost(t, "cleared by other systems", e.Elsewhere, 4)
		}
		atLeast(t, "true fixes proven", e.Proven, 55)
		atLeast(t, "flakes found", e.FlakesCaught, 95)
	}
}

func TestWorseIsRarelyAFalseAlarm(t *testing.T) {
	var alarms Share
	for _, m := range []Matrix{
		{Rate: 0.1, Systems: 3, Attempts: 10, Uneven: true},
		{Rate: 0.1, Systems: 4, Attempts: 3, Retries: 2},
	} {
		alarms.add(CalledWorse(m, m.Rate, 15))
	}
	atMost(t, "false alarms", alarms, 0.2)

	rare := Matrix{Rate: 0.02, Systems: 1, Attempts: 10}
	atLeast(t, "a rise from 2% to 50% is seen", CalledWorse(rare, 0.5, 20), 75)
}

func TestRemedies(t *testing.T) {
	gate := SimulateRemedy(GateOnKnown, 1, 8)
	atLeast(t, "builds that the gate saves", gate.Saved, 70)
	atLeast(t, "breaks like the flake that the gate lets through", gate.AlikeThrough, 30)
	atMost(t, "other breaks that the gate lets through", gate.UnlikeThrough, 0)

	retries := SimulateRemedy(RetryKnown, 1, 8)
	atLeast(t, "builds that retries save", retries.Saved, 60)
	atMost(t, "breaks like the flake that retries let through", retries.AlikeThrough, 0)
	atMost(t, "other breaks that retries let through", retries.UnlikeThrough, 0)
}
