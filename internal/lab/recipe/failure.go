package recipe

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/ingest/failure"
)

// A Failure is how a test fails, in a form that can be compared across runs, reporters and commits.
type Failure struct {
	Message string `yaml:"message"`
	// File and Line are the place in the test's file at which it fails, if its text shows one. Source is that line's text.
	File   string `yaml:"file,omitempty"`
	Line   int    `yaml:"line,omitempty"`
	Source string `yaml:"source,omitempty"`
	// WasSeen says that the test has also failed in this way with no treatment, in the history or during the search.
	WasSeen bool `yaml:"seen-without-recipe"`

	// Rewritten holds the lines that have taken the place of the failing one. Line is then 0.
	Rewritten Span `yaml:"-"`
}

// placeInText matches "file:12" and Python's `File "file", line 12`.
var placeInText = regexp.MustCompile(`([^\s:"'()\[\]]+\.\w+)(?::|", line )(\d+)`)

// FailureOf finds where in a test's file a failure happened. Read gives the text of a file, as it was then.
func FailureOf(f analyzer.Failure, testFile string, read func(file string) string) Failure {
	message, _, _ := strings.Cut(f.Message, "\n")
	found := Failure{Message: failure.Redact(strings.TrimSpace(message))}
	// The race detector names whichever of the two accesses came last.
	if testFile == "" || strings.Contains(f.Message, "DATA RACE") {
		return found
	}

	for _, match := range placeInText.FindAllStringSubmatch(f.Message+"\n"+f.Stack, -1) {
		if path.Base(strings.ReplaceAll(match[1], `\`, "/")) == path.Base(testFile) {
			found.File = testFile
			found.Line, _ = strconv.Atoi(match[2]) // A number that is too large gives a line with no text.
			found.Source = SourceAt(read(testFile), found.Line)
			break
		}
	}
	return found
}

// IsLike reports whether a new failure is the same as this one. Both must be of the same code.
//
// The place decides, since one test often has several checks with the same words. Where either
// has no place, or the failing line has been rewritten, the words of the messages count.
func (f Failure) IsLike(other Failure) bool {
	if f.Line > 0 && other.Line > 0 {
		return f.File == other.File && f.Line == other.Line
	}
	// Our own limit ends a test that hangs long before its runner's does.
	if strings.HasPrefix(other.Message, "timed out after") && saysTimeout.MatchString(f.Message) {
		return true
	}
	return f.Rewritten.Has(other.File, other.Line) || haveSameWords(f.Message, other.Message)
}

var saysTimeout = regexp.MustCompile(`(?i)timed out|timeout`)

// namesNoReason matches the words of a message that some reporters give and others leave out: a file, and a kind of error.
var namesNoReason = regexp.MustCompile(`\.\w+$|(?:Error|Exception)$|^ERR_`)

func haveSameWords(a, b string) bool {
	const maxCompared = 6
	reason := func(message string) []string {
		all := failure.StableWords(message)
		kept := slices.DeleteFunc(slices.Clone(all), namesNoReason.MatchString)
		if len(kept) == 0 {
			return all
		}
		return kept[:min(len(kept), maxCompared)]
	}
	return slices.Equal(reason(a), reason(b))
}
