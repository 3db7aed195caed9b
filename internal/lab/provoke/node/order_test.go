package node_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/flakeodds/flakeodds/internal/lab/provoke"
	"github.com/flakeodds/flakeodds/internal/lab/provoke/adapter"
	"github.com/flakeodds/flakeodds/internal/lab/recipe"
	"github.com/flakeodds/flakeodds/internal/lab/target"
	"github.com/flakeodds/flakeodds/internal/lab/trials"
	"github.com/flakeodds/flakeodds/internal/runner"
)

// An orderCase is a plan for the test "is empty" of testdata/order.txtar.
type orderCase struct {
	name string
	// runs has the last title of each test of the plan, with the subject at its end. A colon adds a part of the expected failure.
	runs []string
	want trials.Outcome
}

var orderCases = []orderCase{
	{
		name: "other tests may fail",
		runs: []string{
			"is empty", "is empty", "fails: always", "is empty", "never starts: not ready", "is idle",
			"visits once", "visits once: visited twice", "pays: not logged in", "logs in", "pays",
			// The block's own hook empties the cart as the block starts again.
			"adds", "logs in", "is empty",
		},
		want: trials.Passed,
	},
	{
		name: "pollution within a file",
		runs: []string{"is empty", "adds", "is empty: it has items", "is set", "is empty: it has tax"},
		want: trials.Failed,
	},
	{
		name: "pollution from another file",
		runs: []string{"is empty", "is idle", "is empty", "saves", "is empty: it was saved"},
		want: trials.Failed,
	},
}

func TestOrder(t *testing.T) {
	for _, name := range []string{"mocha", "jest", "vitest"} {
		t.Run(name, func(t *testing.T) {
			session := startOrderSession(t, name, "is empty")

			inFile := []string{"adds", "fails", "is set", "logs in", "never starts", "pays", "visits once"}
			checkOthers(t, session, runner.ReachFile, inFile)
			others := checkOthers(t, session, runner.ReachSuite, append(inFile, "is idle", "saves"))

			for _, c := range orderCases {
				t.Run(c.name, func(t *testing.T) { c.check(t, session, others) })
			}
		})
	}
}

// Without isolation, vitest's files share their modules, and a file must still declare its tests each time that it starts.
func TestOrderWithoutIsolation(t *testing.T) {
	session := startOrderSession(t, "shared", "is empty")
	others := checkOthers(t, session, runner.ReachSuite, []string{"adds", "is idle", "skips itself"})

	c := orderCase{
		runs: []string{"is empty", "is empty", "skips itself", "is idle", "is empty", "adds", "is empty: it has items"},
		want: trials.Failed,
	}
	c.check(t, session, others)
}

func (c orderCase) check(t *testing.T, session *provoke.Session, others []recipe.Test) {
	t.Helper()
	known := append(slices.Clone(others), session.Test())
	var sequence []recipe.Test
	for _, run := range c.runs {
		title, _, _ := strings.Cut(run, ": ")
		sequence = append(sequence, known[slices.IndexFunc(known, func(test recipe.Test) bool { return lastTitle(test) == title })])
	}

	attempt, err := session.Try(t.Context(), adapter.Plan{Treatment: recipe.Treatment{After: sequence[:len(sequence)-1]}}, 0)
	if err != nil {
		t.Fatal(err)
	}
	if attempt.Outcome != c.want || len(attempt.Seen.Tries) != len(c.runs) {
		t.Fatalf("the trial is %v (%s), with the tries %+v\n%s",
			attempt.Outcome, attempt.Why, attempt.Seen.Tries, attempt.Stdout+attempt.Stderr)
	}

	for i, try := range attempt.Seen.Tries {
		_, failure, fails := strings.Cut(c.runs[i], ": ")
		status := runner.StatusPassed
		if fails {
			status = runner.StatusFailed
		} else if c.runs[i] == "skips itself" {
			status = runner.StatusSkipped
		}
		if !try.Test.Is(sequence[i]) || try.Status != status || !strings.Contains(try.Failure, failure) {
			t.Errorf("try %d is %+v, want %q", i+1, try, c.runs[i])
		}
	}
	if c.want == trials.Failed && !slices.ContainsFunc(attempt.Tests, func(r trials.TestResult) bool {
		return r.HasFailed() && r.Test.TestID == session.Test().ID()
	}) {
		t.Errorf("the results do not show the subject's failure: %+v", attempt.Tests)
	}
}

func lastTitle(test recipe.Test) string { return test.Titles[len(test.Titles)-1] }

// checkOthers returns the other tests, which must have just these last titles.
func checkOthers(t *testing.T, session *provoke.Session, reach runner.Reach, want []string) []recipe.Test {
	t.Helper()
	others, err := session.Others(t.Context(), reach)
	if err != nil {
		t.Fatal(err)
	}

	var titles []string
	for _, test := range others {
		titles = append(titles, lastTitle(test))
	}
	if !slices.Equal(slices.Sorted(slices.Values(titles)), slices.Sorted(slices.Values(want))) {
		t.Fatalf("the other tests are %q, want %q", titles, want)
	}
	return others
}

// startOrderSession plants one of the projects of testdata/order.txtar, and starts a session for one of its tests.
func startOrderSession(t *testing.T, project, title string) *provoke.Session {
	t.Helper()
	if os.Getenv("FLAKEODDS_SLOW") == "" {
		t.Skip("this starts real runners; set FLAKEODDS_SLOW=1")
	}
	for _, program := range []string{"jest", "mocha", "vitest"} {
		if _, err := exec.LookPath(program); err != nil {
			t.Skipf("a runner is not installed: %v", err)
		}
	}
	t.Parallel()

	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	in, err := target.Open(target.Checkout{Name: "the project", Root: plantOrderProject(t, project), UserEnv: os.Environ()})
	must(err)
	t.Cleanup(in.Close)
	found, err := target.Find(t.Context(), in, target.Query{Text: title})
	must(err)
	command, err := found.Command(trials.Command{Env: in.UserEnv}, in)
	must(err)
	provoker, err := provoke.ForTest(found, in, command)
	must(err)
	t.Cleanup(provoker.Close)
	session, err := provoker.Start()
	must(err)
	t.Cleanup(func() { must(session.End()) })
	return session
}

// plantOrderProject writes a project to the subfolder "shop" of a new folder, which it returns.
func plantOrderProject(t *testing.T, project string) string {
	t.Helper()
	archive, err := txtar.ParseFile("testdata/order.txtar")
	if err != nil {
		t.Fatal(err)
	}

	root := t.TempDir()
	for _, file := range archive.Files {
		projects, name, _ := strings.Cut(file.Name, "/")
		if !slices.Contains(strings.Split(projects, ","), project) {
			continue
		}
		path := filepath.Join(root, "shop", name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, file.Data, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return root
}
