package reports

import (
	"fmt"
	"hash/maphash"
	"slices"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/output/words"
)

// Seen remembers the reports that have been read, so that a byte-for-byte copy of one is not taken for a repeat.
// The zero value is ready to use.
type Seen struct {
	// firstWith gives the path of the first unrepeatable report with each content.
	firstWith map[content]string
	paths     map[string]bool
	// ReadTwice is the first file that two calls of [Read] have both read. It is empty if there is none.
	ReadTwice string
}

// A content is equal for files that have the same bytes, and whose paths give them the same meaning.
type content struct {
	hash            uint64
	conditions, pkg string
	retried         bool
	// side is set for a failing report of a paired run. The old and the new code can fail in the very same
	// bytes, and the new code's failure must still refute the fix.
	side analyzer.Side
}

var contentSeed = maphash.MakeSeed()

// originalOf notes a report, and returns the earlier one of which it is a copy, if there is one.
func (s *Seen) originalOf(f *parsedFile, side analyzer.Side) (string, bool) {
	if s.paths == nil {
		s.paths = map[string]bool{}
		s.firstWith = map[content]string{}
	}
	fullPath := f.fullPath()
	if s.paths[fullPath] {
		if s.ReadTwice == "" {
			s.ReadTwice = f.path()
		}
		return "", false
	}
	s.paths[fullPath] = true
	if !f.fingerprint.Unrepeatable {
		return "", false
	}

	key := content{hash: f.contentHash, conditions: f.conditions.String(), pkg: f.pkg, retried: f.retried}
	if slices.ContainsFunc(f.Results, func(r analyzer.Result) bool { return r.Tally.Failed > 0 }) {
		key.side = side
	}
	original, isCopy := s.firstWith[key]
	if !isCopy {
		s.firstWith[key] = f.path()
	}
	return original, isCopy
}

// exactCopies counts the byte-for-byte copies that were left out, and names the first.
type exactCopies struct {
	count           int
	first, original string
}

func (c *exactCopies) dropFrom(files []parsedFile, side analyzer.Side, seen *Seen) {
	for i := range files {
		f := &files[i]
		original, isCopy := seen.originalOf(f, side)
		if !isCopy || len(f.Results) == 0 {
			continue
		}
		f.keepOnly(nil)
		if c.count == 0 {
			c.first = f.path()
			c.original = original
		}
		c.count++
	}
}

func (c *exactCopies) warn(notes *Notes) {
	if c.count == 0 {
		return
	}
	const message = "it is a copy of %s, with times too precise for a second run, so it was not counted again " +
		"(%s left out in all); run the tests again for more trials"
	notes.warn(c.first, fmt.Sprintf(message, c.original, words.Count(c.count, "report")))
}
