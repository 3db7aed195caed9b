package runner

import (
	"strings"
	"testing"
)

func TestSkipArgs(t *testing.T) {
	for _, c := range []struct {
		runner string
		tests  []Test
		want   string
	}{
		{"go", nil, ""},
		{"go", []Test{{Name: "TestB/a+b"}, {Name: "TestA"}, {Class: "other", Name: "TestA"}}, `-skip=^TestA$|^TestB$/^a\+b$`},
		{"pytest", []Test{{Class: "tests.test_a.TestCart.TestSums", Name: "test_b[x y]"}}, "--deselect=tests/test_a.py::TestCart::TestSums::test_b[x"},
		{"jest", []Test{{Class: " adds\tup", Name: " adds\tup"}}, `--testNamePattern=^(?!\x20?(?:adds\x09up)$)`},
		{"vitest", []Test{{Class: "a.test.ts", Name: "Cart > adds"}}, `--testNamePattern=^(?!\x20?(?:Cart\x20(?:>\x20)?adds)$)`},
		{"mocha", []Test{{Class: "Cart", Name: "addToCart"}}, `--grep=^(?!\x20?(?:Cart\x20(?:>\x20)?addToCart)$)`},
		{"mocha", []Test{{Class: "Cart", Name: "adds"}, {Class: "adds", Name: "Cart adds"}}, `--grep=^(?!\x20?(?:Cart\x20(?:>\x20)?adds)$)`},
	} {
		skipper, _ := SkipperOf(c.runner)
		if got := strings.Join(skipper.Args(c.tests), " "); got != c.want {
			t.Errorf("%s: got %s, want %s", c.runner, got, c.want)
		}
	}
}
