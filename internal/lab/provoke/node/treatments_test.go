package node_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/tools/txtar"

	"github.com/flakeodds/flakeodds/internal/lab/provoke"
	"github.com/flakeodds/flakeodds/internal/lab/provoke/adapter"
	"github.com/flakeodds/flakeodds/internal/lab/recipe"
	"github.com/flakeodds/flakeodds/internal/lab/target"
	"github.com/flakeodds/flakeodds/internal/lab/trials"
	"github.com/flakeodds/flakeodds/internal/runner"
)

// A planted project holds the tests of testdata/treatments.txtar, for one runner.
type planted struct {
	program, file, manifest string
	// header starts the file. Its lines are gone once the file is compiled, so only a source map gives the right ones.
	header string
}

var plantedProjects = []planted{
	{program: "node", file: "test/a.test.js", manifest: `{}`, header: "const { it } = require('node:test');\n"},
	{program: "mocha", file: "test/a.test.js", manifest: `{"scripts": {"test": "mocha --timeout 0"}}`},
	{program: "jest", file: "test/a.test.js", manifest: `{"jest": {"testTimeout": 60000}}`, header: "\n\n\n"},
	{
		program: "vitest", file: "test/a.test.ts", manifest: `{"scripts": {"test": "vitest --pool threads --testTimeout 0"}}`,
		header: "import { it } from 'vitest';\ntype Unused = {\n  a: number;\n};\n",
	},
}

func forEachRunner(t *testing.T, test func(*testing.T, planted)) {
	t.Helper()
	for _, p := range plantedProjects {
		t.Run(p.program, func(t *testing.T) {
			t.Parallel()
			test(t, p)
		})
	}
}

func noError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A plantedTest is one test of a planted project, ready for trials.
type plantedTest struct {
	*provoke.Session
	t *testing.T
}

func (p planted) start(t *testing.T, name string) plantedTest {
	t.Helper()
	if os.Getenv("FLAKEODDS_SLOW") == "" {
		t.Skip("this starts real runners; set FLAKEODDS_SLOW=1")
	}
	if _, err := exec.LookPath(p.program); err != nil {
		t.Skip(err)
	}

	archive, err := txtar.ParseFile("testdata/treatments.txtar")
	noError(t, err)
	files := map[string]string{"package.json": p.manifest, "lib.cjs": string(archive.Files[0].Data)}
	files[p.file] = p.header + string(archive.Files[1].Data)

	in, err := target.Open(target.Checkout{Name: "the project", Root: t.TempDir(), UserEnv: os.Environ()})
	noError(t, err)
	t.Cleanup(in.Close)
	noError(t, os.Mkdir(filepath.Join(in.Root, "test"), 0o755))
	for file, text := range files {
		noError(t, os.WriteFile(filepath.Join(in.Root, file), []byte(text), 0o644))
	}

	candidates, err := target.Locate(target.TreeOf(t.Context(), in.Root, in.UserEnv), target.Query{Text: name})
	noError(t, err)
	found, err := candidates.Resolve(t.Context(), in)
	noError(t, err)
	command, err := found.Command(trials.Command{Env: in.UserEnv}, in)
	noError(t, err)
	provoker, err := provoke.ForTest(found, in, command)
	noError(t, err)
	t.Cleanup(provoker.Close)
	session, err := provoker.Start()
	noError(t, err)
	t.Cleanup(func() { noError(t, session.End()) })
	return plantedTest{Session: session, t: t}
}

func (p plantedTest) try(plan adapter.Plan, want trials.Outcome) provoke.Attempt {
	p.t.Helper()
	attempt, err := p.Try(p.t.Context(), plan, 2*time.Minute)
	noError(p.t, err)
	if attempt.Outcome != want {
		p.t.Fatalf("the trial's outcome is %s (%s), want %s:\n%s%s", attempt.Outcome, attempt.Why, want, attempt.Stdout, attempt.Stderr)
	}
	return attempt
}

