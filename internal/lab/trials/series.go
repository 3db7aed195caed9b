package trials

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	mathrand "math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/lab/outdir"
	"github.com/flakeodds/flakeodds/internal/sys/process"
)

// A Series is the trials of one command. Open it, Add variants, Run as often as needed, and Close it.
type Series struct {
	command  Command
	variants []variantTotals
	// subject is the test whose outcome is each trial's.
	subject *analyzer.Test
	ledger  analyzer.Ledger
	// firstVoid is the void trial that stopped the series, or nil.
	firstVoid *Trial

	out *output
	// scratch is a folder for the workers' files, which Close removes.
	scratch string
	// marker is a variable that only this series' processes inherit, so that strays can be found.
	marker  string
	started time.Time
	// lastNumber is the number of the trial that was started last.
	lastNumber int
	// running is how many commands are running at this moment.
	running atomic.Int32
	// random orders the variants within each round. If it is nil, they keep their order.
	random *mathrand.Rand
	// rotation holds the settings that each variant takes in turn.
	rotation Matrix

	// deadline is the time after which no trial starts. It is zero if there is none.
	deadline time.Time
	// longest is the duration of the longest trial that has ended by itself.
	longest atomic.Int64
	// hasPassed is the set of the keys of the tests that have passed in some trial.
	hasPassed sync.Map
}

// variantTotals is a variant and the sum of its trials so far.
type variantTotals struct {
	Variant
	started int
	tally   analyzer.Tally
	elapsed time.Duration
}

// Open starts a series, and makes its output folder.
func Open(command Command) (*Series, error) {
	command, err := command.withOwnReports()
	if err != nil {
		return nil, err
	}
	command.Out, err = outdir.Make(command.Out, "run", outdir.Shared)
	if err != nil {
		return nil, err
	}

	// The path is absolute, because commands in other folders are told of files in it.
	temporary, err := filepath.Abs(os.TempDir())
	if err != nil {
		return nil, err
	}
	scratch, err := os.MkdirTemp(temporary, "flakeodds-trials-")
	if err != nil {
		return nil, err
	}
	if err := WriteHelpers(filepath.Join(scratch, helpersFolder)); err != nil {
		return nil, errors.Join(err, os.RemoveAll(scratch))
	}
	out, err := newOutput(command.Out, scratch)
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(scratch))
	}
	return &Series{
		command: command,
		subject: cmp.Or(command.Known, &analyzer.Test{TestID: command.testID()}),
		out:     out,
		scratch: scratch,
		marker:  "FLAKEODDS_RUN=" + rand.Text(),
		started: time.Now(),
	}, nil
}

// Add adds a variant, and returns its index. The indexes count from 0.
func (s *Series) Add(v Variant) (int, error) {
	s.variants = append(s.variants, variantTotals{Variant: v})
	return len(s.variants) - 1, s.out.addBatch(v.Labels)
}

// Shuffle makes each round take the variants in a random order, so that no pattern in time can favour one.
func (s *Series) Shuffle(seed uint64) { s.random = mathrand.New(mathrand.NewPCG(seed, 0)) }

// Rotate makes each variant take the settings of a matrix in turn. Its trials still count together.
func (s *Series) Rotate(m Matrix) { s.rotation = m }

// RunOneAtATime makes the trials from here on run one after another. It must not be called while trials are running.
func (s *Series) RunOneAtATime() { s.command.Parallel = 1 }

// nextOf returns how a variant's next trial is to run.
func (s *Series) nextOf(variant int) Variant {
	totals := &s.variants[variant]
	settings := s.rotation.Variants()
	setting := settings[totals.started%len(settings)]
	totals.started++
	return totals.With(setting)
}

// Restart puts other variants in place of those that were added, and counts from nothing. Only the log keeps the earlier trials.
func (s *Series) Restart(variants []Variant) error {
	for i, v := range variants {
		s.variants[i] = variantTotals{Variant: v}
	}
	s.ledger = analyzer.Ledger{}
	return s.WithholdAll()
}

