package api

import (
	"context"
	"net/http"
	"net/url"
	"strconv"
	"time"

	gh "github.com/google/go-github/v60/github"
)

// This file declares the answers that hold a repository, with only the fields that we use. go-github v60
// cannot decode a repository that has a multi-select custom property, because it takes every value for a string.
// Event payloads have the same forms. Times are no gh.Timestamp, which cannot decode null.

// A RepositoryJSON is a repository as GitHub sends it. That of a deleted fork is empty.
type RepositoryJSON struct {
	ID            int64    `json:"id"`
	FullName      string   `json:"full_name"`
	DefaultBranch string   `json:"default_branch"`
	Owner         *gh.User `json:"owner"`
}

// A PullJSON is a pull request as GitHub sends it.
type PullJSON struct {
	Number         int       `json:"number"`
	Title          string    `json:"title"`
	Body           string    `json:"body"`
	State          string    `json:"state"`
	Head           refJSON   `json:"head"`
	Base           refJSON   `json:"base"`
	CreatedAt      time.Time `json:"created_at"`
	Merged         bool      `json:"merged"`
	MergedAt       time.Time `json:"merged_at"`
	MergeCommitSHA string    `json:"merge_commit_sha"`
}

type refJSON struct {
	SHA  string         `json:"sha"`
	Ref  string         `json:"ref"`
	Repo RepositoryJSON `json:"repo"`
}

// A RunJSON is a workflow run as GitHub sends it.
type RunJSON struct {
	ID             int64          `json:"id"`
	RunAttempt     int            `json:"run_attempt"`
	Name           string         `json:"name"`
	Event          string         `json:"event"`
	Conclusion     string         `json:"conclusion"`
	HeadSHA        string         `json:"head_sha"`
	HeadBranch     string         `json:"head_branch"`
	HeadCommit     *gh.HeadCommit `json:"head_commit"`
	HeadRepository RepositoryJSON `json:"head_repository"`
	Repository     RepositoryJSON `json:"repository"`
	CreatedAt      time.Time      `json:"created_at"`
	RunStartedAt   time.Time      `json:"run_started_at"`
	PullRequests   []PullJSON     `json:"pull_requests"`
}

// An issueJSON is an issue as GitHub sends it. A list of issues holds pull requests too.
type issueJSON struct {
	Number      int        `json:"number"`
	State       IssueState `json:"state"`
	Body        string     `json:"body"`
	User        *gh.User   `json:"user"`
	Locked      bool       `json:"locked"`
	Assignees   []struct{} `json:"assignees"`
	PullRequest *struct{}  `json:"pull_request"`
	CreatedAt   time.Time  `json:"created_at"`
	ClosedAt    time.Time  `json:"closed_at"`
}

// get decodes the answer to a call whose path continues the repository's.
func get[T any](ctx context.Context, c *Client, path string) (T, *gh.Response, error) {
	return send[T](ctx, c, http.MethodGet, path, nil)
}

// send is like get, with any method. The body may be nil.
func send[T any](ctx context.Context, c *Client, method, path string, body *gh.IssueRequest) (T, *gh.Response, error) {
	var answer T
	address := "repos/" + c.owner + "/" + c.name + path
	request, err := c.api.NewRequest(method, address, nil)
	if body != nil {
		// go-github would send a nil pointer as null.
		request, err = c.api.NewRequest(method, address, body)
	}
	if err != nil {
		return answer, nil, err
	}
	response, err := c.api.Do(ctx, request, &answer)
	return answer, response, err
}

// pageQuery returns the query that asks for one page of a filtered list. Empty filters are left out.
func pageQuery(page gh.ListOptions, filters map[string]string) string {
	query := url.Values{"page": {strconv.Itoa(page.Page)}, "per_page": {strconv.Itoa(page.PerPage)}}
	for name, value := range filters {
		if value != "" {
			query.Set(name, value)
		}
	}
	return "?" + query.Encode()
}
