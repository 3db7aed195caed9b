package reports

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/ingest/junit"
	"github.com/flakeodds/flakeodds/internal/output/words"
	"github.com/flakeodds/flakeodds/internal/runner"
)

// A batcher gathers files, which arrive sorted, into batches.
type batcher struct {
	Options
	each  func(Batch)
	notes *Notes

	reports   int                        // reports counts the files that could be read.
	foreign   []Note                     // foreign lists the files that are no reports.
	ambiguous map[analyzer.TestID]string // ambiguous gives the first file in which each such name is.

	copies       *copyFinder
	secondCopies secondCopies
	exactCopies  exactCopies

	folder []parsedFile // folder holds the reports so far of the folder that is being read.
	// mayBeBuild holds the fixed parts of patterns whose folders may be the modules of one build.
	mayBeBuild map[string]bool
	build      build
}

func newBatcher(files []foundFile, o Options, notes *Notes, each func(Batch)) *batcher {
	return &batcher{
		Options:      o,
		each:         each,
		notes:        notes,
		ambiguous:    map[analyzer.TestID]string{},
		copies:       newCopyFinder(files, o),
		secondCopies: findSecondCopies(files),
		mayBeBuild:   possibleBuilds(files),
	}
}

func (b *batcher) add(f parsedFile) {
	if len(b.folder) > 0 && b.folder[0].batchKey != f.batchKey {
		b.endFolder()
	}

	switch {
	case f.saved != nil:
		b.reports++
		for _, batch := range f.saved {
			b.each(batch)
		}
	case f.err == nil:
		b.reports++
		b.folder = append(b.folder, f)
		b.noteOddities(f)
	default:
		b.noteUnread(f)
	}
}

// noteOddities passes on what the reader found odd in a report that it could read.
func (b *batcher) noteOddities(f parsedFile) {
	for _, warning := range f.Warnings {
		b.notes.warn(f.path(), warning)
	}
	if f.MayLackFailures {
		b.notes.incomplete++
	}
}

func (b *batcher) noteAmbiguousNames(f parsedFile) {
	for i := range f.Results {
		if r := &f.Results[i]; r.Ambiguous && b.ambiguous[r.Test.TestID] == "" {
			b.ambiguous[r.Test.TestID] = f.path()
		}
	}
}

// noteUnread tells a damaged report from a file that was never meant to be one.
func (b *batcher) noteUnread(f parsedFile) {
	isOurOwn := path.Base(f.name) == LabelsFile || path.Base(f.name) == LogFile
	isOtherXML := errors.Is(f.err, junit.ErrForeign)
	if isOurOwn || isOtherXML && b.Mixed {
		return
	}

	meantAsReport := f.named || strings.EqualFold(path.Ext(f.name), ".xml")
	if isOtherXML || errors.Is(f.err, junit.ErrNotXML) && !meantAsReport {
		b.foreign = append(b.foreign, Note{f.path(), f.err.Error()})
	} else {
		b.notes.problem(f.path(), f.err.Error())
	}
}

// endFolder makes the folder a batch, or holds it back while it may be one module of a build.
func (b *batcher) endFolder() {
	files := b.folder
	b.folder = nil
	if len(files) == 0 {
		return
	}
	b.secondCopies.dropFrom(files)
	b.copies.dropFrom(files)
	b.exactCopies.dropFrom(files, b.sideOf(files[0]), b.Seen)
	if !slices.ContainsFunc(files, func(f parsedFile) bool { return len(f.Results) > 0 || !f.repeatsOthers }) {
		return
	}

	fixed := files[0].fixed
	if len(b.build.modules) > 0 && b.build.modules[0][0].fixed != fixed {
		b.endBuild()
	}

	if b.mayBeBuild[fixed] && !b.hasOwnLabels(files[0]) && b.build.tryAdd(files) {
		return
	}

	// The folders are not one build after all, so each is a batch.
	b.mayBeBuild[fixed] = false
	for _, folder := range append(b.build.modules, files) {
		b.emit(folder, folder[0].folder)
	}
	b.build = build{}
}

func (b *batcher) hasOwnLabels(f parsedFile) bool {
	return f.folder != "" && exists(resolve(b.Dir, path.Join(f.fixed, f.folder, LabelsFile)))
}

// sideOf returns the side of a paired run that a report's folder holds, or "" if it holds none.
func (b *batcher) sideOf(f parsedFile) analyzer.Side {
	// Labels that cannot be read are told of when the batch is emitted.
	labels, _ := readLabels(resolve(b.Dir, path.Join(f.fixed, f.folder, LabelsFile)))
	return labels.Side
}

func (b *batcher) endBuild() {
	if len(b.build.modules) > 0 {
		b.emit(slices.Concat(b.build.modules...), "")
	}
	b.build = build{}
}

// emit hands the caller one batch, unless it has no tests.
func (b *batcher) emit(files []parsedFile, folder string) {
	labelsPath := path.Join(files[0].fixed, folder, LabelsFile)
	labels, err := readLabels(resolve(b.Dir, labelsPath))
	if err != nil {
		b.notes.problem(labelsPath, err.Error())
		return
	}

	separateUnlikeReports(files, b.TrustNames)
	rightlyEmpty := map[string]bool{}
	for _, f := range files {
		b.noteAmbiguousNames(f)
		if f.repeatsOthers || f.retried {
			rightlyEmpty[f.path()] = true
			rightlyEmpty[path.Dir(f.path())] = true
		}
	}

	batch := Batch{Folder: folder, Captured: files[0].conditions, Labels: labels, Dir: path.Dir(labelsPath)}
	for _, s := range sources(files, folder) {
		if len(s.Results) > 0 {
			batch.Sources = append(batch.Sources, s)
			continue
		}
		if rightlyEmpty[s.Name] {
			continue
		}
		if !runner.MayBeEmpty(path.Base(s.Name)) {
			b.notes.incomplete++
		}
		b.notes.warn(s.Name, "it holds no tests; if it should, look at that job's filter or its log")
	}

	if len(batch.Sources) > 0 {
		b.each(batch)
	} else {
		b.notes.incomplete++
	}
}

// finish emits what was held back, and adds the notes that depend on all the files.
func (b *batcher) finish() {
	b.endFolder()
	b.endBuild()
	b.exactCopies.warn(b.notes)

	if b.reports == 0 {
		b.notes.Problems = append(b.notes.Problems, b.foreign...)
	} else {
		b.notes.Warnings = append(b.notes.Warnings, b.foreign...)
	}
	if len(b.ambiguous) > 0 {
		b.warnOfAmbiguousNames()
	}
}

func (b *batcher) warnOfAmbiguousNames() {
	const message = "%s ambiguous, such as %s: listed more than once, as retries or as different tests, " +
		"so those trials are no evidence of a fix; " +
		"make the names unique, or set `trust-names` if they are one test's retries or repeats"
	subject := words.Count(len(b.ambiguous), "name") + words.Choose(len(b.ambiguous), " is", " are")
	example := slices.MinFunc(slices.Collect(maps.Keys(b.ambiguous)), analyzer.TestID.Compare)
	b.notes.warn(b.ambiguous[example], fmt.Sprintf(message, subject, words.Code(example.String())))
}
