// Package gitcmd runs the git program.
package gitcmd

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/flakeodds/flakeodds/internal/sys/process"
)

// Git runs commands in one folder and environment.
type Git struct {
	Dir string
	Env []string
	// unattended says that git will not need the terminal, and so may run in a process group of its own.
	unattended bool
}

// Stream runs git with the given input and output.
func (g Git) Stream(ctx context.Context, stdin io.Reader, stdout io.Writer, args ...string) error {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, "git", args...)
	if g.unattended {
		// Git's transport helper is then killed with it.
		cmd = process.Command(ctx, append([]string{"git"}, args...)...)
	}
	cmd.Dir = g.Dir
	cmd.Stdin = stdin
	cmd.Stdout = stdout
	cmd.Stderr = &stderr
	// Callers match git's messages, so those must be in English. Nobody is there to answer a prompt.
	cmd.Env = append(slices.Clip(g.Env), "LC_ALL=C", "GIT_TERMINAL_PROMPT=0")
	// A transport helper may outlive a cancelled git, and hold its output open.
	cmd.WaitDelay = 5 * time.Second

	err := cmd.Run()
	switch {
	case err == nil:
		return nil
	case errors.Is(err, exec.ErrNotFound):
		return ErrMissing
	case ctx.Err() != nil:
		return context.Cause(ctx)
	default:
		return &Error{Stderr: stderr.String(), err: fmt.Errorf("git %s: %w", args[0], err)}
	}
}

// Output runs git and returns what it printed, without the last line end.
func (g Git) Output(ctx context.Context, args ...string) (string, error) {
	var out strings.Builder
	err := g.Stream(ctx, nil, &out, args...)
	return strings.TrimSuffix(out.String(), "\n"), err
}

// WithConfig adds a setting through the environment, where a token stays out
// of the process list and out of error messages.
func (g Git) WithConfig(key, value string) Git {
	// Git numbers such settings from 0. Of two variables with the same name, the later one holds.
	const countPrefix = "GIT_CONFIG_COUNT="
	count := 0
	for _, variable := range g.Env {
		if text, ok := strings.CutPrefix(variable, countPrefix); ok {
			count, _ = strconv.Atoi(text) // A count that is no number is replaced.
		}
	}

	g.Env = append(slices.Clip(g.Env),
		countPrefix+strconv.Itoa(count+1),
		fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", count, key),
		fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", count, value),
	)
	return g
}

// repositoryVariables are those by which a hook or a script points git at the user's repository, index or objects.
var repositoryVariables = []string{
	"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES",
	"GIT_COMMON_DIR", "GIT_NAMESPACE", "GIT_QUARANTINE_PATH", "GIT_SHALLOW_FILE", "GIT_PREFIX",
}

// In returns a Git for the bare repository at dir, without the variables that would point it at another.
func (g Git) In(dir string) Git {
	env := slices.DeleteFunc(slices.Clone(g.Env), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains(repositoryVariables, name)
	})
	g.Env = append(env, "GIT_DIR="+dir)
	return g
}
