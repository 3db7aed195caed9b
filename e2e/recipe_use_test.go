package e2e

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// zoneRecipe is for a command of the user's own.
const zoneRecipe = `version: 1
test: {name: the clock}
needs-command: true
env: {TZ: Asia/Tokyo}
failure: {message: 'error: wrong day'}
`

func saveRecipe(t *testing.T, text string) string {
	dir := t.TempDir()
	write(t, dir, map[string]string{"recipe.yml": text})
	return filepath.Join(dir, "recipe.yml")
}

func TestRunUnderARecipe(t *testing.T) {
	t.Parallel()
	// The script would fail in another way if it saw what an earlier trial has done.
	p := newProject(t, map[string]string{"data": "", "test.sh": `
		test -e data -a ! -e left || { echo 'error: polluted'; exit 1; }
		rm data; touch left
		test "$TZ" != Asia/Tokyo || { echo 'error: wrong day'; exit 1; }`})
	recipe := saveRecipe(t, zoneRecipe)
	run := func(args ...string) exit {
		return flakeodds(t, p.dir, nil, append([]string{"run", "--recipe", recipe}, args...)...)
	}

	out := filepath.Join(t.TempDir(), "out")
	ran := run("--out", out, "--", "sh", "test.sh").wantCode(1)
	ran.says("20/20 (100%) of trials failed under the recipe", "with `TZ=Asia/Tokyo`", "20 times: `error: wrong day`")
	labels, err := filepath.Glob(filepath.Join(out, "1", "*.json"))
	must(t, err)
	contains(t, strings.ReplaceAll(read(t, labels[0]), " ", ""), `"provoked":true`)

	run("-n", "2", "--", "true").wantCode(0).says("0/2", "does not prove a fix")
	run("-n", "2", "--", "false").wantCode(1).says("In 2 trials it failed in another way")
	run().wantCode(2).says("give that command again")
	run("--parallel", "2", "--", "true").wantCode(2).says("one at a time")
	p.checkNothingIsLeft()
}

func TestBisectUnderARecipeCountsOnlyItsFailure(t *testing.T) {
	t.Parallel()
	p := newProject(t, map[string]string{"test.sh": "true"})
	p.commit(map[string]string{"test.sh": "echo 'error: no database'; exit 1"})
	p.commit(map[string]string{"test.sh": "true"})
	culprit := p.commit(map[string]string{"test.sh": `test "$TZ" != Asia/Tokyo || { echo 'error: wrong day'; exit 1; }`})
	p.commit(nil)

	recipe := saveRecipe(t, zoneRecipe)
	p.bisect(". ./test.sh", "--recipe", recipe).wantCode(0).says("came in with `"+culprit[:7], "under the recipe")
	p.bisect(". ./test.sh", "--recipe", recipe, "--bad", "HEAD~3").wantCode(3).says("fails in another way", "no database")
	p.checkNothingIsLeft()
}

// queueWith returns a package whose test fails only if Flush is delayed.
func queueWith(flush string) map[string]string {
	return map[string]string{
		"go.mod":   "module example.com/queue\n\ngo 1.21\n",
		"queue.go": "package queue\n\nfunc Flush(done chan bool, isSlow bool) {\n" + flush + "\n}\n",
		// The test tells a delay by its stack, so that no load on the machine can fail it.
		"queue_test.go": `package queue

import (
	"bytes"
	"runtime"
	"testing"
)

func TestFlush(t *testing.T) {
	done := make(chan bool, 1)
	go func() { Flush(done, true); close(done) }()
	for stacks := make([]byte, 1<<16); ; {
		select {
		case <-done:
			return
		default:
		}
		if bytes.Contains(stacks[:runtime.Stack(stacks, true)], []byte("time.Sleep")) {
			t.Fatal("not flushed")
		}
	}
}
`,
	}
}

func TestADelayIsFollowedThroughCommits(t *testing.T) {
	slow(t, "it compiles a Go test on several commits")
	t.Parallel()
	p := newProject(t, queueWith(""))
	p.commit(queueWith("if !isSlow {\ndone <- true\n}"))
	culprit := p.commit(queueWith("if isSlow {\ndone <- true\n}"))
	edited := p.commit(queueWith("// The line moves, and is edited.\nif isSlow {\ndone <- !false\n}"))
	recipe := saveRecipe(t, `version: 1
test: {name: TestFlush, class: example.com/queue, file: queue_test.go, runner: gotestsum}
delays: [{file: queue.go, line: 6, point: before, by: 10s, times: 1, source: 'done <- !false'}]
failure: {message: not flushed, file: queue_test.go, line: 19}
commit: `+edited)

	env := goEnv(t)
	found := flakeodds(t, p.dir, env, "bisect", "--good", "start", "--recipe", recipe)
	found.wantCode(0).says("came in with `"+culprit[:7], "the test did not reach `queue.go:5`")

	run := func(flush string) exit {
		write(t, p.dir, queueWith(flush))
		return flakeodds(t, p.dir, env, "run", "-n", "2", "--recipe", recipe, "--", "go", "test", "-run", "Other", "./...")
	}
	run("\n\n\nif isSlow {\ndone <- !false\n}").wantCode(1).says("2/2", "`queue.go:8` is delayed")
	run("if !isSlow {\ndone <- !false\n}").wantCode(3).says("did not reach `queue.go:5`")
	run("").wantCode(3).says("`done <- !false`, is gone")
}

func TestBisectFindsTheCommitThatAddedThePolluter(t *testing.T) {
	slow(t, "it starts pytest many times")
	t.Parallel()
	if _, err := exec.LookPath("pytest"); err != nil {
		t.Skip("this test needs pytest")
	}
	const polluter = "def test_saves():\n    open('cart.db', 'w').close()\n"
	p := newProject(t, map[string]string{
		"pytest.ini":         "",
		"tests/test_cart.py": "import os\n\ndef test_empty():\n    assert not os.path.exists('cart.db')\n",
	})
	culprit := p.commit(map[string]string{"tests/test_old.py": polluter})
	p.git("mv", "tests/test_old.py", "tests/test_save.py")
	p.commit(nil)
	recipe := saveRecipe(t, `version: 1
test: {name: test_empty, class: tests.test_cart, file: tests/test_cart.py, runner: pytest}
after: [{name: test_saves, class: tests.test_save, file: tests/test_save.py, titles: [test_saves]}]
failure: {message: assert not True, file: tests/test_cart.py, line: 4}
`)

	found := flakeodds(t, filepath.Join(p.dir, "tests"), nil, "bisect", "--good", "start", "--recipe", recipe, "--", "pytest", "-x", "-q", ".")
	found.wantCode(0).says("came in with `"+culprit[:7], "it does not have the test that the recipe runs first")
	p.checkNothingIsLeft()
}
