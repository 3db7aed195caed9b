package gotool

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// A Package is an entry of `go list`. `go help list` explains the fields.
type Package struct {
	ImportPath, Name, Dir, ForTest               string
	Standard, DepOnly                            bool
	GoFiles, CgoFiles, TestGoFiles, XTestGoFiles []string
	IgnoredGoFiles                               []string
	Imports, Deps                                []string
	Module                                       *Module
	Error                                        *struct{ Err string }
}

// packageFields names the fields of Package, so that `go list` works out no others.
const packageFields = "ImportPath,Name,Dir,ForTest,Standard,DepOnly," +
	"GoFiles,CgoFiles,TestGoFiles,XTestGoFiles,IgnoredGoFiles,Imports,Deps,Module,Error"

// A Module is what `go list` says of a package's module.
type Module struct {
	Path, Dir, GoVersion string
	Main                 bool
	// Replace is set if a replace directive applies. Its Version is "" if it names a folder.
	Replace *struct{ Version string }
}

// Own reports whether the package is in one of the user's modules.
func (p *Package) Own() bool { return p.Module != nil && p.Module.Main }

// List returns the packages that match the patterns, and all that they import,
// each once. If withTests is set, it includes what their tests import.
func (t *Tool) List(ctx context.Context, withTests bool, patterns []string) ([]*Package, error) {
	list := []string{"list", "-e", "-deps", "-json=" + packageFields, fmt.Sprint("-test=", withTests)}
	text, err := t.output(ctx, slices.Concat(list, t.Args.Build, []string{"--"}, patterns)...)
	if err != nil {
		return nil, err
	}

	var all []*Package
	seen := map[string]bool{}
	decoder := json.NewDecoder(bytes.NewReader(text))
	for decoder.More() {
		p := new(Package)
		if err := decoder.Decode(p); err != nil {
			return nil, fmt.Errorf("cannot read `go list`: %w", err)
		}

		// A package that is compiled again for a test is listed as "p [q.test]".
		// That may be its only entry, so the suffix is dropped rather than the entry.
		p.ImportPath, _, _ = strings.Cut(p.ImportPath, " ")
		if !p.holdsTests() && !seen[p.ImportPath] {
			all = append(all, p)
			seen[p.ImportPath] = true
		}
	}
	return all, nil
}

// holdsTests reports whether the go command made this entry up, for a package's tests or for their main function.
func (p *Package) holdsTests() bool {
	isTests := p.ForTest != "" && strings.TrimSuffix(p.ImportPath, "_test") == p.ForTest
	isTestMain := p.Name == "main" && strings.HasSuffix(p.ImportPath, ".test")
	return isTests || isTestMain
}
