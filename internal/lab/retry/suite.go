package retry

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/lab/trials"
	"github.com/flakeodds/flakeodds/internal/output/words"
	"github.com/flakeodds/flakeodds/internal/runner"
	"github.com/flakeodds/flakeodds/internal/sys/process"
)

// A suiteRun is what one run of the user's command showed.
type suiteRun struct {
	// exit is the command's exit code. A signal gives 128 and its number, as in a shell.
	exit      int
	signalled bool
	output    string
	results   []analyzer.Result
	// panicked lists the Go packages in which a test's panic kept the later tests from running.
	panicked []string
	// unreadable says what was wrong with a report.
	unreadable string
}

// runSuite runs a command with its output streaming through, and asks its runner for the results.
func (o Options) runSuite(ctx context.Context, command []string) (suiteRun, error) {
	scratch, err := os.MkdirTemp("", "flakeodds-test-")
	if err != nil {
		return suiteRun{}, err
	}
	defer os.RemoveAll(scratch)

	env, args := runner.CutAssignments(command)
	if len(args) == 0 {
		return suiteRun{}, errors.New("the command only sets variables; give the test runner after them")
	}
	request := runner.Request{Args: args, Env: slices.Concat(o.Env, env)}
	written := watch(o.Reports)
	if o.Reports == "" {
		request.IsSuite = true
		request.Helpers = filepath.Join(scratch, "helpers")
		request.Results = scratch
		if err := trials.WriteHelpers(request.Helpers); err != nil {
			return suiteRun{}, err
		}
		request = runner.Ask(request)
	}

	ownEvents := watch(request.OwnGoEvents)
	if request.AsTyped != nil {
		shown := request.AsTyped(o.Stdout)
		defer shown.Close()
		o.Stdout = shown
	}
	run, stdout, err := o.stream(ctx, request)
	if err != nil {
		return run, err
	}
	if o.Reports != "" {
		return run, run.readFiles(written())
	}
	run.readGo(stdout)
	for _, path := range ownEvents() {
		events, err := os.ReadFile(path)
		if err != nil {
			return run, err
		}
		run.readGo(string(events))
	}
	files, err := filepath.Glob(filepath.Join(scratch, "*.*"))
	return run, cmp.Or(err, run.readFiles(files))
}

// watch is [trials.WatchReports], except that no pattern means no files. That would search the whole folder.
func watch(pattern string) (written func() []string) {
	if pattern == "" {
		return func() []string { return nil }
	}
	return trials.WatchReports(pattern)
}

// stream runs a command to its end, and passes on to it every signal that would end this process.
func (o Options) stream(ctx context.Context, request runner.Request) (run suiteRun, stdout string, err error) {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT)
	defer signal.Stop(signals)
	if ctx.Err() != nil {
		return run, "", context.Cause(ctx)
	}

	var out, errOut bytes.Buffer
	request.Args[0] = cmp.Or(process.Find(request.Args[0], runner.Getenv(request.Env, "PATH")), request.Args[0])
	// The runner decides for itself how to end on a signal.
	cmd := process.Command(context.WithoutCancel(ctx), request.Args...)
	cmd.Env = request.Env
	cmd.Stdout = io.MultiWriter(&out, o.Stdout)
	cmd.Stderr = io.MultiWriter(&errOut, o.Stderr)
	// A server that the tests leave behind may hold the output open.
	cmd.WaitDelay = time.Second
	if err := cmd.Start(); err != nil {
		return run, "", fmt.Errorf("%s cannot start (%w); check its name, and that it may be executed", words.Code(request.Args[0]), err)
	}

	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()
	for {
		select {
		case received := <-signals:
			process.Signal(cmd.Process, received)
			run.noteSignal(received)
		case err := <-ended:
			if cmd.ProcessState == nil {
				return run, "", err
			}
			run.noteEnd(cmd.ProcessState)
			run.output = out.String() + errOut.String()
			return run, out.String(), nil
		}
	}
}

func (r *suiteRun) noteSignal(received os.Signal) {
	const signalExit = 128
	number, _ := received.(syscall.Signal)
	r.signalled = true
	r.exit = signalExit + int(number)
}

// noteEnd keeps the code of an earlier signal, since a runner may answer one with 0.
func (r *suiteRun) noteEnd(state *os.ProcessState) {
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		r.noteSignal(status.Signal())
	} else if !r.signalled {
		r.exit = state.ExitCode()
	}
}
