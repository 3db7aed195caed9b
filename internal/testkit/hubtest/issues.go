package hubtest

import (
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	gh "github.com/google/go-github/v60/github"
)

// An Issue is one in the tracker. Its comments are among the hub's, under its number.
type Issue struct {
	Number              int
	Title, Body, Author string
	Labels, Assignees   []string
	Created             time.Time
	// Closed is zero for an open issue.
	Closed                       time.Time
	Reason                       string
	Locked, Deleted, Transferred bool
	// Edits counts the calls that changed its body.
	Edits int
}

// A Tracker is the repository's issues.
type Tracker struct {
	Issues map[int]*Issue
	// IssuesOff says that the repository has them turned off.
	IssuesOff bool
	// Clock dates what the API does to them.
	Clock func() time.Time
}

// FirstIssue is the number of the first issue. It leaves the lower ones to a test's pull requests.
const FirstIssue = 101

// Outsider is a user who cannot be assigned.
const Outsider = "outsider"

// AddIssue opens an issue as someone.
func (h *Hub) AddIssue(author, title, body string) (number int) {
	h.Do(func() { number = h.addIssue(author, title, body).Number })
	return number
}

func (h *Hub) addIssue(author, title, body string) *Issue {
	issue := &Issue{Number: FirstIssue + len(h.Issues), Title: title, Body: body, Author: author, Created: h.Clock()}
	h.Issues[issue.Number] = issue
	return issue
}

// AllIssues returns copies of the issues, oldest first.
func (h *Hub) AllIssues() []Issue {
	var all []Issue
	h.Do(func() {
		for _, number := range slices.Sorted(maps.Keys(h.Issues)) {
			all = append(all, *h.Issues[number])
		}
	})
	return all
}

func (i *Issue) json() *gh.Issue {
	out := &gh.Issue{
		Number: &i.Number, Title: &i.Title, Body: &i.Body, User: &gh.User{Login: &i.Author},
		State: gh.String("open"), Locked: &i.Locked, CreatedAt: &gh.Timestamp{Time: i.Created},
	}
	if !i.Closed.IsZero() {
		out.State = gh.String("closed")
		out.ClosedAt = &gh.Timestamp{Time: i.Closed}
	}
	for _, login := range i.Assignees {
		out.Assignees = append(out.Assignees, &gh.User{Login: &login})
	}
	return out
}

const issuesOffMessage = "Issues are disabled for this repo"

func (h *Hub) issueRoutes(mux *http.ServeMux) {
	h.rest(mux, "GET", "/issues", h.listIssues)
	h.rest(mux, "POST", "/issues", h.createIssue)
	h.rest(mux, "GET", "/issues/{pr}", h.withIssue(func(w http.ResponseWriter, _ *http.Request, i *Issue) {
		answer(w, http.StatusOK, i.json())
	}))
	h.rest(mux, "PATCH", "/issues/{pr}", h.withIssue(h.editIssue))
	h.rest(mux, "POST", "/issues/{pr}/assignees", h.withIssue(addAssignees))
	// A transferred issue has a new number in another repository.
	mux.HandleFunc("GET /api/v3/repositories/1/issues/1", func(w http.ResponseWriter, _ *http.Request) {
		answer(w, http.StatusOK, (&Issue{Number: 1, Author: Bot}).json())
	})
}

// listIssues gives the newest first. As on GitHub, it lists none while issues are off, and does not refuse.
func (h *Hub) listIssues(w http.ResponseWriter, r *http.Request) {
	var found []*gh.Issue
	for _, number := range slices.Backward(slices.Sorted(maps.Keys(h.Issues))) {
		i := h.Issues[number]
		isAskedFor := (r.FormValue("state") == "all" || i.Closed.IsZero()) && slices.Contains([]string{"", i.Author}, r.FormValue("creator"))
		if isAskedFor && !i.Deleted && !i.Transferred && !h.IssuesOff {
			found = append(found, i.json())
		}
	}
	answer(w, http.StatusOK, page(h, w, r, found))
}

