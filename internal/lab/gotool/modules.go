package gotool

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// ReservePackage finds a place for a new package that any package of the build
// may import, and returns its import path. AddPackage then gives it its files.
func (o *Overlay) ReservePackage(name string, build []*Package) string {
	// A vendored build admits no new module, so there the package joins the user's.
	if own := slices.IndexFunc(build, (*Package).Own); own >= 0 && o.tool.goEnv.isVendored(build) {
		module := build[own].Module
		o.newPackageDir = filepath.Join(module.Dir, "flakeodds_"+name)
		return module.Path + "/flakeodds_" + name
	}

	o.newModule = "flakeodds.invalid/" + name
	o.newPackageDir = filepath.Join(o.scratch, name)
	o.moduleDirs[o.newModule] = o.newPackageDir
	return o.newModule
}

// isVendored reports whether there is a vendor folder, and the build really takes its dependencies from there.
func (e goEnv) isVendored(build []*Package) bool {
	root := filepath.Dir(cmp.Or(e.GOWORK, e.GOMOD))
	if _, err := os.Stat(filepath.Join(root, "vendor", "modules.txt")); err != nil {
		return false
	}
	return !slices.ContainsFunc(build, func(p *Package) bool { return !p.Standard && e.inModuleCache(p.Dir) })
}

// CanVet reports whether the reserved package has a folder on disk, which `go vet` needs.
func (o *Overlay) CanVet() bool { return o.newModule != "" }

// AddPackage gives the reserved package its files, which are keyed by their names.
func (o *Overlay) AddPackage(files map[string][]byte) error {
	// A package in the user's module exists only in the overlay. A module of its own is written to disk.
	write := o.put
	if o.newModule != "" {
		write = writeFile
		goMod := "module " + o.newModule + "\n\ngo 1.11\n"
		if err := write(filepath.Join(o.newPackageDir, "go.mod"), []byte(goMod)); err != nil {
			return err
		}
	}

	for name, content := range files {
		if err := write(filepath.Join(o.newPackageDir, name), content); err != nil {
			return err
		}
	}
	return nil
}

// copyModule copies a module without its tests, and gives it a go.mod if it is too old to have one.
func copyModule(m *Module, to string) error {
	err := filepath.WalkDir(m.Dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() || strings.HasSuffix(path, "_test.go") {
			return nil
		}
		content, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		return writeFile(filepath.Join(to, strings.TrimPrefix(path, m.Dir)), content)
	})
	if err != nil {
		return err
	}

	goMod := filepath.Join(to, "go.mod")
	if _, err := os.Stat(goMod); err == nil {
		return nil
	}
	return writeFile(goMod, []byte("module "+m.Path+"\n"))
}

// replaceModules points the build at the copied modules and the new one, through
// an edited copy of go.work or go.mod. It returns any flag that this needs.
func (o *Overlay) replaceModules(ctx context.Context) ([]string, error) {
	if len(o.moduleDirs) == 0 {
		return nil, nil
	}

	if goWork := o.tool.goEnv.GOWORK; goWork != "" {
		text, err := o.edited(ctx, "work", goWork)
		if err != nil {
			return nil, err
		}
		return nil, o.put(goWork, text)
	}

	goMod := o.tool.goEnv.GOMOD
	text, err := o.edited(ctx, "mod", goMod)
	if err != nil {
		return nil, err
	}
	// The go command looks for go.sum beside the -modfile. A module without dependencies has none.
	sums, _ := os.ReadFile(strings.TrimSuffix(goMod, ".mod") + ".sum")
	base := filepath.Join(o.scratch, "go")
	return []string{"-modfile=" + base + ".mod"}, errors.Join(writeFile(base+".mod", text), writeFile(base+".sum", sums))
}

// edited returns what `go mod edit` or `go work edit` makes of a file, with the overlay's modules in it.
func (o *Overlay) edited(ctx context.Context, command, file string) ([]byte, error) {
	args := []string{command, "edit", "-print"}
	for _, module := range slices.Sorted(maps.Keys(o.moduleDirs)) {
		dir := o.moduleDirs[module]
		switch {
		case module != o.newModule:
			args = append(args, "-replace="+module+"="+dir)
		case command == "work":
			args = append(args, "-use="+dir)
		default:
			args = append(args, "-require="+module+"@v0.0.0", "-replace="+module+"="+dir)
		}
	}
	return o.tool.output(ctx, append(args, file)...)
}
