package golang

import (
	"context"
	"embed"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/flakeodds/flakeodds/internal/lab/gotool"
	"github.com/flakeodds/flakeodds/internal/lab/provoke/golang/sites"
	"github.com/flakeodds/flakeodds/internal/runner"
)

//go:embed delay/delay.go delay/plan.go order/order.go
var helpers embed.FS

// helpersFolder holds our packages, in the test's own module. There they need no change to go.mod, go.work or a vendor folder.
const helpersFolder = "_flakeodds"

// A buildKind says what a build has beside the user's code.
type buildKind struct{ race, delays, order bool }

// A build is the command that runs one kind of build, or the reason that there is none.
type build struct {
	command command
	err     error
}

// An overlaid file is one that the go command sees in place of the user's, or beside them.
type overlaid struct {
	path    string
	content []byte
}

// built returns the command that runs a kind of build, and makes that build if it has not been tried.
func (a *goAdapter) built(ctx context.Context, kind buildKind) (command, error) {
	if kind == (buildKind{}) {
		return a.command, nil
	}
	if b, ok := a.builds[kind]; ok {
		return b.command, b.err
	}

	c, err := a.commandFor(ctx, kind)
	if err == nil {
		_, err = a.Target.VariantOf(ctx, a.In, c.launch())
	}
	if ctx.Err() != nil {
		return c, context.Cause(ctx)
	}
	if err != nil {
		err = a.explain(ctx, kind, err)
	}
	a.builds[kind] = build{command: c, err: err}
	return c, err
}

// explain tells a build that fails because of the treatment from one that fails anyway.
func (a *goAdapter) explain(ctx context.Context, kind buildKind, err error) error {
	if _, plainErr := a.Target.VariantOf(ctx, a.In, a.command.launch()); plainErr != nil {
		return plainErr
	}
	switch {
	case kind.delays:
		return fmt.Errorf("delays cannot be injected, though the test builds without them: %w", err)
	case kind.order:
		return fmt.Errorf("the tests cannot be put in order, though they build as they are: %w", err)
	default:
		return fmt.Errorf("the race detector cannot be used: %w", err)
	}
}

func (a *goAdapter) commandFor(ctx context.Context, kind buildKind) (command, error) {
	c := a.command
	scratch, err := os.MkdirTemp(a.Scratch, "build-")
	if err != nil {
		return c, err
	}
	c.job.Scratch = scratch

	if kind.race {
		c.buildFlags = []string{"-race"}
		// By default the race detector sleeps for a second after each pass.
		c.env = []string{"GORACE=atexit_sleep_ms=0 " + runner.Getenv(c.job.Env, "GORACE")}
	}
	if kind.delays || kind.order {
		flags, err := a.overlayFlags(ctx, kind, scratch)
		if err != nil {
			return c, err
		}
		// Coverage and `go vet` read the folders on disk, which lack our files.
		c.buildFlags = slices.Concat(c.buildFlags, flags, []string{"-vet=off", "-coverprofile=", "-cover=false"})
	}
	return c, nil
}

// overlayFlags writes the overlay of a kind of build, and returns the flags that make the go command use it.
func (a *goAdapter) overlayFlags(ctx context.Context, kind buildKind, scratch string) ([]string, error) {
	p, err := a.loadProject(ctx)
	if err != nil {
		return nil, err
	}
	var files []overlaid
	if kind.order {
		source := fmt.Sprintf("package %s_test\n\nimport _ %q\n", p.tested.Name, p.helperPath("order"))
		files = append(p.helperFiles("order"), overlaid{filepath.Join(p.tested.Dir, "flakeodds_order_test.go"), []byte(source)})
	}
	if kind.delays {
		if err := a.splice(p); err != nil {
			return nil, err
		}
		files = append(files, a.spliced...)
	}

	overlay, err := p.tool.NewOverlay(scratch)
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		if err := overlay.Put(&gotool.Package{Dir: filepath.Dir(file.path)}, filepath.Base(file.path), file.content); err != nil {
			return nil, err
		}
	}
	return overlay.Flags(ctx)
}

// splice puts the sites into the user's own packages, unless that has been done.
func (a *goAdapter) splice(p *project) error {
	if a.table != nil {
		return nil
	}
	table := &sites.Table{DelayPackage: p.helperPath("delay"), Packages: p}
	files := p.helperFiles("delay")
	for _, own := range p.own {
		files = append(files, own.splice(table, topLevel(a.Test.Name))...)
	}

	list, err := json.Marshal(table.Sites())
	if err != nil {
		return err
	}
	source := fmt.Sprintf("package delay\n\nfunc init() { Load(%q) }\n", list)
	a.spliced = append(files, overlaid{filepath.Join(p.tested.Module.Dir, helpersFolder, "delay", "table.go"), []byte(source)})
	a.table = table
	return nil
}

// helperPath returns the import path that one of our packages has in the user's build.
func (p *project) helperPath(name string) string {
	return path.Join(p.tested.Module.Path, helpersFolder, name)
}

// helperFiles returns the source of one of our packages.
func (p *project) helperFiles(name string) []overlaid {
	// Embedded files can always be read.
	embedded, _ := fs.Glob(helpers, name+"/*.go")
	var files []overlaid
	for _, file := range embedded {
		content, _ := helpers.ReadFile(file)
		files = append(files, overlaid{filepath.Join(p.tested.Module.Dir, helpersFolder, file), content})
	}
	return files
}
