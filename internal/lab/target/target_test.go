package target

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/lab/trials"
	"github.com/flakeodds/flakeodds/internal/output/words"
	"github.com/flakeodds/flakeodds/internal/runner"
)

// monorepo has a project of each runner whose launcher lists its tests, and two Go modules.
var monorepo = map[string]string{
	"go/queue/go.mod":               "\uFEFFmodule example.com/queue // the queue\r\n",
	"go/queue/queue_test.go":        "package queue\r\nfunc TestFlush(t *testing.T) {}\r\nfunc TestFlushAll(t *testing.T) {}\r\n",
	"go/queue/testdata/old_test.go": "func TestFlushAll(t *testing.T) {}",
	"go/log/go.mod":                 `module "example.com/log/v2"`,
	"go/log/file/file_test.go":      "func TestFlush(t *testing.T) {}",

	"api/pyproject.toml":     "",
	"api/tests/base.py":      "class Shared:\n    def test_inherited(self): pass\n",
	"api/tests/test_cart.py": "class TestCart(Shared):\n    async def test_adds(self): pass\n",
	"api/tests/setup.py":     "def make_cart(): pass\n",
	"job/tests/test_cart.py": "def test_runs(): pass\n",

	"package.json":                    `{"devDependencies": {"jest": "30"}}`,
	"packages/a/package.json":         `{}`,
	"packages/a/cart.test.js":         "describe('Cart', () => { it('adds', () => {}); it.each([1])('rounds %d', () => {}); });",
	"packages/b/vitest.config.ts":     "",
	"packages/b/src/pay.spec.ts":      "test(\"pays in full\", () => {});",
	"packages/c/package.json":         `{"scripts": {"test": "mocha test"}}`,
	"packages/c/test/ship.js":         "it(`ships`, () => {});",
	"packages/c/test/native.test.mjs": "import test from 'node:test';\ntest('is native', () => {});",
	"packages/c/test/page.spec.js":    "import { test } from '@playwright/test';\ntest('ships', () => {});",
}

func treeOf(files map[string]string) runner.Tree {
	return runner.Tree{Files: slices.Sorted(maps.Keys(files)), Read: func(file string) string { return files[file] }}
}

func known(dialect, class, name, scope string) *analyzer.Test {
	return &analyzer.Test{TestID: analyzer.TestID{Class: class, Name: name, Scope: scope}, Dialect: dialect}
}

func TestLocate(t *testing.T) {
	for _, c := range []struct {
		query Query
		want  string
	}{
		{Query{Text: " TestFlushAll "}, "go-junit-report: queue_test.go in go/queue"},
		{Query{Text: "file.TestFlush/a b"}, "go-junit-report: file_test.go in go/log/file"},
		{Query{Known: known("gotestsum", "example.com/log/v2/file", "TestFlush", "")}, "gotestsum: file_test.go in go/log/file"},
		{Query{Text: "test_adds"}, "pytest: tests/test_cart.py in api"},
		{Query{Text: "./api/tests/test_cart.py::TestCart::test_adds[a [b]]"}, "pytest: tests/test_cart.py in api"},
		{Query{Known: known("pytest", "tests.test_cart", "test_runs", "")}, "pytest: tests/test_cart.py in job"},
		{Query{Known: known("pytest", "api.tests.test_cart.TestCart", "test_inherited", "")}, "pytest: api/tests/test_cart.py in ."},
		{Query{Text: "Cart adds"}, "jest: packages/a/cart.test.js in ."},
		{Query{Known: known("jest", "Cart rounds 1", "Cart rounds 1", "")}, "jest: packages/a/cart.test.js in ."},
		{Query{Known: known("vitest", "src/pay.spec.ts", "pays in full", "")}, "vitest: src/pay.spec.ts in packages/b"},
		{Query{Known: known("mocha", "ships", "ships", "test/ship.js #2")}, "mocha: test/ship.js in packages/c"},
		{Query{Text: "src/pay.spec.ts > pays"}, "vitest: src/pay.spec.ts in packages/b"},
		{Query{Text: "is native"}, "node-test: test/native.test.mjs in packages/c"},

		// The history answers to a part of a name, but the checkout has a test of just that name.
		{Query{Text: "test_adds", Known: known("pytest", "tests.test_cart", "test_adds_twice", "")}, "pytest: tests/test_cart.py in api"},
		{Query{Text: "FlushA", Known: known("gotestsum", "example.com/queue", "TestFlushAll", "")}, "gotestsum: queue_test.go in go/queue"},
	} {
		candidates, err := Locate(treeOf(monorepo), c.query)
		if err != nil {
			t.Errorf("%+v: %v", c.query, err)
			continue
		}
		first := candidates.likeliest()[0]
		if got := fmt.Sprintf("%s: %s in %s", first.runner, first.places[0].File, first.dir); got != c.want {
			t.Errorf("%q, %v gives %s, want %s", c.query.Text, c.query.Known, got, c.want)
		}
	}
}

