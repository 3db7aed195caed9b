// Package sites puts calls to package delay into Go source, and says at which of them a delay is likeliest to matter.
//
// Every call is added on a line that is already there, so that failures keep their line numbers. The package goes by
// syntax alone, and needs no types. A call that it mistakes for a mutex's or an atomic's only gets a needless site.
package sites

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"strings"

	"github.com/flakeodds/flakeodds/internal/lab/gotool"
	"github.com/flakeodds/flakeodds/internal/lab/recipe"
)

// prefix starts every name that is added to the user's code. Package delay is imported under this name.
const prefix = "_flakeodds"

// A Table numbers the sites of one build.
type Table struct {
	// DelayPackage is the import path that package delay has in the build.
	DelayPackage string
	Packages     Packages

	entries []entry
	ids     map[recipe.Site]int
}

// An entry is a site, with what is known of it from the source.
type entry struct {
	recipe.Site
	operation operation
	// isDeferred says that the operation runs as its function returns.
	isDeferred bool
	// moment is shared by the sites of a file between which nothing runs. It is NoPos for a site that has no such neighbour.
	moment token.Pos
}

// Sites returns all the sites. The index of each is the number that its calls pass.
func (t *Table) Sites() []recipe.Site {
	all := make([]recipe.Site, len(t.entries))
	for id, e := range t.entries {
		all[id] = e.Site
	}
	return all
}

// add returns a site's number. Operations that share a line and a point share a site.
func (t *Table) add(e entry) int {
	if id, ok := t.ids[e.Site]; ok {
		t.entries[id].operation = min(t.entries[id].operation, e.operation)
		t.entries[id].moment = token.NoPos
		return id
	}

	if t.ids == nil {
		t.ids = map[recipe.Site]int{}
	}
	t.ids[e.Site] = len(t.entries)
	t.entries = append(t.entries, e)
	return t.ids[e.Site]
}

// A File is one source file, with what must be known of its surroundings.
type File struct {
	// Path starts at the top of the checkout, and has forward slashes.
	Path   string
	Source []byte
	// Test is the function that starts the test, if the file is in that test's package.
	Test string
	// Own holds the names that the file's package declares.
	Own Names
}

// Packages tell of the packages that a file may import. One that is not known has no name, and declares none.
type Packages interface {
	NameOf(importPath string) string
	NamesIn(importPath string) Names
}

// Splice adds a file's sites to the table, and returns its source with their calls. It returns nil if the file has none.
func (t *Table) Splice(file File) ([]byte, error) {
	positions := token.NewFileSet()
	syntax, err := parser.ParseFile(positions, file.Path, file.Source, 0)
	if err != nil {
		return nil, err
	}

	s := &splicer{File: file, table: t, lines: positions.File(syntax.Pos())}
	s.Editor = gotool.NewEditor(file.Source, s.lines)
	s.imports = importsOf(syntax, t.Packages.NameOf)
	ast.Inspect(syntax, s.visit)
	if !s.callsDelay {
		return nil, nil
	}
	s.Insert(syntax.Name.End(), fmt.Sprintf("; import %s %q", prefix, t.DelayPackage))
	return s.Result(), nil
}

// A splicer adds the calls to one file.
type splicer struct {
	File
	*gotool.Editor
	table *Table
	lines *token.File
	// imports maps the names under which the file imports packages to their paths.
	imports    map[string]string
	callsDelay bool
}

// visit sees a statement before its parts, so a call at the start of a body comes before that of the body's first statement.
func (s *splicer) visit(node ast.Node) bool {
	switch n := node.(type) {
	case *ast.FuncDecl:
		if isTestFile(s.Path) && n.Name.Name == s.Test && n.Recv == nil && n.Body != nil {
			s.Insert(n.Body.Lbrace+1, prefix+".Start(); ")
			s.callsDelay = true
		}
	case *ast.BlockStmt:
		s.spliceList(n.List)
	case *ast.CaseClause:
		s.spliceList(n.Body)
	case *ast.CommClause:
		s.atStart(n.Colon, n.Body, s.entry(n, recipe.PointAfter, selectCase))
		s.spliceList(n.Body)
	case *ast.CallExpr:
		s.spliceLateCall(n)
	}
	return true
}

// entry describes a site on a node's first line. A //line directive does not change which line that is.
func (s *splicer) entry(n ast.Node, point recipe.Point, op operation) entry {
	line := s.lines.PositionFor(n.Pos(), false).Line
	return entry{Site: recipe.Site{File: s.Path, Line: line, Point: point}, operation: op}
}

// number adds a site to the table, for a call that is about to be inserted.
func (s *splicer) number(e entry) int {
	s.callsDelay = true
	return s.table.add(e)
}

// at returns the call that sleeps at a site.
func (s *splicer) at(e entry, moment token.Pos) string {
	e.moment = moment
	return fmt.Sprintf("%s.At(%d)", prefix, s.number(e))
}

// atStart puts a site first in a body, which follows the brace or the colon at opening.
func (s *splicer) atStart(opening token.Pos, body []ast.Stmt, e entry) {
	moment := opening
	if len(body) > 0 {
		moment = body[0].Pos()
	}
	s.Insert(opening+1, " "+s.at(e, moment)+";")
}

func isTestFile(path string) bool { return strings.HasSuffix(path, "_test.go") }
