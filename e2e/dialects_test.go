package e2e

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"
)

// An expectation is a runner's folder's expected.json.
type expectation struct {
	Tests []struct {
		tally
		Name, Classname, Fold string
		Synthetic             bool
		Parts                 []tally
		Own                   *int `json:"own_failures"`
	}
}

func analyzeJSON(t *testing.T, dir string, paths ...string) exit {
	t.Helper()
	return flakeodds(t, dir, nil, append([]string{"analyze", "--format", "json"}, paths...)...)
}

func runnerFolders(t *testing.T) []string {
	t.Helper()
	folders, err := filepath.Glob("../testdata/runners/*")
	must(t, err)
	equal(t, "there are runners", len(folders) > 90, true)
	return folders
}

func TestEveryRunner(t *testing.T) {
	t.Parallel()
	for _, folder := range runnerFolders(t) {
		t.Run(filepath.Base(folder), func(t *testing.T) {
			type key struct{ class, name string }
			got := analyzeJSON(t, folder, ".").wantCode(0).json()
			tallies, tests := map[key]tally{}, map[key][]testResult{}
			for _, test := range got.Tests {
				k := key{test.Classname, test.Name}
				tallies[k], tests[k] = tallies[k].plus(test.tally), append(tests[k], test)
			}
			var total tally
			want := map[key]tally{}
			for _, test := range decode[expectation](t, read(t, folder, "expected.json")).Tests {
				k := key{test.Classname, cmp.Or(test.Fold, test.Name)}
				if strings.HasPrefix(k.name, "/") {
					k.name = path.Base(k.name) // so that the id does not depend on the checkout
				}
				want[k], total = want[k].plus(test.tally), total.plus(test.tally)
				equal(t, fmt.Sprint("tests named ", k), len(tests[k]), max(1, len(test.Parts)))
				kind := tests[k][0].Kind
				equal(t, fmt.Sprint(k, " is no test"), kind == "build" || kind == "hook", test.Synthetic)
				equal(t, fmt.Sprint(k, " only echoes"), kind == "parent", test.Own != nil && *test.Own == 0 && test.Failed > 0)
				if kind != "" && kind != "ambiguous" {
					equal(t, fmt.Sprint(k, " is flaky"), tests[k][0].Status == "flaky", false)
				}
			}
			equal(t, "tallies", fmt.Sprint(tallies), fmt.Sprint(want))
			equal(t, "totals", got.Totals.tally, total)
		})
	}
}

// checkTable checks the files of a folder against its expected.tsv.
func checkTable(t *testing.T, folder string) {
	t.Helper()
	for _, row := range strings.Split(strings.TrimRight(read(t, folder, "expected.tsv"), "\n"), "\n")[1:] {
		fields := strings.Split(row, "\t")
		t.Run(fields[0], func(t *testing.T) {
			out, code := analyzeJSON(t, folder, fields[0]), 0
			if strings.HasPrefix(fields[4], "refuse") {
				code = 3
				equal(t, "the file at fault", out.json().Problems[0].File, fields[0])
			}
			totals := out.wantCode(code).json().Totals
			equal(t, "totals", fmt.Sprint(totals.Passed, totals.Failed, totals.Skipped), strings.Join(fields[1:4], " "))
		})
	}
}

func TestOddFiles(t *testing.T) {
	t.Parallel()
	checkTable(t, "../testdata/edge")
}

func TestOtherProjectsReports(t *testing.T) {
	t.Parallel()
	const folder = "../../shared/reports/public"
	if _, err := os.Stat(folder); err != nil {
		t.Skip("these reports belong to other projects, and are not part of this repository")
	}
	checkTable(t, folder)
}

func TestIDsDoNotDependOnTheCheckout(t *testing.T) {
	t.Parallel()
	ids := func(dir string) (all string) {
		for _, test := range analyzeJSON(t, dir, ".").wantCode(0).json().Tests {
			all += test.ID + "\n"
		}
		return all
	}
	for _, folder := range runnerFolders(t) {
		report, err := os.ReadFile(filepath.Join(folder, "report.xml"))
		if err != nil || !strings.Contains(string(report), `="/home/runner`) {
			continue
		}
		for _, root := range []string{`D:\a\demo\demo\`, "/srv/build 17/"} {
			dir := t.TempDir()
			write(t, dir, map[string]string{"report.xml": strings.ReplaceAll(string(report), "/home/runner/work/demo/demo/", root)})
			equal(t, folder+" under "+root, ids(dir), ids(folder))
		}
	}
}
