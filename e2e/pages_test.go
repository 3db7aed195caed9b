package e2e

import (
	"encoding/xml"
	"fmt"
	"regexp"
	"strings"
	"testing"
)

// The history branch's pages are as their golden files say, and every link and chart in its README works.
func TestHistoryPages(t *testing.T) {
	t.Parallel()
	repo, _ := demoHistory(t)
	show := func(path string) string {
		return program(t, repo, nil, "git", "show", "flakeodds-history:"+path).wantCode(0).stdout
	}
	readme := show("README.md")
	checkGolden(t, "pages/README.md", readme)
	for _, link := range regexp.MustCompile(`\]\(([^)]+)\)`).FindAllStringSubmatch(readme+"](badge.svg)", -1) {
		page := show(link[1])
		if strings.HasSuffix(link[1], ".svg") {
			must(t, xml.Unmarshal([]byte(page), new(struct{})))
		} else if strings.Contains(link[1], "TestFlush") {
			checkGolden(t, "pages/TestFlush.md", page)
		}
	}
	// The project's README shows this chart.
	checkGolden(t, "../../docs/worst-tests.svg", show("charts/worst-tests.svg"))
}

// The comment's link for a known flake leads to a page that the history branch really has.
func TestCommentLinksToTheTestsPage(t *testing.T) {
	t.Parallel()
	r := newRepo(t)
	r.recordBatches(r.push(), "TestFlush", twelvePercent)
	r.pushTo(r.openPull(1, "", "")).runTests("TestFlush=F")
	link := regexp.MustCompile(`/blob/flakeodds-history/([^)]+)\)`).FindStringSubmatch(r.comment(1))
	contains(t, r.Git("show", "flakeodds-history:"+link[1]), "`TestFlush` is flaky", "/actions/runs/19000000001")
}

// With very many flaky tests the README stays short, and an ordinary run does not rewrite every page.
func TestAThousandFlakyTests(t *testing.T) {
	slow(t, "it draws 1,000 pages twice")
	t.Parallel()
	r := newRepo(t)
	var outcomes, passes []string
	for i := range 1000 {
		outcomes = append(outcomes, fmt.Sprintf("TestCase%04d=FPP", i))
		passes = append(passes, fmt.Sprintf("TestCase%04d=P", i))
	}
	r.push().runTests(outcomes...)
	// Those that fail in a second run need attention.
	r.push().runTests(append(outcomes[:400], passes[400:]...)...)
	readme := r.Git("show", "flakeodds-history:README.md")
	unfolded, _, _ := strings.Cut(readme, "<details>")
	equal(t, "rows before the fold", strings.Count(unfolded, "](tests/"), 13)
	contains(t, readme, "387 more problems", "600 problems that failed in only one run", "lists the other ")
	equal(t, "pages", len(strings.Fields(r.Git("ls-tree", "--name-only", "flakeodds-history:tests"))), 1000)

	// A run in which they pass redraws none of them.
	r.push().runTests(passes...)
	changed := r.Git("diff", "--name-only", "flakeodds-history~", "flakeodds-history")
	equal(t, "changed files", changed, "v1/2026-03/batches/000000.jsonl")

	html := r.cli("report", "--format", "html").wantCode(0).stdout
	equal(t, "pages in the HTML", strings.Count(html, `<section id="t-`), 1000)
}

// The HTML report is one file that can be mailed or opened offline.
func TestHTMLReportLoadsNothingFromElsewhere(t *testing.T) {
	t.Parallel()
	repo, env := demoHistory(t)
	page := flakeodds(t, ".", env, "report", "--repo", repo, "--format", "html").wantCode(0).stdout
	references := regexp.MustCompile(`(?:src|href)="([^"]*)"`).FindAllStringSubmatch(page, -1)
	equal(t, "it has links and images", len(references) > 0, true)
	for _, reference := range references {
		if target := reference[1]; !strings.HasPrefix(target, "#") && !strings.HasPrefix(target, "data:") {
			t.Errorf("the report refers to %s", target)
		}
	}
}
