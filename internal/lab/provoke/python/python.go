// Package python applies treatments to pytest's tests.
//
// The work inside the test's process is done by the plugin in helpers/flakeodds_recipe. This package loads that plugin,
// lists the other tests, and ranks the lines that a survey has found.
package python

import (
	"context"
	"embed"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/flakeodds/flakeodds/internal/lab/provoke/adapter"
	"github.com/flakeodds/flakeodds/internal/lab/trials"
	"github.com/flakeodds/flakeodds/internal/runner"
)

//go:embed helpers/flakeodds_recipe/*.py
var helpers embed.FS

// visitsVariable names the file to which a survey appends its visits.
const visitsVariable = "FLAKEODDS_VISITS"

type pytest struct{ adapter.Subject }

// New returns the adapter for a subject.
func New(s adapter.Subject) (adapter.Adapter, error) {
	return pytest{s}, os.CopyFS(s.Scratch, helpers)
}

func (pytest) Abilities() adapter.Abilities {
	return adapter.Abilities{Order: true, HashSeed: true, RandomSeed: true, Clock: true, Delays: true}
}

// Variant gives the same command for every plan, since the plugin reads the plan by itself.
func (p pytest) Variant(ctx context.Context, _ adapter.Plan) (trials.Variant, error) {
	if err := os.Remove(p.visitsPath()); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return trials.Variant{}, err
	}
	launch := p.launcher().Launch(p.Target.Job(p.In, runner.ReachTest))
	return p.Target.VariantOf(ctx, p.In, p.withPlugin(launch))
}

// Complete ranks the sites of a survey, and drops those at which a delay can change nothing.
func (p pytest) Complete(plan adapter.Plan, _ trials.Trial, seen *adapter.Observation) {
	if !plan.Surveys {
		return
	}
	// Without the visits, the sites stay in the order in which they were reached.
	if text, err := os.ReadFile(p.visitsPath()); err == nil {
		seen.Sites = rank(parseVisits(text, p.In.Read), seen.ClockReadings > 0)
	}
}

func (p pytest) launcher() *runner.Launcher { return runner.LauncherOf(p.Target.Runner()) }

func (p pytest) visitsPath() string { return filepath.Join(p.Scratch, "visits.jsonl") }

func (p pytest) withPlugin(launch runner.Launch) runner.Launch {
	launch.Args = slices.Concat(launch.Args, []string{"-p", "flakeodds_recipe.plugin"})
	launch.Env = slices.Concat(launch.Env, []string{
		"PYTHONPATH=" + filepath.Join(p.Scratch, "helpers"),
		visitsVariable + "=" + p.visitsPath(),
	})
	return launch
}
