package correct

import (
	"context"
	"errors"
	"fmt"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/output/words"
)

var errNotInForce = errors.New("no such correction is in force; `flakeodds corrections` lists those that are")

// Rename joins a test's record to that of its new name. The names are as the maintainer typed them.
type Rename struct{ Old, New string }

// ids looks the names up as they were recorded, since an earlier rename makes both stand for one test.
func (r Rename) ids(s state) (old, renamed analyzer.TestID, err error) {
	asStored := analyzer.New(s.stored, s.analysis.Options())
	old, err = asStored.Find(r.Old)
	if err != nil {
		// A subtest that went with its renamed parent has a name under which it may never have run.
		old, err = s.everyName().Find(r.Old)
	}
	if err != nil {
		return old, renamed, err
	}
	renamed, err = asStored.Find(r.New)
	if err != nil {
		err = fmt.Errorf("%w (the new name must have run once, on any branch)", err)
	}
	return old, renamed, err
}

// everyName returns an analysis that knows each name which a test has had, and joins none of them.
func (s state) everyName() *analyzer.Analysis {
	var results []analyzer.Result
	for _, test := range s.ledger.Tests() {
		results = append(results, analyzer.Result{Test: test})
	}
	var names analyzer.Ledger
	names.Add(analyzer.Labels{}, results)
	return analyzer.New(&names, s.analysis.Options())
}

func (r Rename) events(ctx context.Context, s state) ([]analyzer.Event, error) {
	old, renamed, err := r.ids(s)
	if err != nil {
		return nil, err
	}
	if current := s.ledger.CurrentName(old); current != old {
		if made, _ := r.inForce(ctx, s); len(made) > 0 && current == renamed {
			return nil, nil
		}
		return nil, fmt.Errorf("%s has been renamed to %s already; rename that one, or undo the rename",
			words.Code(old.String()), words.Code(current.String()))
	}
	e, err := s.ledger.Rename(old, renamed, s.reason, s.analysis.Options().Now)
	return []analyzer.Event{e}, err
}

func (r Rename) inForce(_ context.Context, s state) ([]analyzer.Event, error) {
	old, renamed, err := r.ids(s)
	return s.correctionsWhere(func(e analyzer.Event) bool { return e.Kind == analyzer.EventRename && e.Test == old && e.To == renamed }), err
}

// ForgetRun leaves out what a workflow run has recorded so far.
type ForgetRun struct{ Run string }

func (f ForgetRun) events(_ context.Context, s state) ([]analyzer.Event, error) {
	e, err := s.ledger.ForgetRun(f.Run, s.reason, s.analysis.Options().Now)
	return []analyzer.Event{e}, err
}

func (f ForgetRun) inForce(_ context.Context, s state) ([]analyzer.Event, error) {
	return s.correctionsWhere(func(e analyzer.Event) bool { return e.Kind == analyzer.EventForgetRun && e.Run == f.Run }), nil
}

// ForgetTest leaves out a test's trials so far.
type ForgetTest struct{ Name string }

func (f ForgetTest) events(_ context.Context, s state) ([]analyzer.Event, error) {
	test, err := s.analysis.Find(f.Name)
	if err != nil {
		return nil, err
	}
	e, err := s.ledger.ForgetTest(test, s.reason, s.analysis.Options().Now)
	return []analyzer.Event{e}, err
}

func (f ForgetTest) inForce(_ context.Context, s state) ([]analyzer.Event, error) {
	test, err := s.analysis.Find(f.Name)
	return s.correctionsWhere(func(e analyzer.Event) bool { return e.Kind == analyzer.EventForgetTest && e.Test == test }), err
}
