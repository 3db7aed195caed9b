package runner

import (
	"regexp"
	"slices"
	"strings"

	"github.com/mattn/go-shellwords"
)

// A retry makes up only for a test's failure. This file finds what else a failed suite may hide.

// EndsWithRunner reports whether a command plainly starts one runner, and has nothing left to do when that has failed.
func EndsWithRunner(tree Tree, folder string, command []string) bool {
	_, args := CutAssignments(command)
	if len(args) == 0 {
		return false
	}
	if script, isScript := (TypedCommand{Tree: tree, Folder: folder}).scriptOf(args); isScript {
		return script.endsWithRunner()
	}
	return slices.ContainsFunc(runners, func(r *Runner) bool { return r.Launcher != nil && r.Launcher.isWholeOf(args) })
}

// goesOnAfterTests matches a build tool, or an option, by which a failed test leaves other work undone.
var goesOnAfterTests = regexp.MustCompile(`^(?:mvn[wd]?|gradlew?|bazel(?:isk)?)(?:\.cmd|\.bat)?$|` +
	`^--max-fails\b|^--?(?:test\.)?(?:bench|fuzz)(?:=|$)`)

func (l *Launcher) isWholeOf(args []string) bool {
	if slices.ContainsFunc(args, func(word string) bool { return goesOnAfterTests.MatchString(programOf(word)) }) {
		return false
	}
	if l.suite != nil && l.suite.prepare != nil {
		args = l.suite.prepare(args)
	}
	return l.indexIn(withoutBundler(args)) >= 0
}

// buildWord matches a word of a command that builds what the tests need.
var buildWord = regexp.MustCompile(`^(?:tsc|build|compile|clean|rimraf)(?:$|:)`)

// endsWithRunner accepts a script in which only checks and builds come before the runner, and nothing after.
func (s calledScript) endsWithRunner() bool {
	if s.hasSequel {
		return false
	}
	for _, line := range s.lines[:len(s.lines)-1] {
		words := strings.Fields(line)
		isHarmless := len(words) == 0 || slices.ContainsFunc(words, checkWord.MatchString) || slices.ContainsFunc(words, buildWord.MatchString)
		if !isHarmless || slices.ContainsFunc(runners, func(r *Runner) bool { return r.Launcher != nil && r.Launcher.IsStartedBy(words) }) {
			return false
		}
	}
	parser := shellwords.NewParser()
	last, err := parser.Parse(s.lines[len(s.lines)-1])
	return err == nil && parser.Position < 0 && EndsWithRunner(s.from.Tree, s.from.Folder, slices.Concat(last, s.rest))
}

// stopsEarly matches the fail-fast options of the runners that have no [Reporter] to turn them off.
var stopsEarly = regexp.MustCompile(`^(?:-x|--(?:gtest_)?fail[-_]fast|--stop-on-|--max-failures|--bail|--abort)`)

// StopsEarly reports whether a command has an option that ends the suite at a failure.
func StopsEarly(command []string) bool { return slices.ContainsFunc(command, stopsEarly.MatchString) }

var (
	// otherFailure matches the lines by which a runner fails for its coverage, or in a clean-up after its report.
	otherFailure = regexp.MustCompile(`(?m)^.*(?:FAIL Required test coverage|ERROR: Coverage |Jest: .*(?:[Cc]overage|threshold)|` +
		`pytest\.PytestUn\w+ExceptionWarning: |^ExceptionGroup: multiple (?:unraisable|thread) exception|` +
		`bats warning: Executed \d+ instead of|error during close|errors? occurred outside of examples|Error: .*generated asynchronous activity).*`)
	colourCode = regexp.MustCompile(`\x1b\[[0-9;]*m`)
)

// OtherFailure returns the line of a suite's output that tells of a failure outside its results, or "".
func OtherFailure(output string) string {
	return strings.TrimSpace(otherFailure.FindString(colourCode.ReplaceAllString(output, "")))
}

// LeftCoverageUnchecked reports whether vitest measured coverage, and then gave no report because a test had failed.
func LeftCoverageUnchecked(output string) bool {
	return strings.Contains(output, "Coverage enabled with") && !strings.Contains(output, "Coverage report from")
}
