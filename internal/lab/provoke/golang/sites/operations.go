package sites

import (
	"go/ast"
	"go/token"
	"slices"
	"strings"
)

// An operation is what a statement does that may bear on timing. A statement that does several counts as the first of them here.
type operation int

const (
	goroutine  operation = iota // It starts a goroutine, or sets up a callback that runs in one.
	selection                   // It is a select statement.
	selectCase                  // It is the case that a select statement has chosen.
	sleep                       // It calls time.Sleep.
	wake                        // It lets other goroutines go on: it sends, closes, signals or cancels.
	wait                        // It waits for another goroutine or a timer.
	timer                       // It sets a timer or a deadline.
	clock                       // It reads the clock.
	lock                        // It takes a lock.
	unlock                      // It gives a lock up.
	atomic                      // It reads or writes an atomic value.
	connect                     // It opens or serves a connection.
	stop                        // It stops or closes something.

	// These get only a site before them, and only in test files.
	otherCall
	otherStatement

	none
)

func (op operation) isConcurrent() bool { return op < otherCall }

// byFunction holds the standard library's functions, apart from those of sync/atomic.
var byFunction = operationsByName(map[operation]string{
	goroutine: "time.AfterFunc context.AfterFunc",
	sleep:     "time.Sleep",
	timer:     "time.After time.NewTimer time.NewTicker time.Tick context.WithTimeout context.WithDeadline",
	clock:     "time.Now time.Since time.Until",
	connect:   "net.Listen net.Dial net.DialTimeout net/http.Serve net/http.ListenAndServe",
})

// byMethod holds the methods of package sync, of timers and of connections, and those that others name after them.
var byMethod = operationsByName(map[operation]string{
	goroutine: "Go AfterFunc",
	timer:     "SetDeadline SetReadDeadline SetWriteDeadline",
	wake:      "Signal Broadcast Release",
	wait:      "Wait Acquire",
	lock:      "Lock RLock TryLock TryRLock",
	unlock:    "Unlock RUnlock",
	atomic:    "Load Store Swap CompareAndSwap LoadOrStore LoadAndDelete CompareAndDelete",
	connect:   "Accept Serve ListenAndServe Dial DialContext",
	stop:      "Stop Close Shutdown",
	// A test that only reports has already read what it checks.
	otherStatement: "Helper Log Logf Error Errorf Fatal Fatalf",
})

func operationsByName(lists map[operation]string) map[string]operation {
	byName := map[string]operation{}
	for op, list := range lists {
		for name := range strings.FieldsSeq(list) {
			byName[name] = op
		}
	}
	return byName
}

// operationOf returns what a statement itself does, without the statements in its body.
func (s *splicer) operationOf(statement ast.Stmt) operation {
	op := s.operationInHead(statement)
	if !op.isConcurrent() && !isTestFile(s.Path) {
		return none
	}
	return op
}

func (s *splicer) operationInHead(statement ast.Stmt) operation {
	switch n := statement.(type) {
	case *ast.GoStmt:
		return goroutine
	case *ast.SelectStmt:
		return selection
	case *ast.DeferStmt:
		return s.operationOfCall(n.Call, true)
	case *ast.RangeStmt:
		if s.isChannel(n.X) {
			return wait
		}
		return s.operationIn(n)
	case *ast.BlockStmt, *ast.BranchStmt, *ast.EmptyStmt, *ast.CaseClause, *ast.CommClause:
		return none
	default:
		return s.operationIn(n)
	}
}

// operationIn looks through a statement's expressions, and leaves out all bodies.
func (s *splicer) operationIn(statement ast.Stmt) operation {
	var whole ast.Expr
	if n, ok := statement.(*ast.ExprStmt); ok {
		whole = n.X
	}

	op := otherStatement
	ast.Inspect(statement, func(node ast.Node) bool {
		switch n := node.(type) {
		case *ast.SendStmt:
			op = min(op, wake)
		case *ast.UnaryExpr:
			if n.Op == token.ARROW {
				op = min(op, wait)
			}
		case *ast.CallExpr:
			op = min(op, s.operationOfCall(n, n == whole))
		}
		_, isBody := node.(*ast.BlockStmt)
		return !isBody
	})
	return op
}

// operationOfCall goes by the name that is called. IsStatement says that the call's result is not used.
func (s *splicer) operationOfCall(call *ast.CallExpr, isStatement bool) operation {
	selector, ok := ast.Unparen(call.Fun).(*ast.SelectorExpr)
	if !ok {
		return operationOfFunction(identifier(call.Fun))
	}

	name := selector.Sel.Name
	switch importPath := s.packageOf(selector); importPath {
	case "":
		return operationOfMethod(name, call.Args, isStatement)
	case "sync/atomic":
		return atomic
	default:
		if op, ok := byFunction[importPath+"."+name]; ok {
			return op
		}
		if strings.HasPrefix(importPath, "github.com/stretchr/testify/") {
			return otherStatement
		}
		return otherCall
	}
}

// operationOfFunction knows a context's cancel function only by its usual name.
func operationOfFunction(name string) operation {
	switch {
	case name == "close", strings.Contains(strings.ToLower(name), "cancel"):
		return wake
	case isBuiltin(name):
		return otherStatement
	default:
		return otherCall
	}
}

func operationOfMethod(name string, args []ast.Expr, isStatement bool) operation {
	if op, ok := byMethod[name]; ok {
		return op
	}

	// Many other types have methods of these names, so the form of the call must fit too.
	hasOne := len(args) == 1
	switch {
	case name == "Done" && isStatement:
		return wake
	case name == "Do" && isStatement && hasOne:
		return lock
	case name == "Reset" && hasOne:
		return timer
	case name == "Add" && hasOne && (isStatement || isNumber(args[0])):
		return atomic
	default:
		return operationOfFunction(name)
	}
}

func isNumber(e ast.Expr) bool {
	if signed, ok := e.(*ast.UnaryExpr); ok {
		e = signed.X
	}
	_, ok := e.(*ast.BasicLit)
	return ok
}

// isChannel reports whether the expression of a range clause seems to be a channel.
func (s *splicer) isChannel(e ast.Expr) bool {
	if call, ok := e.(*ast.CallExpr); ok {
		e = call.Fun
	}
	name := identifier(e)
	if selector, ok := e.(*ast.SelectorExpr); ok {
		name = selector.Sel.Name
	}
	return s.Own.Channels[name] || slices.Contains([]string{"C", "Chan", "Tick"}, name)
}
