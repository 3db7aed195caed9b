package python

import (
	"context"
	"fmt"
	"path"
	"strings"
	"time"

	"github.com/flakeodds/flakeodds/internal/lab/provoke/adapter"
	"github.com/flakeodds/flakeodds/internal/lab/recipe"
	"github.com/flakeodds/flakeodds/internal/lab/trials"
	"github.com/flakeodds/flakeodds/internal/output/words"
	"github.com/flakeodds/flakeodds/internal/runner"
)

// maxListingTime ends a listing that hangs.
const maxListingTime = 5 * time.Minute

// Others leaves out the tests of a file that does not collect.
func (p pytest) Others(ctx context.Context, reach runner.Reach) ([]recipe.Test, error) {
	job := p.Target.Job(p.In, reach)
	var files []string
	if reach != runner.ReachSuite {
		files = []string{job.File}
	}
	listed, err := p.list(ctx, p.launcher().List(job, files))
	if err != nil {
		return nil, err
	}

	var others []recipe.Test
	for _, r := range listed {
		test := recipe.Test{Name: r.Test.Name, Class: r.Test.Class, File: path.Join(job.Dir, r.Test.File), Titles: r.Titles}
		// The user's own command may name more files than the subject's.
		isInReach := reach == runner.ReachSuite || test.File == p.Test.File
		if r.Titles != nil && isInReach && !p.isSubject(test) {
			others = append(others, test)
		}
	}
	return others, nil
}

func (p pytest) list(ctx context.Context, launch runner.Launch) ([]trials.TestResult, error) {
	variant, err := p.Target.VariantOf(ctx, p.In, p.withPlugin(launch))
	if err != nil {
		return nil, err
	}
	// If flakeodds itself runs inside a trial, that trial's plan is not meant for this listing.
	variant.Env = append(variant.Env, adapter.PlanVariable+"=")

	command := trials.Command{Args: variant.Args, Env: p.In.UserEnv, Timeout: maxListingTime}
	trial, err := trials.Try(ctx, command, variant, trials.Matrix{}, 1, 0, func(trials.Trial) bool { return true })
	if err != nil || trial == nil {
		return nil, err
	}
	if len(trial.Tests) == 0 {
		err := fmt.Errorf("%s listed no tests in %s; if it needs other options, set test-command in .github/flakeodds.yml",
			words.Code(words.Shell(launch.Args)), p.In.Name)
		return nil, trials.WithOutput(err, trial.Stdout+trial.Stderr)
	}
	return trial.Tests, nil
}

// isSubject reports whether a listed test is the subject, or one of the cases that the subject stands for.
func (p pytest) isSubject(test recipe.Test) bool {
	name := strings.Join(test.Titles, "::")
	own := strings.Join(p.Test.Titles, "::")
	return test.File == p.Test.File && (name == own || strings.HasPrefix(name, own+"["))
}
