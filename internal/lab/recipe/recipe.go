// Package recipe describes how to make a flaky test fail on demand, and keeps that in a file.
//
// A recipe may come from anyone, so it holds only data: a test, and a [Treatment] whose every part is
// checked as it is read. Package provoke applies a treatment, and package reproduce searches for one.
package recipe

import (
	"slices"
	"strconv"
	"time"

	"github.com/flakeodds/flakeodds/analyzer"
)

// A Recipe is a test, and the treatment under which it fails.
type Recipe struct {
	Version int  `yaml:"version"`
	Test    Test `yaml:"test"`
	// NeedsCommand says that the test was run by the user's own command, which must be given again.
	NeedsCommand bool  `yaml:"needs-command,omitempty"`
	Cause        Cause `yaml:"cause"`
	Treatment    `yaml:",inline"`
	// PassesAfter is set for a test that fails by itself. It names the tests that must run first for it to pass.
	PassesAfter []Test `yaml:"passes-after,omitempty"`
	// PassesWithSeed is set for a test that fails with most seeds. It takes the place of each seed that the treatment has.
	PassesWithSeed int     `yaml:"passes-with-seed,omitempty"`
	Failure        Failure `yaml:"failure"`
	// Commit is the one that was checked out when the recipe was found. With it, lines are followed as the code changes.
	Commit string `yaml:"commit,omitempty"`
}

// Known returns the recipe's test in the form by which a checkout is searched for it.
func (r Recipe) Known() *analyzer.Test {
	return &analyzer.Test{TestID: r.Test.ID(), File: r.Test.File, Dialect: r.Test.Runner}
}

// Control returns how the test runs without the recipe, where it is expected to pass.
func (r Recipe) Control() Treatment {
	control := Treatment{After: r.PassesAfter, Timeout: r.Timeout}
	if r.PassesWithSeed != 0 && r.RandomSeed != 0 {
		control.RandomSeed = r.PassesWithSeed
	}
	if r.PassesWithSeed != 0 && r.Env[HashSeedVariable] != "" {
		control.Env = map[string]string{HashSeedVariable: strconv.Itoa(r.PassesWithSeed)}
	}
	return control
}

// A Cause is the kind of thing that makes a test fail.
type Cause string

// The causes. They are part of the JSON output.
const (
	CausePlain       Cause = "plain"       // It fails often enough by itself.
	CauseOrder       Cause = "order"       // It depends on another test.
	CauseRepeat      Cause = "repeat"      // It fails after its own first run.
	CauseSeed        Cause = "seed"        // It depends on a random or a hash seed.
	CauseEnvironment Cause = "environment" // It depends on a variable or on the clock.
	CauseLoad        Cause = "load"        // It fails beside copies of itself, or when its process is paused.
	CauseTiming      Cause = "timing"      // It fails when a line is delayed, or under the race detector.
)

// A Test names one test, as its runner gives it.
type Test struct {
	Name  string `yaml:"name"`
	Class string `yaml:"class,omitempty"`
	Scope string `yaml:"scope,omitempty"`
	// File is the test's file, from the top of the checkout, with forward slashes.
	File string `yaml:"file,omitempty"`
	// Titles are those of the enclosing blocks and then the test's own, where the runner selects tests by those.
	Titles []string `yaml:"titles,omitempty,flow"`
	// Runner is given only for the recipe's own test.
	Runner string `yaml:"runner,omitempty"`
}

// ID returns the test's id.
func (t Test) ID() analyzer.TestID {
	return analyzer.TestID{Class: t.Class, Name: t.Name, Scope: t.Scope}
}

// Is reports whether two values name the same test.
func (t Test) Is(other Test) bool { return t.ID() == other.ID() && t.File == other.File }

