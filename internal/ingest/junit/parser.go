package junit

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/runner"
)

// An element is one try of a test, as the report lists it. A report can hold millions, so it is kept small.
type element struct {
	*reading
	suite          int32 // suite is an index into the parser's suites.
	millis         int32
	hiddenFailures int32 // hiddenFailures counts earlier tries that have no element.
	marks          runner.Marks
}

// A parser walks a report's suites, and hands their cases to the ingester.
type parser struct {
	scanner
	ingester *ingester

	// These fields describe the report that was last parsed.
	suites    []*runner.Suite
	elements  []element
	dated     bool
	byComment *runner.Runner
	printer   fingerprinter

	headers []header // headers[i] belongs to suites[i].
	// furtherFailures holds, by the index of an element, the failures that its case lists after the first.
	furtherFailures map[int][]*reading
	// aloneRetries holds, by the index of a failed element, the retries that `flakeodds test` then made outside the suite.
	aloneRetries  map[int]analyzer.Tally
	unknownStatus string // unknownStatus is the first such value that decided a case's outcome.

	// These fields are buffers that each case reuses.
	current testcase
	text    clip
}

// noSuite is the parent of a root.
const noSuite = -1

func (p *parser) parse(in io.Reader) error {
	p.reset(in)
	p.onComment = p.noteComment
	p.suites = p.suites[:0]
	p.headers = p.headers[:0]
	p.furtherFailures = map[int][]*reading{}
	p.aloneRetries = map[int]analyzer.Tally{}
	p.unknownStatus = ""
	p.elements = p.elements[:0]
	p.dated = false
	p.printer.reset()
	p.byComment = nil

	// Reports that were joined with cat have several roots.
	for roots := 0; ; roots++ {
		err := p.next(nil)
		isSuite := p.tag.Is("testsuites") || p.tag.Is("testsuite") || p.tag.Is("testrun")
		switch {
		case errors.Is(err, io.EOF) && roots == 0:
			return errNoRoot
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case p.tag.closing:
			return p.malformed(fmt.Sprintf("</%.40s> closes nothing", p.tag.Name))
		case !isSuite && roots == 0:
			return refuseRoot(string(p.tag.Name))
		case !isSuite:
			return p.malformed(fmt.Sprintf("<%.40s> follows the end of the report", p.tag.Name))
		}

		if err := p.readSuite(noSuite, 1); err != nil {
			return err
		}
	}
}

// release lets go of the last report's cases. It keeps their room for the next report, unless that is huge.
func (p *parser) release() {
	// A result's test lies within its reading, which would keep a second copy of the failure alive. No failure's reading is reused.
	for _, e := range p.elements {
		e.failure = nil
	}
	clear(p.elements)
	p.furtherFailures = nil
	if cap(p.elements) > maxReusedCases {
		p.elements = nil
	}
}

func (p *parser) noteComment(start []byte) {
	if p.byComment == nil {
		p.byComment = runner.ByComment(start)
	}
}

// readSuite reads a <testsuite>, or a root that holds suites.
func (p *parser) readSuite(parent int32, depth int) error {
	if len(p.suites) == maxSuites {
		return errLimit("suites in one report", maxSuites, "split the report")
	}
	s := &runner.Suite{
		Name:     unescape(p.tag.Attr("name")),
		Host:     unescape(p.tag.Attr("hostname")),
		File:     runner.PortablePath(unescape(p.tag.Attr("file"))),
		Declared: -1,
	}
	if err := p.ingester.countNames(len(s.Name) + len(s.Host) + len(s.File)); err != nil {
		return err
	}
	if tests := p.tag.Attr("tests"); tests != nil {
		s.Declared = wholeNumber(string(tests))
	}
	if parent != noSuite {
		s.Parent = p.suites[parent]
	}
	s.NoteStartTag(&p.tag.Tag)
	timestamp := p.tag.Attr("timestamp")
	p.dated = p.dated || isRealTime(timestamp)
	p.printer.addSuite(timestamp)

	p.suites = append(p.suites, s)
	p.headers = append(p.headers, readHeader(&p.tag, parent))
	return p.readMembers(string(p.tag.Name), int32(len(p.suites)-1), depth)
}

// isRealTime rejects the years 1 and 1970, which runners write when they have no time.
func isRealTime(timestamp []byte) bool {
	return len(timestamp) > 0 && !bytes.HasPrefix(timestamp, []byte("0001")) && !bytes.HasPrefix(timestamp, []byte("1970"))
}

// readMembers reads the children of a suite, or of an unknown element inside one.
func (p *parser) readMembers(name string, suite int32, depth int) error {
	return p.eachChild(name, depth, func() error {
		switch string(p.tag.Name) {
		case "testcase":
			return p.readCase(suite, depth+1)
		case "testsuite", "testsuites":
			return p.readSuite(suite, depth+1)
		case "failure", "error":
			return p.readSuiteFailure(suite)
		case "system-out", "system-err":
			return p.readContent(nil)
		case "properties":
			return p.eachProperty(depth+1, func() { p.suites[suite].NoteProperty(p.tag.Attr("name")) })
		default:
			return p.readMembers(string(p.tag.Name), suite, depth+1)
		}
	})
}

// readSuiteFailure reads a failure that lies outside any case.
func (p *parser) readSuiteFailure(suite int32) error {
	p.headers[suite].shown.note(&p.tag)
	var failure rawCase
	if err := p.readFailureText(&failure); err != nil {
		return err
	}
	return p.add(&failure, element{suite: suite, marks: runner.OutsideCase})
}

// eachProperty calls visit at the start tag of every child of a <properties>.
func (p *parser) eachProperty(depth int, visit func()) error {
	return p.eachChild("properties", depth, func() error {
		visit()
		return p.readContent(nil)
	})
}

// add lists an element, and queues its text for go-junit.
func (p *parser) add(c *rawCase, e element) error {
	if len(p.elements) == maxCases {
		return errLimit("cases in one report", maxCases, "split the report")
	}
	var err error
	e.reading, err = p.ingester.add(c)
	if err != nil {
		return err
	}
	p.elements = append(p.elements, e)
	p.printer.addCase(c, e)
	return nil
}
