package local

import "testing"

func TestAnotherRepositoryIsReachedAsTheRemoteIs(t *testing.T) {
	for remote, want := range map[string]string{
		"git@github.com:acme/queue.git":              "git@github.com:acme/history.git",
		"ssh://git@ssh.github.com:443/acme/queue":    "ssh://git@ssh.github.com:443/acme/history",
		"https://github.com/acme/queue":              "https://github.com/acme/history",
		"https://ann@github.acme.com/acme/queue.git": "https://ann@github.acme.com/acme/history.git",
		"https://mirror.example.com/acme/queue":      "https://github.com/acme/history",
		"/srv/git/queue.git":                         "https://github.com/acme/history",
	} {
		if got := beside("https://github.com", remote, "acme/history").path; got != want {
			t.Errorf("beside %s is %s, want %s", remote, got, want)
		}
	}
}
