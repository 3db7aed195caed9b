package stats_test

import (
	"encoding/csv"
	"fmt"
	"math"
	"os"
	"strconv"
	"testing"

	"github.com/flakeodds/flakeodds/internal/stats"
)

// near checks a value that is known to so many decimals.
func near(t *testing.T, what string, got, want float64, decimals int) {
	t.Helper()
	if !(math.Abs(got-want) <= 0.5*math.Pow10(-decimals)) {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

func TestWilson(t *testing.T) {
	z := stats.ZScore(0.95)
	near(t, "z", z, 1.96, 3)
	for _, row := range []struct{ failed, trials, low, high float64 }{
		{0, 0, 0, 1},
		{0, 20, 0, 0.1611},
		{20, 20, 0.8389, 1},
		{24, 200, 0.0820, 0.1723},
	} {
		low, high := stats.Wilson(row.failed, row.trials, z)
		near(t, fmt.Sprint("low end of ", row), low, row.low, 4)
		near(t, fmt.Sprint("high end of ", row), high, row.high, 4)
	}

	_, high := stats.Wilson(0, stats.PassesForUpperBound(0.01, z), z)
	near(t, "the bound that the passes reach", high, 0.01, 12)
}

func TestWilsonMatchesPublishedValues(t *testing.T) {
	file, err := os.Open("../../../shared/data/wilson_reference.csv")
	if err != nil {
		t.Skip("the published values are other people's work, and are not part of this repository")
	}
	defer file.Close()
	rows, err := csv.NewReader(file).ReadAll()
	if err != nil {
		t.Fatal(err)
	}

	const failed, trials, confidence, sides, wantLow, wantHigh, decimals = 0, 1, 2, 3, 4, 5, 6 // columns
	checked := 0
	for _, row := range rows {
		if row[sides] != "two-sided" {
			continue
		}
		value := func(column int) float64 {
			v, err := strconv.ParseFloat(row[column], 64)
			if err != nil {
				t.Fatal(err)
			}
			return v
		}
		low, high := stats.Wilson(value(failed), value(trials), stats.ZScore(value(confidence)))
		name := row[failed] + "/" + row[trials]
		near(t, name+" low", low, value(wantLow), int(value(decimals)))
		near(t, name+" high", high, value(wantHigh), int(value(decimals)))
		checked++
	}
	if checked == 0 {
		t.Error("no row was checked")
	}
}

func TestLuck(t *testing.T) {
	near(t, "24/200, then 25", stats.Luck(24, 200, 25), 0.0502, 4)
	near(t, "24/200, then 26", stats.Luck(24, 200, 26), 0.0448, 4)
	near(t, "no failure", stats.Luck(0, 200, 26), 1, 12)
	near(t, "a fractional count beside a whole one", stats.Luck(24+1e-9, 200, 26), stats.Luck(24, 200, 26), 9)
	near(t, "many failures, against Fisher's test", stats.Luck(100, 1000, 29), stats.Fisher(100, 1000, 0, 29), 9)
	if !stats.AtMost(stats.Luck(1, 1e6, 19e6), 1-0.95) {
		t.Error("an exact tie with the bar does not meet it")
	}
}

func TestFisher(t *testing.T) {
	// Of the C(8, 4) = 70 ways to pick four of eight cups, 1 has all four right and 16 have three.
	near(t, "four of four", stats.Fisher(4, 4, 0, 4), 1.0/70, 12)
	near(t, "three of four", stats.Fisher(3, 4, 1, 4), 17.0/70, 12)
	near(t, "none of four", stats.Fisher(0, 4, 4, 4), 1, 12)
}

func TestBinomialTail(t *testing.T) {
	near(t, "8 heads in 10", stats.BinomialTail(8, 10, 0.5), (45.0+10+1)/1024, 12)
	near(t, "no heads", stats.BinomialTail(0, 10, 0.5), 1, 12)
}

func TestRiseChance(t *testing.T) {
	count := func(failed, trials float64) stats.Count { return stats.Count{Failed: failed, Trials: trials} }
	for _, row := range []struct {
		before, since stats.Count
		chance        float64
		decimals      int
	}{
		{count(5, 270), count(3, 10), 0.00223, 5},
		{count(5, 270), count(4, 10), 0.000177, 6},
		{count(27, 270), count(5, 10), 0.00523, 5},
		{count(27, 270), count(7, 10), 0.00017, 5},
		{count(5, 270), count(60, 100).Effective(0.1), 2.05e-6, 8},
		{count(5, 270), count(0, 10), 1, 12},
	} {
		near(t, fmt.Sprint(row.before, row.since), stats.RiseChance(row.before, row.since), row.chance, row.decimals)
	}
}

func TestStreak(t *testing.T) {
	for chance, want := range map[float64]int{0.75: 11, 0.9: 29, 0.98: 149, 0.05: 1, 0: 1, 1: math.MaxInt32} {
		if got := stats.Streak(chance, 0.05); got != want {
			t.Errorf("Streak(%v, 0.05) = %d, want %d", chance, got, want)
		}
	}
}

func TestCorrelation(t *testing.T) {
	ofHundreds := func(failures ...float64) []stats.Count {
		var clusters []stats.Count
		for _, failed := range failures {
			clusters = append(clusters, stats.Count{Failed: failed, Trials: 100})
		}
		return clusters
	}
	bunched, _ := stats.Correlation(ofHundreds(0, 0, 30, 0, 2))
	near(t, "bunched failures", bunched, 0.2684, 4)
	even, _ := stats.Correlation(ofHundreds(5, 5, 5))
	near(t, "even failures", even, 0, 12)

	for _, clusters := range [][]stats.Count{ofHundreds(30), ofHundreds(0, 0)} {
		if _, ok := stats.Correlation(clusters); ok {
			t.Errorf("%v has a correlation, want none", clusters)
		}
	}
}

func TestRankTest(t *testing.T) {
	// The ranks sum to 15 against 27.5, with a variance of 275/12, so z is 12/4.787.
	near(t, "samples that lie apart", stats.RankTest([]int{1, 2, 3, 4, 5}, []int{6, 7, 8, 9, 10}), 0.0122, 4)
	// The ranks sum to 7 against 10.5. The ties lower the variance from 5.25 to 4.5, so z is √2.
	near(t, "samples with ties", stats.RankTest([]int{1, 1, 2}, []int{2, 2, 3}), 0.1573, 4)
	near(t, "equal values", stats.RankTest([]int{1, 1}, []int{1, 1}), 1, 12)
	near(t, "an empty sample", stats.RankTest(nil, []int{1}), 1, 12)
}

func TestBenjaminiHochberg(t *testing.T) {
	// The bars are 0.0125, 0.025, 0.0375 and 0.05. The third is met although the first is not.
	near(t, "cut-off", stats.BenjaminiHochberg([]float64{0.5, 0.03, 0.02, 0.026}, 0.05), 0.03, 12)
	near(t, "cut-off without a finding", stats.BenjaminiHochberg([]float64{0.04, 0.5}, 0.05), -1, 12)
}

func TestMedian(t *testing.T) {
	for want, values := range map[int][]int{0: nil, 2: {3, 1, 2}, 3: {4, 1, 3, 2}} {
		if got := stats.Median(values); got != want {
			t.Errorf("Median(%v) = %d, want %d", values, got, want)
		}
	}
}

func TestARecordInWhichTheRateFallsDoesNotBlameThatNode(t *testing.T) {
	parents := [][]int{nil, {0}, {1}, {2}}
	clean := stats.Count{Trials: 5}
	flaky := stats.Count{Failed: 3, Trials: 5}
	b := stats.NewBisection(parents)
	b.UseRecord([]stats.Count{clean, flaky, flaky, clean})
	if rise, fall := b.Probability(1), b.Probability(3); rise < 2*fall {
		t.Errorf("the rise has a probability of %v, and the fall of %v", rise, fall)
	}
}
