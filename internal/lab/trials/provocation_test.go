package trials

import (
	"path/filepath"
	"strings"
	"testing"
)

// tell returns a line of sh that does what a provoking command does.
func tell(outcome Outcome) string {
	return `echo '{"id":"1","kind":"the cut","outcome":"` + string(outcome) + `","why":"no cluster"}' >>$FLAKEODDS_PROVOCATIONS; `
}

func TestAFailureCountsOnlyIfItsProvocationCausedIt(t *testing.T) {
	for name, c := range map[string]struct {
		script string
		want   Outcome
		why    string
	}{
		"the words alone":        {script: "echo flakeodds partition replay plan.yml; exit 1", want: Failed},
		"a provoked failure":     {script: tell(Void) + tell(Failed) + "exit 1", want: Failed},
		"a provoked pass":        {script: tell(Void) + tell(Passed), want: Passed},
		"an unfinished attempt":  {script: tell(Void) + "exit 1", want: Void, why: "not under the cut: no cluster"},
		"a later step's failure": {script: tell(Passed) + "echo lint >&2; exit 1", want: Void, why: "not under the cut: lint"},
		"a damaged line":         {script: "echo '{' >$FLAKEODDS_PROVOCATIONS; exit 1", want: Void, why: "cannot be read"},
	} {
		t.Run(name, func(t *testing.T) {
			_, made := repeat(t, shell(t, c.script), 1, Variant{})
			if made[0].Outcome != c.want || !strings.Contains(made[0].Why, c.why) {
				t.Errorf("the trial is %s (%s), want %s (%s)", made[0].Outcome, made[0].Why, c.want, c.why)
			}
		})
	}
}

func TestTheReportOfAnUnprovokedFailureIsNotKept(t *testing.T) {
	command := shell(t, tell(Passed)+writeReport(failA))
	command.Reports = "junit.xml"
	_, made := repeat(t, command, 1, Variant{Dir: t.TempDir()})
	if kept, _ := filepath.Glob(filepath.Join(command.Out, "1", "*.xml")); made[0].Outcome != Void || len(kept) > 0 {
		t.Errorf("the trial is %s, and kept %v", made[0].Outcome, kept)
	}
}

func TestParallelTrialsKeepTheirProvocationsApart(t *testing.T) {
	command := shell(t, "[ $((FLAKEODDS_TRIAL % 2)) = 0 ] || exit 0; "+tell(Passed))
	command.Parallel = 4
	_, made := repeat(t, command, 8, Variant{})
	for _, trial := range made {
		if want := 1 - trial.Number%2; len(trial.Provocations) != want {
			t.Errorf("trial %d has %v", trial.Number, trial.Provocations)
		}
	}
}

func TestANestedSeriesPassesItsProvocationsOn(t *testing.T) {
	outer := filepath.Join(t.TempDir(), "outer")
	command := shell(t, tell(Void)+tell(Failed)+"exit 1")
	command.Env = append(command.Env, ProvocationsVariable+"="+outer)
	_, made := repeat(t, command, 1, Variant{})

	told, err := readProvocations(outer)
	must(t, err)
	if len(told) != 1 || told[0].Outcome != Failed || len(made[0].Provocations) != 1 {
		t.Errorf("the outer trial was told %v, and the inner one %v", told, made[0].Provocations)
	}
}

func TestAProvocationIsVoidUntilItEnds(t *testing.T) {
	file := filepath.Join(t.TempDir(), "provocations")
	env := []string{ProvocationsVariable + "=" + file}
	wantOnly := func(want Outcome) {
		t.Helper()
		told, err := readProvocations(file)
		must(t, err)
		if len(told) != 1 || told[0].Outcome != want {
			t.Errorf("the file tells of %v, want one that is %s", told, want)
		}
	}

	announcement, err := Announce(env, "the cut")
	must(t, err)
	_, err = Announce(EnvForChildren(env), "a child's cut")
	must(t, err)
	wantOnly(Void)
	must(t, announcement.End(Provocation{Name: "plan 1", Outcome: Passed}))
	wantOnly(Passed)

	if _, err := Announce([]string{ProvocationsVariable + "=" + filepath.Join(file, "below")}, "the cut"); err == nil {
		t.Error("a file that cannot be written gave no error")
	}
}
