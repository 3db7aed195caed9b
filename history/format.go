package history

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/flakeodds/flakeodds/analyzer"
)

// These types are format v1. Fields may be added; none may change its name or meaning.

const (
	testsPerPage   = 4096
	batchPageBytes = 256 << 10
)

// requirements names what a reader must understand to use a line. This release
// knows none, so it skips every line that has any.
type requirements struct {
	Requires []string `json:"requires,omitempty"`
}

func (r requirements) unmet() []string { return r.Requires }

type idLine struct {
	Class string `json:"class,omitempty"`
	Name  string `json:"name"`
	Scope string `json:"scope,omitempty"`
}

type testLine struct {
	idLine
	Kind    analyzer.Kind `json:"kind,omitempty"`
	File    string        `json:"file,omitempty"`
	Line    int           `json:"line,omitempty"`
	Dialect string        `json:"dialect,omitempty"`
	requirements
}

type batchLine struct {
	analyzer.Labels
	Sources []string `json:"sources,omitempty"`
	requirements
	Ran       lengths     `json:"ran,omitempty"`
	Counts    []countLine `json:"counts,omitempty"`
	Red       lengths     `json:"red,omitempty"`
	Ambiguous lengths     `json:"ambiguous,omitempty"`
	Timed     lengths     `json:"timed,omitempty"`
	Millis    []int32     `json:"ms,omitempty"`
	Fails     []failLine  `json:"fails,omitempty"`
}

type countLine struct {
	Tally tallyLine `json:"n"`
	Tests lengths   `json:"t"`
}

// A tallyLine is passed, failed and skipped trials.
type tallyLine [3]int32

func tallyLineOf(t analyzer.Tally) tallyLine {
	return tallyLine{int32(t.Passed), int32(t.Failed), int32(t.Skipped)}
}

func (t tallyLine) tally() analyzer.Tally {
	return analyzer.Tally{Passed: int(t[0]), Failed: int(t[1]), Skipped: int(t[2])}
}

// failLine has the fields of analyzer.Failure.
type failLine struct {
	Test      int    `json:"t"`
	Millis    int    `json:"ms,omitempty"`
	Signature string `json:"sig,omitempty"`
	Type      string `json:"type,omitempty"`
	Message   string `json:"msg,omitempty"`
	Stack     string `json:"stack,omitempty"`
}

type eventLine struct {
	ID           string             `json:"id"`
	Time         time.Time          `json:"time"`
	Kind         analyzer.EventKind `json:"kind"`
	Test         idLine             `json:"test"`
	PR           int                `json:"pr,omitempty"`
	Head         string             `json:"head,omitempty"`
	Via          string             `json:"via,omitempty"`
	Commit       string             `json:"commit,omitempty"`
	CommitTime   time.Time          `json:"commit_time,omitzero"`
	Before       tallyLine          `json:"before,omitzero"`
	After        tallyLine          `json:"after,omitzero"`
	Luck         float64            `json:"luck,omitempty"`
	FirstFailure time.Time          `json:"first_failure,omitzero"`
	Reason       string             `json:"reason,omitempty"`
	Signatures   []string           `json:"sigs,omitempty"`
	requirements
}

func eventLineOf(e analyzer.Event) eventLine {
	return eventLine{
		ID: e.ID, Time: e.Time.UTC(), Kind: e.Kind, Test: idLine(e.Test), PR: e.PR, Head: e.Head, Via: e.Via,
		Commit: e.Commit, CommitTime: e.CommitTime.UTC(), Before: tallyLineOf(e.Before), After: tallyLineOf(e.After), Luck: e.Luck,
		FirstFailure: e.FirstFailure.UTC(), Reason: e.Reason, Signatures: e.Signatures,
	}
}

func (e eventLine) event() analyzer.Event {
	return analyzer.Event{
		ID: e.ID, Time: e.Time, Kind: e.Kind, Test: analyzer.TestID(e.Test), PR: e.PR, Head: e.Head, Via: e.Via,
		Commit: e.Commit, CommitTime: e.CommitTime, Before: e.Before.tally(), After: e.After.tally(), Luck: e.Luck,
		FirstFailure: e.FirstFailure.UTC(), Reason: e.Reason, Signatures: e.Signatures,
	}
}

// lengths is a set as alternating counts of dictionary lines to skip and to take.
type lengths []int32

func lengthsOf(set analyzer.Set) lengths {
	var out lengths
	var at int32
	for _, span := range set {
		out, at = append(out, span.Start-at, span.End-span.Start), span.End
	}
	return out
}

var errBadSet = errors.New("a set of tests is malformed")

func (l lengths) set() (analyzer.Set, error) {
	if len(l)%2 != 0 {
		return nil, errBadSet
	}
	if len(l) == 0 {
		return nil, nil
	}
	spans := make([]analyzer.Span, 0, len(l)/2)
	var at int64
	for i := 0; i < len(l); i += 2 {
		start := at + int64(l[i])
		if at = start + int64(l[i+1]); l[i] < 0 || l[i+1] < 0 || at > math.MaxInt32 {
			return nil, errBadSet
		}
		spans = append(spans, analyzer.Span{Start: int32(start), End: int32(at)})
	}
	return analyzer.NewSet(spans...), nil
}

type line interface {
	testLine | batchLine | eventLine
	unmet() []string
}

// errNewer marks a line that is whole, but needs a later release.
var errNewer = errors.New("needs a newer flakeodds")

func decodeLine[L line](text []byte) (L, error) {
	var l L
	err := json.Unmarshal(text, &l)
	// A later release may have changed a field's type along with what it requires.
	if unmet := l.unmet(); len(unmet) > 0 {
		return l, fmt.Errorf("%w, for %.60q", errNewer, unmet[0])
	}
	return l, err
}

// appendLine adds a line to a file, first ending a last line that was left open.
func appendLine[L line](content []byte, l L) ([]byte, error) {
	out := bytes.NewBuffer(endLine(content))
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(l)
	return out.Bytes(), err
}

func endLine(content []byte) []byte {
	if len(content) > 0 && content[len(content)-1] != '\n' {
		return append(content, '\n')
	}
	return content
}
