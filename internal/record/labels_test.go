package record

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/history"
	"github.com/flakeodds/flakeodds/internal/ingest/reports"
)

func TestOverlayDropsWhatWasKnownOfOtherCode(t *testing.T) {
	then := time.Unix(1, 0)
	bottom := analyzer.Labels{
		Commit: "a", CommitTime: then, Parent: "p", Branch: "main", OnDefault: true, Base: "x", BaseTime: then, Run: "1",
	}
	got := Overlay(analyzer.Labels{Commit: "b", Branch: "topic", Base: "y"}, bottom)
	want := analyzer.Labels{Commit: "b", Branch: "topic", Base: "y", Run: "1", Conditions: analyzer.Conditions{}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestConditionsOfEntries(t *testing.T) {
	type conditions = analyzer.Conditions
	linux := reports.Batch{Folder: "junit-linux-1"}
	linuxAgain := reports.Batch{Folder: "junit-linux-2"}
	windows := reports.Batch{Folder: "junit-windows-1"}
	captured := reports.Batch{Folder: "junit-mac", Captured: conditions{"os": "mac"}}
	labelled := reports.Batch{Folder: "junit-bsd", Labels: analyzer.Labels{Conditions: conditions{"job": "unit"}}}
	given := analyzer.Labels{Conditions: conditions{"os": "any"}}

	for name, c := range map[string]struct {
		entries []history.Entry
		want    []conditions
	}{
		"a job's folders": {
			JobEntries([]reports.Batch{linux, captured}, given, "test"),
			[]conditions{{"job": "test", "os": "any", "folder": "junit-linux-"}, {"job": "test", "os": "mac"}},
		},
		"artifacts that differ in a number": {
			ArtifactEntries([]reports.Batch{linux, linuxAgain}, analyzer.Labels{}),
			[]conditions{{}, {}},
		},
		"artifacts that only their names tell apart": {
			ArtifactEntries([]reports.Batch{linux, windows, labelled}, analyzer.Labels{}),
			[]conditions{{"folder": "junit-linux-"}, {"folder": "junit-windows-"}, {"job": "unit"}},
		},
	} {
		var got []conditions
		for _, entry := range c.entries {
			got = append(got, entry.Labels.Conditions)
		}
		if diff := cmp.Diff(c.want, got); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
	}
}

func TestAForksFolderSaysOnlyHowItRan(t *testing.T) {
	own := analyzer.Labels{Branch: "main", OnDefault: true, Run: "9", Conditions: analyzer.Conditions{}}
	for i := range 20 {
		own.Conditions[fmt.Sprint("key", i)] = strings.Repeat("x", 1000)
	}
	got := ArtifactEntries([]reports.Batch{{Labels: own}}, analyzer.Labels{PR: 2, Fork: true})[0].Labels

	if got.Branch != "" || got.OnDefault || got.Run != "" {
		t.Errorf("the folder's word was taken: %+v", got)
	}
	if len(got.Conditions) != 16 || len(got.Conditions["key0"]) > 100 {
		t.Errorf("the conditions were not cut down: %v", got.Conditions)
	}
}

func TestAProvocationIsStoredClipped(t *testing.T) {
	long := strings.Repeat("x", 1000)
	provocation := &analyzer.Provocation{Cause: long, Where: strings.Fields(strings.Repeat(long+" ", 50)), Reservation: long}
	batch := reports.Batch{Labels: analyzer.Labels{Pair: "p", Side: analyzer.SideBase, Provocation: provocation}}

	stored := JobEntries([]reports.Batch{batch}, analyzer.Labels{}, "prove")[0].Labels
	if size := len(fmt.Sprint(*stored.Provocation)); !stored.Provoked || size > 2500 || stored.Provocation.Reservation == "" {
		t.Errorf("the label has %d bytes: %+v", size, stored)
	}
}
