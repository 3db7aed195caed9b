//go:build unix

package e2e

// This file checks how `flakeodds test` treats each runner: what it shows, and which commands it serves.

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestRetryShowsWhatGoTestShows(t *testing.T) {
	slow(t, "it compiles Go tests")
	t.Parallel()
	top := unpackProgram(t, "quiet")
	commitAll(t, top)
	times := regexp.MustCompile(`\d+\.\d+s`)
	for folder, line := range map[string]string{".": "go test -count=1 ./...", "passes": "go test", "fails": "go test -v"} {
		dir := filepath.Join(top, folder)
		words := strings.Fields(line)
		plain := program(t, dir, goEnv(t), words[0], words[1:]...)
		ours := flakeodds(t, dir, goEnv(t), append([]string{"test", "--for", "1ns", "--"}, words...)...).wantCode(plain.code)

		shown, _, _ := strings.Cut(ours.stdout, "\n❌")
		equal(t, "the output of "+line, times.ReplaceAllString(shown, ""), times.ReplaceAllString(plain.stdout, ""))
		contains(t, ours.stderr, plain.stderr)
	}
}

func TestRetryServesOtherCommands(t *testing.T) {
	slow(t, "it starts real test runners")
	t.Parallel()
	const passes = "passed alone on retry 1"
	const nodeFlake = "const { test } = require('node:test');\ntest('flush', () => require('node:assert').ok(process.env.FLAKEODDS_TRIAL));"
	for name, c := range map[string]struct {
		// project is a folder of retry.txtar, and files are added to it.
		project, line string
		files         map[string]string
		code          int
		says          string
	}{
		"gotestsum with its own events": {project: "go", line: "-- gotestsum --jsonfile own.json", says: passes},
		"unittest with subtests": {
			project: "pytest", line: "-- python3 -m unittest -f test_unit", says: "1 failed test passed",
			files: map[string]string{"test_unit.py": "import os, unittest\nclass Queue(unittest.TestCase):\n def test_flush(self):\n" +
				"  for i in range(3):\n   with self.subTest(i): self.assertIn('FLAKEODDS_TRIAL', set(os.environ))\n"},
		},
		"a named report": {project: "pytest", line: "--reports *.xml -- pytest --junitxml=new.xml", says: passes},
		"a stale report": {
			project: "pytest", line: "--reports *.xml -- pytest", code: 1, says: "The job stays red",
			files: map[string]string{"old.xml": `<testsuite><testcase classname="test_queue" name="test_flush"><failure/></testcase></testsuite>`},
		},
		"a plugin that fails pytest": {
			project: "pytest", line: "-- pytest", code: 1, says: "is a hook failure",
			files: map[string]string{"conftest.py": "def pytest_sessionfinish(session):\n session.exitstatus = 1\n"},
		},
		"node:test": {project: "mocha", line: "-- node --test a.test.js", files: map[string]string{"a.test.js": nodeFlake}, says: passes},
		"node:test with a crash": {
			project: "mocha", line: "-- node --test a.test.js b.js", code: 1, says: "is a hook failure",
			files: map[string]string{"a.test.js": nodeFlake, "b.js": `require('node:test').test('ends', () => process.kill(process.pid, 'SIGKILL'));`},
		},
		"mocha in parallel": {project: "mocha", line: "-- mocha --parallel --jobs 2", says: "flush::queue flush"},
		"jest with an obsolete snapshot": {
			project: "jest", line: "--for 1ns -- jest", code: 1, says: "an obsolete snapshot",
			files: map[string]string{
				"__snapshots__/queue.test.js.snap": "// Jest Snapshot v1, https://jestjs.io/docs/snapshot-testing\n\nexports[`gone 1`] = `1`;\n",
			},
		},
		"vitest's own reporters": {
			project: "vitest", line: "--for 1ns -- vitest run", code: 1, says: "JUNIT report written",
			files: map[string]string{"vitest.config.mjs": "export default { test: { reporters: [['junit', { outputFile: 'own.xml' }]] } };"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			_, command, _ := strings.Cut(c.line, "-- ")
			if _, err := exec.LookPath(strings.Fields(command)[0]); err != nil {
				t.Skipf("this test needs %s", command)
			}
			p := newRetryProject(t, c.project)
			write(t, p.dir, c.files)
			p.run("flake", "test --retry any --out out "+c.line).wantCode(c.code).says(c.says)
			if strings.HasPrefix(name, "unittest") {
				equal(t, "the failures in the report", strings.Count(read(t, p.dir, "out/junit.xml"), "<flakyFailure"), 1)
			}
		})
	}
}
