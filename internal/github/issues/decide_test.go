package issues

import (
	"slices"
	"testing"
	"time"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/github/api"
)

func TestOneFailureGetsNoIssue(t *testing.T) {
	w := newWorld(t, "A::a")
	w.flake(1, "A::a")
	w.want("")
	w.flake(1, "A::a")
	w.want("create 1 a")
}

func TestTheCostliestComeFirstWithinTheLimits(t *testing.T) {
	w := newWorld(t, "A::a", "B::b", "C::c", "D::d", "E::e")
	w.limits = Limits{New: 2, Open: 3}
	for i, test := range []string{"A::a", "B::b", "C::c", "D::d", "E::e"} {
		w.flake(2+i, test)
	}
	w.want("create 1 e; create 2 d")
	w.wait(23 * time.Hour)
	w.want("")
	w.wait(time.Hour)
	w.want("create 3 c; edit 1; edit 2")
	w.wait(day)
	w.want("edit 1; edit 2; edit 3")

	// Reopening needs room too.
	w.set(1, api.IssueClosed)
	w.want("create 4 b")
	w.push("E::e")
	w.want("")
	w.set(2, api.IssueClosed)
	w.want("reopen 1")
}

func TestAnIncidentKeepsItsIssueAsItGrowsAndSplits(t *testing.T) {
	w := newWorld(t, "A::a", "A::b")
	w.flake(3, "A::a", "A::b")
	w.want("create 1 a b")

	w.suite = append(w.suite, "A::c")
	w.flake(12, "A::a", "A::b", "A::c")
	w.want("")
	if tests := readRecord(w.ledger.Events).issues[1].Tests; !slices.Contains(tests, id("A::c")) {
		t.Errorf("the issue has only %v", tests)
	}

	for range 8 {
		w.flake(1, "A::b")
		w.flake(1, "A::c")
	}
	w.want("")
}

func TestARenamedTestKeepsItsIssue(t *testing.T) {
	w := withIssue(t)
	w.correct(analyzer.Event{Kind: analyzer.EventRename, Test: id("A::a"), To: id("A::new")})
	w.suite[0] = "A::new"
	w.flake(2, "A::new")
	w.want("")
}

func TestAForgottenTestsIssueCloses(t *testing.T) {
	w := withIssue(t)
	w.correct(analyzer.Event{Kind: analyzer.EventForgetTest, Test: id("A::a"), Until: w.now})
	w.want("close 1 vanished")
}

func TestADeletedTestsIssueClosesAndStaysClosed(t *testing.T) {
	w := withIssue(t)
	w.suite = w.suite[1:]
	// After an idle time, one job without the test shows nothing.
	w.pass(1, 15*day)
	w.want("edit 1")
	w.pass(7, 2*day)
	w.want("close 1 vanished")
	w.want("")
}

func TestAQuarantinedTestThatIsLeftOutKeepsItsIssue(t *testing.T) {
	w := withIssue(t)
	w.ledger.Events = append(w.ledger.Events, analyzer.Event{Time: w.now, Kind: analyzer.EventQuarantine, Test: id("A::a")})
	w.suite = w.suite[1:]
	w.pass(10, 2*day)
	w.want("edit 1")
}

func TestAQuietTestsIssueClosesAndReopens(t *testing.T) {
	w := withIssue(t)
	w.pass(100, 6*time.Hour)
	w.want("close 1 quiet")
	w.push("A::a")
	w.want("reopen 1")
}

func TestASteadyTestsIssueCloses(t *testing.T) {
	w := withIssue(t)
	w.pass(2, 50*day)
	w.want("close 1 steady")
}

func TestABrokenTestsIssueClosesOnceItPasses(t *testing.T) {
	w := newWorld(t, "A::a")
	w.pass(20, 0)
	w.broken = []string{"A::a"}
	w.pass(4, 0)
	w.want("create 1 a")
	w.broken = nil
	w.push()
	w.want("close 1 steady")
}

