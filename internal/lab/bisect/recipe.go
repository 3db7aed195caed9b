package bisect

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"

	"github.com/flakeodds/flakeodds/internal/lab/provoke"
	"github.com/flakeodds/flakeodds/internal/lab/recipe"
	"github.com/flakeodds/flakeodds/internal/lab/trials"
	"github.com/flakeodds/flakeodds/internal/output/words"
	"github.com/flakeodds/flakeodds/internal/runner"
)

// This file applies a recipe to old commits. The culprit is usually the commit that added the recipe's line or its
// polluting test, so the commits before it lack those. They run under the rest of the recipe, and their passes count.

const (
	// maxCleanUnderRecipe is how often the bad end may pass under a recipe, which should fail nearly every time.
	maxCleanUnderRecipe = 30
	// maxUnlikeFailures is how often a commit may fail in another way than the recipe's, and in no other, before it is skipped.
	maxUnlikeFailures = 3
)

// provokedVariant returns how a fresh checkout runs the recipe's test. The first one is the bad end's, in which the test is found.
func (s *session) provokedVariant(ctx context.Context, b *build) (trials.Variant, error) {
	if err := s.openRecipe(ctx, b); err != nil {
		return trials.Variant{}, err
	}

	treatment := b.opened.Recipe.Treatment
	var lacksLine, lacksTest string
	treatment.Delays, lacksLine = delaysIn(b.opened)
	var err error
	treatment.After, lacksTest, err = testsIn(ctx, b.opened)
	if err != nil {
		return trials.Variant{}, err
	}
	lacks := cmp.Or(lacksLine, lacksTest)
	if lacks != "" && b.commit == s.search.bad {
		return trials.Variant{}, fmt.Errorf("%s; give --bad a commit that has it, such as the one on which the recipe was found", lacks)
	}
	s.lacks[b.commit] = lacks

	variant, err := b.opened.Variant(ctx, treatment)
	variant.Hooks = judging{Hooks: variant.Hooks, session: s, build: b}
	return variant, err
}

func (s *session) openRecipe(ctx context.Context, b *build) error {
	var err error
	if s.opened != nil {
		if err := s.provide(ctx, b); err != nil {
			return err
		}
		b.opened, err = s.opened.In(ctx, b.checkout)
		return err
	}

	b.opened, err = provoke.Open(ctx, b.checkout, provoke.Request{
		Recipe:       *s.Recipe,
		Command:      s.Command,
		TestCommands: s.TestCommands,
		Folder:       s.repository.Prefix(),
		Provide: func(dirs, program []string) error {
			s.dirs = dirs
			s.program = program
			return s.provide(ctx, b)
		},
	})
	if err != nil {
		return err
	}
	s.opened = b.opened
	s.test = b.opened.Target
	s.Command = b.opened.Command
	return nil
}

// delaysIn returns the delays that a checkout has lines for, and says which one it lacks, if any.
// A line that was only edited is delayed in its older form, or else a mere renaming would be taken for the culprit.
func delaysIn(opened *provoke.Opened) (delays []recipe.Delay, lacks string) {
	delays = slices.Clone(opened.Recipe.Delays)
	for _, lost := range opened.Lost {
		line := likestLine(opened.Checkout().Read(lost.Rewritten.File), lost.Rewritten, lost.Source)
		if line == 0 {
			lacks = "it does not have the line that the recipe delays, " + words.Code(cmp.Or(lost.Source, lost.Place()))
			continue
		}
		lost.File = lost.Rewritten.File
		lost.Line = line
		delays = append(delays, lost.Delay)
	}
	return delays, lacks
}

var token = regexp.MustCompile(`[\pL\pN_]+|\S`)

// likestLine returns the line of a span that shares most tokens with a text, or 0 if none shares more than half.
func likestLine(file string, span recipe.Span, text string) int {
	sought := token.FindAllString(text, -1)
	best := 0
	bestShare := 0.5
	for line := span.First; line <= span.Last; line++ {
		others := token.FindAllString(recipe.SourceAt(file, line), -1)
		longer := max(len(sought), len(others), 1)
		shared := 0
		for _, word := range sought {
			if at := slices.Index(others, word); at >= 0 {
				others = slices.Delete(others, at, at+1)
				shared++
			}
		}
		if share := float64(shared) / float64(longer); share > bestShare {
			best = line
			bestShare = share
		}
	}
	return best
}

