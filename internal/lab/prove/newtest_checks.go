package prove

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/flakeodds/flakeodds/internal/lab/target"
	"github.com/flakeodds/flakeodds/internal/lab/trials"
	"github.com/flakeodds/flakeodds/internal/output/words"
	"github.com/flakeodds/flakeodds/internal/runner"
)

// maxNeighbourTime ends the run of a new test's neighbours, if one of them hangs.
const maxNeighbourTime = 2 * time.Minute

// newTestCheck makes sure that a new test fails on the base by what it checks. Any test fails on code that lacks what it calls.
type newTestCheck struct {
	// found holds the first trial of the base that failed in another way.
	found []objection
	// lastFailure is the base's latest failed trial.
	lastFailure trials.Trial
}

// checkNewTest takes note of a trial that has ended.
func (p *proof) checkNewTest(t trials.Trial) {
	if p.newTest == nil || t.Variant != base || t.Outcome != trials.Failed {
		return
	}
	p.newTestCheck.lastFailure = t
	if why := p.whyFailureIsEmpty(t); why != "" && p.newTestCheck.found == nil {
		p.newTestCheck.found = []objection{{trial: t, why: why}}
	}
}

// whyFailureIsEmpty returns why the base's failure of a new test shows no bug, or "".
func (p *proof) whyFailureIsEmpty(t trials.Trial) string {
	failure := p.Command.FailureOf(t)
	if name := p.newTest.missingName(failure.Message + "\n" + failure.Stack); name != "" {
		return "the new test fails only because the base lacks " + words.Code(name) + ", which shows no bug; " +
			"let it use only names and files that the base has"
	}

	// A crash or a hang leaves no result, but Go has then said that the test started.
	hasCrashed := t.TimedOut || t.Signal != "" || strings.Contains(t.Stdout+t.Stderr, "=== RUN ")
	if !hasCrashed && !slices.ContainsFunc(p.series.Deciding(t), func(r trials.TestResult) bool { return r.HasFailed() || r.XFailed > 0 }) {
		return "it failed, but no result shows that the new test did, so the base may be broken; " +
			"a fresh checkout may need --setup, and a runner that is not asked for its results needs --reports"
	}
	return ""
}

// These match the errors of Python, JavaScript, Ruby, PHP and a shell for a name that does not exist. Each captures that name.
var (
	unknownName = regexp.MustCompile(strings.Join([]string{
		`(?:cannot import name|has no attribute|does not have the attribute|unexpected keyword argument|NameError: name) ['"](\w+)`,
		`(?:No module named|Cannot find (?:module|package)|does not provide an export named) ['"][^'"]*?([\w-]+)(?:\.[cm]?[jt]s)?['"]`,
		`(\w+)\(\) (?:takes|missing) .*positional argument`,
		`(\w+)\)?(?:\(\.\.\.\))? is not (?:a function|a constructor|defined)`,
		`(?:undefined (?:local variable or )?method|uninitialized constant|Call to undefined \w+|fixture) [\x60'"]?(?:[\w\\]+::)*(\w+)`,
		`(\w+): command not found`,
	}, "|"))
	unknownFile = regexp.MustCompile(`(?i)no such file|ENOENT|cannot find the (?:file|path)`)
	// noValue matches a failure that may come of reading a name which does not exist.
	noValue = regexp.MustCompile(`\b(?:undefined|hasattr|getattr)\b`)
	// usedName matches a property that is read and not called, a name that is imported, or an attribute that is asked for.
	usedName = regexp.MustCompile(`\.(\w+)[^\w(]|[{,]\s*(\w+)\s*[,}]|attr\([^,]+,\s*['"](\w+)`)
)

// missingName returns the name or the file for want of which a test failed, or "".
func (n *newTest) missingName(failure string) string {
	for line := range strings.Lines(failure) {
		// An attribute of None is that of a value that is missing, which is a bug like any other.
		if strings.Contains(line, "'NoneType' object") {
			continue
		}
		if match := unknownName.FindStringSubmatch(line); match != nil {
			if name := strings.Join(match[1:], ""); mentions(n.text, name) {
				return name
			}
		}
		if file := n.addedFileIn(line); file != "" && unknownFile.MatchString(line) {
			return file
		}
	}

	if noValue.MatchString(failure) {
		return n.addedNameUsed()
	}
	return ""
}

// addedFileIn returns a file that a line names and that the change adds, or "".
func (n *newTest) addedFileIn(line string) string {
	for _, file := range n.added {
		if strings.Contains(line, file[strings.LastIndex(file, "/")+1:]) {
			return file
		}
	}
	return ""
}