func TestASetUpThatStopsFailingHasNotVanished(t *testing.T) {
	w := newWorld(t, "A::a", "A::setUp")
	w.flake(3, "A::setUp")
	w.want("create 1 setUp")
	w.pass(10, 2*day)
	w.want("edit 1")
	w.pass(2, 40*day)
	w.want("close 1 steady")
}

func TestAnIssueThatAPersonClosedWaitsForNewerCode(t *testing.T) {
	w := withIssue(t)
	old := w.now.Add(-time.Minute)
	w.set(1, api.IssueClosed)
	w.run(old, "A::a")
	w.want("")
	w.push("A::a")
	w.want("reopen 1")
}

func TestAnIssueThatAPersonReopenedIsNotClosedAgainOnTheSameEvidence(t *testing.T) {
	w := withIssue(t)
	w.mergeFix()
	w.pass(30, 0)
	w.want("close 1 fixed")
	w.set(1, api.IssueOpen)
	w.want("")
	w.pass(3, day)
	w.want("")
}

// closedAtMerge returns a world whose issue GitHub has closed for a fix that is not proven.
func closedAtMerge(t *testing.T) *world {
	t.Helper()
	w := withIssue(t)
	w.mergeFix()
	w.set(1, api.IssueClosed)
	w.want("tell 1 awaiting")
	return w
}

func TestAFixThatHolds(t *testing.T) {
	w := closedAtMerge(t)
	w.pass(30, 0)
	w.want("tell 1 settled fixed")
}

func TestAFailureOfTheMergeItselfReopens(t *testing.T) {
	w := closedAtMerge(t)
	w.run(w.ledger.Claims()[0].MergeTime, "A::a")
	if reopening := w.want("reopen 1")[0]; !isRefuted(reopening.Fix) {
		t.Errorf("the reopening does not say that the fix failed: %+v", reopening.Fix)
	}
	// The old fix does not overrule a person.
	w.set(1, api.IssueClosed)
	w.want("")
}

func TestAFailedFixIsToldEvenWithoutRoom(t *testing.T) {
	w := closedAtMerge(t)
	w.limits.Open = 0
	w.push("A::a")
	w.want("tell 1 refuted")
	w.limits.Open = 1
	w.want("reopen 1")
}

func TestADeletedIssueIsReplacedOnlyForNewerCode(t *testing.T) {
	w := withIssue(t)
	w.set(1, api.IssueDeleted)
	w.want("")
	w.push("A::a")
	w.want("create 2 a")
}

func TestATransferredIssueIsLeftToItsNewHome(t *testing.T) {
	w := withIssue(t)
	w.set(1, api.IssueMoved)
	w.want("")
	w.flake(2, "A::a")
	w.want("")
	w.pass(100, 6*time.Hour)
	w.want("")
	w.push("A::a")
	w.want("create 2 a")
}

func TestAMarkerCountsOnlyInOurOwnIssue(t *testing.T) {
	for name, c := range map[string]struct {
		isOurs               bool
		branch, before, want string
	}{
		"ours":              {isOurs: true, branch: "history"},
		"pasted":            {branch: "history", want: "create 2 a"},
		"quoted":            {isOurs: true, branch: "history", before: "It said:\n", want: "create 2 a"},
		"another history's": {isOurs: true, branch: "nightly", want: "create 2 a"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, "A::a")
			w.flake(3, "A::a")
			body := c.before + newMarker(c.branch, []analyzer.TestID{id("A::a")}, w.now).above("text")
			w.onGitHub[1] = api.Issue{Number: 1, State: api.IssueOpen, Ours: c.isOurs, Body: body, Created: w.now}
			w.want(c.want)
		})
	}
}

func TestUsersAreAssignedOnce(t *testing.T) {
	w := withIssue(t)
	w.own("A::a", "@ann", "@acme/queue", "bo@example.com")
	w.want("assign 1 ann")
	w.own("A::a", "@cy")
	w.want("")
}

func TestAnIssueThatSomeoneHasTakenGetsNoAssignee(t *testing.T) {
	w := withIssue(t)
	issue := w.onGitHub[1]
	issue.HasAssignee = true
	w.onGitHub[1] = issue
	w.own("A::a", "@ann")
	w.want("assign 1")
}
