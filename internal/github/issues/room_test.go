package issues

import (
	"strings"
	"testing"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/github/api"
)

// fullOfIdle returns a world whose only place is held by A::a, which has not failed for 40 days.
func fullOfIdle(t *testing.T) *world {
	t.Helper()
	w := newWorld(t, "A::a", "B::b")
	w.limits.Open = 1
	w.flake(2, "A::a")
	w.want("create 1 a")
	w.pass(2, 20*day)
	w.want("edit 1")
	return w
}

func TestAnIdleIssueMakesRoomAndReturns(t *testing.T) {
	w := fullOfIdle(t)
	w.flake(3, "B::b")
	w.want("close 1 shelved; create 2 b")
	// An issue whose test fails lately keeps its place, even against a costlier one.
	w.flake(5, "A::a")
	w.want("")
	w.set(2, api.IssueClosed)
	w.want("reopen 1")
}

func TestAnIssueThatAPersonReopenedIsNotShelvedAgain(t *testing.T) {
	w := fullOfIdle(t)
	w.flake(3, "B::b")
	w.want("close 1 shelved; create 2 b")
	w.set(1, api.IssueOpen)
	w.set(2, api.IssueClosed)
	w.push("B::b")
	w.want("")
}

func TestAnIdleIssueKeepsItsPlace(t *testing.T) {
	for name, arrange := range map[string]func(*world){
		"while no new issue is allowed": func(w *world) { w.limits.New = 0 },
		"while a fix is under way": func(w *world) {
			w.ledger.Note(analyzer.EventClaim, analyzer.Claim{Test: id("A::a"), PR: 7, Head: "head"}, w.now)
		},
		"while its test is skipped": func(w *world) { w.skipped = []string{"A::a"} },
	} {
		t.Run(name, func(t *testing.T) {
			w := fullOfIdle(t)
			arrange(w)
			w.flake(3, "B::b")
			w.want("")
		})
	}
}

func TestAFlakeThatTurnsJobsRedTakesThePlaceOfOneThatDoesNot(t *testing.T) {
	w := newWorld(t, "A::a", "B::b")
	w.limits.Open = 1
	w.retried = []string{"A::a"}
	w.flake(6, "A::a")
	w.want("create 1 a")
	w.flake(2, "B::b")
	w.want("")
	w.flake(1, "B::b")
	shelving := w.want("close 1 shelved; create 2 b")[0]
	if comment := (Wording{}).Comment(shelving); !strings.Contains(comment, "turned no job red") {
		t.Errorf("the comment is %q", comment)
	}
	w.flake(3, "A::a")
	w.want("")
}

func TestARecurrenceIsToldEvenWithoutRoom(t *testing.T) {
	w := withIssue(t)
	w.mergeFix()
	w.pass(30, 0)
	w.want("close 1 fixed")
	w.limits.Open = 0
	w.push("A::a")
	if comment := (Wording{}).Comment(w.want("tell 1 shelved")[0]); !strings.Contains(comment, "Failing again") {
		t.Errorf("the comment is %q", comment)
	}
	w.push("A::a")
	w.want("")
	w.limits.Open = 1
	w.want("reopen 1")
}