// goCommand returns the lines that build and run a test of the Go modules, which need no listing.
func goCommand(t *testing.T, q Query) (string, error) {
	t.Helper()
	files := maps.Clone(monorepo)
	maps.DeleteFunc(files, func(file, _ string) bool { return !strings.HasPrefix(file, "go/") })
	candidates, err := Locate(treeOf(files), q)
	if err != nil {
		return "", err
	}
	in := &Checkout{scratch: "/scratch"}
	found, err := candidates.Resolve(t.Context(), in)
	if err != nil {
		return "", err
	}
	var method trials.Method
	found.Describe(&method, in, runner.ReachTest)
	return in.shown(words.Shell(found.launch(in, runner.ReachTest).Build)) + "; " + words.Shell(method.Command), nil
}

func TestTheUsersCommandReplacesTheProgram(t *testing.T) {
	const usual = " -test.paniconexit0 -test.timeout=10m "
	const filter = "-test.count=1 '-test.run=^TestFlushAll$'"
	for lines, want := range map[string]string{
		"":                        "go test -c -o queue.test; queue.test" + usual + filter,
		"uv run pytest\nnpm test": "go test -c -o queue.test; queue.test" + usual + filter,
		"./all.sh\nTZ=UTC go test -race -tags 'a b' -short -timeout 1m ./... -args -db=x": "go test -c -o queue.test -race -tags 'a b'; " +
			"TZ=UTC queue.test" + usual + "-test.short -test.timeout=1m -db=x " + filter,
		"pytest\n./all.sh --quick": "; ./all.sh --quick -count=1 -run '^TestFlushAll$' .",
	} {
		commands := strings.FieldsFunc(lines, func(char rune) bool { return char == '\n' })
		got, err := goCommand(t, Query{Text: "TestFlushAll", Commands: commands})
		if got != want || err != nil {
			t.Errorf("%q gives\n%s, %v, want\n%s", lines, got, err, want)
		}
	}
}

func TestWhatCannotBeResolvedIsRefused(t *testing.T) {
	build := known("gotestsum", "", "TestMain", "example.com/queue")
	build.Kind = analyzer.KindBuild
	for want, query := range map[string]Query{
		"fits 2 tests":                {Text: "TestFlush"},
		"found no test named `TestX`": {Text: "TestX"},
		"no test named `-exec=rm::":   {Known: known("gotestsum", "-exec=rm", "TestFlush", "")},
		"is a build failure":          {Known: build},
		"must be one program":         {Text: "TestFlushAll", Commands: []string{"make && go test"}},
		"with every quote closed":     {Text: "TestFlushAll", Commands: []string{"go test -tags 'a"}},
	} {
		_, err := goCommand(t, query)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v gives %v, want %q", query, err, want)
		}
		if strings.Contains(want, "no test named") != errors.Is(err, ErrNotFound) {
			t.Errorf("%+v gives %v, which is the wrong kind of error", query, err)
		}
	}
}

