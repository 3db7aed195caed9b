// Package bisect is `flakeodds bisect`. It finds the commit that made a test flaky.
//
// A pass says little about a commit, so no commit is ever marked good. [Search] keeps the probability that each one is the
// culprit, and asks for the trials that would tell most. commits.go lists the range, and builds.go makes a commit ready to run.
// recipe.go makes its trials fail on demand.
package bisect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"
	"time"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/lab/outdir"
	"github.com/flakeodds/flakeodds/internal/lab/provoke"
	"github.com/flakeodds/flakeodds/internal/lab/recipe"
	"github.com/flakeodds/flakeodds/internal/lab/target"
	"github.com/flakeodds/flakeodds/internal/lab/trials"
	"github.com/flakeodds/flakeodds/internal/lab/worktree"
	"github.com/flakeodds/flakeodds/internal/sys/gitcmd"
)

const (
	defaultTime = 30 * time.Minute
	// skipCode is the exit code with which a script says that a commit cannot be tested, as under `git bisect run`.
	skipCode = 125
)

// Options describe one search.
type Options struct {
	// Command runs on each commit. If it has no Args, they are built from its Test, and from its Known if that is given.
	Command trials.Command
	// TestCommands are the lines of the setting test-command.
	TestCommands []string
	// Recipe is applied to each trial, if it is not nil, and RecipeFile is its file. The Command's Args are then the suite's.
	Recipe     *recipe.Recipe
	RecipeFile string
	// Matrix holds the settings that each commit takes in turn.
	Matrix trials.Matrix
	// Good is a revision from before the flake, and Bad is one that has it.
	Good, Bad string
	// Timeline is the test's history, which makes the prior. It may be empty.
	Timeline []analyzer.Moment
	// Setup is a line of shell that builds each checkout. SetupLog receives its output.
	Setup    string
	SetupLog io.Writer
	// Trials is the budget in trials, and For is the budget in time. If only one is given, the other has no limit.
	Trials int
	For    time.Duration
	// Progress is called after each trial, with a function that describes the leading candidates.
	Progress func(leaders func() string)
	// Tell receives a line on each step that is no trial.
	Tell func(string)
}

// A session is the state of one call of Bisect.
type session struct {
	Options
	repository worktree.Repository
	commits    []Commit
	search     *Search
	series     *trials.Series

	// test is nil unless the command was built from the test's name.
	test *target.Target
	// dirs and program say where the command runs and how it starts, which decides the dependencies that it needs.
	dirs, program []string
	// builds holds the checkouts that are kept, with the one that was used last at the end.
	builds []*build

	// made counts all trials, void ones included.
	made    int
	skipped []Skip
	// failures holds the message of each commit's first failure.
	failures    map[int]string
	usesHistory bool

	// opened is the recipe on the bad end, or nil. lacks says for each commit what part of it could not be applied,
	// and unlike counts each commit's failures that were not the recipe's.
	opened *provoke.Opened
	lacks  map[int]string
	unlike map[int]int
}

// Bisect tries the commits between two revisions until it is sure of the culprit, the budget is spent or the context ends.
func Bisect(ctx context.Context, o Options) (Result, error) {
	s, err := newSession(ctx, o)
	if err != nil {
		return Result{}, err
	}
	defer func() {
		for _, b := range s.builds {
			b.remove()
		}
	}()

	err = s.run(ctx)
	if s.series == nil {
		return Result{}, cmp.Or(err, context.Cause(ctx))
	}
	// These trials are of many commits, so they must never be recorded as those of one. The log keeps them.
	if err := errors.Join(err, s.series.WithholdAll(), s.series.Close()); err != nil {
		return Result{}, err
	}
	return s.result(ctx.Err() != nil), nil
}

