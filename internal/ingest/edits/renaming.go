package edits

import (
	"slices"
	"strings"

	"github.com/flakeodds/flakeodds/analyzer"
)

// minSharedLines is the share of their lines that two declarations must have in common to be the same test.
const minSharedLines = 0.6

// FormerName returns the name that a test had before the change renamed or moved it, or "" if the test is new.
func FormerName(test analyzer.Test, files []File) string {
	t := newTarget(&test)
	var own [][]string
	formerLines := map[string][]string{}
	for _, file := range files {
		syntax := syntaxOf(file.Path)
		if syntax.language == "" {
			continue
		}
		revisions, _ := file.revisions() // An unreadable patch shows nothing.
		for _, r := range revisions {
			before := readSource(r.before, syntax)
			after := readSource(r.after, syntax)
			if t.mayBeIn(file) {
				for _, b := range t.findIn(file, after) {
					own = append(own, after.bodyLines(b))
				}
			}
			for _, b := range before.blocks {
				if b.kind == testBlock && (file.OldPath != "" || !after.declares(b)) {
					formerLines[b.name] = before.bodyLines(b)
				}
			}
		}
	}

	var names []string
	for name, lines := range formerLines {
		if slices.ContainsFunc(own, func(other []string) bool { return sharedLines(lines, other) >= minSharedLines }) {
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		return ""
	}
	return slices.Min(names)
}

// declares reports whether a source has a block with the same name as another's, in a group of the same name.
func (s *source) declares(other *block) bool {
	groupOf := func(b *block) string {
		if b.parent == nil {
			return ""
		}
		return b.parent.name
	}
	return slices.ContainsFunc(s.blocks, func(b *block) bool { return b.name == other.name && groupOf(b) == groupOf(other) })
}

// bodyLines returns the lines of a declaration that tell it from others, without its name.
func (s *source) bodyLines(b *block) []string {
	const maxPunctuation = len("});")
	var lines []string
	for line := range strings.Lines(s.code[b.start:b.end]) {
		if trimmed := strings.TrimSpace(line); len(trimmed) > maxPunctuation {
			lines = append(lines, trimmed)
		}
	}

	if len(lines) == 1 {
		return []string{strings.Replace(lines[0], b.name, "", 1)}
	}
	if header := slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, b.name) }); header >= 0 {
		return slices.Delete(lines, header, header+1)
	}
	return lines
}

// sharedLines returns the share of all the lines of two lists that the other list has too.
func sharedLines(a, b []string) float64 {
	left := slices.Clone(b)
	shared := 0
	for _, line := range a {
		if at := slices.Index(left, line); at >= 0 {
			left = slices.Delete(left, at, at+1)
			shared += 2
		}
	}
	return float64(shared) / float64(max(1, len(a)+len(b)))
}
