package prove

import (
	"strings"
	"testing"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/lab/recipe"
	"github.com/flakeodds/flakeodds/internal/lab/worktree"
)

const racyTest = `package queue

func TestFlush(t *testing.T) {
	ctx := withTimeout(100 * time.Millisecond)
	q := start(ctx, 1)
	time.Sleep(10 * time.Millisecond)
	if q.Len() != 0 {
		t.Fatal("not flushed")
	}
	q.Close()
}
`

const (
	racySleep = "\ttime.Sleep(10 * time.Millisecond)\n"
	racyCheck = "\tif q.Len() != 0 {\n\t\tt.Fatal(\"not flushed\")\n\t}\n"
)

// racyChange returns the diff that makes some replacements in racyTest. The work tree also has a recipe.
func racyChange(oldAndNew ...string) diff {
	return newDiff([]worktree.Change{
		{Path: "queue_test.go", Before: racyTest, After: strings.NewReplacer(oldAndNew...).Replace(racyTest)},
		{Path: "recipe.yml", After: "version: 1\n"},
	})
}

func TestWaitsThatOnlyGrow(t *testing.T) {
	for name, c := range map[string]struct {
		old, now              string
		lengthens, onlySleeps bool
	}{
		"a longer sleep":       {racySleep, "\t// Be patient.\n\ttime.Sleep(2 * time.Second) // Or more.\n", true, true},
		"another unit":         {racySleep, "\ttime.Sleep(time.Second)\n", true, true},
		"one more sleep":       {racySleep, racySleep + "\t<-time.After(time.Second)\n", false, true},
		"a longer timeout":     {"100 * time.Millisecond", "5 * time.Second", true, false},
		"a signal":             {racySleep, "\tq.Wait(5 * time.Second)\n", false, false},
		"polling":              {racySleep, "\tfor q.Len() > 0 {\n\t\ttime.Sleep(20 * time.Millisecond)\n\t}\n", false, false},
		"polling on one line":  {racySleep, "\tfor q.Len() > 0 { time.Sleep(20 * time.Millisecond) }\n", false, false},
		"a sleep that is gone": {racySleep, "", false, false},
		"another number":       {"start(ctx, 1)", "start(ctx, 2)", false, false},
	} {
		d := racyChange(c.old, c.now)
		if d.lengthensWait() != c.lengthens || d.onlySleeps() != c.onlySleeps {
			t.Errorf("%s: it lengthens a wait: %v; it has only sleeps: %v", name, d.lengthensWait(), d.onlySleeps())
		}
	}
}

func TestACheckThatIsGoneProvesNothing(t *testing.T) {
	failure := recipe.Failure{File: "queue_test.go", Line: 8, Source: `t.Fatal("not flushed")`}
	test := analyzer.Test{TestID: analyzer.TestID{Name: "TestFlush"}, File: "queue_test.go"}
	for name, c := range map[string]struct {
		change []string
		says   string
	}{
		"deleted":              {[]string{racyCheck, ""}, "removes"},
		"deleted, beside more": {[]string{racyCheck, "", "ctx, 1", "ctx, 2"}, "removes"},
		"only logged":          {[]string{"t.Fatal", "t.Log"}, "removes"},
		"never true":           {[]string{"q.Len() != 0", "false", "ctx, 1", "ctx, 2"}, "from ever failing"},
		"loosened":             {[]string{"q.Len() != 0", "q.Len() > 1"}, "nothing but rewrite"},
		"bypassed":             {[]string{racySleep, racySleep + "\tif q.Busy() {\n\t\treturn\n\t}\n"}, "get around"},

		"kept":             {[]string{racySleep, "\t<-q.Done()\n"}, ""},
		"waited for":       {[]string{racySleep + racyCheck, "\t<-q.Done()\n"}, ""},
		"polled":           {[]string{racyCheck, "\trequire.Eventually(t, q.IsEmpty, time.Minute, tick)\n"}, ""},
		"reworded, by fix": {[]string{"not flushed", "still full", "start(", "startSync("}, ""},
	} {
		d := racyChange(c.change...)
		got := d.whyCheckIsGone(failure, recipe.CauseTiming, d.editsTo([]analyzer.Test{test}))
		if !strings.Contains(got, c.says) || (got == "") != (c.says == "") {
			t.Errorf("%s: got %q, want %q", name, got, c.says)
		}
	}
}
