package recrash

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/lab/gotool"
	"github.com/flakeodds/flakeodds/internal/lab/recrash/splice"
	"github.com/flakeodds/flakeodds/internal/output/words"
	"github.com/flakeodds/flakeodds/internal/runner"
	"github.com/flakeodds/flakeodds/internal/sys/gostack"
)

// A Selection says which functions to watch. The zero value selects none.
type Selection struct {
	// All selects the functions of the user's modules.
	All bool
	// Stacks selects the functions on these stacks, also in dependencies.
	Stacks []gostack.Panic
	// TestArgs are the arguments of `go test` that run the test which panicked, if that test is known.
	TestArgs []string
}

// SelectFromFile selects the panics in a file, such as a job's log. The path "-" stands for stdin.
func SelectFromFile(path string, stdin io.Reader) (Selection, error) {
	var text []byte
	var err error
	if path == "-" {
		text, err = io.ReadAll(stdin)
	} else {
		text, err = os.ReadFile(path)
	}
	if err != nil {
		return Selection{}, fmt.Errorf("%w; give --stack a file with the panic's output", err)
	}
	return selectFromText(string(text), path)
}

// SelectFromHistory selects the panics that the history has recorded for the test with a given name.
func SelectFromHistory(history *analyzer.Analysis, name string) (Selection, error) {
	id, err := history.Find(name)
	if err != nil {
		return Selection{}, err
	}
	recorded := history.Explain(id)

	var text strings.Builder
	for _, p := range recorded.Panics {
		text.WriteString(p.Stack + "\n")
	}
	if len(recorded.Panics) == 0 && len(recorded.Failures) > 0 {
		// The failure may be a fatal error, which deserves its own explanation.
		text.WriteString(recorded.Failures[0].Example.Stack)
	}

	s, err := selectFromText(text.String(), "the history of "+id.String())
	if err != nil {
		return Selection{}, err
	}
	s.TestArgs = runner.GoTestArguments(runner.Test{Class: id.Class, Name: id.Name})
	return s, nil
}

// selectFromText selects the panics in a text. An error calls that text by its description.
func selectFromText(text, description string) (Selection, error) {
	all := gostack.Parse(text)
	if len(all) == 0 {
		return Selection{}, fmt.Errorf("%s has no Go panic with its stack; "+
			"give --stack the text from `panic:` to the last frame, or watch every function with --all", description)
	}

	var s Selection
	for _, p := range all {
		if !p.Fatal {
			s.Stacks = append(s.Stacks, p)
		}
	}
	if len(s.Stacks) == 0 {
		messages := all[0].Messages
		return Selection{}, fmt.Errorf("%q ends a program without unwinding it, so no arguments can be kept; "+
			"try `go test -race`, or `flakeodds run`", messages[len(messages)-1])
	}
	return s, nil
}

func (s Selection) isEmpty() bool { return !s.All && len(s.Stacks) == 0 }

// isRecovered reports whether the selected panic is one that the program recovers from, since a handler printed it.
func (s Selection) isRecovered() bool { return len(s.Stacks) > 0 && s.Stacks[0].Logged }

// warnIfRecovered tells the user when the options would let the selected panic pass without a capture.
func (j *Job) warnIfRecovered(s Selection) {
	if s.isRecovered() && !j.options.Recovered {
		j.tellf("warning: a handler printed this stack, so the program recovers from the panic; add --recovered")
	}
}

// spliceOptions says which functions of a package are selected.
// The import path is that of the package, or of its external tests.
func (s Selection) spliceOptions(p *gotool.Package, importPath string) splice.Options {
	options := splice.Options{Package: importPath, All: s.All && p.Own()}
	if p.Standard {
		return options
	}

	for _, stack := range s.Stacks {
		for _, f := range stack.Frames {
			// A stack calls a program's main package "main", whatever its import path.
			if pkg, name := f.Split(); pkg == importPath || (pkg == "main" && p.Name == "main") {
				options.Names = append(options.Names, name)
			}
		}
	}
	return options
}

var errNothingWatched = errors.New("there is no function to watch")

// nothingWatched returns errNothingWatched with a remedy that suits the selection.
func (s Selection) nothingWatched() error {
	if s.All {
		return fmt.Errorf("%w in these packages; give those of your module, such as ./... after --", errNothingWatched)
	}

	var names []string
	for _, f := range gostack.Origin(s.Stacks[0].Frames) {
		names = append(names, f.Function)
	}
	return fmt.Errorf("%w: the stack has %s. Give the packages that use them after --. "+
		"Tests, function literals and the standard library cannot be watched", errNothingWatched, words.List(names, "and", 3))
}
