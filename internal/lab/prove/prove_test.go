package prove

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/lab/trials"
	"github.com/flakeodds/flakeodds/internal/testkit/hubtest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// provokeInShell is a function of sh that does what a provoking command does: `provoke NAME OUTCOME [FAILED_CONTROLS]`.
const provokeInShell = `provoke() {
  echo '{"id":"'$1'","kind":"the cut","name":"'$1'","cause":"network","failed_controls":'${3:-0}',"outcome":"'$2'"}' \
    >>$FLAKEODDS_PROVOCATIONS
  [ $2 = passed ]
}; `

// project enters a repository whose script is one thing on main, and another in the work tree.
func project(t *testing.T, baseScript, headScript string) Options {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "work")
	must(t, os.Mkdir(dir, 0o755))
	t.Chdir(dir)
	must(t, os.WriteFile("job", []byte(baseScript), 0o644))
	hubtest.Git(t, dir, nil, "init", "--quiet", "--initial-branch=main")
	hubtest.Git(t, dir, nil, "add", ".")
	hubtest.Git(t, dir, nil, "commit", "--quiet", "-m", "base")
	must(t, os.WriteFile("job", []byte(headScript), 0o644))

	return Options{
		Command:  trials.Command{Args: []string{"sh", "-c", provokeInShell + ". ./job"}, Env: hubtest.Env(), Out: t.TempDir()},
		Base:     "main",
		SetupLog: io.Discard,
		Trials:   30,
		Seed:     1,
		Analysis: usualAnalysis,
		Progress: func(_, _ analyzer.Tally) {},
	}
}

// answer returns all that a user would read.
func answer(t *testing.T, o Options) string {
	t.Helper()
	result, err := Prove(t.Context(), o)
	if err != nil {
		return err.Error()
	}
	text := result.Document().Markdown()
	for _, warning := range result.Notes.Warnings {
		text += warning.Message
	}
	return text
}

// sideFiles returns the labels and the reports that the Action would read for a side.
func sideFiles(t *testing.T, o Options, side string) string {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(o.Command.Out, side, "*"))
	must(t, err)
	var all strings.Builder
	for _, path := range paths {
		text, err := os.ReadFile(path)
		must(t, err)
		all.Write(text)
	}
	return all.String()
}

// everyThird fails on one trial in three of the side that runs it.
const everyThird = `[ $(((FLAKEODDS_TRIAL + 1) / 2 % 3)) != 0 ]`

func TestProve(t *testing.T) {
	const twoPassInJest = "echo 'Tests: 2 passed'; " + everyThird
	for name, c := range map[string]struct {
		base, head string
		says       string
		provoked   bool
	}{
		"a fix":           {base: everyThird, head: "true", says: "is fixed"},
		"no fix":          {base: everyThird, head: everyThird, says: "is not fixed"},
		"a broken base":   {base: "false", head: "true", says: "broken or badly set up"},
		"one skip of two": {base: everyThird, head: "echo '1 passed, 1 skipped'", says: "skips more tests"},

		"a new test that jest filters out": {base: twoPassInJest, head: "echo 'Tests: 1 skipped, 2 passed'", says: "is fixed"},
		"a test that jest skips":           {base: twoPassInJest, head: "echo 'Tests: 1 skipped, 1 passed'", says: "skips more tests"},

		"a provoked fix":    {base: "provoke a failed", head: "provoke a passed", says: "is fixed: 5 passes", provoked: true},
		"provoked, twice":   {base: "provoke a failed", head: "provoke a passed && provoke b passed", says: "is fixed", provoked: true},
		"a failing control": {base: "provoke a failed 1", head: "provoke a passed", says: "and 10 of 10 without it"},
		"still provoked":    {base: "provoke a failed", head: "provoke a failed # edited", says: "is not fixed", provoked: true},
	} {
		t.Run(name, func(t *testing.T) {
			o := project(t, c.base, c.head)
			if got := answer(t, o); !strings.Contains(got, c.says) {
				t.Errorf("want %q in:\n%s", c.says, got)
			}
			for _, side := range []string{"base", "head"} {
				if labelled := strings.Contains(sideFiles(t, o, side), `"provoked":true`); labelled != c.provoked {
					t.Errorf("the %s is labelled as provoked: %v", side, labelled)
				}
			}
		})
	}
}

