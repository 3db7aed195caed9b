package runner

import (
	"strings"
	"testing"
)

func TestAnOldMochaIsGivenOnlyOptionsThatItKnows(t *testing.T) {
	for version, want := range map[string]string{
		"2.5.3":  "mocha --reporter=spec --grep=^a$ a.js",
		"12.0.3": "mocha --reporter=spec --no-bail --no-parallel --no-invert --grep=^a$ a.js",
	} {
		files := map[string]string{"node_modules/mocha/package.json": `{"version": "` + version + `"}`}
		read := func(file string) string { return files[file] }
		place := Place{Dir: "packages/a", File: "a.js", Titles: []string{"a"}}

		launch := LauncherOf("mocha").Launch(Job{Place: place, ReadOwn: read})
		if got := strings.Join(launch.Args, " "); got != want {
			t.Errorf("mocha %s gets\n%s, want\n%s", version, got, want)
		}
	}
}
