package e2e

import (
	"fmt"
	"html"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// markupName would run a script, or end the report's own, if it were not kept as text.
const markupName = `shows </script><img src=x onerror="document.title='run'"> & [a](b) | **c**`

var longName = "keeps" + strings.Repeat("AVeryLongWord", 12) + "Apart" + strings.Repeat("AndGoesOn", 20)

// A shopTest fails in the jobs that it lists, of which a run has ten.
type shopTest struct {
	class, name string
	failsIn     []int
}

// shopTests are named as several runners name them.
var shopTests = []shopTest{
	{"org.acme.CartTest", "addsItem", []int{0, 2, 4, 10, 12, 14, 24, 25, 28, 35, 37, 39}},
	{"tests.test_stock.TestStock", "test_syncs[eu-1]", []int{6, 7, 8, 16, 17, 18, 26, 27, 38}},
	{"example.com/queue", "TestFlush/slow_disk", []int{9, 19, 29}},
	{"org.acme.LedgerTest", "opens", []int{20, 21, 30, 31}},
	{"org.acme.LedgerTest", "closes", []int{20, 21, 30, 31}},
	{"org.acme.LedgerTest", "balances", []int{20, 21, 30, 31}},
	{"org.acme.LongTest", longName, []int{22, 32}},
	{"org.acme.PageTest", markupName, []int{23, 33}},
	{"org.acme.MailTest", "failsOnce", []int{34}},
	{"org.acme.CartTest", "isEmpty", nil},
	{"org.acme.SteadyPageTest", markupName, nil},
}

// shopReport records four runs of shopTests, ten days apart, and returns the path of their HTML report.
func shopReport(t *testing.T) string {
	t.Helper()
	// With these, some of the flakes are folded away.
	tests := slices.Clone(shopTests)
	for i := range 10 {
		tests = append(tests, shopTest{fmt.Sprint("org.acme.Rare", i), "rare", []int{i, 10 + i}})
	}

	r := newRepo(t)
	for run := range 4 {
		files := map[string]string{}
		for job := 10 * run; job < 10*run+10; job++ {
			var cases string
			for _, test := range tests {
				var failure string
				if slices.Contains(test.failsIn, job) {
					failure = fmt.Sprintf(`<failure message="no answer from %s"/>`, html.EscapeString(test.class+" "+test.name))
				}
				cases += fmt.Sprintf(`<testcase classname="%s" name="%s">%s</testcase>`, test.class, html.EscapeString(test.name), failure)
			}
			files[fmt.Sprintf("reports/%03d/junit.xml", job)] = fmt.Sprintf(`<testsuite name="shop" time="%d">%s</testsuite>`, job, cases)
		}
		r.now = r.now.Add(10 * 24 * time.Hour)
		r.push().runOn(files).wantCode(0)
	}
	for _, id := range []string{"org.acme.NewTest::hasNotRun", "addsItem", "TestFlush/slow_disk"} {
		r.cli("quarantine", "add", id, "--reason", "it flakes").wantCode(0)
	}
	dir := t.TempDir()
	write(t, dir, map[string]string{"report.html": r.cli("report", "--format", "html").wantCode(0).stdout})
	return filepath.Join(dir, "report.html")
}

// A report of a clone, bare or not, links to runs through the clone's remote, which it does not contact.
func TestHTMLReportOfACloneLinksToRuns(t *testing.T) {
	t.Parallel()
	repo, env := demoHistory(t)
	for _, kind := range []string{"--bare", "--no-checkout"} {
		clone := t.TempDir()
		program(t, clone, nil, "git", "clone", "--quiet", kind, repo, ".").wantCode(0)
		report := func() string {
			return flakeodds(t, ".", env, "report", "--repo", clone, "--format", "html").wantCode(0).stdout
		}
		contains(t, report(), "Runs are not linked")

		program(t, clone, nil, "git", "remote", "set-url", "origin", "https://me:hunter2@github.acme.invalid/acme/queue.git").wantCode(0)
		page := report()
		contains(t, page, `href="https://github.acme.invalid/acme/queue/actions/runs/1116/`, "<title>Flaky tests · acme/queue")
		lacks(t, page, "hunter2", "Runs are not linked")
	}
}

// A maintainer reads the HTML report in a real browser, on a phone and then at a desk.
func TestHTMLReportInChromium(t *testing.T) {
	slow(t, "it starts a browser")
	t.Parallel()
	b := startBrowser(t)
	b.open(shopReport(t))
	for _, width := range []int{390, 1280} {
		b.resize(width, 700)
		checkFit(b)
		checkSearch(b)
		checkWayBack(b)
	}
	checkSorting(b)
}

// seen returns the text of the elements that a selector finds and that are not hidden.
func (b *browser) seen(selector string) string {
	b.t.Helper()
	return b.eval(`[...document.querySelectorAll(` + quoted(selector) + `)].filter((e) => e.checkVisibility()).map((e) => e.innerText).join("\n")`)
}

// wantInView wants an element to be on the screen, and not under the header.
func (b *browser) wantInView(what, element string) {
	b.t.Helper()
	equal(b.t, what+" is in view", b.eval(`((e, box = e.getClientRects()[0]) =>
		e.contains(document.elementFromPoint(box.left + 2, box.top + box.height / 2)))(`+element+`)`), "true")
}

func (b *browser) search(query string) {
	b.eval(`(search.focus(), search.select())`)
	b.paste(query)
}

func (b *browser) wantNoSidewaysScroll() {
	b.t.Helper()
	const boxes = `[document.documentElement, ...document.querySelectorAll(".table")]`
	equal(b.t, "what is too wide at "+b.eval("innerWidth + location.hash"), b.eval(boxes+`.filter((e) => e.scrollWidth > e.clientWidth)`), "")
}

func checkFit(b *browser) {
	b.eval(`document.querySelectorAll("details").forEach((fold) => { fold.open = true })`)
	b.wantNoSidewaysScroll()
	b.eval(`document.querySelectorAll("details").forEach((fold) => { fold.open = false })`)
	for id := range strings.SplitSeq(b.eval(`[...document.querySelectorAll("section")].map((view) => view.id).reverse()`), ",") {
		b.move(func() { b.eval(`location.hash = ` + quoted(id)) })
		b.wantNoSidewaysScroll()
	}

	// The charts are the only images, and their text is drawn at 11 px or more.
	const textSize = `(chart) => atob(chart.src.split(",")[1]).match(/font-size="(\d+)"/)[1] * chart.width / chart.naturalWidth`
	equal(b.t, "readable charts", b.eval(`[...document.images].map(`+textSize+`).map((size) => size >= 11)`), "true,true")
}

func checkSearch(b *browser) {
	for _, c := range []struct{ query, count, shows string }{
		{"org.acme.CartTest::addsItem", "1 match", "addsItem"},
		{"CartTest.addsItem", "1 match", "addsItem"},
		{" `carttest#ADDSITEM` ", "1 match", "addsItem"},
		{`"addsItem CartTest"`, "1 match", "addsItem"},
		{"'tests/test_stock.py::TestStock::test_syncs[eu-1]'", "1 match", "test_syncs"},
		{"FAILED shop/tests/test_stock.py::TestStock::test_syncs[eu-1] - assert 1 == 2", "1 match", "test_syncs"},
		{"tests/test_stock.py", "1 match", "test_syncs"},
		{"TestFlush/slow disk", "1 match", "slow_disk"},
		{"LedgerTest#closes", "1 match", "org.acme.LedgerTest::closes"},
		{"LedgerTest", "3 matches", "LedgerTest::balances"},
		{"LedgerTest.balances", "1 match", "3 tests of LedgerTest"},
		{"org.acme.LongTest::" + longName, "1 match", "keeps"},
		{"MailTest.failsOnce", "1 match", "failsOnce"},
		{"CartTest.isEmpty", "1 match, steady", "isEmpty is steady: it failed 0/40."},
		{markupName, "2 matches, 1 steady", markupName + " is steady"},
		{"CartTest.closes", "no match", "finds a steady test too"},
	} {
		b.eval("scrollTo(0, document.body.scrollHeight)")
		b.search(c.query)
		equal(b.t, "the count for "+c.query, b.seen("#count"), c.count)
		contains(b.t, b.seen("#top"), c.shows)
		b.wantInView("the answer to "+c.query, `[...document.querySelectorAll("#top :is(td, li, p)")].find((e) => e.checkVisibility())`)
		b.wantNoSidewaysScroll()
	}
	lacks(b.t, b.seen("#top"), "addsItem", "LedgerTest")
	equal(b.t, "charts among the results", b.eval("[...document.images].some((image) => image.checkVisibility())"), "false")
	equal(b.t, "images", b.eval("document.images.length"), "2")

	b.search(" ")
	equal(b.t, "the count with no search", b.seen("#count"), "")
	equal(b.t, "open folds", b.eval(`document.querySelectorAll("details[open]").length`), "0")
	contains(b.t, b.seen("#top"), "addsItem", "slow_disk")
}

func checkWayBack(b *browser) {
	const link = `[...document.querySelectorAll("#top td a")].find((a) => a.textContent === "failsOnce")`
	openTheTest := func() {
		b.eval(link + ".focus()")
		b.move(b.pressEnter)
	}
	wantTheRowAgain := func() {
		b.t.Helper()
		equal(b.t, "the focus is on the row", b.eval("document.activeElement === "+link), "true")
		b.wantInView("the row", link)
		equal(b.t, "the title", b.eval("document.title"), "Flaky tests · acme/queue")
	}

	b.search("MailTest#failsOnce")
	openTheTest()
	equal(b.t, "the heading", b.seen("h1"), "failsOnce is flaky")
	equal(b.t, "the header", b.seen("header > *"), "← All flaky tests\nacme/queue")
	b.wantInView("the heading", "document.activeElement")
	contains(b.t, b.eval(`[...document.querySelectorAll(":target a")]`), "/acme/queue/actions/runs/")
	equal(b.t, "the title", b.eval("document.title"), "failsOnce is flaky · Flaky tests · acme/queue")
	b.reload()
	equal(b.t, "the title after a reload", b.eval("document.title"), "failsOnce is flaky · Flaky tests · acme/queue")

	b.move(func() { b.eval("history.back()") })
	wantTheRowAgain()
	b.reload()
	equal(b.t, "the search", b.eval("search.value")+": "+b.seen("#count"), "MailTest#failsOnce: 1 match")
	lacks(b.t, b.seen("#top"), "addsItem")

	// With no search the row is far down the page, and this time the reader takes the report's own way back.
	b.search(" ")
	b.eval(`document.querySelectorAll("details").forEach((fold) => { fold.open = true })`)
	openTheTest()
	b.eval("back.focus()")
	b.move(b.pressEnter)
	wantTheRowAgain()
}

func checkSorting(b *browser) {
	// column returns the first line of each cell below a header, and below its namesake in the first fold.
	column := func(title string) string {
		return b.eval(`[...document.querySelectorAll('#top td[data-label="` + title + `"]')]
			.filter((cell) => !cell.closest("details") || cell.closest("details") === document.querySelector("details"))
			.map((cell) => cell.firstChild.textContent.replaceAll("\u00a0", " ")).join(", ")`)
	}
	sortBy := func(title string) string {
		b.eval(`[...document.querySelectorAll("th button")].find((button) => button.textContent === ` + quoted(title) + `).focus()`)
		b.pressEnter()
		return b.eval("document.activeElement.parentElement.ariaSort") + ": " + column(title)
	}
	contains(b.t, b.eval(`getComputedStyle(document.querySelector("th button"), "::after").content`), "↕")

	equal(b.t, "counts", sortBy("Red jobs"), "descending: 12, 9, 4, 3"+strings.Repeat(", 2", 12))
	equal(b.t, "counts", sortBy("Red jobs"), "ascending: "+strings.Repeat("2, ", 12)+"3, 4, 9, 12")
	contains(b.t, sortBy("Failed trials"), "descending: 12/40 (30.0%), 9/40 (22.5%), 4/40 (10.0%), 3/40 (7.5%)")
	equal(b.t, "no value comes last", sortBy("Failed then"), "descending: 12/40 (30.0%), 3/40 (7.5%), no trials")
	equal(b.t, "no value comes last", sortBy("Failed then"), "ascending: 3/40 (7.5%), 12/40 (30.0%), no trials")

	dates := strings.Repeat("9 May 2026, ", 5) + "29 Apr 2026" + strings.Repeat(", 19 Apr 2026", 10)
	equal(b.t, "dates", sortBy("Last failure"), "descending: "+dates)
	b.reload()
	equal(b.t, "dates after a reload", column("Last failure"), dates)
}
