package prove

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/lab/provoke"
	"github.com/flakeodds/flakeodds/internal/lab/provoke/adapter"
	"github.com/flakeodds/flakeodds/internal/lab/recipe"
	"github.com/flakeodds/flakeodds/internal/lab/target"
	"github.com/flakeodds/flakeodds/internal/lab/trials"
	"github.com/flakeodds/flakeodds/internal/output/words"
)

const (
	// recipeKind completes the phrase "it failed under".
	recipeKind = "the recipe"
	// maxUntimedTrial ends a control or a survey that hangs, since the budget is looked at only between trials.
	maxUntimedTrial = 10 * time.Minute

	// A recipe has missed a side once so many of its trials were set aside, and three more for each that counted.
	maxSetAside, maxSetAsidePerTrial = 5, 3
	// maxPassesOfBase is how often the base may pass under a recipe, and never fail, before another is looked for.
	// It gets only maxPassesWithoutSite if it lacks one of the recipe's sites.
	maxPassesOfBase, maxPassesWithoutSite = 20, 3
)

// A recipeProof is the state of a proof by a recipe.
type recipeProof struct {
	// on holds the recipe with the lines that it has on each side.
	on        [2]recipe.Recipe
	provokers [2]*provoke.Provoker
	// controls makes the base's trials without the recipe.
	controls *provoke.Session
	// quickestControl is how long the quickest of those took.
	quickestControl time.Duration
	// sites holds what each side's survey found. It is nil until that has been made.
	sites [2][]recipe.Site

	// failure is how the base first failed in the recipe's way, or nil.
	failure *recipe.Failure
	// setAside counts each side's trials that proved nothing, and whySetAside is the reason for the last.
	setAside    [2]int
	whySetAside [2]string
	// baseLacksSite says that the base runs without some of the recipe's delays.
	baseLacksSite bool
	// hasSearchedBase says that another recipe has been looked for, which is done only once.
	hasSearchedBase bool
	// gone says why the head cannot be given the recipe. It then runs without its delays and its other tests.
	gone string
	// lacksOnlyTimers says that the reason is a timer which the change does away with, so that the head's search can still prove the fix.
	lacksOnlyTimers bool

	// outcome is filled in as the proof goes on.
	outcome RecipeOutcome
	// reservation is what keeps the head's passes from proving a fix, and widenedTo the delay at which the head fails.
	reservation string
	widenedTo   time.Duration
}

// takeRecipe makes the recipe's test that of the proof. A plain recipe needs no more, since its test fails by itself.
func (o Options) takeRecipe() Options {
	if o.Recipe == nil {
		return o
	}
	test := o.Recipe.Test
	// A recipe for a whole command has that command for its test's name, or no name.
	if test.Name != "" && test.Name != words.Shell(o.Command.Args) {
		o.Command.Test = test.ID().String()
	}
	if !o.Recipe.NeedsCommand {
		o.Command.Known = o.Recipe.Known()
		o.suite = o.Command.Args
		o.Command.Args = nil
	}
	if o.Recipe.Cause == recipe.CausePlain {
		o.Command.Timeout = cmp.Or(o.Command.Timeout, o.Recipe.Timeout)
		o.Recipe = nil
	}
	return o
}

// openRecipe makes both sides ready for treatments. The head becomes a copy, since files are reset between trials.
func (p *proof) openRecipe(ctx context.Context) (*recipeProof, error) {
	headCopy, _, err := target.Copy(ctx, p.Command.Env)
	if err != nil {
		return nil, err
	}
	p.sides.cleanUps = append(p.sides.cleanUps, headCopy.Close)
	headCopy.Env = slices.Concat(p.sides.of[head].Env, headCopy.Env)
	p.sides.of[base].IsThrowaway = true

	r := &recipeProof{}
	for side, checkout := range []*target.Checkout{base: p.sides.of[base], head: headCopy} {
		if r.provokers[side], err = p.provokerIn(checkout); err != nil {
			return nil, err
		}
	}
	// The controls have a provoker of their own, so that they cannot disturb what the base's has prepared.
	forControls, err := p.provokerIn(p.sides.of[base])
	if err != nil {
		return nil, err
	}
	if r.controls, err = forControls.Start(); err != nil {
		return nil, err
	}
	// A session that does not end well leaves only a temporary folder.
	p.sides.cleanUps = append(p.sides.cleanUps, func() { _ = r.controls.End() })
	return r, nil
}

