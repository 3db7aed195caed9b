package offline

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/ingest/reports"
)

// A Side is the trials before a change, or after it.
type Side struct {
	// Paths are files, folders or globs of reports.
	Paths []string
	// Count is used if there are no paths.
	Count analyzer.Tally
}

func (s Side) isCount() bool {
	return len(s.Paths) == 0
}

// A Comparison asks whether a change fixed some tests.
type Comparison struct {
	Before, After Side
	// Names are the tests to judge. With none, each test that flaked before the change is judged.
	Names []string
}

// ErrCountOfSeveral says that it is not clear which test a count is of.
var ErrCountOfSeveral = errors.New("a count is of one test; name that test, and no other")

var errNoFlake = errors.New("no test both passed and failed in the --before reports, so there is no flake to judge; " +
	"repeat the tests until one fails, or name a test")

var errOnBothSides = errors.New("both --before and --after match this report; " +
	"give --before only the runs without the change, and --after only the runs with it")

var errOnlyProvoked = errors.New("one side holds only provoked trials, which count only as the base and the head of one proof; " +
	"run `flakeodds prove --recipe`, or give --before and --after the folders base and head of its output")

// Compare returns a verdict for each of the comparison's tests.
func Compare(ctx context.Context, c Comparison, s Settings) ([]analyzer.Verdict, reports.Notes, error) {
	var seen reports.Seen
	samples, notes, err := c.read(ctx, s, &seen)
	if err != nil {
		return nil, notes, err
	}
	samples, err = withProvocation(samples, &notes)
	if err != nil {
		return nil, notes, err
	}
	tests, err := c.tests(samples, s.Options)
	if err != nil {
		return nil, notes, err
	}
	if seen.ReadTwice != "" {
		return nil, notes, fmt.Errorf("%s: %w", seen.ReadTwice, errOnBothSides)
	}
	return analyzer.Compare(samples, s.Options, tests...), notes, nil
}

// read puts both sides' reports into one ledger.
func (c Comparison) read(ctx context.Context, s Settings, seen *reports.Seen) (analyzer.Samples, reports.Notes, error) {
	ledger := &analyzer.Ledger{}
	var notes reports.Notes
	sampleOf := func(side Side) (analyzer.Sample, error) {
		if side.isCount() {
			return analyzer.Sample{Count: side.Count}, nil
		}
		start := len(ledger.Batches)
		more, err := s.read(ctx, side.Paths, ledger, seen)
		notes.Add(more)
		return analyzer.Sample{Batches: ledger.Batches[start:]}, err
	}

	before, err := sampleOf(c.Before)
	if err != nil {
		return analyzer.Samples{}, notes, err
	}
	after, err := sampleOf(c.After)
	return analyzer.Samples{Before: before, After: after, Ledger: ledger}, notes, err
}

// withProvocation marks the samples as a provoked pair, if they are the two sides of one. Other provoked trials count for nothing.
func withProvocation(samples analyzer.Samples, notes *reports.Notes) (analyzer.Samples, error) {
	before, after := samples.Before.Batches, samples.After.Batches
	if len(before) > 0 && isSideOf(before, before[0].Pair, analyzer.SideBase) && isSideOf(after, before[0].Pair, analyzer.SideHead) {
		samples.Paired = true
		samples.Provoked = true
		samples.Provocation = before[0].Provocation
		if own := after[0].Provocation; own != nil && own.Reservation != "" {
			samples.Provocation = own
		}
		return samples, nil
	}

	isOrdinary := func(b analyzer.Batch) bool { return !b.Provoked }
	for _, side := range [][]analyzer.Batch{before, after} {
		if len(side) > 0 && !slices.ContainsFunc(side, isOrdinary) {
			return samples, errOnlyProvoked
		}
	}
	warnOfProvoked(samples.Ledger.Batches, notes)
	return samples, nil
}

// isSideOf reports whether there are batches, and all are of one side of a provoked pair.
func isSideOf(batches []analyzer.Batch, pair string, side analyzer.Side) bool {
	isOther := func(b analyzer.Batch) bool { return b.Pair != pair || b.Side != side }
	return len(batches) > 0 && !slices.ContainsFunc(batches, isOther)
}

// tests returns the tests to judge.
func (c Comparison) tests(samples analyzer.Samples, o analyzer.Options) ([]analyzer.TestID, error) {
	hasCount := c.Before.isCount() || c.After.isCount()
	onlyCounts := c.Before.isCount() && c.After.isCount()
	switch {
	case hasCount && len(c.Names) > 1:
		return nil, ErrCountOfSeveral
	case onlyCounts && len(c.Names) == 0:
		return []analyzer.TestID{{}}, nil
	case onlyCounts:
		return []analyzer.TestID{{Name: c.Names[0]}}, nil
	case len(c.Names) > 0:
		return analyzer.New(samples.Ledger, o).FindAll(c.Names)
	case len(samples.Ledger.Tests()) == 1:
		return []analyzer.TestID{samples.Ledger.Tests()[0].TestID}, nil
	}

	flaked := flakedBefore(samples, o)
	switch {
	case hasCount && len(flaked) != 1:
		return nil, ErrCountOfSeveral
	case len(flaked) == 0:
		return nil, errNoFlake
	default:
		return flaked, nil
	}
}

// flakedBefore returns the tests that both passed and failed before the change, the worst first.
func flakedBefore(samples analyzer.Samples, o analyzer.Options) []analyzer.TestID {
	before := *samples.Ledger
	before.Batches = samples.Before.Batches
	if samples.Provoked {
		return failedIn(&before)
	}

	var flaked []analyzer.TestID
	for _, s := range analyzer.Snapshot(&before, o).Tests {
		isTest := s.Kind == "" || s.Kind == analyzer.KindAmbiguous
		if isTest && s.Tally.Failed > 0 && s.Tally.Passed > 0 {
			flaked = append(flaked, s.Test.TestID)
		}
	}
	return flaked
}

// failedIn returns the tests that failed in a ledger. A provoked base need never have passed.
func failedIn(ledger *analyzer.Ledger) []analyzer.TestID {
	var failed []analyzer.TestID
	for number, test := range ledger.Tests() {
		hasFailed := func(b analyzer.Batch) bool { return b.Tally(number).Failed > 0 }
		if test.Kind == "" && slices.ContainsFunc(ledger.Batches, hasFailed) {
			failed = append(failed, test.TestID)
		}
	}
	return failed
}
