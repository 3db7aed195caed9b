package prove

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/ingest/edits"
	"github.com/flakeodds/flakeodds/internal/lab/target"
	"github.com/flakeodds/flakeodds/internal/lab/trials"
	"github.com/flakeodds/flakeodds/internal/output/words"
)

// causeRegressionTest is what a verdict names as the cause, if the base fails a test that comes with the fix.
const causeRegressionTest = "regression-test"

// maxFilesNamed is how many copied files a sentence names.
const maxFilesNamed = 8

// A newTest is one that only the work tree has. It is copied onto the base.
type newTest struct {
	// copied lists the files that were copied, with the test's own first. Text is what they hold.
	copied []string
	text   string
	// added lists the files that the change adds, and that were not copied.
	added []string
	// diff is the whole change, with those files.
	diff diff
	// reservation is what keeps the head's passes from proving a fix, or "".
	reservation string
}

// isNew reports whether the work tree's files declare a test, and the base's do not.
func (p *proof) isNew(ctx context.Context, query target.Query) bool {
	inHead, err := p.sides.of[head].Locate(ctx, query)
	if err != nil || !inHead.AreSure() {
		return false
	}
	inBase, err := p.sides.of[base].Locate(ctx, query)
	if err != nil || !inBase.AreSure() {
		return true
	}

	// Go's subtests are not listed, so only the text shows that the change adds one.
	file := inHead.Files()[0]
	_, subtest, _ := strings.Cut(query.Text[max(0, strings.LastIndex(query.Text, "Test")):], "/")
	if path.Ext(file) != ".go" || subtest == "" {
		return false
	}
	title := `"` + path.Base(subtest) + `"`
	has := func(side int) bool {
		return strings.Contains(strings.ReplaceAll(p.sides.of[side].Read(file), " ", "_"), title)
	}
	return has(head) && !has(base)
}

// changedFilesOf returns the changed files that may declare a test in the work tree.
func (p *proof) changedFilesOf(ctx context.Context, query target.Query) testFiles {
	files := testFiles{changed: p.changedPaths, before: p.sides.of[base].Read, after: p.sides.of[head].Read}
	candidates, err := p.sides.of[head].Locate(ctx, query)
	if err != nil {
		return files
	}
	files.project = candidates.Dirs()[0]
	files.own = slices.DeleteFunc(candidates.Files(), func(file string) bool { return !slices.Contains(p.changedPaths, file) })
	return files
}

// copyNewTest puts the work tree's test onto the base, with what it needs, but without the code under test.
// It does nothing if the change leaves the test's file alone.
func (p *proof) copyNewTest(ctx context.Context, query target.Query) error {
	files := p.changedFilesOf(ctx, query)
	if len(files.own) == 0 {
		return nil
	}
	name := words.Code(query.Text)
	for _, file := range files.own {
		if !files.isTestOnly(file) && files.before(file) != "" {
			return fmt.Errorf("only the work tree has %s, and %s also holds code under test, so it cannot be copied onto the base; "+
				"commit the test without the fix, and give that commit as --base", name, words.Code(file))
		}
	}

	test := analyzer.Test{TestID: trials.ParseID(query.Text, "")}
	if query.Known != nil {
		test = *query.Known
	}
	test.File = files.own[0]
	if former := edits.FormerName(test, p.diff.files); former != "" {
		return fmt.Errorf("%s is no new test, but the base's %s renamed or moved; keep its name and its file until the fix is proven",
			name, words.Code(former))
	}

	copied := files.needed()
	if !slices.ContainsFunc(p.changedPaths, func(file string) bool { return !slices.Contains(copied, file) }) {
		return fmt.Errorf("the change holds nothing but %s and its files, so with those the base is the same code; "+
			"make the fix in the code under test, or check --base", name)
	}
	if err := p.sides.repository.CopyInto(p.sides.baseFiles, copied); err != nil {
		return err
	}

	p.newTest = &newTest{copied: copied, diff: p.diff}
	for _, file := range copied {
		p.newTest.text += files.after(file)
	}
	for _, file := range p.changedPaths {
		if _, err := os.Lstat(filepath.Join(p.sides.of[base].Root, file)); err != nil {
			p.newTest.added = append(p.newTest.added, file)
		}
	}
	// Both sides have the same of these files, so no marker in them can favour the head.
	p.diff = p.diff.without(copied)
	p.Tell("only the work tree has " + name + ", so the base gets " + listFiles(copied))
	return nil
}

func listFiles(files []string) string {
	var names []string
	for _, file := range files {
		names = append(names, words.Code(file))
	}
	return words.List(names, "and", maxFilesNamed)
}

// explainNotLoaded adds to an error of the base what it means for a new test. Any other proof's error stays as it is.
func (p *proof) explainNotLoaded(err error) error {
	if err == nil || p.newTest == nil || errors.Is(err, context.Canceled) {
		return err
	}
	return fmt.Errorf("the new test proves nothing, since it cannot run on the base; its file must use only names that the base has: %w", err)
}
