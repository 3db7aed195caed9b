package action

import (
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.yaml.in/yaml/v3"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/action/decide"
	"github.com/flakeodds/flakeodds/internal/config"
)

func TestCodeAgreesWithActionFile(t *testing.T) {
	var file struct {
		Inputs, Outputs map[string]struct{ Description, Default string }
	}
	text, err := os.ReadFile("../../action.yml")
	if err == nil {
		err = yaml.Unmarshal(text, &file)
	}
	if err != nil {
		t.Fatal(err)
	}

	declared := map[string]string{}
	for name, in := range file.Inputs {
		_, documented, _ := strings.Cut(in.Description, " The default is ")
		declared["input "+name] = strings.TrimSuffix(documented, ".")
		if _, isSetting := config.Find(name); isSetting && in.Default != "" {
			t.Errorf("the default of %s would hide the settings file; put it in the description", name)
		}
	}
	for name := range file.Outputs {
		declared["output "+name] = ""
	}

	used := map[string]string{}
	_, _ = readInputs(func(name string) string {
		setting, _ := config.Find(name)
		used["input "+name] = setting.Default
		return ""
	})
	for _, out := range outputs(decide.Outputs{}, nil, "", "") {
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
	want := analyzer.Conditions{
		"os": "debian", "go": "1.20", "race": "true", "target.arch": "arm64", "tags": `["a","b"]`, "flags": "-a=b",
	}
	if diff := cmp.Diff(want, in.Conditions); diff != "" || err != nil {
		t.Errorf("%v\n%s", err, diff)
	}
}

func TestEveryWrongInputIsReported(t *testing.T) {
	given := map[string]string{
		"matrix": "[1]", "conditions": "linux", "comment": "sometimes", "require-proof": "yes",
		"history-branch": "a..b", "keep-months": "0", "confidence": "95", "gate": "TRUE",
	}
	_, err := readInputs(func(name string) string { return given[name] })
	if err == nil {
		t.Fatal("the inputs were accepted")
	}
	for name := range given {
		if !strings.Contains(err.Error(), "the input `"+name+"`") {
			t.Errorf("%s is not named in:\n%v", name, err)
		}
	}
}
