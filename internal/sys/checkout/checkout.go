// Package checkout reads what the user's own repository says about commits,
// branches and remotes. It changes no file or ref that the user could commit or push.
package checkout

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/flakeodds/flakeodds/internal/sys/gitcmd"
)

// A Checkout is the repository around a folder. Outside one, every answer is empty.
type Checkout struct {
	git gitcmd.Git
	// GitDir is the folder that holds the repository's branches, and that all its work trees share.
	GitDir string
}

// Open looks for the repository around dir. It fails only if git cannot be run.
func Open(ctx context.Context, dir string, env []string) (*Checkout, error) {
	git := gitcmd.Git{Dir: dir, Env: env}
	gitDir, err := git.Output(ctx, "rev-parse", "--path-format=absolute", "--git-common-dir")
	if errors.Is(err, gitcmd.ErrMissing) {
		return nil, err
	}
	// Any other failure means that dir is in no repository.
	return &Checkout{git: git, GitDir: gitDir}, nil
}

// ask returns a git command's output, or "" if the command fails or there is no repository.
func (c *Checkout) ask(ctx context.Context, args ...string) string {
	if c.GitDir == "" {
		return ""
	}
	out, err := c.git.Output(ctx, args...)
	if err != nil {
		return ""
	}
	return out
}

// A Commit is what is needed to put a commit in order among others.
type Commit struct {
	ID string
	// Parent is the first parent. It is empty for a commit that has none.
	Parent string
	// Time is the committer's date.
	Time time.Time
}

// Commit looks up a revision. If the checkout lacks it, the result has the revision as its ID, and nothing else.
func (c *Checkout) Commit(ctx context.Context, revision string) (commit Commit, known bool) {
	line := c.ask(ctx, "log", "-1", "--no-show-signature", "--format=%H %ct %P", "--end-of-options", revision+"^{commit}", "--")
	fields := strings.Fields(line)
	if len(fields) < 2 {
		return Commit{ID: revision}, false
	}

	seconds, _ := strconv.ParseInt(fields[1], 10, 64) // Git prints %ct as a number.
	commit = Commit{ID: fields[0], Time: time.Unix(seconds, 0).UTC()}
	if len(fields) > 2 {
		commit.Parent = fields[2]
	}
	return commit, true
}

// Branch returns the branch that is checked out.
func (c *Checkout) Branch(ctx context.Context) string {
	return strings.TrimPrefix(c.ask(ctx, "symbolic-ref", "--quiet", "HEAD"), "refs/heads/")
}

// HasRef reports whether a full ref exists.
func (c *Checkout) HasRef(ctx context.Context, ref string) bool {
	return c.ask(ctx, "show-ref", "--verify", ref) != ""
}

// DefaultBranch returns the branch that origin's HEAD named when it was cloned.
func (c *Checkout) DefaultBranch(ctx context.Context) string {
	return strings.TrimPrefix(c.ask(ctx, "symbolic-ref", "--quiet", "refs/remotes/origin/HEAD"), "refs/remotes/origin/")
}

// FetchedFile returns the first of some files that origin's default branch had when it was last fetched. Empty files are passed over.
func (c *Checkout) FetchedFile(ctx context.Context, paths []string) (path, text string) {
	for _, path := range paths {
		if text := c.ask(ctx, "cat-file", "blob", "refs/remotes/origin/HEAD:"+path); text != "" {
			return path, text
		}
	}
	return "", ""
}

// Base returns the newest commit of the default branch that commit contains.
func (c *Checkout) Base(ctx context.Context, commit, defaultBranch string) string {
	var tips []string
	for _, ref := range []string{"refs/remotes/origin/" + defaultBranch, "refs/heads/" + defaultBranch} {
		if c.HasRef(ctx, ref) {
			tips = append(tips, ref)
		}
	}
	if len(tips) == 0 {
		return ""
	}
	return c.ask(ctx, slices.Concat([]string{"merge-base", "--end-of-options", commit}, tips)...)
}

// Message returns a commit's message.
func (c *Checkout) Message(ctx context.Context, commit string) string {
	_, message, _ := strings.Cut(c.ask(ctx, "cat-file", "commit", "--end-of-options", commit), "\n\n")
	return message
}

// Root returns the top of the work tree.
func (c *Checkout) Root(ctx context.Context) string {
	return c.ask(ctx, "rev-parse", "--show-toplevel")
}

// RemoteURL returns the address of a remote.
func (c *Checkout) RemoteURL(ctx context.Context, name string) string {
	return c.ask(ctx, "config", "--get", "remote."+name+".url")
}

// RemoteOf returns the name of the remote that a branch follows, or else of the only remote, or else "origin".
func (c *Checkout) RemoteOf(ctx context.Context, branch string) string {
	if followed := c.ask(ctx, "config", "--get", "branch."+branch+".remote"); followed != "" {
		return followed
	}
	if remotes := strings.Fields(c.ask(ctx, "remote")); len(remotes) == 1 {
		return remotes[0]
	}
	return "origin"
}

// Env returns git's environment with the checkout's own transport settings
// added, so that another repository reaches its remotes as it does.
func (c *Checkout) Env(ctx context.Context) []string {
	const transportKeys = `^(http\.|credential\.|url\.|core\.sshcommand$)`
	settings := c.ask(ctx, "config", "--local", "--includes", "--null", "--get-regexp", transportKeys)

	git := c.git
	for setting := range strings.SplitSeq(settings, "\x00") {
		if key, value, ok := strings.Cut(setting, "\n"); ok {
			git = git.WithConfig(key, value)
		}
	}
	return git.Env
}
