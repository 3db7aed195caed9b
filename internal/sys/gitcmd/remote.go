package gitcmd

import (
	"context"
	"encoding/base64"
	"os"
	"strings"
)

// WithToken returns a Git that sends a GitHub token to a repository, if that is an HTTP or HTTPS URL.
func (g Git) WithToken(repo, token string) Git {
	if token == "" || !strings.HasPrefix(repo, "http") {
		return g
	}
	g.unattended = true
	key := "http." + repo + ".extraheader"
	credentials := base64.StdEncoding.EncodeToString([]byte("x-access-token:" + token))
	// The empty value drops inherited headers, because GitHub refuses two Authorization headers.
	return g.WithConfig(key, "").WithConfig(key, "Authorization: Basic "+credentials)
}

// A DefaultFile is a file on a remote repository's default branch.
type DefaultFile struct {
	Branch string
	// Path is empty if the branch has no such file.
	Path, Text string
}

// DefaultFile returns the first of some files that a remote repository's default branch has. No other file's content is downloaded.
func (g Git) DefaultFile(ctx context.Context, repo string, paths []string) (DefaultFile, error) {
	dir, err := os.MkdirTemp("", "flakeodds-")
	if err != nil {
		return DefaultFile{}, err
	}
	defer os.RemoveAll(dir)

	git := g.In(dir)
	if _, err := git.Output(ctx, "clone", "--quiet", "--bare", "--depth=1", "--filter=blob:none", "--no-tags", "--", repo, dir); err != nil {
		return DefaultFile{}, err
	}
	branch, _ := git.Output(ctx, "symbolic-ref", "--quiet", "--short", "HEAD") // A detached HEAD names none.
	for _, path := range paths {
		// This reads only the trees, which are at hand, so it fails only if there is no such file.
		blob, err := git.Output(ctx, "rev-parse", "--verify", "--quiet", "HEAD:"+path)
		if err != nil && ctx.Err() == nil {
			continue
		}
		text, err := git.Output(ctx, "cat-file", "blob", blob)
		return DefaultFile{Branch: branch, Path: path, Text: text}, err
	}
	return DefaultFile{Branch: branch}, nil
}
