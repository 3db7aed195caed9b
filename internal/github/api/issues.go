package api

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	gh "github.com/google/go-github/v60/github"
)

// ErrIssuesOff marks a call to a repository that has no tracker.
var ErrIssuesOff = errors.New("issues are turned off in this repository")

// ErrNotAssignable marks assignees that the server will never accept.
var ErrNotAssignable = errors.New("the server does not accept them")

// An IssueState says what has become of an issue.
type IssueState string

// The states of an issue.
const (
	IssueOpen    IssueState = "open"
	IssueClosed  IssueState = "closed"
	IssueDeleted IssueState = "deleted"
	IssueMoved   IssueState = "moved" // It was transferred, or is out of the token's sight.
)

// An Issue is one in the repository's tracker. One that is deleted or moved has only its number and state.
type Issue struct {
	Number int
	State  IssueState
	Body   string
	Author string
	// Ours says that the author is who the token writes as.
	Ours            bool
	Locked          bool
	HasAssignee     bool
	Created, Closed time.Time
}

func (c *Client) issueOf(ctx context.Context, issue issueJSON) Issue {
	return Issue{
		Number:      issue.Number,
		State:       issue.State,
		Body:        issue.Body,
		Author:      issue.User.GetLogin(),
		Ours:        c.ours(ctx, issue.User),
		Locked:      issue.Locked,
		HasAssignee: len(issue.Assignees) > 0,
		Created:     issue.CreatedAt,
		Closed:      issue.ClosedAt,
	}
}

func issuePath(number int) string { return fmt.Sprint("/issues/", number) }

// maxIssuePages stays far from the page numbers that GitHub refuses.
const maxIssuePages = 5

// OwnIssues returns the issues that the token's user made, open or closed. Of very many, it returns those that changed last.
func (c *Client) OwnIssues(ctx context.Context) ([]Issue, error) {
	writer, err := c.writer(ctx)
	if err != nil {
		return nil, explainIssue(err, "ask whose the token is")
	}
	listed, err := pages(ctx, func(o gh.ListOptions) ([]issueJSON, *gh.Response, error) {
		query := pageQuery(o, map[string]string{"creator": writer, "state": "all", "sort": "updated"})
		issues, response, err := get[[]issueJSON](ctx, c, "/issues"+query)
		if err == nil && o.Page >= maxIssuePages {
			response.NextPage = 0
		}
		return issues, response, err
	})

	var own []Issue
	for _, issue := range listed {
		if issue.PullRequest == nil && c.ours(ctx, issue.User) {
			own = append(own, c.issueOf(ctx, issue))
		}
	}
	return own, explainIssue(err, "list the issues")
}

// writer returns the login that the token writes as. Unlike login, it takes no outage for an answer, as a wrong list would hide our issues.
func (c *Client) writer(ctx context.Context) (string, error) {
	if c.Author != "" {
		return c.Author, nil
	}
	user, _, err := c.api.Users.Get(ctx, "")
	if err != nil && !errors.Is(explain(err, "", ""), ErrForbidden) {
		return "", err
	}
	c.self = gh.String(user.GetLogin())
	return cmp.Or(*c.self, actionsBot), nil
}

// Issue returns one issue. A token that may read no issue gets the answer for a moved one, so ask [Client.OwnIssues] first.
func (c *Client) Issue(ctx context.Context, number int) (Issue, error) {
	issue, response, err := get[issueJSON](ctx, c, issuePath(number))
	switch {
	case statusOf(err) == http.StatusGone && !saysIssuesAreOff(err):
		return Issue{Number: number, State: IssueDeleted}, nil
	// GitHub redirects to a transferred issue, and hides one that went to a private repository.
	case statusOf(err) == http.StatusNotFound, response != nil && response.Request.Response != nil:
		return Issue{Number: number, State: IssueMoved}, nil
	case err != nil:
		return Issue{}, explainIssue(err, fmt.Sprintf("read issue %d", number))
	default:
		return c.issueOf(ctx, issue), nil
	}
}

// CreateIssue tries only once, since a call that failed may have made the issue after all.
func (c *Client) CreateIssue(ctx context.Context, title, body string) (Issue, error) {
	issue, _, err := send[issueJSON](withoutRetries(ctx), c, http.MethodPost, "/issues", &gh.IssueRequest{Title: &title, Body: &body})
	if statusOf(err) == http.StatusGone {
		return Issue{}, issuesOff("create an issue")
	}
	if err != nil {
		return Issue{}, explainIssue(err, "create an issue")
	}
	return c.issueOf(ctx, issue), nil
}

// An IssueEdit changes what it gives. It cannot give a title, labels or assignees, which would replace a person's.
type IssueEdit struct {
	Body  string
	State IssueState
	// NotPlanned closes the issue without calling it completed.
	NotPlanned bool
}

// EditIssue changes an issue's body or state.
func (c *Client) EditIssue(ctx context.Context, number int, edit IssueEdit) error {
	var request gh.IssueRequest
	if edit.Body != "" {
		request.Body = &edit.Body
	}
	if edit.State != "" {
		request.State = gh.String(string(edit.State))
	}
	if edit.NotPlanned {
		request.StateReason = gh.String("not_planned")
	}
	_, _, err := send[issueJSON](ctx, c, http.MethodPatch, issuePath(number), &request)
	return explainIssue(err, fmt.Sprintf("edit issue %d", number))
}

// Assign adds to an issue's assignees. GitHub leaves out those who have no access.
func (c *Client) Assign(ctx context.Context, number int, logins []string) error {
	_, _, err := send[issueJSON](ctx, c, http.MethodPost, issuePath(number)+"/assignees", &gh.IssueRequest{Assignees: &logins})
	doing := fmt.Sprintf("assign issue %d to %s", number, strings.Join(logins, ", "))
	switch statusOf(err) {
	case http.StatusNotFound, http.StatusMethodNotAllowed, http.StatusUnprocessableEntity:
		return fmt.Errorf("cannot %s: %w; assign it yourself, and check CODEOWNERS", doing, ErrNotAssignable)
	default:
		return explainIssue(err, doing)
	}
}

// CommentOnce comments on an issue, unless we have before with the marker that the body starts with.
func (c *Client) CommentOnce(ctx context.Context, number int, marker, body string) error {
	_, err := c.Thread(number, marker).keep(ctx, body, true, func(string) bool { return false })
	return explainIssue(err, fmt.Sprintf("comment on issue %d", number))
}

func explainIssue(err error, doing string) error {
	if saysIssuesAreOff(err) {
		return issuesOff(doing)
	}
	return explain(err, doing, "issues: write")
}

func issuesOff(doing string) error {
	return fmt.Errorf("cannot %s: %w; turn them on in its settings, or set `issues` to false", doing, ErrIssuesOff)
}

// saysIssuesAreOff reads the message, since a deleted issue has the same status.
func saysIssuesAreOff(err error) bool {
	return statusOf(err) == http.StatusGone && strings.Contains(causeOf(err).Error(), "disabled")
}

// statusOf returns the HTTP status behind an error, or 0 if there is none.
func statusOf(err error) int {
	if response := responseOf(err); response != nil { //nolint:bodyclose // go-github has closed it.
		return response.StatusCode
	}
	return 0
}
