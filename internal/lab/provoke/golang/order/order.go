// Package order is compiled into the user's tests, and runs those that a file names, in that order.
//
// The main function that `go test` generates has a list of all the tests. This package cuts it down to one entry, which
// it changes as each test starts, while -test.count goes through the list once for each step. So a test that calls
// t.Parallel still ends before the next one starts, a repeated test keeps its subtests' names, and TestMain works as ever.
//
// It is compiled under the user's own go directive, so it keeps to the language of Go 1.12.
package order

import (
	"encoding/json"
	"flag"
	"os"
	"testing"
	_ "unsafe" // The go:linkname directive needs it.
)

//go:linkname tests main.tests
var tests []testing.InternalTest

// A step is one run of a top-level test. Filter is its value of -test.run, which may select a subtest.
type step struct{ Name, Filter string }

func init() {
	const variable = "FLAKEODDS_GO_ORDER"
	path := os.Getenv(variable)
	if path == "" {
		return
	}
	// A test may start its own binary again, to run a helper that is no step.
	must(os.Unsetenv(variable))

	text, err := os.ReadFile(path)
	must(err)
	var steps []step
	must(json.Unmarshal(text, &steps))

	functions := map[string]func(*testing.T){}
	for _, test := range tests {
		functions[test.Name] = test.F
	}
	tests = make([]testing.InternalTest, 1)
	prepare(steps, 0, functions)
}

// prepare makes a step the one that runs next.
func prepare(steps []step, index int, functions map[string]func(*testing.T)) {
	name := steps[index].Name
	tests[0].Name = name
	tests[0].F = func(t *testing.T) {
		// With several values for -test.cpu, the steps are taken once for each.
		next := (index + 1) % len(steps)
		prepare(steps, next, functions)
		must(flag.Set("test.run", steps[next].Filter))

		if functions[name] == nil {
			t.Skip("flakeodds: this build has no such test")
		}
		functions[name](t)
	}
}

func must(err error) {
	if err != nil {
		panic("flakeodds: " + err.Error())
	}
}
