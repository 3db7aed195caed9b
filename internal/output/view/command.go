package view

import (
	"slices"
	"strconv"
	"strings"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/output/words"
	"github.com/flakeodds/flakeodds/internal/runner"
)

// recrashCommand returns the command that waits for a test's panic, as a code span.
func recrashCommand(t *analyzer.Test, p analyzer.Panic) string {
	args := []string{"flakeodds", "recrash", "test", "--from-history", t.String(), "--until-panic"}
	if p.Recovered {
		args = append(args, "--recovered")
	}
	return words.Code(words.Shell(args))
}

// proveCommand returns the command that gets a claim its verdict, as a code span.
func (c Context) proveCommand(t *analyzer.Test, flags ...string) string {
	prove := append([]string{"flakeodds", "prove", "--base", c.Options.DefaultBranch}, flags...)
	if byName, ok := commandByName(t, prove); ok {
		return byName
	}
	return words.Code(words.Shell(prove) + " -- YOUR TEST COMMAND")
}

// bisectCommand returns the command that finds the commit behind a test's onset, as a code span.
func bisectCommand(t *analyzer.Test, onset *analyzer.Onset) string {
	bisect := []string{"flakeodds", "bisect"}
	if byName, ok := commandByName(t, bisect); ok {
		return byName
	}
	bisect = append(bisect, "--good", words.Commit(onset.LastClean), "--bad", words.Commit(onset.FirstFailure))
	return words.Code(words.Shell(bisect) + " -- YOUR TEST COMMAND")
}

// ReproduceCommand returns the command that makes a test fail on demand, as a code span.
func ReproduceCommand(t *analyzer.Test) string {
	name := t.String()
	line := words.Shell([]string{"flakeodds", "reproduce", name})
	// A name that starts with a dash would be taken for a flag.
	if name == "" || strings.HasPrefix(name, "-") || !isShownWhole(line) {
		line = "flakeodds reproduce TEST"
	}
	if !mayRunByName(t) {
		line += " -- YOUR TEST COMMAND"
	}
	return words.Code(line)
}

// RenameCommand returns the command that joins a test's record to its new name, as a code span.
func RenameCommand(old, renamed analyzer.TestID) string {
	args := []string{"flakeodds", "rename", inFull(old), inFull(renamed)}
	// A name that starts with a dash would be taken for a flag.
	if strings.HasPrefix(inFull(old), "-") || strings.HasPrefix(inFull(renamed), "-") {
		args = slices.Insert(args, 2, "--")
	}
	if line := words.Shell(args); isShownWhole(line) {
		return words.Code(line)
	}
	return words.Code("flakeodds rename OLD NEW")
}

// inFull spells an id so that it fits no other test. A bare name would also fit its namesakes in other packages.
func inFull(id analyzer.TestID) string {
	if id.Class == "" && id.Scope == "" {
		return "::" + id.Name
	}
	return id.String()
}

// commandByName adds --test to a command, and returns it as a code span. It reports whether the name is enough to run the test.
func commandByName(t *analyzer.Test, args []string) (string, bool) {
	line := words.Shell(append(args, "--test", t.String()))
	return words.Code(line), mayRunByName(t) && isShownWhole(line)
}

func mayRunByName(t *analyzer.Test) bool {
	isTest := t.Kind.IsTest()
	// A report that names no runner may still come from one whose project files the checkout has.
	mayLaunch := runner.LauncherOf(t.Dialect) != nil || t.Dialect == "" && t.Class != ""
	return isTest && mayLaunch
}

// isShownWhole reports whether a code span keeps a command as it is. One that had to be cut or cleaned is no longer right.
func isShownWhole(line string) bool { return words.Code(line) == "`"+line+"`" }

// barFlags returns the flags that hold `prove` to a verdict's bar. It reads no history and
// no workflow, so without them it could stop before the claim has its passes.
func barFlags(v analyzer.Verdict) []string {
	const maxDigits = 10
	var flags []string
	if v.Confidence != 0 && v.Confidence != analyzer.DefaultConfidence {
		flags = append(flags, "--confidence", strconv.FormatFloat(v.Confidence, 'g', maxDigits, 64))
	}
	if v.MaxRate != 0 {
		flags = append(flags, "--max-rate", strconv.FormatFloat(v.MaxRate, 'g', maxDigits, 64))
	}
	return flags
}

// howToInstall leads to the page that says how to get the binary. A reader at a terminal has it already.
func (c Context) howToInstall() string {
	if c.Home == "" {
		return ""
	}
	return " Here is [how to get flakeodds](" + c.Home + "#install)."
}
