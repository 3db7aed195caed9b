// Package target turns a test's name into the command that runs it.
//
// [Locate] asks the runners' launchers where the checkout's files may declare the test. [Candidates.Resolve]
// then has the runner list those files, which needs the project's dependencies, and picks the one test that is
// meant. A [Target] gives the command for any checkout of the project, and a [Widener] finds how much of its
// suite must run with it.
//
// The history supplies only a test's id. A command is made of a launcher's words, the checkout's own
// paths and titles, and the user's settings.
package target

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/lab/trials"
	"github.com/flakeodds/flakeodds/internal/output/words"
	"github.com/flakeodds/flakeodds/internal/runner"
)

// ErrNotFound says that a checkout has no test of that name.
var ErrNotFound = errors.New("found no test")

// ErrOwnCommand says that a query's suite command cannot be made to run one test, so it must run as it is.
var ErrOwnCommand = errors.New("the command starts no runner that has the test")

// A Query names a test.
type Query struct {
	// Text is the name as the user typed it.
	Text string
	// Known is the test on record that the text fits, or nil.
	Known *analyzer.Test
	// Commands are the lines of the setting test-command.
	Commands []string
	// Suite is the command that runs the test's whole suite, as the user typed it in Folder, or nil.
	// It takes the place of Commands. If it does not start the test's runner, the error is [ErrOwnCommand] or [ErrNotFound].
	Suite []string
	// IsBuilt says that Suite has just run in this checkout, so a build that its script starts with need not run again.
	IsBuilt bool
	// Folder is the user's folder, from the top of the checkout. It decides between namesakes.
	Folder string
	// Where names the checkout in messages, such as "the work tree". [Find] takes the checkout's name if it is empty.
	Where string
}

// Candidates are the places at which a test may be declared.
type Candidates struct {
	query    Query
	tree     runner.Tree
	projects []project
}

// A project is the places that one runner has in one folder.
type project struct {
	runner string
	dir    string
	places []runner.Place
	// isGuess says that none of the places spells the test's name out.
	isGuess bool
	command userCommand
}

// fileAndTitles matches a name as vitest prints it. Its id has "::" after the file.
var fileAndTitles = regexp.MustCompile(`^(\S+\.[cm]?[jt]sx?) > (.+)$`)

// Locate finds where a checkout may declare a test. It runs nothing.
func Locate(tree runner.Tree, q Query) (Candidates, error) {
	q.Text = fileAndTitles.ReplaceAllString(strings.TrimSpace(q.Text), "$1::$2")
	q.Folder = path.Clean(cmp.Or(q.Folder, "."))
	if q.Known != nil && q.meansAnother(tree) {
		q.Known = nil
	}

	var projects []project
	if q.Known == nil {
		projects = findTyped(tree, q.Text)
	} else if !q.Known.Kind.IsTest() {
		return Candidates{}, fmt.Errorf("%s is a %s failure and no test, so give the command that shows it after --",
			words.Code(q.Known.String()), q.Known.Kind)
	} else {
		projects = findKnown(tree, q.Known)
	}
	if len(projects) == 0 {
		return Candidates{}, q.notFound()
	}

	if q.Suite != nil {
		started, err := q.withSuite(tree, projects)
		return Candidates{query: q, tree: tree, projects: started}, err
	}
	for i := range projects {
		command, err := commandFor(projects[i].runner, q.Commands)
		if err != nil {
			return Candidates{}, err
		}
		projects[i].command = command
	}
	return Candidates{query: q, tree: tree, projects: projects}, nil
}

// meansAnother reports whether the text is rather that of a test which is not on record.
func (q Query) meansAnother(tree runner.Tree) bool {
	// The history also answers to a part of a name, so it may have taken a new test for an old one.
	if !fitsWhole(q.Known, q.Text) {
		return slices.ContainsFunc(findTyped(tree, q.Text), isSure)
	}
	if q.Folder == "." || q.Text == q.Known.String() {
		return false
	}
	// The history may know only a namesake in another folder than the user's.
	return slices.ContainsFunc(findTyped(tree, q.Text), q.isSureInFolder) && !slices.ContainsFunc(findKnown(tree, q.Known), q.isInFolder)
}

// isInFolder reports whether any place of a project lies below the user's folder.
func (q Query) isInFolder(p project) bool {
	return slices.ContainsFunc(p.places, func(place runner.Place) bool { return q.holds(fileOf(place)) })
}

