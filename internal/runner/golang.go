package runner

import (
	"regexp"
	"strings"
)

// This file holds what is true of `go test`, whichever tool turns its output into JUnit.

var goTestName = regexp.MustCompile(`^(?:Test|Fuzz|Example)\S*$`)

// GoTestArguments make `go test` run one test. A panic outside any test is
// reported under TestMain, and takes its whole package.
func GoTestArguments(t Test) []string {
	pkg := t.Class
	if pkg == "" || strings.HasPrefix(pkg, "-") {
		pkg = "./..."
	}
	if t.Name == "TestMain" || !goTestName.MatchString(t.Name) {
		return []string{pkg}
	}
	return []string{"-run", GoFilter(t.Name), pkg}
}

// GoFilter anchors each level of a subtest's name, since `go test` matches them one by one.
func GoFilter(name string) string { return strings.ReplaceAll(exactly(name), "/", "$/^") }

// classifyGo finds the case that stands for a whole package. Only its text tells a failed build from a failed TestMain.
func classifyGo(c *Case) {
	isTestMain := c.Class == "" && c.Name == "TestMain"
	if !isTestMain && !isGoPackageFailure(c) {
		return
	}
	c.Kind = KindHook
	if strings.Contains(c.Name+c.Message+c.Stack, " failed]") {
		c.Kind = KindBuild
	}
}

func isGoPackageFailure(c *Case) bool {
	return c.Outcome == Failed && (c.Name == "Failure" || c.Name == "[build failed]" || c.Name == "[setup failed]")
}

var goTestFile = regexp.MustCompile(`[\w.-]+_test\.go`)

// guessGoFile relies on a failure's text, since a Go report names only the package.
func guessGoFile(t Test, failureText string) []string {
	if base := goTestFile.FindString(failureText); base != "" {
		return []string{t.Class + "/" + base}
	}
	return nil
}

// goFraming lists the starts of the lines that `go test` itself prints.
var goFraming = []string{"=== ", "--- ", "# "}

// goReason returns a panic or a data race, or else the last line that the test logged.
// t.Log and t.Error look alike, and a test's last words are the likelier reason.
func goReason(body string) string {
	logged := ""
	for line := range strings.Lines(body) {
		line = strings.TrimSpace(line)
		switch {
		case strings.HasPrefix(line, "panic: "), strings.HasPrefix(line, "fatal error: "), line == "WARNING: DATA RACE":
			return line
		case strings.HasPrefix(line, "Error:") && strings.HasSuffix(logged, ":"):
			// testify puts its message below the file and line. The last space keeps a further "Error:" from joining it.
			logged += " " + strings.TrimSpace(strings.TrimPrefix(line, "Error:")) + " "
		case isGoLogLine(line):
			logged = line
		}
	}
	return strings.TrimSpace(logged)
}

// isGoLogLine reports whether a line starts like "queue_test.go:12:".
func isGoLogLine(line string) bool {
	file, rest, ok := strings.Cut(line, ".go:")
	return ok && !strings.ContainsAny(file, " \t") && strings.HasPrefix(strings.TrimLeft(rest, "0123456789"), ":")
}

// goPackagePassed matches the last line of a package in which tests ran.
var goPackagePassed = regexp.MustCompile(`(?m:^ok\s+\S+\s+[\d.]+s\s*(?:coverage.*)?$)`)

var goConsole = &Console{
	Cached:       []string{`^ok\s+\S+\s+\(cached\)`},
	Passed:       []string{`--- PASS`},
	Skipped:      []string{`--- SKIP`},
	NothingRan:   []string{`no tests to run`, `\[no test files\]`},
	SomethingRan: []string{goPackagePassed.String()},
	FilteredOut:  goFilteredOut,
	SkippedTest:  func(output, test string) bool { return strings.Contains(output, "--- SKIP: "+test+" (") },
	NotLoaded: []string{
		`^(?:\{.*"Output":")?FAIL(?:\t|\\t)\S+ \[(?:build|setup) failed\]`,
		`^go: (?:cannot find main module|go.mod file not found|updates to go.mod needed|errors parsing go.mod)`,
		`^(?:go: )?no (?:Go files in|packages to test)`, `^flag provided but not defined: -`,
	},
}

// goFilteredOut is needed because a parent passes although all its subtests were filtered out.
func goFilteredOut(output string) bool {
	if strings.Contains(output, "[no tests to run]") && !goPackagePassed.MatchString(output) {
		return true
	}

	// With no package argument, the last line is that of a real pass, and only a warning for each package tells.
	warnings := strings.Count(output, "testing: warning: no tests to run")
	if warnings == 0 {
		return false
	}
	packages := max(strings.Count("\n"+output, "\nok "), strings.Count(output, "\nPASS"))
	return warnings >= packages
}
