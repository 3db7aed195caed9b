package golang_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"

	"github.com/flakeodds/flakeodds/internal/lab/provoke"
	"github.com/flakeodds/flakeodds/internal/lab/provoke/adapter"
	"github.com/flakeodds/flakeodds/internal/lab/recipe"
	"github.com/flakeodds/flakeodds/internal/lab/target"
	"github.com/flakeodds/flakeodds/internal/lab/trials"
	"github.com/flakeodds/flakeodds/internal/runner"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// unpack writes one of the projects in testdata, with some more files, and returns its folder.
func unpack(t *testing.T, name string, more ...txtar.File) string {
	t.Helper()
	if os.Getenv("FLAKEODDS_SLOW") == "" {
		t.Skip("this test compiles Go programs; set FLAKEODDS_SLOW=1")
	}
	t.Parallel()
	archive, err := txtar.ParseFile(filepath.Join("testdata", name+".txtar"))
	check(t, err)

	root := t.TempDir()
	for _, file := range slices.Concat(archive.Files, more) {
		path := filepath.Join(root, file.Name)
		check(t, os.MkdirAll(filepath.Dir(path), 0o755))
		check(t, os.WriteFile(path, file.Data, 0o755))
	}
	return root
}

// start opens a session for a test. Commands are the lines of the setting test-command.
func start(t *testing.T, root, test string, commands ...string) *provoke.Session {
	t.Helper()
	env := append(os.Environ(), "GOFLAGS=", "GOWORK=", "GOPROXY=off")
	in, err := target.Open(target.Checkout{Name: "the work tree", Root: root, UserEnv: env})
	check(t, err)
	t.Cleanup(in.Close)
	found, err := target.Find(t.Context(), in, target.Query{Text: test, Commands: commands})
	check(t, err)
	command, err := found.Command(trials.Command{Env: env}, in)
	check(t, err)

	p, err := provoke.ForTest(found, in, command)
	check(t, err)
	t.Cleanup(p.Close)
	session, err := p.Start()
	check(t, err)
	t.Cleanup(func() { check(t, session.End()) })
	return session
}

func try(t *testing.T, s *provoke.Session, plan adapter.Plan, want trials.Outcome) provoke.Attempt {
	t.Helper()
	attempt, err := s.Try(t.Context(), plan, 0)
	check(t, err)
	if attempt.Outcome != want {
		t.Fatalf("the trial is %s (%s), want %s:\n%s%s", attempt.Outcome, attempt.Why, want, attempt.Stdout, attempt.Stderr)
	}
	return attempt
}

func delayed(site recipe.Site, by time.Duration) adapter.Plan {
	return adapter.Plan{Treatment: recipe.Treatment{Delays: []recipe.Delay{{Site: site, By: by, Times: 1}}}}
}

func after(tests ...recipe.Test) adapter.Plan {
	return adapter.Plan{Treatment: recipe.Treatment{After: tests}}
}

func describe(tries []adapter.Try) []string {
	var lines []string
	for _, try := range tries {
		lines = append(lines, fmt.Sprint(try.Test.Name, " ", try.Status))
	}
	return lines
}

func TestALateGoroutineKeepsItsArgumentsAndTheLinesStay(t *testing.T) {
	s := start(t, unpack(t, "old"), "TestLate", "go test -cover -coverprofile=c.out -tags special ./...")
	late := recipe.Site{File: "lib/lib.go", Line: 7, Point: recipe.PointLate}
	if sites := try(t, s, adapter.Plan{Surveys: true}, trials.Failed).Seen.Sites; !slices.Contains(sites, late) {
		t.Errorf("the survey found only %v", sites)
	}

	seen := try(t, s, delayed(late, 200*time.Millisecond), trials.Failed).Seen
	if diff := cmp.Diff([]recipe.Site{late}, seen.Sites); diff != "" {
		t.Error(diff)
	}
	if got := seen.Tries[0]; !strings.Contains(got.Failure, "app_test.go:29: got 1, late true") || got.Took < 200*time.Millisecond {
		t.Errorf("got %+v", got)
	}
}

