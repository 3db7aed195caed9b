package runner

import (
	"bytes"
	"io"
	"regexp"
	"slices"
	"strings"
)

// Only with -v does `go test` tell of the tests that pass. This file turns that output back into what it prints without.

var (
	goVerboseFlag = regexp.MustCompile(`^--?(?:test\.)?(?:v|json)(?:=(?:[1tT]|true|TRUE|True|test2json))?$`)
	// goShowsPassFlag matches the flags with which `go test` also shows what a passing package prints.
	goShowsPassFlag = regexp.MustCompile(`^--?(?:test\.)?(?:bench|fuzz|list)(?:=|$)`)

	// These three may follow output that has no line end of its own.
	goFrameLine  = regexp.MustCompile(`=== (RUN|CONT|NAME|PAUSE|ATTR|ARTIFACTS) +(\S*).*\n`)
	goResultLine = regexp.MustCompile(`(?:    )*--- (PASS|FAIL|SKIP): (\S+) \([\d.]+s\)\r?\n`)
	goLogLine    = regexp.MustCompile(`    \S+\.go:\d+: .*\n`)

	goPackageLine = regexp.MustCompile(`^(?:(?:ok  |FAIL|\?   )\t\S|\t\S+\t+coverage: )`)
)

const goIndent = "    "

// quietGoFor returns what takes our -v out of a command's output again, or nil if the user asked for such output too.
func quietGoFor(args []string, goflags string) func(io.Writer) io.WriteCloser {
	flags := slices.Concat(args, strings.Fields(goflags))
	if slices.ContainsFunc(flags, goVerboseFlag.MatchString) {
		return nil
	}
	suite, _ := readGoCommand(args)
	showsPasses := len(suite.Paths) == 0 || slices.ContainsFunc(flags, goShowsPassFlag.MatchString)
	return func(out io.Writer) io.WriteCloser {
		return &quietGo{out: out, showsPasses: showsPasses, tests: map[string]*quietTest{}}
	}
}

// A quietGo takes the output of `go test -v`, and writes that of `go test`.
type quietGo struct {
	out         io.Writer
	showsPasses bool
	// unread is the start of a line, and held is what the package has printed so far.
	unread, held bytes.Buffer

	tests map[string]*quietTest
	// current is the test whose turn it is. ended is an outermost test, whose subtests' results may still follow.
	current, ended   *quietTest
	isInLog, hasFail bool
}

// A quietTest holds a test's log until its result is known.
type quietTest struct {
	// failure is the line that says that the test failed, or "".
	failure string
	parts   []quietPart
}

// A quietPart is a line of a test's log, or else a subtest.
type quietPart struct {
	line    string
	subtest *quietTest
}

func (q *quietGo) Write(text []byte) (int, error) {
	for piece := range bytes.Lines(text) {
		q.unread.Write(piece)
		if !bytes.HasSuffix(piece, []byte("\n")) {
			break
		}
		line := q.unread.String()
		q.unread.Reset()
		if isPackageEnd := q.read(line); isPackageEnd || q.showsPasses {
			if _, err := q.held.WriteTo(q.out); err != nil {
				return 0, err
			}
		}
	}
	return len(text), nil
}

// Close writes what is left, which is all that a package printed if a signal ended it.
func (q *quietGo) Close() error {
	q.show(q.unread.String())
	_, err := q.held.WriteTo(q.out)
	return err
}

func (q *quietGo) read(line string) (isPackageEnd bool) {
	if q.isInLog && strings.HasPrefix(line, goIndent+goIndent) {
		q.current.parts = append(q.current.parts, quietPart{line: line})
		return false
	}
	q.isInLog = false
	log := goLogLine.FindString(line)
	frame := goFrameLine.FindStringSubmatch(line)
	result := goResultLine.FindStringSubmatch(line)

	switch {
	case log != "" && q.current != nil:
		q.show(strings.TrimSuffix(line, log))
		q.current.parts = append(q.current.parts, quietPart{line: log})
		q.isInLog = true
	case frame != nil:
		q.show(strings.TrimSuffix(line, frame[0]))
		q.turnTo(frame[1], frame[2])
	case result != nil && q.tests[result[2]] != nil:
		q.end(q.tests[result[2]], result[0], result[1] == "FAIL")
		q.held.WriteString(strings.TrimSuffix(line, result[0]))
	case goPackageLine.MatchString(line):
		q.endPackage(line)
		return true
	default:
		q.show(line)
	}
	return false
}

// show adds text that belongs to no test's log.
func (q *quietGo) show(text string) {
	if q.ended != nil {
		q.ended.writeTo(&q.held)
		q.ended = nil
	}
	q.held.WriteString(text)
}

func (q *quietGo) turnTo(verb, name string) {
	if verb == "RUN" {
		q.tests[name] = &quietTest{}
		if parent := q.parentOf(name); parent != nil {
			parent.parts = append(parent.parts, quietPart{subtest: q.tests[name]})
		}
	}
	q.current = q.tests[name]
}

// parentOf looks for the nearest test that has started, since a subtest's own name may have a slash.
func (q *quietGo) parentOf(name string) *quietTest {
	for at := strings.LastIndexByte(name, '/'); at >= 0; at = strings.LastIndexByte(name[:at], '/') {
		if parent := q.tests[name[:at]]; parent != nil {
			return parent
		}
	}
	return nil
}

func (q *quietGo) end(test *quietTest, line string, hasFailed bool) {
	if !strings.HasPrefix(line, goIndent) {
		q.show("")
		q.ended = test
	}
	if hasFailed {
		test.failure = line
		q.hasFail = true
	}
	q.current = nil
}

func (q *quietGo) endPackage(line string) {
	q.show("")
	if strings.HasPrefix(line, "ok") && !q.showsPasses && !q.hasFail {
		q.held.Reset()
	}
	q.held.WriteString(line)
	// A test may itself print what another `go test` did, and that ends nothing.
	if q.current == nil {
		q.hasFail = false
	}
}

// writeTo writes a failed test's log, with its failed subtests in their places.
func (t *quietTest) writeTo(out *bytes.Buffer) {
	indent, _, _ := strings.Cut(t.failure, "---")
	out.WriteString(t.failure)
	for _, part := range t.parts {
		if part.subtest != nil {
			part.subtest.writeTo(out)
		} else if t.failure != "" {
			out.WriteString(indent + part.line)
		}
	}
}
