package prove

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/flakeodds/flakeodds/analyzer"
)

// wantNoTrials checks that the Action would find nothing in the output folder.
func wantNoTrials(t *testing.T, o Options) {
	t.Helper()
	if files := sideFiles(t, o, "base") + sideFiles(t, o, "head"); strings.Contains(files, "<testcase") {
		t.Errorf("the folder should hold no trial, and has:\n%s", files)
	}
}

// wantNoPassOfHead checks that the Action would find only a skip of the head.
func wantNoPassOfHead(t *testing.T, o Options) {
	t.Helper()
	if files := sideFiles(t, o, "head"); strings.Count(files, "<testcase") != 1 || !strings.Contains(files, "<skipped") {
		t.Errorf("the head should hold one skip, and has:\n%s", files)
	}
}

// goTests is a function of sh that prints what `go test -v` does: `tests A=PASS B=FAIL`.
const goTests = `tests() { for t; do echo "--- ${t#*=}: Test${t%=*} (0.00s)"; done; case "$*" in *FAIL*) exit 1; esac; }; `

const flakyA = goTests + "if " + everyThird + "; then tests A=PASS B=PASS; else tests A=FAIL B=PASS; fi"

func TestPassesThatProveNothingLeaveTheFolder(t *testing.T) {
	const crashes = goTests + everyThird + " && tests A=PASS B=PASS"
	const flakySubtest = goTests + "if " + everyThird + "; then tests A=PASS A/x=PASS; else tests A=FAIL A/x=FAIL; fi"
	for name, c := range map[string]struct{ base, head, test, says string }{
		"skipped":               {base: flakyA, head: goTests + "tests A=SKIP B=PASS", says: "it skips `TestA`"},
		"renamed":               {base: flakyA, head: goTests + "tests A2=PASS B=PASS", says: "it did not run `TestA`"},
		"renamed, with --test":  {base: flakyA, head: goTests + "tests A2=PASS", test: "TestA", says: "`TestA` did not run"},
		"no longer a test":      {base: flakyA, head: "true", says: "it did not run `TestA`"},
		"deleted after a crash": {base: crashes, head: goTests + "tests B=PASS", says: "it did not run `TestA`"},
		"a skipped subtest":     {base: flakySubtest, head: goTests + "tests A=PASS A/x=SKIP", test: "TestA", says: "it skips `TestA/x`"},
		"a late skip":           {base: everyThird, head: "[ $FLAKEODDS_TRIAL -lt 35 ] || echo '1 skipped'", says: "it was skipped"},
	} {
		t.Run(name, func(t *testing.T) {
			o := project(t, c.base, c.head)
			o.Command.Test = c.test
			if got := answer(t, o); !strings.Contains(got, c.says) || strings.Contains(got, "is fixed") {
				t.Errorf("want %q in:\n%s", c.says, got)
			}
			wantNoPassOfHead(t, o)
		})
	}
}

func TestARefusedProofLeavesNoTrials(t *testing.T) {
	const onlyBaseFails = `[ "$PWD" = "$FLAKEODDS_WORK_TREE" ] || ` + everyThird
	const doesNotBuild = `printf 'FAIL\tq [build failed]\n'; exit 1`
	for name, c := range map[string]struct {
		base, head, says string
		trials           int
	}{
		"the same code":                {base: onlyBaseFails, head: onlyBaseFails, trials: 30, says: "has the same code"},
		"the same code, in few trials": {base: onlyBaseFails, head: onlyBaseFails, trials: 6, says: "has the same code"},
		"the head does not build":      {base: everyThird, head: doesNotBuild, trials: 30, says: "on the head, trial"},
		"the base does not build":      {base: doesNotBuild, head: "true", trials: 30, says: "q [build failed]"},
	} {
		t.Run(name, func(t *testing.T) {
			o := project(t, c.base, c.head)
			o.Trials = c.trials
			if _, err := Prove(t.Context(), o); err == nil || !strings.Contains(err.Error(), c.says) {
				t.Errorf("the error is %v, want %q", err, c.says)
			}
			wantNoTrials(t, o)
		})
	}
}

