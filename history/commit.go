package history

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/flakeodds/flakeodds/internal/output/words"
)

// A change is what one commit does to the branch.
type change struct {
	// files holds the whole new content of each file that is added or changed, by path.
	files map[string][]byte
	// removed lists the files and folders to delete.
	removed []string
	time    time.Time
	// The commit's message gives the numbers of new batches and events.
	batches, events int
}

func (c change) isEmpty() bool { return len(c.files) == 0 }

func (c change) hasOnlyPages() bool { return c.batches == 0 && c.events == 0 }

func (c change) message() string {
	if c.hasOnlyPages() {
		return "Draw the pages [skip ci]\n"
	}
	var recorded []string
	if c.batches > 0 {
		recorded = append(recorded, words.Count(c.batches, "batch"))
	}
	if c.events > 0 {
		recorded = append(recorded, words.Count(c.events, "event"))
	}
	return "Record " + strings.Join(recorded, " and ") + " [skip ci]\n"
}

// commit makes a commit on top of the fetched one, and returns its hash.
// It uses `git fast-import`, which needs no index or work tree.
func (s *Store) commit(ctx context.Context, c change) (string, error) {
	seconds := max(0, cmp.Or(c.time, time.Now()).Unix())
	message := c.message()

	var script bytes.Buffer
	script.WriteString("commit refs/next\nmark :1\n")
	fmt.Fprintf(&script, "committer %s %d +0000\n", s.config.Author, seconds)
	fmt.Fprintf(&script, "data %d\n%s", len(message), message)
	if s.Exists() {
		fmt.Fprintf(&script, "from %s\n", s.tip)
	}
	for _, path := range c.removed {
		fmt.Fprintf(&script, "D %s\n", path)
	}
	for _, path := range slices.Sorted(maps.Keys(c.files)) {
		content := c.files[path]
		fmt.Fprintf(&script, "M 100644 inline %s\ndata %d\n%s\n", path, len(content), content)
	}
	script.WriteString("\nget-mark :1\ndone\n")

	var hash strings.Builder
	if err := s.git.Stream(ctx, &script, &hash, "fast-import", "--quiet", "--force", "--done"); err != nil {
		return "", fmt.Errorf("cannot make the commit: %w", err)
	}
	return strings.TrimSpace(hash.String()), nil
}
