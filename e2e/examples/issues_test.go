//go:build linux

package examples

import (
	"net/http"
	"strings"
	"testing"
)

// wantIssue checks that the repository has exactly one issue, and its state. It returns that issue's body and comments.
func (r *repo) wantIssue(state string) string {
	r.t.Helper()
	type issue struct {
		Number             int
		State, Title, Body string
	}
	issues := call[[]issue](r.t, r.server, r.server.writeToken, http.MethodGet, "repos/"+r.name+"/issues?state=all&type=issues", nil)
	if len(issues) != 1 {
		r.t.Fatalf("there are %d issues, want 1", len(issues))
	}
	equal(r.t, "the issue's state", issues[0].State, state)
	texts := []string{issues[0].Title, issues[0].Body}
	for _, comment := range r.comments(event{payload: payload{Number: issues[0].Number}}) {
		texts = append(texts, comment.GetBody())
	}
	return strings.Join(texts, "\n")
}

func issueLife(t *testing.T, r *repo) {
	r.recordBaseline("job=test")
	owned := files{".github/CODEOWNERS": "*_test.go @" + maintainer + "\n"}
	r.run(example("issues"), r.push(owned), unlucky).want("test", "failure")
	contains(t, "the issue", r.wantIssue("open"), "Flaky: `TestFlush`", "5/21", "the queue is not empty", "**Owner:** @"+maintainer)

	// Forgetting the failures is the quickest way to a steady test.
	r.flakeodds("forget", "--test", "TestFlush", "--reason", "The runner was faulty")
	pushed := r.push(nil)
	r.run(example("issues"), pushed).want("test", "success")
	contains(t, "the issue", r.wantIssue("closed"), "No longer failing", "is steady")

	// It takes two runs that fail to make a new flake worth anyone's time.
	r.run(example("issues"), pushed, unlucky).want("test", "failure")
	r.wantIssue("closed")
	r.run(example("issues"), r.push(nil), unlucky).want("test", "failure")
	contains(t, "the issue", r.wantIssue("open"), "Failing again", "2/3")
}
