package proofs

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/lab/prove"
	"github.com/flakeodds/flakeodds/internal/lab/reproduce"
)

// proveByName leaves a folder as a proof does. It cannot run the test "missing", refutes "flaky", and proves any other.
func proveByName(_ context.Context, claim Claim, out string) (prove.Result, error) {
	if err := os.Mkdir(out, 0o755); err != nil || claim.Test == "missing" {
		return prove.Result{}, errors.Join(err, errors.New("no such test"))
	}
	verdict := analyzer.Verdict{Test: &analyzer.Test{TestID: analyzer.TestID{Name: claim.Test}}, Outcome: analyzer.Fixed}
	if claim.Test == "flaky" {
		verdict.Outcome = analyzer.Refuted
	}
	return prove.Result{Verdict: verdict}, os.WriteFile(filepath.Join(out, claim.Test), nil, 0o644)
}

func optionsFor(t *testing.T, content string) Options {
	t.Helper()
	dir := t.TempDir()
	o := Options{File: filepath.Join(dir, "result.json"), Out: filepath.Join(dir, "out"), Prove: proveByName}
	if err := os.WriteFile(o.File, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
	return o
}

func TestProveAll(t *testing.T) {
	const open = `{"test":"a","verdict":"unproven"}`
	for name, c := range map[string]struct {
		file, folders, says string
		allFixed            bool
		problems            int
	}{
		"no claim":          {file: `{"verdicts":[]}`, allFixed: true, says: "no open claim"},
		"a merged claim":    {file: `{"verdicts":[{"test":"a","verdict":"unproven","merged":true}]}`, allFixed: true, says: "no open claim"},
		"a fixed claim":     {file: `{"verdicts":[{"test":"a","verdict":"fixed"}]}`, allFixed: true, says: "already shown fixed"},
		"a refuted claim":   {file: `{"verdicts":[{"test":"a","verdict":"refuted"}]}`, says: "Push another fix"},
		"two claims":        {file: `{"verdicts":[` + open + `,{"test":"b","verdict":"no-baseline"}]}`, allFixed: true, folders: "1 2"},
		"one is not fixed":  {file: `{"verdicts":[{"test":"flaky","verdict":"unproven"},` + open + `]}`, folders: "1 2", says: "is not fixed"},
		"a byte order mark": {file: "\ufeff" + `{"verdicts":[` + open + "]}\r\n", allFixed: true, folders: "1"},
		"one is misspelt":   {file: `{"verdicts":[` + open + `],"unjudged_claims":["no test is named b"]}`, folders: "1", says: "is named b"},
		"a large incident": {
			file:    `{"implied_claims":["b"],"verdicts":[{"test":"b","verdict":"fixed"},` + strings.Repeat(`{"test":"b"},`, 7) + open + `]}`,
			folders: "2 3 4 5 6 9", says: "leaves 2 tests",
		},
		"one cannot be run": {file: `{"verdicts":[{"test":"missing"},` + open + `]}`, folders: "2", problems: 1, says: "could not be run"},
	} {
		t.Run(name, func(t *testing.T) {
			o := optionsFor(t, c.file)
			result, err := ProveAll(t.Context(), o)
			if err != nil {
				t.Fatal(err)
			}
			if result.AllFixed() != c.allFixed || len(result.Notes.Problems) != c.problems {
				t.Errorf("all are fixed: %v, with the problems %v", result.AllFixed(), result.Notes.Problems)
			}
			if text := result.Document().Markdown(); !strings.Contains(text, c.says) {
				t.Errorf("it does not say %q:\n%s", c.says, text)
			}

			var folders []string
			entries, err := os.ReadDir(o.Out)
			for _, entry := range entries {
				folders = append(folders, entry.Name())
			}
			if strings.Join(folders, " ") != c.folders || (err == nil) != (c.folders != "") {
				t.Errorf("the output folder has %q (%v), want %q", folders, err, c.folders)
			}
		})
	}
}

func TestAnotherFileIsNotTakenForOneWithNoClaims(t *testing.T) {
	for _, content := range []string{"", "Fixes-flake: TestFlush", "null", `{"tests":[]}`, `{"verdicts":[{}]}`, `{"verdicts":[`} {
		if _, err := ProveAll(t.Context(), optionsFor(t, content)); err == nil || !strings.Contains(err.Error(), "`json-file`") {
			t.Errorf("%q gives the error %v", content, err)
		}
	}
}

func TestAClaimBringsItsTestAndItsBar(t *testing.T) {
	file, err := readResultFile(optionsFor(t, `{
		"verdicts": [{"test": "cart::adds [webkit]", "bar": 0.003125, "max_rate": 0.01}],
		"tests": [{"id": "cart::adds"}, {"id": "cart::adds [webkit]", "classname": "cart", "name": "adds", "scope": "webkit",
			"file": "cart.spec.ts", "line": 3, "dialect": "playwright"}]}`).File)
	if err != nil {
		t.Fatal(err)
	}
	claim := file.openClaims()[0]

	id := analyzer.TestID{Class: "cart", Name: "adds", Scope: "webkit"}
	if diff := cmp.Diff(&analyzer.Test{TestID: id, File: "cart.spec.ts", Line: 3, Dialect: "playwright"}, claim.Known); diff != "" {
		t.Error(diff)
	}
	if o := claim.Tighten(analyzer.Options{Confidence: 0.95}); o.Confidence != 0.996875 || o.MaxRate != 0.01 {
		t.Errorf("laxer options become %v and %v", o.Confidence, o.MaxRate)
	}
	if o := claim.Tighten(analyzer.Options{Confidence: 0.999, MaxRate: 0.001}); o.Confidence != 0.999 || o.MaxRate != 0.001 {
		t.Errorf("stricter options become %v and %v", o.Confidence, o.MaxRate)
	}
}

func TestAClaimCarriesItsFailuresOnRecord(t *testing.T) {
	o := optionsFor(t, `{
		"verdicts": [{"test":"a"}, {"test":"b","provocation":{"reservation":"margin-widened"}}],
		"recorded_failures": [{"test":"a","message":"0 of 1 written","commit":"c1","conditions":[{"tz":"Asia/Tokyo"}]}]
	}`)
	file, err := readResultFile(o.File)
	if err != nil {
		t.Fatal(err)
	}
	claims := file.openClaims()

	want := []reproduce.Recorded{
		{Failure: analyzer.Failure{Message: "0 of 1 written"}, Commit: "c1"},
		{Conditions: analyzer.Conditions{"tz": "Asia/Tokyo"}},
	}
	if diff := cmp.Diff(want, claims[0].Recorded); diff != "" || claims[1].Recorded != nil {
		t.Errorf("the first claim differs by %s, and the second has %v", diff, claims[1].Recorded)
	}
	if !claims[0].MayUseRecipe() || claims[1].MayUseRecipe() {
		t.Error("a recipe is of use to the first claim, and not to the one whose margin only widened")
	}
}
