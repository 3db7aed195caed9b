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