// lateSitesAt returns a site for each line of the test's file that ends in a comment.
func (p plantedTest) lateSitesAt(comment string) []recipe.Site {
	var sites []recipe.Site
	for i, line := range strings.Split(p.Checkout().Read(p.Test().File), "\n") {
		if strings.HasSuffix(line, "// "+comment) {
			sites = append(sites, recipe.Site{File: p.Test().File, Line: i + 1, Point: recipe.PointLate})
		}
	}
	return sites
}

func TestASurveyFindsWhatTheProjectDoes(t *testing.T) {
	forEachRunner(t, func(t *testing.T, p planted) {
		test := p.start(t, "saves")
		seen := test.try(adapter.Plan{Surveys: true}, trials.Passed).Seen

		write := recipe.Site{File: "lib.cjs", Line: 4, Point: recipe.PointLate}
		sleep := test.lateSitesAt("sleeping")[0]
		if slices.Index(seen.Sites, write) != 0 || !slices.Contains(seen.Sites, sleep) || len(seen.Sites) != 5 {
			t.Errorf("the sites are %v, want five, with %v first and %v among them", seen.Sites, write, sleep)
		}
		if seen.ClockReadings != 1 || !seen.UsesRandom {
			t.Errorf("the survey saw %+v, want one reading and a draw", seen)
		}
		if len(seen.Tries) != 1 || seen.Tries[0].Status != runner.StatusPassed {
			t.Errorf("the tries are %+v, want one pass", seen.Tries)
		}
	})
}

func TestASeedAClockAndADelayReachTheTest(t *testing.T) {
	forEachRunner(t, func(t *testing.T, p planted) {
		test := p.start(t, "shows what it got")
		site := test.lateSitesAt("slow")[0]
		treatment := recipe.Treatment{
			RandomSeed: 7,
			Clock:      recipe.Clock{Crosses: recipe.Midnight, AfterReading: 2},
			Delays:     []recipe.Delay{{Site: site, By: 100 * time.Millisecond, Times: 1}},
		}
		attempt := test.try(adapter.Plan{Treatment: treatment}, trials.Failed)

		// The number is the same under every runner, whatever that has drawn for itself.
		const want = "drew 823092 at 23:59.999, then 0 ms later, then at hour 0; was late: true"
		tries := attempt.Seen.Tries
		if len(tries) != 1 || !strings.Contains(tries[0].Failure, want) || tries[0].Took < 90*time.Millisecond {
			t.Errorf("the tries are %+v, want one that took as long as the delay and failed with %q", tries, want)
		}
		if attempt.TimedOut {
			t.Error("the runner did not end after the failure")
		}
		if !slices.Equal(attempt.Seen.Sites, []recipe.Site{site}) {
			t.Errorf("delayed %v, want %v", attempt.Seen.Sites, site)
		}
	})
}

func TestTreatmentsKeepWhatNodePromises(t *testing.T) {
	test := plantedProjects[0].start(t, "relies on Node")
	treatment := recipe.Treatment{Clock: recipe.Clock{Crosses: recipe.Second, AfterReading: 2}}
	for _, site := range test.lateSitesAt("delayed") {
		treatment.Delays = append(treatment.Delays, recipe.Delay{Site: site, By: 50 * time.Millisecond, Times: 5})
	}
	test.try(adapter.Plan{Treatment: treatment}, trials.Passed)
}

func TestALateReadingMakesAWaitSeemOneMillisecondShort(t *testing.T) {
	test := plantedProjects[0].start(t, "shows a wait")
	delay := recipe.Delay{Site: test.lateSitesAt("reading")[0], By: 25 * time.Millisecond, Times: 1}

	attempt := test.try(adapter.Plan{Treatment: recipe.Treatment{Delays: []recipe.Delay{delay}}}, trials.Failed)
	if want := "waited 19 ms"; !strings.Contains(attempt.Failure.Message, want) {
		t.Errorf("the test failed with %q, want %q", attempt.Failure.Message, want)
	}
}
