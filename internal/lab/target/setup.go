package target

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/flakeodds/flakeodds/internal/lab/deps"
	"github.com/flakeodds/flakeodds/internal/lab/trials"
	"github.com/flakeodds/flakeodds/internal/sys/process"
)

// A Supply says how a fresh checkout is made ready to run.
type Supply struct {
	// WorkTree is the top of the user's work tree, whose dependencies are shared. Folder is the user's folder, from there.
	WorkTree, Folder string
	// Dirs and Program say where the test command runs and how it starts, as [Candidates] give them.
	Dirs, Program []string
	// Setup is the user's --setup. Log receives its output, and that of package managers.
	Setup string
	Log   io.Writer
}

// ErrSetup says that the user's --setup failed.
var ErrSetup = errors.New("--setup failed")

// Provide gives a fresh checkout its dependencies, its Env and its Check, and then runs the user's setup in it.
func (c *Checkout) Provide(ctx context.Context, s Supply) (deps.Provision, error) {
	provision, err := deps.Provide(ctx, deps.Request{
		HeadRoot: s.WorkTree,
		BaseRoot: c.Root,
		Dirs:     s.Dirs,
		Program:  s.Program,
		Env:      c.UserEnv,
		HasSetup: s.Setup != "",
		Log:      s.Log,
	})
	if err != nil {
		return provision, err
	}
	c.Env = slices.Concat(provision.BaseEnv, []string{trials.WorkTreeVariable + "=" + filepath.Join(s.WorkTree, s.Folder)})
	c.Check = provision.Check

	if err := c.SetUp(ctx, s.Setup, s.Folder, s.Log); err != nil {
		return provision, fmt.Errorf("%w: %w", ErrSetup, err)
	}
	return provision, nil
}

// SetUp runs the user's --setup, if there is one, in a folder of the checkout.
func (c *Checkout) SetUp(ctx context.Context, line, folder string, log io.Writer) error {
	if line == "" {
		return nil
	}
	args := process.Shell(line)
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Dir = filepath.Join(c.Root, folder)
	cmd.Env = slices.Concat(c.UserEnv, deps.ForSetup(c.Env))
	cmd.Stdout = log
	cmd.Stderr = log
	return cmd.Run()
}
