package deps

import (
	"context"
	"io"
	"slices"

	"github.com/flakeodds/flakeodds/internal/runner"
)

// ForCopy returns the variables under which a copy of the work tree runs its own code, and leaves the dependencies
// that it shares with the work tree as they are. Both paths must be free of links. Folder is the user's, from the top.
func ForCopy(ctx context.Context, workTree, copied, folder string, env []string) []string {
	p := &provider{Request: Request{HeadRoot: workTree, BaseRoot: copied, Env: env, Log: io.Discard}}
	p.moves.add(workTree, copied)
	p.baseEnv = []string{
		// Our helper for Python turns editable installs towards the copy.
		"FLAKEODDS_COPY_OF=" + workTree,
		"FLAKEODDS_COPY=" + copied,
		"pnpm_config_verify_deps_before_run=false",
	}

	// uv would install the copy into the user's environment, in place of the work tree.
	if runner.Getenv(env, "UV_PROJECT_ENVIRONMENT") != "" || runner.Getenv(env, "VIRTUAL_ENV") != "" || p.hasEnvironmentNear(folder) {
		p.baseEnv = append(p.baseEnv, "UV_NO_SYNC=1")
	} else if venv := p.environmentKeptFor(ctx, folder); isVenv(venv) {
		p.baseEnv = append(p.baseEnv, "VIRTUAL_ENV="+venv)
	}
	return p.baseVariables()
}

// hasEnvironmentNear reports whether uv's usual environment lies at or above a folder, or in a project below it.
func (p *provider) hasEnvironmentNear(folder string) bool {
	isAbove := slices.ContainsFunc(runner.FoldersFrom(folder), func(dir string) bool { return isVenv(p.inHead(dir, ".venv")) })
	if isAbove {
		return true
	}
	// The copy has a link in the place of each environment, so it is quicker to search than the work tree.
	folders, _ := listFolders(p.inBase(folder)) // What cannot be read is not used.
	return slices.ContainsFunc(folders, func(dir string) bool { return isVenv(p.inBase(folder, dir, ".venv")) })
}

// environmentKeptFor returns the environment that Poetry or Pipenv keeps outside the work tree for a folder's project, or "".
func (p *provider) environmentKeptFor(ctx context.Context, folder string) string {
	for _, dir := range runner.FoldersFrom(folder) {
		if exists(p.inHead(dir, "poetry.lock")) {
			p.Program = []string{"poetry"}
		} else if exists(p.inHead(dir, "Pipfile")) {
			p.Program = []string{"pipenv"}
		} else {
			continue
		}
		return p.managedEnvironment(ctx, dir)
	}
	return ""
}
