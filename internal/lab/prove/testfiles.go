package prove

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/flakeodds/flakeodds/internal/runner"
)

var (
	// testFileName matches the name of a file that declares tests.
	testFileName = regexp.MustCompile(`^(?:test_.*\.py|tests?\.\w+)$|[._-](?:test|spec)s?\.\w+(?:\.snap)?$|Tests?\.\w+$|\.bats$`)
	// helperName matches the name of a folder or a file that only tests use.
	helperName = regexp.MustCompile(`(?i)^(?:(?:.*[_.-])?(?:test|spec)s?|test[_-]?(?:data|utils?|helpers?|support|fixtures|setup)(?:\.\w+)?|` +
		`__(?:tests|mocks|snapshots|fixtures)__|fixtures|conftest\.py|setupTests\.\w+|(?:jest|vitest)\.setup\.\w+)$`)
)

// testFiles picks the files of a change that go onto the base with a new test.
type testFiles struct {
	// own are the files that declare the test, and project is the folder of its project or its Go package.
	own     []string
	project string
	// changed lists all the paths of the change. Before and after read a file of the base and of the work tree.
	changed       []string
	before, after func(file string) string
}

// needed returns the test's own files, and the other changed files that only tests use and that it may need.
//
// A file too few could make the test fail on the base for no fault of the code, so in doubt a helper is taken.
// But another test is left out, since it may use the fix's new names and so spoil the build.
func (f testFiles) needed() []string {
	needed := slices.Clone(f.own)
	for i := 0; i < len(needed); i++ {
		for _, file := range f.changed {
			if !slices.Contains(needed, file) && f.isTestOnly(file) && f.needs(needed[i], file) {
				needed = append(needed, file)
			}
		}
	}
	return needed
}

// isTestOnly reports whether a path shows that its file is no part of the code under test.
func (f testFiles) isTestOnly(file string) bool {
	// The whole project may lie in a folder with such a name.
	names := strings.Split(strings.TrimPrefix(file, f.project+"/"), "/")
	name := path.Base(file)
	if path.Ext(name) == ".go" {
		return strings.HasSuffix(name, "_test.go") || slices.ContainsFunc(names[:len(names)-1], helperName.MatchString)
	}
	return testFileName.MatchString(name) || slices.ContainsFunc(names, helperName.MatchString)
}

// needs reports whether a file that is copied may need another.
func (f testFiles) needs(user, file string) bool {
	if strings.HasSuffix(file, "_test.go") {
		return path.Dir(file) == path.Dir(user) && f.goNeeds(user, file)
	}

	name := path.Base(file)
	isMentioned := mentions(f.after(user), strings.TrimSuffix(name, path.Ext(name)))
	switch {
	case path.Ext(name) == ".snap":
		return strings.HasPrefix(name, path.Base(user))
	case testFileName.MatchString(name) && !helperName.MatchString(name):
		return isMentioned
	case path.Ext(name) == ".go":
		return strings.Contains(f.after(user), "/"+path.Base(path.Dir(file))+`"`)
	default:
		return isMentioned || slices.Contains(runner.FoldersAbove(user), ownerOf(file))
	}
}

// ownerOf returns the folder whose tests a helper serves, which is the one above its outermost folder of tests.
func ownerOf(helper string) string {
	names := strings.Split(helper, "/")
	outermost := slices.IndexFunc(names, helperName.MatchString)
	return path.Clean(strings.Join(names[:max(0, outermost)], "/"))
}

// goNeeds reports whether a Go file uses a declaration that the change alters in another of its package, or takes out of it.
func (f testFiles) goNeeds(user, file string) bool {
	before := goDeclarations(f.before(file))
	after := goDeclarations(f.after(file))
	for _, declarations := range []map[string]string{before, after} {
		for name := range declarations {
			runsAnyway := name == "TestMain" || name == "init"
			if before[name] != after[name] && (runsAnyway || mentions(f.after(user), name)) {
				return true
			}
		}
	}
	return false
}

// goDeclarations returns the text of each name that a Go file declares at its top level.
func goDeclarations(text string) map[string]string {
	declared := map[string]string{}
	positions := token.NewFileSet()
	file, err := parser.ParseFile(positions, "", text, parser.SkipObjectResolution)
	if err != nil {
		return declared // A file that is missing or does not parse declares nothing.
	}

	add := func(name *ast.Ident, node ast.Node) {
		if name.Name != "_" {
			declared[name.Name] += text[positions.Position(node.Pos()).Offset:positions.Position(node.End()).Offset]
		}
	}
	ast.Inspect(file, func(node ast.Node) bool {
		switch n := node.(type) {
		case *ast.FuncDecl:
			add(n.Name, n)
		case *ast.TypeSpec:
			add(n.Name, n)
		case *ast.ValueSpec:
			for _, name := range n.Names {
				add(name, n)
			}
		default:
			return true
		}
		return false
	})
	return declared
}

// mentions reports whether a text holds a word.
func mentions(text, word string) bool { return timesMentioned(text, word) > 0 }

func timesMentioned(text, word string) int {
	return len(regexp.MustCompile(`(?:^|\W)`+regexp.QuoteMeta(word)+`(?:\W|$)`).FindAllStringIndex(text, -1))
}
