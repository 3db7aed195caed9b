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

func TestAWaitMayLoseItsTimeLimit(t *testing.T) {
	limited := checkChange{old: []string{"select {", "case <-q.Done:", "case <-time.After(limit):", `t.Fatal("late")`}}
	if limited.mayBeFix() {
		t.Error("a wait that is gone may be a fix")
	}
	limited.now = []string{"<-q.Done"}
	if !limited.mayBeFix() {
		t.Error("a wait without a limit cannot be a fix")
	}
}

func TestAPinnedSeedOrZoneIsSeen(t *testing.T) {
	for line, isPin := range map[string]bool{
		"random.seed(42)":              true,
		"time.Local = time.UTC":        true,
		`t.Setenv("TZ", "UTC")`:        true,
		"day := now.In(time.Local)":    false,
		"rand.Seed(time.Now().Unix())": false,
	} {
		if got := racyChange(racySleep, "\t"+line+"\n").addedPin(); (got == line) != isPin {
			t.Errorf("%s: got %q", line, got)
		}
	}
}
