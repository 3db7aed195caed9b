package comment

import (
	"fmt"
	"slices"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/output/doc"
	"github.com/flakeodds/flakeodds/internal/output/view"
	"github.com/flakeodds/flakeodds/internal/output/words"
)

// Annotation describes a failure for the line of source on which it happened.
func (c Comment) Annotation(f analyzer.Finding, failure analyzer.Failure) string {
	text := fmt.Sprintf("%s. Failed %s here, and %s on %s.",
		c.reading(f), view.Count(f.Here), view.CountAndRate(f.Summary.Fraction), c.DefaultBranch())
	message := doc.Verbatim(failure.Message).Lines("")
	return words.JoinSome([]string{text, message}, "\n")
}

// reading says in a few words what a test's failure on this change most likely means.
func (c Comment) reading(f analyzer.Finding) string {
	if c.NoHistory && f.Reading == analyzer.ReadingNoHistory {
		return "Cannot tell without the history"
	}
	if c.showsRefutedClaim(f.Summary.Test.TestID) {
		return "The claimed fix did not hold"
	}
	switch f.Reading {
	case analyzer.ReadingNotATest:
		return notATest(f)
	case analyzer.ReadingThisChange:
		return "Never failed before: likely this change"
	case analyzer.ReadingWorse:
		return "Known flake, but failing too often for its rate: likely this change"
	case analyzer.ReadingNoHistory:
		return "No record on " + c.DefaultBranch() + " to compare with: " + nextWithoutRecord(f)
	case analyzer.ReadingShortRecord:
		return "Never failed before, but has run too seldom to tell: " + nextWithoutRecord(f)
	case analyzer.ReadingNewFlake:
		return "New flake: it both passed and failed here"
	case analyzer.ReadingRecurrence:
		if wentQuiet(f) {
			return "Had gone quiet: the flake is back, or it is this change"
		}
		return "Was shown fixed: the flake is back, or it is this change"
	case analyzer.ReadingOldBase:
		if wentQuiet(f) {
			return "Since gone quiet on " + c.DefaultBranch() + ": update the branch"
		}
		return "Since fixed on " + c.DefaultBranch() + ": update the branch"
	case analyzer.ReadingBroken:
		return "Broken on " + c.DefaultBranch() + " too"
	case analyzer.ReadingRenamed:
		return "Seems to be a known flake under a new name"
	case analyzer.ReadingKnownFlake:
		return knownFlake(f)
	default:
		return "Has failed before, too seldom to tell: re-run to see"
	}
}

// nextWithoutRecord says how to learn more of a failure that the history cannot explain.
func nextWithoutRecord(f analyzer.Finding) string {
	if f.Here.Failed > 1 {
		return "it failed more than once, so read its message"
	}
	return "re-run to see if it fails again"
}

func (c Comment) showsRefutedClaim(test analyzer.TestID) bool {
	return slices.ContainsFunc(c.Verdicts, func(v analyzer.Verdict) bool {
		return v.Test.TestID == test && v.Outcome == analyzer.Refuted
	})
}

func wentQuiet(f analyzer.Finding) bool {
	fix := f.Summary.Course.Fix
	return fix != nil && fix.WentQuiet()
}

func notATest(f analyzer.Finding) string {
	if f.Summary.Kind == analyzer.KindBuild {
		return "Did not build or load"
	}
	return "Shared set-up or clean-up failed"
}

func knownFlake(f analyzer.Finding) string {
	text := "Known flake"
	switch f.Likeness {
	case analyzer.SameFailure:
		text += ", same failure"
	case analyzer.DifferentFailure:
		text += ", but a different failure from its known flake"
	}
	if f.Summary.Course.Quarantined {
		text += "; in quarantine"
	}
	return text
}
