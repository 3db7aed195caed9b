package worktree

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// A Snapshot is the state of a checkout's files, to which they can be returned. It leaves out dependencies, caches and
// build folders, which are large, and would be slow to make again. It never follows a link.
type Snapshot struct {
	root string
	top  *entry
	// backups is the folder that holds the files' contents, each under a number.
	backups string
	saved   int
}

// An entry is a file, a link or a folder as it was.
type entry struct {
	info fs.FileInfo
	// isKept says that the entry is left as trials leave it.
	isKept bool
	// source is the backup of a file, or the target of a link.
	source  string
	entries map[string]*entry
}

// TakeSnapshot notes the files below root, and keeps their contents in the empty folder backups.
func TakeSnapshot(ctx context.Context, root, backups string) (*Snapshot, error) {
	info, err := os.Stat(root)
	if err != nil {
		return nil, err
	}
	s := &Snapshot{root: root, backups: backups, top: &entry{info: info}}
	s.top.entries, err = s.saveEntries(ctx, root)
	return s, err
}

func (s *Snapshot) saveEntries(ctx context.Context, dir string) (map[string]*entry, error) {
	infos, err := infosIn(dir)
	if err != nil {
		return nil, err
	}
	entries := map[string]*entry{}
	for name, info := range infos {
		entries[name], err = s.save(ctx, filepath.Join(dir, name), info)
		if unlessOutOfReach(err) != nil {
			return nil, err
		}
		if err != nil {
			entries[name].isKept = true
		}
	}
	return entries, context.Cause(ctx)
}

func (s *Snapshot) save(ctx context.Context, name string, info fs.FileInfo) (*entry, error) {
	e := &entry{info: info}
	var err error
	switch {
	case isLink(info):
		e.source, err = os.Readlink(name)
	case info.Name() == ".git" || info.Name() == nodeModules || isCache(name, info):
		e.isKept = true
	case info.IsDir():
		e.entries, err = s.saveEntries(ctx, name)
	case info.Mode().IsRegular():
		s.saved++
		e.source = filepath.Join(s.backups, strconv.Itoa(s.saved))
		err = copyFile(name, e.source, info)
	default:
		e.isKept = true
	}
	return e, err
}

// isCache reports whether an entry is worth keeping even if a trial has made it.
func isCache(name string, info fs.FileInfo) bool {
	if isLink(info) {
		return strings.HasPrefix(info.Name(), "bazel-")
	}
	if !info.IsDir() {
		return false
	}
	switch info.Name() {
	case "__pycache__", ".tox", ".nox":
		return true
	default:
		return isPythonEnvironment(name) || isBuildFolder(name)
	}
}

// Restore deletes what has been created since the snapshot, and brings back what has been changed or deleted.
func (s *Snapshot) Restore() error {
	info, _ := os.Lstat(s.root) // A trial may have deleted even that.
	return s.top.restore(s.root, info)
}

// restore makes a path what it was. Now describes what is there, and is nil if nothing is.
func (e *entry) restore(name string, now fs.FileInfo) error {
	if e.isKept {
		return nil
	}
	if now != nil && e.isUnchanged(name, now) {
		return e.restoreEntries(name, now)
	}

	if err := removeAll(name); err != nil {
		return err
	}
	switch {
	case isLink(e.info):
		return os.Symlink(e.source, name)
	case e.info.IsDir():
		if err := os.Mkdir(name, 0o700); err != nil {
			return err
		}
		return e.restoreEntries(name, nil)
	default:
		return copyFile(e.source, name, e.info)
	}
}

// isUnchanged goes by a file's size and time, as git does. Of a folder, it asks only that it still is one.
func (e *entry) isUnchanged(name string, now fs.FileInfo) bool {
	switch {
	case isLink(e.info):
		target, err := os.Readlink(name)
		return err == nil && target == e.source
	case e.info.IsDir():
		return now.IsDir() && !isLink(now)
	default:
		return now.Mode() == e.info.Mode() && now.Size() == e.info.Size() && now.ModTime().Equal(e.info.ModTime())
	}
}

// restoreEntries restores what a folder holds, and its mode.
func (e *entry) restoreEntries(dir string, now fs.FileInfo) error {
	if !e.info.IsDir() {
		return nil
	}
	needsMode := now == nil || now.Mode() != e.info.Mode() || now.Mode().Perm()&0o700 != 0o700
	if needsMode {
		if err := os.Chmod(dir, 0o700); err != nil {
			return err
		}
	}

	infos, err := infosIn(dir)
	if err != nil {
		return err
	}
	for name, info := range infos {
		if e.entries[name] == nil && !isCache(filepath.Join(dir, name), info) {
			if err := removeAll(filepath.Join(dir, name)); err != nil {
				return err
			}
		}
	}
	for name, was := range e.entries {
		if err := was.restore(filepath.Join(dir, name), infos[name]); err != nil {
			return err
		}
	}

	if needsMode {
		return os.Chmod(dir, e.info.Mode())
	}
	return nil
}

// infosIn describes the entries of a folder, by name.
func infosIn(dir string) (map[string]fs.FileInfo, error) {
	entries, err := os.ReadDir(dir)
	infos := make(map[string]fs.FileInfo, len(entries))
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			infos[entry.Name()] = info
		}
	}
	return infos, err
}
