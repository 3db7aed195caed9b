// Package provoke applies a recipe's treatment to the trials of a test.
//
// A [Provoker] serves one test in one checkout. It applies by itself what suits any command: variables, copies and
// pauses. The packages below it reach into the tests of one language each, and package adapter says what they do.
//
// [Provoker.Variant] gives a variant for a series of trials, and a [Session] makes single trials for a search.
package provoke

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/flakeodds/flakeodds/internal/lab/provoke/adapter"
	"github.com/flakeodds/flakeodds/internal/lab/provoke/golang"
	"github.com/flakeodds/flakeodds/internal/lab/provoke/node"
	"github.com/flakeodds/flakeodds/internal/lab/provoke/python"
	"github.com/flakeodds/flakeodds/internal/lab/recipe"
	"github.com/flakeodds/flakeodds/internal/lab/target"
	"github.com/flakeodds/flakeodds/internal/lab/trials"
	"github.com/flakeodds/flakeodds/internal/output/words"
	"github.com/flakeodds/flakeodds/internal/runner"
	"github.com/flakeodds/flakeodds/internal/sys/process"
)

// A Provoker applies treatments to one test in one checkout. Its trials must run one at a time.
type Provoker struct {
	subject adapter.Subject
	adapter adapter.Adapter
	// command judges the trials.
	command trials.Command
	// others holds the lists of other tests that have been made.
	others map[runner.Reach][]recipe.Test
	// last is what the latest trial showed.
	last adapter.Observation
}

// ForTest returns a Provoker for a test whose command is built. Command is what [target.Target.Command] gave.
// The caller must close it.
func ForTest(t target.Target, in *target.Checkout, command trials.Command) (*Provoker, error) {
	place := t.Job(in, runner.ReachTest).Place
	test := recipe.Test{Name: place.Test.Name, Class: place.Test.Class, Scope: place.Test.Scope, Titles: place.Titles}
	if place.File != "" {
		test.File = path.Join(place.Dir, place.File)
	}
	p, err := newProvoker(adapter.Subject{Target: t, In: in, Test: test}, command)
	if err != nil {
		return nil, err
	}

	p.adapter, err = newAdapter(p.subject)
	if err != nil {
		p.Close()
		return nil, err
	}
	return p, nil
}

// ForCommand returns a Provoker for the user's own command, which runs in a folder of the checkout. The caller must close it.
func ForCommand(in *target.Checkout, folder string, command trials.Command) (*Provoker, error) {
	id := trials.ParseID(command.Test, words.Shell(command.Args))
	if command.Known != nil {
		id = command.Known.TestID
	}
	p, err := newProvoker(adapter.Subject{In: in, Test: recipe.Test{Name: id.Name, Class: id.Class, Scope: id.Scope}}, command)
	if err != nil {
		return nil, err
	}
	p.adapter = ownCommand{variant: trials.Variant{Dir: filepath.Join(in.Root, folder), Env: in.Env, Check: in.Check}}
	return p, nil
}

func newProvoker(s adapter.Subject, command trials.Command) (*Provoker, error) {
	scratch, err := os.MkdirTemp("", "flakeodds-recipe-")
	if err != nil {
		return nil, err
	}
	s.Scratch, err = filepath.Abs(scratch)
	return &Provoker{subject: s, command: command, others: map[runner.Reach][]recipe.Test{}}, err
}

func newAdapter(s adapter.Subject) (adapter.Adapter, error) {
	isRunBy := func(name string) bool { return runner.LauncherOf(s.Target.Runner()) == runner.LauncherOf(name) }
	switch {
	case isRunBy("gotestsum"):
		return golang.New(s)
	case isRunBy("pytest"):
		return python.New(s)
	case runner.LauncherOf(s.Target.Runner()).IsNode():
		return node.New(s)
	default:
		return adapter.Plain{Subject: s}, nil
	}
}

// ownCommand is the adapter of a command that the user gave, which runs as it is.
type ownCommand struct {
	adapter.Plain
	variant trials.Variant
}

func (o ownCommand) Variant(context.Context, adapter.Plan) (trials.Variant, error) {
	return o.variant, nil
}