func newSession(ctx context.Context, o Options) (*session, error) {
	if o.Trials == 0 && o.For == 0 {
		o.Trials = DefaultTrials
		o.For = defaultTime
	}
	o.Trials = cmp.Or(o.Trials, math.MaxInt32)
	o.Command.TestMustRun = true

	repository, err := worktree.Find(ctx, "", o.Command.Env)
	if err != nil {
		return nil, fmt.Errorf("%w; run the command in the repository that has the flake", err)
	}
	commits, err := listCommits(ctx, gitcmd.Git{Env: o.Command.Env}, o.Good, o.Bad)
	if err != nil {
		return nil, err
	}
	// A wrong folder is refused before any time is spent on a checkout or a build.
	if o.Command.Out != "" {
		if _, err := outdir.Make(o.Command.Out, "bisect", outdir.Shared); err != nil {
			return nil, err
		}
	}

	s := &session{
		Options:    o,
		repository: repository,
		commits:    commits,
		search:     NewSearch(parentsOf(commits)),
		dirs:       []string{repository.Prefix()},
		program:    o.Command.Args,
		failures:   map[int]string{},
		lacks:      map[int]string{},
		unlike:     map[int]int{},
	}
	if o.Recipe != nil {
		s.search.maxClean = maxCleanUnderRecipe
	}
	if record := recordOf(commits, o.Timeline); record != nil {
		s.search.UseRecord(record)
		s.usesHistory = true
	}
	return s, nil
}

func (s *session) run(ctx context.Context) error {
	for !s.isOver(ctx) {
		commit, stay := s.search.Next()
		if stay == 0 {
			return nil
		}

		b, whyNot := s.buildOf(ctx, commit)
		if whyNot == nil {
			var err error
			whyNot, err = s.try(ctx, b, stay)
			if err != nil {
				return err
			}
		}
		if whyNot != nil && ctx.Err() == nil {
			if err := s.skip(commit, whyNot); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *session) isOver(ctx context.Context) bool {
	return ctx.Err() != nil || s.made >= s.Trials || (s.series != nil && s.series.IsOutOfTime())
}

// try makes some trials of a build. If they show that the test does not run there, it returns why not.
func (s *session) try(ctx context.Context, b *build, stay int) (whyNot, err error) {
	// Every worker gets a trial, and so does every setting, since commits must be compared under the same ones.
	settings := len(s.Matrix.Variants())
	rounds := (max(stay, s.Command.Parallel) + settings - 1) / settings

	unlikeBefore := s.unlike[b.commit]
	err = s.series.Run(ctx, []int{b.variant}, min(rounds*settings, s.Trials-s.made), func(t trials.Trial) bool {
		s.made++
		switch {
		case t.Exit == skipCode:
			whyNot = trials.WithOutput(fmt.Errorf("the command exited with %d", skipCode), t.Stdout+t.Stderr)
		case t.Outcome != trials.Void:
			s.count(b.commit, t)
		case !t.Hung:
			whyNot = trials.WithOutput(errors.New(t.Why), t.Stdout+t.Stderr)
		}
		s.Progress(s.describeLeaders)
		return whyNot == nil
	})
	s.series.ForgetVoid()

	// A test that is skipped only now and then does not rule its commit out.
	if s.search.Trials(b.commit).Trials > 0 || s.deservesAnotherTry(b.commit, unlikeBefore) {
		return nil, err
	}
	// An error in a commit's first trial comes from its checks, such as that for a dependency which it lacks.
	return cmp.Or(err, whyNot), nil
}

func (s *session) count(commit int, t trials.Trial) {
	s.search.Add(commit, t.Outcome == trials.Failed)
	if t.Outcome == trials.Failed && s.failures[commit] == "" {
		s.failures[commit] = s.Command.FailureOf(t).Message
	}
}

// skip takes a commit out of the search. The search cannot do without either end, so for those it returns an error.
func (s *session) skip(commit int, why error) error {
	id := s.commits[commit].shortID()
	switch commit {
	case s.search.bad:
		return fmt.Errorf("cannot run the test on the bad commit, %s: %w", id, why)
	case 0:
		return fmt.Errorf("give --good a later commit, such as the one that added the test, since %s cannot run it: %w", id, why)
	}

	reason, _, _ := strings.Cut(why.Error(), trials.PrintedMark)
	s.search.Skip(commit)
	s.skipped = append(s.skipped, Skip{Commit: s.commits[commit], Why: reason})
	s.Tell("skipping " + id + ": " + reason)
	return nil
}
