package render

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"time"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/words"
)

// Pages are the files that people read on the history branch.
type Pages struct {
	report analyzer.Report
	site   Site
	listed []analyzer.Summary
}

// NewPages prepares the pages of an analysis.
func NewPages(a *analyzer.Analysis, site Site) Pages {
	r := a.Report()
	listed := slices.DeleteFunc(slices.Clone(r.Tests[:noteworthy(r.Tests, false)]), func(s analyzer.Summary) bool { return s.Kind == analyzer.KindParent })
	return Pages{r, site, listed}
}

// Stamp changes with the day and with any test's status. Every clone downloads
// each redrawing, so the numbers are part of it only while the list is short.
func (p Pages) Stamp() string {
	lines := []string{p.report.Options.Now.Format(time.DateOnly)}
	for _, s := range p.listed {
		lines = append(lines, fmt.Sprintf("%q %s", s.Test, s.Status))
	}
	slices.Sort(lines)
	if len(p.listed) <= fewTests {
		lines = append(lines, fmt.Sprint(p.report.Totals))
	}
	sum := sha256.Sum256(fmt.Append(nil, lines))
	return hex.EncodeToString(sum[:8]) + "\n"
}

// Draw returns the files by path.
func (p Pages) Draw() map[string][]byte {
	const mostRows = 500 // GitHub cuts a README at 500 KiB
	r := p.report
	var d Document
	d.add(heading{1, "", "Flaky tests"})
	d.add(paragraph{lead: statusCounts(r) + ".", body: fmt.Sprintf("On %s in the %s up to %s.",
		words.Code(r.Options.DefaultBranch), windowOf(r.Options), r.Options.Now.Format("2 January 2006, 15:04 UTC"))})
	if r.StandIn {
		d.say("No run on that branch is on record yet, so other branches stand in for it.")
	}
	if len(p.listed) > 0 {
		d.add(summaryTable(p.listed[:min(len(p.listed), mostRows)], r.Options.Confidence, nil))
		if more := len(p.listed) - mostRows; more > 0 {
			d.say(fmt.Sprintf("`flakeodds report` lists the other %s.", words.Number(more)))
		}
		d.say(intervalMeaning, "A suspect test has failed, but has not yet been seen to pass and fail on the same code.")
	}
	d.say(totals(r.Totals, r.Batches), massFailures(r))
	d.add(paragraph{small: true, body: "flakeodds writes this branch, and keeps its data under `v1/`. Do not merge or edit it."})
	return map[string][]byte{"README.md": []byte(d.Markdown())}
}
