package view

import (
	"fmt"
	"math"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/output/words"
)

// maxQuotedBytes is how much of a failure's message a sentence quotes.
const maxQuotedBytes = 160

// reason returns the sentences that say why a verdict is what it is.
func (c VerdictContext) reason(v analyzer.Verdict) []string {
	if v.Provoked {
		return c.whyProvoked(v)
	}
	switch v.Outcome {
	case analyzer.Fixed:
		return whyFixed(v)
	case analyzer.Unproven:
		return whyUnproven(v)
	case analyzer.Refuted:
		return c.whyRefuted(v)
	case analyzer.NotRun:
		return whyNotRun(v)
	default:
		return []string{"Passes show a fix only if the test is known to fail now and then without it."}
	}
}

func timesInARow(passes int) string {
	if passes > 1 {
		return words.Count(passes, "time") + " in a row"
	}
	return words.Count(passes, "time")
}

func whyFixed(v analyzer.Verdict) []string {
	return []string{
		fmt.Sprintf("An unfixed test would pass %s only %s of the time, and the bar is %s.",
			timesInARow(v.After.Trials), chanceBeside(v.Luck, v.Bar), barPercent(v.Bar)),
		"So the change made a difference. Passes can never rule out a rarer flake.",
		fmt.Sprintf("So far they put any that remains below %s, and each further pass lowers that.", words.Percent(v.RemainingRate)),
	}
}

func whyUnproven(v analyzer.Verdict) []string {
	if v.Masked || v.HasCaveat(analyzer.CaveatMoreSkips) {
		return []string{"A test that is retried, skipped or allowed to fail can pass while it is as flaky as before."}
	}
	if v.HasCaveat(analyzer.CaveatUnreadDiff) {
		return []string{"It has passed often enough, unless the change hides its failures."}
	}
	// A caveat then says how many passes max-rate asks for.
	forMaxRate := v.HasCaveat(analyzer.CaveatMaxRate)
	if v.After.Trials == 0 && forMaxRate {
		return []string{"None of its passes count yet."}
	}
	if v.After.Trials == 0 {
		return []string{fmt.Sprintf("None of its passes count yet. It takes %s to rule out luck.", words.Count(v.PassesNeeded, "pass"))}
	}
	luck := fmt.Sprintf("An unfixed test would pass %s %s of the time.", timesInARow(v.After.Trials), chanceBeside(v.Luck, v.Bar))
	if forMaxRate {
		return []string{luck}
	}
	return []string{luck, fmt.Sprintf("%s would bring that under %s.", words.Count(v.PassesMissing, "more pass"), barPercent(v.Bar))}
}

var likenesses = map[analyzer.Likeness]string{
	analyzer.SameFailure:      "It is the same failure as before.",
	analyzer.DifferentFailure: "It is a different failure from the known one, so the change may have caused it.",
}

func (c VerdictContext) whyRefuted(v analyzer.Verdict) []string {
	sentences := []string{c.howItFailed(v), likenesses[v.Likeness]}
	if v.Rarer {
		sentences = append(sentences, howMuchRarer(v.RateRatio))
	}
	return append(sentences, "Passing re-runs of the same code do not undo a failure.")
}

// howMuchRarer rounds the bound up, so that it stays true.
func howMuchRarer(ratio float64) string {
	return fmt.Sprintf("It does fail less often than before: at most %.0f%% as often.", math.Ceil(100*ratio))
}

func (c VerdictContext) howItFailed(v analyzer.Verdict) string {
	text := fmt.Sprintf("It failed %d of %s with the change in place", v.After.Failed, words.Count(v.After.Trials, "trial"))
	if len(v.Failures) == 0 {
		return text + "."
	}
	newest := v.Failures[0]
	if !c.Offline {
		text += ", last in " + c.RunLink(newest.Labels)
	}
	if newest.Message != "" {
		text += ": " + words.Code(words.Clip(newest.Message, maxQuotedBytes))
	}
	return text + "."
}

func whyNotRun(v analyzer.Verdict) []string {
	if v.RenamedTo == nil {
		return []string{"A test that does not run cannot fail, so a green job says nothing about it."}
	}
	return []string{
		fmt.Sprintf("It is missing from the reports, and %s is new.", words.Code(v.RenamedTo.String())),
		"Passes under another name do not count.",
	}
}
