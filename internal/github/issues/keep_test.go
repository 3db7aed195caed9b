package issues

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/github/api"
	"github.com/flakeodds/flakeodds/internal/output/view"
	"github.com/flakeodds/flakeodds/internal/testkit/hubtest"
)

// A site is a world whose jobs call the stand-in for GitHub.
type site struct {
	*world
	hub        *hubtest.Hub
	token, job string
	noText     bool
	// isKilled makes jobs die before they store what they did.
	isKilled bool
}

func newSite(w *world) *site {
	s := &site{world: w, hub: hubtest.New(w.t, "main"), token: hubtest.Token, job: "CI/test"}
	s.hub.Do(func() { s.hub.Clock = func() time.Time { return w.now } })
	return s
}

// flakySite returns a site on which A::a flakes, and has no issue yet.
func flakySite(t *testing.T) *site {
	s := newSite(newWorld(t, "A::a"))
	s.flake(6, "A::a")
	return s
}

// keep does what a job does about issues. It returns nil if the job took no turn.
func (s *site) keep() *Outcome {
	s.t.Helper()
	turn := NewTurn(s.job)
	facts := s.facts()
	s.ledger.Events = append(s.ledger.Events, turn.Take(facts)...)
	if !turn.IsHeld(s.ledger) {
		return nil
	}
	client, err := api.New(s.hub.API, hubtest.Repository, s.token, api.Patience{})
	if err != nil {
		s.t.Fatal(err)
	}
	context := view.Context{Site: view.Site{URL: "https://github.com/acme/queue"}, Options: facts.Analysis.Options()}
	outcome := Keep(s.t.Context(), client, facts, Wording{Context: context, FailureText: !s.noText})
	if !s.isKilled {
		turn.End(s.ledger, outcome, s.now)
	}
	return &outcome
}

// only returns the one issue that there must be.
func (s *site) only() hubtest.Issue {
	s.t.Helper()
	all := s.hub.AllIssues()
	if len(all) != 1 {
		s.t.Fatalf("there are %d issues, want 1", len(all))
	}
	return all[0]
}

func (s *site) change(change func(*hubtest.Issue)) {
	s.hub.Do(func() { change(s.hub.Issues[hubtest.FirstIssue]) })
}

func (s *site) wantNoTurn(when string) {
	s.t.Helper()
	if s.keep() != nil {
		s.t.Fatalf("a job took a turn %s", when)
	}
}

// refuse fails the calls that match. If they arrive, GitHub does as asked, and only the answer is lost.
func (s *site) refuse(method, pathEnd string, status int, arrive bool) {
	s.hub.Do(func() {
		s.hub.Intercept = func(w http.ResponseWriter, r *http.Request, next http.Handler) {
			if r.Method != method || !strings.HasSuffix(r.URL.Path, pathEnd) {
				next.ServeHTTP(w, r)
				return
			}
			if arrive {
				next.ServeHTTP(httptest.NewRecorder(), r)
			}
			hubtest.Refuse(w, status, "No")
		}
	})
}

func (s *site) recover() { s.hub.Do(func() { s.hub.Intercept = nil }) }

func TestAFailedCreationIsTriedAgainAfterAnHourAndOnlyIfItFailed(t *testing.T) {
	for _, arrives := range []bool{false, true} {
		s := flakySite(t)
		s.limits.New = 1
		s.own("A::a", "@ann", "@"+hubtest.Outsider)
		s.refuse(http.MethodPost, "/issues", http.StatusBadGateway, arrives)
		if warnings := s.keep().Warnings; len(warnings) != 1 {
			t.Errorf("the warnings are %v, want one", warnings)
		}
		s.recover()
		s.wait(59 * time.Minute)
		s.wantNoTurn("within the hour")
		s.wait(time.Minute)
		s.keep()
		if got := s.only().Assignees; !slices.Equal(got, []string{"ann"}) {
			t.Errorf("the assignees are %v", got)
		}
		s.wantNoTurn("with nothing to do")
	}
}

