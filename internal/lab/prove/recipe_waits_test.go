package prove

import (
	"testing"

	"github.com/flakeodds/flakeodds/internal/lab/recipe"
)

func TestWaitsThatOnlyGrow(t *testing.T) {
	for name, c := range map[string]struct {
		old, now              string
		lengthens, onlySleeps bool
	}{
		"a longer sleep":       {racySleep, "\t// Be patient.\n\ttime.Sleep(2 * time.Second) // Or more.\n", true, true},
		"a shorter sleep":      {racySleep, "\ttime.Sleep(5 * time.Millisecond)\n", false, true},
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

func TestOnlyATimerMayBeGoneForGood(t *testing.T) {
	sleep := []recipe.Delay{{Source: "time.Sleep(10 * time.Millisecond)"}}
	for name, c := range map[string]struct {
		lost []recipe.Delay
		now  string
		want bool
	}{
		"an event in its place":   {sleep, "\tq.OnFlush(check)\n", true},
		"a library's wait":        {sleep, "\tclock.Pause(50)\n", false},
		"a line that is no timer": {[]recipe.Delay{{Source: "go q.flush()"}}, "\tpool.Submit(q.flush)\n", false},
	} {
		if got := racyChange(racySleep, c.now).takesTimersAway(c.lost); got != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestAConstantMayHoldAWaitsLength(t *testing.T) {
	for line, isAmount := range map[string]bool{
		"const startup = 500 * time.Millisecond": true,
		"export const SETTLE: number = 5_000;":   true,
		"SETTLE = 0.5  # seconds":                true,
		"done := make(chan bool, 1)":             false,
		"limit = 10 + extra":                     false,
	} {
		if d := racyChange(racySleep, "\ttime.Sleep(startup)\n\t"+line+"\n"); d.onlySleepsOrAmounts() != isAmount {
			t.Errorf("%s: got %v", line, !isAmount)
		}
	}
}
