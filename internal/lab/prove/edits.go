package prove

import (
	"slices"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/ingest/edits"
	"github.com/flakeodds/flakeodds/internal/lab/worktree"
	"github.com/flakeodds/flakeodds/internal/output/words"
)

// A diff is how the work tree differs from the base. It finds the edits to each test once.
type diff struct {
	changes []worktree.Change
	// files holds the same changes, as patches.
	files  []edits.File
	byTest map[analyzer.Test][]analyzer.Edit
	// isRemoved says of each test that has been looked up whether the change takes its declaration away.
	isRemoved map[analyzer.Test]bool
}

func newDiff(changes []worktree.Change) diff {
	d := diff{changes: changes, byTest: map[analyzer.Test][]analyzer.Edit{}, isRemoved: map[analyzer.Test]bool{}}
	for _, c := range changes {
		d.files = append(d.files, edits.File{Path: c.Path, OldPath: c.OldPath, Patch: edits.Patch(c.Before, c.After), Content: c.After})
	}
	return d
}

// without returns the diff of all but some files.
func (d diff) without(paths []string) diff {
	return newDiff(slices.DeleteFunc(slices.Clone(d.changes), func(c worktree.Change) bool { return slices.Contains(paths, c.Path) }))
}

// editsTo returns what the change does to some tests. A test with no name stands for all.
func (d diff) editsTo(tests []analyzer.Test) []analyzer.Edit {
	var all []analyzer.Edit
	for _, test := range tests {
		found, known := d.byTest[test]
		if !known {
			found, _ = edits.Find(&test, d.files) // A patch of that package's own making can always be read.
			d.byTest[test] = found
		}
		for _, edit := range found {
			if !slices.Contains(all, edit) {
				all = append(all, edit)
			}
		}
	}
	return all
}

func (d diff) removes(test analyzer.Test) bool {
	if _, known := d.isRemoved[test]; !known {
		d.isRemoved[test] = edits.Removes(test, d.files)
	}
	return d.isRemoved[test]
}

// removalObjections throws out the head's passes if the change removes a test in question.
// An exit code cannot show that, and neither can the result of a namesake or of an empty test.
func (p *proof) removalObjections() []objection {
	if p.coverage.passesOf[head] == 0 {
		return nil
	}
	for _, test := range p.testsInQuestion() {
		if p.diff.removes(test) {
			return []objection{{trial: p.coverage.lastPass, why: whyRemoved(test), isAbsence: true}}
		}
	}
	return nil
}

func whyRemoved(test analyzer.Test) string {
	return "the change deletes, renames or empties " + words.Code(test.String()) + "; keep that test until the fix is proven"
}

// testsInQuestion returns the tests of which the proof is, as far as the trials have shown them.
func (p *proof) testsInQuestion() []analyzer.Test {
	var tests []analyzer.Test
	suspects, _ := p.coverage.suspects()
	for _, suspect := range suspects {
		tests = append(tests, suspect.test)
	}

	switch {
	case p.Command.Test != "":
		tests = append(tests, p.series.Subject())
	case len(p.coverage.tests) == 0:
		tests = append(tests, analyzer.Test{}) // The command may run any test.
	case len(p.coverage.tests) == 1:
		for _, only := range p.coverage.tests {
			tests = append(tests, only.test)
		}
	}
	return tests
}
