package splice

import (
	"fmt"
	"go/ast"
	"strings"

	"github.com/flakeodds/flakeodds/internal/lab/recrash/watch"
)

// inputs are the variables that a function is called with. The receiver has one variable or none.
type inputs struct {
	receiver, params, typeParams []variable
}

// addEntry starts a function by declaring its flag, and deferring the call that captures its arguments.
func (r *rewriter) addEntry(fn *ast.FuncDecl) {
	in := inputs{
		receiver:   r.nameFields(fn.Recv, "Receiver"),
		params:     r.nameFields(fn.Type.Params, "Param"),
		typeParams: r.nameFields(fn.Type.TypeParams, "Type"),
	}

	var deferred string
	if r.Copy == watch.Ref {
		deferred = r.addHelper(fn, in)
	} else {
		deferred = fmt.Sprintf("%s.Keep(%s).Leave(&%s)", Prefix, r.watchArguments(fn, in), returnedFlag)
	}
	r.Insert(fn.Body.Lbrace+1, fmt.Sprintf("var %s %s.Flag; defer %s; ", returnedFlag, Prefix, deferred))
}

// addHelper declares a function with the same parameters, and returns a call of
// it. Deferring that call keeps the arguments without allocating. A function
// literal would not do, since it would renumber the program's own literals in stacks.
func (r *rewriter) addHelper(fn *ast.FuncDecl, in inputs) string {
	declared := Prefix + "_" + fn.Name.Name
	called := declared
	if len(in.receiver) > 0 {
		declared = "(" + declare(in.receiver) + ") " + declared
		called = in.receiver[0].name + "." + called
	}
	if len(in.typeParams) > 0 {
		declared += "[" + declare(in.typeParams) + "]"
		called += "[" + strings.Join(namesOf(in.typeParams), ", ") + "]"
	}

	params := fmt.Sprintf("%s%s *%s.Flag", declare(in.params), returnedFlag, Prefix)
	panicking := fmt.Sprintf("*%s == 0 && %s.Panicking()", returnedFlag, Prefix)
	capture := fmt.Sprintf("%s.Left(%s)", Prefix, r.watchArguments(fn, in))
	fmt.Fprintf(&r.helpers, "\nfunc %s(%s) { if %s { %s } }\n", declared, params, panicking, capture)

	args := append(namesOf(in.params), "&"+returnedFlag)
	return called + "(" + strings.Join(args, ", ") + ")"
}

// watchArguments writes the arguments for watch.Left or watch.Keep.
func (r *rewriter) watchArguments(fn *ast.FuncDecl, in inputs) string {
	args := []string{fmt.Sprintf("%q, %q, %d", r.Package, Name(fn), len(in.typeParams))}
	for _, t := range in.typeParams {
		// An empty array carries the type, and takes no memory.
		args = append(args, "[0]*"+t.name+"{}")
	}
	args = append(args, namesOf(in.receiver)...)
	args = append(args, namesOf(in.params)...)
	return strings.Join(args, ", ")
}
