package trials

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/flakeodds/flakeodds/internal/ingest/junit"
)

// fileTimes says when each of some files was last written, by its path.
type fileTimes map[string]time.Time

// findReports returns the files that match a pattern. A folder stands for the XML files in it.
func findReports(dir, pattern string) fileTimes {
	if !filepath.IsAbs(pattern) {
		pattern = filepath.Join(dir, pattern)
	}
	if info, err := os.Stat(pattern); err == nil && info.IsDir() {
		pattern = filepath.Join(pattern, "**", "*.xml")
	}

	// A bad pattern matches nothing, and the trial is then void for want of a report.
	matches, _ := doublestar.FilepathGlob(pattern, doublestar.WithFilesOnly())
	files := fileTimes{}
	for _, path := range matches {
		if info, err := os.Stat(path); err == nil {
			files[path] = info.ModTime()
		}
	}
	return files
}

// changedSince returns the sorted paths of the files that are new, or were written again.
func (files fileTimes) changedSince(before fileTimes) []string {
	var paths []string
	for path, written := range files {
		if !written.Equal(before[path]) {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	return paths
}

// WatchReports returns a function that lists the reports which match a pattern, and were written after this call.
func WatchReports(pattern string) (written func() []string) {
	before := findReports(".", pattern)
	return func() []string { return findReports(".", pattern).changedSince(before) }
}

// A reportFile is a JUnit report that a trial wrote.
type reportFile struct {
	path    string
	content []byte
}

// readReports reads those of a trial's files that are reports. It also returns why one could not be read, or "".
func (w *worker) readReports(t *Trial, paths []string) (files []reportFile, unreadable string, err error) {
	for _, path := range paths {
		if w.series.out.contains(path) {
			continue
		}
		content, err := os.ReadFile(path)
		if err != nil {
			return nil, "", err
		}
		report, err := junit.NewReader(true).Read(bytes.NewReader(content))
		if errors.Is(err, junit.ErrForeign) || errors.Is(err, junit.ErrNotXML) {
			continue
		}
		if err != nil {
			unreadable = fmt.Sprintf("%s: %v", path, err)
			continue
		}
		t.results = append(t.results, report.Results...)
		files = append(files, reportFile{path: path, content: content})
	}
	return files, unreadable, nil
}
