package runner

import (
	"strconv"
	"strings"
	"testing"
)

func TestOnlyACommandThatEndsWithItsRunnerIsWhole(t *testing.T) {
	for _, c := range []struct {
		command, script, other string
		want                   bool
	}{
		{command: "env TZ=UTC go test ./...", want: true},
		{command: "gotestsum -- -race ./...", want: true},
		{command: "uv run pytest", want: true},
		{command: "bundle exec rspec", want: true},
		{command: "gotestsum --max-fails=1"},
		{command: "node run-tests.js"},
		{command: "make test"},
		{command: "go test -bench . ./..."},
		{command: "go test -fuzz=FuzzA"},
		{command: "go test -benchmem", want: true},
		{command: "go tool gotestsum -- ./...", want: true},
		{command: "tox"},
		{command: "./mvnw verify"},
		{command: "npm test", script: "eslint . && tsc && jest", want: true},
		{command: "npm test", script: "npm run other", other: "other", want: true},
		{command: "npm test", script: "jest && eslint ."},
		{command: "npm test", script: "jest; cd docs && jest"},
		{command: "npm test", script: "mocha build && mocha test"},
		{command: "npm test", script: "npm run other && jest", other: "other"},
		{command: "npm test", script: "jest", other: "posttest"},
	} {
		manifest := `{"scripts": {"test": ` + strconv.Quote(c.script) + `, "` + c.other + `": "mocha"}}`
		tree := Tree{Files: []string{"package.json"}, Read: func(string) string { return manifest }}
		if got := EndsWithRunner(tree, "", strings.Fields(c.command)); got != c.want {
			t.Errorf("%+v gave %v", c, got)
		}
	}
}

func TestACachedPassIsNoTrial(t *testing.T) {
	results, _ := ReadGoSuite("=== RUN   TestA\n--- PASS: TestA (0.00s)\nPASS\nok  \texample.com/q\t(cached)\n")
	if len(results) != 1 || results[0].Status != StatusSkipped {
		t.Errorf("got %+v", results)
	}
}

func TestAWarningThatPytestRaisesLateIsAnotherFailure(t *testing.T) {
	const warning = "PytestUnraisableExceptionWarning: Exception ignored in: <function>"
	if OtherFailure("pytest."+warning) == "" || OtherFailure("  test_a.py:3: "+warning) != "" {
		t.Error("want only the warning that was raised, and not the one that was listed")
	}
}

func TestGotestsumKeepsItsOwnFileOfEvents(t *testing.T) {
	for _, request := range []Request{
		{Args: []string{"gotestsum", "--jsonfile", "own.json"}},
		{Args: []string{"gotestsum", "--jsonfile=own.json"}, Env: []string{"GOTESTSUM_JSONFILE=other.json"}},
		{Args: []string{"gotestsum"}, Env: []string{"GOTESTSUM_JSONFILE=own.json"}},
	} {
		request.IsSuite = true
		asked := Ask(request)
		if asked.OwnGoEvents != "own.json" || strings.HasSuffix(asked.getenv("GOTESTSUM_JSONFILE"), GoEventsFile) {
			t.Errorf("%v gave %q and %v", request.Args, asked.OwnGoEvents, asked.Env)
		}
	}
}

func TestABatsRunWithTooFewResultsIsAnotherFailure(t *testing.T) {
	const warning = "# bats warning: Executed 3 instead of expected 4 tests"
	if got := OtherFailure("ok 3 last\n" + warning + "\n"); got != warning {
		t.Errorf("got %q", got)
	}
}
