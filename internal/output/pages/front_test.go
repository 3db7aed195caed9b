package pages

import (
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/ingest/failure"
	"github.com/flakeodds/flakeodds/internal/output/doc"
	"github.com/flakeodds/flakeodds/internal/output/view"
	"github.com/flakeodds/flakeodds/internal/testkit/calibrate"
)

var shop = view.Site{URL: "https://github.com/acme/shop", HistoryBranch: "history"}

// A script is a test, and the message with which it fails in each of some runs.
type script struct {
	id    string
	fails map[int]string
	kind  analyzer.Kind
}

func failsIn(runs ...int) map[int]string {
	fails := map[int]string{}
	for _, run := range runs {
		fails[run] = "it broke"
	}
	return fails
}

func idOf(name string) analyzer.TestID {
	class, name, _ := strings.Cut(name, "::")
	return analyzer.TestID{Class: class, Name: name}
}

// play records so many runs of one job on the default branch, two a day from the first of January.
func play(runs int, scripts ...script) *analyzer.Ledger {
	var ledger analyzer.Ledger
	for run := range runs {
		var results []analyzer.Result
		for _, s := range scripts {
			result := analyzer.Result{Test: &analyzer.Test{TestID: idOf(s.id), Kind: s.kind}, Tally: analyzer.Tally{Passed: 1}}
			if message, fails := s.fails[run]; fails {
				result.Tally = analyzer.Tally{Failed: 1}
				result.Red = true
				result.Failures = []analyzer.Failure{{Signature: message, Message: message}}
			}
			if result.Red || s.kind == "" {
				results = append(results, result)
			}
		}
		at := time.Date(2026, time.January, 1, 12*run, 0, 0, 0, time.UTC)
		ledger.Add(analyzer.Labels{Time: at, CommitTime: at, Commit: strconv.Itoa(run), Run: strconv.Itoa(run), OnDefault: true}, results)
	}
	return &ledger
}

func pagesOf(ledger *analyzer.Ledger) *History {
	return New(analyzer.New(ledger, analyzer.Options{}), shop)
}

func drawn(h *History, path string) string { return string(byPath(h)[path].Draw()) }

func explained(h *History, id string) string {
	return h.Explain(h.analysis.Explain(idOf(id))).Markdown()
}