func (q Query) isSureInFolder(p project) bool { return isSure(p) && q.isInFolder(p) }

// holds reports whether a file lies below the user's folder.
func (q Query) holds(file string) bool { return slices.Contains(runner.FoldersAbove(file), q.Folder) }

func isSure(p project) bool { return !p.isGuess }

// fitsWhole reports whether a text holds a test's whole name, or the last of its titles.
func fitsWhole(t *analyzer.Test, text string) bool {
	name := strings.TrimSuffix(t.Name, "()")
	return text == t.String() || strings.HasSuffix(strings.TrimSuffix(text, "()"), name) || strings.HasSuffix(name, " "+text)
}

func (q Query) notFound() error {
	name := q.Text
	if q.Known != nil {
		name = q.Known.String()
	}
	return fmt.Errorf("%w named %s in %s; check its name, or give the command that runs it after --", ErrNotFound, words.Code(name), q.Where)
}

func findKnown(tree runner.Tree, t *analyzer.Test) []project {
	test := runner.Test{Class: t.Class, Name: t.Name, Scope: t.Scope, File: t.File}
	if own := find(tree, []string{t.Dialect}, test); len(own) > 0 {
		return own
	}
	// The report may have been written by another tool than the runner, or in another's form.
	return find(tree, runner.Launchable(), test)
}

// findTyped reads a text as an id, and else as a name, since a name may hold "::" or brackets of its own.
func findTyped(tree runner.Tree, text string) []project {
	id := trials.ParseID(text, "")
	asID := find(tree, runner.Launchable(), runner.Test{Class: id.Class, Name: id.Name, Scope: id.Scope})
	if id.Name == text || slices.ContainsFunc(asID, isSure) {
		return asID
	}
	if asName := find(tree, runner.Launchable(), runner.Test{Name: text}); slices.ContainsFunc(asName, isSure) {
		return asName
	}
	return asID
}

// find groups the places that some runners find by project, with the sure ones first.
func find(tree runner.Tree, runners []string, test runner.Test) []project {
	var sure, guesses []project
	for _, name := range runners {
		launcher := runner.LauncherOf(name)
		if launcher == nil {
			continue
		}
		for _, place := range launcher.Find(tree, test) {
			if place.IsGuess {
				guesses = withPlace(guesses, name, place)
			} else {
				sure = withPlace(sure, name, place)
			}
		}
	}
	return append(sure, guesses...)
}

func withPlace(projects []project, runnerName string, place runner.Place) []project {
	at := slices.IndexFunc(projects, func(p project) bool { return p.runner == runnerName && p.dir == place.Dir })
	if at < 0 {
		return append(projects, project{runner: runnerName, dir: place.Dir, isGuess: place.IsGuess, places: []runner.Place{place}})
	}
	projects[at].places = append(projects[at].places, place)
	return projects
}

// likeliest returns the projects that spell the test's name out, or else all of them.
func (c Candidates) likeliest() []project {
	return narrowed(c.projects, isSure)
}

// AreSure reports whether any of the places spells the test's name out.
func (c Candidates) AreSure() bool { return slices.ContainsFunc(c.projects, isSure) }

// Dirs returns the folders in which the test is likeliest to run, from the top of the checkout.
func (c Candidates) Dirs() []string {
	var dirs []string
	for _, p := range c.likeliest() {
		if !slices.Contains(dirs, p.dir) {
			dirs = append(dirs, p.dir)
		}
	}
	return dirs
}

// Files returns the files that are likeliest to declare the test, from the top of the checkout.
func (c Candidates) Files() []string {
	var files []string
	for _, p := range c.likeliest() {
		for _, place := range p.places {
			files = append(files, fileOf(place))
		}
	}
	slices.Sort(files)
	return slices.Compact(files)
}

// Program returns how the likeliest command starts.
func (c Candidates) Program() []string {
	first := c.likeliest()[0]
	if first.command.args != nil {
		return first.command.args
	}
	return runner.LauncherOf(first.runner).Programs[:1]
}

// narrowed returns the items that fit, or all of them if none does.
func narrowed[T project | Target](items []T, fits func(T) bool) []T {
	fitting := slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !fits(item) })
	if len(fitting) == 0 {
		return items
	}
	return fitting
}
