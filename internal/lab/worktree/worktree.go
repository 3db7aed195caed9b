// Package worktree checks another commit out beside the user's work tree, so that an
// experiment can run old code. [Copy] copies the work tree itself, and a [Snapshot] undoes what trials do to either.
//
// A checkout is a repository of its own that borrows the user's objects. Unlike `git
// worktree add`, it writes nothing into the user's repository, so nothing is left
// there if the experiment is killed.
package worktree

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/flakeodds/flakeodds/internal/sys/gitcmd"
)

// ErrNoCommit says that a revision names no commit of the repository.
var ErrNoCommit = errors.New("no such commit")

// A Repository is the user's repository, as seen from one folder of its work tree.
type Repository struct {
	git    gitcmd.Git
	root   string // The root is the top folder of the work tree.
	prefix string // The prefix leads from the root to the user's folder.
}

// Find returns the repository that holds dir. If dir is "", that is the current folder.
func Find(ctx context.Context, dir string, env []string) (Repository, error) {
	git := gitcmd.Git{Dir: dir, Env: env}
	root, err := git.Output(ctx, "rev-parse", "--show-toplevel")
	if err != nil {
		return Repository{}, fmt.Errorf("cannot find the work tree: %w", err)
	}
	prefix, err := git.Output(ctx, "rev-parse", "--show-prefix")
	if err != nil {
		return Repository{}, err
	}
	return Repository{git: git, root: root, prefix: prefix}, nil
}

// Root returns the top folder of the work tree.
func (r Repository) Root() string { return r.root }

// Prefix returns the path from the top to the user's folder, with forward slashes. At the top it is ".".
func (r Repository) Prefix() string { return path.Clean(r.prefix) }

// A Checkout is the files of one commit and its submodules, in a temporary folder.
type Checkout struct {
	// Dir is the folder of the checkout that corresponds to the user's folder.
	Dir    string
	root   string
	commit string
}

// Root returns the top folder of the checkout.
func (c Checkout) Root() string { return c.root }

// Remove deletes the checkout. A folder that cannot be deleted changes no result, so it is left.
func (c Checkout) Remove() { _ = removeAll(c.root) }

// CheckOut checks a revision out. The caller must remove the checkout.
func (r Repository) CheckOut(ctx context.Context, revision string) (Checkout, error) {
	commit, err := r.git.Output(ctx, "rev-parse", "--verify", "--end-of-options", revision+"^{commit}")
	if err != nil {
		return Checkout{}, fmt.Errorf("%s: %w", revision, ErrNoCommit)
	}

	root, err := folderBeside(r.root, "flakeodds-base-")
	if err != nil {
		return Checkout{}, err
	}

	checkout := Checkout{Dir: filepath.Join(root, r.prefix), root: root, commit: commit}
	if err := r.clone(ctx, commit, root); err != nil {
		checkout.Remove()
		return Checkout{}, fmt.Errorf("cannot check %s out: %w", revision, err)
	}
	return checkout, nil
}

// clone makes root a repository that has the commit checked out, with its submodules.
func (r Repository) clone(ctx context.Context, commit, root string) error {
	source, err := storeOf(ctx, r.git)
	if err != nil {
		return err
	}
	return source.checkOut(ctx, r.git, commit, root, r.root)
}

// A store is where one of the user's repositories keeps its objects.
type store struct{ gitDir, objects, format string }

func storeOf(ctx context.Context, git gitcmd.Git) (store, error) {
	// The work tree is named because that of a removed submodule is gone.
	out, err := git.Output(ctx, "--work-tree=.", "rev-parse", "--path-format=absolute",
		"--absolute-git-dir", "--git-path", "objects", "--show-object-format")
	if err != nil {
		return store{}, err
	}
	lines := strings.Split(out, "\n")
	if len(lines) != 3 {
		return store{}, fmt.Errorf("git describes the repository as %q; update git to 2.31 or later", out)
	}
	return store{gitDir: lines[0], objects: lines[1], format: lines[2]}, nil
}

// checkOut checks one of the store's commits out in dir. userDir is the user's own work tree of that repository.
func (s store) checkOut(ctx context.Context, git gitcmd.Git, commit, dir, userDir string) error {
	git, err := s.lend(ctx, git, dir)
	if err != nil {
		return err
	}
	// The clone is shallow because the user's own may lack the commit's parents.
	if err := os.WriteFile(filepath.Join(dir, ".git", "shallow"), []byte(commit+"\n"), 0o644); err != nil {
		return err
	}

	if err := detach(ctx, git, commit); err != nil {
		return err
	}
	return superproject{git: git, userGitDir: s.gitDir, userDir: userDir}.checkOutSubmodules(ctx)
}

// lend makes dir an empty repository that borrows the store's objects, and returns a Git that works in it.
func (s store) lend(ctx context.Context, git gitcmd.Git, dir string) (gitcmd.Git, error) {
	git, err := initRepository(ctx, git, dir, s.format)
	if err != nil {
		return git, err
	}
	return git, os.WriteFile(filepath.Join(dir, ".git", "objects", "info", "alternates"), []byte(s.objects+"\n"), 0o644)
}

// initRepository makes an empty repository in dir, and returns a Git that works in it.
func initRepository(ctx context.Context, git gitcmd.Git, dir, format string) (gitcmd.Git, error) {
	git = git.In(filepath.Join(dir, ".git"))
	git.Dir = dir
	return git, git.Stream(ctx, nil, nil, "--work-tree=.", "init", "--quiet", "--template=", "--object-format="+format)
}

func detach(ctx context.Context, git gitcmd.Git, commit string) error {
	return git.Stream(ctx, nil, nil, "--work-tree=.", "checkout", "--quiet", "--no-recurse-submodules", "--detach", commit)
}
