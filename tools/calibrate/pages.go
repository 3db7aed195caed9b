package main

import (
	"bytes"
	"os"
	"path/filepath"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/history"
	"github.com/flakeodds/flakeodds/internal/output/pages"
	"github.com/flakeodds/flakeodds/internal/output/view"
	"github.com/flakeodds/flakeodds/internal/testkit/calibrate"
)

// writePages replays each project's real runs, and writes what its maintainers would read into a folder below out.
func writePages(data, out string) error {
	loaders := map[string]func(string) ([]calibrate.Build, error){"ozone": calibrate.LoadBuilds, "openshift": calibrate.LoadOpenShift}
	for project, load := range loaders {
		builds, err := load(data)
		if err != nil {
			return err
		}
		site := view.Site{URL: "https://github.com/example/" + project, Name: "example/" + project, HistoryBranch: history.DefaultBranch}
		drawn := pages.New(analyzer.New(calibrate.LedgerOf(builds), analyzer.Options{}), site)
		if err := writeHistory(drawn, filepath.Join(out, project)); err != nil {
			return err
		}
	}
	return nil
}

// writeHistory writes the branch's pages, and beside them what `report` prints as HTML and as text.
func writeHistory(drawn *pages.History, folder string) error {
	var html bytes.Buffer
	if err := drawn.HTML(&html); err != nil {
		return err
	}
	files := map[string][]byte{"report.html": html.Bytes(), "report.txt": []byte(drawn.Report(false).Text())}
	for _, page := range drawn.Pages() {
		files[page.Path] = page.Draw()
	}

	for name, content := range files {
		path := filepath.Join(folder, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(path, content, 0o644); err != nil {
			return err
		}
	}
	return nil
}
