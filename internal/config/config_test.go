package config

import (
	"testing"

	"github.com/flakeodds/flakeodds/analyzer"
)

func TestSettingsAcceptAndRefuse(t *testing.T) {
	cases := map[string]struct{ good, bad []string }{
		"confidence":         {good: []string{"0.99", "99%", " 90 % "}, bad: []string{"95", "1", "0.2", "NaN", "0,95"}},
		"window-days":        {good: []string{"1", "36500"}, bad: []string{"0", "90d", "36501"}},
		"max-rate":           {good: []string{"0.01", "1%"}, bad: []string{"0", "1", "-0.1"}},
		"ignore-conditions":  {good: []string{"", "shard, job\nos"}, bad: []string{"os=linux"}},
		"repeat-correlation": {good: []string{"0", "1"}, bad: []string{"2", "high"}},
	}
	for name, c := range cases {
		setting, _ := Find(name)
		for _, text := range c.good {
			if err := setting.Check(text); err != nil {
				t.Errorf("%s refuses %q: %v", setting.Name, text, err)
			}
			if err := Resolve(Values{name: text}, nil).Options.Validate(); err != nil {
				t.Errorf("%s accepts %q, which the analyzer does not: %v", setting.Name, text, err)
			}
		}
		for _, text := range c.bad {
			if setting.Check(text) == nil {
				t.Errorf("%s accepts %q", setting.Name, text)
			}
		}
	}
}

func TestCount(t *testing.T) {
	got, err := Count(" 24 / 200")
	if want := (analyzer.Tally{Passed: 176, Failed: 24}); err != nil || got != want {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
	for _, text := range []string{"200/24", "-1/5", "24/", "1/2000000000"} {
		if _, err := Count(text); err == nil || !IsCount(text) {
			t.Errorf("%q should look like a count, and be refused as one", text)
		}
	}
}

func TestHistoryRepositoryIsOnlyAName(t *testing.T) {
	setting, _ := Find("history-repository")
	for name, isGood := range map[string]bool{
		"acme/queue-history": true, "acme_eu/.flakes": true, "a/b.c": true,
		"history": false, "acme/..": false, "../acme": false, "acme/queue/x": false, "acme/queue.git": false, "-acme/queue": false,
		"https://example.com/acme/queue": false, "git@example.com:acme/queue": false, "example.com/queue": false, "acme/queue\nx": false,
	} {
		if err := setting.Check(name); (err == nil) != isGood {
			t.Errorf("%q gives the error %v", name, err)
		}
	}
}
