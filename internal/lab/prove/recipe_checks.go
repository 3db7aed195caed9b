package prove

import (
	"regexp"
	"slices"
	"strings"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/ingest/edits"
	"github.com/flakeodds/flakeodds/internal/lab/recipe"
	"github.com/flakeodds/flakeodds/internal/lab/worktree"
	"github.com/flakeodds/flakeodds/internal/output/words"
)

// This file reads from the diff what no search can show: that the check which failed is gone, or can no longer meet the cause.

var (
	// noCode matches a line that does nothing when a test runs.
	noCode = regexp.MustCompile(`^(?:$|//|#|/?\*|import\b|from \S+ import\b|"[\w/]+"$|[})\];]+$|pass$|_ = )`)
	// trivialCheck matches a check that cannot fail.
	trivialCheck = regexp.MustCompile(`(?i)^if \(?false\b|&& false\b|(?:\bor|\|\|) true\b|^(?:assert|expect|ok|require|self\.assert)[\w.]*[ (](?:t, )?(?:true|1)(?:[,)]|$)`)
	// waitsOrSorts matches code that may take the place of a check as a lasting fix, by waiting for an event or by allowing any order.
	waitsOrSorts = regexp.MustCompile(`(?i)<-|wait|join|until|eventually|poll|\.result\(|` +
		`sort|set\(|elementsMatch|count(?:er|Equal)|members|contain|includes`)
	// timeLimit matches what ends a wait that takes too long.
	timeLimit = regexp.MustCompile(`(?i)time\.After|time.?out|timed out|deadline`)
	// pin matches code that fixes a seed or a time zone.
	pin = regexp.MustCompile(`(?i)\bseed(?:random)?\(\s*\d|PYTHONHASHSEED|\btime\.Local\s*=[^=]|\bTZ\b|Math\.random\s*=[^=]`)
)

// codeIn returns the lines of some spans that do something, with their indentation.
func codeIn(text string, spans ...recipe.Span) []string {
	lines := strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n")
	var code []string
	for _, span := range spans {
		for number := max(1, span.First); number <= min(span.Last, len(lines)); number++ {
			if !noCode.MatchString(strings.TrimSpace(lines[number-1])) {
				code = append(code, lines[number-1])
			}
		}
	}
	return code
}

// codeOf returns the lines of code that a change takes out of a file, and those that it puts in.
func codeOf(c worktree.Change) (removed, added []string) {
	removed = codeIn(c.Before, recipe.ChangedSpans(c.Path, c.After, c.Before)...)
	added = codeIn(c.After, recipe.ChangedSpans(c.Path, c.Before, c.After)...)
	return removed, added
}

// codeChanges returns the changes to source files. A recipe or a note in the work tree is none.
func (d diff) codeChanges() []worktree.Change {
	return slices.DeleteFunc(slices.Clone(d.changes), func(c worktree.Change) bool {
		return !edits.IsSource(c.Path) && (c.Before == "" || strings.HasSuffix(c.Path, ".md"))
	})
}

// A checkChange is what a change does to the check at which the base fails.
type checkChange struct {
	// old holds the check's lines on the base, and now those that take their place.
	old, now []string
	// isAll says that the change has no other code.
	isAll bool
}

// changeToCheck returns how the check at a failure's line is rewritten. It reports false if that is left as it was.
func (d diff) changeToCheck(f recipe.Failure) (checkChange, bool) {
	at := slices.IndexFunc(d.changes, func(c worktree.Change) bool { return c.Path == f.File || c.OldPath == f.File })
	if at < 0 || f.Line == 0 {
		return checkChange{}, false
	}
	c := d.changes[at]
	lines := []int{f.Line}
	// In Go the condition stands on the line above the one that fails the test.
	if strings.HasPrefix(recipe.SourceAt(c.Before, f.Line-1), "if ") {
		lines = append(lines, f.Line-1)
	}

	// Both lists hold the same runs of lines, in the same order.
	oldSpans := recipe.ChangedSpans(f.File, c.After, c.Before)
	for _, line := range lines {
		moved := recipe.Failure{File: f.File, Line: line}.Moved(func(string) (string, string, string) { return c.Before, c.Path, c.After })
		if moved.Line > 0 {
			continue
		}
		own := slices.DeleteFunc(slices.Clone(oldSpans), func(span recipe.Span) bool { return !span.Has(f.File, line) })
		change := checkChange{old: codeIn(c.Before, own...), now: codeIn(c.After, moved.Rewritten)}
		change.isAll = d.linesOfCode() <= len(change.old)+len(change.now)
		return change, true
	}
	return checkChange{}, false
}

