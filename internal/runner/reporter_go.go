package runner

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"time"
)

// goReporter reads what `go test -v` prints, which is also what a compiled test prints.
var goReporter = &Reporter{
	Starts:     func(args []string) bool { return isGoTest(args) || isGoTestBinary(args) },
	Ask:        askGo,
	ReadOutput: readGoOutput,
}

func isGoTest(args []string) bool {
	return len(args) > 1 && programOf(args[0]) == "go" && args[1] == "test"
}

// isGoTestBinary goes by the second argument, because a program that only passes flags on to a test has its own first.
func isGoTestBinary(args []string) bool {
	return len(args) > 1 && strings.HasPrefix(args[1], "-test.")
}

func askGo(r *Request) {
	if isGoTestBinary(r.Args) {
		r.Args = slices.Insert(r.Args, 1, "-test.v")
		return
	}
	if r.IsSuite && askGoSuite(r) {
		return
	}
	// Only `go test` knows the flag by this name, so a `go build` in the same script stays quiet.
	r.addOption("GOFLAGS", "-test.v")
}

var (
	// goTestEnd may follow output that has no line end of its own.
	goTestEnd    = regexp.MustCompile(`--- (PASS|FAIL|SKIP): (\S+) \(([\d.]+s)\)`)
	goTestTurn   = regexp.MustCompile(`^=== (RUN|CONT|NAME) +(\S+)`)
	goPackageEnd = regexp.MustCompile(`^(?:ok  |FAIL)\t(\S+)`)
	goStatuses   = map[string]Status{"PASS": StatusPassed, "FAIL": StatusFailed, "SKIP": StatusSkipped}
)

// readGoOutput gives each test the package that the next summary line names. A compiled test prints no such line.
func readGoOutput(output string) []Result {
	var results []Result
	firstOfPackage := 0
	printed := goPrinted{}
	for line := range strings.Lines(output) {
		if result, ok := readGoEvent(line); ok {
			results = append(results, result)
			firstOfPackage = len(results)
			printed.ended = nil
			continue
		}
		if strings.HasPrefix(line, "{") {
			continue
		}

		if match := goTestEnd.FindStringSubmatch(line); match != nil {
			took, _ := time.ParseDuration(match[3]) // A duration that is not known stays at 0.
			results = append(results, Result{Name: match[2], Status: goStatuses[match[1]], Took: took})
			printed.end(match[2])
		} else if match := goPackageEnd.FindStringSubmatch(line); match != nil {
			printed.complete(results[firstOfPackage:], match[1])
			printed = goPrinted{}
			firstOfPackage = len(results)
		} else {
			printed.add(line)
		}
	}
	printed.complete(results[firstOfPackage:], "")
	return results
}

// goPrinted sorts the lines of one package's output by the run of a test that printed them.
type goPrinted struct {
	current string
	// latest holds the text of each test's latest run, and ended that of each result.
	latest map[string]*strings.Builder
	ended  []*strings.Builder
}

func (p *goPrinted) add(line string) {
	if match := goTestTurn.FindStringSubmatch(line); match != nil {
		p.current = match[2]
		if match[1] == "RUN" {
			delete(p.latest, p.current)
		}
		return
	}
	if !strings.HasPrefix(line, "=== ") && strings.TrimSpace(line) != "FAIL" {
		p.currentText().WriteString(line)
	}
}

// end notes a test's result. Further lines are still that test's, since a panic is printed after its end.
func (p *goPrinted) end(test string) {
	p.current = test
	p.ended = append(p.ended, p.currentText())
}

func (p *goPrinted) currentText() *strings.Builder {
	if p.latest == nil {
		p.latest = map[string]*strings.Builder{}
	}
	if p.latest[p.current] == nil {
		p.latest[p.current] = new(strings.Builder)
	}
	return p.latest[p.current]
}

// complete gives the results their package, and each failure what its test printed.
func (p *goPrinted) complete(results []Result, pkg string) {
	for i := range results {
		results[i].Class = pkg
		if results[i].Status == StatusFailed {
			results[i].Failure = p.ended[i].String()
		}
	}
}

// readGoEvent reads a line of `go test -json`, if it ends a test.
func readGoEvent(line string) (Result, bool) {
	var event struct{ Action, Package, Test string }
	if !strings.HasPrefix(line, "{") || json.Unmarshal([]byte(line), &event) != nil || event.Test == "" {
		return Result{}, false
	}
	status, ok := goStatuses[strings.ToUpper(event.Action)]
	return Result{Class: event.Package, Name: event.Test, Status: status}, ok
}
