package python_test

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

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func skipWithoutPytest(t *testing.T) {
	t.Helper()
	if os.Getenv("FLAKEODDS_SLOW") == "" {
		t.Skip("pytest is slow to start; set FLAKEODDS_SLOW=1")
	}
	if _, err := exec.LookPath("pytest"); err != nil {
		t.Skip("pytest is not installed")
	}
}

// open starts a session for a test of the planted project, with the pytest that is on PATH.
func open(t *testing.T, name string, commands ...string) *provoke.Session {
	t.Helper()
	skipWithoutPytest(t)
	t.Parallel()

	archive, err := txtar.ParseFile("testdata/project.txtar")
	must(t, err)
	files, err := txtar.FS(archive)
	must(t, err)
	root := filepath.Join(t.TempDir(), "a project")
	must(t, os.CopyFS(root, files))
	in, err := target.Open(target.Checkout{Name: "the project", Root: root, UserEnv: os.Environ()})
	must(t, err)
	t.Cleanup(in.Close)

	found, err := target.Find(t.Context(), in, target.Query{Text: name, Commands: commands})
	must(t, err)
	command, err := found.Command(trials.Command{Env: in.UserEnv}, in)
	must(t, err)
	provoker, err := provoke.ForTest(found, in, command)
	must(t, err)
	t.Cleanup(provoker.Close)

	session, err := provoker.Start()
	must(t, err)
	t.Cleanup(func() { must(t, session.End()) })
	return session
}

// try makes a trial, which must have the wanted outcome.
func try(t *testing.T, s *provoke.Session, treatment recipe.Treatment, want trials.Outcome) provoke.Attempt {
	t.Helper()
	attempt, err := s.Try(t.Context(), adapter.Plan{Treatment: treatment}, 0)
	must(t, err)
	if attempt.Outcome != want {
		t.Fatalf("%+v gives %v (%s), want %v:\n%s%s", treatment, attempt.Outcome, attempt.Why, want, attempt.Stdout, attempt.Stderr)
	}
	return attempt
}

func survey(t *testing.T, s *provoke.Session) adapter.Observation {
	t.Helper()
	attempt, err := s.Try(t.Context(), adapter.Plan{Surveys: true}, 0)
	must(t, err)
	if len(attempt.Seen.Tries) != 1 {
		t.Fatalf("the survey did not run the test:\n%s%s", attempt.Stdout, attempt.Stderr)
	}
	return attempt.Seen
}

// others returns the tests of the suite that have these names.
func others(t *testing.T, s *provoke.Session, names ...string) []recipe.Test {
	t.Helper()
	listed, err := s.Others(t.Context(), runner.ReachSuite)
	must(t, err)

	var tests []recipe.Test
	for _, name := range names {
		index := slices.IndexFunc(listed, func(test recipe.Test) bool { return test.Name == name })
		if index < 0 {
			t.Fatalf("%s is not among %v", name, listed)
		}
		tests = append(tests, listed[index])
	}
	return tests
}

func checkTries(t *testing.T, attempt provoke.Attempt, want string) {
	t.Helper()
	var tries []string
	for _, try := range attempt.Seen.Tries {
		tries = append(tries, try.Test.Name+" "+string(try.Status))
	}
	if got := strings.Join(tries, ", "); got != want {
		t.Errorf("the tries are %s, want %s:\n%s", got, want, attempt.Stdout)
	}
}

func TestOrderAcrossFiles(t *testing.T) {
	s := open(t, "test_victim")
	tests := others(t, s, "test_fails", "test_pollutes", "test_harmless")
	victim := s.Test()

	woven := try(t, s, recipe.Treatment{After: []recipe.Test{victim, tests[0], victim, tests[1]}}, trials.Failed)
	checkTries(t, woven, "test_victim passed, test_fails failed, test_victim passed, test_pollutes passed, test_victim failed")
	last := woven.Seen.Tries[len(woven.Seen.Tries)-1]
	if !last.Test.Is(victim) || last.Took <= 0 || !strings.Contains(last.Failure, "test_order.py:16") {
		t.Errorf("the last try is %+v", last)
	}

	try(t, s, recipe.Treatment{After: tests[:1]}, trials.Passed)
	// This test is harmless, but its file pollutes as it is imported.
	try(t, s, recipe.Treatment{After: tests[2:]}, trials.Failed)
}

func TestRepeatsAreFresh(t *testing.T) {
	s := open(t, "test_cases")
	listed, err := s.Others(t.Context(), runner.ReachFile)
	must(t, err)
	var names []string
	for _, test := range listed {
		names = append(names, test.Name)
	}
	if got := strings.Join(names, " "); got != "test_victim test_fails test_only_once test_instance" {
		t.Fatalf("the other tests of the file are %s", got)
	}

	once := listed[2]
	instance := listed[3]
	attempt := try(t, s, recipe.Treatment{After: []recipe.Test{s.Test(), instance, instance, once, once}}, trials.Passed)
	checkTries(t, attempt, "test_cases passed, test_instance passed, test_instance passed, "+
		"test_only_once passed, test_only_once failed, test_cases passed")
	if cases := attempt.Seen.Tries[0].Cases; cases != 2 {
		t.Errorf("the first try stands for %d cases, want 2", cases)
	}
}

