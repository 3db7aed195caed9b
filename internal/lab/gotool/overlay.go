package gotool

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// An Overlay is a set of files that only the go command sees, in place of the user's or beside them.
type Overlay struct {
	tool *Tool
	// scratch is the folder that holds everything which the overlay writes.
	scratch string
	// files maps a path as the go command sees it to the file that has its content.
	files map[string]string
	// fileCount counts the files ever written, to give each a folder of its own.
	fileCount int
	// moduleDirs maps a module's path to the folder that replaces the module.
	moduleDirs map[string]string

	// newPackageDir is the folder of the package that ReservePackage has placed.
	newPackageDir string
	// newModule is the path of that package's module, or "" if it joins the user's.
	newModule string
}

// NewOverlay returns an empty overlay, which keeps its files in a new folder under scratch.
func (t *Tool) NewOverlay(scratch string) (*Overlay, error) {
	dir, err := os.MkdirTemp(scratch, "overlay-")
	if err != nil {
		return nil, err
	}
	return &Overlay{tool: t, scratch: dir, files: map[string]string{}, moduleDirs: map[string]string{}}, nil
}

// Dir returns the folder from which a package is compiled. Go allows no overlay
// in its module cache, so a module from there is first copied out of it.
func (o *Overlay) Dir(p *Package) (string, error) {
	if p.Module == nil || !o.tool.goEnv.inModuleCache(p.Dir) {
		return p.Dir, nil
	}

	root, copied := o.moduleDirs[p.Module.Path]
	if !copied {
		root = filepath.Join(o.scratch, "modules", strings.ReplaceAll(p.Module.Path, "/", "-"))
		if err := copyModule(p.Module, root); err != nil {
			return "", fmt.Errorf("cannot copy %s: %w", p.Module.Path, err)
		}
		o.moduleDirs[p.Module.Path] = root
	}
	return filepath.Join(root, strings.TrimPrefix(p.Dir, p.Module.Dir)), nil
}

// Put replaces or adds one of a package's files.
func (o *Overlay) Put(p *Package, name string, content []byte) error {
	dir, err := o.Dir(p)
	if err != nil {
		return err
	}
	return o.put(filepath.Join(dir, name), content)
}

func (o *Overlay) put(path string, content []byte) error {
	// The file keeps its base name, because cgo names its output after it.
	o.fileCount++
	o.files[path] = filepath.Join(o.scratch, strconv.Itoa(o.fileCount), filepath.Base(path))
	return writeFile(o.files[path], content)
}

// Clear drops the files that have been put, and keeps the copies of modules.
func (o *Overlay) Clear() { clear(o.files) }

// Flags returns the flags that make the go command use the overlay as it is now.
func (o *Overlay) Flags(ctx context.Context) ([]string, error) {
	flags, err := o.replaceModules(ctx)
	if err != nil {
		return nil, err
	}

	text, err := json.Marshal(struct{ Replace map[string]string }{o.files})
	if err != nil {
		return nil, err
	}
	path := filepath.Join(o.scratch, "overlay.json")
	if err := writeFile(path, text); err != nil {
		return nil, err
	}
	return append(flags, "-overlay="+path), nil
}

// writeFile writes a private file, and makes the folders that lead to it.
func writeFile(path string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return os.WriteFile(path, content, 0o600)
}
