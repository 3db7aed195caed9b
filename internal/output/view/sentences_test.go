package view

import (
	"strings"
	"testing"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/output/doc"
)

func says(t *testing.T, d doc.Document, sentences ...string) {
	t.Helper()
	for _, sentence := range sentences {
		if !strings.Contains(d.Markdown(), sentence) {
			t.Errorf("no %q in:\n%s", sentence, d.Markdown())
		}
	}
}

func TestOneFailureAsksForAReproduction(t *testing.T) {
	caveats := []analyzer.Caveat{{Code: analyzer.CaveatOneFailure}}
	v := analyzer.Verdict{Test: &analyzer.Test{}, Outcome: analyzer.NoBaseline, Caveats: caveats}
	says(t, VerdictContext{Context: onMain}.Verdict(v, nil), "only one failure on record", "run `flakeodds reproduce ")
	says(t, Plan(analyzer.Plan{OneFailure: true}, 0, onMain.Options), "cannot be shown fixed", "`flakeodds reproduce`")
}

func TestTheRateRatioIsRoundedUp(t *testing.T) {
	v := analyzer.Verdict{Test: &analyzer.Test{}, Outcome: analyzer.Refuted, Rarer: true, RateRatio: 0.0229}
	says(t, VerdictContext{Context: onMain}.Verdict(v, nil), "at most 3% as often")
}

func TestATestThatWentQuietIsNotCalledFixed(t *testing.T) {
	quiet := analyzer.Summary{
		Test:   &analyzer.Test{TestID: analyzer.TestID{Name: "TestFlush"}},
		Status: analyzer.StatusFixed,
		Course: &analyzer.Course{Fix: &analyzer.Fix{}},
	}
	report := Report(analyzer.Report{Tests: []analyzer.Summary{quiet}, Options: onMain.Options}, true, true)
	for _, d := range []doc.Document{report, onMain.Explain(Named{}, analyzer.Explanation{Summary: quiet})} {
		says(t, d, "quiet")
		if strings.Contains(d.Markdown(), "fixed") {
			t.Errorf("it is called fixed in:\n%s", d.Markdown())
		}
	}
}
