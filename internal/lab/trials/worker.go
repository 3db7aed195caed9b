package trials

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/runner"
	"github.com/flakeodds/flakeodds/internal/sys/process"
	"github.com/flakeodds/flakeodds/internal/sys/wait"
)

// A worker makes one trial at a time.
type worker struct {
	series         *Series
	stdout, stderr stream
	// resultsDir is the folder in which a runner leaves the results that it was asked for.
	resultsDir string
	// lastEnded is when this worker's last command ended.
	lastEnded time.Time
}

func newWorker(s *Series) (*worker, error) {
	resultsDir, err := os.MkdirTemp(s.scratch, "results-")
	if err != nil {
		return nil, err
	}
	stdout, err := newStream(s.scratch)
	if err != nil {
		return nil, err
	}
	stderr, err := newStream(s.scratch)
	if err != nil {
		stdout.close()
		return nil, err
	}
	return &worker{series: s, stdout: stdout, stderr: stderr, resultsDir: resultsDir}, nil
}

func (w *worker) close() {
	w.stdout.close()
	w.stderr.close()
}

// run makes a trial, and fills in what it showed. After an error, the trial must not be counted.
func (w *worker) run(ctx context.Context, t *Trial, variant Variant) error {
	if variant.Gap > 0 {
		if err := wait.For(ctx, variant.Gap); err != nil {
			return err
		}
	}

	t.Load = loadAverage()
	if w.series.command.InProcess != nil {
		return w.runInProcess(ctx, t)
	}
	if variant.Hooks != nil {
		return w.runWithHooks(ctx, t, variant)
	}
	return w.runCommand(ctx, t, variant)
}

func (w *worker) runInProcess(ctx context.Context, t *Trial) error {
	t.Parallel = 1
	t.Start = time.Now()
	err := w.series.command.InProcess(ctx, t)
	t.ElapsedMs = millis(time.Since(t.Start))
	return cmp.Or(context.Cause(ctx), err)
}

func (w *worker) runCommand(ctx context.Context, t *Trial, variant Variant) error {
	command := w.series.command.forTrial(t.Number, variant)
	var reportsBefore fileTimes
	if command.Reports != "" {
		reportsBefore = findReports(variant.Dir, command.Reports)
	}

	wasCutOff := w.execute(ctx, t, command, variant)
	if err := w.readOutput(t); err != nil {
		return err
	}
	asked, err := w.readAskedResults(t, command.Args)
	if err != nil {
		return err
	}
	defer t.clipOutput()

	if wasCutOff {
		return w.series.settleCutOff(ctx, t)
	}
	if t.Outcome == Void {
		return nil // The command did not start, so there is nothing to judge.
	}
	if err := variant.check(ctx, t); err != nil {
		return err
	}
	if err := w.readProvocations(t); err != nil {
		return err
	}
	var written []string
	if command.Reports != "" {
		written = findReports(variant.Dir, command.Reports).changedSince(reportsBefore)
	}
	return w.judge(t, asked, written)
}

// judge settles the outcome from all that the trial left, and keeps the reports that may count.
func (w *worker) judge(t *Trial, asked []TestResult, reportPaths []string) error {
	reports, unreadable, err := w.readReports(t, reportPaths)
	if err != nil {
		return err
	}
	// A provoking command runs the test several times, and is meant to make it fail. Only it can judge those runs.
	if len(t.Provocations) > 0 {
		asked = nil
	}

	w.series.judgeByOutput(t)
	// The report of a trial that is void for another reason may show a pass, such as a cached one.
	reportsCount := t.Outcome != Void
	w.series.judgeByTests(t, asked, unreadable)
	if t.failedBesideItsProvocations() {
		t.MarkVoid(t.WhyNotUnder(t.Provocations[0].Kind))
		reportsCount = false
	}

	// The passes in the report of a killed trial must not help to prove a fix.
	isKilledHead := t.wasKilled() && t.Side == analyzer.SideHead
	if !reportsCount || t.RanNoTest || isKilledHead || w.series.command.isKnownByAnotherID() {
		t.results = nil
		return nil
	}
	return w.series.out.moveReports(t, reports)
}

// provocationsPath returns the file in which a trial's command may tell of its provocations.
func (w *worker) provocationsPath(t *Trial) string {
	return filepath.Join(w.series.scratch, "provocations-"+strconv.Itoa(t.Number))
}

