//go:build linux

// Package examples runs the workflows in examples/, unchanged, as .ci/examples sets it up to.
//
// act is the runner, and Gitea holds the repositories, pull requests, comments and statuses. The folder
// actions has stand-ins for other people's actions. Ours run from their real action.yml, but with no container.
//
// To add an example, write its stories and list them in [stories]. A story makes a repository with
// [newRepo], runs workflows on its events, and checks the jobs' results, the comment and the history.
package examples

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// A story is one thing that happens to a user of an example.
type story func(t *testing.T, r *repo)

// stories lists each example's stories by name.
var stories = map[string]map[string]story{
	"backfill": {"the artifacts of the other examples make a baseline": backfillOfOtherExamples},
	"basic":    {"a push is recorded and a claim is judged": basicPushAndClaim},
	"collect": {
		"each system is recorded, even if it is the only one": collectSystems,
		"a copy of the released file records one artifact":    collectWithReleasedCopy,
		"an unproven claim fails the job":                     collectUnprovenClaim,
	},
	"forks-ci": {"a merge queue gets its status": forksInMergeQueue},
	"forks-record": {
		"a fork's run is recorded and commented on": forksRecordAndComment,
		"a run that awaits approval is left alone":  forksAwaitingApproval,
	},
	"gate":      {"only a quarantined flake is excused": gateExcusesQuarantine},
	"issues":    {"an issue is opened, closed and reopened": issueLife},
	"matrix":    {"the jobs share one comment": matrixSharesComment},
	"new-tests": {"a new flake fails the job": newTestFlakes, "a new test may skip": newTestSkips},
	"prove-claims": {
		"a rare flake's fix is proven, and a longer sleep is not": claimsProveRareFlake,
		"a pull request without a claim runs no proof":            claimsWithoutClaim,
	},
	"prove-label": {
		"a fix is proven":                        labelProvesFix,
		"a fork's proof turns the status green":  labelProvesForksFix,
		"a change that fixes nothing is refuted": labelRefutes,
		"there is nothing to prove":              labelWithoutClaim,
	},
	"retry": {"only a known flake that passes on a retry is excused": retrySavesKnownFlake},
	"spread": {
		"the shards prove a fork's fix": spreadProvesForksFix,
		"the shards prove a fix":        spreadProvesFix,
		"an unmet claim does not merge": spreadBlocksUnmetClaims,
		"no claim merges":               spreadWithoutClaim,
	},
}

// cannotRun gives the reason for each example that has no story. docs/workflows.md must give it too.
var cannotRun = map[string]string{}

func TestEveryExampleHasAStoryOrAReason(t *testing.T) {
	files, err := filepath.Glob("../../examples/*.y*ml")
	must(t, err)
	var names []string
	for _, file := range files {
		name := strings.TrimSuffix(filepath.Base(file), ".yml")
		names = append(names, name)
		if len(stories[name]) == 0 && cannotRun[name] == "" {
			t.Errorf("nothing runs %s; list a story for it in stories, or a reason in cannotRun", file)
		}
	}

	for name := range stories {
		if !slices.Contains(names, name) {
			t.Errorf("there are stories of %s, but no such example", name)
		}
	}
	for _, reason := range cannotRun {
		contains(t, "docs/workflows.md", read(t, "../../docs/workflows.md"), reason)
	}
}

// The stories of basic.yml stand for the README's workflow too.
func TestTheReadmeHasTheBasicExample(t *testing.T) {
	contains(t, "the README", read(t, "../../README.md"), "```yaml\n"+read(t, example("basic"))+"```")
}

func TestExamples(t *testing.T) {
	dir := os.Getenv("FLAKEODDS_EXAMPLES")
	if dir == "" {
		t.Skip("this needs act and Gitea, so run .ci/examples")
	}
	server := startGitea(t)
	runner := newRunner(t, dir)

	for _, name := range slices.Sorted(maps.Keys(stories)) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for title, tell := range stories[name] {
				t.Run(title, func(t *testing.T) {
					t.Parallel()
					tell(t, newRepo(t, server, runner))
				})
			}
		})
	}
}

func example(name string) string { return "../../examples/" + name + ".yml" }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

func contains(t *testing.T, what, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%s lacks %q:\n%s", what, part, text)
		}
	}
}

func read(t *testing.T, name string) string {
	t.Helper()
	content, err := os.ReadFile(name)
	must(t, err)
	return string(content)
}

// files holds the content of some files by their paths.
type files map[string]string

func (f files) writeTo(t *testing.T, dir string) {
	t.Helper()
	for name, content := range f {
		path := filepath.Join(dir, name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		must(t, os.WriteFile(path, []byte(content), 0o644))
	}
}

// output runs a command that must succeed, and returns what it printed.
func output(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	var stderr strings.Builder
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", cmd, err, stdout, &stderr)
	}
	return strings.TrimSpace(string(stdout))
}
