// Package adapter says what package provoke asks of the code for one language, and how the helper that this code
// puts into a test's process is told what to do.
//
// Before each trial, the [Plan] is written as JSON to the file that [PlanVariable] names. The helper does what the plan
// says, and appends a [Note] to the plan's file of notes for each thing that it sees. It writes each note at once,
// since the process may crash or be killed.
package adapter

import (
	"context"
	"strings"
	"time"

	"github.com/flakeodds/flakeodds/internal/lab/recipe"
	"github.com/flakeodds/flakeodds/internal/lab/target"
	"github.com/flakeodds/flakeodds/internal/lab/trials"
	"github.com/flakeodds/flakeodds/internal/runner"
)

// A Subject is one test in one checkout.
type Subject struct {
	Target target.Target
	In     *target.Checkout
	// Test is the target, as a recipe names it.
	Test recipe.Test
	// Scratch is an empty folder outside the checkout, for the adapter's helpers and builds. Its path is absolute.
	Scratch string
}

// An Adapter applies the parts of a treatment that depend on the language. It serves one subject, and one trial at a time.
type Adapter interface {
	// Abilities says which parts of a treatment the adapter can apply. It is never asked for another.
	Abilities() Abilities
	// Variant returns how to run the subject under a plan. It is called for every trial of a search, so it keeps what it builds.
	// The caller adds the plan's file, variables, pauses and copies.
	Variant(ctx context.Context, plan Plan) (trials.Variant, error)
	// Others returns the other tests that can run before the subject, in their usual order. They are those of its
	// file or Go package, or at [runner.ReachSuite] those of its whole project.
	Others(ctx context.Context, reach runner.Reach) ([]recipe.Test, error)
	// Complete adds to an observation what the trial shows beside its notes, and sorts listed sites with the likeliest first.
	Complete(plan Plan, trial trials.Trial, seen *Observation)
}

// Abilities are the parts of a treatment that an adapter can apply.
type Abilities struct {
	Order, Shuffle, HashSeed, RandomSeed, Clock, Race, Delays bool
}

// A Plan is what one trial is to do.
type Plan struct {
	recipe.Treatment
	// Surveys asks the helper to note every site that the test visits, and its uses of the clock and of randomness.
	Surveys bool
}

// An Observation is what one trial showed.
type Observation struct {
	// Sites are those that a survey found, or else those of the plan that were really delayed.
	Sites []recipe.Site
	// Tries are the runs of tests in the order in which they ended. The subject's own are among them.
	Tries []Try
	// ClockReadings is how often the project's code read the wall clock, and UsesRandom says that the test drew a random
	// number. Both are known after a survey, and the first also under a plan with a clock.
	ClockReadings int
	UsesRandom    bool
}

// A Try is one run of one test.
type Try struct {
	Test   recipe.Test
	Status runner.Status
	// Failure is the message and the stack of a failed try.
	Failure string
	// Took is the test's own duration, without the start of its runner.
	Took time.Duration
	// Cases is how many cases of a parametrized test the try stands for, or 0. Each case gets all of a plan's delays.
	Cases int
}

// IsOf reports whether the try is of a test itself, of one of its cases or subtests, or of its parent.
func (t Try) IsOf(test recipe.Test) bool {
	// In other languages, these marks may stand in any title.
	holds := func(outer, inner string) bool {
		isSubtest := strings.HasSuffix(test.File, ".go") && strings.HasPrefix(inner, outer+"/")
		return isSubtest || strings.HasSuffix(test.File, ".py") && strings.HasPrefix(inner, outer+"[")
	}
	isRelated := holds(test.Name, t.Test.Name) || holds(t.Test.Name, test.Name)
	return t.Test.Is(test) || isRelated && t.Test.Class == test.Class
}