// readProvocations also passes them on, if this series is itself the command of another one's trial.
func (w *worker) readProvocations(t *Trial) error {
	provocations, err := readProvocations(w.provocationsPath(t))
	if err != nil {
		return err
	}
	t.Provocations = provocations
	return appendProvocations(runner.Getenv(w.series.command.Env, ProvocationsVariable), provocations...)
}

// execute runs the command, and gives the trial the outcome of its exit code.
// It reports whether the command was cut off, because the series was over.
func (w *worker) execute(ctx context.Context, t *Trial, command Command, variant Variant) (wasCutOff bool) {
	ctx, stopWatching := w.series.watchForHang(ctx)
	defer stopWatching()
	limited := ctx
	if command.Timeout > 0 {
		var cancel context.CancelFunc
		limited, cancel = context.WithTimeout(ctx, command.Timeout)
		defer cancel()
	}

	request := runner.Ask(runner.Request{
		Args:       command.Args,
		Env:        slices.Concat(command.Env, w.ownEnv(t)),
		Helpers:    w.series.helpersDir(),
		Results:    w.resultsDir,
		HasReports: command.Reports != "",
	})
	// Each side of a proof may have programs of its own on its PATH.
	if path := runner.Getenv(variant.Env, "PATH"); path != "" {
		request.Args[0] = cmp.Or(process.Find(request.Args[0], path), request.Args[0])
	}
	cmd := process.Command(limited, request.Args...)
	cmd.Dir = variant.Dir
	cmd.Stdout = w.stdout.file
	cmd.Stderr = w.stderr.file
	cmd.Env = request.Env

	err := w.runTimed(ctx, cmd, t, variant.Hooks)
	t.Exit = cmd.ProcessState.ExitCode()
	if cmd.ProcessState == nil {
		t.markRanNoTest("the command cannot start (" + err.Error() + "); check its name, and that it may be executed")
		return ctx.Err() != nil
	}
	t.Signal = process.SignalOf(cmd.ProcessState)
	t.Outcome = Passed
	if t.Exit != 0 {
		t.Outcome = Failed
		t.TimedOut = errors.Is(limited.Err(), context.DeadlineExceeded)
	}
	return ctx.Err() != nil
}

// ownEnv returns the variables that flakeodds gives to every trial.
func (w *worker) ownEnv(t *Trial) []string {
	return []string{
		w.series.marker,
		"FLAKEODDS_TRIAL=" + strconv.Itoa(t.Number),
		ProvocationsVariable + "=" + w.provocationsPath(t),
	}
}

// runTimed runs a command, notes its times in the trial, and ends what it leaves in its process group.
func (w *worker) runTimed(ctx context.Context, cmd *exec.Cmd, t *Trial, hooks Hooks) error {
	t.Parallel = int(w.series.running.Add(1))
	t.Start = time.Now()
	err := runWatched(ctx, cmd, t, hooks)
	ended := time.Now()
	w.series.running.Add(-1)

	t.ElapsedMs = millis(ended.Sub(t.Start))
	if !w.lastEnded.IsZero() {
		t.GapMs = new(millis(t.Start.Sub(w.lastEnded)))
	}
	w.lastEnded = ended

	if cmd.Process != nil {
		process.KillTree(cmd.Process)
	}
	return err
}

// readOutput keeps what the command printed.
func (w *worker) readOutput(t *Trial) error {
	var stdoutErr, stderrErr error
	t.Stdout, stdoutErr = w.stdout.drain()
	t.Stderr, stderrErr = w.stderr.drain()
	return errors.Join(stdoutErr, stderrErr)
}

// clipOutput shortens what the command printed to what the log keeps.
func (t *Trial) clipOutput() {
	maxBytes := maxFailureBytes
	if t.Outcome == Passed {
		maxBytes = maxPassBytes
	}
	t.Stdout = keepEnds(t.Stdout, maxBytes)
	t.Stderr = keepEnds(t.Stderr, maxBytes)
}

// loadAverage returns the system's one-minute load average, or nil on a system other than Linux.
func loadAverage() *float64 {
	text, err := os.ReadFile("/proc/loadavg")
	if err != nil {
		return nil
	}
	first, _, _ := strings.Cut(string(text), " ")
	average, err := strconv.ParseFloat(first, 64)
	if err != nil {
		return nil
	}
	return &average
}