func (h *Hub) createIssue(w http.ResponseWriter, r *http.Request) {
	if h.IssuesOff {
		Refuse(w, http.StatusGone, issuesOffMessage)
		return
	}
	if request, ok := readIssue(w, r); ok {
		issue := h.addIssue(Bot, request.GetTitle(), request.GetBody())
		issue.Labels = request.GetLabels()
		issue.Assignees = request.GetAssignees()
		answer(w, http.StatusCreated, issue.json())
	}
}

// editIssue replaces whatever the request gives, even the whole set of labels or assignees.
func (h *Hub) editIssue(w http.ResponseWriter, r *http.Request, i *Issue) {
	request, ok := readIssue(w, r)
	if !ok {
		return
	}
	if request.Title != nil {
		i.Title = *request.Title
	}
	if request.Body != nil {
		i.Body = *request.Body
		i.Edits++
	}
	if request.Labels != nil {
		i.Labels = *request.Labels
	}
	if request.Assignees != nil {
		i.Assignees = *request.Assignees
	}
	if request.GetState() == "open" {
		i.Closed = time.Time{}
	}
	if request.GetState() == "closed" && i.Closed.IsZero() {
		i.Closed = h.Clock()
		i.Reason = request.GetStateReason()
	}
	answer(w, http.StatusOK, i.json())
}

func addAssignees(w http.ResponseWriter, r *http.Request, i *Issue) {
	var request gh.IssueRequest
	if err := json.NewDecoder(r.Body).Decode(&request); err != nil {
		Refuse(w, http.StatusBadRequest, "Problems parsing JSON")
		return
	}
	for _, login := range request.GetAssignees() {
		if login != Outsider && !strings.ContainsAny(login, "@/") && !slices.Contains(i.Assignees, login) {
			i.Assignees = append(i.Assignees, login)
		}
	}
	answer(w, http.StatusCreated, i.json())
}

// readIssue decodes a request's issue, or refuses it as GitHub would.
func readIssue(w http.ResponseWriter, r *http.Request) (*gh.IssueRequest, bool) {
	var request gh.IssueRequest
	err := json.NewDecoder(r.Body).Decode(&request)
	isTooLong := utf8.RuneCountInString(request.GetTitle()) > 256 || utf8.RuneCountInString(request.GetBody()) > 65536
	if err != nil || isTooLong || slices.Contains(request.GetAssignees(), Outsider) {
		Refuse(w, http.StatusUnprocessableEntity, "Validation Failed")
		return nil, false
	}
	return &request, true
}

// withIssue gives a handler the issue that the request names, or says what became of it.
func (h *Hub) withIssue(handle func(http.ResponseWriter, *http.Request, *Issue)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		switch i := h.Issues[pathNumber(r, "pr")]; {
		case i == nil:
			Refuse(w, http.StatusNotFound, "Not Found")
		case h.IssuesOff:
			Refuse(w, http.StatusGone, issuesOffMessage)
		case i.Deleted:
			Refuse(w, http.StatusGone, "This issue was deleted")
		case i.Transferred:
			http.Redirect(w, r, h.API+"/repositories/1/issues/1", http.StatusMovedPermanently)
		default:
			handle(w, r, i)
		}
	}
}

// withConversation is like withPull, but also takes an issue, whose comments have the same calls.
func (h *Hub) withConversation(handle func(http.ResponseWriter, *http.Request, *Pull)) http.HandlerFunc {
	ofIssue := h.withIssue(func(w http.ResponseWriter, r *http.Request, i *Issue) {
		if i.Locked && r.Method == http.MethodPost {
			Refuse(w, http.StatusForbidden, "Unable to create comment because issue is locked.")
			return
		}
		handle(w, r, &Pull{Number: i.Number})
	})
	return func(w http.ResponseWriter, r *http.Request) {
		if h.Pulls[pathNumber(r, "pr")] == nil {
			ofIssue(w, r)
		} else {
			h.withPull(handle)(w, r)
		}
	}
}