func TestAJobThatDiesAtAnyCallLeavesNoDuplicate(t *testing.T) {
	const mostCalls = 7
	for lastCall := range mostCalls {
		s := flakySite(t)
		keepTwice := func() {
			calls := 0
			s.hub.Do(func() {
				s.hub.Intercept = func(w http.ResponseWriter, r *http.Request, next http.Handler) {
					if calls++; calls <= lastCall {
						next.ServeHTTP(w, r)
					} else {
						hubtest.Refuse(w, http.StatusBadRequest, "The job is dead")
					}
				}
			})
			s.isKilled = true
			s.keep()
			s.recover()
			s.isKilled = false
			s.wait(time.Hour)
			s.keep()
		}

		keepTwice()
		s.mergeFix()
		s.pass(30, 0)
		keepTwice()
		isClosed := !s.only().Closed.IsZero()
		s.push("A::a")
		keepTwice()
		comments := s.hub.BotComments(hubtest.FirstIssue, false)
		if !isClosed || !s.only().Closed.IsZero() || len(comments) != 2 {
			t.Errorf("dying after %d calls: it was closed: %t, and is now %+v, with %+v", lastCall, isClosed, s.only(), comments)
		}
	}
}

func TestARefusedJobWaitsButAnotherNeedNot(t *testing.T) {
	s := flakySite(t)
	s.token = hubtest.ReadOnlyToken
	if err := errors.Join(s.keep().Warnings...); !errors.Is(err, api.ErrForbidden) || !strings.Contains(err.Error(), "issues: write") {
		t.Errorf("the warning is %v", err)
	}
	s.wait(2 * time.Hour)
	s.wantNoTurn("soon after its refusal")
	s.token = hubtest.Token
	s.job = "Nightly/test"
	s.keep()
	s.only()
}

func TestIssuesThatAreTurnedOffAreNotTakenForDeleted(t *testing.T) {
	s := flakySite(t)
	for range 2 {
		s.hub.Do(func() { s.hub.IssuesOff = true })
		s.wait(day)
		if err := errors.Join(s.keep().Warnings...); !errors.Is(err, api.ErrIssuesOff) {
			t.Errorf("the warning is %v", err)
		}
		s.hub.Do(func() { s.hub.IssuesOff = false })
		s.wait(afterRefusal)
		s.push("A::a")
		s.keep()
		s.only()
	}
}

func TestALostIssueIsNoticed(t *testing.T) {
	for want, lose := range map[State]func(*hubtest.Issue){
		Gone:  func(i *hubtest.Issue) { i.Deleted = true },
		Moved: func(i *hubtest.Issue) { i.Transferred = true },
	} {
		s := flakySite(t)
		s.keep()
		s.change(lose)
		s.wait(day)
		warnings := s.keep().Warnings
		if got := readRecord(s.ledger.Events).issues[hubtest.FirstIssue].State; got != want || len(warnings) > 0 {
			t.Errorf("the issue is %s, want %s; the warnings are %v", got, want, warnings)
		}
	}
}

func TestALockedIssueGetsItsNewsInTheBody(t *testing.T) {
	s := flakySite(t)
	s.keep()
	s.change(func(i *hubtest.Issue) { i.Locked = true })
	s.pass(100, 6*time.Hour)
	s.keep()
	if issue := s.only(); issue.Closed.IsZero() || !strings.Contains(issue.Body, "went quiet") || strings.Contains(issue.Body, "Fixed") {
		t.Errorf("the quiet test's issue is %+v", issue)
	}
	s.push("A::a")
	s.keep()
	if issue := s.only(); !issue.Closed.IsZero() || !strings.Contains(issue.Body, "Failing again") {
		t.Errorf("the failing test's issue is %+v", issue)
	}
}

func TestAnIssueThatCannotBeClosedMakesNoRoom(t *testing.T) {
	s := flakySite(t)
	s.limits.Open = 1
	s.keep()
	s.pass(100, 6*time.Hour)
	s.suite = append(s.suite, "B::b")
	s.flake(3, "B::b")
	s.refuse(http.MethodPatch, "", http.StatusUnprocessableEntity, false)
	s.keep()
	s.only()
}

