package history

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// A Page is a file for people to read, such as a README or a chart. It is never
// read back. It is removed once an update lists other pages but not this one.
type Page struct {
	// Path is a file name with an extension, in at most one folder, such as "tests/flush.md".
	Path string
	// Stamp is one word that changes when the page is worth drawing again.
	Stamp string
	// Draw returns the page's content. It is called only if the page is new or its stamp has changed.
	Draw func() []byte
}

// allowedPagePath keeps pages, and a damaged list of their stamps, away from the data.
var allowedPagePath = regexp.MustCompile(`^(?:[a-z]+/)?\w[\w-]*\.[a-z]+$`)

// drawPages adds to a change the pages whose stamps differ from the stored ones, and removes those that are gone.
func (s *Store) drawPages(ctx context.Context, pages []Page, c *change) error {
	if len(pages) == 0 {
		return nil
	}
	oldStamps, err := s.readStamps(ctx)
	if err != nil {
		return err
	}

	var lines []string
	drawn := 0
	for _, page := range pages {
		if !allowedPagePath.MatchString(page.Path) {
			return fmt.Errorf("a page may not be named %q", page.Path)
		}
		if old, ok := oldStamps[page.Path]; !ok || old != page.Stamp {
			c.files[page.Path] = page.Draw()
			drawn++
		}
		if err := context.Cause(ctx); err != nil {
			return err
		}
		delete(oldStamps, page.Path)
		lines = append(lines, page.Path+" "+page.Stamp+"\n")
	}
	if drawn == 0 && len(oldStamps) == 0 {
		return nil
	}
	slices.Sort(lines)
	c.files[stampsPath] = []byte(strings.Join(lines, ""))

	unlisted := slices.Sorted(maps.Keys(oldStamps))
	c.removed = append(c.removed, unlisted...)
	return nil
}

// PagePaths returns the sorted paths of the pages that were on the branch at the last fetch or push.
func (s *Store) PagePaths(ctx context.Context) ([]string, error) {
	stamps, err := s.readStamps(ctx)
	return slices.Sorted(maps.Keys(stamps)), err
}

// readStamps returns the stamp of each stored page, by its path.
func (s *Store) readStamps(ctx context.Context) (map[string]string, error) {
	content, err := s.readFile(ctx, s.tree.stamps)
	if err != nil {
		return nil, err
	}
	stamps := map[string]string{}
	for line := range strings.Lines(string(content)) {
		path, stamp, _ := strings.Cut(strings.TrimSpace(line), " ")
		if allowedPagePath.MatchString(path) {
			stamps[path] = stamp
		}
	}
	return stamps, nil
}