// linesOfCode counts those that the change adds and removes.
func (d diff) linesOfCode() int {
	count := 0
	for _, c := range d.codeChanges() {
		removed, added := codeOf(c)
		count += len(removed) + len(added)
	}
	return count
}

// whyCheckIsGone returns why the head cannot fail as the base does, whatever is done to it, or "". Found are the edits to the test.
func (d diff) whyCheckIsGone(f recipe.Failure, cause recipe.Cause, found []analyzer.Edit) string {
	check := "the check at which the base fails, " + words.Code(f.Source)
	removals := slices.DeleteFunc(slices.Clone(found), func(e analyzer.Edit) bool { return e.Kind != analyzer.EditRemovesAssertion })
	change, isChanged := d.changeToCheck(f)
	if !isChanged {
		if slices.ContainsFunc(removals, func(e analyzer.Edit) bool { return strings.TrimSpace(e.Text) == f.Source }) {
			return "the change lets the test get around " + check
		}
		return ""
	}

	// The lasting fix for a seed or a time zone often lies in the check alone.
	isOfValues := cause == recipe.CauseSeed || cause == recipe.CauseEnvironment
	switch {
	case slices.ContainsFunc(change.now, func(line string) bool { return trivialCheck.MatchString(strings.TrimSpace(line)) }):
		return "the change keeps " + check + ", from ever failing"
	case change.mayBeFix():
		return ""
	case len(removals) > 0 && hasCheck(change.old) && !hasCheck(change.now) && !d.addsCheck(f.File):
		return "the change removes " + check
	case change.isAll && !isOfValues && change.rewritesOnlyCheck():
		return "the change does nothing but rewrite " + check
	default:
		return ""
	}
}

func hasCheck(lines []string) bool { return slices.ContainsFunc(lines, edits.HasAssertion) }

// mayBeFix reports whether the new code waits or sorts where the old did not, or goes on waiting where the old gave up.
func (c checkChange) mayBeFix() bool {
	count := func(pattern *regexp.Regexp, lines []string) int {
		return len(pattern.FindAllString(strings.Join(lines, "\n"), -1))
	}
	dropsLimit := count(timeLimit, c.old) > 0 && count(timeLimit, c.now) == 0
	return count(waitsOrSorts, c.now) > count(waitsOrSorts, c.old) || dropsLimit && count(waitsOrSorts, c.now) > 0
}

// addedPin returns a line that the change adds and that fixes a seed or a time zone, or "".
func (d diff) addedPin() string {
	for _, c := range d.codeChanges() {
		_, added := codeOf(c)
		if at := slices.IndexFunc(added, pin.MatchString); at >= 0 {
			return strings.TrimSpace(added[at])
		}
	}
	return ""
}

// rewritesOnlyCheck reports whether every line of the old and the new code is a part of a check.
func (c checkChange) rewritesOnlyCheck() bool {
	return !slices.ContainsFunc(slices.Concat(c.old, c.now), func(line string) bool {
		return !edits.HasAssertion(line) && !strings.HasPrefix(strings.TrimSpace(line), "if ")
	})
}

// addsCheck reports whether the change adds or rewrites a check in a file of the base, as it does if it rewrites the whole test.
func (d diff) addsCheck(file string) bool {
	return slices.ContainsFunc(d.changes, func(c worktree.Change) bool {
		_, added := codeOf(c)
		return (c.Path == file || c.OldPath == file) && slices.ContainsFunc(added, edits.HasAssertion)
	})
}
