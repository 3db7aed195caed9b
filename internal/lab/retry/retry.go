package retry

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/lab/outdir"
	"github.com/flakeodds/flakeodds/internal/lab/target"
	"github.com/flakeodds/flakeodds/internal/output/words"
	"github.com/flakeodds/flakeodds/internal/runner"
)

// DefaultTime is how long the retries of all tests may take together.
const DefaultTime = 10 * time.Minute

// Options say which suite to run, and how to retry its tests.
type Options struct {
	Command, Env []string
	// Reports is a glob for the JUnit that the command writes. Without it, the runner is asked for its results.
	Reports string
	// Out is a new or empty folder for the report, or "" for no report.
	Out    string
	Policy Policy
	// Time bounds the retries.
	Time time.Duration
	// TestCommands are the lines of the setting test-command.
	TestCommands []string
	// History is called only after a failure.
	History func(context.Context) (History, error)

	Stdout, Stderr io.Writer
	Tell           func(line string)
}

// A History is the record, and the labels that this job would have in it.
type History struct {
	Ledger  *analyzer.Ledger
	Options analyzer.Options
	Labels  analyzer.Labels
}

// Run runs the suite, retries the tests that failed, and writes the report.
func Run(ctx context.Context, o Options) (Result, error) {
	if o.Out != "" {
		if _, err := outdir.Make(o.Out, "test", outdir.Shared); err != nil {
			return Result{}, err
		}
	}
	started := time.Now()
	run, err := o.runSuite(ctx, o.Command)
	if err != nil {
		return Result{}, err
	}

	j := job{Options: o, results: run.results, Result: Result{Policy: o.Policy, SuiteExit: run.exit}}
	switch {
	case run.signalled:
		j.block(BlockSignal, "")
	case run.exit != 0:
		err = j.retryFailures(ctx, run)
	case len(run.results) == 0 && o.Out != "":
		o.Tell("warning: the runner gave no results, so there is no report; name the JUnit that it writes with --reports")
	case slices.ContainsFunc(run.results, isRed):
		err = j.joinOwnRetries()
	}

	// The first tries are kept, whatever became of the retries.
	if writeErr := j.writeReport(started); writeErr != nil {
		return j.Result, writeErr
	}
	return j.Result, err
}

// A job is one run of the command, on its way to a result.
type job struct {
	Options
	Result
	// results holds the tries that were made in the suite.
	results []analyzer.Result
}

func (j *job) writeReport(started time.Time) error {
	if j.Out == "" || len(j.results) == 0 {
		return nil
	}
	text, err := j.report(j.results, started)
	if err != nil {
		return err
	}
	// The suite may have cleaned the folder away.
	if err := os.MkdirAll(j.Out, os.FileMode(outdir.Shared)); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(j.Out, "junit.xml"), text, 0o644)
}

func (j *job) retryFailures(ctx context.Context, run suiteRun) error {
	j.checkExit(run)
	if !slices.ContainsFunc(j.results, isRed) {
		return nil
	}
	if err := j.runRest(ctx, run.panicked); err != nil {
		return err
	}
	recorded, err := asRecorded(j.results)
	if err != nil {
		return err
	}
	j.results = recorded

	in, folder, err := target.WorkTree(ctx, j.Env)
	if err != nil {
		return err
	}
	defer in.Close()
	j.decide(ctx, folder)
	isScript := !runner.EndsWithRunner(target.TreeOf(ctx, in.Root, j.Env), folder, j.Command)
	if isScript {
		j.block(BlockScript, "")
	}

	retrier := retrier{Options: j.Options, in: in, folder: folder, deadline: time.Now().Add(j.Time)}
	retrier.retryAll(ctx, j.Failed)
	if !isScript && slices.ContainsFunc(j.Failed, func(f Retried) bool { return f.lostOptions }) {
		j.block(BlockOptions, "")
	}
	if ctx.Err() != nil {
		j.block(BlockSignal, "")
	}
	return nil
}

// joinOwnRetries is for a command that passed although tests failed. Those that passed too were retried, as gotestsum can.
func (j *job) joinOwnRetries() error {
	recorded, err := asRecorded(j.results)
	if err != nil {
		return err
	}
	for i, result := range recorded {
		recorded[i].Red = result.Red && result.Tally.Passed == 0
	}
	j.results = recorded
	return nil
}

