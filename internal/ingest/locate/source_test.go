package locate

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/flakeodds/flakeodds/analyzer"
)

var monorepo = map[string]string{
	"go.mod":                  "module example.com/shop/v2",
	"queue/a_test.go":         "package queue\nfunc TestFlushAll(t *testing.T) {}\nfunc TestSuite(t *testing.T) {}",
	"queue/b_test.go":         "package queue\nfunc TestFlush(t *testing.T) {}\nfunc (s *suite) TestDrain() {}",
	"queue/sub/a_test.go":     "package sub\nfunc TestFlush(t *testing.T) {}",
	"queue/os_linux_test.go":  "package queue\nfunc TestLock(t *testing.T) {}",
	"queue/os_darwin_test.go": "package queue\nfunc TestLock(t *testing.T) {}",
	"e2e/cart_test.go":        `Describe("Cart", func() { It("adds an item", func() {}) })`,

	"a/src/test/java/com/acme/CartTest.java":  "/* A licence. */\npackage com.acme;\nclass CartTest { void adds() {} void both() {} }",
	"b/src/test/java/com/acme/CartTest.java":  "package com.acme;\nclass CartTest { void addsTwo() {} void both() {} }",
	"c/src/test/java/org/other/CartTest.java": "package org.other;\nclass CartTest { void adds() {} }",
	"k/src/test/kotlin/TaxTest.kt":            "package com.acme.tax\nclass TaxTest",
	"net/Shop.Tests/PriceTests.cs":            "\ufeffnamespace Shop.Tests;\nclass PriceTests {}",

	"py/tests/test_cart.py":  "class TestCart(Base):\n  class TestInner: pass\ndef test_total(): pass",
	"other/tests.py":         "def test_gone(): pass",
	"spec/cart_spec.rb":      "describe Cart do\n it 'adds' do",
	"crate/Cargo.toml":       "[package]\nname = \"cart\"",
	"crate/src/lib.rs":       "",
	"crate/src/total.rs":     "mod tests {\n    #[test]\n    fn rounds() {}\n}",
	"web/src/index.test.js":  "describe('Cart', () => { it('works', f); it.each([1])('rounds price %i', f); it('is shared', f) })",
	"api/src/index.test.js":  "describe(\"Server\", () => { it(`works`, f); it('isn\\'t slow', f) })",
	"api/src/second.test.ts": "describe('Cart', () => { it('is shared', f) })",
}

func sourcesWithout(folder string) *Sources {
	return NewSources(slices.Collect(maps.Keys(monorepo)), func(file string) (string, bool) {
		return monorepo[file], !strings.HasPrefix(file, folder+"/")
	})
}

func testOf(dialect, class, name, file string) *analyzer.Test {
	return &analyzer.Test{TestID: analyzer.TestID{Class: class, Name: name}, Dialect: dialect, File: file}
}

func TestFileOf(t *testing.T) {
	const queue = "example.com/shop/v2/queue"
	sources := sourcesWithout("nothing")
	for _, c := range []struct{ dialect, class, name, file, want string }{
		{"gotestsum", queue, "TestFlush", "", "queue/b_test.go"},
		{"gotestsum", queue, "TestFlush/when_empty/twice", "", "queue/b_test.go"},
		{"gotestsum", queue, "TestSuite/TestDrain", "", "queue/b_test.go"},
		{"gotestsum", queue, "TestLock", "", ""},
		{"gotestsum", "example.com/other/queue", "TestFlush", "", ""},
		{"ginkgo", "Shop Suite", "[It] Cart adds an item [slow]", "", "e2e/cart_test.go"},
		{"surefire", "com.acme.CartTest", "adds(int)[1]", "", "a/src/test/java/com/acme/CartTest.java"},
		{"surefire", "com.acme.CartTest", "both", "", ""},
		{"surefire", "CartTest", "addsTwo", "", "b/src/test/java/com/acme/CartTest.java"},
		{"gradle", "org.other.CartTest$Empty", "has no items", "", "c/src/test/java/org/other/CartTest.java"},
		{"gradle", "com.acme.tax.TaxTest", "rounds up()", "", "k/src/test/kotlin/TaxTest.kt"},
		{"gradle", "com.library.TaxTest", "rounds up()", "", ""},
		{"", "Shop.Tests.PriceTests+Rounding", "Rounds(x: 1)", "", "net/Shop.Tests/PriceTests.cs"},
		{"pytest", "tests.test_cart", "test_total[1.5]", "", "py/tests/test_cart.py"},
		{"pytest", "tests.test_cart.TestCart.TestInner", "test_inherited", "", "py/tests/test_cart.py"},
		{"pytest", "tests.test_deleted", "test_gone", "", ""},
		{"rspec", "spec.cart_spec", "Cart adds", "./spec/cart_spec.rb", "spec/cart_spec.rb"},
		{"rspec", "spec.cart_spec", "Cart adds", "", "spec/cart_spec.rb"},
		{"nextest", "cart", "total::tests::rounds", "", "crate/src/total.rs"},
		{"jest", "Cart works", "Cart works", "", "web/src/index.test.js"},
		{"jest", "Cart rounds price 2", "Cart rounds price 2", "", "web/src/index.test.js"},
		{"jest", "Cart is shared", "Cart is shared", "", ""},
		{"jest", "Computed works", "Computed works", "", ""},
		{"mocha", "isn't slow", "Server isn't slow", "", "api/src/index.test.js"},
		{"mocha", "Server", "works", `D:\a\shop\shop\api\src\index.test.js`, "api/src/index.test.js"},
		{"vitest", "src/index.test.js", "Server > works", "", "api/src/index.test.js"},
		{"vitest", "src/second.test.ts", "Deleted > works", "", ""},
		{"", "", "secret", "../../etc/passwd", ""},
	} {
		if got := sources.FileOf(testOf(c.dialect, c.class, c.name, c.file)); got != c.want {
			t.Errorf("%s %s is in %q, want %q", c.class, c.name, got, c.want)
		}
	}
}

func TestASparseCheckoutTakesNoNamesakeForTheTest(t *testing.T) {
	sources := sourcesWithout("api")
	if got := sources.FileOf(testOf("jest", "Cart is shared", "Cart is shared", "")); got != "" {
		t.Errorf("the test is in %s, although another file may have it too", got)
	}
	if got := sources.FileOf(testOf("gotestsum", "example.com/shop/v2/queue", "TestFlush", "")); got != "queue/b_test.go" {
		t.Errorf("a test whose package is at hand is in %q", got)
	}
}
