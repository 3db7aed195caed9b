package local

import (
	"errors"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/history"
	"github.com/flakeodds/flakeodds/internal/ingest/reports"
	"github.com/flakeodds/flakeodds/internal/record"
	"github.com/flakeodds/flakeodds/internal/testkit/hubtest"
)

// newCheckout returns a work tree whose origin has the default branch trunk. It is on a
// branch that is one commit ahead. As it was not cloned, it does not know origin's HEAD.
func newCheckout(t *testing.T) (dir string, git func(args ...string) string) {
	t.Helper()
	root := t.TempDir()
	hubtest.Git(t, root, nil, "init", "--quiet", "--bare", "--initial-branch=trunk", "server.git")
	hubtest.Git(t, root, nil, "init", "--quiet", "--initial-branch=trunk", "work")

	dir = filepath.Join(root, "work")
	git = func(args ...string) string { return hubtest.Git(t, dir, nil, args...) }
	git("commit", "--quiet", "--allow-empty", "-m", "first")
	git("remote", "add", "origin", "../server.git")
	git("push", "--quiet", "origin", "trunk")
	git("switch", "--quiet", "-c", "topic")
	git("commit", "--quiet", "--allow-empty", "-m", "second")
	return dir, git
}

func open(t *testing.T, r Request) *History {
	t.Helper()
	r.Env = hubtest.Env()
	r.Branch = history.DefaultBranch
	r.Server = "https://github.com"
	h, err := Open(t.Context(), r)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = h.Close() })
	return h
}

func TestOpen(t *testing.T) {
	t.Parallel()
	dir, _ := newCheckout(t)
	server := filepath.Join(dir, "..", "server.git")
	for _, c := range []struct {
		request Request
		name    string
		want    record.BranchFacts
	}{
		{Request{Dir: dir}, "this repository", record.BranchFacts{WorkTreeHead: "topic"}},
		{Request{Dir: dir, OrOrigin: true}, "origin", record.BranchFacts{OwnHead: "trunk"}},
		{Request{Dir: dir, Repo: server, DefaultBranch: "dev"}, server, record.BranchFacts{Given: "dev", OtherHead: "trunk"}},
	} {
		h := open(t, c.request)
		c.want.HistoryBranch = history.DefaultBranch
		if h.Name != "branch flakeodds-history of "+c.name || h.Branches != c.want {
			t.Errorf("%+v opened %s, with %+v", c.request, h.Name, h.Branches)
		}
	}
}

func TestEntries(t *testing.T) {
	t.Parallel()
	dir, git := newCheckout(t)
	first := git("rev-parse", "trunk")
	second := git("rev-parse", "topic")
	h := open(t, Request{Dir: dir})

	type labels = analyzer.Labels
	for name, c := range map[string]struct {
		given, want labels
		batch       reports.Batch
	}{
		"the checkout": {want: labels{Commit: second, Parent: first, Branch: "topic", Base: first}},
		"the default branch": {
			given: labels{Commit: "HEAD~", Branch: "trunk"},
			want:  labels{Commit: first, Branch: "trunk"},
		},
		"a pull request": {
			given: labels{PR: 3, Head: "HEAD~", Base: "HEAD"},
			want:  labels{Commit: second, Parent: first, Branch: "topic", PR: 3, Head: first, Base: second},
		},
		"a commit from elsewhere": {
			batch: reports.Batch{Labels: labels{Commit: "abc", Branch: "other"}},
			want:  labels{Commit: "abc", Branch: "other"},
		},
		"a saved batch": {batch: reports.Batch{Saved: true, Labels: labels{Commit: "abc"}}, want: labels{Commit: "abc"}},
	} {
		entries, err := h.Entries(t.Context(), []reports.Batch{c.batch}, c.given, labels{})
		if err != nil {
			t.Fatal(err)
		}
		got := entries[0].Labels
		c.want.CommitTime = got.CommitTime
		c.want.BaseTime = got.BaseTime
		c.want.Conditions = analyzer.Conditions{}
		if diff := cmp.Diff(c.want, got); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
	}

	git("switch", "--quiet", "trunk")
	if _, err := h.Entries(t.Context(), []reports.Batch{{}}, labels{Commit: second}, labels{}); !errors.Is(err, ErrOffBranch) {
		t.Errorf("with another branch's commit, the error is %v", err)
	}

	git("switch", "--quiet", "--detach")
	if _, err := h.Entries(t.Context(), []reports.Batch{{}}, labels{}, labels{}); !errors.Is(err, ErrNoBranch) {
		t.Errorf("with no branch checked out, the error is %v", err)
	}
}
