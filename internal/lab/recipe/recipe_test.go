package recipe

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/flakeodds/flakeodds/analyzer"
)

func readText(t *testing.T, text string) (Recipe, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "recipe.yml")
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return Read(path)
}

func everyPart() Recipe {
	return Recipe{
		Version: 1,
		Test:    Test{Name: "TestFlush", Class: "example.com/queue", File: "queue_test.go", Runner: "gotestsum"},
		Cause:   CauseTiming,
		Treatment: Treatment{
			Env:        map[string]string{"TZ": "Pacific/Kiritimati"},
			Gap:        2 * time.Second,
			Copies:     4,
			Pauses:     Pauses{For: 150 * time.Millisecond, Every: 5 * time.Millisecond},
			After:      []Test{{Name: "TestFill", Class: "example.com/queue", Titles: []string{"TestFill"}}},
			Shuffle:    7,
			RandomSeed: 3,
			Clock:      Clock{Crosses: Midnight, AfterReading: 2},
			Race:       true,
			Delays: []Delay{{
				Site:   Site{File: "queue.go", Line: 12, Point: PointLate, Thread: OtherThreads},
				By:     time.Millisecond,
				Times:  5,
				Source: "go q.flush()",
			}},
		},
		PassesAfter: []Test{{Name: "TestOpen"}},
		Failure:     Failure{Message: "queue_test.go:31: not flushed", File: "queue_test.go", Line: 31, Source: "t.Fail()", WasSeen: true},
		Commit:      "0123456789abcdef",
	}
}

// Users commit their recipes, so the lines of the frozen sample must never change.
func TestTheFrozenSampleOpensAsUsersSaveIt(t *testing.T) {
	frozen, err := os.ReadFile("testdata/v1.yml")
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{
		"as it is":        string(frozen),
		"CRLF and a mark": "\ufeff" + strings.ReplaceAll(string(frozen), "\n", "\r\n"),
		"trailing spaces": strings.ReplaceAll(string(frozen), "\n", "  \n"),
	} {
		got, err := readText(t, text)
		if diff := cmp.Diff(everyPart(), got); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", name, err, diff)
		}
	}
}

func TestWhatIsWrittenIsReadBack(t *testing.T) {
	want := everyPart()
	want.Failure.Message = `got: "a" # 'b'`
	path := filepath.Join(t.TempDir(), "new", "recipe.yml")
	if err := want.Write(path); err != nil {
		t.Fatal(err)
	}
	got, err := Read(path)
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Errorf("%v\n%s", err, diff)
	}
}

func TestMistakesAreNamed(t *testing.T) {
	const start = "version: 1\ntest: {name: TestFlush}\n"
	for text, want := range map[string]string{
		"":                                     "is no recipe",
		"<testsuite/>":                         "is no recipe",
		"version: 2\nnew: true":                "upgrade",
		"version: 1":                           "needs a `name`",
		start + "command: [rm]":                "there is no key `command`",
		start + "\tcopies: 2":                  "a tab for an indent",
		start + "gap: 25":                      "`25` is no length of time",
		start + "copies: 1000":                 "from 1 to 64",
		start + "commit: --output=x":           "id of a commit",
		start + "env: {NODE_OPTIONS: x}":       "may not set `NODE_OPTIONS=x`",
		start + "env: {LD_PRELOAD: x.so}":      "may not set",
		start + "env: {MODE: ./run}":           "may not set",
		start + "clock: {crosses: noon}":       "second or midnight",
		start + "pauses: {for: 1s}":            "`for` and `every`",
		start + "after: [{name: a, file: /x}]": "from the top of the repository",
		start + "delays: [{file: ../a.go, line: 1, by: 1ms}]": "from the top of the repository",
		start + "delays: [{file: a.go, line: 1, by: 1h}]":     "to 1m",
		start + strings.Repeat("#", maxFileBytes):             "larger than 1 MB",
	} {
		if _, err := readText(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.80q gave %v, want %q", text, err, want)
		}
	}
}

