package history

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/flakeodds/flakeodds/analyzer"
)

// The types in this file are format v1, which docs/history.md describes. A field may be
// added, along with a line in the frozen sample, but none may change its name or meaning.

const (
	// testsPerPage is part of the format, since a test's dictionary line is worked out from its page's number.
	testsPerPage = 4096
	// batchPageBytes is the size after which a writer starts a new page of batches.
	batchPageBytes = 256 << 10
)

// correctionsFeature marks the events that change how other lines are read, so that a release which ignores them says so.
const correctionsFeature = "corrections"

// requirements names what a reader must understand to use a line. It skips a line with any that it does not know.
type requirements struct {
	Requires []string `json:"requires,omitempty"`
}

func (r requirements) unmet() []string {
	return slices.DeleteFunc(slices.Clone(r.Requires), func(feature string) bool { return feature == correctionsFeature })
}

func requirementsOf(kind analyzer.EventKind) requirements {
	switch kind {
	case analyzer.EventRename, analyzer.EventForgetRun, analyzer.EventForgetTest, analyzer.EventUndo:
		return requirements{Requires: []string{correctionsFeature}}
	default:
		return requirements{}
	}
}

// An idLine identifies a test. It has the fields of [analyzer.TestID].
type idLine struct {
	Class string `json:"class,omitempty"`
	Name  string `json:"name"`
	Scope string `json:"scope,omitempty"`
}

// A testLine is one line of a month's dictionary.
type testLine struct {
	idLine
	Kind    analyzer.Kind `json:"kind,omitempty"`
	File    string        `json:"file,omitempty"`
	Line    int           `json:"line,omitempty"`
	Dialect string        `json:"dialect,omitempty"`
	// At is the line's own number in the dictionary. The first release did not write it.
	At *int `json:"at,omitempty"`
	requirements
}

func testLineOf(t *analyzer.Test, at int) testLine {
	return testLine{idLine: idLine(t.TestID), Kind: t.Kind, File: t.File, Line: t.Line, Dialect: t.Dialect, At: &at}
}

func (l testLine) test() *analyzer.Test {
	return &analyzer.Test{TestID: analyzer.TestID(l.idLine), Kind: l.Kind, File: l.File, Line: l.Line, Dialect: l.Dialect}
}

// A batchLine is one line of a page of batches. It refers to tests by their dictionary lines.
type batchLine struct {
	analyzer.Labels
	Sources  []string      `json:"sources,omitempty"`
	Reports  *reportFilter `json:"reports,omitempty"`
	Packages []string      `json:"packages,omitempty"`
	Leap     *leap         `json:"leap,omitempty"`
	Appended bool          `json:"appended,omitempty"`
	requirements
	Ran       runLengths  `json:"ran,omitempty"`
	Counts    []countLine `json:"counts,omitempty"`
	XFailed   []xfailLine `json:"xfailed,omitempty"`
	Red       runLengths  `json:"red,omitempty"`
	Ambiguous runLengths  `json:"ambiguous,omitempty"`
	Timed     runLengths  `json:"timed,omitempty"`
	Millis    []int32     `json:"ms,omitempty"`
	Fails     []failLine  `json:"fails,omitempty"`
}

// A countLine gives the tests of a batch that have the same tally.
type countLine struct {
	Tally tallyLine  `json:"n"`
	Tests runLengths `json:"t"`
}

// An xfailLine gives the tests of a batch that have the same number of expected failures among their skips.
type xfailLine struct {
	Trials int32      `json:"n"`
	Tests  runLengths `json:"t"`
}

// A tallyLine holds the numbers of passes, failures and skips, in that order.
type tallyLine [3]int32

func tallyLineOf(t analyzer.Tally) tallyLine {
	return tallyLine{int32(t.Passed), int32(t.Failed), int32(t.Skipped)}
}

func (t tallyLine) tally() analyzer.Tally {
	return analyzer.Tally{Passed: int(t[0]), Failed: int(t[1]), Skipped: int(t[2])}
}

// A failLine describes one failed trial. It has the fields of [analyzer.Failure].
type failLine struct {
	Test      int    `json:"t"`
	Millis    int    `json:"ms,omitempty"`
	Signature string `json:"sig,omitempty"`
	Type      string `json:"type,omitempty"`
	Message   string `json:"msg,omitempty"`
	Stack     string `json:"stack,omitempty"`
	Unwrapped string `json:"unwrapped,omitempty"`

	FailedAlone int `json:"failed_alone,omitempty"`
	PassedAlone int `json:"passed_alone,omitempty"`
}

// An eventLine is one line of the file of events.
type eventLine struct {
	ID           string             `json:"id"`
	Time         time.Time          `json:"time"`
	Kind         analyzer.EventKind `json:"kind"`
	Test         idLine             `json:"test,omitzero"`
	PR           int                `json:"pr,omitempty"`
	Head         string             `json:"head,omitempty"`
	Via          string             `json:"via,omitempty"`
	Confidence   float64            `json:"confidence,omitempty"`
	MaxRate      float64            `json:"max_rate,omitempty"`
	Commit       string             `json:"commit,omitempty"`
	CommitTime   time.Time          `json:"commit_time,omitzero"`
	Before       tallyLine          `json:"before,omitzero"`
	After        tallyLine          `json:"after,omitzero"`
	Luck         float64            `json:"luck,omitempty"`
	FirstFailure time.Time          `json:"first_failure,omitzero"`
	Reason       string             `json:"reason,omitempty"`
	Signatures   []string           `json:"sigs,omitempty"`
	Edits        []editLine         `json:"edits,omitempty"`
	Issue        int                `json:"issue,omitempty"`
	File         string             `json:"file,omitempty"`
	Owners       []string           `json:"owners,omitempty"`
	To           idLine             `json:"to,omitzero"`
	Run          string             `json:"run,omitempty"`
	Until        time.Time          `json:"until,omitzero"`
	Subtests     bool               `json:"subtests,omitempty"`
	Voids        []string           `json:"voids,omitempty"`
	Leap         *leap              `json:"leap,omitempty"`
	requirements
}

