package sites

import (
	"go/ast"
	"go/token"

	"github.com/flakeodds/flakeodds/internal/lab/recipe"
)

// spliceList adds the sites before and after each statement of a block or a case.
func (s *splicer) spliceList(list []ast.Stmt) {
	for i, statement := range list {
		next := statement.End()
		if i+1 < len(list) {
			next = list[i+1].Pos()
		}

		start, inner := withoutLabels(statement)
		op := s.operationOf(inner)
		if deferred, ok := inner.(*ast.DeferStmt); ok {
			s.spliceDefer(deferred, op)
			continue
		}
		if op != none {
			s.Insert(start, s.at(s.entry(inner, recipe.PointBefore, op), start)+"; ")
		}
		if op.isConcurrent() {
			s.spliceAfter(inner, op, next)
		}
	}
}

// withoutLabels returns the statement that a label marks, and the place for a call that is to run before it.
// A label that break or continue may name has to stay next to its statement.
func withoutLabels(statement ast.Stmt) (start token.Pos, inner ast.Stmt) {
	labelled, ok := statement.(*ast.LabeledStmt)
	if !ok {
		return statement.Pos(), statement
	}
	switch labelled.Stmt.(type) {
	case *ast.ForStmt, *ast.RangeStmt, *ast.SelectStmt, *ast.SwitchStmt, *ast.TypeSwitchStmt:
		return labelled.Pos(), labelled.Stmt
	default:
		return withoutLabels(labelled.Stmt)
	}
}

// spliceDefer puts the sites around a deferred operation. Deferred calls run in reverse, so the site after it comes first.
func (s *splicer) spliceDefer(deferred *ast.DeferStmt, op operation) {
	if !op.isConcurrent() {
		return
	}
	deferAt := func(point recipe.Point) string {
		e := s.entry(deferred, point, op)
		e.isDeferred = true
		return "defer " + s.at(e, token.NoPos)
	}
	s.Insert(deferred.Pos(), deferAt(recipe.PointAfter)+"; ")
	s.Insert(deferred.End(), "; "+deferAt(recipe.PointBefore))
}

// spliceAfter adds the site after a statement's operation. For a condition, that is in each branch.
func (s *splicer) spliceAfter(statement ast.Stmt, op operation, next token.Pos) {
	after := s.entry(statement, recipe.PointAfter, op)
	switch n := statement.(type) {
	case *ast.GoStmt:
		s.spliceGo(n)
		s.Insert(n.End(), "; "+s.at(after, next))
	case *ast.ExprStmt:
		// A function may end in a panic, and would lack a return if anything followed that.
		if call, ok := ast.Unparen(n.X).(*ast.CallExpr); !ok || identifier(call.Fun) != "panic" {
			s.Insert(n.End(), "; "+s.at(after, next))
		}
	case *ast.AssignStmt, *ast.SendStmt, *ast.IncDecStmt, *ast.DeclStmt:
		s.Insert(n.End(), "; "+s.at(after, next))
	case *ast.ReturnStmt:
		s.Insert(n.Pos(), "defer "+s.at(after, token.NoPos)+"; ")
	case *ast.ForStmt:
		s.atStart(n.Body.Lbrace, n.Body.List, after)
	case *ast.RangeStmt:
		s.atStart(n.Body.Lbrace, n.Body.List, after)
	case *ast.IfStmt:
		s.spliceBranches(n, after)
	case *ast.SwitchStmt:
		s.spliceCases(n.Body, after)
	case *ast.TypeSwitchStmt:
		s.spliceCases(n.Body, after)
	}
}

func (s *splicer) spliceBranches(n *ast.IfStmt, after entry) {
	s.atStart(n.Body.Lbrace, n.Body.List, after)
	switch other := n.Else.(type) {
	case *ast.BlockStmt:
		s.atStart(other.Lbrace, other.List, after)
	case *ast.IfStmt:
		s.spliceBranches(other, after)
	default:
		s.Insert(n.End(), " else { "+s.at(after, token.NoPos)+" }")
	}
}

func (s *splicer) spliceCases(body *ast.BlockStmt, after entry) {
	for _, statement := range body.List {
		if clause, ok := statement.(*ast.CaseClause); ok {
			s.atStart(clause.Colon, clause.Body, after)
		}
	}
}