// Close completes the output folder, and ends whatever the trials left running.
func (s *Series) Close() error {
	process.KillStrays(s.marker)
	return errors.Join(s.out.close(s.subject.TestID, s.started), os.RemoveAll(s.scratch))
}

// Subject returns the test whose outcome is each trial's.
func (s *Series) Subject() analyzer.Test { return *s.subject }

// Tally counts a variant's trials. Its void trials are the skips.
func (s *Series) Tally(variant int) analyzer.Tally { return s.variants[variant].tally }

// Elapsed returns how long a variant's trials have taken in all.
func (s *Series) Elapsed(variant int) time.Duration { return s.variants[variant].elapsed }

// Ledger has a batch for each trial that passed or failed, all on one commit.
func (s *Series) Ledger() *analyzer.Ledger { return &s.ledger }

// FirstVoid returns the void trial that stopped the series, or nil.
func (s *Series) FirstVoid() *Trial { return s.firstVoid }

// ForgetVoid lets the series go on after a void trial. It must not be called while trials are running.
func (s *Series) ForgetVoid() { s.firstVoid = nil }

// VoidError explains the void trial that stopped the series. It is nil if there is none.
func (s *Series) VoidError() error {
	if s.firstVoid == nil {
		return nil
	}
	t := s.firstVoid
	err := fmt.Errorf("trial %d proves nothing: %s", t.Number, t.Why)
	if t.Hung || len(t.Provocations) > 0 {
		return err
	}
	return WithOutput(err, t.Stdout+t.Stderr)
}

// WithOutput adds to an error what a command printed, if anything.
func WithOutput(err error, printed string) error {
	const maxQuoted = 3000
	printed = strings.TrimSpace(printed)
	if printed == "" {
		return err
	}
	return fmt.Errorf("%w%s%s", err, PrintedMark, keepEnds(printed, maxQuoted))
}

// PrintedMark stands in an error before the lines that a command printed.
const PrintedMark = ". It printed:\n"

// A Method is how trials were run. A rate cannot be reused without it.
type Method struct {
	Command   []string `json:"command"`
	Parallel  int      `json:"parallel"`
	TimeoutMs int64    `json:"timeout_ms,omitempty"`
	// Interleaved names the variants that took turns.
	Interleaved []string `json:"interleaved,omitempty"`
	System      string   `json:"system"`
	Cores       int      `json:"cores"`
	Folder      string   `json:"folder"`
	Interrupted bool     `json:"interrupted,omitempty"`
	// Directory is the folder in which a command that flakeodds built ran, from the top of the work tree.
	Directory string `json:"directory,omitempty"`
	// Company is "file" or "suite" if those other tests were run too, since the test gave no answer alone.
	Company string `json:"company,omitempty"`
	// Varied names the conditions that each variant took in turn.
	Varied []string `json:"varied,omitempty"`
	// Seed decided the order of the variants within each round, if that was random.
	Seed int `json:"seed,omitempty"`
}

// Method describes the series. The caller knows what took turns, and whether Ctrl-C ended it.
func (s *Series) Method(interleaved []string, interrupted bool) Method {
	return Method{
		Command:     s.command.Args,
		Parallel:    s.command.Parallel,
		TimeoutMs:   s.command.Timeout.Milliseconds(),
		Interleaved: interleaved,
		System:      runtime.GOOS + "/" + runtime.GOARCH,
		Cores:       runtime.NumCPU(),
		Folder:      s.command.Out,
		Interrupted: interrupted,
		Varied:      s.rotation.Names(),
	}
}

// Discard takes back all the trials of a variant, because one of them shows that none can be
// trusted. The tally and the output folder then have only that trial, as a void one. The log
// keeps them all. Discard must not be called while trials are running.
func (s *Series) Discard(t Trial, why string) error {
	t.MarkVoid(why)
	if s.firstVoid == nil {
		s.firstVoid = &t
	}
	s.variants[t.Variant].tally = t.Tally()
	return s.Withhold(t.Variant)
}

