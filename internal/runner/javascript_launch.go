package runner

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// This file builds the commands of jest, vitest, mocha and node:test. Each leaves the project's own reporters and its
// demands for coverage out, since the first write into the work tree, and the second fail any run of one test.

var (
	nodeBins     = []string{"node_modules/.bin"}
	nodeWrappers = []string{"npm", "pnpm", "yarn"}
)

// IsNode reports whether the launcher is that of jest, vitest, mocha or node:test.
func (l *Launcher) IsNode() bool {
	return slices.Contains([]*Launcher{jestLauncher, vitestLauncher, mochaLauncher, nodeTestLauncher}, l)
}

// matchesNothing is a filter under which a runner loads its files, and reports every test as skipped.
const matchesNothing = `^\b$`

// launch runs the usual program with the options of the project's script, unless the user has given a program.
func (o scriptOptions) launch(job Job, usual []string, args ...[]string) Launch {
	if job.Program != nil {
		return jsLaunch(job, usual, args...)
	}
	line := o.lineIn(job)
	launch := jsLaunch(job, slices.Concat(usual, o.among(line.after)), args...)
	launch.Env = line.env
	if ofNode := line.ofNode(); ofNode != nil {
		launch.Env = append(launch.Env, "NODE_OPTIONS="+strings.Join(ofNode, " "))
	}
	return launch
}

// jsLaunch runs a program, or the user's, with some arguments.
func jsLaunch(job Job, usual []string, args ...[]string) Launch {
	// npm keeps any flag for itself that comes before two dashes.
	if job.Program != nil && programOf(job.Program[0]) == "npm" && !slices.Contains(job.Program, "--") {
		job.Program = slices.Concat(job.Program, []string{"--"})
	}
	return Launch{Dir: job.Dir, Args: job.command(usual, slices.Concat(args...)...)}
}

// titlesPattern matches all of a test's titles in a row. vitest 5 puts " > " between them, and the others a space.
func titlesPattern(titles []string, separator string) string {
	var quoted []string
	for _, title := range titles {
		quoted = append(quoted, strings.ReplaceAll(regexp.QuoteMeta(title), "\n", `\n`))
	}
	return "^" + strings.Join(quoted, separator) + "$"
}

// selection returns the arguments that select a job's test, its file or the whole suite.
func (j Job) selection(filter ...string) []string {
	switch j.Reach {
	case ReachTest:
		return slices.Concat(filter, asPaths([]string{j.File}))
	case ReachFile:
		return asPaths([]string{j.File})
	default:
		return j.suite()
	}
}

// listing returns the arguments under which jest or vitest loads some files, or else the whole suite, and runs no test.
func (j Job) listing(files []string) []string {
	// Neither takes two patterns for names.
	j.SuiteFilter = withoutOptions(j.SuiteFilter, "-t", "--testNamePattern", "--test-name-pattern")
	return slices.Concat([]string{"--testNamePattern=" + matchesNothing}, j.filesOrSuite(files))
}

// withoutOptions leaves out some options that each take one value.
func withoutOptions(args []string, names ...string) []string {
	var kept []string
	for i, word := range args {
		name, _, _ := strings.Cut(word, "=")
		isValue := i > 0 && slices.Contains(names, args[i-1])
		if !isValue && !slices.Contains(names, name) {
			kept = append(kept, word)
		}
	}
	return kept
}

var jestLauncher = &Launcher{
	Programs:      []string{"jest", "react-scripts"},
	Wrappers:      nodeWrappers,
	NamesByTitles: true,
	Bins:          nodeBins,
	Find:          jestProject.find,
	List: func(job Job, files []string) Launch {
		return jestLaunch(job, len(files) > 0, job.listing(files))
	},
	Launch: func(job Job) Launch {
		return jestLaunch(job, job.Reach != ReachSuite, job.selection("--testNamePattern="+titlesPattern(job.Titles, " ")))
	},
	suite: jestSuite,
}

// jestLaunch is told whether the selection names files, since jest otherwise takes it for patterns.
func jestLaunch(job Job, namesFiles bool, selection []string) Launch {
	// The list of reporters takes every word up to the next flag, so a flag must follow it.
	options := []string{"--reporters=default", "--coverage=false", "--bail=0"}
	if namesFiles {
		options = append(options, "--runTestsByPath")
	}
	return jestOptions.launch(job, []string{"jest"}, options, selection)
}

