package sites

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path"
	"strconv"
	"strings"
)

// Names are what must be known of a package's declarations, in place of their types.
type Names struct {
	// Generics holds the generic functions, and Channels the variables, parameters and fields that are declared as channels.
	Generics, Channels map[string]bool
}

// NamesIn returns the names that some sources of one package declare. A source that does not parse gives what it can.
func NamesIn(sources [][]byte) Names {
	names := Names{Generics: map[string]bool{}, Channels: map[string]bool{}}
	for _, source := range sources {
		syntax, _ := parser.ParseFile(token.NewFileSet(), "", source, parser.SkipObjectResolution)
		ast.Inspect(syntax, names.add)
	}
	return names
}

func (names Names) add(node ast.Node) bool {
	switch n := node.(type) {
	case *ast.FuncDecl:
		if n.Type.TypeParams != nil {
			names.Generics[n.Name.Name] = true
		}
	case *ast.Field:
		names.addChannels(n.Names, n.Type)
	case *ast.ValueSpec:
		names.addChannels(n.Names, n.Type)
		if len(n.Values) > 0 {
			names.addChannels(n.Names[:1], madeType(n.Values[0]))
		}
	case *ast.AssignStmt:
		if name, ok := n.Lhs[0].(*ast.Ident); ok {
			names.addChannels([]*ast.Ident{name}, madeType(n.Rhs[0]))
		}
	}
	return true
}

func (names Names) addChannels(declared []*ast.Ident, itsType ast.Expr) {
	if _, isChannel := itsType.(*ast.ChanType); isChannel {
		for _, name := range declared {
			names.Channels[name.Name] = true
		}
	}
}

// madeType returns the type that a call of make is given, or nil for any other expression.
func madeType(e ast.Expr) ast.Expr {
	if call, ok := e.(*ast.CallExpr); ok && identifier(call.Fun) == "make" && len(call.Args) > 0 {
		return call.Args[0]
	}
	return nil
}

// dotImport starts the key under which a package that is imported with a dot is kept. Its path follows.
const dotImport = "."

// importsOf maps the names under which a file imports packages to their paths.
func importsOf(syntax *ast.File, packageName func(importPath string) string) map[string]string {
	imports := map[string]string{}
	for _, spec := range syntax.Imports {
		importPath, _ := strconv.Unquote(spec.Path.Value) // The parser has checked the quotes.
		switch {
		case spec.Name != nil && spec.Name.Name == dotImport:
			imports[dotImport+importPath] = importPath
		case spec.Name != nil:
			imports[spec.Name.Name] = importPath
		case packageName(importPath) != "":
			imports[packageName(importPath)] = importPath
		default:
			imports[path.Base(importPath)] = importPath
		}
	}
	return imports
}

// packageOf returns the path of the package from which a selector takes a name, or "" if it selects a field or a method.
func (s *splicer) packageOf(selector *ast.SelectorExpr) string {
	// The parser gives an object to every name that the file declares, and so to one that hides an import.
	if name, ok := selector.X.(*ast.Ident); ok && name.Obj == nil {
		return s.imports[name.Name]
	}
	return ""
}

func (s *splicer) isDotImportedGeneric(name string) bool {
	for key, importPath := range s.imports {
		if strings.HasPrefix(key, dotImport) && s.table.Packages.NamesIn(importPath).Generics[name] {
			return true
		}
	}
	return false
}

func isBuiltin(name string) bool {
	_, ok := types.Universe.Lookup(name).(*types.Builtin)
	return ok
}

// identifier returns the expression's name if it is an identifier, and else "".
func identifier(e ast.Expr) string {
	if name, ok := ast.Unparen(e).(*ast.Ident); ok {
		return name.Name
	}
	return ""
}
