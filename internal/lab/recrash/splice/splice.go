package splice

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"strings"

	"github.com/flakeodds/flakeodds/internal/lab/gotool"
	"github.com/flakeodds/flakeodds/internal/lab/recrash/watch"
)

// Prefix starts every name that is added to the user's code. Package watch is imported under this name.
const Prefix = "_recrash"

// returnedFlag is the name of a watched function's watch.Flag.
const returnedFlag = Prefix + "Returned"

// Options say what to watch in a file, and how.
type Options struct {
	// Package is the import path of the file's package.
	Package string
	// WatchPackage is the import path that package watch has in this build.
	WatchPackage string
	// Copy says how arguments are kept.
	Copy watch.Copy
	// Names lists functions to watch, as Name spells them.
	Names []string
	// All says to watch the other functions too, except for accessors.
	All bool
}

// File returns the source with the wanted functions watched, and the names of those functions.
func File(filename string, source []byte, options Options) (changed []byte, watched []string, err error) {
	positions := token.NewFileSet()
	syntax, err := parser.ParseFile(positions, filename, source, parser.ParseComments|parser.SkipObjectResolution)
	if err != nil {
		return nil, nil, err
	}

	r := &rewriter{Options: options, Editor: gotool.NewEditor(source, positions.File(syntax.Pos()))}
	for _, decl := range syntax.Decls {
		if fn, ok := decl.(*ast.FuncDecl); ok && canWatch(filename, fn) && options.wants(fn) {
			r.addEntry(fn)
			r.flagReturns(fn)
			watched = append(watched, Name(fn))
		}
	}
	r.Insert(syntax.Name.End(), fmt.Sprintf("; import %s %q", Prefix, options.WatchPackage))
	return append(r.Result(), r.helpers.String()...), watched, nil
}

// A rewriter collects the changes to one file.
type rewriter struct {
	Options
	*gotool.Editor
	// helpers holds the functions that go after the file's last line.
	helpers strings.Builder
}