func TestSurveyAndDelayOfAThread(t *testing.T) {
	s := open(t, "test_thread")
	start := recipe.Site{File: "tests/test_timing.py", Line: 9, Point: recipe.PointBefore, Thread: recipe.OtherThreads}
	seen := survey(t, s)
	if len(seen.Sites) == 0 || seen.Sites[0] != start || seen.UsesRandom || seen.ClockReadings > 0 {
		t.Fatalf("the survey gives %+v, want %v first", seen, start)
	}

	delay := recipe.Delay{Site: start, By: 50 * time.Millisecond, Times: 1}
	delayed := try(t, s, recipe.Treatment{Delays: []recipe.Delay{delay}}, trials.Passed)
	if took := delayed.Seen.Tries[0].Took; took < delay.By {
		t.Errorf("the test took only %v", took)
	}

	// The main thread never runs that line.
	delay.Thread = recipe.MainThread
	try(t, s, recipe.Treatment{Delays: []recipe.Delay{delay}}, trials.Void)
}

func TestDelayInAnEventLoop(t *testing.T) {
	s := open(t, "test_is_slowed")
	site := recipe.Site{File: "tests/test_timing.py", Line: 21, Point: recipe.PointBefore, Thread: recipe.MainThread}
	// If every visit were delayed, this would take a minute.
	delay := recipe.Delay{Site: site, By: 60 * time.Millisecond, Times: 2}
	attempt := try(t, s, recipe.Treatment{Delays: []recipe.Delay{delay}}, trials.Failed)
	if !slices.Equal(attempt.Seen.Sites, []recipe.Site{site}) {
		t.Errorf("the delayed sites are %v", attempt.Seen.Sites)
	}
}

func TestSequentialTestHasNoSites(t *testing.T) {
	if sites := survey(t, open(t, "test_sums")).Sites; len(sites) > 0 {
		t.Errorf("the sites are %v", sites)
	}
}

func TestRandomSeed(t *testing.T) {
	s := open(t, "test_draws")
	if !survey(t, s).UsesRandom {
		t.Error("the survey saw no draw")
	}
	// Python's generator starts with 0.3238 under the seed 7.
	attempt := try(t, s, recipe.Treatment{RandomSeed: 7}, trials.Failed)
	if failure := attempt.Seen.Tries[0].Failure; !strings.Contains(failure, "0.3238 0.3238") {
		t.Errorf("the failure is %s", failure)
	}
}

func crossing(boundary recipe.Boundary, reading int) recipe.Treatment {
	return recipe.Treatment{Clock: recipe.Clock{Crosses: boundary, AfterReading: reading}}
}

func TestClockCrossesASecond(t *testing.T) {
	s := open(t, "test_same_second")
	if readings := survey(t, s).ClockReadings; readings != 2 {
		t.Errorf("the survey saw %d readings, want 2", readings)
	}
	try(t, s, crossing(recipe.Second, 1), trials.Failed)
	try(t, s, crossing(recipe.Second, 2), trials.Passed)
}

func TestClockCrossesMidnight(t *testing.T) {
	s := open(t, "test_same_day")
	treatment := crossing(recipe.Midnight, 1)
	treatment.Env = map[string]string{"TZ": "IST-5:30"}
	if failure := try(t, s, treatment, trials.Failed).Seen.Tries[0].Failure; !strings.Contains(failure, "test_chance.py:20") {
		t.Errorf("the failure is %s", failure)
	}
	try(t, s, crossing(recipe.Midnight, 3), trials.Passed)
}

func TestClockKeepsTheRealClasses(t *testing.T) {
	try(t, open(t, "test_real_classes"), crossing(recipe.Second, 5), trials.Passed)
}

func TestRerunsAreTurnedOff(t *testing.T) {
	skipWithoutPytest(t)
	if exec.CommandContext(t.Context(), "pytest", "--reruns=1", "--markers").Run() != nil {
		t.Skip("pytest-rerunfailures is not installed")
	}
	s := open(t, "test_only_once", "pytest --reruns 2")
	attempt := try(t, s, recipe.Treatment{After: []recipe.Test{s.Test()}}, trials.Failed)
	checkTries(t, attempt, "test_only_once passed, test_only_once failed")
	if strings.Contains(attempt.Stdout, "2 rerun") {
		t.Errorf("the test was run again:\n%s", attempt.Stdout)
	}
}
