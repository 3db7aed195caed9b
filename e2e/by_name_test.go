package e2e

// This file has the stories in which `prove` and `run` get only a test's name. They use node:test, which starts quickest.

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// namedProject makes a repository whose file of tests is base on main, and head in the work tree.
func namedProject(t *testing.T, base, head string) string {
	t.Helper()
	if _, err := exec.LookPath("node"); err != nil {
		t.Skip("this test needs Node.js")
	}
	const prelude = `const { ok } = require('node:assert');
const { test } = require('node:test');
const trial = Number(process.env.FLAKEODDS_TRIAL);
let dirty = false;
`
	dir := filepath.Join(t.TempDir(), "work")
	write(t, dir, map[string]string{"web/queue.test.js": prelude + base})
	commitAll(t, dir)
	write(t, dir, map[string]string{"web/queue.test.js": prelude + head})
	return dir
}

func TestProveByName(t *testing.T) {
	slow(t, "it starts Node.js many times")
	t.Parallel()
	const (
		flaky         = "test('flush', () => ok(trial % 3 === 0));\n"
		steady        = "test('flush', () => ok(trial > 0));\n"
		victim        = "test('flush', () => ok(!dirty));\n"
		pollutes      = "test('fill', () => { dirty = trial % 3 > 0; });\n"
		pollutesEvery = "test('fill', () => { dirty = true; });\n"
		cleansUp      = "test('fill', () => { dirty = false; });\n"
		inTokyo       = "test('flush', () => ok(process.env.TZ !== 'Asia/Tokyo'));\n"
		inCompany     = "The other tests of its file ran too"
	)
	for name, c := range map[string]struct {
		base, head, flags string
		code              int
		says              []string
	}{
		"a polluter that is mended": {base: pollutes + victim, head: cleansUp + victim, says: []string{"is fixed", inCompany}},
		"a polluter that always does": {
			base: pollutesEvery + victim, head: cleansUp + victim, says: []string{"is fixed", inCompany},
		},
		"a polluter that stays": {
			base: pollutes + victim, head: pollutes + victim + "// A comment.\n", code: 1, says: []string{"is not fixed", inCompany},
		},
		"a polluter that is deleted": {base: pollutes + victim, head: victim, code: 1, says: []string{"it did not run `test::fill`"}},
		"a test that needs another": {
			base: pollutesEvery + "test('flush', () => ok(dirty && trial % 3 === 0));\n",
			head: pollutesEvery + "test('flush', () => ok(dirty));\n",
			says: []string{"is fixed", inCompany},
		},
		"a time zone": {
			base: inTokyo, head: steady, flags: "--vary TZ=UTC,Asia/Tokyo --gap 1ms",
			says: []string{"is fixed", "each under `TZ=UTC"},
		},

		"a skip": {
			base: flaky, head: "test.skip('flush', () => {});\n", flags: "--parallel 8",
			code: 1, says: []string{"trial 2 proves nothing: the test was skipped", "# SKIP"},
		},
		"a renamed test":          {base: flaky, head: "test('flushes', () => {});\n", code: 1, says: []string{"proves nothing"}},
		"a head that is no code":  {base: flaky, head: "test('flush'", code: 3, says: []string{"on the head", "SyntaxError"}},
		"a base that is no code":  {base: "test('flush'", head: steady, code: 3, says: []string{"did not list `flush`", "SyntaxError"}},
		"a test new in the head":  {base: cleansUp, head: steady, code: 3, says: []string{"the change holds nothing but `flush`"}},
		"reports with no command": {base: flaky, head: steady, flags: "--reports a.xml", code: 3, says: []string{"--reports goes with a command"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			args := append([]string{"prove", "--base", "main", "--seed", "1", "-n", "14", "--test", "flush"}, strings.Fields(c.flags)...)
			flakeodds(t, namedProject(t, c.base, c.head), nil, args...).wantCode(c.code).says(c.says...)
		})
	}
}

func TestRunByName(t *testing.T) {
	t.Parallel()
	const tests = `test('fill', () => { dirty = process.env.MODE === 'ci' && trial % 2 === 0; });
test('flush', () => ok(!dirty));
`
	dir := namedProject(t, tests, tests)
	write(t, dir, map[string]string{".github/flakeodds.yml": "test-command: MODE=ci node --no-warnings --test\n"})
	flakeodds(t, filepath.Join(dir, "web"), nil, "run", "-n", "4", "--test", "flush").wantCode(1).
		says("2/4 (50.0%) of trials failed", "`MODE=ci node --no-warnings --test web/queue.test.js`", "The other tests of its file ran too")

	flakeodds(t, dir, nil, "run", "flush").wantCode(2).says("give the test's name with --test")
}

func TestAClosedPipeLeavesNoBaseBehind(t *testing.T) {
	t.Parallel()
	parent := t.TempDir()
	dir := filepath.Join(parent, "work")
	write(t, dir, map[string]string{"README": "A project."})
	commitAll(t, dir)

	// The setup prints until its reader has gone, so the progress that follows meets a closed pipe.
	const line = `"$0" prove --base main -n 1 --out out --setup 'yes || true' -- true 2>&1 | true`
	program(t, dir, nil, "sh", "-c", line, binary)
	left, err := filepath.Glob(filepath.Join(parent, "flakeodds-base-*"))
	must(t, err)
	if len(left) > 0 {
		t.Errorf("the proof left %s", left)
	}
}