// testsIn returns the tests that a checkout has of those that are to run first, and says which one it lacks, if any.
func testsIn(ctx context.Context, opened *provoke.Opened) (tests []recipe.Test, lacks string, err error) {
	for _, test := range opened.Recipe.After {
		own, ok, err := counterpart(ctx, opened, test)
		if err != nil {
			return nil, "", err
		}
		if ok {
			tests = append(tests, own)
		} else {
			lacks = "it does not have the test that the recipe runs first, " + words.Code(test.ID().String())
		}
	}
	return tests, lacks, nil
}

// counterpart finds a test in a checkout, where it may be the only one of its name in another file.
func counterpart(ctx context.Context, opened *provoke.Opened, test recipe.Test) (recipe.Test, bool, error) {
	// Without the ability, the recipe is refused as it is applied.
	if test.Is(opened.Test()) || !opened.Abilities().Order {
		return test, true, nil
	}

	var listed []recipe.Test
	for _, reach := range []runner.Reach{runner.ReachFile, runner.ReachSuite} {
		var err error
		listed, err = opened.Others(ctx, reach)
		if err != nil || slices.ContainsFunc(listed, test.Is) {
			return test, true, err
		}
	}
	namesakes := slices.DeleteFunc(slices.Clone(listed), func(other recipe.Test) bool { return other.Name != test.Name })
	if len(namesakes) != 1 {
		return test, false, nil
	}
	return namesakes[0], true, nil
}

// judging are the hooks of a recipe, with what a search over commits makes of their verdict.
type judging struct {
	trials.Hooks
	session *session
	build   *build
}

// After counts a pass that did not get to the recipe's line, and leaves out a failure that is not the recipe's.
func (j judging) After(t *trials.Trial) error {
	if err := j.Hooks.After(t); err != nil {
		return err
	}

	s := j.session
	commit := j.build.commit
	switch {
	case t.MissedTreatment:
		s.lacks[commit] = cmp.Or(s.lacks[commit], t.Why)
		t.Outcome = trials.Passed
		t.Why = ""
	case t.Outcome == trials.Failed && t.Exit != skipCode && !j.build.opened.IsItsFailure(*t):
		s.unlike[commit]++
		t.MarkVoid("it fails in another way than the recipe says, with " + quoted(s.Command.FailureOf(*t).Message))
	}
	return nil
}

// deservesAnotherTry reports whether a commit has failed in other ways too seldom to be skipped for that.
func (s *session) deservesAnotherTry(commit, unlikeBefore int) bool {
	return s.unlike[commit] > unlikeBefore && s.unlike[commit] < maxUnlikeFailures
}

// Provoked says under which recipe a search was made.
type Provoked struct {
	File string `json:"file"`
	// When completes the phrase "it fails".
	When string `json:"when"`
	// Unlike counts the failures that were left out, because they were not the recipe's.
	Unlike int `json:"other_failures"`
	// LackedBefore says why the recipe could not be applied in full to the culprit's parent, and LackedOnBad why not to the bad end.
	LackedBefore string `json:"lacked_before,omitempty"`
	LackedOnBad  string `json:"lacked_on_bad,omitempty"`
}

func (s *session) provoked(culprit int) *Provoked {
	if s.opened == nil {
		return nil
	}
	p := &Provoked{File: s.RecipeFile, When: s.Recipe.When(), LackedOnBad: s.lacks[s.search.bad]}
	for _, count := range s.unlike {
		p.Unlike += count
	}
	if culprit > 0 {
		for _, parent := range parentsOf(s.commits)[culprit] {
			p.LackedBefore = cmp.Or(p.LackedBefore, s.lacks[parent])
		}
	}
	return p
}
