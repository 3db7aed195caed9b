package history

import (
	"testing"

	"github.com/flakeodds/flakeodds/analyzer"
)

func idsOf(events []analyzer.Event) []string {
	var ids []string
	for _, e := range events {
		ids = append(ids, e.ID)
	}
	return ids
}

func TestStoredCorrectionsAreAppliedOnLoading(t *testing.T) {
	t.Parallel()
	got, problems, err := frozen(t, correctionsSample).open().Load(t.Context(), nil)
	must(t, err)
	same(t, "problems", problems, nil)
	same(t, "batches", spell(got), []string{"1: c=P z/x=P z=P", "3: b=P c=P"})
	same(t, "events", idsOf(got.Events), []string{"2", "3", "4", "6", "7"})
	same(t, "corrections", idsOf(got.Corrections()), []string{"2", "3", "4", "7"})
}

// A conclusion that was voided may be drawn again, and then has the ID that it had before.
func TestVoidedEventCanBeWrittenAgain(t *testing.T) {
	t.Parallel()
	r := frozen(t, correctionsSample)
	_, err := r.open().Write(t.Context(), Update{Finish: func(l *analyzer.Ledger) []Page {
		l.Events = append(l.Events, analyzer.Event{ID: "1", Time: january, Kind: analyzer.EventProven, Test: analyzer.TestID{Name: "b"}})
		return nil
	}})
	must(t, err)
	got, _, err := r.open().Load(t.Context(), nil)
	must(t, err)
	same(t, "events", idsOf(got.Events), []string{"2", "3", "4", "6", "7", "1-2"})
}

func TestForgottenReportIsNotTakenAsNew(t *testing.T) {
	t.Parallel()
	store := newRepo(t).open()
	record := Update{Entries: []Entry{entry("1", "a=F"), entry("2", "a=P")}}
	_, err := store.Write(t.Context(), record)
	must(t, err)
	_, err = store.Write(t.Context(), Update{Correct: func(stored *analyzer.Ledger) ([]analyzer.Event, error) {
		e, err := stored.ForgetRun("1", "", january)
		return []analyzer.Event{e}, err
	}})
	must(t, err)

	receipt, err := store.Write(t.Context(), record)
	must(t, err)
	same(t, "duplicates", receipt.Duplicates, []string{"1", "2"})
	same(t, "batches", spell(receipt.Ledger), []string{"2: a=P"})
}