// addedNameUsed returns a name that the test's files and the code under test both gain, or "".
func (n *newTest) addedNameUsed() string {
	var tests, before, after strings.Builder
	for _, c := range n.diff.changes {
		if slices.Contains(n.copied, c.Path) {
			tests.WriteString(c.After)
		} else {
			after.WriteString(c.After)
		}
		before.WriteString(c.Before)
	}

	for _, match := range usedName.FindAllStringSubmatch(tests.String(), -1) {
		name := strings.Join(match[1:], "")
		isDeclared := regexp.MustCompile(`\b` + name + `\s*(?:[:(]|=[^=])`).MatchString(after.String())
		if isDeclared && !mentions(before.String(), name) {
			return name
		}
	}
	return ""
}

// checkBaseIsSound is the first arm of a proof by a test that the base never passes. It returns
// an error unless the base works apart from that test, and the change is what makes the test pass.
func (p *proof) checkBaseIsSound(ctx context.Context) error {
	if err := p.checkNeighbours(ctx); err != nil {
		return err
	}
	return p.checkFreshHead(ctx)
}

// checkNeighbours returns an error if the base fails all the older tests that run beside the new one.
func (p *proof) checkNeighbours(ctx context.Context) error {
	trial := &p.newTestCheck.lastFailure
	if p.canRunFile() {
		variant, err := p.target.Variant(ctx, p.sides.of[base], runner.ReachFile)
		if err != nil {
			return err
		}
		variant.Timeout = maxNeighbourTime
		trial, err = trials.Try(ctx, p.Command, variant, trials.Matrix{}, 1, 0, func(trials.Trial) bool { return true })
		if trial == nil {
			return errors.Join(err, context.Cause(ctx))
		}
	}

	own := p.series.Deciding(*trial)
	older := slices.DeleteFunc(slices.Clone(trial.Tests), func(r trials.TestResult) bool {
		isOwn := slices.ContainsFunc(own, func(other trials.TestResult) bool { return other.Key() == r.Key() })
		return isOwn || !r.IsTest() || r.Tally.Trials() == 0 || p.newTest.alsoAdds(r)
	})
	if len(older) == 0 || slices.ContainsFunc(older, func(r trials.TestResult) bool { return r.Tally.Passed > 0 }) {
		return nil
	}
	err := fmt.Errorf("the base also fails %s and every other test beside the new one, so it is broken or badly set up; "+
		"a fresh checkout may need --setup", words.Code(older[0].Test.String()))
	return trials.WithOutput(err, trial.Stdout+trial.Stderr)
}

// canRunFile reports whether a command can be built for all the tests of the test's file.
func (p *proof) canRunFile() bool {
	if p.target == nil {
		return false
	}
	job := p.target.Job(p.sides.of[base], runner.ReachFile)
	return runner.LauncherOf(p.target.Runner()).Launch(job).Args != nil
}

// alsoAdds reports whether another test comes with the change too, so that it may fail on the base for the same bug.
func (n *newTest) alsoAdds(r trials.TestResult) bool {
	name := r.Test.Name
	if len(r.Titles) > 0 {
		name = r.Titles[len(r.Titles)-1]
	} else {
		name, _, _ = strings.Cut(name, "/")
	}
	name, _, _ = strings.Cut(name, "[")

	gained := 0
	for _, c := range n.diff.changes {
		gained += timesMentioned(c.After, name) - timesMentioned(c.Before, name)
	}
	return gained > 0
}

// checkFreshHead returns an error unless the test passes in a checkout that is made as the base was, with the whole change.
// Otherwise the base's failures may come of something that only the user's own folder has.
func (p *proof) checkFreshHead(ctx context.Context) error {
	files, err := p.sides.repository.CheckOut(ctx, p.Base)
	if err != nil {
		return err
	}
	defer files.Remove()
	if err := p.sides.repository.CopyInto(files, p.changedPaths); err != nil {
		return err
	}
	fresh, err := target.Open(target.Checkout{Name: "a fresh checkout of the change", Root: files.Root(), UserEnv: p.Command.Env})
	if err != nil {
		return err
	}
	defer fresh.Close()
	if _, err := fresh.Provide(ctx, p.sides.supply); err != nil {
		return fmt.Errorf("in %s, %w", fresh.Name, err)
	}

	variant, err := p.variantIn(ctx, fresh)
	if err != nil {
		return err
	}
	trial, err := trials.Try(ctx, p.Command, variant, p.Matrix, 1, 0, func(trials.Trial) bool { return true })
	if trial == nil || trial.Outcome == trials.Passed {
		return errors.Join(err, context.Cause(ctx))
	}
	err = errors.New("the new test passes in your work tree, but not in a fresh checkout that has the whole change, " +
		"so the base's failures prove nothing; it may need a file that git ignores, which a --setup must then make")
	return trials.WithOutput(err, trial.Stdout+trial.Stderr)
}
