package api

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"time"

	gh "github.com/google/go-github/v60/github"
)

// A Pull is a pull request as it is now.
type Pull struct {
	Number      int
	Title, Body string
	Head, Base  Ref
	Closed      bool
	Created     time.Time
	// Merge is the commit that it became on its base branch, or "" if it is not merged.
	Merge    string
	MergedAt time.Time
}

// A Ref is one end of a pull request.
type Ref struct {
	Commit, Branch string
	Repository     string // Repository is "owner/name", or empty for a fork that was deleted.
	RepositoryID   int64
}

// PullOf converts a pull request from an answer or an event.
func PullOf(p PullJSON) Pull {
	pull := Pull{
		Number:  p.Number,
		Title:   p.Title,
		Body:    p.Body,
		Head:    refOf(p.Head),
		Base:    refOf(p.Base),
		Closed:  p.State == "closed",
		Created: p.CreatedAt,
	}
	// An open pull request has a merge_commit_sha too: that of its test merge.
	if p.Merged || !p.MergedAt.IsZero() {
		pull.Merge = p.MergeCommitSHA
		pull.MergedAt = p.MergedAt
	}
	return pull
}

func refOf(r refJSON) Ref {
	return Ref{Commit: r.SHA, Branch: r.Ref, Repository: r.Repo.FullName, RepositoryID: r.Repo.ID}
}

// Pull reads a pull request.
func (c *Client) Pull(ctx context.Context, number int) (Pull, error) {
	p, _, err := get[PullJSON](ctx, c, fmt.Sprintf("/pulls/%d", number))
	if err != nil {
		return Pull{}, explain(err, fmt.Sprintf("read pull request %d", number), "pull-requests: read")
	}
	return PullOf(p), nil
}

// CommitMessages returns the messages of a pull request's commits.
func (c *Client) CommitMessages(ctx context.Context, number int) ([]string, error) {
	commits, err := pages(ctx, func(o gh.ListOptions) ([]*gh.RepositoryCommit, *gh.Response, error) {
		return c.api.PullRequests.ListCommits(ctx, c.owner, c.name, number, &o)
	})
	messages := make([]string, len(commits))
	for i, commit := range commits {
		messages[i] = commit.GetCommit().GetMessage()
	}
	return messages, explain(err, fmt.Sprintf("read the commits of pull request %d", number), "pull-requests: read")
}

// OpenPulls lists the open pull requests from one owner's branch.
func (c *Client) OpenPulls(ctx context.Context, owner, branch string) ([]Pull, error) {
	found, err := pages(ctx, func(o gh.ListOptions) ([]PullJSON, *gh.Response, error) {
		return get[[]PullJSON](ctx, c, "/pulls"+pageQuery(o, map[string]string{"state": "open", "head": owner + ":" + branch}))
	})
	return convertAll(found, PullOf), explain(err, "list the open pull requests", "pull-requests: read")
}

// NewestOpenPulls returns one page of the open pull requests, counting from 1, and whether another page follows.
func (c *Client) NewestOpenPulls(ctx context.Context, page int) (pulls []Pull, hasMore bool, err error) {
	return c.pageOfPulls(ctx, page, map[string]string{"state": "open", "sort": "created", "direction": "desc"})
}

// LatestClosedPulls is like NewestOpenPulls, for the closed ones. Those that changed last come first.
func (c *Client) LatestClosedPulls(ctx context.Context, page int) (pulls []Pull, hasMore bool, err error) {
	return c.pageOfPulls(ctx, page, map[string]string{"state": "closed", "sort": "updated", "direction": "desc"})
}

func (c *Client) pageOfPulls(ctx context.Context, page int, filters map[string]string) ([]Pull, bool, error) {
	found, response, err := get[[]PullJSON](ctx, c, "/pulls"+pageQuery(gh.ListOptions{Page: page, PerPage: 100}, filters))
	if err != nil {
		return nil, false, explain(err, "list the pull requests", "pull-requests: read")
	}
	return convertAll(found, PullOf), response.NextPage != 0, nil
}

// PullsOfCommit lists the pull requests that have a commit. GitHub lists none from a fork.
func (c *Client) PullsOfCommit(ctx context.Context, commit string) ([]Pull, error) {
	found, err := pages(ctx, func(o gh.ListOptions) ([]PullJSON, *gh.Response, error) {
		return get[[]PullJSON](ctx, c, "/commits/"+url.PathEscape(commit)+"/pulls"+pageQuery(o, nil))
	})
	return convertAll(found, PullOf), explain(err, "list the pull requests of commit "+commit, "pull-requests: read")
}

// LikeliestPull picks from the pull requests of one branch the one for the default branch, or else the first, or else nil.
func LikeliestPull(pulls []Pull, defaultBranch string) *Pull {
	if len(pulls) == 0 {
		return nil
	}
	at := slices.IndexFunc(pulls, func(pull Pull) bool { return pull.Base.Branch == defaultBranch })
	return &pulls[max(at, 0)]
}

// Patches returns the diff of each file that a pull request changes and keeps.
func (c *Client) Patches(ctx context.Context, number int) (map[string]string, error) {
	files, err := c.listFiles(ctx, number)
	patches := map[string]string{}
	for _, f := range files {
		if f.GetStatus() != "removed" && f.GetPatch() != "" {
			patches[f.GetFilename()] = f.GetPatch()
		}
	}
	return patches, explain(err, fmt.Sprintf("read the diff of pull request %d", number), "pull-requests: read")
}
