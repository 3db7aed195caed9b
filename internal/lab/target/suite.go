package target

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/flakeodds/flakeodds/internal/output/words"
	"github.com/flakeodds/flakeodds/internal/runner"
)

// withSuite returns the projects whose runner the query's suite command starts, each with that command.
func (q Query) withSuite(tree runner.Tree, projects []project) ([]project, error) {
	typed, err := q.typedCommand(tree)
	if err != nil {
		return nil, err
	}

	var started []project
	for _, p := range projects {
		if suite, ok := runner.LauncherOf(p.runner).ReadSuite(typed, p.dir); ok {
			p.command = userCommand{env: suite.Env, args: suite.Program, suite: suite.Paths, filter: suite.Filter}
			started = append(started, p)
		}
	}
	if len(started) == 0 {
		return nil, fmt.Errorf("%w: %s", ErrOwnCommand, words.Code(words.Shell(q.Suite)))
	}
	return started, nil
}

// typedCommand describes the suite command. Its paths are those of the user's own work tree, whichever checkout is searched.
func (q Query) typedCommand(tree runner.Tree) (runner.TypedCommand, error) {
	current, err := os.Getwd()
	if err != nil {
		return runner.TypedCommand{}, err
	}
	resolved, err := filepath.EvalSymlinks(current)
	if err != nil {
		return runner.TypedCommand{}, err
	}

	wayUp := strings.Repeat("../", len(runner.FoldersFrom(q.Folder))-1)
	top := filepath.Join(resolved, wayUp)
	exists := func(name string) bool {
		_, err := os.Stat(filepath.Join(top, name))
		return err == nil
	}
	tops := []string{filepath.Join(current, wayUp), top}
	return runner.TypedCommand{Args: q.Suite, Tree: tree, Folder: q.Folder, Tops: tops, Exists: exists, IsBuilt: q.IsBuilt}, nil
}

// isInSuite reports whether the paths of the user's suite command plainly hold the test's file.
func (t Target) isInSuite() bool {
	return slices.ContainsFunc(t.command.suite, func(typed string) bool {
		fixed, _, _ := strings.Cut(typed, "::")
		fixed, _, _ = strings.Cut(fixed, "*")
		fixed = path.Join(t.place.Dir, strings.TrimSuffix(fixed, "..."))
		return slices.Contains(runner.FoldersFrom(t.file()), fixed)
	})
}
