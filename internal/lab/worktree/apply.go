package worktree

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// PathsChangedSince returns every path at which the work tree differs from a checkout's commit, sorted.
// Unlike [Repository.ChangesSince], it includes files that are binary or empty, and both paths of one that was renamed.
func (r Repository) PathsChangedSince(ctx context.Context, checkout Checkout) ([]string, error) {
	tracked, untracked, err := listChanges(ctx, r.git, r.root, checkout.commit)
	var paths []string
	for _, c := range slices.Concat(tracked, untracked) {
		paths = append(paths, c.Path)
		if c.OldPath != "" {
			paths = append(paths, c.OldPath)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths), err
}

// CopyInto makes some paths of a checkout what they are in the work tree. It deletes those that are gone there.
func (r Repository) CopyInto(checkout Checkout, paths []string) error {
	// A link in the checkout must not lead a write out of it.
	root, err := os.OpenRoot(checkout.root)
	if err != nil {
		return err
	}
	defer root.Close()

	for _, path := range paths {
		if err := r.copyPath(root, filepath.FromSlash(strings.TrimSuffix(path, "/"))); err != nil {
			return fmt.Errorf("cannot copy %s from the work tree: %w", path, err)
		}
	}
	return nil
}

func (r Repository) copyPath(to *os.Root, path string) error {
	source := filepath.Join(r.root, path)
	info, err := os.Lstat(source)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return to.RemoveAll(path)
	case err != nil:
		return err
	case info.IsDir():
		return nil // Git lists a folder only if it is another repository.
	}

	if err := errors.Join(to.RemoveAll(path), to.MkdirAll(filepath.Dir(path), 0o755)); err != nil {
		return err
	}
	if !isLink(info) {
		return copyFile(source, filepath.Join(to.Name(), path), info)
	}
	target, err := os.Readlink(source)
	if err != nil {
		return err
	}
	return to.Symlink(target, path)
}

// Commit returns the id of the commit that was checked out.
func (c Checkout) Commit() string { return c.commit }
