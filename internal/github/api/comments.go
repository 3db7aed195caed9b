package api

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	gh "github.com/google/go-github/v60/github"

	"github.com/flakeodds/flakeodds/internal/sys/wait"
)

// A Thread is the comments of one pull request that start with a marker and
// that we wrote. There should be one, but GitHub has no way to ensure it.
type Thread struct {
	client *Client
	number int
	marker string
	calls  threadCalls
}

// A post is a comment, in the conversation or on the diff.
type post struct {
	id     int64
	body   string
	author *gh.User
}

// threadCalls are the API's calls for one sort of comment.
type threadCalls struct {
	list   func(context.Context, gh.ListOptions) ([]post, *gh.Response, error)
	create func(ctx context.Context, body string) (post, *gh.Response, error)
	edit   func(ctx context.Context, id int64, body string) error
	remove func(ctx context.Context, id int64) (*gh.Response, error)
}

// Thread returns the thread of a marker in a pull request's conversation.
func (c *Client) Thread(number int, marker string) Thread {
	issues := c.api.Issues
	convert := func(comment *gh.IssueComment) post {
		return post{id: comment.GetID(), body: comment.GetBody(), author: comment.GetUser()}
	}
	return Thread{client: c, number: number, marker: marker, calls: threadCalls{
		list: func(ctx context.Context, o gh.ListOptions) ([]post, *gh.Response, error) {
			comments, response, err := issues.ListComments(ctx, c.owner, c.name, number, &gh.IssueListCommentsOptions{ListOptions: o})
			return convertAll(comments, convert), response, err
		},
		create: func(ctx context.Context, body string) (post, *gh.Response, error) {
			comment, response, err := issues.CreateComment(ctx, c.owner, c.name, number, &gh.IssueComment{Body: &body})
			return convert(comment), response, err
		},
		edit: func(ctx context.Context, id int64, body string) error {
			_, _, err := issues.EditComment(ctx, c.owner, c.name, id, &gh.IssueComment{Body: &body})
			return err
		},
		remove: func(ctx context.Context, id int64) (*gh.Response, error) {
			return issues.DeleteComment(ctx, c.owner, c.name, id)
		},
	}}
}

// ours reports whether user is who we write as. Anyone can paste a marker, and
// a bot may quote one, so the author must match too.
func (c *Client) ours(ctx context.Context, user *gh.User) bool {
	login := user.GetLogin()
	switch {
	case c.Author != "":
		return login == c.Author
	case login == actionsBot:
		return true
	default:
		return login != "" && login == c.login(ctx)
	}
}

const actionsBot = "github-actions[bot]"

// login returns the token's user, or "" for an installation token, which may not ask.
func (c *Client) login(ctx context.Context) string {
	if c.self == nil {
		user, _, _ := c.api.Users.Get(ctx, "") // An error means that the token has no user.
		c.self = gh.String(user.GetLogin())
	}
	return *c.self
}

// Keep makes sure that the thread is one comment at most, by deleting all but the oldest.
// If there is none and create is set, it posts body. If there is one and stale returns true
// for its text, it replaces that with body. It reports whether it wrote body.
func (t Thread) Keep(ctx context.Context, body string, create bool, stale func(old string) bool) (wrote bool, err error) {
	wrote, err = t.keep(ctx, body, create, stale)
	return wrote, explain(err, fmt.Sprintf("comment on pull request %d", t.number), "pull-requests: write")
}

func (t Thread) keep(ctx context.Context, body string, create bool, stale func(old string) bool) (wrote bool, err error) {
	posts, err := t.list(ctx)
	if err == nil && len(posts) == 0 && create {
		posts, err = t.create(ctx, body)
		wrote = true
	}
	if err != nil || len(posts) == 0 {
		return false, err
	}
	for _, extra := range posts[1:] {
		// Another job may have removed it first.
		response, err := t.calls.remove(ctx, extra.id)
		alreadyGone := response != nil && response.StatusCode == http.StatusNotFound
		if err != nil && !alreadyGone {
			return wrote, err
		}
	}
	if posts[0].body == body || !stale(posts[0].body) {
		return wrote, nil
	}
	return true, t.calls.edit(ctx, posts[0].id, body)
}

// list returns the thread, oldest first.
func (t Thread) list(ctx context.Context) ([]post, error) {
	// Without a number, go-github would list the whole repository's comments.
	if t.number <= 0 {
		return nil, errors.New("the event has no pull request number")
	}
	all, err := pages(ctx, func(o gh.ListOptions) ([]post, *gh.Response, error) { return t.calls.list(ctx, o) })
	isOthers := func(p post) bool { return !strings.HasPrefix(p.body, t.marker) || !t.client.ours(ctx, p.author) }
	return slices.DeleteFunc(all, isOthers), err
}

// create posts a comment and lists the thread again: another job may have posted
// too, and a call that failed may have posted after all.
func (t Thread) create(ctx context.Context, body string) ([]post, error) {
	for try := 0; ; try++ {
		made, response, err := t.calls.create(withoutRetries(ctx), body)
		refused := response != nil && response.StatusCode < http.StatusInternalServerError
		if err != nil && (refused || try == retries) {
			return nil, err
		}
		t.client.Author = cmp.Or(made.author.GetLogin(), t.client.Author)
		posts, listErr := t.list(ctx)
		if err == nil || len(posts) > 0 || listErr != nil {
			return posts, listErr
		}
		if err := wait.For(ctx, firstBackoff<<try); err != nil {
			return nil, err
		}
	}
}