func TestALineIsFollowedThroughAChange(t *testing.T) {
	const before = "func a() {\nlock()\nwork()\n}\nfunc b() {\nlock()\nsend()\n}\n"
	for name, c := range map[string]struct {
		before, after string
		wantLine      int
		wantLost      Span
	}{
		"no change":          {before: before, after: before, wantLine: 6},
		"lines above":        {before: before, after: "// x\n// y\n" + before, wantLine: 8},
		"indented, and CRLF": {before: before, after: strings.ReplaceAll(before, "\n", "\r\n\t"), wantLine: 6},
		"changed all around": {before: before, after: "func a() {\nlock()\nwork()\n}\nfunc c() {\nx()\nlock()\ny()\n}\n", wantLine: 7},
		"old text unknown":   {after: "// x\n" + before, wantLine: 7},
		"rewritten": {
			before: before, after: strings.Replace(before, "lock()\nsend", "wait()\nrlock()\nsend", 1),
			wantLost: Span{File: "new.go", First: 6, Last: 7},
		},
		"deleted, with a twin elsewhere": {
			before: before, after: strings.Replace(before, "lock()\nsend", "send", 1),
			wantLost: Span{File: "new.go", First: 6, Last: 5},
		},
		"file deleted": {before: before, wantLost: Span{File: "new.go", First: 1}},
	} {
		r := Recipe{Treatment: Treatment{Delays: []Delay{{Site: Site{File: "a.go", Line: 6}, Source: "lock()"}}}}
		moved, lost := r.Moved(func(string) (string, string, string) { return c.before, "new.go", c.after })
		if c.wantLine > 0 && (len(moved.Delays) != 1 || moved.Delays[0].Site != Site{File: "new.go", Line: c.wantLine}) {
			t.Errorf("%s: got %+v, want line %d", name, moved.Delays, c.wantLine)
		}
		if c.wantLine == 0 && (len(lost) != 1 || lost[0].Rewritten != c.wantLost) {
			t.Errorf("%s: lost %+v, want %+v", name, lost, c.wantLost)
		}
	}
}

func TestFailuresAreComparedByPlaceAndElseByWords(t *testing.T) {
	describe := func(message, stack string) Failure {
		return FailureOf(analyzer.Failure{Message: message, Stack: stack}, "test/cart.js", func(string) string { return "" })
	}
	at12 := describe("AssertionError: expected 1 to equal 2", "at check (/ci/lib/x.js:3:1)\nat Context (/ci/test/cart.js:12:5)")
	rewritten := Failure{Message: "too few", Rewritten: Span{File: "test/cart.js", First: 10, Last: 14}}
	for name, c := range map[string]struct {
		sought, got Failure
		want        bool
	}{
		"same line":            {at12, describe("expected nothing", `File "C:\w\test\cart.js", line 12`), true},
		"same words, not line": {at12, describe("AssertionError: expected 1 to equal 2", "test/cart.js:20"), false},
		"no place, same words": {at12, describe("expected 3 to equal 4", ""), true},
		"no place, a timeout":  {at12, describe("Error: Timeout of 2000ms exceeded", ""), false},
		"in the new lines":     {rewritten, at12, true},
		"beyond the new lines": {rewritten, describe("other", "cart.js:15"), false},
	} {
		if got := c.sought.IsLike(c.got); got != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestARecipeIsPutIntoWords(t *testing.T) {
	test := Test{Name: "TestFlush"}
	delay := Delay{Site: Site{File: "cache.go", Line: 254}, By: time.Millisecond}
	for _, c := range []struct {
		treatment Treatment
		cause     Cause
		when      string
	}{
		{Treatment{}, CausePlain, "by itself"},
		{Treatment{Delays: []Delay{delay}}, CauseTiming, "when `cache.go:254` is delayed by 1 ms"},
		{Treatment{After: []Test{test}}, CauseRepeat, "when it runs 2 times in one process"},
		{Treatment{After: []Test{{Name: "TestFill"}}}, CauseOrder, "after `TestFill`"},
		{Treatment{Env: map[string]string{HashSeedVariable: "4"}}, CauseSeed, "with `PYTHONHASHSEED=4`"},
		{Treatment{Env: map[string]string{"TZ": "UTC"}}, CauseEnvironment, "with `TZ=UTC`"},
		{Treatment{Copies: 4}, CauseLoad, "when 4 copies of it run at once"},
	} {
		r := Recipe{Test: test, Treatment: c.treatment}
		if cause := c.treatment.Cause(test); cause != c.cause || r.When() != c.when {
			t.Errorf("got %s %q, want %s %q", cause, r.When(), c.cause, c.when)
		}
	}
}
