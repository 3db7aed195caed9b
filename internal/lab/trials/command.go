package trials

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/runner"
)

// Placeholder stands for the trial's number in the command and in the reports' pattern.
const Placeholder = runner.TrialNumber

// ErrSharedReports says that parallel trials would write the same file.
var ErrSharedReports = errors.New("parallel trials need reports of their own; put " + Placeholder +
	" in the path, both in --reports and in the command")

// A Command says what each trial runs, and how.
type Command struct {
	Args []string
	Env  []string
	// Parallel is how many trials run at once.
	Parallel int
	// Timeout ends a trial as a failure. At 0 there is no limit.
	Timeout time.Duration
	// Reports is a glob for the JUnit that each trial writes. Without it, the command is the test.
	Reports string
	// Test is the test that decides each trial. If only the exit code is seen, it names the command.
	Test string
	// Known is that test as the history has it, if that is known. The trials are filed under its id.
	Known *analyzer.Test
	// Selected is that test as the runner gives it, if the command was built for it.
	Selected *analyzer.Test
	// TestMustRun makes a trial void if the runner gives results, and none is Test's. Otherwise Test then names the command.
	TestMustRun bool
	// ChecksFirst finishes one trial of each variant before any other starts, so that a command that runs no test is run only once.
	ChecksFirst bool
	// Out is a new or empty folder for the log and the reports, or "" for a temporary one.
	Out string
	// InProcess, if set, makes each trial by filling in its outcome. Args then only describe it.
	InProcess func(context.Context, *Trial) error
}

// withOwnReports makes sure that parallel trials do not write the same report.
// If the command spells the report's path out, the path is numbered for the user.
func (c Command) withOwnReports() (Command, error) {
	if c.Parallel <= 1 || c.Reports == "" || strings.Contains(c.Reports, Placeholder) {
		return c, nil
	}

	shared := c.Reports
	stem, isXML := strings.CutSuffix(shared, ".xml")
	spelledOut := slices.ContainsFunc(c.Args[1:], func(arg string) bool { return strings.Contains(arg, shared) })
	if !isXML || !spelledOut {
		return c, ErrSharedReports
	}
	c.Reports = stem + "-" + Placeholder + ".xml"
	c.Args = replaceInEach(c.Args, shared, c.Reports)
	return c, nil
}

// forTrial returns the command as a variant runs it, with a trial's number in place of each placeholder.
func (c Command) forTrial(trial int, v Variant) Command {
	if v.Args != nil {
		c.Args = v.Args
		c.Reports = v.Reports
	}

	c.Timeout = cmp.Or(c.Timeout, v.Timeout)

	number := strconv.Itoa(trial)
	c.Env = slices.Concat(c.Env, replaceInEach(v.Env, Placeholder, number))
	c.Args = replaceInEach(c.Args, Placeholder, number)
	c.Reports = strings.ReplaceAll(c.Reports, Placeholder, number)
	return c
}

func replaceInEach(args []string, old, replacement string) []string {
	replaced := make([]string, len(args))
	for i, arg := range args {
		replaced[i] = strings.ReplaceAll(arg, old, replacement)
	}
	return replaced
}
