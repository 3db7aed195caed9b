package target

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/lab/trials"
	"github.com/flakeodds/flakeodds/internal/output/words"
	"github.com/flakeodds/flakeodds/internal/runner"
)

const (
	// maxListedFiles keeps a listing's command line within what every system takes.
	maxListedFiles = 200
	// maxListingTime ends a listing that hangs.
	maxListingTime = 5 * time.Minute
)

// Find locates a test in a checkout whose dependencies are in place, and resolves it.
func Find(ctx context.Context, in *Checkout, q Query) (Target, error) {
	candidates, err := in.Locate(ctx, q)
	if err != nil {
		return Target{}, err
	}
	return candidates.Resolve(ctx, in)
}

// Locate finds where the checkout's files may declare a test.
func (c *Checkout) Locate(ctx context.Context, q Query) (Candidates, error) {
	q.Where = cmp.Or(q.Where, c.Name)
	return Locate(TreeOf(ctx, c.Root, c.UserEnv), q)
}

// Resolve picks the one test that is meant. The checkout must be the one that was searched, with its dependencies in place.
func (c Candidates) Resolve(ctx context.Context, in *Checkout) (Target, error) {
	var found []Target
	var firstErr, errInFolder error
	for _, p := range c.projects {
		if p.isGuess && len(found) > 0 {
			break
		}
		targets, err := c.targetsIn(ctx, in, p)
		found = append(found, targets...)
		firstErr = cmp.Or(firstErr, err)
		if c.query.isSureInFolder(p) {
			errInFolder = cmp.Or(errInFolder, err)
		}
	}

	found = c.closest(found)
	switch {
	case ctx.Err() != nil:
		return Target{}, context.Cause(ctx)
	case len(found) == 0:
		return Target{}, cmp.Or(firstErr, c.notListed())
	case errInFolder != nil && !c.query.holds(found[0].file()):
		// A namesake elsewhere must not stand in for a test that does not load.
		return Target{}, errInFolder
	case len(found) > 1:
		return Target{}, c.query.ambiguous(found)
	}
	return c.filed(found[0]), nil
}

// notListed says that no runner has the test. If a file spells its name out, the runner's settings may leave it out.
func (c Candidates) notListed() error {
	p := c.likeliest()[0]
	if p.isGuess {
		return c.query.notFound()
	}
	return fmt.Errorf("%w named %s among those that %s lists for %s in %s; check its name, or if the project's settings "+
		"leave it out, give options that select it in test-command or in a command after --",
		ErrNotFound, words.Code(c.query.id().String()), p.runner, words.Code(path.Join(p.dir, p.places[0].File)), c.query.Where)
}

// targetsIn returns the tests of a project that the query fits.
func (c Candidates) targetsIn(ctx context.Context, in *Checkout, p project) ([]Target, error) {
	target := Target{runner: p.runner, tree: c.tree, command: p.command}
	places := p.places
	if runner.LauncherOf(p.runner).List != nil {
		listed, err := c.list(ctx, in, target, p.places)
		if err != nil {
			return nil, err
		}
		places = c.placesAmong(listed, p.dir)
	}

	var targets []Target
	for _, place := range places {
		target.place = place
		targets = append(targets, target)
	}
	return targets, nil
}

// list has the runner give the tests of some files.
func (c Candidates) list(ctx context.Context, in *Checkout, t Target, places []runner.Place) ([]trials.TestResult, error) {
	t.place = runner.Place{Dir: places[0].Dir}
	var listed []trials.TestResult
	for some := range slices.Chunk(places, maxListedFiles) {
		var files []string
		for _, place := range some {
			files = append(files, place.File)
		}
		launch := runner.LauncherOf(t.runner).List(t.Job(in, runner.ReachSuite), files)
		variant, err := t.VariantOf(ctx, in, launch)
		if err != nil {
			return nil, err
		}

		command := trials.Command{Args: variant.Args, Env: in.UserEnv, Timeout: maxListingTime}
		trial, err := trials.Try(ctx, command, variant, trials.Matrix{}, 1, 0, func(trials.Trial) bool { return true })
		if err != nil || trial == nil {
			return nil, err
		}
		listed = append(listed, trial.Tests...)

		// A file that does not load may be the one that has the test.
		isWhole := trial.Exit == 0 && len(trial.Tests) > 0
		if !isWhole && len(c.named(listed)) == 0 {
			remedy := "if it needs other options, set test-command, or give the command after --"
			if in.Name != workTreeName {
				remedy = "if it needs a build, give --setup; " + remedy
			}
			err := fmt.Errorf("%s did not list %s in %s; %s", words.Code(words.Shell(launch.Args)), words.Code(c.query.Text), c.query.Where, remedy)
			return nil, trials.WithOutput(err, trial.Stdout+trial.Stderr)
		}
	}
	return listed, nil
}

// id returns the id that the query spells.
func (q Query) id() analyzer.TestID {
	if q.Known != nil {
		return q.Known.TestID
	}
	return trials.ParseID(q.Text, "")
}

