package edits

import (
	"testing"

	"github.com/flakeodds/flakeodds/analyzer"
)

func TestFormerName(t *testing.T) {
	const body = "    cart = Cart()\n    cart.add(1)\n    assert cart.total == 1\n"
	edited := func(path, before, after string) File {
		return File{Path: path, Patch: Patch(before, after), Content: after}
	}
	for name, c := range map[string]struct {
		files []File
		want  string
	}{
		"renamed": {[]File{edited("test_a.py", "def test_old():\n"+body, "def test_new():\n"+body)}, "test_old"},
		"renamed and edited": {
			[]File{edited("test_a.py", "def test_old():\n"+body, "def test_new():\n"+body+"    cart.close()\n")}, "test_old",
		},
		"moved": {
			[]File{edited("test_a.py", "def test_old():\n"+body, ""), edited("test_b.py", "", "def test_new():\n"+body)}, "test_old",
		},
		"beside its model": {[]File{edited("test_a.py", "def test_old():\n"+body, "def test_old():\n"+body+"def test_new():\n"+body)}, ""},
		"in place of another": {
			[]File{edited("test_a.py", "def test_old():\n"+body, "def test_new():\n    assert Cart().total == 0\n")}, "",
		},
	} {
		if got := FormerName(analyzer.Test{TestID: analyzer.TestID{Name: "test_new"}}, c.files); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
