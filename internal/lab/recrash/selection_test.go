package recrash

import (
	"slices"
	"strings"
	"testing"

	"github.com/flakeodds/flakeodds/internal/lab/gotool"
)

const crashLog = `panic: runtime error: index out of range [8] with length 8

goroutine 1 [running]:
example.com/queue.(*Queue).push(...)
	/src/queue/queue.go:23
sort.Slice({0x4a0, 0xc00}, 0xc01)
	/go/src/sort/slice.go:29 +0xc5
main.serve()
	/src/cmd/main.go:9 +0x1d
`

func TestAStackSelectsItsFunctionsOutsideTheStandardLibrary(t *testing.T) {
	s, err := SelectFromFile("-", strings.NewReader(crashLog))
	must(t, err)

	for p, want := range map[*gotool.Package][]string{
		{ImportPath: "example.com/queue", Name: "queue"}:   {"(*Queue).push"},
		{ImportPath: "example.com/cmd", Name: "main"}:      {"serve"},
		{ImportPath: "example.com/other", Name: "other"}:   nil,
		{ImportPath: "sort", Name: "sort", Standard: true}: nil,
	} {
		if got := s.spliceOptions(p, p.ImportPath).Names; !slices.Equal(got, want) {
			t.Errorf("%s has %q selected, want %q", p.ImportPath, got, want)
		}
	}
}

func TestATextWithNoUsablePanicIsExplained(t *testing.T) {
	_, stack, _ := strings.Cut(crashLog, "\n")
	for text, want := range map[string]string{
		"--- FAIL: TestDrain":                          "the log has no Go panic with its stack",
		"fatal error: concurrent map writes\n" + stack: `"concurrent map writes" ends a program without unwinding it`,
	} {
		if _, err := selectFromText(text, "the log"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("the error is %v, want %q", err, want)
		}
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