func (p *proof) provokerIn(in *target.Checkout) (*provoke.Provoker, error) {
	var provoker *provoke.Provoker
	var err error
	if p.target != nil {
		provoker, err = provoke.ForTest(*p.target, in, p.Command)
	} else {
		provoker, err = provoke.ForCommand(in, p.sides.folder, p.Command)
	}
	if err == nil {
		p.sides.cleanUps = append(p.sides.cleanUps, provoker.Close)
	}
	return provoker, err
}

// startGivenRecipe moves the user's recipe to both sides.
func (p *proof) startGivenRecipe(ctx context.Context) error {
	r, err := p.openRecipe(ctx)
	if err != nil {
		return err
	}
	p.useRecipes(r)

	toBase := provoke.VersionsSince(ctx, p.Recipe.Commit, p.sides.of[base])
	onBase, lost, err := r.move(ctx, *p.Recipe, toBase, base)
	if err != nil {
		return err
	}
	r.on[base] = onBase
	r.baseLacksSite = len(lost) > 0

	// A recipe that was found on the changed code may have lines that the base never had.
	if _, rewritten := p.Recipe.Moved(toBase); len(rewritten) > 0 {
		return p.moveToHead(ctx, *p.Recipe, provoke.VersionsSince(ctx, p.Recipe.Commit, p.sides.of[head]))
	}
	return p.moveToHead(ctx, onBase, p.throughChange)
}

// useRecipes makes the proof one by recipes from here on.
func (p *proof) useRecipes(r *recipeProof) {
	p.recipe = r
	p.series.RunOneAtATime()
	p.series.Rotate(trials.Matrix{})
}

// recipeVariants returns how each side runs under the recipe, and starts the checks afresh.
func (p *proof) recipeVariants(ctx context.Context) ([]trials.Variant, error) {
	r := p.recipe
	if r.gone != "" && !r.hasSearchedBase {
		if _, err := p.searchBaseAgain(ctx); err != nil {
			return nil, err
		}
	}

	onBase, err := r.provokers[base].Variant(ctx, r.on[base].Treatment)
	if err != nil {
		return nil, p.explainNotLoaded(err)
	}
	onHead, err := r.provokers[head].Variant(ctx, r.headTreatment())
	if errors.Is(err, provoke.ErrCannotApply) && r.gone == "" {
		r.gone = "the work tree lacks a test that must run first: " + recipe.ListTests(r.on[head].After)
		onHead, err = r.provokers[head].Variant(ctx, r.headTreatment())
	}
	if err != nil {
		return nil, err
	}

	variants := []trials.Variant{base: onBase, head: onHead}
	for side := range variants {
		variants[side].Labels = p.sides.labels(side)
		variants[side].Hooks = &recipeHooks{Hooks: variants[side].Hooks, recipeProof: r, side: side, command: p.Command}
	}
	r.failure = nil
	r.setAside = [2]int{}
	p.checks = checks{provocations: provocationCheck{provoked: true, kind: recipeKind}}
	return variants, nil
}

// headTreatment returns as much of the recipe as the head can be given.
func (r *recipeProof) headTreatment() recipe.Treatment {
	t := r.on[head].Treatment
	if r.gone != "" {
		t.Delays = nil
		t.After = nil
	}
	return t
}

// provocation describes the recipe, and what has come of it so far.
func (r *recipeProof) provocation() *analyzer.Provocation {
	inMs := func(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }
	onBase := r.on[base]
	how := &analyzer.Provocation{
		Cause:       string(onBase.Cause),
		Where:       onBase.Where(),
		DelayMs:     inMs(onBase.LongestDelay()),
		Unseen:      !onBase.Failure.WasSeen,
		Reservation: r.reservation,
		WidenedToMs: inMs(r.widenedTo),
	}
	// Where would name the test that lets this one pass, as if it were the polluter.
	if len(onBase.PassesAfter) > 0 && len(onBase.After) == 0 {
		how.Where = nil
	}
	return how
}

