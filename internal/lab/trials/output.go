package trials

import (
	"cmp"
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/ingest/reports"
)

// An output is a folder that `record` and the Action accept. It holds the log, and a batch for each variant.
type output struct {
	dir string
	log *os.File
	// scratch is a folder outside dir, which outlasts the call of close.
	scratch string
	batches []*batchFolder
}

// A batchFolder holds the labels and the reports of one variant.
type batchFolder struct {
	dir    string
	labels analyzer.Labels
	// reportsDir holds the reports until the series is closed. It is dir itself, unless the batch is a side of a proof.
	// A proof may yet take its trials back, so one that is killed must leave none from which a verdict could be made.
	reportsDir string
	// cases are the trials that no report of their own shows. They are written at the end.
	cases []junitCase
	// passingReports names the reports of the trials that passed.
	passingReports []string
}

type junitSuite struct {
	XMLName xml.Name    `xml:"testsuite"`
	Name    string      `xml:"name,attr"`
	Scope   string      `xml:"hostname,attr"`
	Started string      `xml:"timestamp,attr"`
	Cases   []junitCase `xml:"testcase"`
}

type junitCase struct {
	Class   string        `xml:"classname,attr,omitempty"`
	Name    string        `xml:"name,attr"`
	Seconds string        `xml:"time,attr"`
	Failure *junitFailure `xml:"failure"`
	Skipped *struct{}     `xml:"skipped"`
}

type junitFailure struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// newOutput starts the log in a folder that exists.
func newOutput(dir, scratch string) (*output, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	log, err := os.Create(filepath.Join(dir, reports.LogFile))
	if err != nil {
		return nil, err
	}
	return &output{dir: dir, log: log, scratch: scratch}, nil
}

// addBatch makes the folder of the next variant, which is named by its side or its number.
func (o *output) addBatch(labels analyzer.Labels) error {
	name := cmp.Or(string(labels.Side), strconv.Itoa(len(o.batches)+1))
	batch := &batchFolder{dir: filepath.Join(o.dir, name), labels: labels}
	batch.reportsDir = batch.dir
	if labels.Side != "" {
		batch.reportsDir = filepath.Join(o.scratch, "reports-"+name)
	}
	o.batches = append(o.batches, batch)
	return batch.create()
}

// contains reports whether a file lies in the output folder, where a wide pattern can find our own copies.
func (o *output) contains(path string) bool {
	absolute, err := filepath.Abs(path)
	return err == nil && strings.HasPrefix(absolute, o.dir+string(filepath.Separator))
}

func (o *output) logTrial(t Trial) error {
	if t.Outcome == Passed {
		batch := o.batches[t.Variant]
		batch.passingReports = append(batch.passingReports, t.reportNames...)
	}
	return json.NewEncoder(o.log).Encode(t)
}

// moveReports moves a trial's reports here, so that no later trial can be credited with them.
func (o *output) moveReports(t *Trial, files []reportFile) error {
	for i, file := range files {
		name := fmt.Sprintf("%06d-%d.xml", t.Number, i)
		t.reportNames = append(t.reportNames, name)
		if err := os.WriteFile(filepath.Join(o.batches[t.Variant].reportsDir, name), file.content, 0o644); err != nil {
			return err
		}
		if err := os.Remove(file.path); err != nil {
			return err
		}
	}
	return nil
}

func newCase(t Trial, r analyzer.Result) junitCase {
	c := junitCase{Seconds: fmt.Sprintf("%.3f", t.ElapsedMs/1000)}
	if t.Outcome == Void {
		c.Skipped = &struct{}{}
	}
	for _, f := range r.Failures {
		c.Failure = &junitFailure{Message: f.Message, Text: f.Stack}
	}
	return c
}

// addCase adds a trial to the report that we write ourselves.
func (o *output) addCase(t Trial, r analyzer.Result) {
	batch := o.batches[t.Variant]
	batch.cases = append(batch.cases, newCase(t, r))
}

// close ends the log, adds the reports that were held back, and writes our own report for each variant that needs one.
func (o *output) close(subject analyzer.TestID, started time.Time) error {
	err := o.log.Close()
	for _, batch := range o.batches {
		err = errors.Join(err, batch.releaseReports(), batch.writeCases(subject, started))
	}
	return err
}

// replaceWith leaves these cases in the batch, in place of all its cases and reports.
func (b *batchFolder) replaceWith(cases ...junitCase) error {
	b.cases = cases
	b.passingReports = nil
	if err := errors.Join(os.RemoveAll(b.dir), os.RemoveAll(b.reportsDir)); err != nil {
		return err
	}
	return b.create()
}

func (b *batchFolder) removePassingReports() error {
	names := b.passingReports
	b.passingReports = nil
	return b.removeReports(names)
}

func (b *batchFolder) removeReports(names []string) error {
	var err error
	for _, name := range names {
		err = errors.Join(err, os.Remove(filepath.Join(b.reportsDir, name)))
	}
	return err
}

func (b *batchFolder) releaseReports() error {
	if b.reportsDir == b.dir {
		return nil
	}
	return os.CopyFS(b.dir, os.DirFS(b.reportsDir))
}

func (b *batchFolder) create() error {
	if err := errors.Join(os.Mkdir(b.dir, 0o755), os.MkdirAll(b.reportsDir, 0o755)); err != nil {
		return err
	}
	return b.writeLabels()
}

func (b *batchFolder) writeLabels() error {
	text, err := json.Marshal(b.labels)
	if err != nil {
		return err
	}
	return b.write(reports.LabelsFile, text)
}

func (b *batchFolder) writeCases(subject analyzer.TestID, started time.Time) error {
	if len(b.cases) == 0 {
		return nil
	}
	// The cases are named last, because the first trials may have ended before any runner gave the test's id.
	for i := range b.cases {
		b.cases[i].Class = subject.Class
		b.cases[i].Name = subject.Name
	}
	suite := junitSuite{Name: "flakeodds", Scope: subject.Scope, Started: started.UTC().Format(time.RFC3339Nano), Cases: b.cases}
	text, err := xml.MarshalIndent(suite, "", " ")
	if err != nil {
		return err
	}
	return b.write("command.xml", text)
}

func (b *batchFolder) write(name string, content []byte) error {
	return os.WriteFile(filepath.Join(b.dir, name), content, 0o644)
}
