package recipe

import (
	"slices"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"github.com/flakeodds/flakeodds/internal/ingest/edits"
)

// A Versions gives the text of a file before a change, and its path and text after it. A text is "" where it is unknown or gone.
type Versions func(file string) (before, newPath, after string)

// A Span is some lines of a file. It is empty if Last is below First.
type Span struct {
	File        string
	First, Last int
}

// Has reports whether a line lies in the span.
func (s Span) Has(file string, line int) bool {
	return line > 0 && file == s.File && s.First <= line && line <= s.Last
}

// A LostDelay is one whose line a change has rewritten or deleted.
type LostDelay struct {
	Delay
	// Rewritten holds the lines that have taken its place.
	Rewritten Span
}

// Moved follows a recipe's lines through a change. The delays whose lines are no longer there are returned apart.
//
// If the text before the change is unknown, or is not the one in which the recipe was found, each line is looked for by its text.
func (r Recipe) Moved(versions Versions) (Recipe, []LostDelay) {
	var kept []Delay
	var lost []LostDelay
	for _, d := range r.Delays {
		span, isSame := follow(versions, d.File, d.Line, d.Source)
		if !isSame {
			lost = append(lost, LostDelay{Delay: d, Rewritten: span})
			continue
		}
		d.File = span.File
		d.Line = span.First
		kept = append(kept, d)
	}

	r.Delays = kept
	r.Failure = r.Failure.Moved(versions)
	return r, lost
}

// Moved follows a failure's line through a change.
func (f Failure) Moved(versions Versions) Failure {
	if f.Line == 0 {
		return f
	}
	span, isSame := follow(versions, f.File, f.Line, f.Source)
	f.File = span.File
	f.Line = span.First
	if !isSame {
		f.Line = 0
		f.Rewritten = span
	}
	return f
}

// SourceAt returns the text of a line, without its indentation. Lines count from 1.
func SourceAt(text string, line int) string {
	lines := trimmedLines(text)
	if line < 1 || line > len(lines) {
		return ""
	}
	return lines[line-1]
}

// trimmedLines makes a line the same whatever its indentation and its line end.
func trimmedLines(text string) []string {
	var lines []string
	for line := range strings.Lines(strings.TrimPrefix(text, "\ufeff")) {
		lines = append(lines, strings.TrimSpace(line))
	}
	return lines
}

// follow returns where a line is after a change, or else the lines that have replaced it.
func follow(versions Versions, file string, line int, source string) (span Span, isSame bool) {
	before, newPath, after := versions(file)
	oldLines := trimmedLines(before)
	newLines := trimmedLines(after)
	isKnown := line <= len(oldLines) && (source == "" || oldLines[line-1] == source)
	if !isKnown {
		whole := Span{File: newPath, First: 1, Last: len(newLines)}
		if source == "" {
			return Span{File: newPath, First: line, Last: line}, line <= len(newLines)
		}
		if found, ok := nearest(newLines, whole, source, line); ok {
			return found, true
		}
		return Span{File: newPath, First: 1}, false
	}

	span, firstOld, isSame := throughDiff(oldLines, newLines, line)
	span.File = newPath
	if isSame {
		return span, true
	}
	// The diff matches only around lines that are unique, so a common one may survive inside what it calls a replacement.
	if found, ok := nearest(newLines, span, oldLines[line-1], span.First+line-firstOld); ok {
		return found, true
	}
	return span, false
}

// nearest returns the line of a span that has some text, and lies closest to an expected line.
func nearest(lines []string, within Span, text string, expected int) (Span, bool) {
	var found []int
	for line := within.First; line <= within.Last; line++ {
		if lines[line-1] == text {
			found = append(found, line)
		}
	}
	if len(found) == 0 {
		return within, false
	}
	distance := func(line int) int { return max(line-expected, expected-line) }
	closest := slices.MinFunc(found, func(a, b int) int { return distance(a) - distance(b) })
	return Span{File: within.File, First: closest, Last: closest}, true
}

// throughDiff returns the new place of a line that is kept. For any other it returns the
// lines that replace the run of deleted lines in which it stands, and where that run starts.
func throughDiff(oldLines, newLines []string, line int) (span Span, firstOld int, isSame bool) {
	shift := 0
	for _, r := range replacements(oldLines, newLines) {
		if line < r.old.First {
			break
		}
		if line <= r.old.Last {
			return r.new, r.old.First, false
		}
		shift = r.new.Last - r.old.Last
	}
	return Span{First: line + shift, Last: line + shift}, line, true
}

// A replacement is a run of deleted lines, and the lines added in their place. Either may be empty.
type replacement struct{ old, new Span }

func replacements(oldLines, newLines []string) []replacement {
	patch := edits.Patch(strings.Join(oldLines, "\n")+"\n", strings.Join(newLines, "\n")+"\n")
	files, _, _ := gitdiff.Parse(strings.NewReader(patch)) // A patch of our own making can always be read.

	var all []replacement
	for _, file := range files {
		for _, hunk := range file.TextFragments {
			all = append(all, replacementsIn(hunk)...)
		}
	}
	// An empty file stands as one empty line in the patch.
	for i := range all {
		all[i].new.Last = min(all[i].new.Last, len(newLines))
	}
	return all
}

func replacementsIn(hunk *gitdiff.TextFragment) []replacement {
	var all []replacement
	oldLine := max(1, int(hunk.OldPosition))
	newLine := max(1, int(hunk.NewPosition))
	isOpen := false
	for _, line := range hunk.Lines {
		if line.Op != gitdiff.OpContext && !isOpen {
			all = append(all, replacement{old: Span{First: oldLine}, new: Span{First: newLine}})
		}
		isOpen = line.Op != gitdiff.OpContext
		if line.Old() {
			oldLine++
		}
		if line.New() {
			newLine++
		}
		if isOpen {
			all[len(all)-1].old.Last = oldLine - 1
			all[len(all)-1].new.Last = newLine - 1
		}
	}
	return all
}

// ChangedSpans returns the lines of a file that a change has added or rewritten.
func ChangedSpans(file, before, after string) []Span {
	var spans []Span
	for _, r := range replacements(trimmedLines(before), trimmedLines(after)) {
		r.new.File = file
		spans = append(spans, r.new)
	}
	return spans
}