func TestOrderAndShuffle(t *testing.T) {
	s := start(t, unpack(t, "old"), "TestVictim/is clean", "gotestsum --rerun-fails -- -failfast -skip TestSkipped ./...")
	others, err := s.Others(t.Context(), runner.ReachFile)
	check(t, err)
	var want []recipe.Test
	for _, name := range []string{"TestLate", "TestPolluter", "TestChild", "TestCrash", "TestSuite", "TestVictim/sibling"} {
		want = append(want, recipe.Test{Name: name, Class: "example.com/app", File: "app/app_test.go"})
	}
	if diff := cmp.Diff(want, others); diff != "" {
		t.Fatal(diff)
	}
	victim, failing, polluter, child, crash := s.Test(), others[0], others[1], others[2], others[3]

	try(t, s, after(victim, failing, child), trials.Passed)

	tries := try(t, s, after(victim, victim, polluter, victim, crash), trials.Failed).Seen.Tries
	wantTries := []string{
		"TestVictim/is_clean passed", "TestVictim/is_clean passed", "TestPolluter passed", "TestVictim/is_clean failed", "TestCrash failed",
	}
	if diff := cmp.Diff(wantTries, describe(tries)); diff != "" {
		t.Fatal(diff)
	}
	if !strings.Contains(tries[3].Failure, "polluted") || !strings.Contains(tries[4].Failure, "panic: crashed") {
		t.Errorf("got %+v", tries)
	}

	// Only the serial tests end in an order that the seed decides.
	serial := func(seed int) []string {
		attempt, err := s.Try(t.Context(), adapter.Plan{Treatment: recipe.Treatment{Shuffle: seed}}, 0)
		check(t, err)
		return describe(attempt.Seen.Tries)[:4]
	}
	if first, again, other := serial(1), serial(1), serial(2); !slices.Equal(first, again) || slices.Equal(first, other) {
		t.Errorf("seed 1 gave %v and %v, and seed 2 gave %v", first, again, other)
	}
}

func TestEarlierSubtestsShareTheirParentsRun(t *testing.T) {
	s := start(t, unpack(t, "old"), "TestSuite/reads")
	others, err := s.Others(t.Context(), runner.ReachFile)
	check(t, err)

	tries := try(t, s, after(append(others[len(others)-2:], s.Test())...), trials.Failed).Seen.Tries
	want := []string{"TestSuite/opens_(a|b) passed", "TestSuite/idles passed", "TestSuite/reads passed", "TestSuite/reads failed"}
	if diff := cmp.Diff(want, describe(tries)); diff != "" {
		t.Error(diff)
	}
}

func TestDelaysHideNoRaceAndMoveNoFakeClock(t *testing.T) {
	constructs, err := os.ReadFile("sites/testdata/constructs.txt")
	check(t, err)
	const usesC = "package constructs\n\n// void work(void) {}\nimport \"C\"\n\nfunc startC() { go C.work() }\n"
	root := unpack(t, "new",
		txtar.File{Name: "constructs/constructs.go", Data: constructs}, txtar.File{Name: "constructs/c.go", Data: []byte(usesC)})
	s := start(t, root, "TestIt")
	if !s.Abilities().Race {
		t.Skip("the race detector needs a C compiler")
	}

	plan := delayed(recipe.Site{File: "app/app_test.go", Line: 15, Point: recipe.PointLate}, 20*time.Millisecond)
	plan.Race = true
	attempt := try(t, s, plan, trials.Failed)
	if printed := attempt.Stdout + attempt.Stderr; !strings.Contains(printed, "DATA RACE") || strings.Contains(printed, "in the bubble") {
		t.Error(printed)
	}
	if len(attempt.Seen.Sites) != 1 {
		t.Errorf("delayed %v", attempt.Seen.Sites)
	}
}

func TestAScriptGetsDelaysButNoVendoredSites(t *testing.T) {
	s := start(t, unpack(t, "vendored"), "TestIt", "./test.sh")
	if can := s.Abilities(); !can.Delays || can.Order || can.Shuffle {
		t.Errorf("got %+v", can)
	}
	sites := try(t, s, adapter.Plan{Surveys: true}, trials.Passed).Seen.Sites
	if len(sites) == 0 || slices.ContainsFunc(sites, func(site recipe.Site) bool { return site.File != "main_test.go" }) {
		t.Errorf("the survey found %v", sites)
	}
	try(t, s, delayed(recipe.Site{File: "main.go", Line: 3, Point: recipe.PointBefore}, time.Millisecond), trials.Void)
}

func TestAProjectThatCannotTakeDelaysStillRuns(t *testing.T) {
	s := start(t, unpack(t, "vendored", txtar.File{Name: "clash.go", Data: []byte("package main\n\nvar _flakeodds int\n")}), "TestIt")
	_, err := s.Try(t.Context(), adapter.Plan{Surveys: true}, 0)
	if err == nil || !strings.HasPrefix(err.Error(), "delays cannot be injected") {
		t.Errorf("got %v", err)
	}
	try(t, s, adapter.Plan{}, trials.Passed)
	try(t, s, after(s.Test()), trials.Passed)
}
