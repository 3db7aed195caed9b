package prove

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/flakeodds/flakeodds/internal/lab/worktree"
)

func TestWhichFilesGoWithANewTest(t *testing.T) {
	const goFile = "package queue\n"
	for name, c := range map[string]struct {
		own, project  string
		before, after map[string]string
		want          string
	}{
		"Go": {
			own: "queue/new_test.go", project: "queue",
			before: map[string]string{"queue/other_test.go": goFile + "func full() {}", "queue/old_test.go": goFile + "func moved() {}"},
			after: map[string]string{
				"queue/new_test.go":     goFile + `import "x/internal/testutil"` + "\nfunc TestNew() { helper(); full() }\nfunc moved() {}",
				"queue/helpers_test.go": goFile + "func helper() { deeper() }",
				"queue/deeper_test.go":  goFile + "var deeper = func() {}",
				"queue/old_test.go":     goFile,
				"queue/other_test.go":   goFile + "func full() {}\nfunc TestNewName() { NewName() }",
				"queue/queue.go":        goFile + "func NewName() {}",
				"queue/testdata/a.bin":  "", "other/testdata/b.bin": "", "other/a_test.go": goFile + "func helper() {}",
				"internal/testutil/fake.go": "package testutil",
			},
			want: "internal/testutil/fake.go queue/deeper_test.go queue/helpers_test.go queue/new_test.go queue/old_test.go queue/testdata/a.bin",
		},
		"a Go package below a folder of tests": {
			own: "test/queue/new_test.go", project: "test/queue",
			after: map[string]string{"test/queue/new_test.go": goFile + `import "x/test/queue"`, "test/queue/queue.go": goFile},
			want:  "test/queue/new_test.go",
		},
		"Python": {
			own: "tests/cart/test_new.py", project: ".",
			after: map[string]string{
				"tests/cart/test_new.py": "import cart\nfrom .test_shared import Case", "tests/cart/test_shared.py": "", "tests/test_other.py": "",
				"tests/cart/__init__.py": "", "tests/helpers.py": "", "conftest.py": "", "docs/conftest.py": "", "cart.py": "", "latest.py": "",
			},
			want: "conftest.py tests/cart/__init__.py tests/cart/test_new.py tests/cart/test_shared.py tests/helpers.py",
		},
		"JavaScript": {
			own: "src/cart.test.js", project: ".",
			after: map[string]string{
				"src/cart.test.js": "require('./cart')", "src/cart.js": "", "src/pay.test.js": "", "src/__mocks__/fs.js": "",
				"src/__snapshots__/cart.test.js.snap": "", "src/__snapshots__/pay.test.js.snap": "",
			},
			want: "src/__mocks__/fs.js src/__snapshots__/cart.test.js.snap src/cart.test.js",
		},
	} {
		files := testFiles{
			own:     []string{c.own},
			project: c.project,
			changed: slices.Sorted(maps.Keys(c.after)),
			before:  func(file string) string { return c.before[file] },
			after:   func(file string) string { return c.after[file] },
		}
		if got := strings.Join(slices.Sorted(slices.Values(files.needed())), " "); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, c.want)
		}
	}
}

func TestAFailureForAMissingNameIsFoundOut(t *testing.T) {
	const text = "cart.total(round=1); cart.items.size; from cart import Basket; import taxes; check(cart.LIMIT)"
	n := newTest{
		copied: []string{"test"},
		text:   text,
		added:  []string{"data/prices.json"},
		diff: newDiff([]worktree.Change{
			{Path: "test", After: text},
			{Path: "cart", Before: "items = []", After: "items = []; exports.LIMIT = 3"},
		}),
	}
	for failure, want := range map[string]string{
		"ImportError: cannot import name 'Basket' from 'cart'":          "Basket",
		"ModuleNotFoundError: No module named 'cart.taxes'":             "taxes",
		"AttributeError: 'Cart' object has no attribute 'total'":        "total",
		"TypeError: total() got an unexpected keyword argument 'round'": "round",
		"TypeError: (0 , _cart.total) is not a function":                "total",
		"Error: Cannot find module '../lib/taxes.js'":                   "taxes",
		"open ../data/prices.json: no such file or directory":           "data/prices.json",
		"Expected: 3\nReceived: undefined":                              "LIMIT",

		"AttributeError: 'NoneType' object has no attribute 'size'": "",
		"AttributeError: 'Cart' object has no attribute '_lock'":    "",
		"open /tmp/cart.lock: no such file or directory":            "",
		"assert 56 == 57": "",
	} {
		if got := n.missingName(failure); got != want {
			t.Errorf("%q: got %q, want %q", failure, got, want)
		}
	}
}
