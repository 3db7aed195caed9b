package view

import (
	"strings"
	"testing"

	"github.com/flakeodds/flakeodds/analyzer"
)

var onMain = Context{Options: analyzer.Options{DefaultBranch: "main", Confidence: 0.95}}

func TestNextStep(t *testing.T) {
	pull := VerdictContext{Context: onMain}
	required := VerdictContext{Context: onMain, MustProve: true}
	merged := analyzer.Claim{Merge: "abc"}
	for _, c := range []struct {
		name    string
		context VerdictContext
		verdict analyzer.Verdict
		want    string
	}{
		{
			"few reruns are missing", pull,
			analyzer.Verdict{Outcome: analyzer.Unproven, RerunsMissing: 3},
			"re-run the test job 3 more times. Or merge it unproven: runs on `main` keep counting.",
		},
		{
			"a proof is required", required,
			analyzer.Verdict{Outcome: analyzer.Unproven, RerunsMissing: 1},
			"re-run the test job once more.",
		},
		{
			"nobody would re-run so often", required,
			analyzer.Verdict{Outcome: analyzer.Unproven, RerunsMissing: 6},
			"run `flakeodds prove --base main -- YOUR TEST COMMAND`.",
		},
		{
			"the claim is merged", pull,
			analyzer.Verdict{Outcome: analyzer.Unproven, Claim: merged},
			"wait: runs on `main` keep counting.",
		},
		{
			"a required proof is skipped", required,
			analyzer.Verdict{Outcome: analyzer.NotRun, Absence: analyzer.AbsenceSkipped},
			"remove the skip, so that the test runs. To merge without a proof, remove the claim.",
		},
		{
			"a report was unreadable", VerdictContext{Context: onMain, Unread: 1},
			analyzer.Verdict{Outcome: analyzer.Fixed},
			"mend what could not be read, and judge again.",
		},
		{
			"the command has advice of its own", VerdictContext{Advice: func(analyzer.Verdict) string { return "wait." }},
			analyzer.Verdict{Outcome: analyzer.Unproven},
			"wait.",
		},
	} {
		c.verdict.Test = &analyzer.Test{TestID: analyzer.TestID{Name: "T"}}
		if got := c.context.next(c.verdict); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestProveCommandIsSafeToPaste(t *testing.T) {
	const placeholder = "-- YOUR TEST COMMAND`"
	for id, want := range map[analyzer.TestID]string{
		{Class: "p", Name: "TestA/$(rm x)"}:          `--test 'p::TestA/$(rm x)'`,
		{Class: "p", Name: "TestA/it's"}:             `--test 'p::TestA/it'"'"'s'`,
		{Class: "-exec=rm", Name: "TestA"}:           `--test -exec=rm::TestA`,
		{Class: "p", Name: "TestA\nrm x"}:            placeholder,
		{Class: "p", Name: "TestA/`rm x`"}:           placeholder,
		{Class: "p", Name: strings.Repeat("T", 400)}: placeholder,
	} {
		got := onMain.proveCommand(&analyzer.Test{TestID: id, Dialect: "gotestsum"})
		if !strings.Contains(got, want) {
			t.Errorf("%q gives %s, which lacks %s", id, got, want)
		}
	}
}

func TestANearMissIsNotRoundedOntoItsBar(t *testing.T) {
	if got := chanceBeside(0.0503, 0.05); got != "5.03%" {
		t.Errorf("got %s, want 5.03%%", got)
	}
}

func TestRunLink(t *testing.T) {
	site := Site{URL: "https://h.example/o/r"}
	for want, labels := range map[string]analyzer.Labels{
		"[run 7](https://h.example/o/r/actions/runs/7/attempts/1)":            {Run: "7"},
		"[run 7, attempt 2](https://h.example/o/r/actions/runs/7/attempts/2)": {Run: "7", Attempt: 2},
		"commit `head`": {Run: "7](https://evil.example)", Commit: "merge", Head: "head"},
	} {
		if got := site.RunLink(&labels); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestRenameCommandTellsNamesakesApart(t *testing.T) {
	got := RenameCommand(analyzer.TestID{Name: "renders ok"}, analyzer.TestID{Name: "renders ok", Scope: "packages/web"})
	if want := "`flakeodds rename '::renders ok' 'renders ok [packages/web]'`"; got != want {
		t.Errorf("the command is %s, want %s", got, want)
	}

	got = RenameCommand(analyzer.TestID{Class: " opens", Name: " opens"}, analyzer.TestID{Class: " opens up", Name: " opens up"})
	if want := "`flakeodds rename ' opens:: opens' ' opens up:: opens up'`"; got != want {
		t.Errorf("the command for jest is %s, want %s", got, want)
	}
}