func isRed(r analyzer.Result) bool { return r.Red }

// checkExit looks for anything but a failed test that may have failed the command.
func (j *job) checkExit(run suiteRun) {
	red := 0
	for _, result := range run.results {
		if result.Red {
			red++
		}
	}
	other := runner.OtherFailure(run.output)

	switch {
	case len(run.results) == 0 || run.unreadable != "":
		j.block(BlockNoResults, run.unreadable)
	case red == 0 || other != "":
		j.block(BlockUnexplained, other)
	case run.exit != 1 && (run.exit != red || run.results[0].Test.Dialect != "mocha"):
		// Only mocha answers failed tests with another code than 1. It counts them.
		j.block(BlockUnexplained, "exit code "+strconv.Itoa(run.exit))
	case runner.LeftCoverageUnchecked(run.output):
		j.block(BlockCoverage, "")
	}
}

// runRest runs again the Go packages that a panic ended, without the tests that have failed.
func (j *job) runRest(ctx context.Context, packages []string) error {
	const maxRounds = 3
	for round := 0; len(packages) > 0; round++ {
		command := runner.GoRest(j.Command, packages, innermostFailures(j.results, packages))
		if command == nil || round == maxRounds {
			j.block(BlockMissingTests, "a panic ended "+packages[0])
			return nil
		}
		j.Tell("running the tests that a panic kept from running: " + words.Shell(command))
		rest, err := j.runSuite(ctx, command)
		if err != nil {
			return err
		}
		j.addRest(rest.results)
		if rest.signalled {
			j.block(BlockSignal, "")
			return nil
		}
		if rest.exit != 0 {
			j.checkExit(rest)
		}
		packages = rest.panicked
	}
	return nil
}

// addRest adds the tests that had no result, and every failure. A second pass of one test would be a repeat that nobody asked for.
func (j *job) addRest(rest []analyzer.Result) {
	hasResult := map[analyzer.TestID]bool{}
	for _, result := range j.results {
		hasResult[result.Test.TestID] = true
	}
	for _, result := range rest {
		if !hasResult[result.Test.TestID] {
			j.RanLate++
		}
		if result.Red || !hasResult[result.Test.TestID] {
			j.results = append(j.results, result)
		}
	}
}

// innermostFailures names the tests to leave out of some Go packages. It keeps a parent, whose other subtests may not have run.
func innermostFailures(results []analyzer.Result, packages []string) []string {
	var names []string
	for _, result := range results {
		if result.Red && slices.Contains(packages, result.Test.Class) {
			names = append(names, result.Test.Name)
		}
	}
	return slices.DeleteFunc(slices.Clone(names), func(parent string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return strings.HasPrefix(name, parent+"/") })
	})
}

// decide sets the failures against the history. Without one, no test is a known flake.
func (j *job) decide(ctx context.Context, folder string) {
	history, err := j.History(ctx)
	if err != nil {
		j.NoHistory = err.Error()
		history.Ledger = &analyzer.Ledger{}
	}
	if j.Reports != "" {
		j.checkCount(history)
	}
	results, own := underRecordedNames(j.results, history.Ledger, folder)
	batch := history.Ledger.Add(history.Labels, results)
	for _, failed := range Decide(analyzer.New(history.Ledger, history.Options), history.Ledger, batch) {
		failed.Test = own[failed.Test.TestID]
		j.Failed = append(j.Failed, Retried{Failed: failed})
	}
}

// checkCount is for a runner that could not be told to go on after a failure. The gate then says whether its usual tests ran.
func (j *job) checkCount(history History) {
	labels := history.Labels
	gated := analyzer.Job{PR: labels.PR, Commit: labels.Commit, Workflow: labels.Workflow, Conditions: labels.Conditions}
	excused := slices.Clone(j.results)
	for i := range excused {
		excused[i].Red = false
	}
	gated.Add(labels, excused, nil)
	gate := analyzer.New(history.Ledger, history.Options).Gate(gated)
	isShort := slices.ContainsFunc(gate.Blocks, func(b analyzer.Block) bool { return b.Reason == analyzer.BlockMissingTests })
	if isShort || runner.StopsEarly(j.Command) {
		j.block(BlockMissingTests, "")
	}
}
