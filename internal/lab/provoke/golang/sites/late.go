package sites

import (
	"fmt"
	"go/ast"
	"go/token"

	"github.com/flakeodds/flakeodds/internal/lab/recipe"
)

// spliceGo adds the site that makes a go statement's goroutine start late.
func (s *splicer) spliceGo(n *ast.GoStmt) {
	late := s.entry(n, recipe.PointLate, goroutine)
	if literal, ok := ast.Unparen(n.Call.Fun).(*ast.FuncLit); ok {
		s.atStart(literal.Body.Lbrace, literal.Body.List, late)
		return
	}
	if !s.isValue(n.Call.Fun) {
		return
	}

	// The arguments stay in the go statement, so that they are evaluated as before, and constants keep their types.
	const variable = prefix + "Function"
	s.Replace(n.Go, n.Go+token.Pos(len("go")), "{ "+variable+" :=")
	s.Insert(n.Call.Lparen, fmt.Sprintf("; %s.Goroutine(%d, &%s); go %[3]s", prefix, s.number(late), variable))
	s.Insert(n.End(), " }")
}

// isValue reports whether a function can be put into a variable. A built-in one cannot, nor a C function,
// nor a generic one whose types may follow from its arguments.
func (s *splicer) isValue(function ast.Expr) bool {
	switch f := ast.Unparen(function).(type) {
	case *ast.Ident:
		return !isBuiltin(f.Name) && !s.Own.Generics[f.Name] && !s.isDotImportedGeneric(f.Name)
	case *ast.SelectorExpr:
		importPath := s.packageOf(f)
		return importPath != "C" && !s.table.Packages.NamesIn(importPath).Generics[f.Sel.Name]
	case *ast.IndexExpr:
		return s.isValue(f.X)
	case *ast.IndexListExpr:
		return false
	default:
		return true
	}
}

// spliceLateCall adds the site that makes a timer fire late, or a callback start late, if the call sets one up.
func (s *splicer) spliceLateCall(call *ast.CallExpr) {
	selector, ok := call.Fun.(*ast.SelectorExpr)
	if !ok || len(call.Args) == 0 {
		return
	}
	last := call.Args[len(call.Args)-1]
	wrap := func(function string, op operation) {
		s.Insert(last.Pos(), fmt.Sprintf("%s.%s(%d, ", prefix, function, s.number(s.entry(call, recipe.PointLate, op))))
		s.Insert(last.End(), ")")
	}

	name := s.packageOf(selector) + "." + selector.Sel.Name
	// With one argument less, that argument is a call which gives them both.
	hasTwo := len(call.Args) == 2
	literal, isLiteral := last.(*ast.FuncLit)
	switch {
	case name == "time.After", name == "time.NewTimer", name == "context.WithTimeout" && hasTwo:
		wrap("Longer", timer)
	case isLiteral && (selector.Sel.Name == "Go" || selector.Sel.Name == "AfterFunc"):
		s.atStart(literal.Body.Lbrace, literal.Body.List, s.entry(call, recipe.PointLate, goroutine))
	case hasTwo && (name == "time.AfterFunc" || name == "context.AfterFunc"):
		wrap("Callback", goroutine)
	}
}
