//go:build unix

package e2e

// This file has the stories of `flakeodds test`, with real runners.

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// A retryProject is one runner's folder of testdata/programs/retry.txtar, in a repository of its own.
type retryProject struct {
	t   *testing.T
	dir string
	env []string
}

func newRetryProject(t *testing.T, runner string) retryProject {
	t.Helper()
	program, err := exec.LookPath(runner)
	if err != nil {
		t.Skipf("this test needs %s", runner)
	}
	top := unpackProgram(t, "retry")
	commitAll(t, top)
	p := retryProject{t: t, dir: filepath.Join(top, runner), env: append(goEnv(t), "JEST_JUNIT_ADD_FILE_ATTRIBUTE=true", "NO_COLOR=1")}
	if strings.Contains(program, "node_modules") {
		must(t, os.Symlink(filepath.Dir(filepath.Dir(program)), filepath.Join(p.dir, "node_modules")))
	}
	return p
}

// run runs a line of flakeodds' arguments under a fault, and leaves any report in the folder out.
func (p retryProject) run(fault, line string) exit {
	p.t.Helper()
	must(p.t, os.RemoveAll(filepath.Join(p.dir, "out")))
	return flakeodds(p.t, p.dir, append(p.env, "FAULT="+fault), strings.Fields(line)...)
}

func (p retryProject) read(args ...string) exit {
	p.t.Helper()
	return flakeodds(p.t, p.dir, p.env, args...)
}

// recordFlake puts a failure and a pass on record. Given a command that writes usual.xml, the failure is from that report.
func (p retryProject) recordFlake(suite, usual string) {
	p.t.Helper()
	failing := "usual.xml"
	if usual == "" {
		failing = "out"
		p.run("flake", "test --out out --for 1ns -- "+suite).wantCode(1)
	} else {
		program(p.t, p.dir, append(p.env, "FAULT=flake"), "sh", "-c", usual).wantCode(1)
	}
	p.read("record", failing, "--commit", "earlier", "--branch", "main", "--run", "1").wantCode(0)

	green := p.run("", "test --out out -- "+suite).wantCode(0)
	lacks(p.t, green.stdout+green.stderr, "flakeodds")
	p.read("record", "out", "--commit", "earlier", "--branch", "main", "--run", "2").wantCode(0)
}

func TestRetryWithEachRunner(t *testing.T) {
	slow(t, "it starts real test runners")
	t.Parallel()
	for runner, c := range map[string]struct {
		suite, usual, flaky, later string
		// ownRetries is how often the runner itself retried the later test.
		ownRetries int
		// hook is what is said of a failure outside any test.
		hook string
	}{
		"go": {
			suite: "go test -count=1 -failfast ./...", usual: "gotestsum --junitfile usual.xml -- -count=1 ./...",
			flaky: "TestFlush/one", later: "TestLater",
		},
		"pytest": {suite: "pytest -x", usual: "pytest --junitxml=usual.xml", flaky: "test_flush", later: "test_later", hook: "was interrupted"},
		"jest": {
			suite: "npm test", usual: "JEST_JUNIT_OUTPUT_NAME=usual.xml jest --reporters=jest-junit",
			flaky: "queue flush", later: "queue later", hook: "is a hook failure",
		},
		"vitest": {
			suite: "vitest run --bail 1", usual: "vitest run --reporter=junit --outputFile=usual.xml",
			flaky: "queue > flush", later: "queue > later", ownRetries: 1, hook: "is a hook failure",
		},
		"rspec": {
			suite: "rspec --fail-fast", usual: "rspec --format RspecJunitFormatter --out usual.xml",
			flaky: "queue flush", later: "queue later", ownRetries: 1, hook: "is a hook failure",
		},
		"mocha": {suite: "mocha --bail", flaky: "queue flush", later: "queue later", ownRetries: 1, hook: "is a hook failure"},
	} {
		t.Run(runner, func(t *testing.T) {
			t.Parallel()
			if _, err := exec.LookPath("gotestsum"); err != nil && runner == "go" {
				t.Skip("this test needs gotestsum")
			}
			p := newRetryProject(t, runner)
			p.recordFlake(c.suite, c.usual)

			p.run("flake", "test --out out -- "+c.suite).wantCode(0).says("The job passes", "is a known flake", "passed alone on retry 1 of 5")
			contains(t, read(t, p.dir, "out/junit.xml"), "<flakyFailure")
			tests := p.read("analyze", "out", "--format", "json").wantCode(0).json()
			equal(t, "the trials of the flake", tests.test(t, c.flaky).tally, tally{Failed: 1})
			equal(t, "the trials of the later test", tests.test(t, c.later).tally, tally{Passed: 1, Failed: c.ownRetries})

			if c.hook != "" {
				red := p.run("hook", "test --for 1ns -- "+c.suite)
				red.says("The job stays red", c.hook)
				equal(t, "whether the job passed", red.code == 0, false)
			}
		})
	}
}

