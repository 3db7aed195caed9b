package recrash

import (
	"strings"
	"testing"
)

func TestDocumentWithoutACapture(t *testing.T) {
	tests := []struct {
		result Result
		want   []string
	}{
		{Result{Runs: 1}, []string{"### No panic in 1 run\n", "add `--until-panic` or `--for 10m`"}},
		{Result{Runs: 3, Interrupted: true}, []string{"### No panic in 3 runs", "It was stopped early."}},
		{Result{Runs: 3, Failed: 2}, []string{"### No panic was captured, though 2 of 3 runs failed", "`--recovered`"}},
		{Result{Failed: 1, Stack: "a b.txt"}, []string{"### The panic did not come again", "`--stack 'a b.txt' --until-panic`"}},
		{Result{Failed: 2, Stack: "s.txt", Missed: true}, []string{"### A panic came, and left no capture", "`--recovered`"}},
	}
	for _, test := range tests {
		wantText(t, test.result.Document().Markdown(), test.want...)
	}
}

func TestDocumentOfAPanic(t *testing.T) {
	own := Frame{
		Function: "example.com/queue/v2.(*Queue).Drain",
		Verified: true,
		Runs:     10,
		Test:     "TestRecrashDrain",
		Package:  "example.com/queue/v2",
		File:     "out/tests/drain_recrash_test.go",
		Dir:      "queue",
	}
	foreign := own
	foreign.Dir = ""
	foreign.Gaps = []string{"Queue.log: an open file"}
	failed := Frame{Function: "gopkg.in/yaml%2ev3.parse", Reason: "the call returns", Gaps: []string{"r: an open file"}}

	tests := []struct {
		panic Panic
		want  []string
	}{
		{
			Panic{Place: "queue.go:23", Message: "boom", Frames: []Frame{own}, Recommended: &own},
			[]string{
				"### `TestRecrashDrain` reproduces the panic at `queue.go:23`",
				"\nboom\n",
				"- `queue.(*Queue).Drain`: `TestRecrashDrain` panics alike, 10 times of 10.\n",
				"**Recommended:** `out/tests/drain_recrash_test.go`",
				"`--write` puts it into `example.com/queue/v2`.",
				"**Private:** the files are in `out`.",
			},
		},
		{
			Panic{Frames: []Frame{own}, Recommended: &own, Written: "queue/drain_recrash_test.go"},
			[]string{
				"**Written:** `queue/drain_recrash_test.go`. Until the fix, `go test -run ", " example.com/queue/v2` fails.",
				"`flakeodds prove --base HEAD --test example.com/queue/v2::TestRecrashDrain`",
			},
		},
		{
			Panic{Frames: []Frame{foreign}, Recommended: &foreign},
			[]string{"It belongs in a checkout of `example.com/queue/v2`.", "**Not rebuilt:** `Queue.log: an open file`."},
		},
		{
			Panic{Place: "parse.go:1", Frames: []Frame{failed}},
			[]string{
				"### No test reproduces the panic at `parse.go:1`",
				"- `yaml.v3.parse`: no test, since the call returns. Not rebuilt: `r: an open file`.",
				"A test gets only the arguments.",
			},
		},
	}
	for _, test := range tests {
		result := Result{Panics: []Panic{test.panic}, Folder: "out"}
		wantText(t, result.Document().Markdown(), test.want...)
	}
}

func wantText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("want %q in\n%s", part, text)
		}
	}
}
