package prove

import (
	"fmt"
	"strings"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/ingest/reports"
	"github.com/flakeodds/flakeodds/internal/lab/recipe"
	"github.com/flakeodds/flakeodds/internal/lab/trials"
	"github.com/flakeodds/flakeodds/internal/output/words"
)

// An Obstacle is what kept a proof from an answer.
type Obstacle string

const (
	// NoObstacle says that the verdict speaks for itself.
	NoObstacle Obstacle = ""
	// HeadNotProvoked says that the provocation could not be run on the work tree.
	HeadNotProvoked Obstacle = "head-not-provoked"
	// ProvocationTooWeak says that the provocation seldom or never made the base fail.
	ProvocationTooWeak Obstacle = "provocation-too-weak"
	// RecipeTooWeak says the same of a recipe.
	RecipeTooWeak Obstacle = "recipe-too-weak"
	// BaseBroken says that the base failed every time, with no provocation.
	BaseBroken Obstacle = "base-broken"
	// BaseNeverFailed says that there was no flake to prove gone.
	BaseNeverFailed Obstacle = "base-never-failed"
	// NewTestNeverFailed says that the base passes the test that comes with the fix.
	NewTestNeverFailed Obstacle = "new-test-never-failed"
	// BudgetSpent says that the head had not yet passed often enough.
	BudgetSpent Obstacle = "budget-spent"
	// MayBePartial says that the bar was met, but the budget ended before a partial fix was ruled out.
	MayBePartial Obstacle = "may-be-partial"
	// HeadMasked says that the change adds a marker that can hide failures.
	HeadMasked Obstacle = "head-masked"
	// HeadVoid says that the head's passes prove nothing, as when it skips the test.
	HeadVoid Obstacle = "head-void"
)

// The codes of the caveats that only a proof gives.
const (
	// CaveatExitCodeOnly says that no runner gave the result of any test.
	CaveatExitCodeOnly = "exit-code-only"
	// CaveatMayBePartial says that the proof ended before it had ruled out a fix that only makes the flake rarer.
	CaveatMayBePartial = "may-be-partial"
	// CaveatChangedAssertion says that the change rewrites the check at which the base fails under a recipe.
	CaveatChangedAssertion = "changed-assertion"
	// CaveatPinned says that the change fixes the seed or the time zone that a recipe varies.
	CaveatPinned = "pinned"
)

// A Result is the answer of a proof.
type Result struct {
	Verdict  analyzer.Verdict
	Obstacle Obstacle
	// Analysis holds the settings under which the verdict was reached.
	Analysis analyzer.Options
	Method   trials.Method
	Notes    reports.Notes
	// Copied lists the files that the base got from the work tree, since the test is new.
	Copied []string
	// Recipe is nil unless the trials ran under one.
	Recipe *RecipeOutcome
	// NeedsRecipe says that the base fails a named test too seldom, and has not been searched for a recipe.
	NeedsRecipe bool
	// Printed is the output of the trial that the warning tells of, if the test did not run in it.
	Printed string
}

// IsFixed reports whether the fix is proven.
func (r Result) IsFixed() bool { return r.Verdict.Outcome == analyzer.Fixed }

func (p *proof) result(interrupted bool) Result {
	evidence := p.evidence()
	verdict := evidence.verdict(p.Analysis)
	verdict.Caveats = append(verdict.Caveats, p.ownCaveats(evidence, verdict)...)
	obstacle := p.obstacle(evidence, verdict)
	if verdict.Outcome == analyzer.NotRun && p.isAbsence {
		verdict.Absence = analyzer.AbsenceMissing
	}

	result := Result{
		Verdict:  verdict,
		Obstacle: obstacle,
		Analysis: p.Analysis,
		Method:   p.series.Method([]string{p.Base, "the work tree"}, interrupted),
	}
	result.Method.Seed = p.Seed
	if err := p.series.VoidError(); err != nil {
		reason, printed, _ := strings.Cut(err.Error(), trials.PrintedMark)
		result.Notes.Warnings = []reports.Note{{Message: reason}}
		result.Printed = printed
	}
	if p.recipe != nil {
		result.Recipe = p.recipeOutcome()
	}
	isRare := obstacle == BaseNeverFailed || obstacle == BudgetSpent && !evidence.isProvoked() && !interrupted
	result.NeedsRecipe = isRare && p.target != nil && !p.hasReproduced
	if p.newTest != nil {
		result.Copied = p.newTest.copied
	}
	if p.target != nil {
		p.target.Describe(&result.Method, p.sides.of[head], p.reach)
	}
	return result
}

