package action

import (
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.yaml.in/yaml/v3"

	"github.com/flakeodds/flakeodds/analyzer"
)

func TestCodeAgreesWithActionFile(t *testing.T) {
	var file struct {
		Inputs, Outputs map[string]struct{ Default string }
	}
	text, err := os.ReadFile("../../action.yml")
	if err == nil {
		err = yaml.Unmarshal(text, &file)
	}
	if err != nil {
		t.Fatal(err)
	}
	declared, used := map[string]string{}, map[string]string{}
	for name, in := range file.Inputs {
		if declared["input "+name] = in.Default; strings.HasPrefix(in.Default, "${{") {
			declared["input "+name] = "" // only the runner knows it
		}
	}
	for name := range file.Outputs {
		declared["output "+name] = ""
	}
	for _, in := range (&inputs{}).table() {
		used["input "+in.name] = in.fallback
	}
	for _, out := range (&job{}).outputs(&Answer{}) {
		used["output "+out.name] = ""
	}
	if diff := cmp.Diff(declared, used); diff != "" {
		t.Errorf("-action.yml +code:\n%s", diff)
	}
}

func TestConditionsAreAddedToTheMatrix(t *testing.T) {
	given := map[string]string{
		"matrix":     `{"os": "linux", "go": 1.20, "race": true, "target": {"arch": "arm64"}, "tags": ["a", "b"]}`,
		"conditions": "os = debian\r\n\r\nflags=-a=b\r\n",
	}
	in, err := readInputs(func(name string) string { return given[name] })
	want := analyzer.Conditions{"os": "debian", "go": "1.20", "race": "true", "target.arch": "arm64", "tags": `["a","b"]`, "flags": "-a=b"}
	if diff := cmp.Diff(want, in.conditions); diff != "" || err != nil {
		t.Errorf("%v\n%s", err, diff)
	}
}

func TestClaimLines(t *testing.T) {
	got := claimedNames("Fixes-flake: A\r\n- **fixes-flake:** B c\r\nSee Fixes-flake: no\n<!--\nFixes-flake: no\n-->\n```\nFixes-flake: no\n```\nFixes-flake:\n", "Fixes-flake: A")
	if diff := cmp.Diff([]string{"A", "B c"}, got); diff != "" {
		t.Error(diff)
	}
}