func TestTheBodyIsEditedDailyIfItChangedAndNothingElseIs(t *testing.T) {
	s := flakySite(t)
	s.keep()
	s.change(func(i *hubtest.Issue) {
		i.Title = "Mine"
		i.Labels = []string{"p1"}
		i.Assignees = []string{"bo"}
	})
	s.wait(day)
	s.keep()
	if s.only().Edits != 0 {
		t.Error("an unchanged body was edited")
	}

	s.push("A::a")
	s.wantNoTurn("to edit within the day")
	s.wait(day)
	s.noText = true
	s.keep()
	issue := s.only()
	if issue.Edits != 1 || !strings.Contains(issue.Body, "7/20") || strings.Contains(issue.Body, s.message) {
		t.Errorf("after %d edits, the last without failures' text, the body is:\n%s", issue.Edits, issue.Body)
	}
	if issue.Title != "Mine" || !slices.Equal(issue.Labels, []string{"p1"}) || !slices.Equal(issue.Assignees, []string{"bo"}) {
		t.Errorf("a person's changes are lost: %+v", issue)
	}
}

func TestUsersTextStaysText(t *testing.T) {
	name := "A::` @all #1 --> https://example.com " + strings.Repeat("é", 400)
	s := newSite(newWorld(t, name))
	s.message = "```\n@all"
	s.flake(3, name)
	s.own(name, "@acme/queue", "[x](y)")
	s.keep()

	issue := s.only()
	for _, live := range []string{"@all", "#1", "://"} {
		if strings.Contains(issue.Title, live) {
			t.Errorf("the title has %s: %s", live, issue.Title)
		}
	}
	for _, part := range []string{"`` A::` @all #1", "````text\n```\n@all\n````", "@acme/queue and `[x](y)`"} {
		if !strings.Contains(issue.Body, part) {
			t.Errorf("the body lacks %q:\n%s", part, issue.Body)
		}
	}
}

func TestATitleKeepsTheEndOfALongClass(t *testing.T) {
	for class, want := range map[string]string{
		"example.com/queue":                                "example.com/queue",
		"org.apache.hadoop.ozone.om.TestOzoneManagerHA":    "hadoop.ozone.om.TestOzoneManagerHA",
		"packages/web/src/components/cart/total.test.tsx":  "web/src/components/cart/total.test.tsx",
		"a_very_long_name_of_a_file_that_has_no_folder.py": "a_very_long_name_of_a_file_that_has_no_folder.py",
	} {
		if got := endOf(class); got != want {
			t.Errorf("the end of %s is %s, want %s", class, got, want)
		}
	}
}

func TestWithoutFailureTextAnIncidentIsNotNamedAfterItsFailure(t *testing.T) {
	s := newSite(newWorld(t, "A::a", "B::b"))
	s.message = "the secret is out"
	s.noText = true
	s.flake(6, "A::a", "B::b")
	s.keep()
	if issue := s.only(); strings.Contains(issue.Title+issue.Body, "secret") {
		t.Errorf("the issue has the failure's text: %+v", issue)
	}
}

func TestAForksFailureNeverReachesAnIssue(t *testing.T) {
	s := flakySite(t)
	for pr := 1; pr <= 3; pr++ {
		var results []analyzer.Result
		for _, test := range []string{"A::a", "Fork::forked"} {
			failures := []analyzer.Failure{{Signature: "fork", Message: "forked text"}}
			results = append(results, analyzer.Result{Test: &analyzer.Test{TestID: id(test)}, Tally: analyzer.Tally{Passed: 1, Failed: 1}, Failures: failures})
		}
		s.wait(time.Minute)
		s.ledger.Add(analyzer.Labels{Time: s.now, Commit: commitAt(s.now), PR: pr, Fork: true}, results)
	}
	s.keep()
	if body := s.only().Body; strings.Contains(body, "forked") {
		t.Errorf("the body has a fork's text:\n%s", body)
	}
}
