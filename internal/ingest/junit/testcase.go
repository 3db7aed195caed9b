package junit

import (
	"cmp"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/runner"
)

// A rawCase is one try of a test as the parser hands it over, in the report's own bytes.
type rawCase struct {
	class, name, file, line []byte
	outcome                 runner.Outcome
	kind, message, body     []byte // These three describe a failure.
}

// A testcase is what has been seen of the <testcase> that is being read.
type testcase struct {
	rawCase
	suite  int32
	millis int32
	status status
	notes  runner.Notes

	// alone counts the retries that `flakeodds test` made outside the suite. They are no trials.
	alone analyzer.Tally

	hasFailure, hasSkip, hasRetries bool
	furtherFailures                 []*reading // furtherFailures are those of the last try after its first.
}

const (
	maxMessageBytes = 4 << 10
	// maxHiddenFailures bounds a count of tries that is only stated, not listed.
	maxHiddenFailures = 10_000
	// maxFurtherFailures bounds how many of one try's failures are described after the first.
	maxFurtherFailures = 50
)

// readCase reads a <testcase>. It lists each retry as it comes, and then the last try.
func (p *parser) readCase(suite int32, depth int) error {
	c := &p.current
	c.start(&p.tag, suite)
	p.printer.addDuration(p.tag.Attr("time"))
	p.suites[suite].NoteCaseTag(&p.tag.Tag)
	if err := p.eachChild("testcase", depth, func() error { return p.readCaseChild(depth + 1) }); err != nil {
		return err
	}

	if c.alone.Passed > 0 && c.hasRetries && !c.hasFailure {
		p.aloneRetries[len(p.elements)-1] = c.alone
		return nil
	}
	if c.alone.Trials() > 0 && c.hasFailure {
		p.aloneRetries[len(p.elements)] = c.alone
	}
	c.outcome = c.lastOutcome()
	if c.hasFailure && c.notes.Marks.Has(runner.Unfinished) {
		c.notes.Marks |= runner.XFailed
	}
	if !c.hasFailure && !c.hasSkip {
		p.noteStatus()
	}
	if len(c.furtherFailures) > 0 {
		p.furtherFailures[len(p.elements)] = c.furtherFailures
	}
	return p.add(&c.rawCase, element{suite: suite, millis: c.millis, hiddenFailures: c.hiddenFailures(), marks: c.notes.Marks})
}

// noteStatus is for a case whose attributes alone give its outcome.
func (p *parser) noteStatus() {
	c := &p.current
	p.unknownStatus = cmp.Or(p.unknownStatus, c.status.unknown)
	if c.status.outcome == runner.Failed {
		p.headers[c.suite].shown.add(shownFailures{failures: 1, failedCases: 1})
	}
}

// start forgets the previous case but keeps its buffers, and reads the attributes of a new one.
func (c *testcase) start(tag *tag, suite int32) {
	for _, buffer := range [...]*[]byte{&c.class, &c.name, &c.file, &c.line, &c.kind, &c.message, &c.body} {
		*buffer = (*buffer)[:0]
	}
	c.suite = suite
	c.millis = 0
	c.status = status{}
	c.furtherFailures = nil
	c.notes = runner.Notes{}
	c.alone = analyzer.Tally{}
	c.hasFailure, c.hasSkip, c.hasRetries = false, false, false

	for _, a := range tag.Attrs {
		switch string(a.Name) {
		case "classname":
			c.class = append(c.class[:0], a.Value...)
		case "name":
			c.name = append(c.name[:0], a.Value...)
		case "file":
			c.file = append(c.file[:0], a.Value...)
		case "line":
			c.line = append(c.line[:0], a.Value...)
		case "time":
			c.millis = millis(a.Value)
		case "status", "result":
			c.status.note(a.Value)
		case runner.AloneAttribute:
			c.alone.Passed = 1
		case "flaky":
			c.status.flaky = c.status.flaky || string(a.Value) == "true"
		}
	}
}

// lastOutcome returns the outcome of the case's last try.
func (c *testcase) lastOutcome() runner.Outcome {
	switch {
	case c.notes.Marks.Has(runner.Unfinished):
		return runner.Skipped
	case c.hasFailure:
		return runner.Failed
	case c.hasSkip, c.hasRetries && c.notes.Marks.Has(runner.SkippedOnRetry):
		return runner.Skipped
	default:
		return c.status.outcome
	}
}

// hiddenFailures counts the failed tries before the last that have no element.
func (c *testcase) hiddenFailures() int32 {
	hidden := c.notes.EarlierFailures
	// Listed retries leave traces too, and must not count twice.
	if c.notes.TracedFailures > 0 && !c.hasRetries && !c.notes.Marks.Has(runner.ExpectedToFail) {
		hidden = c.notes.TracedFailures
		if c.outcome == runner.Failed {
			hidden--
		}
	}
	if c.status.flaky && !c.hasRetries && c.outcome == runner.Passed {
		hidden = max(hidden, 1)
	}
	return int32(min(hidden, maxHiddenFailures))
}

