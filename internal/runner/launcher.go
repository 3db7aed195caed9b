package runner

import (
	"regexp"
	"slices"
	"strings"
)

// A Launcher says how to find one of a runner's tests in a checkout, and how to run it. Runners of one family may share it.
type Launcher struct {
	// Programs are the names by which a command starts this runner, with the usual one first. Wrappers are the tools that
	// may start it without naming it, as `npm test` does. Both tell which of the user's test commands is meant for it.
	Programs, Wrappers []string
	// NamesByTitles says that a test's id is made of its titles and its file, in a way that the reporter's settings decide.
	NamesByTitles bool
	// Bins are the folders, such as node_modules/.bin, in which a project keeps its own copy of the program.
	// They are looked for in the launch's folder and then above it, before PATH.
	Bins []string

	// Find returns the places at which a test may be declared, going by the files alone. It finds nothing in another runner's
	// projects. The test is as a report gave it, or else as a user typed it: then its name may be all that is known, and may
	// start with a part of its class, as in queue.TestFlush or CartTest#addsItem.
	Find func(Tree, Test) []Place
	// List returns the launch that gives a result for every test of some files of one project, if it can without running them.
	// The results then say which test is meant. Without List, Find must fill in each place's Test.
	List func(job Job, files []string) Launch
	// Launch returns the launch that runs the job's test once, with no cache. Its Args are nil if there is none of that reach.
	Launch func(Job) Launch

	// suite says how to take a command for the whole suite apart. Without it, such a command runs as it is.
	suite *suiteSyntax
}

// A Place is where a test is declared.
type Place struct {
	// Dir is the folder of the test's project or module, from the top of the tree.
	Dir string
	// File is the test's file, from Dir. It is "" where the runner needs none.
	File string
	// Test is the test as the runner's usual report gives it.
	Test Test
	// Titles are those of the enclosing blocks and then the test's own, where the runner has listed them.
	Titles []string
	// IsGuess says that the file does not spell the test's name out, so that only a listing can tell.
	IsGuess bool
}

// A Reach is how much of its suite runs with a test. Some tests fail only after others.
type Reach int

// The reaches, from the narrowest.
const (
	ReachTest  Reach = iota // The test runs alone.
	ReachFile               // Its file or class runs, or in Go its package.
	ReachSuite              // Its whole project runs.
)

// A Job asks for the command that runs one test.
type Job struct {
	Place
	// Tree is the checkout in which the test was found. In a proof that is the base.
	Tree Tree
	// ReadOwn returns the text of a file of the checkout in which the launch runs, or "" if there is none.
	ReadOwn func(file string) string
	Reach   Reach
	// Program is the user's test command, which takes the place of the runner's program. It is nil if there is none.
	Program []string
	// Suite holds the paths or patterns of the user's own command for the whole suite, from Dir, and SuiteFilter its options
	// that select tests. A launch uses them at [ReachSuite], and so does a listing that is given no files.
	Suite, SuiteFilter []string
	// Env is the user's environment, with the variables of that command.
	Env []string
	// Scratch is an empty folder outside the checkout, for what a launch builds or reports. Its path is absolute.
	Scratch string
}

// command returns the user's program, or else the usual one, followed by some arguments.
func (j Job) command(usual []string, args ...string) []string {
	if j.Program != nil {
		return slices.Concat(j.Program, args)
	}
	return slices.Concat(usual, args)
}

// suite returns the arguments by which the user's own command selects the whole suite.
func (j Job) suite() []string { return slices.Concat(j.Suite, j.SuiteFilter) }

// filesOrSuite returns the arguments that name the files of a listing, or else the whole suite.
func (j Job) filesOrSuite(files []string) []string {
	if len(files) == 0 {
		return j.suite()
	}
	return asPaths(files)
}

// TrialNumber stands for the trial's number in a launch's Args, Env and Reports, so that parallel trials write apart.
const TrialNumber = "{trial}"

// A Launch is how to run a test.
type Launch struct {
	// Dir is the folder in which Build and Args run, from the top of the tree.
	Dir string
	// Files are written to the job's Scratch, by name, before anything runs.
	Files map[string]string
	// Build, if there is one, runs once before the trials.
	Build []string
	Args  []string
	// Env is added to the environment. SearchPaths gives folders to add at the end of variables such as PYTHONPATH.
	Env         []string
	SearchPaths map[string]string
	// Reports is a glob for the JUnit that Args writes, from Dir or absolute. A runner that has a [Reporter] needs none.
	Reports string
	// IsSerial says that two trials in one checkout would spoil each other's build folder or reports.
	IsSerial bool
}

// LauncherOf returns the launcher of the runner that has this name, or nil if there is none.
func LauncherOf(runner string) *Launcher { return named(runner).Launcher }

// Launchable returns the names of the runners that have a launcher, with one name for a launcher that several share.
func Launchable() []string {
	var names []string
	var seen []*Launcher
	for _, r := range runners {
		if r.Launcher != nil && !slices.Contains(seen, r.Launcher) {
			seen = append(seen, r.Launcher)
			names = append(names, r.Name)
		}
	}
	return names
}

// IsStartedBy reports whether a command names one of the launcher's programs.
func (l *Launcher) IsStartedBy(command []string) bool { return namesAny(command, l.Programs) }

// MayBeStartedBy reports whether a command names no runner, and is no wrapper of only other runners.
func (l *Launcher) MayBeStartedBy(command []string) bool {
	isAnothers := func(r *Runner) bool {
		if r.Launcher == nil {
			return false
		}
		program := programOf(command[0])
		return r.Launcher.IsStartedBy(command) || slices.Contains(r.Launcher.Wrappers, program) && !slices.Contains(l.Wrappers, program)
	}
	return !slices.ContainsFunc(runners, isAnothers)
}

// exactly returns a regular expression that matches only name.
func exactly(name string) string { return "^" + regexp.QuoteMeta(name) + "$" }

// endingIn returns a regular expression that matches whatever ends in name.
func endingIn(name string) string { return regexp.QuoteMeta(name) + "$" }

// asPaths spells files so that no runner can take one for a flag.
func asPaths(files []string) []string {
	paths := slices.Clone(files)
	for i, file := range paths {
		if strings.HasPrefix(file, "-") || strings.HasPrefix(file, "@") {
			paths[i] = "./" + file
		}
	}
	return paths
}
