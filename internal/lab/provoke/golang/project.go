package golang

import (
	"context"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/flakeodds/flakeodds/internal/lab/gotool"
	"github.com/flakeodds/flakeodds/internal/lab/provoke/golang/sites"
	"github.com/flakeodds/flakeodds/internal/lab/recipe"
	"github.com/flakeodds/flakeodds/internal/output/words"
)

// A project is the test's package, and all that its tests import.
type project struct {
	tool   *gotool.Tool
	tested *gotool.Package
	// tests are the top-level tests of that package, in the order in which Go runs them.
	tests []recipe.Test
	// own are the packages whose source is in the checkout, apart from vendored ones.
	own []ownPackage

	// These are keyed by import path. Names are read as they are needed.
	packages map[string]*gotool.Package
	names    map[string]sites.Names
}

// An ownPackage is a package of the user's.
type ownPackage struct {
	*gotool.Package
	// folder starts at the top of the checkout, and has forward slashes.
	folder string
}

// loadProject asks the go command for the packages, unless that has been done.
func (a *goAdapter) loadProject(ctx context.Context) (*project, error) {
	if a.project != nil {
		return a.project, nil
	}
	tool, err := a.tool(ctx)
	if err != nil {
		return nil, err
	}
	listed, err := tool.List(ctx, true, []string{"."})
	if err != nil {
		return nil, err
	}

	p := &project{tool: tool, packages: map[string]*gotool.Package{}, names: map[string]sites.Names{}}
	for _, each := range listed {
		p.packages[each.ImportPath] = each
		folder, isOwn := ownFolder(each, a.In.Roots())
		if !isOwn {
			continue
		}
		own := ownPackage{Package: each, folder: folder}
		p.own = append(p.own, own)
		if !each.DepOnly {
			p.tested = each
			p.tests = own.tests(a.Test.Class)
		}
	}
	if p.tested == nil {
		return nil, fmt.Errorf("`go list` finds no package of a module in %s of %s", words.Code(a.command.job.Dir), a.In.Name)
	}
	a.project = p
	return p, nil
}

// ownFolder returns a package's folder from the top of the checkout, if the package is the user's own.
func ownFolder(p *gotool.Package, roots []string) (folder string, isOwn bool) {
	isLocal := p.Module != nil && p.Module.Replace != nil && p.Module.Replace.Version == ""
	isVendored := isLocal && strings.Contains(filepath.ToSlash(p.Dir), "/vendor/"+p.ImportPath)
	if !p.Own() && (!isLocal || isVendored) {
		return "", false
	}

	// The go command may spell a folder with or without its links. One that cannot be resolved is "", and holds nothing.
	dir, _ := filepath.EvalSymlinks(p.Dir)
	for _, root := range roots {
		top, _ := filepath.EvalSymlinks(root)
		if relative, err := filepath.Rel(top, dir); err == nil && filepath.IsLocal(relative) {
			return filepath.ToSlash(relative), true
		}
	}
	return "", false
}

// NameOf returns the name of an imported package.
func (p *project) NameOf(importPath string) string {
	if imported, ok := p.packages[importPath]; ok {
		return imported.Name
	}
	return ""
}

// NamesIn returns the names that an imported package declares.
func (p *project) NamesIn(importPath string) sites.Names {
	imported, isListed := p.packages[importPath]
	if _, isRead := p.names[importPath]; isListed && !isRead {
		p.names[importPath] = sites.NamesIn(readAll(imported.Dir, sourcesOf(imported)))
	}
	return p.names[importPath]
}

// sourcesOf returns the files that a build of the tests may compile. The race detector and a script may bring tags of
// their own, so the files that tags leave out are among them.
func sourcesOf(p *gotool.Package) []string {
	names := slices.Concat(p.GoFiles, p.CgoFiles, p.IgnoredGoFiles, p.TestGoFiles, p.XTestGoFiles)
	if p.DepOnly {
		names = slices.DeleteFunc(names, func(name string) bool { return strings.HasSuffix(name, "_test.go") })
	}
	// A package that is compiled again for a test lists its test files twice.
	slices.Sort(names)
	return slices.Compact(names)
}

// readAll returns the content of each file. The build itself tells of one that cannot be read.
func readAll(dir string, names []string) [][]byte {
	sources := make([][]byte, len(names))
	for i, name := range names {
		sources[i], _ = os.ReadFile(filepath.Join(dir, name))
	}
	return sources
}

// splice returns the package's files that have sites, with their calls. Test is the function that starts the subject.
func (p ownPackage) splice(table *sites.Table, test string) []overlaid {
	names := sourcesOf(p.Package)
	sources := readAll(p.Dir, names)
	declared := sites.NamesIn(sources)

	var files []overlaid
	for i, name := range names {
		// A file that does not parse is either left out by its tags, or reported by the build.
		changed, err := table.Splice(sites.File{Path: path.Join(p.folder, name), Source: sources[i], Test: test, Own: declared})
		if err == nil && changed != nil {
			files = append(files, overlaid{path: filepath.Join(p.Dir, name), content: changed})
		}
	}
	return files
}

var testName = regexp.MustCompile(`^Test(?:$|\P{Ll})`)

// tests returns the package's top-level tests.
func (p ownPackage) tests(class string) []recipe.Test {
	var tests []recipe.Test
	names := slices.Concat(p.TestGoFiles, p.XTestGoFiles)
	for i, source := range readAll(p.Dir, names) {
		// The build itself tells of a file that does not parse.
		syntax, _ := parser.ParseFile(token.NewFileSet(), "", source, parser.SkipObjectResolution)
		for _, declaration := range syntax.Decls {
			f, ok := declaration.(*ast.FuncDecl)
			if ok && f.Recv == nil && testName.MatchString(f.Name.Name) && f.Name.Name != "TestMain" {
				tests = append(tests, recipe.Test{Name: f.Name.Name, Class: class, File: path.Join(p.folder, names[i])})
			}
		}
	}
	return tests
}
