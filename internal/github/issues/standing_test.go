package issues

import (
	"strings"
	"testing"
	"time"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/github/api"
)

func TestASkippedTestIsNotCalledSteady(t *testing.T) {
	w := withIssue(t)
	w.pass(1, 20*day)
	w.skipped = []string{"A::a"}
	// The failures have left the window, and one pass has not.
	w.pass(4, 20*day)
	w.want("")
	w.pass(4, 50*day)
	w.want("")
	w.skipped = nil
	w.push()
	w.want("close 1 steady")
}

func TestAMaskedTestIsNotCalledSteady(t *testing.T) {
	w := withIssue(t)
	w.mergeFix()
	retry := []analyzer.Edit{{Kind: analyzer.EditMasks}}
	w.ledger.Events = append(w.ledger.Events, analyzer.Event{Time: w.now, Kind: analyzer.EventEdits, Test: id("A::a"), PR: 7, Commit: "head", Edits: retry})
	w.set(1, api.IssueClosed)
	w.want("tell 1 awaiting")
	for range 3 {
		w.pass(30, 2*day)
		w.want("")
	}
}

func TestAnOldFixGetsNoCreditForALaterFailure(t *testing.T) {
	w := withIssue(t)
	w.mergeFix()
	w.pass(30, 0)
	w.want("close 1 fixed")
	// The test breaks, and is mended without a claim.
	w.broken = []string{"A::a"}
	w.pass(6, time.Hour)
	w.want("reopen 1")
	w.broken = nil
	w.pass(3, time.Hour)
	w.want("close 1 steady")
}

func TestWorkflowsWithDifferentWindowsDoNotFight(t *testing.T) {
	w := withIssue(t)
	w.pass(2, 5*day)
	w.window = 7 * day
	w.want("close 1 steady")
	w.window = 0
	w.want("")
	w.push("A::a")
	w.want("reopen 1")
}

func TestAnUndoneCorrectionReopens(t *testing.T) {
	w := withIssue(t)
	w.wait(day)
	whole := w.ledger
	w.correct(analyzer.Event{Kind: analyzer.EventForgetTest, Test: id("A::a"), Until: w.now})
	forgetting := whole.Events[len(whole.Events)-1]
	known := len(w.ledger.Events)
	w.want("close 1 vanished")

	w.wait(time.Hour)
	whole.Events = append(whole.Events, w.ledger.Events[known:]...)
	w.ledger = whole
	w.correct(analyzer.Event{Kind: analyzer.EventUndo, Test: id("A::a"), Voids: []string{forgetting.ID}})
	if comment := (Wording{}).Comment(w.want("reopen 1")[0]); !strings.Contains(comment, "A correction was undone") {
		t.Errorf("the comment is %q", comment)
	}
}

func TestASetUpThatFailsNowAndThenIsNotCalledBroken(t *testing.T) {
	w := newWorld(t, "A::a", "A::setUp")
	w.flake(3, "A::setUp")
	w.push("A::setUp")
	created := w.want("create 1 setUp")[0]
	text := Wording{}.Title(created) + Wording{}.Body(created)
	for _, wrong := range []string{"Broken", "every time", "closes once it passes", "Fixes #"} {
		if strings.Contains(text, wrong) {
			t.Errorf("the issue says %q:\n%s", wrong, text)
		}
	}
}
