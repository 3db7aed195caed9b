//go:build unix

package e2e

// This file checks how `flakeodds test` treats each runner: what it shows, and which commands it serves.

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestRetryShowsWhatGoTestShows(t *testing.T) {
	slow(t, "it compiles Go tests")
	t.Parallel()
	top := unpackProgram(t, "quiet")
	commitAll(t, top)
	times := regexp.MustCompile(`\d+\.\d+s`)
	for folder, line := range map[string]string{".": "go test -count=1 ./...", "passes": "go test", "fails": "go test -v"} {
		dir := filepath.Join(top, folder)
		words := strings.Fields(line)
		plain := program(t, dir, goEnv(t), words[0], words[1:]...)
		ours := flakeodds(t, dir, goEnv(t), append([]string{"test", "--for", "1ns", "--"}, words...)...).wantCode(plain.code)

		shown, _, _ := strings.Cut(ours.stdout, "\n❌")
		equal(t, "the output of "+line, times.ReplaceAllString(shown, ""), times.ReplaceAllString(plain.stdout, ""))
		contains(t, ours.stderr, plain.stderr)
	}
}
