package splice

import (
	"go/ast"
	"go/token"
	"slices"
	"strings"
)

const setFlag = returnedFlag + " = 1"

// flagReturns sets the flag wherever the function can no longer panic. A flag that
// is set too early loses a capture, while a missing one costs only time.
func (r *rewriter) flagReturns(fn *ast.FuncDecl) {
	if len(ownNodes[*ast.DeferStmt](fn.Body)) > 0 {
		// The function's own deferred calls may panic after any return.
		return
	}

	var results string
	for _, statement := range finalReturns(fn.Body) {
		if riskOf(statement) == noPanic {
			r.Insert(statement.Pos(), "{ "+setFlag+"; ")
			r.Insert(statement.End(), " }")
			continue
		}

		// The returned expressions may panic, so they are evaluated into variables first.
		if results == "" {
			results = r.resultVariables(fn)
		}
		keywordEnd := statement.Pos() + token.Pos(len("return"))
		r.Replace(statement.Pos(), keywordEnd, "{ "+results+" = ")
		r.Insert(statement.End(), "; "+setFlag+"; return "+results+" }")
	}

	if fn.Type.Results.NumFields() == 0 && !terminates(fn.Body) {
		r.Insert(fn.Body.Rbrace, "; "+setFlag+" ")
	}
}

// finalReturns returns the return statements after which nothing more runs. It leaves out
// those in a loop over a call's result, which may be an iterator that goes on after the return.
func finalReturns(body *ast.BlockStmt) []*ast.ReturnStmt {
	loops := ownNodes[*ast.RangeStmt](body)
	return slices.DeleteFunc(ownNodes[*ast.ReturnStmt](body), func(statement *ast.ReturnStmt) bool {
		return slices.ContainsFunc(loops, func(loop *ast.RangeStmt) bool {
			_, overCall := loop.X.(*ast.CallExpr)
			return overCall && loop.Pos() < statement.Pos() && statement.Pos() < loop.End()
		})
	})
}

// resultVariables provides a variable for each result, and returns their names with commas between.
func (r *rewriter) resultVariables(fn *ast.FuncDecl) string {
	list := fn.Type.Results
	if !list.Opening.IsValid() {
		r.Insert(list.Pos(), "(")
		r.Insert(list.End(), ")")
	}

	var names []string
	for i, result := range r.nameFields(list, "Result") {
		name := generatedName("Result", i)
		if !result.generated {
			// The body may shadow the user's name, so a second variable of the same type is declared.
			r.InsertFirst(fn.Body.Lbrace+1, name+" := "+result.name+"; ")
		}
		names = append(names, name)
	}
	return strings.Join(names, ", ")
}

// terminates reports whether `go vet` might call the code after a statement unreachable.
func terminates(s ast.Stmt) bool {
	switch s := s.(type) {
	case *ast.ReturnStmt, *ast.BranchStmt:
		return true
	case *ast.ExprStmt:
		call, ok := s.X.(*ast.CallExpr)
		return ok && calledName(call) == "panic"
	case *ast.BlockStmt:
		return lastTerminates(s.List)
	case *ast.CaseClause:
		return lastTerminates(s.Body)
	case *ast.CommClause:
		return lastTerminates(s.Body)
	case *ast.LabeledStmt:
		return terminates(s.Stmt)
	case *ast.IfStmt:
		return s.Else != nil && terminates(s.Body) && terminates(s.Else)
	case *ast.ForStmt:
		return s.Cond == nil
	case *ast.SwitchStmt:
		return allTerminate(s.Body.List)
	case *ast.TypeSwitchStmt:
		return allTerminate(s.Body.List)
	case *ast.SelectStmt:
		return allTerminate(s.Body.List)
	}
	return false
}

func lastTerminates(statements []ast.Stmt) bool {
	return len(statements) > 0 && terminates(statements[len(statements)-1])
}

func allTerminate(clauses []ast.Stmt) bool {
	for _, clause := range clauses {
		if !terminates(clause) {
			return false
		}
	}
	return true
}
