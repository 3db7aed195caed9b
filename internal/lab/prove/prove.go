// Package prove is `flakeodds prove`. It alternates a command on old and new code until
// a fix is proven or refuted.
//
// The old code is the base, a checkout of the revision that the user names. The new code
// is the head, which is the work tree as it is. [Prove] runs the two as the variants of one
// series of trials, in a random order within each pair, so that both meet the same load. After
// each trial, the rules in evidence.go say whether to go on. The verdict is that of
// [analyzer.Compare], as on a pull request.
//
// sides.go checks the base out, provides for it, and builds the command from the test's name if none
// is given. widen.go then runs more of the suite, if the test gives no answer alone.
//
// The rules in coverage.go make sure that the head ran the tests that fail on the base, and those in
// company.go that it ran the tests beside them. edits.go looks in the diff for a change that removes them
// or hides their failures. The Action judges the output
// folder for itself, so passes that these rules throw out must leave the folder too.
//
// If the failure is provoked, the base may fail every time, and the proof has three arms: the base passes without
// the provocation, the base fails with it, and the head passes with it. The rules in provocations.go make sure that
// both sides faced the same one. It may be a command's own, as that of `partition replay` is, or a recipe.
// recipe.go applies a recipe, recipe_sites.go moves it to each side, and recipe_search.go then searches the head for
// another. newtest.go copies a test that comes with the fix onto the base, where it is itself the provocation.
package prove

import (
	"cmp"
	"context"
	"errors"
	"io"
	"math"
	mathrand "math/rand/v2"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/lab/outdir"
	"github.com/flakeodds/flakeodds/internal/lab/recipe"
	"github.com/flakeodds/flakeodds/internal/lab/reproduce"
	"github.com/flakeodds/flakeodds/internal/lab/target"
	"github.com/flakeodds/flakeodds/internal/lab/trials"
	"github.com/flakeodds/flakeodds/internal/runner"
)

// The budget of a proof that is given none.
const (
	defaultTrials = 2000
	defaultTime   = 10 * time.Minute
	// defaultRecipeTime also has room for the searches.
	defaultRecipeTime = 30 * time.Minute
)

// The sides are the variants of the series, in this order.
const (
	base = iota
	head
)

// Options describe one proof.
type Options struct {
	// Command runs on both sides. If it has no Args, they are built from its Test, and from its Known if that is given.
	Command trials.Command
	// TestCommands are the lines of the setting test-command.
	TestCommands []string
	// Matrix holds the settings that both sides take in turn.
	Matrix trials.Matrix
	// Base is the revision without the fix.
	Base string
	// Setup is a line of shell that builds each side, once. SetupLog receives its output.
	Setup    string
	SetupLog io.Writer
	// Trials is the budget in trials of each side, and For is the budget in time.
	// If only one is given, the other has no limit.
	Trials int
	For    time.Duration
	// Seed decides the order within each pair of trials. At 0, one is drawn.
	Seed     int
	Analysis analyzer.Options
	// Recipe, if set, holds the test and what makes it fail. The Args of Command are then those of its suite.
	Recipe *recipe.Recipe
	// Reproduces lets a proof by name search the base for a recipe, if the base fails too seldom by itself.
	Reproduces bool
	// Recorded are the test's failures on record. A recipe must bring about one of them, if there are any.
	Recorded []reproduce.Recorded
	// Progress is called after each trial, with the counts so far.
	Progress func(base, head analyzer.Tally)
	// Tell receives a line on each step that is no trial. It may be nil.
	Tell func(string)
	// Searching is called after each trial of a search, with what is being tried. It may be nil.
	Searching func(what string)

	// suite is the command that the user gave with a recipe, from which that of its test is built.
	suite []string
	// hasDefaultBudget says that the user gave none.
	hasDefaultBudget bool
}