func TestASideThatEscapesTheProvocationProvesNothing(t *testing.T) {
	const passingReport = `echo '<testsuite><testcase name="A"/></testsuite>' >junit-$FLAKEODDS_TRIAL.xml`
	for name, c := range map[string]struct {
		base, head, reports string
		discarded, says     string
	}{
		"the base does not build": {
			base: "echo no rule >&2; false && provoke a failed", head: "provoke a passed",
			discarded: "base", says: "it failed, but not under the cut: no rule",
		},
		"the head does not build": {
			base: "provoke a failed", head: "false && provoke a passed",
			discarded: "head", says: "it failed, but not under the cut",
		},
		"the head leaves it out": {
			base: "provoke a failed", head: "true",
			discarded: "head", says: "it passed without the cut",
		},
		"the head leaves it out, and writes reports": {
			base: "provoke a failed", head: passingReport, reports: "junit-{trial}.xml",
			discarded: "head", says: "it passed without the cut",
		},
		"the head ignores its failure": {
			base: "provoke a failed", head: "provoke a failed || true",
			discarded: "head", says: "although the test failed under the cut",
		},
		"the head ignores its error": {
			base: "provoke a failed", head: "provoke a void || true",
			discarded: "head", says: "there was no result under the cut",
		},
		"the head keeps only the harmless one": {
			base: "provoke a passed && provoke b failed", head: "provoke a passed",
			discarded: "head", says: "did not run what made the base fail (b)",
		},
		"the head's third try has no result": {
			base: "provoke a failed", head: "if [ $(((FLAKEODDS_TRIAL + 1) / 2)) = 3 ]; then provoke a void; else provoke a passed; fi",
			discarded: "head", says: "make the plan run on the work tree",
		},
	} {
		for mode, parallel := range map[string]int{"in turn": 1, "in parallel": 12} {
			t.Run(name+"/"+mode, func(t *testing.T) {
				o := project(t, c.base, c.head)
				o.Command.Parallel = parallel
				o.Command.Reports = c.reports
				if got := answer(t, o); !strings.Contains(got, c.says) || strings.Contains(got, "is fixed") {
					t.Errorf("want %q in:\n%s", c.says, got)
				}
				files := sideFiles(t, o, c.discarded)
				if c.discarded == "base" {
					wantNoTrials(t, o)
				} else if strings.Count(files, "<testcase") != 1 || !strings.Contains(files, "<skipped") {
					t.Errorf("the %s should hold one skip, and has:\n%s", c.discarded, files)
				}
			})
		}
	}
}

func TestPassesThatEndedBeforeTheFirstProvocationAreFoundOut(t *testing.T) {
	under := func(name string, outcome trials.Outcome) []trials.Provocation {
		return []trials.Provocation{{Kind: "the cut", Name: name, Outcome: outcome}}
	}
	for _, early := range [][]trials.Provocation{nil, under("harmless", trials.Passed)} {
		var check provocationCheck
		check.add(trials.Trial{Number: 2, Variant: head, Outcome: trials.Passed, Provocations: early})
		if objections := check.objections(); len(objections) > 0 {
			t.Errorf("before the base has ended, there is %v", objections)
		}
		check.add(trials.Trial{Number: 1, Variant: base, Outcome: trials.Failed, Provocations: under("harmful", trials.Failed)})
		if objections := check.objections(); len(objections) != 1 || objections[0].trial.Number != 2 {
			t.Errorf("after the base has failed, there is %v", objections)
		}
	}
}
