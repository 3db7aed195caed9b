package retry

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"slices"
	"time"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/ingest/junit"
)

// The report lists retries as Maven's Surefire does, which most readers know. The attributes that start with
// "flakeodds-" are those of package runner. They tell our own reader which tries were made alone, and so are no trials.

type junitReport struct {
	XMLName xml.Name      `xml:"testsuites"`
	Suites  []*junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	junitGroup
	Started  string      `xml:"timestamp,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Cases    []junitCase `xml:"testcase"`
}

// A junitGroup is what the tests of one suite have in common.
type junitGroup struct {
	Name   string        `xml:"name,attr"`
	Scope  string        `xml:"hostname,attr,omitempty"`
	Runner string        `xml:"flakeodds-runner,attr"`
	Kind   analyzer.Kind `xml:"flakeodds-kind,attr,omitempty"`
}

type junitCase struct {
	Class       string         `xml:"classname,attr"`
	Name        string         `xml:"name,attr"`
	File        string         `xml:"file,attr,omitempty"`
	Line        int            `xml:"line,attr,omitempty"`
	Seconds     string         `xml:"time,attr"`
	PassedAlone bool           `xml:"flakeodds-alone,attr,omitempty"`
	Failures    []junitFailure `xml:"failure"`
	Reruns      []junitFailure `xml:"rerunFailure"`
	Flakes      []junitFailure `xml:"flakyFailure"`
	Skipped     *junitSkip     `xml:"skipped"`
	Output      string         `xml:"system-out,omitempty"`
}

type junitFailure struct {
	Type    string `xml:"type,attr,omitempty"`
	Message string `xml:"message,attr,omitempty"`
	Seconds string `xml:"time,attr,omitempty"`
	Alone   bool   `xml:"flakeodds-alone,attr,omitempty"`
	Text    string `xml:",chardata"`
}

type junitSkip struct {
	Type string `xml:"type,attr,omitempty"`
}

// report returns the JUnit of a suite's results, and of the retries in a result.
func (r Result) report(results []analyzer.Result, started time.Time) ([]byte, error) {
	var report junitReport
	suites := map[junitGroup]*junitSuite{}
	for _, result := range results {
		group := groupOf(result)
		suite := suites[group]
		if suite == nil {
			suite = &junitSuite{junitGroup: group, Started: started.UTC().Format(time.RFC3339Nano)}
			suites[group] = suite
			report.Suites = append(report.Suites, suite)
		}
		for _, c := range r.casesOf(result) {
			suite.Cases = append(suite.Cases, c)
			suite.Tests++
			suite.Failures += min(len(c.Failures), 1)
		}
	}
	text, err := xml.MarshalIndent(report, "", " ")
	return slices.Concat([]byte(xml.Header), text, []byte("\n")), err
}

func groupOf(result analyzer.Result) junitGroup {
	t := result.Test
	group := junitGroup{Name: t.Class, Scope: t.Scope, Runner: t.Dialect, Kind: t.Kind}
	// jest's and mocha's class is a title, which would give each test a suite of its own.
	if t.Scope != "" {
		group.Name = t.Scope
	}
	if result.Ambiguous {
		group.Kind = analyzer.KindAmbiguous
	}
	if group.Runner == "" {
		group.Runner = "unknown"
	}
	return group
}

// casesOf returns one case for all of a test's failures, and one for each further pass or skip.
func (r Result) casesOf(result analyzer.Result) []junitCase {
	t := result.Test
	plain := junitCase{Class: t.Class, Name: t.Name, File: t.File, Line: t.Line, Seconds: seconds(int(result.Millis))}
	passes := result.Tally.Passed

	var cases []junitCase
	if result.Tally.Failed > 0 && !result.Red && passes > 0 {
		chain := plain
		chain.Flakes = failuresOf(result)[:result.Tally.Failed]
		cases = append(cases, chain)
		passes--
	} else if result.Tally.Failed > 0 {
		cases = append(cases, r.failedCase(plain, result))
	}

	cases = append(cases, slices.Repeat([]junitCase{plain}, passes)...)
	for i := range result.Tally.Skipped {
		skip := plain
		skip.Skipped = &junitSkip{}
		if i < int(result.XFailed) {
			skip.Skipped.Type = "pytest.xfail"
		}
		cases = append(cases, skip)
	}
	return cases
}

// failedCase shows a test as passed only if the job is green, so that no reader of a red job's report finds nothing wrong.
func (r Result) failedCase(c junitCase, result analyzer.Result) junitCase {
	inSuite := failuresOf(result)
	tries := result.Tally.Failed
	var alone []junitFailure
	at := slices.IndexFunc(r.Failed, func(f Retried) bool { return f.Test.TestID == result.Test.TestID })
	if at >= 0 {
		for _, f := range r.Failed[at].Failures {
			alone = append(alone, junitFailure{Type: f.Type, Message: f.Message, Text: f.Stack, Alone: true})
		}
	}

	if r.IsSaved() {
		c.Flakes = slices.Concat(inSuite[:tries], alone)
		c.PassedAlone = true
		return c
	}
	c.Seconds = inSuite[0].Seconds
	// One try may have several failures, as when its clean-up fails too.
	c.Failures = slices.Concat(inSuite[:1], inSuite[tries:])
	c.Reruns = slices.Concat(inSuite[1:tries], alone)
	if at >= 0 && r.Failed[at].Retries.Passed > 0 {
		c.PassedAlone = true
		c.Output = "The test then passed on a retry, which ran it alone."
	}
	return c
}

// failuresOf returns at least one failure for each failed try, although a runner may not have described them all.
func failuresOf(result analyzer.Result) []junitFailure {
	var failures []junitFailure
	for _, f := range result.Failures {
		failures = append(failures, junitFailure{Type: f.Type, Message: f.Message, Seconds: seconds(f.Millis), Text: f.Stack})
	}
	if len(failures) == 0 {
		failures = append(failures, junitFailure{Seconds: seconds(0)})
	}
	for len(failures) < result.Tally.Failed {
		failures = append(failures, failures[0])
	}
	return failures
}

func seconds(millis int) string { return fmt.Sprintf("%.3f", float64(millis)/1000) }

// asRecorded returns results as the history will read them from the report, with one result for each test.
func asRecorded(results []analyzer.Result) ([]analyzer.Result, error) {
	if len(results) == 0 {
		return nil, nil
	}
	text, err := Result{}.report(results, time.Time{})
	if err != nil {
		return nil, err
	}
	report, err := junit.NewReader(false).Read(bytes.NewReader(text))
	return report.Results, err
}