func TestRetryNeverHidesARealFailure(t *testing.T) {
	slow(t, "it compiles Go tests")
	t.Parallel()
	const suite = "go test -count=1 ./..."
	p := newRetryProject(t, "go")
	p.run("flake", "test -- "+suite).wantCode(1).says("there is no history yet", "is not a known flake", "passed alone on retry 1 of 2")
	p.recordFlake(suite, "")
	write(t, p.dir, map[string]string{"check.sh": suite + " && echo checked"})

	for _, c := range []struct {
		fault, line string
		code        int
		says        string
	}{
		{"break", "-- " + suite, 1, "It failed 5/5 retries too"},
		{"unlike", "-- " + suite, 1, "failed in a new way"},
		{"skip", "-- " + suite, 1, "the test was skipped"},
		{"flake and later step", "-- " + suite, 1, "something else in `TestFlush` failed"},
		{"flake", "-- env -u UNSET " + suite, 1, "could not keep the command's options"},
		{"exit", "--retry any -- " + suite, 1, "is a hook failure"},
		{"flake", "--retry any -- go test -count=1 -tags broken ./...", 1, "is a build failure"},
		{"flake", "--retry any -- sh check.sh", 1, "may have kept its later steps from running"},
		{"panic", "--retry any -- go test -count=1 -json ./...", 0, "A panic had kept 2 tests from running"},
		{"panic and break", "--retry any -- " + suite, 1, "`example.com/queue::TestLater` is not a known flake. It failed"},
	} {
		p.run(c.fault, "test "+c.line).wantCode(c.code).says(c.says)
	}
}

// A test that always fails in its suite, and always passes alone, must not come to look flaky.
func TestRetryIsNoEvidence(t *testing.T) {
	slow(t, "it compiles Go tests")
	t.Parallel()
	p := newRetryProject(t, "go")
	p.run("flake", "test --retry any --out out -- go test -count=1 ./...").wantCode(0)

	r := newRepo(t)
	r.push().gated("success").runReport(read(t, p.dir, "out/junit.xml")).wantCode(0)
	onRecord := r.history().test(t, "TestFlush/one")
	equal(t, "the trials on record", onRecord.tally, tally{Failed: 1})
	equal(t, "the status", onRecord.Status, "broken")
}

func TestRetryKeepsTheSuitesExitAndOutput(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	ran := flakeodds(t, dir, nil, "test", "--retry", "any", "--", "sh", "-c", "echo out; echo err >&2; exit 7").wantCode(7)
	ran.says("results could not be read")
	equal(t, "the start of stdout", strings.HasPrefix(ran.stdout, "out\n"), true)
	equal(t, "stderr", ran.stderr, "err\n")

	green := flakeodds(t, dir, nil, "test", "--repo", "missing", "--", "echo", "fine").wantCode(0)
	equal(t, "the output", green.stdout+green.stderr, "fine\n")
	flakeodds(t, dir, nil, "test", "--", "./missing").wantCode(3).says("cannot start")
	flakeodds(t, dir, nil, "test", "--retry", "all", "--", "true").wantCode(2).says("want known or any")
}

func TestRetryPassesASignalOn(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	const script = "trap 'echo cleaned up; exit 0' TERM; touch started; while :; do sleep 0.05; done"
	cmd := newCommand(t, dir, nil, binary, "test", "--", "sh", "-c", script)
	must(t, cmd.Start())
	awaitFile(t, dir, "started")
	must(t, cmd.Process.Signal(syscall.SIGTERM))
	finish(t, cmd, cmd.Wait()).wantCode(128+int(syscall.SIGTERM)).says("cleaned up", "A signal ended the run")
}