// named returns the listed tests that the query fits best.
func (c Candidates) named(listed []trials.TestResult) []trials.TestResult {
	text := c.query.Text
	if c.query.Known != nil {
		text = c.query.Known.String()
	}
	if found := (trials.Command{Test: text, Known: c.query.Known}).Named(listed); len(found) > 0 {
		return found
	}
	// The files were chosen by the rest of the id, which may lead from another folder than the runner's.
	if found := (trials.Command{Test: c.query.id().Name}).Named(listed); len(found) > 0 || c.query.Known != nil {
		return found
	}
	// Titles are long, so a user may type any part of them.
	return slices.DeleteFunc(slices.Clone(listed), func(r trials.TestResult) bool {
		return !strings.Contains(strings.Join(r.Titles, " "), text)
	})
}

// placesAmong returns a place for each test that the query fits. The cases of a parametrized test are one, unless one is named.
func (c Candidates) placesAmong(listed []trials.TestResult, dir string) []runner.Place {
	var places []runner.Place
	for _, r := range c.named(listed) {
		place := runner.Place{
			Dir:    dir,
			File:   r.Test.File,
			Test:   runner.Test{Class: r.Test.Class, Name: r.Test.Name, Scope: r.Test.Scope, File: r.Test.File},
			Titles: slices.Clone(r.Titles),
		}
		function, _, isCase := strings.Cut(r.Test.Name, "[")
		if isCase && strings.HasSuffix(c.query.id().Name, function) && place.Titles != nil {
			place.Test.Name = function
			place.Titles[len(place.Titles)-1] = function
		}
		if !slices.ContainsFunc(places, func(p runner.Place) bool { return p.Test == place.Test }) {
			places = append(places, place)
		}
	}
	return places
}

// closest tells namesakes apart by the file and the blocks that the id names, then by its package, and then by the user's folder.
func (c Candidates) closest(found []Target) []Target {
	// A runner may list more files than it was asked for, as mocha does with the "spec" of its settings.
	for _, file := range []string{c.query.id().Scope, c.query.id().Class} {
		found = narrowed(found, func(t Target) bool { return file == t.file() })
	}

	id := c.query.id().String()
	namedBlocks := func(t Target) int {
		blocks := t.place.Titles[:max(0, len(t.place.Titles)-1)]
		if slices.ContainsFunc(blocks, func(title string) bool { return !strings.Contains(id, title) }) {
			return -1
		}
		return len(blocks)
	}
	most := -1
	for _, t := range found {
		most = max(most, namedBlocks(t))
	}
	found = narrowed(found, func(t Target) bool { return namedBlocks(t) == most })
	found = narrowed(found, Target.isInSuite)
	// In a monorepo, the scope starts with the test's package.
	inPackage, _, _ := strings.Cut(c.query.id().Scope, " ")
	for _, folder := range []string{inPackage, c.query.Folder} {
		found = narrowed(found, func(t Target) bool { return slices.Contains(runner.FoldersAbove(t.file()), folder) })
	}

	// Where a project shows no sign of its runner, several may list the same test.
	found = narrowed(found, func(t Target) bool { return t.command.args != nil })
	return found
}

func (q Query) ambiguous(found []Target) error {
	const maxNamed = 5
	var names []string
	for _, t := range found {
		names = append(names, fmt.Sprintf("%s (%s)", words.Code(t.fullName()), t.runner))
	}
	return fmt.Errorf("%s fits %d tests in %s; name one in full, such as %s, or run this in its folder",
		words.Code(q.Text), len(found), q.Where, words.List(names, "or", maxNamed))
}

// fullName returns a name that leads to no namesake in another file.
func (t Target) fullName() string {
	id := t.Selected().TestID
	if runner.LauncherOf(t.runner).NamesByTitles {
		id = analyzer.TestID{Name: strings.Join(t.place.Titles, " "), Scope: t.file()}
	} else if t.runner == "pytest" {
		// Two projects may each have a module of one name.
		return strings.Join(slices.Concat([]string{t.file()}, t.place.Titles), "::")
	}
	// bats names only the file, which may have a namesake in another folder.
	if id.Class == path.Base(t.file()) {
		id.Class = t.file()
	}
	return id.String()
}

// file returns the test's file, from the top of the checkout.
func (t Target) file() string { return fileOf(t.place) }

func fileOf(place runner.Place) string { return path.Join(place.Dir, cmp.Or(place.File, "_")) }

// filed gives a target the test under which its trials are recorded.
func (c Candidates) filed(t Target) Target {
	t.Test = analyzer.Test{TestID: t.Selected().TestID, Dialect: t.runner}
	if t.place.File != "" {
		t.Test.File = t.file()
	}
	// An id that is made from titles depends on the reporter's settings, so a user who types one in full knows it better.
	isTypedInFull := runner.LauncherOf(t.runner).NamesByTitles && c.query.id().Class != ""
	if c.query.Known != nil || isTypedInFull {
		t.Test.TestID = c.query.id()
	}
	return t
}