// A Treatment is what is done to one trial of a test. The zero value runs the test alone, as it is.
type Treatment struct {
	// Env holds variables such as TZ and PYTHONHASHSEED. [IsSafeVariable] says which may be set.
	Env map[string]string `yaml:"env,omitempty"`
	// Gap is a pause before the trial.
	Gap time.Duration `yaml:"gap,omitempty"`
	// Copies is how many copies of the test run at once. The trial fails if any of them does.
	Copies int `yaml:"copies,omitempty"`
	// Timeout ends a trial as a failure. It is set if the test fails by hanging.
	Timeout time.Duration `yaml:"timeout,omitempty"`
	// Pauses stop the test's processes now and then.
	Pauses Pauses `yaml:"pauses,omitempty"`

	// After lists the tests that run first, in this order. It may name a test several times, the recipe's own included.
	After []Test `yaml:"after,omitempty"`
	// Shuffle is the seed with which Go shuffles all the tests of the package.
	Shuffle int `yaml:"shuffle,omitempty"`

	// RandomSeed seeds the language's shared generator as the test starts. At 0 it is left alone.
	RandomSeed int `yaml:"random-seed,omitempty"`
	// Clock makes a boundary pass while the test runs.
	Clock Clock `yaml:"clock,omitempty"`
	// Race builds a Go test with the race detector.
	Race bool `yaml:"race,omitempty"`

	Delays []Delay `yaml:"delays,omitempty"`
}

// Cause returns the kind of a treatment of a test. If it has parts of several kinds, the most telling one decides.
func (t Treatment) Cause(of Test) Cause {
	isOther := func(before Test) bool { return !before.Is(of) }
	switch {
	case len(t.Delays) > 0 || t.Race:
		return CauseTiming
	case slices.ContainsFunc(t.After, isOther):
		return CauseOrder
	case len(t.After) > 0:
		return CauseRepeat
	case t.RandomSeed != 0 || t.Shuffle != 0 || t.Env[HashSeedVariable] != "":
		return CauseSeed
	case t.Copies > 1 || t.Pauses.For > 0:
		return CauseLoad
	case len(t.Env) > 0 || t.Gap > 0 || t.Clock.Crosses != "":
		return CauseEnvironment
	default:
		return CausePlain
	}
}

// HashSeedVariable fixes the order of Python's sets.
const HashSeedVariable = "PYTHONHASHSEED"

// LongestDelay returns the longest of a treatment's delays, or 0 if it has none.
func (t Treatment) LongestDelay() time.Duration {
	var longest time.Duration
	for _, d := range t.Delays {
		longest = max(longest, d.By)
	}
	return longest
}

// Pauses are stops of a whole process group. Each lasts up to For, and they are up to Every apart.
type Pauses struct {
	For   time.Duration `yaml:"for"`
	Every time.Duration `yaml:"every"`
}

// A Clock stands just before a boundary as the test starts, and crosses it after one of the project's readings.
type Clock struct {
	Crosses Boundary `yaml:"crosses"`
	// AfterReading counts the readings of the wall clock by the project's own code, from 1.
	AfterReading int `yaml:"after-reading"`
}

// A Boundary is a moment at which a part of the date changes.
type Boundary string

// The boundaries.
const (
	Second   Boundary = "second"
	Midnight Boundary = "midnight"
	// FarSecond ends an ordinary second of tomorrow. It is the control for Midnight, and no recipe's file has it.
	FarSecond Boundary = "far-second"
)

// A Delay holds a site up.
type Delay struct {
	Site `yaml:",inline"`
	// By is how long each delay lasts.
	By time.Duration `yaml:"by"`
	// Times is how many of the site's first visits are delayed.
	Times int `yaml:"times"`
	// Source is the text of the site's line, without its indentation.
	Source string `yaml:"source,omitempty"`
}

// A Site is a place in the project's own code at which a delay can be injected.
type Site struct {
	// File starts at the top of the checkout, and has forward slashes.
	File  string `yaml:"file" json:"file"`
	Line  int    `yaml:"line" json:"line"`
	Point Point  `yaml:"point" json:"point"`
	// Thread is empty where the language's sites do not tell threads apart.
	Thread Thread `yaml:"thread,omitempty" json:"thread,omitempty"`
}

// A Point says where at its line a delay takes effect.
type Point string

// The points.
const (
	PointBefore Point = "before" // The thread sleeps before the line's operation.
	PointAfter  Point = "after"  // The thread sleeps after it.
	PointLate   Point = "late"   // The thread goes on, but the goroutine, timer or I/O that the line starts comes late.
)

// A Thread says which threads are delayed at a site.
type Thread string

// The kinds of threads.
const (
	MainThread   Thread = "main"
	OtherThreads Thread = "other"
)
