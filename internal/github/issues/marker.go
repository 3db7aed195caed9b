package issues

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/flakeodds/flakeodds/analyzer"
)

// A marker is the hidden first line of an issue's body. It lets a later job find an issue that the history does not know.
type marker struct {
	// written is when the body was last written.
	written time.Time
	// tests holds digests, so that no test's name can end the HTML comment.
	tests []string
}

// maxMarkedTests keeps a large incident's body within GitHub's limit. One test is enough to find the issue.
const maxMarkedTests = 200

var markerLine = regexp.MustCompile(`\A<!-- flakeodds issue (\S+) ([0-9a-f ]*) -->\s*`)

// digest covers the history's branch, so that two histories in one repository leave each other's issues alone.
func digest(branch string, id analyzer.TestID) string {
	return fmt.Sprintf("%.8x", sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q", branch, id.Class, id.Name, id.Scope)))
}

func newMarker(branch string, tests []analyzer.TestID, now time.Time) marker {
	m := marker{written: now}
	for _, id := range tests[:min(len(tests), maxMarkedTests)] {
		m.tests = append(m.tests, digest(branch, id))
	}
	return m
}

// above returns a body with this marker and that text.
func (m marker) above(text string) string {
	return fmt.Sprintf("<!-- flakeodds issue %s %s -->\n\n%s", m.written.UTC().Format(time.RFC3339), strings.Join(m.tests, " "), text)
}

// cutMarker parts a body into its marker, which is zero if there is none, and its text.
func cutMarker(body string) (marker, string) {
	match := markerLine.FindStringSubmatch(body)
	if match == nil {
		return marker{}, body
	}
	written, _ := time.Parse(time.RFC3339, match[1]) // A time that was spoilt counts as long ago.
	return marker{written: written, tests: strings.Fields(match[2])}, body[len(match[0]):]
}
