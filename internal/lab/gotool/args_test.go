package gotool

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

func TestParseArgs(t *testing.T) {
	tests := []struct {
		name, line           string
		all, build, patterns string
		dir                  string
		counted              bool
	}{
		{name: "nothing"},
		{name: "a whole command", line: "go test ./a ./b", all: "./a ./b", patterns: "./a ./b"},
		{name: "a flag's value is no package", line: "-run TestA ./a", all: "-run TestA ./a", patterns: "./a"},
		{name: "a switch takes no value", line: "-v ./a", all: "-v ./a", patterns: "./a"},
		{
			name: "build flags", line: "-race --tags x -ldflags=-s -v .", all: "-race --tags x -ldflags=-s -v .",
			build: "-race --tags x -ldflags=-s", patterns: ".",
		},
		{name: "a folder", line: "-C sub .", all: ".", patterns: ".", dir: "sub"},
		{name: "a folder after an equals sign", line: "-C=sub", dir: "sub"},
		{name: "a count with the test binary's prefix", line: "-test.count=5", all: "-test.count=5", counted: true},
		{name: "words after the packages and a flag", line: "./a -v word.go", all: "./a -v word.go", patterns: "./a"},
		{name: "words after an unknown flag", line: "-seed 5", all: "-seed 5"},
		{name: "all that follows -args", line: ". -args -cover -count 2", all: ". -args -cover -count 2", patterns: "."},
		{name: "coverage turned off", line: "-cover=false", all: "-cover=false"},
		{name: "a missing value is left to the go command", line: "-tags", all: "-tags", build: "-tags"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			got, err := ParseArgs(strings.Fields(test.line))
			if err != nil {
				t.Fatal(err)
			}

			want := Args{
				All:      strings.Fields(test.all),
				Dir:      test.dir,
				Build:    strings.Fields(test.build),
				Patterns: strings.Fields(test.patterns),
				Counted:  test.counted,
			}
			if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
				t.Errorf("ParseArgs(%q) differs (-want +got):\n%s", test.line, diff)
			}
		})
	}
}

func TestParseArgsRefusesWhatCannotBeWatched(t *testing.T) {
	for line, want := range map[string]string{
		"-cover .":            "with -cover, Go compiles the files on disk",
		"-coverprofile c.out": "with -coverprofile, Go compiles the files on disk",
		"-overlay=o.json":     "recrash needs -overlay for itself",
		"-modfile other.mod":  "recrash needs -modfile for itself",
		"main.go":             "give the folder of main.go",
	} {
		if _, err := ParseArgs(strings.Fields(line)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("ParseArgs(%q) gives the error %v, want %q", line, err, want)
		}
	}
}
