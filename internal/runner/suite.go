package runner

import (
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// This file takes apart the command with which a user runs a whole suite, so that it can also run one test.

// A TypedCommand is a command as the user typed it.
type TypedCommand struct {
	Args []string
	Tree Tree
	// Folder is where it was typed, from the top of the tree.
	Folder string
	// Tops are the absolute paths by which the user may name the top of the work tree.
	Tops []string
	// Exists reports whether the work tree has a file or a folder, ignored or not. Its path leads from the top.
	Exists func(name string) bool
	// IsBuilt says that the command has just run, so that whatever its script does before the runner is done.
	IsBuilt bool
}

// A SuiteCommand is the parts of a typed command, for a [Job]. Its paths lead from the folder of the job.
type SuiteCommand struct {
	// Env holds the variables that the command sets.
	Env []string
	// Program is the command without what selects tests, reports on them or retries them.
	Program []string
	// Paths say where the suite's tests are. They are empty, and not nil, if the command leaves that to the runner.
	Paths []string
	// Filter holds the options that select among those tests.
	Filter []string
}

// A suiteSyntax says what the words after a runner's program mean. An option that it does not list is kept, and takes
// the next word for its value unless that is a path.
type suiteSyntax struct {
	// subcommands may follow the program. The first takes the place of any other.
	subcommands []string
	// hasOneDash says that long options start with one dash, so that a letter is never followed by its value, as in -n4.
	hasOneDash bool
	// switches take no value, lists take every word up to the next option, and the other options listed here take one.
	switches, lists []string
	// kept are needed to run a test. pathValued are those of any kind whose value is a path, even if it does not look like one.
	kept, pathValued []string
	// filters select tests. dropped write reports, retry, stop early, or spread the tests over processes.
	filters, dropped []string
	// prepare brings a command into the runner's usual form. It returns nil for one that does not run tests. It may be nil.
	prepare func(args []string) []string
	// complete adds what follows from where the command was typed, given the way from the job's folder to there. It may be nil.
	complete func(s *SuiteCommand, typedIn string)
}

// ReadsSuites reports whether [Launcher.ReadSuite] can take any command of this runner apart.
func (l *Launcher) ReadsSuites() bool { return l.suite != nil }

// ReadSuite takes a command apart for the project in dir. It reports false unless the command plainly starts this runner.
func (l *Launcher) ReadSuite(c TypedCommand, dir string) (SuiteCommand, bool) {
	if l.suite == nil {
		return SuiteCommand{}, false
	}
	env, args := CutAssignments(c.Args)
	if len(args) == 0 {
		return SuiteCommand{}, false
	}
	if script, ok := c.scriptOf(args); ok {
		return l.readScript(script.commands(), env, dir)
	}
	if l.suite.prepare != nil {
		args = l.suite.prepare(args)
	}
	at := l.indexIn(args)
	if at < 0 {
		return SuiteCommand{}, false
	}

	r := suiteReader{suiteSyntax: l.suite, TypedCommand: c, dir: dir, result: SuiteCommand{Paths: []string{}}}
	for _, variable := range env {
		r.result.Env = append(r.result.Env, r.movedVariable(variable))
	}
	for _, word := range args[:at+1] {
		r.result.Program = append(r.result.Program, r.movedValue(word, false))
	}
	r.readArguments(args[at+1:])
	if l.suite.complete != nil {
		l.suite.complete(&r.result, r.fromDir(c.Folder))
	}
	return r.result, true
}

var startsWithAssignment = regexp.MustCompile(`^\w+=`)

// CutAssignments takes off the variables that a command starts with, whether or not a program sets them.
func CutAssignments(command []string) (env, args []string) {
	for i, word := range command {
		setsVariables := programOf(word) == "env" || word == "cross-env"
		hasOptions := i+1 < len(command) && strings.HasPrefix(command[i+1], "-")
		if startsWithAssignment.MatchString(word) {
			env = append(env, word)
		} else if !setsVariables || hasOptions {
			return env, command[i:]
		}
	}
	return env, nil
}

var (
	// otherLaunchers, like launchers, start a later argument on this machine and in this folder.
	otherLaunchers = []string{"npm", "pnpx", "bunx", "node", "corepack", "pypy", "pypy3", "xvfb-run", "nice", "timeout"}
	// packageOptions of a launcher name a package to install, which may be the runner's.
	packageOptions = []string{"--with", "--from", "--package", "-p", "--group", "--extra"}
	// movesElsewhere matches the options by which a launcher starts its program in another folder.
	movesElsewhere = regexp.MustCompile(`^(-C|-w|-F|workspaces?|--(chdir|cwd|dir|directory|filter|prefix|recursive|workspaces?)(=.*)?)$`)
)

// indexIn returns the index of the word that starts the runner, or -1.
func (l *Launcher) indexIn(args []string) int {
	for i, word := range args {
		program := programOf(word)
		name := strings.TrimSuffix(strings.TrimSuffix(strings.TrimSuffix(program, ".js"), ".mjs"), ".cmd")
		if slices.Contains(l.Programs, name) && (i == 0 || !slices.Contains(packageOptions, args[i-1])) {
			return i
		}
		isLauncher := slices.Contains(launchers, name) || slices.Contains(otherLaunchers, name) || strings.HasPrefix(name, "python")
		if i == 0 && !isLauncher || movesElsewhere.MatchString(word) {
			return -1
		}
	}
	return -1
}

// A suiteReader sorts the words of one command.
type suiteReader struct {
	*suiteSyntax
	TypedCommand
	dir    string
	result SuiteCommand
}

func (r *suiteReader) readArguments(args []string) {
	if len(r.subcommands) > 0 && len(args) > 0 && slices.Contains(r.subcommands, args[0]) {
		r.result.Program = append(r.result.Program, r.subcommands[0])
		args = args[1:]
	}

	for len(args) > 0 {
		if !isOption(args[0]) {
			r.result.Paths = append(r.result.Paths, r.movedPath(args[0]))
			args = args[1:]
			continue
		}

		name := r.nameOf(args[0])
		option := args[:1+r.countValues(name, args)]
		args = args[len(option):]
		if slices.Contains(r.filters, name) {
			r.result.Filter = append(r.result.Filter, r.movedOption(name, option)...)
		} else if name != "--" && !slices.Contains(r.dropped, name) {
			r.result.Program = append(r.result.Program, r.movedOption(name, option)...)
		}
	}
}

func isOption(word string) bool { return strings.HasPrefix(word, "-") }

func (r *suiteReader) knows(name string) bool {
	return slices.Contains(slices.Concat(r.switches, r.kept, r.pathValued, r.filters, r.dropped), name)
}

// nameOf returns the option that a word gives, as in --grep=a, --coverage.enabled and -n4.
func (r *suiteReader) nameOf(word string) string {
	name, _, _ := strings.Cut(word, "=")
	group, _, _ := strings.Cut(name, ".")
	isShortWithValue := len(word) > 2 && r.knows(word[:2]) && !slices.Contains(r.switches, word[:2])
	switch {
	case r.knows(name):
		return name
	case r.knows(group):
		return group
	case isShortWithValue && !r.hasOneDash:
		return word[:2]
	default:
		return name
	}
}

// countValues returns how many of the words after the first are that option's.
func (r *suiteReader) countValues(name string, args []string) int {
	following := len(args) - 1
	if next := slices.IndexFunc(args[1:], isOption); next >= 0 {
		following = next
	}

	hasValue := strings.Contains(args[0], "=") || len(name) == 2 && args[0] != name
	switch {
	case following == 0 || hasValue || name == "--":
		return 0
	case slices.Contains(r.switches, args[0]):
		// JavaScript's runners also take a switch's value as a word of its own.
		if args[1] == "true" || args[1] == "false" {
			return 1
		}
		return 0
	case slices.Contains(r.lists, name):
		return following
	case r.knows(name) || !r.isPath(args[1]):
		return 1
	default:
		return 0
	}
}

// endOfPath matches what follows the fixed part of a path: a test's name, a pattern, or Go's dots.
var endOfPath = regexp.MustCompile(`(?s)::.*|/?(?:\.\.\.|[^/]*[*?{].*)$`)

// fromTop returns the way from the top to a path that the user typed, and whether the work tree has that.
func (r *suiteReader) fromTop(typed string) (string, bool) {
	name := path.Join(r.Folder, filepath.ToSlash(typed))
	if filepath.IsAbs(typed) {
		name = ".."
		for _, top := range r.Tops {
			if way, err := filepath.Rel(top, typed); err == nil && filepath.IsLocal(way) {
				name = filepath.ToSlash(way)
			}
		}
		return name, name != ".." && r.Exists(name)
	}
	return name, r.Exists(name)
}

func (r *suiteReader) fromDir(name string) string {
	way, _ := filepath.Rel(filepath.Join("/top", r.dir), filepath.Join("/top", name)) // Both paths are absolute.
	return filepath.ToSlash(way)
}

func (r *suiteReader) isPath(word string) bool {
	_, exists := r.fromTop(endOfPath.ReplaceAllString(word, ""))
	return exists
}

// movedPath spells a path or a pattern from the job's folder. It leaves any other word as it is.
func (r *suiteReader) movedPath(word string) string {
	fixed := endOfPath.ReplaceAllString(word, "")
	name, exists := r.fromTop(fixed)
	if !exists || r.Folder == r.dir && !filepath.IsAbs(word) {
		return word
	}
	rest := word[len(fixed):]
	if fixed == "" {
		rest = "/" + rest
	}
	return r.fromDir(name) + rest
}

// movedValue moves a word that may be a path. A plain name, such as a marker's or a module's, may be a folder's by chance.
func (r *suiteReader) movedValue(word string, isPath bool) string {
	if option, value, ok := strings.Cut(word, "="); ok && isOption(word) {
		return option + "=" + r.movedValue(value, isPath)
	}
	if word == "" || isOption(word) || !isPath && !strings.ContainsAny(word, `./\`) {
		return word
	}

	moved := r.movedPath(word)
	// Without the dot, a program would be looked for on PATH, and a module among the dependencies.
	if moved != word && !strings.HasPrefix(moved, "../") && !strings.HasPrefix(moved, "./") && moved != "." && moved != ".." {
		return "./" + moved
	}
	return moved
}

func (r *suiteReader) movedOption(name string, option []string) []string {
	isPath := slices.Contains(r.pathValued, name)
	if slices.Contains(r.filters, name) && !isPath {
		return option // It holds a pattern for names.
	}
	var moved []string
	for _, word := range option {
		moved = append(moved, r.movedValue(word, isPath))
	}
	return moved
}

func (r *suiteReader) movedVariable(variable string) string {
	name, value, _ := strings.Cut(variable, "=")
	if !strings.HasSuffix(name, "PATH") {
		return name + "=" + r.movedValue(value, false)
	}
	entries := filepath.SplitList(value)
	for i, entry := range entries {
		// A relative entry would lead elsewhere in a process that changes its folder.
		if !filepath.IsAbs(entry) {
			entries[i] = r.movedValue(entry, true)
		}
	}
	return name + "=" + strings.Join(entries, string(filepath.ListSeparator))
}
