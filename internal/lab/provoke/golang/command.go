package golang

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/flakeodds/flakeodds/internal/lab/provoke/adapter"
	"github.com/flakeodds/flakeodds/internal/runner"
)

// A command is the user's way to run the test, with what a treatment adds to it.
type command struct {
	job      runner.Job
	launcher *runner.Launcher
	// buildFlags are for the go command. Only a compiled test can be given testFlags.
	buildFlags, testFlags []string
	env                   []string
}

func newCommand(s adapter.Subject) command {
	job := s.Target.Job(s.In, runner.ReachTest)
	job.Program = withoutGotestsum(job.Program)
	return command{job: job, launcher: runner.LauncherOf(s.Target.Runner())}
}

// withoutGotestsum returns the `go test` that a command has gotestsum run, since gotestsum hides the results of single tests.
// It returns any other command as it is.
func withoutGotestsum(program []string) []string {
	at := slices.IndexFunc(program, func(arg string) bool { return strings.HasPrefix(filepath.Base(arg), "gotestsum") })
	startsIt := at == 0 || at == 2 && program[0] == "go"
	if !startsIt || slices.Contains(program, "--raw-command") {
		return program
	}

	goTest := []string{"go", "test"}
	if dashes := slices.Index(program, "--"); dashes >= 0 {
		return append(goTest, program[dashes+1:]...)
	}
	return goTest
}

// isCompiled reports whether the tests are built once and then run directly, rather than by a script of the user's.
func (c command) isCompiled() bool { return c.launcher.Launch(c.job).Build != nil }

// launch puts the added flags after the user's, which they overrule.
func (c command) launch() runner.Launch {
	launch := c.launcher.Launch(c.job)
	launch.Env = slices.Concat(launch.Env, c.env)
	if launch.Build == nil {
		// A script is given the arguments of `go test`, and the last of them is the package.
		launch.Args = slices.Insert(launch.Args, len(launch.Args)-1, c.buildFlags...)
		return launch
	}
	launch.Build = slices.Concat(launch.Build, c.buildFlags)
	launch.Args = slices.Concat(launch.Args, c.testFlags)
	return launch
}

// skipped returns a function that reports whether the user's -skip leaves a whole top-level test out.
func (c command) skipped() func(test string) bool {
	pattern := ""
	for _, arg := range c.launch().Args {
		if value, ok := strings.CutPrefix(arg, "-test.skip="); ok {
			pattern = value
		}
	}
	// An alternative with a slash is for subtests, and matches no function's name.
	skip, err := regexp.Compile(pattern)
	return func(test string) bool { return pattern != "" && err == nil && skip.MatchString(test) }
}
