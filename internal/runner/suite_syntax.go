package runner

import (
	"slices"
	"strings"
)

// This file lists the options of the runners whose suite commands are taken apart.

var pytestSuite = &suiteSyntax{
	switches: strings.Fields(`-q -v -s -l -x -f --exitfirst --lf --last-failed --ff --failed-first --nf --new-first --sw --stepwise
		--pdb --trace --looponfail --cov-append --cov-branch --self-contained-html --json-report --testmon --pyargs
		--quiet --verbose --strict-markers --doctest-modules --disable-warnings --no-header --no-cov`),
	kept:       strings.Fields("-m -p -o -r -W --override-ini --import-mode --tb --color --capture --durations --timeout --log-level"),
	pathValued: strings.Fields("-c --config-file --rootdir --confcutdir --ignore --ignore-glob"),
	filters:    strings.Fields("-k --deselect --ignore --ignore-glob --pyargs"),
	dropped: strings.Fields(`-x -f -n --exitfirst --maxfail --lf --last-failed --ff --failed-first --nf --new-first --sw --stepwise
		--pdb --trace --looponfail --testmon --numprocesses --maxprocesses --dist --reruns --reruns-delay --only-rerun --count
		--splits --group --basetemp --junitxml --junit-xml --junit-prefix --html --self-contained-html --report-log --alluredir
		--json-report --json-report-file --cov --cov-append --cov-branch --cov-config --cov-context --cov-fail-under --cov-report`),
	complete: func(s *SuiteCommand, typedIn string) {
		if typedIn == "." {
			return
		}
		if len(s.Paths) == 0 && !strings.HasPrefix(typedIn, "..") {
			s.Paths = []string{typedIn}
		}
		// `python -m pytest` can import from the folder in which it is started.
		if at := slices.Index(s.Program, "pytest"); at > 0 && s.Program[at-1] == "-m" {
			s.Env = append(s.Env, "PYTHONPATH="+typedIn)
		}
	},
}

var goSuite = &suiteSyntax{
	subcommands: []string{"test"},
	hasOneDash:  true,
	switches:    slices.Concat(asFlags(goTestSwitches), asFlags(goBuildSwitches), strings.Fields("-json -benchmem")),
	lists:       []string{"-args"},
	kept:        slices.Concat(asFlags(goTestValueFlags), asFlags(goBuildValueFlag), []string{"-args"}),
	filters:     []string{"-run"},
	dropped: strings.Fields(`-count -shuffle -failfast -json -list -o -bench -benchmem -benchtime -fuzz -fuzztime -outputdir -trace
		-cover -covermode -coverpkg -coverprofile -cpuprofile -memprofile -blockprofile -mutexprofile`),
	prepare: asGoTest,
}

// asFlags puts a dash before each name.
func asFlags(names []string) []string {
	var flags []string
	for _, name := range names {
		flags = append(flags, "-"+name)
	}
	return flags
}

// asGoTest returns the `go test` that a command is or starts, with one dash before each flag.
func asGoTest(args []string) []string {
	if len(args) > 2 && programOf(args[0]) == "go" && args[1] == "tool" && programOf(args[2]) == "gotestsum" {
		args = args[2:]
	}
	if programOf(args[0]) == "gotestsum" && !slices.Contains(args, "--raw-command") {
		var own []string
		if at := slices.Index(args, "--"); at >= 0 {
			own = args[at+1:]
		}
		args = slices.Concat([]string{"go", "test"}, own)
	}
	if !isGoTest(args) || slices.Contains(args, "-C") {
		return nil
	}

	args = slices.Clone(args)
	for i, word := range args {
		if strings.HasPrefix(word, "--") {
			args[i] = word[1:]
		}
	}
	return args
}

