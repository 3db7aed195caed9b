package owners

import (
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// This file reads CODEOWNERS as GitHub does. github.com/hmarr/codeowners would refuse a line
// whose path has a character such as `$`, `~` or `é`, and an earlier line would then name a wrong owner.

// Paths returns the places of CODEOWNERS. The first that exists counts.
func Paths() []string { return []string{".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS"} }

// maxFileBytes is the size above which GitHub does not load the file.
const maxFileBytes = 3 << 20

// Rules are the valid lines of a CODEOWNERS file, in their order.
type Rules []rule

type rule struct {
	// globs match the files that the line covers.
	globs  []string
	owners []string
}

var (
	// field matches a pattern or an owner. A backslash keeps a space within it.
	field = regexp.MustCompile(`(?:\\.|[^ \t])+`)
	// ownerName matches a user, a team or an e-mail address.
	ownerName = regexp.MustCompile(`^(?:@[A-Za-z0-9][\w-]{0,99}(?:/\w[\w.-]{0,99})?|[\w.%+-]{1,64}@[A-Za-z0-9.-]{1,200}\.[A-Za-z]{2,24})$`)
	// unsupported matches the parts of gitignore's syntax that make a line invalid here.
	unsupported = regexp.MustCompile(`^!|^\\#|(?:^|[^\\])[\[\]]|\*\*\*`)
	// braces matches what is special to doublestar alone, with any escape that it has already.
	braces = regexp.MustCompile(`\\?([{}])`)
)

// Parse reads the text of a CODEOWNERS file. It passes over a line that is not valid.
func Parse(text string) Rules {
	if len(text) > maxFileBytes {
		return nil
	}
	var rules Rules
	for line := range strings.Lines(strings.TrimPrefix(text, "\ufeff")) {
		fields := field.FindAllString(strings.TrimRight(line, "\r\n"), -1)
		if comment := slices.IndexFunc(fields, func(f string) bool { return strings.HasPrefix(f, "#") }); comment >= 0 {
			fields = fields[:comment]
		}
		if len(fields) == 0 || unsupported.MatchString(fields[0]) {
			continue
		}
		r := rule{globs: globsOf(fields[0]), owners: fields[1:]}
		hasBadOwner := slices.ContainsFunc(r.owners, func(name string) bool { return !ownerName.MatchString(name) })
		if !hasBadOwner && doublestar.ValidatePattern(r.globs[0]) {
			rules = append(rules, r)
		}
	}
	return rules
}

// globsOf spells a pattern of CODEOWNERS for doublestar.
func globsOf(pattern string) []string {
	glob, isFolder := strings.CutSuffix(braces.ReplaceAllString(pattern, `\$1`), "/")
	// Only a slash at its start or in its middle ties a pattern to the top.
	if !strings.Contains(glob, "/") {
		glob = "**/" + glob
	}
	glob = strings.TrimPrefix(glob, "/")

	switch {
	case strings.HasSuffix(glob, "/**"):
		return []string{glob + "/*"}
	case isFolder:
		return []string{glob + "/**/*"}
	case glob == "*" || strings.HasSuffix(glob, "/*"):
		// Unlike in gitignore, docs/* leaves out the files of subfolders.
		return []string{glob}
	default:
		return []string{glob, glob + "/**/*"}
	}
}

// Of returns the owners of a file, whose path leads from the top. The last line that matches decides, even if it names nobody.
func (rules Rules) Of(file string) []string {
	for _, r := range slices.Backward(rules) {
		if slices.ContainsFunc(r.globs, func(glob string) bool { return doublestar.MatchUnvalidated(glob, file) }) {
			return distinct(r.owners)
		}
	}
	return nil
}

// distinct drops repeated names, in which GitHub ignores case.
func distinct(names []string) []string {
	var kept []string
	for _, name := range names {
		if !slices.ContainsFunc(kept, func(other string) bool { return strings.EqualFold(name, other) }) {
			kept = append(kept, name)
		}
	}
	return kept
}