func (p *parser) readCaseChild(depth int) error {
	c := &p.current
	switch string(p.tag.Name) {
	case "failure", "error":
		p.headers[c.suite].shown.note(&p.tag)
		return p.readCaseFailure()
	case "flakyFailure", "flakyError", "rerunFailure", "rerunError":
		p.headers[c.suite].shown.note(&p.tag)
		if p.tag.Attr(runner.AloneAttribute) != nil {
			c.alone.Failed++
			return p.readContent(nil)
		}
		return p.readRetry()
	case "skipped":
		c.hasSkip = true
		p.noteMarkers()
		return p.readContent(nil)
	case "properties":
		return p.eachProperty(depth, p.noteMarkers)
	case "system-out":
		return p.readCaseOutput()
	case "system-err":
		return p.readCaseErrorOutput()
	case "testcase", "testsuite":
		return p.malformed("a <testcase> is not closed")
	default:
		return p.readContent(nil)
	}
}

func (p *parser) noteMarkers() { p.current.notes.Add(runner.ReadTag(&p.tag.Tag)) }

func (p *parser) readCaseFailure() error {
	c := &p.current
	notes := runner.ReadTag(&p.tag.Tag)
	if notes.Marks.Has(runner.OnlyFailsJob) {
		c.notes.Add(notes)
		return p.readContent(nil)
	}
	if notes.Marks.Has(runner.NoFailure) {
		c.hasSkip = true
		c.notes.Add(notes)
		return p.readContent(nil)
	}
	if c.status.flaky && p.headers[c.suite].excusesFlakes() {
		return p.readRetry() // Firebase Test Lab lists the failed tries of a test that then passed.
	}
	if c.hasFailure {
		return p.readFurtherFailure()
	}

	c.hasFailure = true
	if p.tag.Is("failure") {
		notes.Marks |= runner.FailedInBody
		p.headers[c.suite].shown.failedCases++
	}
	c.notes.Add(notes)
	return p.readFailureText(&c.rawCase)
}

// readFurtherFailure reads a soft assertion or a failed clean-up, which is part of the same try.
func (p *parser) readFurtherFailure() error {
	c := &p.current
	if len(c.furtherFailures) == maxFurtherFailures {
		return p.readContent(nil)
	}

	var further rawCase
	if err := p.readFailureText(&further); err != nil {
		return err
	}
	r, err := p.ingester.add(&further)
	c.furtherFailures = append(c.furtherFailures, r)
	return err
}

// readRetry lists a failed try as a case of its own, since go-junit knows nothing of such elements.
func (p *parser) readRetry() error {
	c := &p.current
	c.hasRetries = true
	retry := rawCase{class: c.class, name: c.name, file: c.file, line: c.line}
	e := element{suite: c.suite, millis: millis(p.tag.Attr("time")), marks: runner.Retried}
	if err := p.readFailureText(&retry); err != nil {
		return err
	}
	return p.add(&retry, e)
}

// readFailureText reads the current element as c's failure.
func (p *parser) readFailureText(c *rawCase) error {
	c.outcome = runner.Failed
	c.kind = append(c.kind, firstBytes(p.tag.Attr("type"), maxMessageBytes)...)
	c.message = append(c.message, firstBytes(p.tag.Attr("message"), maxMessageBytes)...)

	p.text.reset()
	err := p.readContent(p.text.add)
	c.body = append(c.body, p.text.text()...)
	return err
}

// readCaseOutput keeps a case's output only if a runner says there what its XML does not.
func (p *parser) readCaseOutput() error {
	c := &p.current
	if !runner.WantsOutput(p.suites[c.suite], c.name) {
		return p.readContent(nil)
	}

	p.text.reset()
	if err := p.readContent(p.text.add); err != nil {
		return err
	}
	c.notes.Add(runner.ReadOutput(p.text.text()))
	return nil
}

// readCaseErrorOutput shows a case's <system-err> to the suite's runner, if that looks for something there.
func (p *parser) readCaseErrorOutput() error {
	c := &p.current
	r := p.suites[c.suite].Runner
	if r == nil || r.Markers.ErrorOutput == nil {
		return p.readContent(nil)
	}

	var piece []byte
	return p.readContent(func(text []byte, _ bool) {
		piece = append(lastBytes(piece, runner.MaxMarkerBytes), text...)
		c.notes.Add(r.Markers.ErrorOutput(piece))
	})
}