func (o Options) withDefaults() Options {
	if o.Tell == nil {
		o.Tell = func(string) {}
	}
	if o.Trials == 0 && o.For == 0 {
		o.Trials = defaultTrials
		o.For = defaultTime
		o.hasDefaultBudget = true
	}
	if o.hasDefaultBudget && o.Recipe != nil {
		o.For = defaultRecipeTime
	}
	if o.Trials == 0 {
		o.Trials = math.MaxInt32 / 2
	}
	return o
}

// Prove runs the base and the work tree in turn, and judges the fix.
func Prove(ctx context.Context, o Options) (Result, error) {
	const maxDrawnSeed = 1_000_000
	o.Seed = cmp.Or(o.Seed, 1+mathrand.IntN(maxDrawnSeed))
	o.Command.TestMustRun = true
	o.Command.ChecksFirst = true
	p := &proof{Options: o.takeRecipe().withDefaults()}
	// A wrong folder is refused before any time is spent on a checkout or a build.
	if o.Command.Out != "" {
		if _, err := outdir.Make(o.Command.Out, "prove", outdir.Shared); err != nil {
			return Result{}, err
		}
	}

	// A closed pipe, as after `| head`, would otherwise end the program and leave the base beside the work tree.
	closedPipe := make(chan os.Signal, 1)
	signal.Notify(closedPipe, syscall.SIGPIPE)
	defer signal.Stop(closedPipe)

	defer p.sides.close()
	if err := p.prepare(ctx); err != nil {
		return Result{}, err
	}
	var err error
	p.series, err = trials.Open(p.Command)
	if err != nil {
		return Result{}, err
	}
	p.series.Shuffle(uint64(o.Seed))
	p.series.Rotate(o.Matrix)

	err = p.run(ctx)
	if err != nil {
		// What has no verdict here must not get one from the Action.
		err = errors.Join(err, p.series.WithholdAll())
	}
	if err := errors.Join(err, p.series.Close()); err != nil {
		return Result{}, err
	}
	return p.result(ctx.Err() != nil), nil
}

// A proof is the state of one call of Prove.
type proof struct {
	Options
	sides  sides
	series *trials.Series
	// sameCode says that the work tree differs from the base in no file that git sees.
	sameCode bool
	diff     diff
	// changedPaths lists every path that differs, if a test is named.
	changedPaths []string
	// newTest is nil unless the test was copied onto the base.
	newTest *newTest
	checks
	// isAbsence says that the head's passes were thrown out because a test was missing, rather than skipped.
	isAbsence bool

	// target and widener are nil unless the command was built from the test's name. reach is how much of the suite then runs.
	target  *target.Target
	widener *target.Widener
	reach   runner.Reach
	// passesAlone says that the base has passed the test alone, and now runs it among the tests that make it fail.
	passesAlone bool

	// recipe is nil unless the trials run under one.
	recipe *recipeProof
	// hasReproduced says that the base has been searched for a first recipe, and plainFailure is its last failure without one.
	hasReproduced bool
	plainFailure  *trials.Trial
}

// checks follow the trials, and object to those that prove nothing.
type checks struct {
	coverage     coverageCheck
	company      companyCheck
	provocations provocationCheck
	newTestCheck newTestCheck
}

func (p *proof) run(ctx context.Context) error {
	if err := p.start(ctx); err != nil {
		return err
	}
	if err := p.alternate(ctx); err != nil {
		return err
	}
	if err := p.settle(); err != nil {
		return err
	}
	if err := p.refusal(); err != nil {
		return err
	}
	if err := p.confirm(ctx); err != nil {
		return err
	}
	return p.label()
}

// start adds both sides to the series, and starts the clock.
func (p *proof) start(ctx context.Context) error {
	if p.Recipe != nil {
		// Moving a recipe may take a search.
		p.series.LimitTime(p.For)
		if err := p.startGivenRecipe(ctx); err != nil {
			return err
		}
	}

	variants, err := p.variants(ctx)
	if err != nil {
		return err
	}
	for _, side := range variants {
		if _, err := p.series.Add(side); err != nil {
			return err
		}
	}
	if p.Recipe == nil {
		p.series.LimitTime(p.For)
	}
	return nil
}

