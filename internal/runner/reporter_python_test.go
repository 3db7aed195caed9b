package runner

import (
	"strings"
	"testing"
)

func TestPytestsWorkersGoOnAfterAFailure(t *testing.T) {
	for typed, want := range map[string]string{
		"python -m pytest -n2 -x":          "python -m pytest -n2 -x --maxfail=0",
		"uv run --with pytest python a.py": "uv run --with pytest python a.py",
		"pytest -- tests":                  "pytest -- tests",
	} {
		asked := Ask(Request{Args: strings.Fields(typed), IsSuite: true})
		if got := strings.Join(asked.Args, " "); got != want {
			t.Errorf("%s runs as %s, want %s", typed, got, want)
		}
	}
}