func (p *proof) ownCaveats(e evidence, v analyzer.Verdict) []analyzer.Caveat {
	var caveats []analyzer.Caveat
	restsOnPasses := v.Outcome == analyzer.Fixed || v.Outcome == analyzer.Unproven
	if restsOnPasses && p.coverage.blindPasses > 0 && (p.recipe != nil || !e.provoked) {
		caveats = append(caveats, analyzer.Caveat{
			Code: CaveatExitCodeOnly,
			Message: "Only the command's exit code was seen, so a test that was skipped or retried could look like a pass. " +
				"If it writes JUnit, name that with `--reports`.",
		})
	}
	if v.Outcome == analyzer.Fixed && e.couldBePartial(v) {
		caveats = append(caveats, analyzer.Caveat{
			Code: CaveatMayBePartial,
			Message: fmt.Sprintf("The trials ended while a rate of up to %s could remain, against the base's %s. "+
				"The change may only have made the flake rarer. Allow more with `-n` or `--for`.",
				words.Percent(v.After.High), words.Percent(v.Before.Rate())),
		})
	}
	if v.Outcome == analyzer.Fixed && p.recipe != nil {
		caveats = append(caveats, p.caveatsOfRecipe()...)
	}
	return caveats
}

// caveatsOfRecipe returns the ways in which a test that no longer flakes may have lost sight of a fault in the code.
func (p *proof) caveatsOfRecipe() []analyzer.Caveat {
	var caveats []analyzer.Caveat
	if _, isChanged := p.diff.changeToCheck(*p.recipe.failure); isChanged {
		caveats = append(caveats, analyzer.Caveat{
			Code: CaveatChangedAssertion,
			Message: "The change rewrites " + words.Code(p.recipe.failure.Source) + ", at which the old code failed. " +
				"Make sure that the test still checks as much.",
		})
	}

	cause := p.recipe.on[base].Cause
	if line := p.diff.addedPin(); line != "" && (cause == recipe.CauseSeed || cause == recipe.CauseEnvironment) {
		caveats = append(caveats, analyzer.Caveat{
			Code: CaveatPinned,
			Message: "The change adds " + words.Code(line) + ", which keeps the test from the values that made it fail. " +
				"The code may still be wrong for those.",
		})
	}
	return caveats
}

func (p *proof) recipeOutcome() *RecipeOutcome {
	r := p.recipe
	outcome := r.outcome
	outcome.OnBase = r.on[base]
	outcome.OnHead = r.on[head]
	outcome.Control = p.provocations.control
	outcome.Missed = r.gone
	if p.hasMissed(base) && r.whySetAside[base] != "" {
		outcome.Missed = "on the base, " + r.whySetAside[base]
	}
	return &outcome
}

// obstacle is like obstacleOf, but knows how the base was made to fail.
func (p *proof) obstacle(e evidence, v analyzer.Verdict) Obstacle {
	obstacle := obstacleOf(v, e.provoked)
	switch {
	case e.how != nil && e.how.Reservation != "":
		return NoObstacle
	case p.recipe != nil && obstacle == HeadNotProvoked:
		return obstacleOf(v, false)
	case p.recipe != nil && obstacle == ProvocationTooWeak && e.base.Passed+p.recipe.setAside[base] == 0:
		return BudgetSpent
	case p.recipe != nil && obstacle == ProvocationTooWeak:
		return RecipeTooWeak
	case e.isNewTest && e.isProvoked() && v.Outcome == analyzer.NoBaseline:
		return BudgetSpent
	case e.isNewTest && obstacle == BaseNeverFailed:
		return NewTestNeverFailed
	default:
		return obstacle
	}
}

func obstacleOf(v analyzer.Verdict, provoked bool) Obstacle {
	switch {
	case v.Masked && v.Outcome != analyzer.Refuted:
		return HeadMasked
	case provoked && v.Outcome == analyzer.NotRun:
		return HeadNotProvoked
	case provoked && v.Outcome == analyzer.NoBaseline:
		return ProvocationTooWeak
	case v.Outcome == analyzer.NotRun && v.Absence == analyzer.AbsenceSkipped:
		return HeadVoid
	case v.BaseBroken:
		return BaseBroken
	case v.Outcome == analyzer.NoBaseline:
		return BaseNeverFailed
	case v.Outcome == analyzer.Unproven:
		return BudgetSpent
	case v.HasCaveat(CaveatMayBePartial):
		return MayBePartial
	default:
		return NoObstacle
	}
}
