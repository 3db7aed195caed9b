package runner

import (
	"bytes"
	"encoding/json"
	"io"
	"path"
	"slices"
	"strings"
	"time"
)

// A Reporter says how to ask a runner for each test's result. It changes none of the user's files, and needs no
// package. It works through the environment where it can, because that also reaches a runner behind a script.
// Runners of one family share a Reporter.
type Reporter struct {
	// Starts reports whether a command plainly starts this runner. No other is then asked, since the tests
	// may start one for purposes of their own.
	Starts func(args []string) bool
	// Ask changes a command so that the runner gives its results.
	Ask func(*Request)
	// Helpers are the files, by name, that Ask expects in the folder [Request].Helpers.
	Helpers map[string]string
	// ReadOutput returns the results that the runner printed. Without it, they are in the folder [Request].Results.
	ReadOutput func(output string) []Result
}

// A Request is a command whose results are wanted.
type Request struct {
	Args, Env []string
	// Helpers is the folder that holds the files of [Helpers].
	Helpers string
	// Results is an empty folder. It receives JUnit reports, and files named *.jsonl for [ReadResults].
	Results string
	// HasReports says that the command writes reports of its own, which must not be disturbed.
	HasReports bool
	// IsSuite says that the command is the user's whole suite. It must then go on after a failure, and tell of failed hooks.
	IsSuite bool
	// OwnGoEvents is set by [Ask] if the results will be in a file of the user's, in place of [GoEventsFile].
	OwnGoEvents string
	// AsTyped is set by [Ask] if the command now prints more. Its writer passes on only what the user's own would have printed.
	AsTyped func(stdout io.Writer) io.WriteCloser
}

// A Result is one try of one test. Its JSON form is the line that a helper writes.
type Result struct {
	// Class, Name and Scope are as the runner's usual JUnit report gives them.
	Class string `json:"class"`
	Name  string `json:"name"`
	Scope string `json:"scope"`
	// File is the test's file, from the folder in which the runner was started.
	File string `json:"file"`
	// Titles are those of the enclosing blocks and then the test's own, for a runner that names tests by titles.
	Titles []string `json:"titles"`
	Status Status   `json:"status"`
	// Failure is the message and the stack of a failed try, or for Go what it printed.
	Failure string `json:"failure"`
	// Took is known for Node's runners, and for Go, which prints it to a hundredth of a second.
	Took time.Duration `json:"nanoseconds"`

	// Runner is the name of the runner that gave the result.
	Runner string `json:"runner"`
	// Type and Message are those of the error, where the runner's usual report gives them apart from its text.
	Type    string `json:"type"`
	Message string `json:"message"`
	// Retries counts the runner's own retries that have no result, and Recovered says that the last of them passed.
	Retries   int  `json:"retries"`
	Recovered bool `json:"recovered"`
	// Retried says that the runner tried the test again, and gave a further result.
	Retried bool `json:"retried"`
}

// A Status is how one try of a test ended.
type Status string

// The statuses. A test that passed on a retry has failed.
const (
	StatusPassed     Status = "passed"
	StatusFailed     Status = "failed"
	StatusSkipped    Status = "skipped"
	StatusXFailed    Status = "xfailed"     // It failed, as a marker said that it might.
	StatusNotLoaded  Status = "not-loaded"  // A file of tests did not load.
	StatusHookFailed Status = "hook-failed" // Something failed outside any test. Only a whole suite tells of it.
)

// reporters returns each runner's Reporter, and a shared one only once.
func reporters() []*Reporter {
	var all []*Reporter
	for _, r := range runners {
		if r.Reporter != nil && !slices.Contains(all, r.Reporter) {
			all = append(all, r.Reporter)
		}
	}
	return all
}

// reportersFor returns the Reporter of the runner that a command plainly starts, or else all of them.
func reportersFor(args []string) []*Reporter {
	all := reporters()
	for _, r := range all {
		if r.Starts(args) {
			return []*Reporter{r}
		}
	}
	return all
}

// Helpers returns the files, by name, that [Ask] expects in the folder [Request].Helpers.
func Helpers() map[string]string {
	files := map[string]string{}
	for _, r := range reporters() {
		for name, text := range r.Helpers {
			files[name] = text
		}
	}
	return files
}

// Ask returns the command changed so that any known runner that it starts gives its results.
func Ask(request Request) Request {
	request.Args = slices.Clone(request.Args)
	request.Env = slices.Clone(request.Env)
	request.setEnv("FLAKEODDS_RESULTS", request.Results)
	if request.HasReports {
		request.setEnv("FLAKEODDS_HAS_REPORTS", "1")
	}
	if request.IsSuite {
		request.setEnv("FLAKEODDS_SUITE", "1")
	}
	for _, r := range reportersFor(request.Args) {
		r.Ask(&request)
	}
	return request
}

// ResultsInOutput returns the results that a command printed.
func ResultsInOutput(args []string, output string) []Result {
	var results []Result
	for _, r := range reportersFor(args) {
		if r.ReadOutput != nil {
			results = append(results, r.ReadOutput(output)...)
		}
	}
	return results
}

// ReadResults reads a file that a helper wrote. A line that was cut short gives no result.
func ReadResults(text []byte) []Result {
	var results []Result
	for line := range bytes.Lines(text) {
		var result Result
		if json.Unmarshal(line, &result) == nil {
			results = append(results, result)
		}
	}
	return results
}

// Getenv returns a variable of an environment, or "". Of several with that name, the last one holds.
func Getenv(env []string, name string) string {
	for _, variable := range slices.Backward(env) {
		if value, ok := strings.CutPrefix(variable, name+"="); ok {
			return value
		}
	}
	return ""
}

func (r *Request) getenv(name string) string { return Getenv(r.Env, name) }

func (r *Request) setEnv(name, value string) { r.Env = append(r.Env, name+"="+value) }

// addOption adds to a variable that holds a list of options.
func (r *Request) addOption(name, option string) {
	r.setEnv(name, strings.TrimSpace(r.getenv(name)+" "+option))
}

// programOf returns the name of the program that an argument names, on any system.
func programOf(arg string) string {
	return strings.TrimSuffix(path.Base(strings.ReplaceAll(arg, `\`, "/")), ".exe")
}

// startsAny reports whether a command starts one of the programs, by itself or through a launcher such as `uv run`.
func startsAny(args []string, programs ...string) bool {
	return indexOfProgram(args, programs...) >= 0
}

// launchers start the program that a later argument names.
var launchers = []string{"env", "npx", "pnpm", "yarn", "uv", "uvx", "poetry", "pipenv", "pdm", "hatch", "coverage", "py"}

// indexOfProgram returns the index of the argument that starts one of the programs, or -1.
func indexOfProgram(args []string, programs ...string) int {
	first := programOf(args[0])
	if !slices.Contains(launchers, first) && !strings.HasPrefix(first, "python") {
		args = args[:1]
	}
	return slices.IndexFunc(args, func(arg string) bool { return slices.Contains(programs, programOf(arg)) })
}