func TestOnlyTheNamedTestsOwnResultCounts(t *testing.T) {
	const stopsAtB = goTests + "if " + everyThird + "; then tests B=PASS A=PASS; else tests B=FAIL; fi"
	for name, c := range map[string]struct{ base, head, says string }{
		"another test stops the base": {base: stopsAtB, head: goTests + "tests A=PASS", says: "another test failed"},
		"another test fails on both":  {base: flakyA, head: goTests + "tests A=PASS B=FAIL", says: "is fixed"},
		"a crash after its pass":      {base: flakyA, head: goTests + "tests A=PASS; exit 2", says: "is not fixed"},
	} {
		t.Run(name, func(t *testing.T) {
			o := project(t, c.base, c.head)
			o.Command.Test = "TestA"
			if got := answer(t, o); !strings.Contains(got, c.says) {
				t.Errorf("want %q in:\n%s", c.says, got)
			}
		})
	}
}

func TestACrashThatNoReportShowsTakesThePassesOutOfTheFolder(t *testing.T) {
	const report = `echo '<testsuite><testcase name="A"/></testsuite>' >junit.xml; `
	o := project(t, report+everyThird, report+"[ $FLAKEODDS_TRIAL -lt 20 ] || kill -9 $$")
	o.Command.Reports = "junit.xml"
	if got := answer(t, o); !strings.Contains(got, "is not fixed") {
		t.Errorf("the answer is:\n%s", got)
	}
	if files := sideFiles(t, o, "head"); strings.Contains(files, `name="A"`) {
		t.Errorf("the head still has:\n%s", files)
	}
}

func TestAHeadThatHangsIsEndedAndNotFixed(t *testing.T) {
	o := project(t, "true", "sleep 600")
	o.For = 300 * time.Millisecond
	o.Command.Parallel = 2
	if got := answer(t, o); !strings.Contains(got, "seemed to hang") {
		t.Errorf("the answer is:\n%s", got)
	}
	wantNoPassOfHead(t, o)
}

func TestAMarkerInAnUntrackedFileMasksTheHead(t *testing.T) {
	o := project(t, everyThird, "true")
	must(t, os.WriteFile(".mocharc.json", []byte(`{"retries": 9}`+"\n"), 0o644))
	result, err := Prove(t.Context(), o)
	must(t, err)
	if v := result.Verdict; v.Outcome != analyzer.Unproven || !v.HasCaveat(analyzer.CaveatMasked) || v.After.Trials > 3 {
		t.Errorf("the verdict is %+v", v)
	}
	wantNoPassOfHead(t, o)
}

func TestTheCaveatsOfAProof(t *testing.T) {
	for name, c := range map[string]struct {
		base, head string
		trials     int
		want       string
	}{
		"a known runner":     {base: flakyA, head: goTests + "tests A=PASS B=PASS C=SKIP", trials: 100},
		"an unknown command": {base: everyThird, head: "true", trials: 100, want: CaveatExitCodeOnly},
		"a small budget":     {base: flakyA, head: goTests + "tests A=PASS B=PASS", trials: 20, want: CaveatMayBePartial},
	} {
		t.Run(name, func(t *testing.T) {
			o := project(t, c.base, c.head)
			o.Trials = c.trials
			result, err := Prove(t.Context(), o)
			must(t, err)
			codes := ""
			for _, caveat := range result.Verdict.Caveats {
				codes += caveat.Code
			}
			if !result.IsFixed() || codes != c.want {
				t.Errorf("the verdict is %s with the caveats %q, want %q", result.Verdict.Outcome, codes, c.want)
			}
		})
	}
}

func TestAProofThatIsKilledLeavesNoTrials(t *testing.T) {
	const report = `report() { echo "<testsuite><testcase name='A'>$1</testcase></testsuite>" >junit.xml; }; `
	o := project(t, report+"if "+everyThird+"; then report; else report '<failure/>'; fi", report+"report")
	o.Command.Reports = "junit.xml"
	// The folder is as a kill would leave it after each trial.
	o.Progress = func(_, _ analyzer.Tally) { wantNoTrials(t, o) }

	if got := answer(t, o); !strings.Contains(got, "is fixed") || !strings.Contains(sideFiles(t, o, "head"), "<testcase") {
		t.Errorf("the proof that ends by itself should leave its reports, and says:\n%s", got)
	}
}
