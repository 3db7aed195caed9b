package recrash

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/flakeodds/flakeodds/internal/lab/gotool"
	"github.com/flakeodds/flakeodds/internal/lab/outdir"
	"github.com/flakeodds/flakeodds/internal/lab/recrash/watch"
)

// Options are the user's choices for a Job.
type Options struct {
	// Copy says how arguments are kept while a function runs.
	Copy watch.Copy
	// RetryDeep says to capture a panic again with deep copies, if a test does not panic alike.
	RetryDeep bool
	// Recovered says to capture a panic even if the program recovers from it.
	Recovered bool
	// Out names the private folder for captures and tests. If it is empty, a temporary one is made.
	Out string
	// Write says to put each recommended test into its package.
	Write bool
	// Tell receives each line of progress or advice for the user.
	Tell func(line string)
}

// A Job is one use of recrash: a call of Test, Build or Generate, and then Close.
type Job struct {
	options Options
	tool    *gotool.Tool
	// scratch holds the changed sources and the test binaries, and is always removed.
	scratch string
	// folder is the private folder, once it has been made. It stays if anything went into it.
	folder string
}

// Open finds the user's module, and starts a job in it.
func Open(ctx context.Context, env []string, args gotool.Args, options Options) (*Job, error) {
	tool, err := gotool.Open(ctx, env, args)
	if err != nil {
		return nil, err
	}
	scratch, err := os.MkdirTemp("", "flakeodds-build-")
	if err != nil {
		return nil, err
	}
	return &Job{options: options, tool: tool, scratch: scratch}, nil
}

// Close removes the changed sources, and the private folder if nothing went into it.
func (j *Job) Close() error {
	err := os.RemoveAll(j.scratch)
	if j.folder != "" && !j.hasKeptFiles() {
		err = errors.Join(err, os.RemoveAll(j.folder))
	}
	return err
}

func (j *Job) tellf(format string, args ...any) { j.options.Tell(fmt.Sprintf(format, args...)) }

// ignoreFiles make git and the go command ignore the private folder, should it lie in a repository.
var ignoreFiles = map[string]string{
	".gitignore": "*\n",
	"go.mod":     "module recrash\n",
}

// makeFolder makes the folder for captures and tests. It is private because they hold the program's real data.
func (j *Job) makeFolder() error {
	dir, err := outdir.Make(j.options.Out, "recrash", outdir.Private)
	if err != nil {
		return err
	}
	// Watched tests run in their packages' folders, so they need an absolute path.
	j.folder, err = filepath.Abs(dir)
	if err != nil {
		return err
	}

	for name, text := range ignoreFiles {
		if _, err := j.keep(name, []byte(text)); err != nil {
			return err
		}
	}
	return nil
}

// hasKeptFiles reports whether the private folder holds anything for the user.
func (j *Job) hasKeptFiles() bool {
	entries, _ := os.ReadDir(j.folder) // A folder that is missing holds nothing.
	return len(entries) > len(ignoreFiles)
}

// keep writes a file at a relative path in the private folder, and returns its full path.
func (j *Job) keep(name string, content []byte) (string, error) {
	path := filepath.Join(j.folder, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return "", err
	}
	return path, os.WriteFile(path, content, 0o600)
}
