package sites

import (
	"flag"
	"go/parser"
	"go/token"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var update = flag.Bool("update", false, "rewrite the golden file")

// standard stands for the standard library, in which only slices.Sort matters here.
type standard struct{}

func (standard) NameOf(string) string { return "" }

func (standard) NamesIn(importPath string) Names {
	return Names{Generics: map[string]bool{"Sort": importPath == "slices"}}
}

// splice adds a file to a table, and checks that the result parses and has as many lines.
func splice(t *testing.T, table *Table, path, source string) string {
	t.Helper()
	table.DelayPackage = "example.com/delay"
	table.Packages = standard{}
	spliced, err := table.Splice(File{Path: path, Source: []byte(source), Test: "TestIt", Own: NamesIn([][]byte{[]byte(source)})})
	if err != nil {
		t.Fatal(err)
	}
	if spliced == nil {
		return ""
	}

	if _, err := parser.ParseFile(token.NewFileSet(), path, spliced, 0); err != nil {
		t.Fatalf("%v in\n%s", err, spliced)
	}
	if got, want := strings.Count(string(spliced), "\n"), strings.Count(source, "\n"); got != want {
		t.Fatalf("%d lines became %d", want, got)
	}
	return string(spliced)
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestEveryConstruct(t *testing.T) {
	const golden = "testdata/constructs.golden"
	got := splice(t, new(Table), "constructs.go", read(t, "testdata/constructs.txt"))
	if *update {
		if err := os.WriteFile(golden, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if diff := cmp.Diff(read(t, golden), got); diff != "" {
		t.Error(diff)
	}
}

func TestLineEndsAndAByteOrderMarkChangeNoSite(t *testing.T) {
	source := read(t, "testdata/constructs.txt")
	var clean, windows Table
	splice(t, &clean, "a_test.go", source)
	splice(t, &windows, "a_test.go", "\uFEFF"+strings.ReplaceAll(source, "\n", "\r\n"))
	if diff := cmp.Diff(clean.Sites(), windows.Sites()); diff != "" {
		t.Error(diff)
	}
}

func TestOnlyTestFilesHaveSitesAtOtherStatements(t *testing.T) {
	const source = "package a\n//line other.y:90\nfunc TestIt() { work() }\n"
	var table Table
	if got := splice(t, &table, "a.go", source); got != "" {
		t.Errorf("a.go became\n%s", got)
	}
	if got := splice(t, &table, "a_test.go", source); !strings.Contains(got, "{_flakeodds.Start();  _flakeodds.At(0); work() }") {
		t.Errorf("a_test.go became\n%s", got)
	}
	if got := table.Sites()[0].Place(); got != "a_test.go:3" {
		t.Errorf("the site is at %s", got)
	}
}
