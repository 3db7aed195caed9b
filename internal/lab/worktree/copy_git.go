package worktree

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/flakeodds/flakeodds/internal/sys/gitcmd"
)

// copyRepository gives a folder of the copy a repository of its own, and notes what the user's ignores.
func (c *copier) copyRepository(ctx context.Context, folder string) error {
	git := gitcmd.Git{Dir: c.source(folder), Env: c.env}
	if folder != "." {
		git = git.In(filepath.Join(git.Dir, ".git"))
		git.Dir = c.source(folder)
	}
	source, err := storeOf(ctx, git)
	if err != nil {
		return context.Cause(ctx) // What git does not take for a repository is left out.
	}

	listed, err := git.Output(ctx, "--work-tree=.", "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	if err != nil {
		return err
	}
	for _, name := range strings.FieldsFunc(listed, func(char rune) bool { return char == 0 }) {
		c.ignored[filepath.Join(folder, name)] = true
	}
	return source.mirror(ctx, git, c.target(folder))
}

// mirror makes dir a repository with the store's refs and index, since tests and builds may ask git about their project.
func (s store) mirror(ctx context.Context, git gitcmd.Git, dir string) error {
	if _, err := s.lend(ctx, git, dir); err != nil {
		return err
	}
	refs, err := git.Output(ctx, "--work-tree=.", "for-each-ref", "--format=%(objectname) %(refname)")
	if err != nil {
		return err
	}
	head, err := git.Output(ctx, "--work-tree=.", "symbolic-ref", "--quiet", "HEAD")
	if err == nil {
		head = "ref: " + head
	} else {
		head, err = git.Output(ctx, "--work-tree=.", "rev-parse", "HEAD")
	}
	if err != nil {
		return err
	}

	texts := map[string]string{"HEAD": head + "\n"}
	if refs != "" {
		texts["packed-refs"] = refs + "\n"
	}
	readMatching(s.gitDir, []string{"index", "sharedindex.*"}, texts)
	readMatching(filepath.Dir(s.objects), []string{"shallow", "info/exclude"}, texts)
	if err := os.MkdirAll(filepath.Join(dir, ".git", "info"), 0o755); err != nil {
		return err
	}
	for name, text := range texts {
		if err := os.WriteFile(filepath.Join(dir, ".git", name), []byte(text), 0o644); err != nil {
			return err
		}
	}
	return nil
}

// readMatching adds the texts of a folder's files that fit some patterns.
func readMatching(dir string, patterns []string, texts map[string]string) {
	for _, pattern := range patterns {
		names, _ := fs.Glob(os.DirFS(dir), pattern) // Our patterns are well formed.
		for _, name := range names {
			if text, err := os.ReadFile(filepath.Join(dir, name)); err == nil {
				texts[name] = string(text)
			}
		}
	}
}
