package target

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/flakeodds/flakeodds/internal/lab/deps"
	"github.com/flakeodds/flakeodds/internal/lab/trials"
	"github.com/flakeodds/flakeodds/internal/lab/worktree"
	"github.com/flakeodds/flakeodds/internal/runner"
)

// A Checkout is one copy of the project in which a test runs.
type Checkout struct {
	// Name stands for the checkout in messages, such as "the base".
	Name string
	Root string
	// UserEnv is the user's environment, and Env what this checkout adds to it.
	UserEnv, Env []string
	// Check becomes that of each [trials.Variant] that runs here. It may be nil.
	Check func(ctx context.Context, failure string) error
	// IsThrowaway says that the files are not the user's own, so that [Checkout.Reset] may delete and rewrite them.
	IsThrowaway bool

	// original is the top of the work tree of which this checkout is a copy, or "".
	original string
	// removeFiles deletes the files of a copy. It is nil for any other checkout.
	removeFiles func()
	// snapshot is the state to which Reset returns. It is nil until Reset is first called.
	snapshot *worktree.Snapshot

	scratch string
	// built holds the builds that have been made, as lines of shell.
	built []string
}

// Open gives a checkout a folder for what is built from it. The caller must close it.
func Open(c Checkout) (*Checkout, error) {
	scratch, err := os.MkdirTemp("", "flakeodds-build-")
	if err != nil {
		return nil, err
	}
	c.scratch, err = filepath.Abs(scratch)
	return &c, err
}

// WorkTree opens the work tree that holds the current folder, and returns that folder's path in it.
// Outside a repository, the current folder is taken for the top.
func WorkTree(ctx context.Context, env []string) (c *Checkout, folder string, err error) {
	root, folder, err := findWorkTree(ctx, env)
	if err != nil {
		return nil, "", err
	}
	c, err = Open(Checkout{Name: workTreeName, Root: root, UserEnv: env})
	return c, folder, err
}

const workTreeName = "the work tree"

func findWorkTree(ctx context.Context, env []string) (root, folder string, err error) {
	if repository, err := worktree.Find(ctx, "", env); err == nil {
		return repository.Root(), repository.Prefix(), nil
	}
	root, err = os.Getwd()
	return root, "", err
}

// Copy is like [WorkTree], but opens a throwaway copy of the files as they are, so that trials cannot change the user's.
// Closing it removes the copy.
func Copy(ctx context.Context, env []string) (c *Checkout, folder string, err error) {
	root, folder, err := findWorkTree(ctx, env)
	if err != nil {
		return nil, "", err
	}
	root, err = filepath.EvalSymlinks(root)
	if err != nil {
		return nil, "", err
	}
	files, err := worktree.Copy(ctx, root, env)
	if err != nil {
		return nil, "", err
	}

	c, err = Open(Checkout{Name: workTreeName, Root: files.Root(), UserEnv: env, IsThrowaway: true, original: root})
	if err != nil {
		files.Remove()
		return nil, "", err
	}
	c.removeFiles = files.Remove

	c.Env = append(deps.ForCopy(ctx, root, c.Root, folder, env), trials.WorkTreeVariable+"="+filepath.Join(root, folder))
	// Python would write bytecode into the user's virtual environment.
	if runner.Getenv(env, "PYTHONDONTWRITEBYTECODE") == "" {
		c.Env = append(c.Env, "PYTHONPYCACHEPREFIX="+filepath.Join(c.scratch, "bytecode"))
	}
	return c, folder, nil
}

// Close removes what was built, and the files of a copy. A folder that cannot be deleted changes no result, so it is left.
func (c *Checkout) Close() {
	_ = os.RemoveAll(c.scratch)
	if c.removeFiles != nil {
		c.removeFiles()
	}
}

// Roots returns the folders from which the checkout's code may be loaded. A copy of the work tree shares
// its dependencies, which may lead back to the same code there.
func (c *Checkout) Roots() []string {
	if c.original == "" {
		return []string{c.Root}
	}
	return []string{c.Root, c.original}
}

// Reset returns the checkout's files to their state at its first call, but for dependencies, caches and build folders.
// It leaves the user's own work tree alone.
func (c *Checkout) Reset(ctx context.Context) error {
	if !c.IsThrowaway {
		return nil
	}
	if c.snapshot == nil {
		return c.takeSnapshot(ctx)
	}
	if err := c.snapshot.Restore(); err != nil {
		return fmt.Errorf("cannot undo what a trial did to the files of %s: %w", c.Name, err)
	}
	return nil
}

func (c *Checkout) takeSnapshot(ctx context.Context) error {
	backups, err := os.MkdirTemp(c.scratch, "backups-")
	if err != nil {
		return err
	}
	snapshot, err := worktree.TakeSnapshot(ctx, c.Root, backups)
	if err != nil {
		return fmt.Errorf("cannot keep the files of %s, to restore them between trials: %w", c.Name, err)
	}
	c.snapshot = snapshot
	return nil
}

// Read returns the text of a file, or "" if it cannot be read.
func (c *Checkout) Read(file string) string {
	content, _ := os.ReadFile(filepath.Join(c.Root, file))
	return string(content)
}