// Close removes what was built. A folder that cannot be deleted changes no result, so it is left.
func (p *Provoker) Close() { _ = os.RemoveAll(p.subject.Scratch) }

// Test returns the test as its runner names it.
func (p *Provoker) Test() recipe.Test { return p.subject.Test }

// Checkout returns the checkout in which the test runs.
func (p *Provoker) Checkout() *target.Checkout { return p.subject.In }

// Abilities says what can be done to this test, beside what suits any command.
func (p *Provoker) Abilities() adapter.Abilities { return p.adapter.Abilities() }

// Others returns the other tests that can run before this one, in their usual order.
func (p *Provoker) Others(ctx context.Context, reach runner.Reach) ([]recipe.Test, error) {
	if listed, ok := p.others[reach]; ok {
		return listed, nil
	}
	listed, err := p.adapter.Others(ctx, reach)
	if err != nil {
		return nil, err
	}
	p.others[reach] = listed
	return listed, nil
}

// Variant returns how to run the test under a treatment. Each of its trials starts from the checkout's own files.
func (p *Provoker) Variant(ctx context.Context, treatment recipe.Treatment) (trials.Variant, error) {
	return p.variantOf(ctx, adapter.Plan{Treatment: treatment})
}

func (p *Provoker) variantOf(ctx context.Context, plan adapter.Plan) (trials.Variant, error) {
	if err := errors.Join(p.checkAbilities(plan.Treatment), p.checkOthers(ctx, plan.After)); err != nil {
		return trials.Variant{}, err
	}
	v, err := p.adapter.Variant(ctx, plan)
	if err != nil {
		return v, err
	}

	h := hooks{Provoker: p, plan: plan}
	v.Env = append(slices.Clone(v.Env), adapter.PlanVariable+"="+h.planPath())
	for _, name := range slices.Sorted(maps.Keys(plan.Env)) {
		v.Env = append(v.Env, name+"="+plan.Env[name])
	}
	v.Gap = plan.Gap
	v.Timeout = plan.Timeout
	v.Copies = plan.Copies
	v.Hooks = h
	return v, nil
}

// ErrCannotApply says that a checkout cannot be given a treatment, so that its trials would prove nothing.
var ErrCannotApply = errors.New("the recipe cannot be applied")

func (p *Provoker) checkAbilities(t recipe.Treatment) error {
	can := p.Abilities()
	parts := []struct {
		key              string
		isAsked, canDoIt bool
	}{
		{"pauses", t.Pauses.For > 0, process.CanPause},
		{"after", len(t.After) > 0, can.Order},
		{"shuffle", t.Shuffle != 0, can.Shuffle},
		{"random-seed", t.RandomSeed != 0, can.RandomSeed},
		{"clock", t.Clock.Crosses != "", can.Clock},
		{"race", t.Race, can.Race},
		{"delays", len(t.Delays) > 0, can.Delays},
	}
	for _, part := range parts {
		if part.isAsked && !part.canDoIt {
			return fmt.Errorf("%w in %s: its `%s` does not work with this command or on this system; "+
				"run it as `flakeodds reproduce` was run", ErrCannotApply, p.subject.In.Name, part.key)
		}
	}
	return nil
}

// checkOthers makes sure that the runner lists each test that is to run first. So a recipe cannot have any other file loaded.
func (p *Provoker) checkOthers(ctx context.Context, tests []recipe.Test) error {
	missing := slices.DeleteFunc(slices.Clone(tests), p.subject.Test.Is)
	for _, reach := range []runner.Reach{runner.ReachFile, runner.ReachSuite} {
		if len(missing) == 0 {
			return nil
		}
		listed, err := p.Others(ctx, reach)
		if err != nil {
			return err
		}
		missing = slices.DeleteFunc(missing, func(t recipe.Test) bool { return slices.ContainsFunc(listed, t.Is) })
	}
	if len(missing) > 0 {
		return fmt.Errorf("%w in %s: it has no test %s to run first; keep that test until the fix is proven",
			ErrCannotApply, p.subject.In.Name, words.Code(missing[0].ID().String()))
	}
	return nil
}