var jestSuite = &suiteSyntax{
	subcommands: []string{"test"},
	switches: strings.Fields(`-i -o -u -f -b --runInBand --ci --verbose --silent --forceExit --detectOpenHandles --passWithNoTests
		--coverage --collectCoverage --json --watch --watchAll --onlyChanged --onlyFailures --lastCommit --updateSnapshot --bail
		--runTestsByPath --findRelatedTests --listTests`),
	lists: strings.Fields(`--reporters --coverageReporters --projects --selectProjects --ignoreProjects --roots --setupFiles
		--setupFilesAfterEnv --testMatch --testRegex --testPathIgnorePatterns --testPathPattern --testPathPatterns`),
	kept: strings.Fields(`-w --maxWorkers --env --testEnvironment --preset --testTimeout --selectProjects --ignoreProjects
		--testMatch --testRegex`),
	pathValued: strings.Fields("-c --config --rootDir --projects --roots --setupFiles --setupFilesAfterEnv"),
	filters:    strings.Fields("-t --testNamePattern --testPathPattern --testPathPatterns --testPathIgnorePatterns --runTestsByPath"),
	dropped: strings.Fields(`-o -u -f -b --bail --watch --watchAll --onlyChanged --onlyFailures --lastCommit --changedSince --shard
		--findRelatedTests --listTests --updateSnapshot --json --outputFile --reporters --testResultsProcessor
		--coverage --collectCoverage --collectCoverageFrom --coverageDirectory --coverageReporters --coverageThreshold`),
	prepare: withoutCoverageTool,
	complete: func(s *SuiteCommand, _ string) {
		// Only react-scripts has a subcommand. To jest itself, that word is a pattern for paths.
		if at := slices.Index(s.Program, "test"); at > 0 && !namesAny(s.Program[:at], []string{"react-scripts"}) {
			s.Program = slices.Delete(s.Program, at, at+1)
			s.Paths = append(s.Paths, "test")
		} else if at > 0 {
			s.Program = append(s.Program, "--watchAll=false")
		}
	},
}

var vitestSuite = &suiteSyntax{
	subcommands: strings.Fields("run watch dev"),
	switches:    strings.Fields("-w -u --run --watch --update --ui --coverage --silent --globals --dom --passWithNoTests"),
	kept:        strings.Fields("--environment --mode --pool --project --testTimeout --test-timeout"),
	pathValued:  strings.Fields("-c --config -r --root --dir --workspace"),
	filters:     strings.Fields("-t --testNamePattern --test-name-pattern --exclude"),
	dropped:     strings.Fields("-w -u --watch --update --ui --coverage --reporter --outputFile --bail --retry --shard --changed"),
	prepare:     withoutCoverageTool,
}

var mochaSuite = &suiteSyntax{
	switches: strings.Fields(`-b -c -i -p -w -S --bail --invert --parallel --watch --recursive --exit --sort --colors --check-leaks
		--forbid-only --forbid-pending --full-trace --dry-run`),
	kept:       strings.Fields("-r --require -t --timeout -u --ui -s --slow -n --node-option --import --loader --extension --compilers"),
	pathValued: strings.Fields("--config --package --opts --file --spec --ignore --exclude"),
	filters:    strings.Fields("-g --grep -f --fgrep -i --invert --spec --ignore --exclude"),
	dropped: strings.Fields(`-b -j -p -w -O -R --bail --jobs --parallel --watch --retries --dry-run --forbid-pending
		--reporter --reporter-option --reporter-options`),
	prepare: withoutCoverageTool,
}

var nodeTestSuite = &suiteSyntax{
	switches: slices.Concat(nodeOptions.switches, strings.Fields("--test --test-force-exit --experimental-test-coverage --watch")),
	kept:     slices.Concat(nodeOptions.withValue, nodeTestOptions.withValue),
	filters:  strings.Fields("--test-name-pattern --test-skip-pattern"),
	dropped:  strings.Fields("--test-reporter --test-reporter-destination --test-shard --experimental-test-coverage --watch"),
	prepare: func(args []string) []string {
		if !slices.Contains(args, "--test") {
			return nil
		}
		return withoutCoverageTool(args)
	},
}

// withoutCoverageTool leaves out nyc or c8 and its options. They would fail any run of one test, and nyc rewrites the sources.
func withoutCoverageTool(args []string) []string {
	tool := slices.IndexFunc(args, func(word string) bool { return programOf(word) == "nyc" || programOf(word) == "c8" })
	started := slices.IndexFunc(args, func(word string) bool {
		return slices.Contains([]string{"jest", "vitest", "mocha", "_mocha", "ts-mocha", "node", "tsx"}, programOf(word))
	})
	if tool < 0 || started < tool {
		return args
	}
	return slices.Concat(args[:tool], args[started:])
}
