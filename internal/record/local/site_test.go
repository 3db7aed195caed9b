package local

import (
	"path/filepath"
	"testing"

	"github.com/flakeodds/flakeodds/history"
	"github.com/flakeodds/flakeodds/internal/testkit/hubtest"
)

func TestWebAddress(t *testing.T) {
	for remote, want := range map[string]string{
		"git@github.com:acme/queue.git":                  "https://github.com/acme/queue",
		"org-12@github.com:acme/queue.git":               "https://github.com/acme/queue",
		"git@github.com-work:acme/queue.git":             "https://github.com/acme/queue",
		"ssh://git@ssh.github.com:443/acme/queue.git":    "https://github.com/acme/queue",
		"https://me:secret@github.com/acme/queue":        "https://github.com/acme/queue",
		"https://github.com/acme/queue?token=secret":     "https://github.com/acme/queue",
		"ssh://git@acme.ghe.com/acme/queue":              "https://acme.ghe.com/acme/queue",
		"ssh://git@github.acme.com:2222/acme/queue":      "https://github.acme.com/acme/queue",
		"https://secret@github.acme.com:8443/acme/queue": "https://github.acme.com:8443/acme/queue",
		"https://git.example.com/acme/queue.git/":        "https://git.example.com/acme/queue",
		"https://me:secret@git.example.com/acme/queue":   "https://git.example.com/acme/queue",
		"git@git.example.com:acme/queue.git":             "https://git.example.com/acme/queue",
		"https://example.org/acme/queue":                 "",
		"https://ghent.example.org/acme/queue":           "",
		"https://github.com/acme/queue)[x](y":            "",
		"../server.git":                                  "",
		`C:\acme\queue`:                                  "",
	} {
		if got := webAddress(remote, "https://git.example.com"); got != want {
			t.Errorf("webAddress(%q) = %q, want %q", remote, got, want)
		}
	}
}

// No remote is contacted here: only the folders' settings are read.
func TestAFolderIsLinkedThroughItsRemote(t *testing.T) {
	t.Parallel()
	dir, git := newCheckout(t)
	bare := filepath.Join(dir, "..", "server.git")
	check := func(repo, wantURL, wantName string) {
		t.Helper()
		if site := open(t, Request{Dir: dir, Repo: repo}).Site; site.URL != wantURL || site.Name != wantName {
			t.Errorf("--repo %q gives %+v", repo, site)
		}
	}
	check("", "", "work")
	check(bare, "", "server")

	hubtest.Git(t, bare, nil, "remote", "add", "github", "https://me:secret@github.com/acme/queue.git")
	check(bare, "https://github.com/acme/queue", "acme/queue")
	check("origin", "https://github.com/acme/queue", "acme/queue")

	git("remote", "set-url", "origin", "git@github.com:me/queue.git")
	git("remote", "add", "upstream", "git@github.com:acme/queue.git")
	check(dir, "https://github.com/me/queue", "me/queue")
	git("config", "branch."+history.DefaultBranch+".remote", "upstream")
	check(dir, "https://github.com/acme/queue", "acme/queue")
}
