package delay

import (
	"math"
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"testing/synctest"
	"time"
)

const site0 = `{"file":"a.go","line":3,"point":"late"}`

// load starts a plan for one site, and returns the path of its notes.
func load(t *testing.T, fields string) string {
	t.Helper()
	dir := t.TempDir()
	planPath := filepath.Join(dir, "plan.json")
	notesPath := filepath.Join(dir, "notes.jsonl")
	for path, text := range map[string]string{planPath: `{"notes":` + strconv.Quote(notesPath) + "," + fields + "}", notesPath: ""} {
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("FLAKEODDS_PLAN", planPath)
	hasStarted = false
	Load("[" + site0 + "]")
	t.Cleanup(func() { _ = notes.Close() })
	return notesPath
}

func TestOnlyTheFirstVisitsToATimerThatCanBeLateAreDelayed(t *testing.T) {
	load(t, `"delays":[{"file":"a.go","line":3,"point":"late","ms":1000,"times":2}]`)
	expect := func(d, want time.Duration) {
		t.Helper()
		if got := Longer(0, d); got != want {
			t.Errorf("a timer of %s became %s, want %s", d, got, want)
		}
	}

	expect(0, 0)
	synctest.Test(t, func(*testing.T) { expect(time.Second, time.Second) })
	expect(math.MaxInt64, math.MaxInt64)
	expect(time.Second, 2*time.Second)
	expect(time.Second, time.Second)

	Start()
	expect(time.Second, 2*time.Second)
}

func TestASurveyNotesASiteOnceBeforeTheTestAndOnceInIt(t *testing.T) {
	path := load(t, `"surveys":true`)
	At(0)
	At(0)
	Start()
	At(0)
	At(0)

	const want = `{"site":{"file":"a.go","line":3,"point":"late","thread":"before-test"}}` + "\n" + `{"site":` + site0 + "}\n"
	if got, err := os.ReadFile(path); err != nil || string(got) != want {
		t.Errorf("got %s, %v", got, err)
	}
}