// An editLine describes one line of a claim's diff. It has the fields of [analyzer.Edit].
type editLine struct {
	Kind analyzer.EditKind `json:"kind"`
	File string            `json:"file,omitempty"`
	Line int               `json:"line,omitempty"`
	Text string            `json:"text,omitempty"`
}

func eventLineOf(e analyzer.Event) eventLine {
	var edits []editLine
	for _, edit := range e.Edits {
		edits = append(edits, editLine(edit))
	}
	return eventLine{
		ID:           e.ID,
		Time:         e.Time.UTC(),
		Kind:         e.Kind,
		Test:         idLine(e.Test),
		PR:           e.PR,
		Head:         e.Head,
		Via:          e.Via,
		Confidence:   e.Confidence,
		MaxRate:      e.MaxRate,
		Commit:       e.Commit,
		CommitTime:   e.CommitTime.UTC(),
		Before:       tallyLineOf(e.Before),
		After:        tallyLineOf(e.After),
		Luck:         e.Luck,
		FirstFailure: e.FirstFailure.UTC(),
		Reason:       e.Reason,
		Signatures:   e.Signatures,
		Edits:        edits,
		Issue:        e.Issue,
		File:         e.File,
		Owners:       e.Owners,
		To:           idLine(e.To),
		Run:          e.Run,
		Until:        e.Until.UTC(),
		Subtests:     e.Subtests,
		Voids:        e.Voids,
		requirements: requirementsOf(e.Kind),
	}
}

func (l eventLine) event() analyzer.Event {
	var edits []analyzer.Edit
	for _, edit := range l.Edits {
		edits = append(edits, analyzer.Edit(edit))
	}
	return analyzer.Event{
		ID:           l.ID,
		Time:         l.Time,
		Kind:         l.Kind,
		Test:         analyzer.TestID(l.Test),
		PR:           l.PR,
		Head:         l.Head,
		Via:          l.Via,
		Confidence:   l.Confidence,
		MaxRate:      l.MaxRate,
		Commit:       l.Commit,
		CommitTime:   l.CommitTime,
		Before:       l.Before.tally(),
		After:        l.After.tally(),
		Luck:         l.Luck,
		FirstFailure: l.FirstFailure.UTC(),
		Reason:       l.Reason,
		Signatures:   l.Signatures,
		Edits:        edits,
		Issue:        l.Issue,
		File:         l.File,
		Owners:       l.Owners,
		To:           analyzer.TestID(l.To),
		Run:          l.Run,
		Until:        l.Until,
		Subtests:     l.Subtests,
		Voids:        l.Voids,
	}
}

// A runLengths is a set of dictionary lines, stored as alternating counts of lines to skip and to take.
// For example, [2,3,1,1] holds the lines 2, 3, 4 and 6.
type runLengths []int32

func runLengthsOf(set analyzer.Set) runLengths {
	var lengths runLengths
	var previousEnd int32
	for _, span := range set {
		lengths = append(lengths, span.Start-previousEnd, span.End-span.Start)
		previousEnd = span.End
	}
	return lengths
}

var errBadSet = errors.New("a set of tests is malformed")

func (l runLengths) set() (analyzer.Set, error) {
	if len(l)%2 != 0 {
		return nil, errBadSet
	}
	if len(l) == 0 {
		return nil, nil
	}

	spans := make([]analyzer.Span, 0, len(l)/2)
	var end int64
	for i := 0; i < len(l); i += 2 {
		skip := int64(l[i])
		take := int64(l[i+1])
		start := end + skip
		end = start + take
		if skip < 0 || take < 0 || end > math.MaxInt32 {
			return nil, errBadSet
		}
		spans = append(spans, analyzer.Span{Start: int32(start), End: int32(end)})
	}
	return analyzer.NewSet(spans...), nil
}

// anyLine is any of the three types of line.
type anyLine interface {
	testLine | batchLine | eventLine
	unmet() []string
}

// errNeedsNewerRelease marks a line that is not damaged, but that only a later release can use.
var errNeedsNewerRelease = errors.New("needs a newer flakeodds")

func decodeLine[L anyLine](text []byte) (L, error) {
	var l L
	err := json.Unmarshal(text, &l)
	// The requirements come before the error, because a later release may have changed a field's type.
	if unmet := l.unmet(); len(unmet) > 0 {
		return l, fmt.Errorf("%w, for %.60q", errNeedsNewerRelease, unmet[0])
	}
	return l, err
}

// appendLine adds a line to a file's content.
func appendLine[L anyLine](content []byte, l L) ([]byte, error) {
	out := bytes.NewBuffer(endLastLine(content))
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(l)
	return out.Bytes(), err
}

// endLastLine adds the final line end if the content lacks it, so that a damaged line does not spoil the next.
func endLastLine(content []byte) []byte {
	if len(content) > 0 && content[len(content)-1] != '\n' {
		return append(content, '\n')
	}
	return content
}
