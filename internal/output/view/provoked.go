package view

import (
	"fmt"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/output/words"
)

// reservations gives the heading's words and the next step for each reason why provoked passes prove nothing.
var reservations = map[string]struct{ heading, next string }{
	analyzer.CaveatMarginWidened: {
		heading: "its margin only widened",
		next:    "remove the cause. Wait for the event itself, and not for a longer time.",
	},
	analyzer.CaveatSiteGone: {
		heading: "the recipe no longer applies to it",
		next:    "check that the test still runs the code that failed. If it does, add a regression test that fails on the old code.",
	},
	analyzer.CaveatOtherFailure: {
		heading: "the provoked failure is not the one on record",
		next:    "find a recipe for the failure on record, and prove the fix with that one.",
	},
	analyzer.CaveatSearchUnfinished: {
		heading: "the proof did not finish",
		next:    "run the proof again, and give it more time with `--for`.",
	},
}

// reservationOf returns the code of a verdict's reservation, or "" if it has none.
func reservationOf(v analyzer.Verdict) string {
	if v.Provocation == nil || v.Provocation.Reservation == "" {
		return ""
	}
	if _, isKnown := reservations[v.Provocation.Reservation]; !isKnown {
		return analyzer.CaveatSearchUnfinished
	}
	return v.Provocation.Reservation
}

// howProvoked returns the clause that names a provocation, such as "when `cache.go:254` was delayed by 1 ms".
// A cause only chooses among our own words, and places stand in code spans, since a fork may have written both.
func howProvoked(p *analyzer.Provocation) string {
	const maxPlaces = 3
	var places []string
	for _, place := range p.Where {
		places = append(places, words.Code(place))
	}
	where := words.List(places, "and", maxPlaces)

	switch {
	case len(places) > 0 && p.DelayMs > 0:
		return fmt.Sprintf("when %s %s delayed by %s", where, words.Choose(len(places), "was", "were"), words.Millis(p.DelayMs))
	case len(places) > 0 && p.Cause == "order":
		return "when it ran after " + where
	case len(places) > 0 && (p.Cause == "seed" || p.Cause == "environment"):
		return "with " + where
	case len(places) > 0 && p.Cause != "repeat":
		return underCause(p.Cause) + " (" + where + ")"
	default:
		return underCause(p.Cause)
	}
}

var causeClauses = map[string]string{
	"":                "when the failure was provoked",
	"timing":          "when its timing was disturbed",
	"order":           "in one order of the tests",
	"repeat":          "when it ran a second time",
	"seed":            "with one seed",
	"environment":     "in one environment",
	"load":            "under load",
	"network":         "under a network fault",
	"regression-test": "on the new regression test",
}

func underCause(cause string) string {
	if clause, ok := causeClauses[cause]; ok {
		return clause
	}
	return "when it was provoked by " + words.Code(cause)
}

// whyProvoked returns the sentences that say why a verdict that rests on provoked trials is what it is.
func (c VerdictContext) whyProvoked(v analyzer.Verdict) []string {
	var oldCode string
	if v.Before.Trials > 0 {
		oldCode = fmt.Sprintf("The old code failed %s %s", Count(v.Before), howProvoked(v.Provocation))
	}
	bothSides := func(newCode string) string {
		if oldCode == "" {
			return "This change " + newCode + " " + howProvoked(v.Provocation) + "."
		}
		return oldCode + ", and this change " + newCode + "."
	}
	passed := fmt.Sprintf("passed %d/%d", v.After.Trials, v.After.Trials)

	switch {
	case v.Outcome == analyzer.Refuted:
		return []string{bothSides("failed " + Count(v.After)), c.lastFailure(v), likenesses[v.Likeness]}
	case v.Outcome == analyzer.Fixed:
		return []string{bothSides(passed), "These failures were provoked, so they do not say how often the test flakes by itself."}
	case v.Outcome == analyzer.NotRun:
		return whyNotRun(v)
	case v.After.Trials > 0:
		return []string{bothSides(passed)}
	case oldCode != "":
		return []string{oldCode + "."}
	default:
		return nil
	}
}

// lastFailure quotes the newest failure that refuted a claim, if its report has a message.
func (c VerdictContext) lastFailure(v analyzer.Verdict) string {
	if len(v.Failures) == 0 || v.Failures[0].Message == "" {
		return ""
	}
	newest := v.Failures[0]
	text := "It failed with " + words.Code(words.Clip(newest.Message, maxQuotedBytes))
	if !c.Offline {
		text += ", in " + c.RunLink(newest.Labels)
	}
	return text + "."
}

// nextIfReserved says how to get past a reservation, and offers ordinary passes if those are within reach.
func (c VerdictContext) nextIfReserved(v analyzer.Verdict) string {
	if v.Claim.Merge != "" && v.Provoked {
		return "prove a fix in a new pull request. No number of passes can settle this claim."
	}
	next := reservations[reservationOf(v)].next
	switch {
	case v.Provoked:
		return next + c.orWithdraw(v)
	case v.OutOfReach && c.onOpenPull(v) && !c.MustProve:
		return fmt.Sprintf("%s Or merge it unproven: runs on %s keep counting.", next, c.DefaultBranch())
	case v.OutOfReach:
		return next + c.orWithdraw(v)
	default:
		return next + " To prove it by ordinary passes instead, " + c.nextIfUnproven(v)
	}
}