// Withhold leaves one skip in the output folder, in place of a variant's trials. Its tally stays as it is.
func (s *Series) Withhold(variant int) error {
	skip := Trial{Outcome: Void}
	return s.out.batches[variant].replaceWith(newCase(skip, s.resultOf(skip)))
}

// WithholdPassingReports takes the reports of a variant's passing trials out of the output folder.
func (s *Series) WithholdPassingReports(variant int) error {
	return s.out.batches[variant].removePassingReports()
}

// WithholdAll leaves no trial in the output folder, but for the log.
func (s *Series) WithholdAll() error {
	var err error
	for _, batch := range s.out.batches {
		err = errors.Join(err, batch.replaceWith())
	}
	return err
}

// LabelProvoked says in the output folder that the failures were brought about on purpose, and how. That may be nil.
func (s *Series) LabelProvoked(how *analyzer.Provocation) error {
	for _, batch := range s.out.batches {
		batch.labels.Provoked = true
		batch.labels.Provocation = how
		if err := batch.writeLabels(); err != nil {
			return err
		}
	}
	return nil
}

// Adopt puts a failed trial of another series in place of all the trials of a variant.
func (s *Series) Adopt(variant int, t Trial) error {
	s.variants[variant].tally = t.Tally()
	s.lastNumber++
	t.Number = s.lastNumber
	t.Variant = variant
	t.Side = s.variants[variant].Labels.Side
	return errors.Join(s.out.batches[variant].replaceWith(newCase(t, s.resultOf(t))), s.out.logTrial(t))
}

// record counts and logs a trial that has ended.
func (s *Series) record(t Trial) error {
	if t.IsSetAside {
		return errors.Join(s.out.batches[t.Variant].removeReports(t.reportNames), s.out.logTrial(t))
	}
	if t.Outcome == Void && s.firstVoid == nil {
		s.firstVoid = &t
	}
	totals := &s.variants[t.Variant]
	totals.tally = totals.tally.Plus(t.Tally())
	totals.elapsed += t.Elapsed()
	if !t.Hung {
		s.longest.Store(max(s.longest.Load(), int64(t.Elapsed())))
	}
	s.resolveSubject(t.Tests)

	results := t.results
	if s.needsOwnCase(t) {
		own := s.resultOf(t)
		s.out.addCase(t, own)
		results = append(results, own)
	}
	if t.Outcome != Void {
		s.addToLedger(t, results)
	}
	return s.out.logTrial(t)
}

// needsOwnCase reports whether the trial's outcome would be lost unless we write a JUnit case for it.
func (s *Series) needsOwnCase(t Trial) bool {
	switch {
	case t.RanNoTest:
		return false
	case s.command.Reports == "" || s.command.isKnownByAnotherID():
		return true
	case t.Outcome == Void:
		return s.command.Test != ""
	case t.Outcome == Failed:
		// A timeout, a crash or a retry may leave no failure in the reports.
		return !slices.ContainsFunc(s.command.deciding(resultsOfReports(t.results)), TestResult.HasFailed)
	default:
		return false
	}
}

func (s *Series) addToLedger(t Trial, results []analyzer.Result) {
	labels := analyzer.Labels{Time: t.Start, Commit: "trials", OnDefault: true, Conditions: t.Conditions}
	batch := s.ledger.Add(labels, results)
	batch.Measures = map[string]float64{}
	if t.GapMs != nil {
		batch.Measures["gap_ms"] = *t.GapMs
	}
	if t.Load != nil {
		batch.Measures["load"] = *t.Load
	}
}

// resultOf describes a trial as one result of the subject.
func (s *Series) resultOf(t Trial) analyzer.Result {
	result := analyzer.Result{Test: s.subject, Tally: t.Tally(), Red: t.Outcome == Failed}
	if t.Outcome != Failed {
		result.Millis = int32(max(1, t.ElapsedMs))
		return result
	}

	described := s.command.FailureOf(t)
	described.Millis = int(max(1, t.ElapsedMs))
	result.Failures = append(result.Failures, described)
	return result
}
