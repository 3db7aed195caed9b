package pages

import (
	"encoding/xml"
	"fmt"
	"strings"
	"testing"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/output/view"
)

func htmlOf(t *testing.T, h *History) string {
	t.Helper()
	var page strings.Builder
	if err := h.HTML(&page); err != nil {
		t.Fatal(err)
	}
	return page.String()
}

func TestHTMLSaysWhyRunsAreNotLinked(t *testing.T) {
	const note = "Runs are not linked"
	ledger := play(20, script{id: "Cart::adds", fails: failsIn(3, 9, 15)})
	wantAll(t, htmlOf(t, New(analyzer.New(ledger, analyzer.Options{}), view.Site{Name: "<shop>"})), note, "Flaky tests · &lt;shop&gt;")
	if linked := htmlOf(t, pagesOf(ledger)); strings.Contains(linked, note) || !strings.Contains(linked, shop.URL+"/actions/runs/15/") {
		t.Error("with a repository on GitHub, the report has the note or lacks the link")
	}
}

func TestHTMLSaysWhenSteadyTestsAreLeftOut(t *testing.T) {
	var scripts []script
	for i := range maxUnlisted + 3 {
		scripts = append(scripts, script{id: fmt.Sprint("Cart::adds", i)})
	}
	wantAll(t, htmlOf(t, pagesOf(play(1, scripts...))), "20,003 tests", "3 steady ones did not fit")
}

func TestACellIsNeverABlock(t *testing.T) {
	for cell, want := range map[string]string{">99.9%": "&gt;99.9%", "# 1": "# 1", "`<b>`": "<code>&lt;b&gt;</code>", "": ""} {
		if got := string(inlineHTML(cell)); got != want {
			t.Errorf("%q became %q", cell, got)
		}
	}
}

func TestTheChartHasOneDistinctBarForEachProblem(t *testing.T) {
	long := "Cart::" + strings.Repeat("when the cart is full ", 5)
	h := pagesOf(play(60,
		script{id: "Ledger::opens", fails: failsIn(10, 30, 50)},
		script{id: "Ledger::closes", fails: failsIn(10, 30, 50)},
		script{id: "org.acme.Disk::reads<&>", fails: failsIn(11, 31, 51)},
		script{id: "org.acme.Net::reads<&>", fails: failsIn(12, 32, 52)},
		script{id: long + "it refuses a coupon", fails: failsIn(13, 33, 53)},
		script{id: long + "it offers delivery", fails: failsIn(14, 34, 54)},
	))
	var chart struct {
		Texts []string   `xml:"text"`
		Dots  []struct{} `xml:"circle"`
	}
	if err := xml.Unmarshal([]byte(h.worstTestsChart().draw()), &chart); err != nil {
		t.Fatal(err)
	}
	if len(chart.Dots) != 5 {
		t.Errorf("there are %d bars", len(chart.Dots))
	}
	wantAll(t, strings.Join(chart.Texts, "\n"), "2 tests of Ledger", "Disk::reads<&>", "Net::reads<&>", "refuses", "offers")
}
