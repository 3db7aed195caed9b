package worktree

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
)

// Copy copies the files below root as they are, committed or not, to a folder beside it. Root need not be a
// repository. The caller must remove the copy.
//
// Dependencies, and ignored files that would take long to copy, are linked to instead.
func Copy(ctx context.Context, root string, env []string) (Checkout, error) {
	to, err := folderBeside(root, "flakeodds-copy-")
	if err != nil {
		return Checkout{}, err
	}
	checkout := Checkout{Dir: to, root: to}

	files, ctx := errgroup.WithContext(ctx)
	files.SetLimit(2 * runtime.NumCPU())
	c := &copier{from: root, to: to, env: env, files: files, ignored: map[string]bool{}, allowance: maxIgnoredInAll}
	err = c.copyEntries(ctx, ".", c.copy)
	if fileErr := files.Wait(); fileErr != nil {
		err = fileErr
	}
	if err == nil {
		err = c.setFolderModes()
	}
	if err != nil {
		checkout.Remove()
		return Checkout{}, fmt.Errorf("cannot copy the work tree to %s: %w", filepath.Dir(to), err)
	}
	return checkout, nil
}

// A copier is the state of one call of Copy. Its methods take paths from the top of either tree.
type copier struct {
	from, to string
	env      []string
	// files copies the contents of files in the background.
	files *errgroup.Group
	// ignored holds the files and folders that git ignores.
	ignored map[string]bool
	// allowance is how much more of what is ignored may be copied.
	allowance size
	// folders lists the folders that were made, each before those that it holds.
	folders []folderMode
}

type folderMode struct {
	name string
	mode fs.FileMode
}

// A copyFunc puts one file, link or folder into the copy.
type copyFunc func(ctx context.Context, name string, info fs.FileInfo) error

func (c *copier) source(name string) string { return filepath.Join(c.from, name) }
func (c *copier) target(name string) string { return filepath.Join(c.to, name) }

// copyEntries copies each entry of a folder.
func (c *copier) copyEntries(ctx context.Context, folder string, each copyFunc) error {
	entries, err := os.ReadDir(c.source(folder))
	if err != nil {
		return unlessOutOfReach(err)
	}
	if slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == ".git" }) {
		if err := c.copyRepository(ctx, folder); err != nil {
			return err
		}
	}

	for _, entry := range entries {
		name := filepath.Join(folder, entry.Name())
		// The copy lies in the work tree if the temporary folder does.
		if entry.Name() == ".git" || entry.Name() == "__pycache__" || c.source(name) == c.to {
			continue
		}
		info, err := entry.Info()
		if err == nil {
			err = each(ctx, name, info)
		}
		if err := unlessOutOfReach(err); err != nil {
			return err
		}
	}
	return context.Cause(ctx)
}

// unlessOutOfReach forgives a file that has just been deleted, or that the user may not read. No test could use it either.
func unlessOutOfReach(err error) error {
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) {
		return nil
	}
	return err
}

// copy decides how an entry gets into the copy.
func (c *copier) copy(ctx context.Context, name string, info fs.FileInfo) error {
	switch {
	case isLink(info):
		return c.copyLink(name)
	case info.IsDir() && info.Name() == nodeModules && !c.isSmallFixture(name):
		return c.copyFolder(ctx, name, info, c.linkPackage)
	case info.IsDir() && isPythonEnvironment(c.source(name)):
		return c.link(name)
	case c.ignored[name] || info.IsDir() && isBuildFolder(c.source(name)):
		return c.copyIgnored(ctx, name, info)
	default:
		return c.copyWhole(ctx, name, info)
	}
}

// isSmallFixture reports whether a node_modules folder is one that tests work on, and not one that was installed.
func (c *copier) isSmallFixture(name string) bool {
	return !c.ignored[name] && sizeOf(c.source(name), maxFixture).fits(maxFixture)
}

// copyWhole copies a folder or a file. It leaves sockets, pipes and devices out.
func (c *copier) copyWhole(ctx context.Context, name string, info fs.FileInfo) error {
	if info.IsDir() {
		return c.copyFolder(ctx, name, info, c.copy)
	}
	if info.Mode().IsRegular() {
		c.files.Go(func() error { return unlessOutOfReach(copyFile(c.source(name), c.target(name), info)) })
	}
	return nil
}

func (c *copier) copyFolder(ctx context.Context, name string, info fs.FileInfo, each copyFunc) error {
	if err := os.Mkdir(c.target(name), 0o700); err != nil {
		return err
	}
	c.folders = append(c.folders, folderMode{name: name, mode: info.Mode()})
	return c.copyEntries(ctx, name, each)
}

// setFolderModes comes last, since a folder may be read-only.
func (c *copier) setFolderModes() error {
	for _, folder := range slices.Backward(c.folders) {
		if err := os.Chmod(c.target(folder.name), folder.mode); err != nil {
			return err
		}
	}
	return nil
}

// copyIgnored copies what is small. Of a large folder it copies the small entries, so that a test may write beside the large ones.
func (c *copier) copyIgnored(ctx context.Context, name string, info fs.FileInfo) error {
	if !info.IsDir() || sizeOf(c.source(name), maxIgnored).fits(maxIgnored) {
		return c.copyIfSmall(ctx, name, info)
	}
	return c.copyFolder(ctx, name, info, c.copyIfSmall)
}

func (c *copier) copyIfSmall(ctx context.Context, name string, info fs.FileInfo) error {
	if isLink(info) {
		return c.copyLink(name)
	}
	measured := sizeOf(c.source(name), maxIgnored)
	if !measured.fits(maxIgnored) || !measured.fits(c.allowance) || info.IsDir() && isPythonEnvironment(c.source(name)) {
		return c.link(name)
	}
	c.allowance = size{files: c.allowance.files - measured.files, bytes: c.allowance.bytes - measured.bytes}
	return c.copyWhole(ctx, name, info)
}

// nodeCaches are the folders of node_modules into which test runners write.
var nodeCaches = []string{".cache", ".vite", ".vite-temp", ".vitest"}

// linkPackage links to one entry of node_modules. That folder is not linked to as a whole, so that runners
// keep their caches in the copy, and a workspace's packages are those of the copy.
func (c *copier) linkPackage(ctx context.Context, name string, info fs.FileInfo) error {
	switch {
	case slices.Contains(nodeCaches, info.Name()):
		return nil
	case isLink(info):
		return c.copyLink(name)
	case !info.IsDir():
		return c.copyWhole(ctx, name, info)
	case info.Name() == ".bin" || strings.HasPrefix(info.Name(), "@"):
		return c.copyFolder(ctx, name, info, c.linkPackage)
	default:
		return c.link(name)
	}
}

func (c *copier) link(name string) error { return os.Symlink(c.source(name), c.target(name)) }

// copyLink makes a link that leads to the copy of its target, or to the same target if that is outside the work tree.
func (c *copier) copyLink(name string) error {
	target, err := os.Readlink(c.source(name))
	if err != nil {
		return err
	}
	whole := target
	if !filepath.IsAbs(target) {
		whole = filepath.Join(filepath.Dir(c.source(name)), target)
	}

	inside, err := filepath.Rel(c.from, whole)
	if err != nil || !filepath.IsLocal(inside) {
		target = whole
	} else if filepath.IsAbs(target) || !filepath.IsLocal(filepath.Join(filepath.Dir(name), target)) {
		target = c.target(inside)
	}
	return os.Symlink(target, c.target(name))
}
