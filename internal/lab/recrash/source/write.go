package source

import (
	"errors"
	"fmt"
	"go/format"
	"slices"

	"github.com/flakeodds/flakeodds/internal/lab/gotool"
	"github.com/flakeodds/flakeodds/internal/lab/recrash/watch"
)

// A Home is the package that a test is written for.
type Home struct {
	*gotool.Package
	// External says that the test goes into the package's external test package.
	External bool
}

// Path returns the import path, with "_test" after it for an external test package.
func (h Home) Path() string { return h.ImportPath + h.suffix() }

func (h Home) suffix() string {
	if h.External {
		return "_test"
	}
	return ""
}

// A Request describes one test to write.
type Request struct {
	Frame *watch.Frame
	Home  Home
	// Name is the name of the test function.
	Name string
	// Panic is the panic's message and place, for the test's comment.
	Panic string
	// Capacity says to give slices their spare capacity, which is seldom worth the clutter.
	Capacity bool
}

// A Test is a Go file with one test function.
type Test struct {
	Source []byte
	// Gaps lists what could not be rebuilt, each as "place: why".
	Gaps []string
}

// A writer holds the state of one test while it is written.
type writer struct {
	Request
	index *Index

	// taken holds the names that the test has used so far.
	taken map[string]bool
	// imports maps an import path to the name that the test uses for it.
	imports map[string]string
	// nameable caches the results of canName.
	nameable map[watch.TypeID]bool
	// standIns holds the names of the types that the test declares for itself.
	standIns map[watch.TypeID]string
	// objects has an entry for each of the frame's Objects.
	objects []object
	// depth counts the objects that are being written inside each other.
	depth  int
	setter setter

	// The test's body has these three parts in this order, and then the call.
	typeDeclarations []string
	allocations      []string
	statements       []string

	gaps []string
}

// Write returns the test, or an error that says why there can be none in that home.
func (x *Index) Write(r Request) (test Test, err error) {
	defer func() {
		// A capture is a file from elsewhere, whose indexes may point at nothing.
		if fault := recover(); fault != nil {
			err = fmt.Errorf("its capture is damaged (%v); capture the panic again", fault)
		}
	}()

	fn, ok := x.scope(r.Frame.Package).functions[r.Frame.Function]
	if !ok || len(fn.params) != len(r.Frame.Args) {
		return Test{}, errors.New("the function has changed or gone; check out the code that panicked, with the same build tags")
	}

	w := &writer{
		Request:  r,
		index:    x,
		taken:    map[string]bool{"t": true},
		imports:  map[string]string{},
		nameable: map[watch.TypeID]bool{},
		standIns: map[watch.TypeID]string{},
		objects:  countReferences(r.Frame),
	}
	call, err := w.call(fn)
	if err != nil {
		return Test{}, err
	}

	text, err := format.Source([]byte(w.file(fn, call)))
	if err != nil {
		return Test{}, fmt.Errorf("its arguments have no form in Go source: %w", err)
	}
	return Test{Source: text, Gaps: w.gaps}, nil
}

func (w *writer) addStatement(statement string) { w.statements = append(w.statements, statement) }

// addVariable declares a variable for an expression, and returns its name, which is based on the hint.
func (w *writer) addVariable(hint, text string) string {
	name := w.freshName(hint)
	w.addStatement(name + " := " + text)
	return name
}

// addGap notes that a value was not rebuilt.
func (w *writer) addGap(where, why string) {
	if gap := where + ": " + why; !slices.Contains(w.gaps, gap) {
		w.gaps = append(w.gaps, gap)
	}
}

// addTypeGap notes that a value was not rebuilt because of its type.
func (w *writer) addTypeGap(where string, id watch.TypeID) {
	w.addGap(where, "the test cannot name the type "+w.describe(id))
}
