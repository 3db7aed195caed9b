package source

import (
	"bytes"
	"container/list"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"math"
	"os"
	"reflect"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/flakeodds/flakeodds/internal/lab/gotool"
	"github.com/flakeodds/flakeodds/internal/lab/recrash/source/testdata/sample"
	"github.com/flakeodds/flakeodds/internal/lab/recrash/watch"
)

var update = flag.Bool("update", false, "rewrite the golden files")

var samplePath = reflect.TypeFor[sample.Node]().PkgPath()

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// sampleIndex indexes the sample package, and the standard packages whose values the tests use.
func sampleIndex(t *testing.T) *Index {
	t.Helper()
	tool, err := gotool.Open(t.Context(), append(os.Environ(), "GOFLAGS="), gotool.Args{})
	must(t, err)
	packages, err := tool.List(t.Context(), false, []string{samplePath, "container/list", "context", "fmt", "regexp"})
	must(t, err)
	return NewIndex(packages)
}

// capture describes a call of one of the sample's functions, as a watched program would.
func capture(function string, args ...any) *watch.Frame {
	return watch.Keep(samplePath, function, 0, args...).Snapshot()
}

// request asks for a test in the sample's external test package, which cannot name what is unexported.
func request(index *Index, frame *watch.Frame) Request {
	pkg, _ := index.Package(samplePath)
	return Request{Frame: frame, Home: Home{Package: pkg, External: true}, Name: "TestIt", Panic: "boom at sample.go:1"}
}

type example struct {
	name  string
	frame *watch.Frame
}

func callExamples() []example {
	return []example{
		{"a method", capture("(*Node).Walk", &sample.Node{Name: "root"}, 3)},
		{"a nil receiver", capture("(*Node).Walk", (*sample.Node)(nil), 0)},
		{"parameters whose names cannot be used", capture("Join", 1, &sample.HTTPServer{}, []string{"a"})},
		{"no variadic arguments", capture("Join", 1, (*sample.HTTPServer)(nil), []string(nil))},
		{"a type argument", watch.Keep(samplePath, "First", 1, [0]*sample.Celsius{}, []sample.Celsius{}).Snapshot()},
	}
}

func valueExamples() []example {
	use := func(values ...any) *watch.Frame { return capture("Use", values) }

	cycle := &sample.Node{Name: "a"}
	cycle.Next = &sample.Node{Name: "b", Next: cycle}
	leaf := &sample.Node{Name: "leaf"}
	selfMap := map[string]any{}
	selfMap["self"] = selfMap
	pair := &sample.Pair[string, int]{Key: "k", Value: 1}
	linked := list.New()
	linked.PushBack(1)

	server := &sample.HTTPServer{Handler: sample.Reject, Ports: [4]uint16{80, 443}}
	server.Mu.Lock()
	server.Cache.Store("k", 1)
	counter := new(atomic.Int32)
	counter.Store(4)

	closed := make(chan int, 2)
	closed <- 1
	close(closed)
	cancelled, cancel := context.WithCancel(context.WithValue(context.Background(), sample.Celsius(1), "v"))
	cancel()

	type local struct {
		N int `json:"n"`
	}

	return []example{
		{"scalars", use(nil, 1, int8(-2), 3.0, 0.5, sample.Celsius(4), math.Inf(-1), 1i, true, "a\n", []byte("b"))},
		{"slices and maps", use(make([]int, 9), []int{}, []int(nil), map[int]string{10: "ten", 9: "nine"})},
		{"a cycle of pointers", use(cycle)},
		{"a map that holds itself", use(selfMap)},
		{"a shared pointer", use(&sample.Node{Children: []*sample.Node{leaf, leaf, {Name: "other"}}})},
		{"a pointer to a field", use(pair, &pair.Value)},
		{"a pointer to an unexported field", use(linked)},
		{"locks, functions and atomic values", use(server, counter, func(int) error { return nil })},
		{"channels", use(closed, make(<-chan string))},
		{"errors", use(sample.ErrFull, io.EOF, os.ErrNotExist, errors.New("new"), fmt.Errorf("5%%: %w", io.EOF))},
		{"a context", use(cancelled)},
		{"standard values", use(time.Unix(0, 0).UTC(), regexp.MustCompile("a+"), os.Stderr, io.Discard, bytes.NewBufferString("b"))},
		{"unexported fields", use(sample.NewOpaque())},
		{"a type that is declared in a function", use(local{N: 1})},
		{"a type that the test cannot name", use(sample.Secret())},
	}
}

func TestWrittenTests(t *testing.T) {
	index := sampleIndex(t)
	for file, examples := range map[string][]example{
		"testdata/calls.golden":  callExamples(),
		"testdata/values.golden": valueExamples(),
	} {
		var got strings.Builder
		for _, e := range examples {
			test, err := index.Write(request(index, e.frame))
			must(t, err)
			_, afterImports, _ := strings.Cut(string(test.Source), "boom at sample.go:1\n")
			fmt.Fprintf(&got, "-- %s --\n%s\n", e.name, afterImports)
		}

		if *update {
			must(t, os.WriteFile(file, []byte(got.String()), 0o644))
		}
		want, err := os.ReadFile(file)
		must(t, err)
		if diff := cmp.Diff(string(want), got.String()); diff != "" {
			t.Errorf("%s differs (-want +got):\n%s", file, diff)
		}
	}
}

func TestAWholeFileInThePackageItself(t *testing.T) {
	index := sampleIndex(t)
	r := request(index, capture("Use", append(make([]any, 0, 5), sample.Secret(), io.EOF)))
	r.Home.External = false
	r.Capacity = true

	got, err := index.Write(r)
	must(t, err)

	const want = `package sample

import (
	"io"
	"testing"
)

// TestIt calls Use with the arguments of a panic:
//
//	boom at sample.go:1
func TestIt(t *testing.T) {
	value := append(make([]any, 0, 5), []any{secret{}, io.EOF}...)

	Use(value)
}
`
	if diff := cmp.Diff(want, string(got.Source)); diff != "" {
		t.Errorf("the file differs (-want +got):\n%s", diff)
	}
}

func TestWriteSaysWhyThereIsNoTest(t *testing.T) {
	index := sampleIndex(t)
	damaged := capture("Use", &sample.Node{})
	damaged.Objects = nil
	secretType := reflect.ArrayOf(0, reflect.PointerTo(reflect.TypeOf(sample.Secret())))
	generic := watch.Keep(samplePath, "First", 1, reflect.Zero(secretType).Interface(), nil).Snapshot()

	for want, frame := range map[string]*watch.Frame{
		"the function has changed or gone":             capture("Use", 1, 2),
		"cannot call it with these types":              capture("unexported"),
		"cannot name its type argument, sample.secret": generic,
		"its capture is damaged":                       damaged,
	} {
		if _, err := index.Write(request(index, frame)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("the error is %v, want %q", err, want)
		}
	}
}
