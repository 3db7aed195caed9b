package record

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/history"
	"github.com/flakeodds/flakeodds/internal/ingest/reports"
	"github.com/flakeodds/flakeodds/internal/output/words"
)

// folderCondition keeps apart the batches of folders that nothing else tells apart.
const folderCondition = "folder"

// These bound the labels whose text a fork chooses.
const (
	maxForkConditions = 16
	maxForkLabelBytes = 100
)

// These bound a provocation, whoever wrote it.
const (
	maxProvokedPlaces   = 8
	maxProvocationBytes = 200
)

// Overlay returns the labels of top, and those of bottom where top has none.
func Overlay(top, bottom analyzer.Labels) analyzer.Labels {
	// What bottom knows of one commit or branch says nothing of another.
	if top.Commit != "" && top.Commit != bottom.Commit {
		bottom.CommitTime = top.CommitTime
		bottom.Parent = ""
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
		Time:        cmp.Or(top.Time, bottom.Time),
		Commit:      cmp.Or(top.Commit, bottom.Commit),
		CommitTime:  cmp.Or(top.CommitTime, bottom.CommitTime),
		Parent:      cmp.Or(top.Parent, bottom.Parent),
		Branch:      cmp.Or(top.Branch, bottom.Branch),
		OnDefault:   top.OnDefault || bottom.OnDefault,
		PR:          cmp.Or(top.PR, bottom.PR),
		Head:        cmp.Or(top.Head, bottom.Head),
		Base:        cmp.Or(top.Base, bottom.Base),
		BaseTime:    cmp.Or(top.BaseTime, bottom.BaseTime),
		BaseBranch:  cmp.Or(top.BaseBranch, bottom.BaseBranch),
		Fork:        top.Fork || bottom.Fork,
		Workflow:    cmp.Or(top.Workflow, bottom.Workflow),
		Run:         cmp.Or(top.Run, bottom.Run),
		Attempt:     cmp.Or(top.Attempt, bottom.Attempt),
		Folder:      cmp.Or(top.Folder, bottom.Folder),
		Conditions:  conditions,
		Collector:   cmp.Or(top.Collector, bottom.Collector),
		Gated:       top.Gated || bottom.Gated,
		ExcuseKnown: top.ExcuseKnown || bottom.ExcuseKnown,
		Pair:        cmp.Or(top.Pair, bottom.Pair),
		Side:        cmp.Or(top.Side, bottom.Side),
		Provoked:    top.Provoked || bottom.Provoked,
		Provocation: cmp.Or(top.Provocation, bottom.Provocation),
	}
}

// Entry labels a batch for the history. Captured conditions win over given ones.
// Where nothing is captured, the folder's name without its digits is a condition.
// That keeps junit-linux-2 with junit-linux-1, and apart from junit-windows-1.
func Entry(batch reports.Batch, labels analyzer.Labels) history.Entry {
	labels = Overlay(analyzer.Labels{Folder: batch.Folder, Conditions: batch.Captured}, labels)
	_, given := labels.Conditions[folderCondition]
	if !given && len(batch.Captured) == 0 && !batch.Saved {
		labels.Conditions[folderCondition] = withoutDigits(batch.Folder)
	}
	maps.DeleteFunc(labels.Conditions, func(_, value string) bool { return value == "" })

	if labels.Provocation != nil {
		labels.Provoked = true
		labels.Provocation = clipProvocation(*labels.Provocation)
	}
	if labels.Fork {
		labels = clipForFork(labels)
	}
	return history.Entry{Labels: labels, Sources: batch.Sources}
}

// JobEntries labels the batches that a job of a GitHub run read from its own workspace.
func JobEntries(batches []reports.Batch, labels analyzer.Labels, job string) []history.Entry {
	jobLabels := analyzer.Labels{Conditions: analyzer.Conditions{"job": job}}
	entries := make([]history.Entry, len(batches))
	for i, batch := range batches {
		entries[i] = Entry(batch, Overlay(labels, Overlay(howItRan(batch), jobLabels)))
	}
	return entries
}

// ArtifactEntries labels the batches of a run's artifacts as the run's own jobs
// would have. Those jobs saw no artifact's name, so the name is a condition only
// where nothing else tells the batches apart.
func ArtifactEntries(batches []reports.Batch, labels analyzer.Labels) []history.Entry {
	namesDiffer := slices.ContainsFunc(batches, func(batch reports.Batch) bool {
		return withoutDigits(batch.Folder) != withoutDigits(batches[0].Folder)
	})

	entries := make([]history.Entry, len(batches))
	for i, batch := range batches {
		own := Overlay(labels, howItRan(batch))
		needsName := namesDiffer && len(batch.Labels.Conditions) == 0
		if _, given := own.Conditions[folderCondition]; !given && !needsName {
			// An empty value stops Entry from adding the name, and is then dropped.
			own.Conditions[folderCondition] = ""
		}
		entries[i] = Entry(batch, own)
	}
	return entries
}

// howItRan returns the labels of a batch's folder that are believed on GitHub.
// A folder may say how its tests were run, but only GitHub says what they tested.
func howItRan(batch reports.Batch) analyzer.Labels {
	own := batch.Labels
	return analyzer.Labels{
		Conditions:  own.Conditions,
		Pair:        own.Pair,
		Side:        own.Side,
		Provoked:    own.Provoked,
		Provocation: own.Provocation,
	}
}

func withoutDigits(folder string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsDigit(r) {
			return -1
		}
		return r
	}, folder)
}

// clipForFork cuts down the labels whose text a fork chooses.
func clipForFork(labels analyzer.Labels) analyzer.Labels {
	clip := func(text string) string { return words.Clip(text, maxForkLabelBytes) }

	keys := slices.Sorted(maps.Keys(labels.Conditions))
	kept := analyzer.Conditions{}
	for _, key := range keys[:min(len(keys), maxForkConditions)] {
		kept[clip(key)] = clip(labels.Conditions[key])
	}
	labels.Conditions = kept
	labels.Folder = clip(labels.Folder)
	labels.Pair = clip(labels.Pair)
	labels.Workflow = clip(labels.Workflow)
	return labels
}

// clipProvocation returns a copy that is small enough to store with each of a proof's batches.
func clipProvocation(p analyzer.Provocation) *analyzer.Provocation {
	places := p.Where[:min(len(p.Where), maxProvokedPlaces)]
	p.Where = nil
	for _, place := range places {
		p.Where = append(p.Where, words.Clip(place, maxProvocationBytes))
	}
	p.Cause = words.Clip(p.Cause, maxProvocationBytes)
	p.Reservation = words.Clip(p.Reservation, maxProvocationBytes)
	return &p
}
