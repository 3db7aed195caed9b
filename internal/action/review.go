package action

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/action/decide"
	"github.com/flakeodds/flakeodds/internal/github/api"
	"github.com/flakeodds/flakeodds/internal/ingest/locate"
)

// maxReviewComments is low because each new one notifies the reviewers.
const maxReviewComments = 10

// keepReviewComments keeps each verdict as one review comment on the test's file.
// It starts one only for the newest commit, and only if the diff touches that file.
func (p publisher) keepReviewComments(ctx context.Context, d draft) error {
	var patches map[string]string
	if d.Kind == decide.CurrentPost {
		var err error
		patches, err = p.api.Patches(ctx, d.PR)
		if err != nil {
			return err
		}
	}

	verdicts, _ := d.Brief()
	for _, verdict := range verdicts[:min(len(verdicts), maxReviewComments)] {
		spot := spotInDiff(verdict.Test, latestFailure(p.facts.Report, verdict.Test.TestID), patches)
		spot.Commit = d.Commit
		body := commentBody{
			marker:   p.marker(fmt.Sprintf("review:%.6x", sha256.Sum256([]byte(verdict.Test.String())))),
			progress: d.Progress,
			text:     d.shown.VerdictContext.Verdicts([]analyzer.Verdict{verdict}).Markdown(),
		}
		outdated := func(existing string) bool {
			old := parseCommentBody(existing)
			return old.text != body.text && d.ForReviewComment(verdict, old.progress) == decide.Replace
		}
		if _, err := p.api.ReviewThread(d.PR, body.marker, spot).Keep(ctx, body.String(), spot.Line > 0, outdated); err != nil {
			return err
		}
	}
	return nil
}

// latestFailure returns the text of a test's latest failure, which often names its file, or "".
func latestFailure(report analyzer.Report, test analyzer.TestID) string {
	for i := range report.Tests {
		summary := &report.Tests[i]
		if summary.Test.TestID == test && summary.Course != nil && summary.Course.Latest != nil {
			return summary.Course.Latest.Message + "\n" + summary.Course.Latest.Stack
		}
	}
	return ""
}

// spotInDiff returns the line of the diff that is nearest to a test. Its line is 0 if the diff does not touch the test's file.
func spotInDiff(test *analyzer.Test, failure string, patches map[string]string) api.Spot {
	files := slices.Sorted(maps.Keys(patches))
	// A Go subtest is written inside its parent.
	function, _, _ := strings.Cut(test.Name, "/")

	file, number := locate.Find(test, failure, files)
	if file == "" {
		// The report names no file, but a diff's context often shows the test's declaration.
		at := slices.IndexFunc(files, func(name string) bool { return strings.Contains(patches[name], " "+function+"(") })
		if at < 0 {
			return api.Spot{}
		}
		file = files[at]
	}
	return api.Spot{Path: file, Line: locate.InPatch(patches[file], function, number)}
}