// confirm makes the further trials that a provoked proof needs before it may say "fixed".
func (p *proof) confirm(ctx context.Context) error {
	e := p.evidence()
	switch {
	case e.verdict(p.Analysis).Outcome != analyzer.Fixed:
		return nil
	case p.recipe != nil:
		return p.searchHead(ctx)
	case e.isNewTest && e.isProvoked():
		// A regression test has one fixed delay, so any sleep that outlasts it would pass.
		if p.diff.onlySleeps() {
			p.newTest.reservation = analyzer.CaveatMarginWidened
		}
		return p.checkBaseIsSound(ctx)
	default:
		return nil
	}
}

// alternate makes trials until the verdict is reached, the budget is spent or a trial is void.
func (p *proof) alternate(ctx context.Context) error {
	// Trials in flight end after a step is chosen, and may change the choice.
	for {
		var err error
		switch current := p.nextStep(ctx); current {
		case stop:
			return nil
		case widen:
			err = p.widen(ctx)
		case findRecipe:
			err = p.reproduce(ctx)
		case changeRecipe:
			err = p.changeRecipe(ctx)
		default:
			err = p.makeTrials(ctx, current)
		}
		if err != nil {
			return err
		}
	}
}

// makeTrials runs the sides of a step, until another step is due.
func (p *proof) makeTrials(ctx context.Context, current step) error {
	sides := []int{base, head}
	if current == runHead {
		sides = []int{head}
	}
	return p.series.Run(ctx, sides, p.trialsLeft(sides), func(t trials.Trial) bool {
		deciding := p.series.Deciding(t)
		p.coverage.add(t, deciding)
		p.company.add(t, deciding)
		p.provocations.add(t)
		p.checkNewTest(t)
		if t.Variant == base && t.Outcome == trials.Failed && p.recipe == nil {
			p.plainFailure = &t
		}
		p.Progress(p.series.Tally(base), p.series.Tally(head))
		return p.nextStep(ctx) == current
	})
}

// nextStep is what the evidence asks for, as far as the budget and the checks allow it.
func (p *proof) nextStep(ctx context.Context) step {
	isOver := ctx.Err() != nil || p.series.IsOutOfTime() || p.series.FirstVoid() != nil
	if isOver || len(p.objections()) > 0 {
		return stop
	}

	next := p.evidence().nextStep(p.Analysis)
	if p.recipe != nil {
		next = p.recipeStep(next)
	}
	switch {
	case p.shouldWiden(next):
		return widen
	case p.shouldReproduce(next):
		return findRecipe
	case next == runBoth && p.trialsLeft([]int{base, head}) <= 0:
		return stop
	case next == runHead && p.trialsLeft([]int{head}) <= 0:
		return stop
	default:
		return next
	}
}

// trialsLeft returns what is left of the budget of some sides together.
func (p *proof) trialsLeft(sides []int) int {
	left := 0
	for _, side := range sides {
		left += p.Trials - p.series.Tally(side).Trials()
	}
	return left
}

// provocation describes how the base is made to fail, or returns nil if that is not known.
func (p *proof) provocation() *analyzer.Provocation {
	switch {
	case p.recipe != nil:
		return p.recipe.provocation()
	case p.provocations.how.Cause != "":
		return new(p.provocations.how)
	case p.passesAlone:
		return &analyzer.Provocation{Cause: string(recipe.CauseOrder)}
	case p.newTest != nil:
		return &analyzer.Provocation{Cause: causeRegressionTest, Where: p.newTest.copied[:1], Reservation: p.newTest.reservation}
	default:
		return nil
	}
}

func (p *proof) evidence() evidence {
	return evidence{
		test:        p.series.Subject().TestID,
		base:        p.series.Tally(base),
		head:        p.series.Tally(head),
		provoked:    p.provocations.provoked,
		control:     p.provocations.control,
		isNewTest:   p.newTest != nil && !p.provocations.provoked && p.reach == runner.ReachTest,
		how:         p.provocation(),
		passesAlone: p.passesAlone,
		edits:       p.diff.editsTo(p.testsInQuestion()),
	}
}
