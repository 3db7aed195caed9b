package runner

import (
	"encoding/json"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// This file asks `go test` for the results of a whole suite, and reads them.

// GoEventsFile receives the events of a `go test` that gotestsum starts. It lies in the folder [Request].Results.
const GoEventsFile = "go.events"

const goRunner = "gotestsum"

var (
	goFailFast  = regexp.MustCompile(`(?:^|\s)--?(?:test\.)?failfast\S*`)
	goQuietFlag = regexp.MustCompile(`^--?(?:test\.)?v=(?:false|0)$`)
)

// askGoSuite turns fail-fast off. It reports whether it has also asked for the results, which it can of a plain `go test`.
func askGoSuite(r *Request) bool {
	if flags := r.getenv("GOFLAGS"); goFailFast.MatchString(flags) {
		r.setEnv("GOFLAGS", goFailFast.ReplaceAllString(flags, ""))
	}
	if asGoTest(r.Args) == nil {
		return false
	}

	r.Args = slices.DeleteFunc(r.Args, goFailFast.MatchString)
	if isGoTest(r.Args) {
		r.Args = slices.DeleteFunc(r.Args, goQuietFlag.MatchString)
		r.AsTyped = quietGoFor(r.Args, r.getenv("GOFLAGS"))
		r.Args = slices.Insert(r.Args, 2, "-v", "-failfast=false")
		return true
	}
	r.OwnGoEvents = ownGoEvents(r)
	if r.OwnGoEvents == "" {
		r.setEnv("GOTESTSUM_JSONFILE", filepath.Join(r.Results, GoEventsFile))
	}
	return true
}

// ownGoEvents returns the file to which the user has gotestsum write its events, or "". It writes only one.
func ownGoEvents(r *Request) string {
	for i, word := range r.Args {
		if file, ok := strings.CutPrefix(word, "--jsonfile="); ok {
			return file
		}
		if word == "--jsonfile" && i+1 < len(r.Args) {
			return r.Args[i+1]
		}
	}
	return r.getenv("GOTESTSUM_JSONFILE")
}

// ReadGoSuite returns the results in the output of `go test -v` or `go test -json`, and the packages that a test's panic ended.
func ReadGoSuite(output string) (results []Result, panicked []string) {
	var text strings.Builder
	for line := range strings.Lines(withoutGoEvents(output)) {
		text.WriteString(line)
		match := goSuitePackageEnd.FindStringSubmatch(line)
		if match == nil {
			continue
		}
		ofPackage, hasPanicked := readGoPackage(match[1], text.String(), line)
		results = append(results, ofPackage...)
		if hasPanicked {
			panicked = append(panicked, match[1])
		}
		text.Reset()
	}

	for i := range results {
		results[i].Runner = goRunner
	}
	return results, panicked
}

// withoutGoEvents turns events back into the text that they carry, one package after another.
func withoutGoEvents(output string) string {
	var plain strings.Builder
	byPackage := map[string][]string{}
	for line := range strings.Lines(output) {
		var event struct{ Action, Package, Test, Output string }
		if !strings.HasPrefix(line, "{") || json.Unmarshal([]byte(line), &event) != nil || event.Action == "" {
			plain.WriteString(line)
			continue
		}
		byPackage[event.Package] = append(byPackage[event.Package], event.Output)
		if _, isEnd := goStatuses[strings.ToUpper(event.Action)]; isEnd && event.Test == "" {
			plain.WriteString(strings.Join(byPackage[event.Package], ""))
			delete(byPackage, event.Package)
		}
	}
	return plain.String()
}

var (
	goSuitePackageEnd = regexp.MustCompile(`^(?:ok  |FAIL)\t(\S+)(?:\t[\d.]+s|\t\(cached\)| \[\w+ failed\])`)
	// goTestsOver is the line that a package's tests print if they all came to an end.
	goTestsOver = regexp.MustCompile(`(?m)^(?:PASS|FAIL)\r?$`)
)

// readGoPackage reads one package's output, which ends in its summary line.
func readGoPackage(pkg, text, summary string) (results []Result, hasPanicked bool) {
	started := map[string]bool{}
	for line := range strings.Lines(text) {
		if name, ok := strings.CutPrefix(line, "=== RUN "); ok {
			started[strings.TrimSpace(name)] = true
		}
	}
	// A test may log what another `go test` printed.
	results = slices.DeleteFunc(readGoOutput(text), func(r Result) bool { return !started[r.Name] })
	ofPackage := Result{Name: "TestMain", Scope: pkg, Status: StatusHookFailed, Failure: text}
	failed := slices.DeleteFunc(slices.Clone(results), func(r Result) bool { return r.Status != StatusFailed })
	// The text may start with the go command's last word on an earlier run.
	isOver := goTestsOver.MatchString(text[max(0, strings.LastIndex(text, "--- ")):])

	switch {
	case strings.Contains(summary, "(cached)"):
		// These tests did not run now, so their passes are no trials.
		for i := range results {
			results[i].Status = StatusSkipped
		}
		return results, false
	case strings.HasPrefix(summary, "ok"), isOver && len(failed) > 0:
		return results, false
	case strings.Contains(summary, " failed]"):
		ofPackage.Status = StatusNotLoaded
		return []Result{ofPackage}, false
	case len(failed) > 0 && goTestPanic.MatchString(failed[len(failed)-1].Failure):
		return results, true
	default:
		return slices.Concat(results, goUnfinished(pkg, text, results), []Result{ofPackage}), false
	}
}

// goTestPanic matches a test's own panic. One in another goroutine, or a timeout, is not recovered first.
var goTestPanic = regexp.MustCompile(`(?ms)^panic: .*\[recovered`)

// goUnfinished returns, as a failure, the test that was running when its package crashed or timed out.
func goUnfinished(pkg, text string, ended []Result) []Result {
	var printed goPrinted
	for line := range strings.Lines(text) {
		printed.add(line)
	}
	if printed.current == "" || slices.ContainsFunc(ended, func(r Result) bool { return r.Name == printed.current }) {
		return nil
	}
	return []Result{{Class: pkg, Name: printed.current, Status: StatusFailed, Failure: printed.currentText().String()}}
}

// GoRest returns the command that runs some packages of a suite again without some tests, or nil if that is no plain `go test`.
func GoRest(command, packages, skipped []string) []string {
	suite, ok := readGoCommand(command)
	if !ok {
		return nil
	}
	return slices.Concat(suite.Program[:2], []string{"-count=1"}, goSkipArgs(skipped), suite.Filter, packages, suite.Program[2:])
}

// readGoCommand takes a command apart without looking at any file.
func readGoCommand(command []string) (SuiteCommand, bool) {
	return goLauncher.ReadSuite(TypedCommand{Args: command, Folder: ".", Exists: func(string) bool { return false }}, ".")
}
