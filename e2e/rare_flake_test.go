package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"
)

// rareFlakeReport is gotestsum's report of one job. An empty failure stands for a pass.
func rareFlakeReport(job int, failure string) map[string]string {
	if failure != "" {
		failure = `<failure message="Failed">=== RUN   TestFlush
    queue_test.go:15: ` + failure + `
--- FAIL: TestFlush (0.01s)</failure>`
	}
	return map[string]string{"reports/junit.xml": fmt.Sprintf(`<testsuites>
<testsuite name="example.com/queue" timestamp="2026-03-30T00:%02d:00Z">
<properties><property name="go.version" value="go1.26.0 linux/amd64"></property></properties>
<testcase classname="example.com/queue" name="TestFlush" time="0.010000">%s</testcase>
</testsuite></testsuites>`, job, failure)}
}

// A flake that has failed once gets its verdict from `prove --claims`, which has to find a recipe for it.
func TestARareFlakesClaimGetsItsVerdict(t *testing.T) {
	t.Parallel()
	slow(t, "it searches a Go test for a recipe")
	archive, err := txtar.ParseFile("testdata/rare_flake.txtar")
	must(t, err)
	project := map[string]string{}
	for _, file := range archive.Files {
		project[file.Name] = string(file.Data)
	}

	for change, want := range map[string]struct {
		exitCode     int
		verdict      string
		says, caveat string
	}{
		"fixed":   {exitCode: 0, verdict: "fixed", says: "ms, and this change passed"},
		"widened": {exitCode: 1, verdict: "unproven", says: "its margin only widened", caveat: "margin-widened"},
	} {
		t.Run(change, func(t *testing.T) {
			t.Parallel()
			r := newRepo(t)
			for job, failure := range []string{"", "the queue is not empty", ""} {
				r.push().runOn(rareFlakeReport(job, failure)).wantCode(0)
			}
			run := r.pushTo(r.openPull(1, "Wait", "Fixes-flake: TestFlush"))
			first := run.runOn(rareFlakeReport(3, ""))
			first.wantVerdict("no-baseline")
			contains(t, r.comment(1), "`flakeodds reproduce example.com/queue::TestFlush`")

			dir := filepath.Join(t.TempDir(), "work")
			for _, name := range []string{"go.mod", "queue.go", "queue_test.go"} {
				write(t, dir, map[string]string{name: project[name]})
			}
			commitAll(t, dir)
			write(t, dir, map[string]string{"queue_test.go": project[change+"/queue_test.go"]})

			claims := filepath.Join(first.workspace, "flakeodds-result.json")
			out := filepath.Join(t.TempDir(), "proof")
			flakeodds(t, dir, goEnv(t), "prove", "--claims", claims, "--base", "main", "--seed", "1", "--out", out).
				wantCode(want.exitCode).says(want.says)
			contains(t, read(t, out, "1", "recipe.yml"), "seen-without-recipe: true")

			judged := run.rerun().with("reports", "proof").runOn(filesBelow(t, out, "proof/"))
			judged.wantVerdict(want.verdict)
			contains(t, read(t, judged.workspace, "flakeodds-result.json"), `"cause":"timing"`, want.caveat)
			contains(t, r.comment(1), want.says, "The old code failed", "when `queue.go:", "was delayed by")
			lacks(t, r.comment(1), "more pass", "100%", "could fail this way")
			equal(t, "the log has a warning", strings.Contains(judged.stdout, "::warning"), false)
		})
	}
}
