package edits

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/flakeodds/flakeodds/internal/runner"
)

// A sign is a mask, a wait or an assertion in one version of a file.
type sign struct {
	pattern runner.Mask
	// key is equal for two signs that differ only in their place, their layout or the words in their strings.
	key string
	// owner names the block that holds the sign. It is set only where signs in different blocks must be told apart.
	owner string
	// code is the sign itself, with its arguments.
	code string
	file string
	// source and place say where the sign stands.
	source *source
	place  span
}

// waits are the ways to sleep or to set a timeout, in any language.
var waits = []runner.Mask{
	{Pattern: `(?i)\b(\w*sleep\w*|delay|pause|waitForTimeout|wait_for_timeout|cy\.wait|time\.After)\s*\(|\bsleep[ \t]+[\d.]+`},
	{Pattern: `(?i)\b\w*(timeout|deadline|atMost|wait_time|CancelAfter)(_?(ms|millis|s|secs?|seconds))?\s*(\(|:=|[:=])`},
	{Pattern: `\b(Eventually|EventuallyWithT|Within|test\.slow)\(`},
	// jest and vitest take a timeout as a test's last argument.
	{Pattern: `\}\s*,\s*\d[\d_ *]*,?\s*\)`},
}

// assertions are the ways to check a result, in any language.
var assertions = []runner.Mask{{
	Pattern: `\b([aA]ssert\w*(\.\w+)*!?|require\.\w+|[eE]xpect(\.soft)?|verify|(t|tb)\.(Error|Fatal|Fail)\w*|` +
		`pytest\.(raises|fail))\s*[({]|\bassert[ \t].*|\.[sS]hould\w*\b.*|\bis_expected\b.*`,
}}

// compiled keeps each pattern that has been used, so that a run with no claim compiles none.
var compiled sync.Map

func compile(pattern string) *regexp.Regexp {
	if known, ok := compiled.Load(pattern); ok {
		return known.(*regexp.Regexp)
	}
	expression := regexp.MustCompile(pattern)
	compiled.Store(pattern, expression)
	return expression
}

var (
	layout      = regexp.MustCompile("[\\s,;\"'`]+")
	constant    = regexp.MustCompile(`\b(?:([A-Z][A-Z\d_]+)|const (\w+))\s*=\s*(\d[\w.]*(?: ?\* ?[\w.]+)*)`)
	switchedOff = regexp.MustCompile(`^[\w"']+\s*:\s*(false|nil|null|undefined)\s*$`)
)

// signs returns the matches of some patterns that bear on the test, in order.
func (c *coverage) signs(file string, patterns []runner.Mask) []sign {
	constants := c.constants()
	var found []sign
	for _, pattern := range patterns {
		for _, match := range compile(pattern.Pattern).FindAllStringIndex(c.code, -1) {
			place := span{c.skipSpace(match[0]), c.endOfSign(match[1])}
			code := c.bare[place.start:place.end]
			if pattern.InDocComment {
				code = c.code[place.start:place.end]
			}
			if !c.applies(pattern, place.start) || switchedOff.MatchString(code) {
				continue
			}

			code = identifier.ReplaceAllStringFunc(code, func(name string) string { return cmp.Or(constants[name], name) })
			key := layout.ReplaceAllString(code, "")
			if pattern.AnyWording {
				key = pattern.Pattern
			}
			found = append(found, sign{pattern: pattern, key: key, code: code, file: file, source: c.source, place: place})
		}
	}
	slices.SortStableFunc(found, func(a, b sign) int { return a.place.start - b.place.start })
	return found
}

// applies reports whether a match at an offset is code that bears on the test.
func (c *coverage) applies(pattern runner.Mask, offset int) bool {
	isInString := c.bare[offset] != c.code[offset]
	switch {
	case isInString && !pattern.InDocComment:
		return false
	case pattern.IsOption && !c.isOption(offset):
		return false
	case pattern.CoversFile:
		return c.covered[nil]
	}
	return c.covered[c.blockAt(offset)]
}

// constants returns the numbers that the source gives a name, because a count may be raised there.
func (s *source) constants() map[string]string {
	values := map[string]string{}
	for _, match := range constant.FindAllStringSubmatch(s.bare, -1) {
		values[match[1]+match[2]] = match[3]
	}
	return values
}

// endOfSign extends a match over the arguments or the value that it leads up to.
func (s *source) endOfSign(end int) int {
	switch {
	case s.bare[end-1] == '(':
		return s.closers[end-1]
	case strings.HasSuffix(s.bare[:end], "=>"), s.bare[end-1] == ':', s.bare[end-1] == '=':
		return s.scan(s.skipSpace(end), ",;\n")
	}
	return end
}

// HasAssertion reports whether a line of code checks a result, or fails its test.
func HasAssertion(line string) bool { return compile(assertions[0].Pattern).MatchString(line) }

// IsSource reports whether a file is in a language whose tests can be read.
func IsSource(file string) bool { return syntaxOf(file).language != "" }
