package source

import (
	"go/parser"
	"go/token"
	"path/filepath"
	"slices"
	"strings"

	"github.com/flakeodds/flakeodds/internal/lab/gotool"
)

// An Index knows what packages declare. An external test package goes by its import path with "_test" after it.
type Index struct {
	packages map[string]*gotool.Package
	scopes   map[string]*scope
}

// NewIndex returns an index of the packages, which reads their files only when they are needed.
func NewIndex(packages []*gotool.Package) *Index {
	x := &Index{packages: map[string]*gotool.Package{}, scopes: map[string]*scope{}}
	for _, p := range packages {
		// An entry without these is for a package that the go command could not find.
		if p.Dir != "" && p.Name != "" {
			x.packages[p.ImportPath] = p
		}
	}
	return x
}

// Package returns the package of an import path, or nil if it is unknown.
// It also reports whether the path stands for that package's external tests.
func (x *Index) Package(path string) (p *gotool.Package, external bool) {
	if p, ok := x.packages[path]; ok {
		return p, false
	}
	return x.packages[strings.TrimSuffix(path, "_test")], true
}

// Declares reports whether a name is taken at the top level of a package.
func (x *Index) Declares(pkg, name string) bool {
	_, ok := x.scope(pkg).names[name]
	return ok
}

// scope returns what a package declares, which is nothing for an unknown package.
func (x *Index) scope(path string) *scope {
	if s, ok := x.scopes[path]; ok {
		return s
	}

	s := newScope()
	for _, file := range x.files(path) {
		// A file that does not parse is left to the compiler, which reports it better.
		syntax, err := parser.ParseFile(token.NewFileSet(), file, nil, parser.ParseComments|parser.SkipObjectResolution)
		if err == nil {
			s.addFile(syntax, strings.HasSuffix(file, "_test.go"))
		}
	}
	x.scopes[path] = s
	return s
}

// files returns the paths of a package's files. The user's own packages include their tests.
func (x *Index) files(path string) []string {
	p, external := x.Package(path)
	var names []string
	switch {
	case p == nil:
		return nil
	case external:
		names = p.XTestGoFiles
	case p.Own():
		names = slices.Concat(p.GoFiles, p.CgoFiles, p.TestGoFiles)
	default:
		names = slices.Concat(p.GoFiles, p.CgoFiles)
	}

	var files []string
	for _, name := range names {
		files = append(files, filepath.Join(p.Dir, name))
	}
	return files
}
