package e2e

import (
	"encoding/xml"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestQuarantineAndGate(t *testing.T) {
	t.Parallel()
	r := newRepo(t)
	r.seed(r.push(), "TestFlush/empty", strings.Repeat(twelvePercent, 2), "TestParse=P")
	p := r.open(1, "Tidy", "")
	gate := func(outcome string, outcomes ...string) ran {
		return r.pushTo(p).with("gate", "true").with("test-outcome", outcome).try(map[string]string{"reports/junit.xml": r.report(outcomes...)})
	}
	flake := []string{"TestFlush=F", "TestFlush/empty=F", "TestParse=P"}
	gate("failure", flake...).wantCode(1).says("::error::gate: `example.com/queue::TestFlush/empty` failed, and is not in quarantine")
	r.cli("report").wantCode(0).says("Quarantine is advised for `TestFlush/empty`")

	r.cli("quarantine", "add", "empty").wantCode(2).says("--reason")
	r.cli("quarantine", "add", "nothing", "--reason", "x").wantCode(3).says("no test on record")
	r.cli("quarantine", "add", "empty", "--reason", "races with the flusher").wantCode(0).says("6/50 (12.0%)", "races with the flusher")
	out := gate("failure", flake...)
	out.wantCode(0).says("TestFlush/empty failed, and is excused")
	contains(t, out.summary, "The gate passes")
	contains(t, r.comment(1), "in quarantine")

	// A new way of failing does not become known by being recorded.
	for range 2 {
		gate("failure", "TestFlush/empty=X").wantCode(1).says("failed in a new way")
	}
	gate("failure", "TestParse=P").wantCode(1).says("no failing test explains that")
	r.push().with("gate", "true").try(nil).wantCode(2).says("needs `test-outcome`")

	dir := t.TempDir()
	write(t, dir, map[string]string{"1/a.xml": r.report(flake...)})
	r.cli("gate", dir).wantCode(0).says("only quarantined tests failed")
	write(t, dir, map[string]string{"2/a.xml": r.report()})
	r.cli("gate", dir, "--format", "json").wantCode(1).says(`"missing-report"`)
	r.cli("gate", dir+"/none.xml").wantCode(3).says("stays red")

	r.now = r.now.AddDate(0, 0, 31)
	r.cli("quarantine", "list").wantCode(0).says("31 days, overdue")
	r.cli("quarantine", "remove", "empty").wantCode(0).says("No test is in quarantine")
	gate("failure", flake...).wantCode(1)
}

func TestAutoQuarantine(t *testing.T) {
	t.Parallel()
	r := newRepo(t)
	r.seed(r.push(), "TestFlush", strings.Repeat("PF", 10))
	r.pushTo(r.open(1, "", "")).with("auto-quarantine", "true").tests("TestFlush=P")
	r.cli("quarantine").wantCode(0).says("No test")
	r.push().with("auto-quarantine", "true").tests("TestFlush=P")
	contains(t, r.Git("show", "flakeodds-history:README.md"), "## Quarantine", "Automatic")

	r.seed(r.push().with("auto-quarantine", "true"), "TestFlush", strings.Repeat("P", 30))
	r.cli("quarantine").wantCode(0).says("No test")
	contains(t, r.Git("show", "flakeodds-history:README.md"), "## Recent fixes", "going quiet")
}

// demoHistory is the demo's repository, at a fixed time.
func demoHistory(t *testing.T) (dir string, env []string) {
	t.Helper()
	dir, env = t.TempDir(), []string{"FLAKEODDS_NOW=2026-03-02T09:00:00Z"}
	flakeodds(t, dir, env, "demo", "--keep", "d").wantCode(0)
	return filepath.Join(dir, "d", "repo.git"), env
}

func TestHistoryPages(t *testing.T) {
	t.Parallel()
	repo, env := demoHistory(t)
	show := func(path string) string {
		return shell(t, repo, nil, "git", "show", "flakeodds-history:"+path).wantCode(0).stdout
	}
	readme := show("README.md")
	golden(t, "pages/README.md", readme)
	for _, link := range regexp.MustCompile(`\]\(([^)]+)\)`).FindAllStringSubmatch(readme+"](badge.svg)", -1) {
		if page := show(link[1]); strings.HasSuffix(link[1], ".svg") {
			must(t, xml.Unmarshal([]byte(page), new(struct{})))
		} else if strings.Contains(link[1], "TestFlush") {
			golden(t, "pages/TestFlush.md", page)
		}
	}
	// The project's README shows this one.
	golden(t, "../../docs/worst-tests.svg", show("charts/worst-tests.svg"))

	flakeodds(t, ".", env, "explain", "Retry", "--repo", repo).wantCode(0).says("`TestRetry` is flaky", "Likely cause: the network")
	flakeodds(t, ".", env, "explain", "TestFlush", "--repo", repo, "--format", "json").wantCode(0).says(`"count":18`, `"cause":"async-wait"`, `"passes_needed": 22`)
	flakeodds(t, ".", env, "explain", "TestParse", "--repo", repo).wantCode(0).says("is steady")
	flakeodds(t, ".", env, "plan", "--test", "TestFlush", "--repo", repo).wantCode(0).says("needs 22 passes", "3 retries")
	flakeodds(t, ".", env, "plan", "--rate", "0.25", "--retries", "5").wantCode(0).says("0.39%", "0.024%")
	flakeodds(t, ".", env, "plan", "1/2", "--format", "html").wantCode(2)
}

func TestCommentLinksToTheTestsPage(t *testing.T) {
	t.Parallel()
	r := newRepo(t)
	r.seed(r.push(), "TestFlush", twelvePercent)
	r.pushTo(r.open(1, "", "")).tests("TestFlush=F")
	link := regexp.MustCompile(`/blob/flakeodds-history/([^)]+)\)`).FindStringSubmatch(r.comment(1))
	contains(t, r.Git("show", "flakeodds-history:"+link[1]), "`TestFlush` is flaky", "/actions/runs/19000000001")
}

func TestHTMLReportInChromium(t *testing.T) {
	t.Parallel()
	browser, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("needs chromium on PATH, which .ci/run installs")
	}
	repo, env := demoHistory(t)
	page := flakeodds(t, ".", env, "report", "--repo", repo, "--format", "html").wantCode(0).stdout
	equal(t, "what it loads from elsewhere", regexp.MustCompile(`(?:src|href)="(?:[^#d]|d[^a])[^"]*"`).FindString(page), "")

	// This script uses the page as a reader would, and notes what is then on show.
	const reader = `<script>addEventListener("load", () => {
		const table = document.querySelector("#top table"), search = document.getElementById("search"), seen = [];
		const look = () => seen.push([...table.tBodies[0].rows].filter((r) => r.checkVisibility()).map((r) => r.querySelector("code").textContent).join("+"));
		look();
		table.rows[0].cells[5].querySelector("button").click(); look();
		table.rows[0].cells[5].querySelector("button").click(); look();
		search.value = "retry"; search.dispatchEvent(new Event("input")); look();
		table.querySelector("tr:not([hidden]) a").click(); look();
		seen.push([...document.querySelectorAll("h1")].filter((h) => h.checkVisibility()).map((h) => h.textContent).join("+"));
		seen.push([...document.images].map((image) => image.naturalWidth).join("+"));
		document.title = seen.join(" | ");
	});</script>`
	dir := t.TempDir()
	write(t, dir, map[string]string{"report.html": page + reader})
	// Chromium's helpers may outlive it and go on writing, which would fail t.TempDir's clean-up.
	profile, err := os.MkdirTemp("", "flakeodds-chromium-")
	must(t, err)
	defer os.RemoveAll(profile)
	args := []string{browser, "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update",
		"--disable-sync", "--user-data-dir=" + profile, "--dump-dom", "file://" + dir + "/report.html"}
	if os.Geteuid() == 0 || os.Getenv("GITHUB_ACTIONS") != "" {
		args = append(args, "--no-sandbox") // it has none as root, or where user namespaces are restricted
	}
	title := regexp.MustCompile(`<title>(.*)</title>`).FindString(shell(t, dir, nil, args...).wantCode(0).stdout)
	equal(t, "what the reader saw", title, "<title>TestFlush+TestRetry | TestRetry+TestFlush | TestFlush+TestRetry | TestRetry |  | TestRetry is flaky | 820+820</title>")
}

func TestAThousandFlakyTests(t *testing.T) {
	t.Parallel()
	r := newRepo(t)
	var outcomes []string
	for i := range 1000 {
		outcomes = append(outcomes, fmt.Sprintf("TestCase%04d=FPP", i))
	}
	r.push().tests(outcomes...)
	readme := r.Git("show", "flakeodds-history:README.md")
	open, _, _ := strings.Cut(readme, "<details>")
	equal(t, "rows before the fold", strings.Count(open, "](tests/"), 10)
	contains(t, readme, "990 more flaky tests", "lists the other 700 too")
	equal(t, "pages", len(strings.Fields(r.Git("ls-tree", "--name-only", "flakeodds-history:tests"))), 1000)

	// The next run redraws none of them.
	r.push().tests(outcomes...)
	equal(t, "changed files", r.Git("diff", "--name-only", "flakeodds-history~", "flakeodds-history"), "v1/2026-03/batches/000000.jsonl")
	equal(t, "pages in the HTML", strings.Count(r.cli("report", "--format", "html").wantCode(0).stdout, `<section id="t-`), 1000)
}