func wantAll(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

var folds = regexp.MustCompile(`(?s)<details>.*?</details>`)

func unfoldedRows(readme string) int {
	open := folds.ReplaceAllString(readme, "")
	headers := strings.Count(open, "\n| --- ")
	return strings.Count(open, "\n| ") - 2*headers
}

// wantOneRow checks the limit on rows, and that one row stands for all the methods of a class.
func wantOneRow(t *testing.T, h *History, name, method string) {
	t.Helper()
	readme := drawn(h, "README.md")
	if rows := unfoldedRows(readme); rows == 0 || rows > 25 {
		t.Errorf("%d rows stand before the folds", rows)
	}
	if strings.Count(readme, "\n| ["+name+"]") != 1 || strings.Contains(readme, "[`"+method) {
		t.Errorf("the incident is not one row:\n%s", readme)
	}
}

func TestOzonesFrontPage(t *testing.T) {
	builds, err := calibrate.LoadBuilds("../../../../shared/data")
	if errors.Is(err, fs.ErrNotExist) {
		t.Skip("needs Apache Ozone's runs, which are not part of this repository")
	}
	if err != nil {
		t.Fatal(err)
	}
	wantOneRow(t, pagesOf(calibrate.LedgerOf(builds)), "32 tests of `TestOzoneFileSystemWithFSO`", "testAllocateMoreThanOneBlock")
}

// crowd has an incident of 32, and too many flaky, broken and quarantined tests for one screen.
func crowd(runs int) *analyzer.Ledger {
	var scripts []script
	for i := range 32 {
		scripts = append(scripts, script{id: fmt.Sprint("shop.CartTest::method", i), fails: failsIn(20, 50, 80, 110, 140)})
	}
	for i := range 40 {
		scripts = append(scripts,
			script{id: fmt.Sprintf("Flaky%d::flaky%d", i, i), fails: failsIn(30+i, 72+i, 114+i)},
			script{id: fmt.Sprintf("Once%d::once%d", i, i), fails: failsIn(115 + i)},
			script{id: fmt.Sprintf("Steady%d::steady%d", i, i)},
		)
	}
	for i := range 15 {
		scripts = append(scripts, script{id: fmt.Sprintf("Broken%d::broken%d", i, i), fails: map[int]string{157: "no", 158: "no", 159: "no"}})
	}
	return play(runs, scripts...)
}

func TestACrowdedFrontPage(t *testing.T) {
	ledger := crowd(160)
	analysis := analyzer.New(ledger, analyzer.Options{})
	for i := range 20 {
		event, _ := analysis.Quarantine(idOf(fmt.Sprintf("Flaky%d::flaky%d", i, i)), "It is flaky.")
		ledger.Events = append(ledger.Events, event)
	}
	h := pagesOf(ledger)
	wantOneRow(t, h, "32 tests of `CartTest`", "method")

	open := folds.ReplaceAllString(drawn(h, "README.md"), "")
	wantAll(t, open, "56 problems need attention", "40 that failed in only one run", "[`broken0`]", "## Quarantine", "[32 tests of")
	if strings.Contains(open, "`once") {
		t.Error("a test that failed once is not folded away")
	}

	report := h.Report(false).Text()
	if strings.Count(report, "::method") != 1 || strings.Contains(report, "::once") {
		t.Errorf("the terminal lists the incident's tests, or the noise:\n%s", report)
	}
	wantAll(t, h.Report(true).Text(), "::method31", "::once0", "::steady0")
}

// The README is replayed as a writer would keep it. Each time that it is drawn, every page must be as new as its row.
func TestAPageNeverLagsItsRow(t *testing.T) {
	row := regexp.MustCompile(`(?m)^\| \[.*?\]\((tests/[^)]+)\).* \| (\d+) \| ([\d/]+).* \| \[(\d+\x{a0}\w+\x{a0}\d+)\]`)
	stamps, files := map[string]string{}, map[string]string{}
	rows, spared := 0, 0
	for runs := 136; runs <= 146; runs++ {
		isRedrawn := map[string]bool{}
		for path, page := range byPath(pagesOf(crowd(runs))) {
			if stamps[path] == page.Stamp {
				spared++
				continue
			}
			stamps[path], files[path], isRedrawn[path] = page.Stamp, string(page.Draw()), true
		}
		if !isRedrawn["README.md"] {
			continue
		}
		for _, cells := range row.FindAllStringSubmatch(files["README.md"], -1) {
			rows++
			wantAll(t, files[cells[1]], "Last failed "+strings.ReplaceAll(cells[4], "\u00a0", " "), "turned "+cells[2]+" ", "It failed "+cells[3])
		}
	}
	if rows < 500 || spared < 500 {
		t.Errorf("%d rows were checked, and %d drawings spared", rows, spared)
	}
}

func TestAnIncidentHasOnePage(t *testing.T) {
	h := pagesOf(play(100, script{id: "Cart::adds", fails: failsIn(90)}, script{id: "Cart::pays", fails: failsIn(90)}))
	page := pathOf(idOf("Cart::adds"))
	wantAll(t, drawn(h, page), "# Incident: 2 tests of `Cart`\n\n**Last failed 15 Feb 2026,** in [run 90]", "| `adds`", "| `pays`")
	wantAll(t, h.Context().Pages.URL(idOf("Cart::pays")), page)
	wantAll(t, drawn(h, pathOf(idOf("Cart::pays"))), "]("+strings.TrimPrefix(page, testsFolder)+")")

	member := explained(h, "Cart::pays")
	wantAll(t, member, "# `pays` is suspect", "Together with `adds`", page)
	if strings.Contains(member+drawn(h, page), "No condition") {
		t.Error("an incident's test is said to fail alone")
	}

	var text strings.Builder
	o := doc.NewObject(&text)
	view.ProblemsJSON(o, h.ProblemsOf(idOf("Cart::pays")))
	if err := o.Close(); err != nil {
		t.Fatal(err)
	}
	wantAll(t, text.String(), `"incident":true`, `"tests":["Cart::adds","Cart::pays"]`, `"urgency":"once"`, `"run":"90"`)
}

func TestAPageShowsTheNewestFailureThoughItIsTheRarest(t *testing.T) {
	fails := map[int]string{98: "newest kind"}
	for i := range 10 {
		fails[8*i] = fmt.Sprint("old kind ", i%5)
	}
	page := drawn(pagesOf(play(100, script{id: "Cart::adds", fails: fails})), pathOf(idOf("Cart::adds")))
	wantAll(t, page, "is flaky\n\n**Last failed 19 Feb 2026,** in [run 98]", "with `newest kind`", "```text\nnewest kind\n")
}

func TestOwnersAreNamedAndNotMentioned(t *testing.T) {
	id := idOf("Cart::adds")
	ledger := play(100, script{id: "Cart::adds", fails: failsIn(50, 70, 90)})
	before := byPath(pagesOf(ledger))[pathOf(id)].Stamp
	at := ledger.Batches[99].Time
	ledger.Events = append(ledger.Events,
		analyzer.Event{Kind: analyzer.EventOwners, Test: id, Time: at, Owners: []string{"@acme/cart"}},
		analyzer.Event{Kind: analyzer.EventIssue, Test: id, Time: at, Issue: 7})

	h := pagesOf(ledger)
	const issue = "[issue 7](https://github.com/acme/shop/issues/7)"
	wantAll(t, drawn(h, "README.md"), "| `@acme/cart`, "+issue+" |", "`it broke`", "as it surely turns")
	wantAll(t, drawn(h, pathOf(id)), "Owned by `@acme/cart`. Tracked in "+issue)
	if byPath(h)[pathOf(id)].Stamp == before {
		t.Error("the page is not redrawn for its new owner")
	}
}

func TestAPageGoesWithItsRowUnlessAnIssueLeadsThere(t *testing.T) {
	ledger := play(200, script{id: "Cart::adds", fails: failsIn(1)}, script{id: "Stock::counts", fails: failsIn(3)})
	ledger.Events = append(ledger.Events, analyzer.Event{Kind: analyzer.EventIssue, Test: idOf("Cart::adds"), Time: ledger.Batches[5].Time, Issue: 7})
	h := pagesOf(ledger)
	wantAll(t, drawn(h, pathOf(idOf("Cart::adds"))), "`adds` is steady")
	if slices.ContainsFunc(h.Pages(), func(p Page) bool { return strings.Contains(p.Path, "counts") }) {
		t.Error("a steady test keeps its page")
	}
}

func TestASetUpsPageAndPlanAgreeWithItsFraction(t *testing.T) {
	h := pagesOf(play(100, script{id: "Cart::adds"}, script{id: "Cart::setUp", fails: failsIn(50, 70, 90), kind: analyzer.KindHook}))
	wantAll(t, explained(h, "Cart::setUp"), "It failed 3/100", "| Red jobs | 8.5% |", "97 other jobs")
	plan := view.Plan(h.analysis.Plan(idOf("Cart::setUp")), 0, h.report.Options)
	wantAll(t, plan.Markdown(), "failed 3/100", "its passes are inferred")
}

func TestATestWithNoTrialThatCountsIsNotCalledSteady(t *testing.T) {
	ledger := play(3, script{id: "Cart::adds"})
	at := ledger.Batches[2].Time
	only := func(id string) []analyzer.Result {
		return []analyzer.Result{{Test: &analyzer.Test{TestID: idOf(id)}, Tally: analyzer.Tally{Passed: 2, Failed: 1}}}
	}
	ledger.Add(analyzer.Labels{Time: at, Commit: "a", PR: 4}, only("Cart::new"))
	ledger.Add(analyzer.Labels{Time: at, Commit: "2", OnDefault: true, Provoked: true}, only("Cart::provoked"))

	h := pagesOf(ledger)
	wantAll(t, explained(h, "Cart::provoked"), "`provoked` has no trial that counts")
	report := h.Report(false).Markdown()
	wantAll(t, report, "1 steady, 1 seen only on other branches", "where it failed 1/3</sub> | – |")
}

func TestARethrownExceptionIsOneFailure(t *testing.T) {
	const kind, cause = "java.io.IOException", "org.acme.disk.FullException: no blocks left"
	ledger := play(100, script{id: "Cart::adds", fails: failsIn(50, 70, 90)})
	for times, run := range []int{50, 70, 90} {
		ledger.Batches[run].Failures[0] = failure.Describe(kind, strings.Repeat(kind+": ", times)+cause, "")
	}
	h := pagesOf(ledger)
	wantAll(t, explained(h, "Cart::adds"), "**3 times,**", "with `FullException: no blocks left`")
	wantAll(t, drawn(h, "README.md"), "<sub>`FullException: no blocks left`</sub>")
}

func TestAFrequentFlakesFoldedRowAndPageWaitForTomorrow(t *testing.T) {
	id := idOf("Cart::adds")
	scripts := []script{{id: "Cart::adds", fails: failsIn(70, 90, 97, 101)}}
	for i := range maxEagerPages {
		scripts = append(scripts, script{id: fmt.Sprintf("Worse%d::worse", i), fails: failsIn(i, 21+i, 42+i, 63+i, 84+i/2, 2+i)})
	}
	morning, evening, tomorrow := pagesOf(play(101, scripts...)), pagesOf(play(102, scripts...)), pagesOf(play(103, scripts...))
	stampOf := func(h *History) string { return byPath(h)[pathOf(id)].Stamp }
	if stampOf(evening) != stampOf(morning) || stampOf(tomorrow) == stampOf(morning) {
		t.Error("the page is not redrawn on the day after its failure")
	}
	wantAll(t, drawn(evening, "README.md"), "`Cart`</sub> | 3 | 3 | [18\u00a0Feb")
	wantAll(t, drawn(tomorrow, "README.md"), "`Cart`</sub> | 4 | 4 | [20\u00a0Feb")
}