func TestTheUsersFolderDecidesBetweenNamesakes(t *testing.T) {
	got, err := goCommand(t, Query{Text: "TestFlush", Folder: "go/log"})
	if !strings.HasPrefix(got, "go test -c -o file.test") || err != nil {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestASearchIsDueEachTimeThatTheTrialsDouble(t *testing.T) {
	for _, c := range []struct {
		alone              analyzer.Tally
		searchedAt, budget int
		want               bool
	}{
		{alone: analyzer.Tally{Passed: 19}, budget: 100},
		{alone: analyzer.Tally{Passed: 20}, budget: 100, want: true},
		{alone: analyzer.Tally{Passed: 20, Failed: 1}, budget: 100},
		{alone: analyzer.Tally{Passed: 39}, searchedAt: 20, budget: 100},
		{alone: analyzer.Tally{Passed: 40}, searchedAt: 20, budget: 100, want: true},
		{alone: analyzer.Tally{Passed: 5}, budget: 5, want: true},
		{alone: analyzer.Tally{Passed: 5}, searchedAt: 5, budget: 5},
	} {
		w := Widener{searchedAt: c.searchedAt}
		if got := w.IsDue(c.alone, c.budget); got != c.want {
			t.Errorf("%+v gives %v", c, got)
		}
	}
}

func TestEachSideRunsWithItsOwnScript(t *testing.T) {
	head := &Checkout{Root: t.TempDir()}
	if err := os.WriteFile(filepath.Join(head.Root, "package.json"), []byte(`{"scripts": {"test": "TZ=UTC mocha"}}`), 0o644); err != nil {
		t.Fatal(err)
	}

	base := treeOf(map[string]string{"package.json": `{"scripts": {"test": "mocha"}}`})
	found := Target{runner: "mocha", tree: base, place: runner.Place{Dir: ".", File: "a.js"}}
	if got := found.launch(head, runner.ReachFile).Env; !slices.Equal(got, []string{"TZ=UTC"}) {
		t.Errorf("the head runs with %q", got)
	}
}

func TestTheNameThatAnErrorOffersLeadsToOneTest(t *testing.T) {
	var namesakes []Target
	for _, file := range []string{"test/a.js", "test/b.js"} {
		namesakes = append(namesakes, Target{runner: "mocha", place: runner.Place{Dir: "web", File: file, Titles: []string{"Cart", "adds"}}})
	}

	for _, want := range namesakes {
		got := Candidates{query: Query{Text: want.fullName()}}.closest(namesakes)
		if len(got) != 1 || got[0].file() != want.file() {
			t.Errorf("%s leads to %+v", want.fullName(), got)
		}
	}
}

func TestATestThatTheRunnerLeavesOutIsNotCalledMisspelt(t *testing.T) {
	candidates, err := Locate(treeOf(monorepo), Query{Text: "test_runs"})
	if err != nil {
		t.Fatal(err)
	}
	err = candidates.notListed()
	if !errors.Is(err, ErrNotFound) || !strings.Contains(err.Error(), "that pytest lists for `job/tests/test_cart.py`") {
		t.Errorf("got %v", err)
	}
}

func TestOnlyCasesThatAreNumberedAreCounted(t *testing.T) {
	var listed []trials.TestResult
	for name := range strings.FieldsSeq("test_pays[eu-order0] test_pays[eu-order1] test_pays_twice[order0] test_reads[utf8] test_reads[utf16]") {
		listed = append(listed, trials.TestResult{Test: *known("pytest", "tests", name, "")})
	}

	for name, want := range map[string]int{"test_pays[eu-order1]": 2, "test_reads[utf8]": 0} {
		match := numberedCase.FindStringSubmatch(name)
		if got := countNumbered(listed, "tests", match[1], match[2]); got != want {
			t.Errorf("%s is one of %d numbered cases, want %d", name, got, want)
		}
	}
}

func TestANamesakeOnRecordDoesNotHideTheTestInTheUsersFolder(t *testing.T) {
	onRecord := known("gotestsum", "example.com/queue", "TestFlush", "")
	for _, c := range []struct{ text, folder, want string }{
		{"TestFlush", "go/log", "file.test"},
		{"TestFlush", "go", "queue.test"},
		{onRecord.String(), "go/log", "queue.test"},
	} {
		got, err := goCommand(t, Query{Text: c.text, Known: onRecord, Folder: c.folder})
		if !strings.Contains(got, c.want) || err != nil {
			t.Errorf("%+v gives %s, %v", c, got, err)
		}
	}
}

func TestANamesakeDoesNotStandInForATestThatDoesNotLoad(t *testing.T) {
	tree := treeOf(map[string]string{
		"go.mod":          "module example.com/queue",
		"queue_test.go":   "func TestFlush(t *testing.T) {}",
		"api/test_api.py": "def TestFlush(): pass",
	})
	candidates, err := Locate(tree, Query{Text: "TestFlush", Folder: "api"})
	if err != nil {
		t.Fatal(err)
	}

	// The checkout is empty, so pytest can list nothing.
	if found, err := candidates.Resolve(t.Context(), &Checkout{Root: t.TempDir()}); err == nil {
		t.Errorf("got the test in %s", found.file())
	}
}
