package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/flakeodds/flakeodds/internal/testkit/hubtest"
)

func TestQuarantineTakesAPatternAndAnUnrecordedTest(t *testing.T) {
	t.Parallel()
	repo, env := demoHistory(t)
	quarantine := func(args ...string) exit {
		return flakeodds(t, t.TempDir(), env, append([]string{"quarantine", "--repo", repo}, args...)...)
	}
	equal(t, "the arguments for an empty quarantine", quarantine("list", "--skip-args", "go").wantCode(0).stdout, "")

	quarantine("add", "Flush*", "--reason", "x").wantCode(3).says("a * at each end")
	added := quarantine("add", "*::Test*r*", "--reason", "share a port").wantCode(0)
	added.says("TestRetry", "`example.com/queue::TestParse`: it is steady")
	lacks(t, added.stdout, "TestFlush")
	lacks(t, quarantine("remove", "*se").wantCode(0).stdout, "TestParse")

	quarantine("add", "TestHang", "--reason", "hangs").wantCode(3).says("give its whole id")
	quarantine("add", "example.com/other::TestTopics", "--reason", "hangs").wantCode(0).says("no trial of it on record")
	skip := quarantine("list", "--skip-args", "go").wantCode(0)
	equal(t, "the arguments", skip.stdout, "-skip=^TestRetry$|^TestTopics$\n")
	skip.says("also leave out `example.com/queue::TestTopics`")
	quarantine("list", "--skip-args", "make").wantCode(2).says("want go, jest, mocha, pytest or vitest")
}

func TestQuarantineKeepsTheTokenOutOfAReason(t *testing.T) {
	t.Parallel()
	const token = "made-up-for-this-test"
	repo, env := demoHistory(t)
	withToken := append([]string{"GITHUB_TOKEN=" + token}, env...)
	flakeodds(t, t.TempDir(), withToken, "quarantine", "add", "TestFlush", "--repo", repo, "--reason", "it printed "+token).wantCode(0)
	listed := flakeodds(t, t.TempDir(), env, "quarantine", "list", "--repo", repo).wantCode(0)
	listed.says("it printed")
	lacks(t, listed.stdout, token)
}

func TestSkipArgumentsNameATestThatTheyCannotLeaveOut(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	hubtest.Git(t, dir, nil, "init", "--quiet", "--bare", "history")
	const report = `<testsuites><testsuite name="pytest"><testcase classname="my tests.test_a" name="test_hangs"/></testsuite></testsuites>`
	write(t, dir, map[string]string{"report.xml": report})
	run := func(args ...string) exit {
		return flakeodds(t, dir, nil, append(args, "--repo", "history", "--default-branch", "main")...).wantCode(0)
	}
	run("record", "report.xml", "--commit", "first", "--branch", "main")
	run("quarantine", "add", "test_hangs", "--reason", "hangs")
	run("quarantine", "list", "--skip-args", "pytest").says("no argument can leave out `my tests.test_a::test_hangs`")
	lacks(t, run("quarantine", "list", "--skip-args", "go").stderr, "warning")
}

// The planted test fails in the first trial, and has a namesake in another block, which must still run.
func TestRealRunnersTakeTheSkipArguments(t *testing.T) {
	slow(t, "it starts real test runners")
	t.Parallel()
	for _, name := range []string{"go", "pytest", "jest", "vitest", "mocha"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := plant(t, filepath.Join("testdata/flakes", name+".txtar"))
			history := t.TempDir()
			hubtest.Git(t, history, nil, "init", "--quiet", "--bare")
			place := " --repo '" + history + "' --default-branch main"
			p.env = append(p.env, "CLAIM="+p.claim)

			write(t, p.dir, p.runSuite(1))
			program(t, p.dir, p.env, "sh", "-c", "flakeodds record reports"+place).wantCode(0)
			program(t, p.dir, p.env, "sh", "-c", `flakeodds quarantine add "$CLAIM" --reason hangs`+place).wantCode(0)

			p.suite += " $(flakeodds quarantine list --skip-args " + name + place + ")"
			for _, report := range p.runSuite(1) {
				lacks(t, report, "<failure")
				if strings.Count(report, "<testcase") <= strings.Count(report, "<skipped") {
					t.Errorf("every test was left out:\n%s", report)
				}
			}
		})
	}
}
