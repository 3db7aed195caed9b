package bisect

import (
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/flakeodds/flakeodds/internal/lab/provoke"
	"github.com/flakeodds/flakeodds/internal/lab/target"
	"github.com/flakeodds/flakeodds/internal/lab/trials"
	"github.com/flakeodds/flakeodds/internal/lab/worktree"
	"github.com/flakeodds/flakeodds/internal/output/words"
	"github.com/flakeodds/flakeodds/internal/runner"
)

// maxBuilds is how many checkouts are kept. A search ends by going back and forth among a few commits.
const maxBuilds = 5

// A build is a checkout of one commit, ready to run.
type build struct {
	commit   int
	files    worktree.Checkout
	checkout *target.Checkout
	// opened is the recipe in this checkout, or nil.
	opened *provoke.Opened
	// variant is the build's index in the series.
	variant int
}

func (b *build) remove() {
	if b.opened != nil {
		b.opened.Close()
	}
	if b.checkout != nil {
		b.checkout.Close()
	}
	b.files.Remove()
}

// buildOf returns a commit's build, and makes it if it is not kept.
func (s *session) buildOf(ctx context.Context, commit int) (*build, error) {
	if at := slices.IndexFunc(s.builds, func(b *build) bool { return b.commit == commit }); at >= 0 {
		kept := s.builds[at]
		s.builds = append(slices.Delete(s.builds, at, at+1), kept)
		return kept, nil
	}
	if len(s.builds) == maxBuilds {
		// The bad end stays, because the test's command is made from its files.
		oldest := slices.IndexFunc(s.builds, func(b *build) bool { return b.commit != s.search.bad })
		s.builds[oldest].remove()
		s.builds = slices.Delete(s.builds, oldest, oldest+1)
	}

	files, err := s.repository.CheckOut(ctx, s.commits[commit].ID)
	if err != nil {
		return nil, err
	}
	b := &build{commit: commit, files: files}
	if err := s.prepare(ctx, b); err != nil {
		b.remove()
		return nil, err
	}
	s.builds = append(s.builds, b)
	return b, nil
}

// prepare makes a fresh checkout ready to run. The first one is the bad end's, from which the command is built if none was given.
func (s *session) prepare(ctx context.Context, b *build) error {
	var err error
	b.checkout, err = target.Open(target.Checkout{
		Name:        s.commits[b.commit].shortID(),
		Root:        b.files.Root(),
		UserEnv:     s.Command.Env,
		IsThrowaway: true,
	})
	if err != nil {
		return err
	}
	if _, err := os.Stat(b.files.Dir); err != nil {
		return fmt.Errorf("it has no folder %s", words.Code(s.repository.Prefix()))
	}

	variant, err := s.variantIn(ctx, b)
	if err != nil {
		return err
	}
	return s.addVariant(b, variant.WithCondition("commit", s.commits[b.commit].ID))
}

// variantIn gives a fresh checkout its dependencies, and returns how the test runs in it.
func (s *session) variantIn(ctx context.Context, b *build) (trials.Variant, error) {
	if s.Recipe != nil {
		return s.provokedVariant(ctx, b)
	}

	var err error
	if len(s.Command.Args) == 0 {
		err = s.findTest(ctx, b)
	} else {
		err = s.provide(ctx, b)
	}
	if err != nil {
		return trials.Variant{}, err
	}
	if s.test != nil {
		return s.test.Variant(ctx, b.checkout, runner.ReachTest)
	}
	return trials.Variant{Dir: b.files.Dir, Env: b.checkout.Env, Check: b.checkout.Check}, nil
}

// findTest builds the command from the test's name.
func (s *session) findTest(ctx context.Context, b *build) error {
	candidates, err := b.checkout.Locate(ctx, target.Query{
		Text:     s.Command.Test,
		Known:    s.Command.Known,
		Commands: s.TestCommands,
		Folder:   s.repository.Prefix(),
	})
	if err != nil {
		return err
	}
	s.dirs = candidates.Dirs()
	s.program = candidates.Program()
	if err := s.provide(ctx, b); err != nil {
		return err
	}

	found, err := candidates.Resolve(ctx, b.checkout)
	if err != nil {
		return err
	}
	s.test = &found
	s.Command, err = found.Command(s.Command, b.checkout)
	return err
}

// provide gives a checkout its dependencies, and then runs the user's setup in it.
func (s *session) provide(ctx context.Context, b *build) error {
	_, err := b.checkout.Provide(ctx, target.Supply{
		WorkTree: s.repository.Root(),
		Folder:   s.repository.Prefix(),
		Dirs:     s.dirs,
		Program:  s.program,
		Setup:    s.Setup,
		Log:      s.SetupLog,
	})
	return err
}

// addVariant adds a build to the series. The first one opens the series, since the command is known only then.
func (s *session) addVariant(b *build, variant trials.Variant) error {
	var err error
	if s.series == nil {
		s.series, err = trials.Open(s.Command)
		if err != nil {
			return err
		}
		s.series.Rotate(s.Matrix)
		s.series.LimitTime(s.For)
	}
	b.variant, err = s.series.Add(variant)
	if err != nil || s.Recipe == nil {
		return err
	}
	// A search that is killed cannot withhold its trials.
	return s.series.LabelProvoked(nil)
}
