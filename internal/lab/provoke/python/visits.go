package python

import (
	"bytes"
	"encoding/json"
	"regexp"
	"strings"

	"github.com/flakeodds/flakeodds/internal/lab/recipe"
)

// A visit is one run of one line in a survey. Its JSON form is the line that survey.py writes.
type visit struct {
	Site recipe.Site `json:"site"`
	// Function is the first line of the function that holds the site.
	Function int `json:"function"`
	// Thread is a number that tells the threads apart.
	Thread int   `json:"thread"`
	Phase  phase `json:"phase"`
	// IsTestFunction says that the function is the test's own. IsInTest also holds for a function inside that.
	IsTestFunction bool `json:"is_test_function"`
	IsInTest       bool `json:"is_in_test"`
	// IsCalledByTest and HasCaller say whether the test, and any code of the project, were on the stack at the site's first visit.
	IsCalledByTest bool `json:"is_called_by_test"`
	HasCaller      bool `json:"has_caller"`
	// IsCallee says that the line's function was called by the line that its thread ran last.
	IsCallee bool `json:"is_callee"`
	// IsConcurrent says that a second thread was alive, or that the test had used an event loop or another process.
	IsConcurrent bool `json:"is_concurrent"`

	source sourceLine
}

// A phase is a part of a test's run, as pytest names it.
type phase string

const (
	phaseSetup    phase = "setup"
	phaseCall     phase = "call"
	phaseTeardown phase = "teardown"
)

// A sourceLine is what the text of a line suggests that it does.
type sourceLine struct {
	// synchronises says that the line waits, or starts or signals something that runs beside it.
	synchronises bool
	// usesTime says that the line reads a clock, sleeps or sets a timer.
	usesTime bool
	// mayShare says that the line assigns to an attribute or an element, or changes a value in place.
	mayShare bool
	// isIdle says that the line does nothing by itself, or only continues a statement.
	isIdle bool
}

var (
	synchronisingCall = regexp.MustCompile(`\b(await|async with|async for)\b|` +
		`\bwith .*(?i:lock|mutex|cond|sem|pool|executor|portal)|` +
		`(\b|_)(sleep|wait|start|spawn|submit|acquire|release|notify|cancel|shutdown|close|stop|terminate|kill|` +
		`send|sendall|recv|receive|accept|connect|select|poll|put|flush|result|communicate|task|timeout)(_\w+)?\(|` +
		`\.join\((timeout|[\d.]*\))|\.(set|clear|get|is_set|is_alive|done|read|readline)\(\)|` +
		`\.get\((block|timeout)|\.(get_nowait|write|call_\w+|run\w*)\(|\bPopen\(`)
	timeCall = regexp.MustCompile(
		`(\b|_)(sleep|time|timer|clock|monotonic|perf_counter|now|utcnow|alarm|setitimer|Popen)(_ns)?\(`)
	sharingStatement = regexp.MustCompile(`^[\w.]+(\.\w+|\[.*\])\s*=[^=]|^[^=(]+[-+|&]=|^del |\.(append|add|pop\w*|remove|discard|update)\(`)
	idleStatement    = regexp.MustCompile(`^((async )?def |class |@|try:|else:|finally:|except\b|pass$|import |from \S+ import |[)\]}])`)
	// textOrComment matches a string that ends on its line, or a comment.
	textOrComment = regexp.MustCompile(`"(\\.|[^"\\])*"|'(\\.|[^'\\])*'|#.*`)
)

// parseVisits reads a survey's file, and the project's files with read. A line that was cut short is left out.
func parseVisits(text []byte, read func(file string) string) []visit {
	files := map[string][]string{}
	sources := map[recipe.Site]sourceLine{}

	var visits []visit
	for line := range bytes.Lines(text) {
		var v visit
		if json.Unmarshal(line, &v) != nil {
			continue
		}
		if files[v.Site.File] == nil {
			files[v.Site.File] = strings.Split(read(v.Site.File), "\n")
		}
		if _, isRead := sources[v.Site]; !isRead {
			sources[v.Site] = readSourceLine(files[v.Site.File], v.Site.Line)
		}
		v.source = sources[v.Site]
		visits = append(visits, v)
	}
	return visits
}

// readSourceLine describes a line, whose number counts from 1.
func readSourceLine(lines []string, number int) sourceLine {
	codeAt := func(number int) string {
		if number < 1 || number > len(lines) {
			return ""
		}
		return strings.TrimSpace(textOrComment.ReplaceAllString(lines[number-1], ""))
	}
	code := codeAt(number)
	previous := codeAt(number - 1)

	isContinuation := previous != "" && strings.ContainsAny(previous[len(previous)-1:], `([{,\`)
	// The body of a lambda may run much later than the statement around it.
	if idleStatement.MatchString(code) || isContinuation && !strings.Contains(code, "lambda") {
		return sourceLine{isIdle: true, usesTime: timeCall.MatchString(code)}
	}
	return sourceLine{
		synchronises: synchronisingCall.MatchString(code),
		usesTime:     timeCall.MatchString(code),
		mayShare:     sharingStatement.MatchString(code),
	}
}
