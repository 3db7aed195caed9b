package recrash

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/flakeodds/flakeodds/internal/lab/gotool"
	"github.com/flakeodds/flakeodds/internal/lab/recrash/splice"
	"github.com/flakeodds/flakeodds/internal/lab/recrash/watch"
	"github.com/flakeodds/flakeodds/internal/output/words"
)

//go:embed watch/*.go
var watchSource embed.FS

// A buildRequest says what to watch in a build.
type buildRequest struct {
	selection Selection
	// withTests says that the build is for `go test`.
	withTests bool
	// captureDir is where captures go. If it is empty, the running program decides.
	captureDir string
}

// A watchedBuild makes the go command compile watched code. The zero value compiles the plain code.
type watchedBuild struct {
	flags []string
	// watched is the number of functions that are watched.
	watched int
}

// instrument prepares a build in which the selected functions are watched.
// If there are none, its error wraps errNothingWatched.
func (j *Job) instrument(ctx context.Context, r buildRequest) (watchedBuild, error) {
	packages, err := j.listPackages(ctx, r.withTests)
	if err != nil {
		return watchedBuild{}, err
	}
	overlay, err := j.tool.NewOverlay(j.scratch)
	if err != nil {
		return watchedBuild{}, err
	}

	sources, err := j.spliceAll(overlay, packages, r)
	if err != nil {
		return watchedBuild{}, err
	}
	watched := 0
	for _, source := range sources {
		watched += len(source.Watched)
	}
	if watched == 0 {
		return watchedBuild{}, r.selection.nothingWatched()
	}

	settings := watch.Settings{
		Folder:     r.captureDir,
		Recovered:  j.options.Recovered,
		Copy:       j.options.Copy,
		Recoverers: splice.Recoverers(sources),
	}
	if err := addWatchPackage(overlay, settings); err != nil {
		return watchedBuild{}, err
	}

	flags, err := overlay.Flags(ctx)
	if err != nil {
		return watchedBuild{}, err
	}
	if r.withTests && !overlay.CanVet() {
		j.tellf("this module is vendored, so `go test` runs without `go vet`")
		flags = append(flags, "-vet=off")
	}
	j.tellf("watching %s", words.Count(watched, "function"))
	return watchedBuild{flags: flags, watched: watched}, nil
}

// listPackages returns the packages that the user named, and all that they import.
func (j *Job) listPackages(ctx context.Context, withTests bool) ([]*gotool.Package, error) {
	packages, err := j.tool.List(ctx, withTests, j.tool.Args.Patterns)
	if err != nil {
		return nil, err
	}
	for _, p := range packages {
		// A package that has a name was found, and the build itself will report its errors.
		if p.Error != nil && p.Name == "" {
			return nil, fmt.Errorf("cannot load %s: %s", p.ImportPath, p.Error.Err)
		}
	}
	return packages, nil
}

// spliceAll puts a watched version of each selected file into the
// overlay. It returns all the files of the build, whether it changed them or not.
func (j *Job) spliceAll(overlay *gotool.Overlay, packages []*gotool.Package, r buildRequest) ([]splice.Source, error) {
	watchPackage := overlay.ReservePackage("watch", packages)

	var sources []splice.Source
	for _, p := range packages {
		for _, source := range sourcesOf(p, r.withTests) {
			options := r.selection.spliceOptions(p, source.Package)
			options.WatchPackage = watchPackage
			options.Copy = j.options.Copy

			watched, err := spliceFile(overlay, p, source.Path, options)
			if err != nil {
				return nil, err
			}
			source.Watched = watched
			sources = append(sources, source)
		}
	}
	return sources, nil
}

// sourcesOf returns those of a package's files that the build compiles.
func sourcesOf(p *gotool.Package, withTests bool) []splice.Source {
	var sources []splice.Source
	add := func(importPath string, names []string) {
		for _, name := range names {
			sources = append(sources, splice.Source{Path: filepath.Join(p.Dir, name), Package: importPath})
		}
	}

	add(p.ImportPath, slices.Concat(p.GoFiles, p.CgoFiles))
	if withTests && !p.DepOnly && p.Own() {
		add(p.ImportPath, p.TestGoFiles)
		add(p.ImportPath+"_test", p.XTestGoFiles)
	}
	return sources
}

// spliceFile watches the selected functions of one file, and returns their names.
func spliceFile(overlay *gotool.Overlay, p *gotool.Package, file string, options splice.Options) ([]string, error) {
	if !options.All && len(options.Names) == 0 {
		return nil, nil
	}
	plain, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}

	changed, watched, err := splice.File(file, plain, options)
	if err != nil {
		return nil, fmt.Errorf("%w; make the code compile first", err)
	}
	if len(watched) == 0 {
		return nil, nil
	}
	return watched, overlay.Put(p, filepath.Base(file), changed)
}

// addWatchPackage puts the source of package watch into the overlay, with one more file that holds the settings.
func addWatchPackage(overlay *gotool.Overlay, settings watch.Settings) error {
	literal := strings.TrimPrefix(fmt.Sprintf("%#v", settings), "watch.")
	files := map[string][]byte{
		"settings.go": []byte("package watch\n\nfunc init() { settings = " + literal + " }\n"),
	}

	names, err := fs.Glob(watchSource, "watch/*.go")
	if err != nil {
		return err
	}
	for _, name := range names {
		text, err := watchSource.ReadFile(name)
		if err != nil {
			return err
		}
		files[path.Base(name)] = text
	}
	return overlay.AddPackage(files)
}
