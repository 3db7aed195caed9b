package runner

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/mattn/go-shellwords"
)

var suiteFiles = map[string]string{
	"api/pyproject.toml": "", "api/.venv/bin/python": "", "api/src/shop.py": "", "api/slow/a.py": "",
	"api/tests/test_cart.py": "", "api/tests/unit/test_tax.py": "",
	"queue/queue_test.go": "",
	"web/package.json": `{"scripts": {
		"test": "npm run lint && cross-env TZ=UTC npm run unit", "lint": "eslint .", "prebuilt": "npm run build", "built": "mocha", "prechecked": "tsc --noEmit", "checked": "mocha",
		"loop": "npm run loop",
		"unit": "nyc --reporter=lcov mocha --throw-deprecation test/*.test.js", "jest": "jest --ci", "old": "cd lib && mocha",
		"cra": "react-scripts test", "esm": "node --experimental-vm-modules node_modules/jest/bin/jest.js --coverage"}}`,
	"web/x.js": "", "web/test/a.test.js": "", "web/test/b.test.js": "", "web/test/setup.js": "",
}

func TestASuiteCommandIsTakenApart(t *testing.T) {
	tree := Tree{Files: slices.Sorted(maps.Keys(suiteFiles)), Read: func(file string) string { return suiteFiles[file] }}
	exists := func(name string) bool {
		return slices.ContainsFunc(tree.Files, func(file string) bool { return slices.Contains(FoldersFrom(file), name) })
	}
	dirs := map[string]string{"pytest": "api", "gotestsum": "queue"}

	// Each answer is "variables and program | paths | filter", or "" for a command that must run as it is.
	for _, c := range []struct{ runner, folder, line, want string }{
		{"pytest", "api", "pytest tests/", "pytest | tests/ | "},
		{"pytest", "api", "/opt/venv/bin/python -m pytest -q tests", "/opt/venv/bin/python -m pytest -q | tests | "},
		{"pytest", "api", "/top/api/.venv/bin/python -m pytest /top/api/tests", "./.venv/bin/python -m pytest | tests | "},
		{"pytest", "api", "env A=1 pytest -x -n4 -k 'not slow' --junitxml out.xml --cov=src tests", "A=1 pytest | tests | -k not slow"},
		{"pytest", "api", "uv run --with pytest pytest -vv --plugins-own 3 --a-switch tests", "uv run --with pytest pytest -vv --plugins-own 3 --a-switch | tests | "},
		{"pytest", "api", "pytest -m slow --ignore slow tests/test_cart.py::test_a", "pytest -m slow | tests/test_cart.py::test_a | --ignore slow"},
		{"pytest", ".", "env PYTHONPATH=api/src api/.venv/bin/python -m pytest -c api/pyproject.toml api/tests",
			"PYTHONPATH=./src PYTHONPATH=.. ./.venv/bin/python -m pytest -c ./pyproject.toml | tests | "},
		{"pytest", "api/tests", "pytest", "pytest | tests | "},
		{"pytest", "api/tests", "pytest unit/test_*.py", "pytest | tests/unit/test_*.py | "},
		{"pytest", "api", "make test", ""},
		{"pytest", "api", "docker run app pytest", ""},
		{"pytest", ".", "uv run --directory api pytest", ""},
		{"pytest", "api", "tox", ""},

		{"gotestsum", "queue", "go test -race -count 5 -run TestA -json -coverprofile=c.out ./...", "go test -race | ./... | -run TestA"},
		{"gotestsum", ".", "gotestsum --junitfile a.xml -- --tags db -short ./queue", "go test -tags db -short | . | "},
		{"gotestsum", "queue", "go test . -own 3 -offline", "go test -own 3 -offline | . | "},
		{"gotestsum", "queue", "go run ./suite", ""},

		{"jest", "web", "npx jest --config x.js -t adds --reporters a b --coverage test", "npx jest --config x.js | test | -t adds"},
		{"jest", "web", "jest test", "jest | test | "},
		{"jest", "web/test", "npx jest --config=../x.js cart", "npx jest --config=./x.js | cart | "},
		{"jest", "web", "yarn jest --watchAll false", "jest --ci |  | "},
		{"jest", "web", "npm run esm -- -i", "node --experimental-vm-modules node_modules/jest/bin/jest.js -i |  | "},
		{"jest", "web", "npm run cra", "react-scripts test --watchAll=false |  | "},
		{"jest", "web", "npm test", ""},
		{"vitest", "web", "npx vitest run --coverage.provider v8 --reporter=junit --retry 2 test", "npx vitest run | test | "},
		{"mocha", ".", "npx mocha -r web/test/setup.js -R dot 'web/test/**/*.js'", "npx mocha -r ./test/setup.js | test/**/*.js | "},
		{"mocha", "web/test", "npm test", "TZ=UTC mocha --throw-deprecation | test/a.test.js test/b.test.js | "},
		{"mocha", "web", "npm run loop", ""},
		{"mocha", "web", "npm run built", ""},
		{"mocha", "web", "npm run checked", "mocha |  | "},
		{"mocha", "web", "npm run old", ""},
		{"mocha", ".", "npm --prefix web test", ""},
		{"node-test", "web", "node --import tsx --test --test-reporter junit test", "node --import tsx --test | test | "},
		{"node-test", "web", "node x.js", ""},
	} {
		args, err := shellwords.Parse(c.line)
		if err != nil {
			t.Fatal(err)
		}
		dir, ok := dirs[c.runner]
		if !ok {
			dir = "web"
		}

		got := ""
		typed := TypedCommand{Args: args, Tree: tree, Folder: c.folder, Tops: []string{"/top"}, Exists: exists}
		if s, ok := LauncherOf(c.runner).ReadSuite(typed, dir); ok {
			got = strings.Join(slices.Concat(s.Env, s.Program), " ") + " | " + strings.Join(s.Paths, " ") + " | " + strings.Join(s.Filter, " ")
		}
		if got != c.want {
			t.Errorf("%s in %s\n got %q\nwant %q", c.line, c.folder, got, c.want)
		}
	}
}

func TestAScriptThatHasRunNeedsNoBuild(t *testing.T) {
	const manifest = `{"scripts": {"build": "tsc", "slow": "npm run build && TZ=UTC mocha --check-leaks"}}`
	tree := Tree{Files: []string{"package.json"}, Read: func(string) string { return manifest }}
	typed := TypedCommand{Args: []string{"npm", "run", "slow"}, Tree: tree, Folder: ".", Exists: func(string) bool { return false }, IsBuilt: true}
	s, _ := LauncherOf("mocha").ReadSuite(typed, ".")
	if got := strings.Join(slices.Concat(s.Env, s.Program), " "); got != "TZ=UTC mocha --check-leaks" {
		t.Errorf("got %q", got)
	}
}
