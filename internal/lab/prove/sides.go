package prove

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/ingest/reports"
	"github.com/flakeodds/flakeodds/internal/lab/target"
	"github.com/flakeodds/flakeodds/internal/lab/trials"
	"github.com/flakeodds/flakeodds/internal/lab/worktree"
)

// sides are the two checkouts of a proof.
type sides struct {
	of [2]*target.Checkout
	// repository is the user's own, and baseFiles is the base's checkout of it.
	repository worktree.Repository
	baseFiles  worktree.Checkout
	// supply says how the base was given its dependencies.
	supply target.Supply
	// folder is the user's folder, from the top of either.
	folder string
	// pair is the label that joins their trials.
	pair     string
	cleanUps []func()
}

var sideLabels = [2]analyzer.Side{base: analyzer.SideBase, head: analyzer.SideHead}

func (s *sides) close() {
	for _, cleanUp := range slices.Backward(s.cleanUps) {
		cleanUp()
	}
}

func (s *sides) labels(side int) analyzer.Labels {
	return analyzer.Labels{Pair: s.pair, Side: sideLabels[side]}
}

// prepare makes both sides ready to run, and builds the command if none was given.
func (p *proof) prepare(ctx context.Context) error {
	if err := p.checkOut(ctx); err != nil {
		return err
	}
	query := target.Query{
		Text:     p.Command.Test,
		Known:    p.Command.Known,
		Commands: p.TestCommands,
		Folder:   p.sides.folder,
		Where:    "the base, " + p.Base,
	}
	if query.Text != "" && p.isNew(ctx, query) {
		if err := p.copyNewTest(ctx, query); err != nil {
			return err
		}
	}

	if len(p.suite) > 0 {
		query.Suite = p.suite
		if _, err := p.sides.of[base].Locate(ctx, query); errors.Is(err, target.ErrOwnCommand) || p.Command.Reports != "" {
			p.Command.Args = p.suite
		}
	}
	if len(p.Command.Args) > 0 {
		return p.provide(ctx, []string{p.sides.folder}, p.Command.Args)
	}
	return p.buildCommand(ctx, query)
}

// buildCommand looks for the test in the base, since the head may have renamed or deleted it, and that needs a verdict.
func (p *proof) buildCommand(ctx context.Context, query target.Query) error {
	inBase := p.sides.of[base]
	candidates, err := inBase.Locate(ctx, query)
	if err != nil {
		return err
	}
	if err := p.provide(ctx, candidates.Dirs(), candidates.Program()); err != nil {
		return err
	}
	found, err := candidates.Resolve(ctx, inBase)
	// Only a listing shows that a case is new, or a test whose name is computed.
	if p.newTest == nil && errors.Is(err, target.ErrNotFound) {
		found, err = p.findAsNewTest(ctx, query, err)
	}
	if err != nil {
		return p.explainNotLoaded(err)
	}
	if err := candidates.CheckCases(ctx, found, inBase, p.sides.of[head]); err != nil {
		return err
	}

	p.target = &found
	p.Command, err = found.Command(p.Command, inBase)
	p.widener = &target.Widener{Target: found, In: inBase, Command: p.Command, Matrix: p.Matrix, Tell: p.Tell}
	return err
}

// findAsNewTest copies a test onto the base and finds it there, if the work tree lists it. Otherwise it returns notFound.
func (p *proof) findAsNewTest(ctx context.Context, query target.Query, notFound error) (target.Target, error) {
	if _, err := target.Find(ctx, p.sides.of[head], query); err != nil {
		return target.Target{}, notFound
	}
	if err := p.copyNewTest(ctx, query); err != nil {
		return target.Target{}, err
	}
	return target.Find(ctx, p.sides.of[base], query)
}