var vitestLauncher = &Launcher{
	Programs:      []string{"vitest"},
	Wrappers:      nodeWrappers,
	NamesByTitles: true,
	Bins:          nodeBins,
	Find:          vitestProject.find,
	List: func(job Job, files []string) Launch {
		return vitestLaunch(job, job.listing(files))
	},
	Launch: func(job Job) Launch {
		// Before version 2, the name starts with a space.
		pattern := "^ ?" + strings.TrimPrefix(titlesPattern(job.Titles, " (> )?"), "^")
		return vitestLaunch(job, job.selection("--testNamePattern="+pattern))
	},
	suite: vitestSuite,
}

func vitestLaunch(job Job, selection []string) Launch {
	options := []string{"--watch=false", "--coverage.enabled=false", "--bail=0"}
	return vitestOptions.launch(job, []string{"vitest", "run"}, options, selection)
}

var mochaLauncher = &Launcher{
	Programs:      []string{"mocha", "_mocha", "ts-mocha"},
	Wrappers:      nodeWrappers,
	NamesByTitles: true,
	Bins:          nodeBins,
	Find:          mochaProject.find,
	List: func(job Job, files []string) Launch {
		// The helper lists the tests and ends the run, since only recent versions have --dry-run.
		launch := mochaLaunch(job, asPaths(files))
		if len(files) == 0 {
			launch = mochaLaunch(job, mochaSuiteOf(job))
		}
		launch.Env = append(launch.Env, "FLAKEODDS_LIST=1")
		return launch
	},
	Launch: func(job Job) Launch {
		if job.Reach == ReachSuite {
			return mochaLaunch(job, mochaSuiteOf(job))
		}
		return mochaLaunch(job, job.selection("--no-invert", "--grep="+titlesPattern(job.Titles, " ")))
	},
	suite: mochaSuite,
}

// mochaSuiteOf returns the arguments that select the whole suite.
func mochaSuiteOf(job Job) []string {
	if job.Suite != nil || job.File == "" {
		return job.suite()
	}
	// A project may name its files only in a script, so the test's own folder is added to what its settings name.
	return asPaths([]string{path.Join(path.Dir(job.File), "*"+testSuffix(job.File))})
}

// mochaLaunch keeps the tests in one process, since only that one can list them.
func mochaLaunch(job Job, selection []string) Launch {
	args := slices.Concat([]string{"--reporter=spec", "--no-bail", "--no-parallel"}, selection)
	return mochaOptions.launch(job, []string{"mocha"}, job.knownToMocha(args))
}

// testSuffix returns the end of a file's name that its fellow tests share, such as ".test.js".
func testSuffix(file string) string {
	return regexp.MustCompile(`(?:[._-](?:test|spec))?\.\w+$`).FindString(file)
}

var nodeTestLauncher = &Launcher{
	Programs:      []string{"node", "tsx"},
	Wrappers:      nodeWrappers,
	NamesByTitles: true,
	Bins:          nodeBins,
	Find:          nodeTestProject.find,
	// A subtest is declared only as its parent runs, so node:test can list tests only by running them.
	List: func(job Job, files []string) Launch { return nodeTestLaunch(job, asPaths(files)) },
	Launch: func(job Job) Launch {
		// Each file runs in a process of its own, and Node's own search for files takes any script below "test".
		if job.Reach == ReachSuite {
			return Launch{}
		}
		return nodeTestLaunch(job, job.selection(nodeTestFilter(job)...))
	},
	suite: nodeTestSuite,
}

// nodeTestLaunch keeps the script's options for Node as arguments, since NODE_OPTIONS does not take them all.
func nodeTestLaunch(job Job, selection []string) Launch {
	if job.Program != nil {
		return jsLaunch(job, nil, selection)
	}
	line := nodeTestOptions.lineIn(job)
	program := "node"
	if slices.Contains(line.before, "tsx") && !slices.Contains(line.before, "node") {
		program = "tsx"
	}
	all := slices.Concat(line.before, line.after)
	args := slices.Concat([]string{program}, nodeOptions.among(all), []string{"--test"}, nodeTestOptions.among(all), selection)
	return Launch{Dir: job.Dir, Env: line.env, Args: args}
}

// nodeTestFilter matches the outermost title that is not a describe block's. A subtest runs only if the test around
// it does, whereas a block always runs, and naming one would select all its tests.
func nodeTestFilter(job Job) []string {
	text := job.Tree.Read(path.Join(job.Dir, job.File))
	for _, title := range job.Titles {
		block := regexp.MustCompile(`\b(?:describe|suite)(?:\.\w+)*\s*\(\s*["'` + "`]" + regexp.QuoteMeta(title) + `["'` + "`]")
		if !block.MatchString(text) {
			return []string{"--test-name-pattern=" + titlesPattern([]string{title}, "")}
		}
	}
	return []string{"--test-name-pattern=" + titlesPattern(job.Titles[len(job.Titles)-1:], "")}
}