// recipeHooks make each trial of a side a provocation, which the rules in provocations.go then judge.
type recipeHooks struct {
	trials.Hooks
	*recipeProof
	side    int
	command trials.Command
	// control is the base's latest trial without the recipe.
	control trials.Trial
}

// Before runs the base without the recipe, so that the first arm meets the same load as the other two.
func (h *recipeHooks) Before(ctx context.Context) error {
	if h.side == base {
		attempt, err := h.controls.Try(ctx, adapter.Plan{Treatment: h.on[base].Control()}, maxUntimedTrial)
		if err != nil {
			return err
		}
		if attempt.Outcome == trials.Void {
			return trials.WithOutput(fmt.Errorf("on the base, a trial without the recipe proves nothing: %s", attempt.Why), attempt.Stdout+attempt.Stderr)
		}
		h.control = attempt.Trial
		h.quickestControl = min(cmp.Or(h.quickestControl, attempt.Elapsed()), attempt.Elapsed())
	}
	return h.Hooks.Before(ctx)
}

// After sets a trial aside if it missed the recipe, or if the base failed in another way. Any failure of the head counts.
func (h *recipeHooks) After(t *trials.Trial) error {
	if err := h.Hooks.After(t); err != nil {
		return err
	}
	if t.MissedTreatment {
		t.SetAside(t.Why)
	}
	if h.side == base && t.Outcome == trials.Failed {
		h.judgeFailure(t)
	}

	switch {
	case t.IsSetAside:
		h.setAside[h.side]++
		h.whySetAside[h.side] = t.Why
	case t.Outcome != trials.Void:
		control := h.control.Tally()
		t.Provocations = []trials.Provocation{
			{Kind: recipeKind, Name: recipeKind, Outcome: t.Outcome, Controls: control.Trials(), FailedControls: control.Failed},
		}
	}
	return nil
}

func (h *recipeHooks) judgeFailure(t *trials.Trial) {
	provoker := h.provokers[base]
	failure := recipe.FailureOf(h.command.FailureOf(*t), provoker.Test().File, provoker.Checkout().Read)
	wanted := h.on[base].Failure
	// A recipe that was written by hand may not say how its test fails.
	isStated := wanted.Message != "" || wanted.File != ""
	if isStated && !wanted.IsLike(failure) {
		t.SetAside("it failed in another way than the recipe says, with " + words.Code(failure.Message))
		return
	}
	if h.failure == nil {
		failure.WasSeen = wanted.WasSeen
		h.failure = &failure
	}
}

// hasMissed reports whether a side's trials show that the recipe does not work there.
func (p *proof) hasMissed(side int) bool {
	r := p.recipe
	tally := p.series.Tally(side)
	if r.setAside[side] >= maxSetAside+maxSetAsidePerTrial*tally.Trials() {
		return true
	}
	maxPasses := maxPassesOfBase
	if r.baseLacksSite {
		maxPasses = maxPassesWithoutSite
	}
	return side == base && tally.Failed == 0 && tally.Passed >= maxPasses
}

// recipeStep returns what a proof by a recipe does in place of the next step, if the recipe has missed a side.
func (p *proof) recipeStep(next step) step {
	missedBase := p.hasMissed(base)
	missedHead := p.hasMissed(head)
	if next == stop || !missedBase && !missedHead {
		return next
	}

	isLastRecipe := missedBase && p.recipe.hasSearchedBase || !missedBase && p.recipe.gone != ""
	// A fresh start would forget a failure of the head.
	if isLastRecipe || p.series.Tally(head).Failed > 0 {
		return stop
	}
	return changeRecipe
}

// changeRecipe starts afresh with a recipe that works on both sides, or else with what the head can be given of this one.
func (p *proof) changeRecipe(ctx context.Context) error {
	r := p.recipe
	if !p.hasMissed(base) {
		r.gone = "on the work tree, " + r.whySetAside[head]
		return p.restart(ctx)
	}
	if isFound, err := p.searchBaseAgain(ctx); !isFound || err != nil {
		return err
	}
	return p.restart(ctx)
}
