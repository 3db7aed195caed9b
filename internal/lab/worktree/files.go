package worktree

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

const nodeModules = "node_modules"

// A size is how much there is to copy.
type size struct {
	files int
	bytes int64
}

// These limits keep a copy within about a second.
var (
	maxIgnored      = size{files: 1000, bytes: 50 << 20}
	maxIgnoredInAll = size{files: 5000, bytes: 250 << 20}
	maxFixture      = size{files: 100, bytes: 1 << 20}
)

func (s size) fits(limit size) bool { return s.files <= limit.files && s.bytes <= limit.bytes }

// sizeOf measures a file or a folder, and stops once it is over a limit.
func sizeOf(name string, limit size) size {
	var sum size
	_ = filepath.WalkDir(name, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil {
			return fs.SkipDir // What cannot be read is not copied.
		}
		if info, err := entry.Info(); err == nil {
			sum.files++
			sum.bytes += info.Size()
		}
		if !sum.fits(limit) {
			return fs.SkipAll
		}
		return nil
	})
	return sum
}

// isLink also takes irregular files for links, since Windows calls its links to folders so.
func isLink(info fs.FileInfo) bool { return info.Mode()&(fs.ModeSymlink|fs.ModeIrregular) != 0 }

func hasAny(dir string, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		_, err := os.Lstat(filepath.Join(dir, name))
		return err == nil
	})
}

func isPythonEnvironment(dir string) bool { return hasAny(dir, "pyvenv.cfg", "conda-meta") }

// isBuildFolder reports whether a folder is where a compiled runner keeps what it has built.
func isBuildFolder(dir string) bool {
	project := filepath.Dir(dir)
	switch filepath.Base(dir) {
	case "target":
		return hasAny(project, "Cargo.toml", "pom.xml")
	case "build", ".gradle", ".kotlin":
		if hasAny(project, "build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts") {
			return true
		}
	case "bin", "obj":
		if projects, _ := fs.Glob(os.DirFS(project), "*.??proj"); len(projects) > 0 {
			return true
		}
	}
	return hasAny(dir, "CMakeCache.txt") && !hasAny(dir, "CMakeLists.txt")
}

// copyFile makes a new file with another's content, mode and time. Builds go by that time.
func copyFile(from, to string, info fs.FileInfo) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()

	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close(), os.Chtimes(to, info.ModTime(), info.ModTime()), os.Chmod(to, info.Mode()))
}

// removeAll deletes a file or a folder, even if it holds read-only folders. It follows no link.
func removeAll(name string) error {
	if os.RemoveAll(name) == nil {
		return nil
	}
	_ = filepath.WalkDir(name, func(dir string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(dir, 0o700) // If that fails, so does the removal.
		}
		return nil
	})
	return os.RemoveAll(name)
}

// folderBeside makes an empty folder beside a work tree, where relative paths such as ../lib keep working.
// If it cannot, it makes a temporary one. The path has no links in it.
func folderBeside(root, prefix string) (string, error) {
	dir, err := os.MkdirTemp(filepath.Dir(root), prefix)
	if err != nil {
		dir, err = os.MkdirTemp("", prefix)
	}
	if err != nil {
		return "", err
	}
	if dir, err = filepath.Abs(dir); err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(dir)
}
