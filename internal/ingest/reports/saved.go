package reports

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/history"
)

// A savedFile holds labelled batches that could not be written to the history.
// Its format is a promise, as one release may save what a later one records.
type savedFile struct {
	Version int          `json:"flakeodds_batches"`
	Batches []savedBatch `json:"batches"`
}

const savedStart = `{"flakeodds_batches":`

type savedBatch struct {
	analyzer.Labels
	Sources []savedSource `json:"sources"`
}

type savedSource struct {
	Name    string        `json:"name"`
	Digest  string        `json:"digest"`
	Dated   bool          `json:"dated,omitempty"`
	Results []savedResult `json:"results"`
	Reports []savedReport `json:"reports,omitempty"`
}

// savedReport has the fields of history.Report.
type savedReport struct {
	Name      string   `json:"name"`
	Digest    string   `json:"digest"`
	Aliases   []string `json:"aliases,omitempty"`
	Timestamp string   `json:"timestamp,omitempty"`
	Package   string   `json:"package,omitempty"`
	Results   int      `json:"results"`
}

type savedResult struct {
	Class     string         `json:"class,omitempty"`
	Name      string         `json:"name"`
	Scope     string         `json:"scope,omitempty"`
	Kind      analyzer.Kind  `json:"kind,omitempty"`
	File      string         `json:"file,omitempty"`
	Line      int            `json:"line,omitempty"`
	Dialect   string         `json:"dialect,omitempty"`
	Tally     [3]uint32      `json:"n"` // Tally holds the passes, failures and skips.
	XFailed   int32          `json:"xfailed,omitempty"`
	Millis    int32          `json:"ms,omitempty"`
	Red       bool           `json:"red,omitempty"`
	Ambiguous bool           `json:"ambiguous,omitempty"`
	Failures  []savedFailure `json:"fails,omitempty"`
}

// savedFailure has the fields of analyzer.Failure.
type savedFailure struct {
	Test      int    `json:"-"`
	Millis    int    `json:"ms,omitempty"`
	Signature string `json:"sig,omitempty"`
	Type      string `json:"type,omitempty"`
	Message   string `json:"msg,omitempty"`
	Stack     string `json:"stack,omitempty"`
	Unwrapped string `json:"unwrapped,omitempty"`

	FailedAlone int `json:"failed_alone,omitempty"`
	PassedAlone int `json:"passed_alone,omitempty"`
}

// Save writes entries as a file that Read takes in place of reports.
func Save(w io.Writer, entries []history.Entry) error {
	file := savedFile{Version: 1}
	for _, e := range entries {
		batch := savedBatch{Labels: e.Labels}
		for _, s := range e.Sources {
			source := savedSource{Name: s.Name, Digest: s.Digest, Dated: s.Dated}
			for _, r := range s.Results {
				source.Results = append(source.Results, saveResult(r))
			}
			for _, report := range s.Reports {
				source.Reports = append(source.Reports, savedReport(report))
			}
			batch.Sources = append(batch.Sources, source)
		}
		file.Batches = append(file.Batches, batch)
	}
	return json.NewEncoder(w).Encode(file)
}

func saveResult(r analyzer.Result) savedResult {
	saved := savedResult{
		Class:     r.Test.Class,
		Name:      r.Test.Name,
		Scope:     r.Test.Scope,
		Kind:      r.Test.Kind,
		File:      r.Test.File,
		Line:      r.Test.Line,
		Dialect:   r.Test.Dialect,
		Tally:     [3]uint32{uint32(r.Tally.Passed), uint32(r.Tally.Failed), uint32(r.Tally.Skipped)},
		XFailed:   r.XFailed,
		Millis:    r.Millis,
		Red:       r.Red,
		Ambiguous: r.Ambiguous,
	}
	for _, f := range r.Failures {
		saved.Failures = append(saved.Failures, savedFailure(f))
	}
	return saved
}

func loadResult(saved savedResult) analyzer.Result {
	r := analyzer.Result{
		Test: &analyzer.Test{
			TestID:  analyzer.TestID{Class: saved.Class, Name: saved.Name, Scope: saved.Scope},
			Kind:    saved.Kind,
			File:    saved.File,
			Line:    saved.Line,
			Dialect: saved.Dialect,
		},
		Tally:     analyzer.Tally{Passed: int(saved.Tally[0]), Failed: int(saved.Tally[1]), Skipped: int(saved.Tally[2])},
		XFailed:   saved.XFailed,
		Millis:    saved.Millis,
		Red:       saved.Red,
		Ambiguous: saved.Ambiguous,
	}
	for _, f := range saved.Failures {
		r.Failures = append(r.Failures, analyzer.Failure(f))
	}
	return r
}

func isSaved(in *bufio.Reader) bool {
	start, _ := in.Peek(len(savedStart)) // A shorter file is no saved one.
	return string(start) == savedStart
}

func loadSaved(in io.Reader) ([]Batch, error) {
	const maxBytes, maxTrials = 128 << 20, 1 << 30
	var file savedFile
	if err := json.NewDecoder(io.LimitReader(in, maxBytes)).Decode(&file); err != nil {
		return nil, fmt.Errorf("this file of saved batches is damaged or too large (%w); record the reports themselves", err)
	}
	if file.Version != 1 {
		return nil, errors.New("a newer flakeodds saved these batches; upgrade to record them")
	}

	batches := []Batch{} // This is never nil, since nil stands for a file that is a report.
	for _, b := range file.Batches {
		batch := Batch{Folder: b.Folder, Labels: b.Labels, Saved: true}
		for _, s := range b.Sources {
			source := history.Source{Name: s.Name, Digest: s.Digest, Dated: s.Dated}
			for _, r := range s.Results {
				xfailsAreSkips := r.XFailed >= 0 && uint32(r.XFailed) <= r.Tally[2]
				if r.Name == "" || slices.Max(r.Tally[:]) > maxTrials || !xfailsAreSkips {
					return nil, errors.New("this file of saved batches is damaged; record the reports themselves")
				}
				source.Results = append(source.Results, loadResult(r))
			}
			for _, report := range s.Reports {
				source.Reports = append(source.Reports, history.Report(report))
			}
			batch.Sources = append(batch.Sources, source)
		}
		batches = append(batches, batch)
	}
	return batches, nil
}
