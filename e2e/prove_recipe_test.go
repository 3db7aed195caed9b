package e2e

// This file has the stories in which a change moves or removes the line that a recipe delays, and that of a killed proof.

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// proofFiles returns the files of an output folder, as a job would hand them to the Action.
func proofFiles(t *testing.T, out string) map[string]string {
	t.Helper()
	files := map[string]string{}
	must(t, fs.WalkDir(os.DirFS(out), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files["proof/"+name] = read(t, out, name)
		}
		return err
	}))
	return files
}

// Node fires timers in the order in which they are due, so the planted test fails only if it is held up between setting its two.
func TestARecipeFollowsItsLine(t *testing.T) {
	slow(t, "it starts Node.js many times")
	t.Parallel()
	if _, err := exec.LookPath("node"); err != nil {
		t.Skip("this test needs Node.js")
	}
	const (
		timer = "  setTimeout(() => finish(queue), 5);\n"
		code  = "const finish = (queue) => { queue.isEmpty = true; queue.onEmpty?.(); };\nexports.flush = (queue) => {\n" + timer + "};\n"
		sleep = "  const waited = new Promise((resolve) => setTimeout(resolve, 100));\n"
		other = "  setTimeout(() => {}, 1);\n"
		await = "  await waited;\n"
		tests = "const { ok } = require('node:assert');\nconst { test } = require('node:test');\nconst { flush } = require('./queue');\n" +
			"test('flush', async () => {\n  const queue = {};\n" + sleep + other + "  flush(queue);\n" + await +
			"  ok(queue.isEmpty, 'not flushed');\n});\n"
		signal = "  const waited = new Promise((resolve) => { queue.onEmpty = resolve; });\n"
		recipe = `version: 1
test: {name: flush, class: test, file: queue.test.js}
delays: [{file: queue.js, line: 3, point: before, by: 200ms}]
failure: {message: not flushed, file: queue.test.js, line: 10, seen-without-recipe: true}
commit: `
	)
	for name, c := range map[string]struct {
		change  []string
		verdict string
		says    []string
	}{
		"moved and rewritten": {
			change:  []string{timer, "  // It takes a moment.\n  setTimeout(finish, 5, queue);\n", sleep, signal},
			verdict: "fixed", says: []string{"when `queue.js:3` was delayed by 200 ms", "In the work tree it delays `queue.js:4`"},
		},
		"gone, with another left": {
			change:  []string{timer, "  finish(queue);\n"},
			verdict: "fixed", says: []string{"when `queue.test.js:7` was delayed", "the proof found it on the base"},
		},
		"gone": {
			change:  []string{timer, "  finish(queue);\n", sleep, "", other, "", await, ""},
			verdict: "unproven", says: []string{"the change takes `queue.js:3` away"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := filepath.Join(t.TempDir(), "work")
			write(t, dir, map[string]string{"queue.js": code, "queue.test.js": tests})
			commitAll(t, dir)
			change := strings.NewReplacer(c.change...)
			commit := program(t, dir, nil, "git", "rev-parse", "HEAD").stdout
			write(t, dir, map[string]string{"queue.js": change.Replace(code), "queue.test.js": change.Replace(tests), "r.yml": recipe + commit})

			out := filepath.Join(t.TempDir(), "proof")
			proof := flakeodds(t, dir, nil, "prove", "--base", "main", "--recipe", "r.yml", "--out", out)
			proof.says(c.says...)
			equal(t, "the exit code is 0", proof.code == 0, c.verdict == "fixed")

			r := newRepo(t)
			run := r.pushTo(r.openPull(1, "Wait", "Fixes-flake: flush"))
			run.with("reports", "proof/**").runOn(proofFiles(t, out)).wantVerdict(c.verdict)
		})
	}
}

func TestAKilledProofLeavesNoVerdict(t *testing.T) {
	t.Parallel()
	const (
		report = `report() { echo "<testsuite><testcase name='TestDay'>$1</testcase></testsuite>" >junit.xml; }; `
		flaky  = report + `if [ "$TZ" = Asia/Tokyo ]; then report '<failure message="wrong day"/>'; else report; fi`
		kills  = report + `report; [ "$TZ" != Pacific/Kiritimati ] || kill -KILL $PPID` // Only the search tries that zone.
	)
	dir := filepath.Join(t.TempDir(), "work")
	write(t, dir, map[string]string{"job": flaky, "r.yml": "version: 1\ntest: {name: TestDay}\nneeds-command: true\nenv: {TZ: Asia/Tokyo}\n"})
	commitAll(t, dir)
	write(t, dir, map[string]string{"job": kills})

	out := filepath.Join(t.TempDir(), "proof")
	flakeodds(t, dir, nil, "prove", "--base", "main", "--recipe", "r.yml", "--out", out, "--reports", "junit.xml", "--", "sh", "job").wantCode(-1)
	files := proofFiles(t, out)
	equal(t, "the trials in the log", strings.Count(files["proof/trials.jsonl"], "\n"), 10)
	for _, text := range files {
		lacks(t, text, "<testcase")
	}
}
