package record

import (
	"cmp"
	"maps"
	"strings"
	"unicode"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/history"
	"github.com/flakeodds/flakeodds/internal/reports"
)

// Overlay returns the labels of top, and those of bottom where top has none.
func Overlay(top, bottom analyzer.Labels) analyzer.Labels {
	if top.Commit != "" && top.Commit != bottom.Commit {
		// What is known of one commit says nothing of another.
		bottom.CommitTime, bottom.Parent = top.CommitTime, ""
	}
	if top.Base != "" && top.Base != bottom.Base {
		bottom.BaseTime = top.BaseTime
	}
	if top.Branch != "" && top.Branch != bottom.Branch {
		bottom.OnDefault = false
	}
	conditions := analyzer.Conditions{}
	maps.Copy(conditions, bottom.Conditions)
	maps.Copy(conditions, top.Conditions)
	return analyzer.Labels{
		Time: cmp.Or(top.Time, bottom.Time), Commit: cmp.Or(top.Commit, bottom.Commit), CommitTime: cmp.Or(top.CommitTime, bottom.CommitTime),
		Parent: cmp.Or(top.Parent, bottom.Parent), Branch: cmp.Or(top.Branch, bottom.Branch), OnDefault: top.OnDefault || bottom.OnDefault,
		PR: cmp.Or(top.PR, bottom.PR), Head: cmp.Or(top.Head, bottom.Head), Base: cmp.Or(top.Base, bottom.Base),
		BaseTime: cmp.Or(top.BaseTime, bottom.BaseTime), BaseBranch: cmp.Or(top.BaseBranch, bottom.BaseBranch), Fork: top.Fork || bottom.Fork,
		Workflow: cmp.Or(top.Workflow, bottom.Workflow), Run: cmp.Or(top.Run, bottom.Run), Attempt: cmp.Or(top.Attempt, bottom.Attempt),
		Folder: cmp.Or(top.Folder, bottom.Folder), Conditions: conditions, Pair: cmp.Or(top.Pair, bottom.Pair), Side: cmp.Or(top.Side, bottom.Side),
	}
}

// Entry labels a batch for the history. Captured conditions win over given
// ones. Where nothing is captured, the folder's name, less its digits, keeps
// junit-linux-2 with junit-linux-1 and apart from junit-windows-1.
func Entry(b reports.Batch, labels analyzer.Labels) history.Entry {
	labels = Overlay(analyzer.Labels{Folder: b.Folder, Conditions: b.Captured}, labels)
	folder := strings.Map(func(r rune) rune {
		if unicode.IsDigit(r) {
			return -1
		}
		return r
	}, b.Folder)
	if _, given := labels.Conditions["folder"]; len(b.Captured) == 0 && folder != "" && !given {
		labels.Conditions["folder"] = folder
	}
	maps.DeleteFunc(labels.Conditions, func(_, value string) bool { return value == "" })
	return history.Entry{Labels: labels, Sources: b.Sources}
}
