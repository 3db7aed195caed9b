package view

import (
	"strings"
	"testing"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/output/doc"
)

// provokedVerdict shows the verdict on a pair whose base failed five times out of five.
func provokedVerdict(p analyzer.Provocation, head analyzer.Tally) doc.Document {
	samples := analyzer.Samples{
		Before:      analyzer.Sample{Count: analyzer.Tally{Failed: 5}},
		After:       analyzer.Sample{Count: head},
		Paired:      true,
		Provocation: &p,
	}
	return VerdictContext{Context: onMain}.Verdicts(analyzer.Compare(samples, analyzer.Options{}, analyzer.TestID{Name: "TestDel"}))
}

func TestAProvokedVerdictNamesItsCauseAndGivesNoRate(t *testing.T) {
	delay := analyzer.Provocation{Cause: "timing", Where: []string{"cache.go:254"}, DelayMs: 1}
	widened := delay
	widened.Reservation = analyzer.CaveatMarginWidened
	widened.WidenedToMs = 30

	const oldCode = "The old code failed 5/5 when `cache.go:254` was delayed by 1 ms"
	for sentence, d := range map[string]doc.Document{
		oldCode + ", and this change passed 5/5.":     provokedVerdict(delay, analyzer.Tally{Passed: 5}),
		oldCode + ", and this change failed 1/2.":     provokedVerdict(delay, analyzer.Tally{Passed: 1, Failed: 1}),
		"the proof was too short":                     provokedVerdict(delay, analyzer.Tally{Passed: 1}),
		"only widened the margin, from 1 ms to 30 ms": provokedVerdict(widened, analyzer.Tally{Skipped: 1}),
	} {
		says(t, d, sentence)
		for _, unwanted := range []string{"%", "more pass", "interval"} {
			if strings.Contains(d.Markdown(), unwanted) {
				t.Errorf("there is %q in:\n%s", unwanted, d.Markdown())
			}
		}
	}
}

func TestEachCauseHasItsClause(t *testing.T) {
	for want, p := range map[string]analyzer.Provocation{
		"when the failure was provoked":                   {},
		"when it ran after `TestSet`":                     {Cause: "order", Where: []string{"TestSet"}},
		"with `TZ=Asia/Tokyo`":                            {Cause: "environment", Where: []string{"TZ=Asia/Tokyo"}},
		"when `a.go:1` and `b.go:2` were delayed by 2 ms": {Cause: "timing", Where: []string{"a.go:1", "b.go:2"}, DelayMs: 2},
		"under a network fault":                           {Cause: "network"},
		"when it was provoked by `@all` (`[a](b) <i>`)":   {Cause: "@all", Where: []string{"[a](b)\n<i>"}},
	} {
		if got := howProvoked(&p); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestTheReproduceCommandCanBePasted(t *testing.T) {
	for want, test := range map[string]analyzer.Test{
		"`flakeodds reproduce 'cart::adds $1'`":            {TestID: analyzer.TestID{Class: "cart", Name: "adds $1"}},
		"`flakeodds reproduce smoke -- YOUR TEST COMMAND`": {TestID: analyzer.TestID{Name: "smoke"}},
		"`flakeodds reproduce TEST`":                       {TestID: analyzer.TestID{Class: "--out", Name: "x"}},
	} {
		if got := ReproduceCommand(&test); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