// checkOut checks the base out, and compares it with the work tree.
func (p *proof) checkOut(ctx context.Context) error {
	repository, err := worktree.Find(ctx, "", p.Command.Env)
	if err != nil {
		return fmt.Errorf("%w; run the command in the repository that has the fix", err)
	}
	checkout, err := repository.CheckOut(ctx, p.Base)
	if errors.Is(err, worktree.ErrNoCommit) {
		return fmt.Errorf("--base %s is no commit here; fetch it first, or try origin/%[1]s", p.Base)
	}
	if err != nil {
		return err
	}
	p.sides = sides{
		repository: repository,
		baseFiles:  checkout,
		folder:     repository.Prefix(),
		pair:       rand.Text()[:12],
		cleanUps:   []func(){checkout.Remove},
	}

	// The code is compared first, because the setup and the trials write files of their own.
	p.sameCode = repository.Matches(ctx, p.Base, reports.LogFile)
	changes, err := repository.ChangesSince(ctx, checkout)
	if err == nil && p.Command.Test != "" {
		p.changedPaths, err = repository.PathsChangedSince(ctx, checkout)
	}
	if err != nil {
		return fmt.Errorf("cannot compare the work tree with %s: %w", p.Base, err)
	}
	p.diff = newDiff(changes)

	for side, c := range [2]target.Checkout{
		base: {Name: "the base", Root: checkout.Root(), UserEnv: p.Command.Env},
		head: {Name: "the work tree", Root: repository.Root(), UserEnv: p.Command.Env},
	} {
		if p.sides.of[side], err = target.Open(c); err != nil {
			return err
		}
		p.sides.cleanUps = append(p.sides.cleanUps, p.sides.of[side].Close)
	}
	return nil
}

// provide gives the base its dependencies, and then runs the user's setup on each side.
func (p *proof) provide(ctx context.Context, dirs, program []string) error {
	p.sides.supply = target.Supply{
		WorkTree: p.sides.repository.Root(),
		Folder:   p.sides.folder,
		Dirs:     dirs,
		Program:  program,
		Setup:    p.Setup,
		Log:      p.SetupLog,
	}
	provision, err := p.sides.of[base].Provide(ctx, p.sides.supply)
	for _, note := range provision.Notes {
		p.Tell(note)
	}
	if errors.Is(err, target.ErrSetup) {
		return setupError(ctx, base, err)
	}
	if err != nil {
		return err
	}

	workTree, err := os.Getwd()
	if err != nil {
		return err
	}
	p.sides.of[head].Env = provision.HeadEnv
	for _, side := range p.sides.of {
		side.Env = append(side.Env, trials.WorkTreeVariable+"="+workTree)
	}
	if err := p.sides.of[head].SetUp(ctx, p.Setup, p.sides.folder, p.SetupLog); err != nil {
		return setupError(ctx, head, err)
	}
	return nil
}

func setupError(ctx context.Context, side int, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	reason := strings.TrimPrefix(err.Error(), target.ErrSetup.Error()+": ")
	return fmt.Errorf("--setup failed on the %s: %s; it must work in a fresh checkout of each side", sideLabels[side], reason)
}

// variants returns how each side runs the test, and builds it where that is needed.
func (p *proof) variants(ctx context.Context) ([]trials.Variant, error) {
	if p.recipe != nil {
		return p.recipeVariants(ctx)
	}
	var variants []trials.Variant
	for side, checkout := range p.sides.of {
		v, err := p.variantIn(ctx, checkout)
		if side == base {
			err = p.explainNotLoaded(err)
		}
		if err != nil {
			return nil, err
		}
		v.Labels = p.sides.labels(side)
		variants = append(variants, v)
	}
	return variants, nil
}

// variantIn returns how a checkout runs the test at the proof's reach.
func (p *proof) variantIn(ctx context.Context, in *target.Checkout) (trials.Variant, error) {
	if p.target == nil {
		return trials.Variant{Dir: filepath.Join(in.Root, p.sides.folder), Env: in.Env, Check: in.Check}, nil
	}
	return p.target.Variant(ctx, in, p.reach)
}
