package e2e

// This file takes planted flakes from a real runner's report to the comment, and from the comment's command to "fixed".
//
// Each file of testdata/flakes is a project with one flaky test, which passes only if FLAKEODDS_TRIAL is a multiple of 3.
// Its files below fixed/ replace the others to fix that test. The lines above the files say:
//
//	needs: a line of sh that succeeds if the runner is installed
//	suite: a line of sh that runs the suite from the top, as CI would, and leaves its JUnit in the folder $REPORTS
//	test:  the test's name as a user would type it, with no history
//	fails: a part of the failure's message, if the runner is asked for that
//	claim: its name in the pull request, if that is another

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/tools/txtar"

	"github.com/flakeodds/flakeodds/internal/testkit/hubtest"
)

func TestPrintedCommand(t *testing.T) {
	slow(t, "it starts real test runners many times")
	t.Parallel()
	for _, name := range []string{"go", "pytest", "jest", "vitest", "mocha", "node-test"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			provePlantedFlake(t, plant(t, filepath.Join("testdata/flakes", name+".txtar")))
		})
	}
}

// A plantedFlake is a project on disk, with its flaky code committed on main.
type plantedFlake struct {
	t                         *testing.T
	dir                       string
	suite, test, claim, fails string
	// said holds all the lines above the files, by their keys.
	said map[string]string
	// fix mends the flake. longerWait, from the files below longer/, only waits longer.
	fix, longerWait map[string]string
	env             []string
	// moreFlags is added to the printed command, and starts with a space.
	moreFlags string
}

// plant unpacks a project, or skips the test if its runner is not installed.
func plant(t *testing.T, archivePath string) plantedFlake {
	t.Helper()
	archive, err := txtar.ParseFile(archivePath)
	must(t, err)
	said := map[string]string{}
	for line := range strings.Lines(string(archive.Comment)) {
		key, value, _ := strings.Cut(strings.TrimSpace(line), ": ")
		said[key] = value
	}
	if err := exec.CommandContext(t.Context(), "sh", "-c", said["needs"]).Run(); err != nil {
		t.Skipf("the runner is not installed, since `%s` fails: %v", said["needs"], err)
	}

	p := plantedFlake{
		t: t, dir: filepath.Join(t.TempDir(), "work"), said: said, fix: map[string]string{}, longerWait: map[string]string{},
		suite: said["suite"], test: said["test"], fails: said["fails"], claim: cmp.Or(said["claim"], said["test"]),
		env: append(goEnv(t), "PATH="+filepath.Dir(binary)+string(filepath.ListSeparator)+os.Getenv("PATH")),
	}
	for _, file := range archive.Files {
		if name, isFix := strings.CutPrefix(file.Name, "fixed/"); isFix {
			p.fix[name] = string(file.Data)
		} else if name, isLonger := strings.CutPrefix(file.Name, "longer/"); isLonger {
			p.longerWait[name] = string(file.Data)
		} else {
			write(t, p.dir, map[string]string{file.Name: string(file.Data)})
		}
	}
	commitAll(t, p.dir)
	p.installNodeModules(said["needs"])
	return p
}

// installNodeModules gives a project that ignores node_modules the folder from which its runner is on PATH.
func (p plantedFlake) installNodeModules(needs string) {
	p.t.Helper()
	ignored, _ := os.ReadFile(filepath.Join(p.dir, ".gitignore")) // A project may ignore nothing.
	if !strings.Contains(string(ignored), "node_modules") {
		return
	}
	runner, err := exec.LookPath(strings.Fields(needs)[0])
	must(p.t, err)
	must(p.t, os.Symlink(filepath.Dir(filepath.Dir(runner)), filepath.Join(p.dir, "node_modules")))
}

// runSuite runs the whole suite as a job would, and returns its reports as files of a workspace.
func (p plantedFlake) runSuite(trial int) map[string]string {
	p.t.Helper()
	reports := p.t.TempDir()
	env := slices.Concat(p.env, []string{"REPORTS=" + reports, fmt.Sprint("FLAKEODDS_TRIAL=", trial)})
	ran := program(p.t, p.dir, env, "sh", "-c", p.suite)
	files := filesBelow(p.t, reports, "reports/")
	if len(files) == 0 {
		p.t.Fatalf("the suite wrote no report\n%s%s", ran.stdout, ran.stderr)
	}
	return files
}

// filesBelow returns the files in a folder, by their paths from it with a prefix.
func filesBelow(t *testing.T, dir, prefix string) map[string]string {
	t.Helper()
	files := map[string]string{}
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[prefix+name] = read(t, dir, name)
		}
		return err
	}))
	return files
}

var printedCommand = regexp.MustCompile("`(flakeodds prove [^`]+)`")

func provePlantedFlake(t *testing.T, p plantedFlake) {
	t.Helper()
	// With no history, the checkout alone leads to the test.
	flakeodds(t, p.dir, p.env, "run", "-n", "3", "--test", p.test).wantCode(1).says("2/3 (66.7%) of trials failed", p.fails)

	r := newRepo(t)
	r.now = time.Now().UTC().Truncate(time.Hour).Add(-2 * time.Hour) // The runners date their reports by the real clock.
	r.push().runOn(p.runSuite(3)).wantCode(0)
	r.push().runOn(p.runSuite(1)).wantCode(0)
	write(t, p.dir, p.fix)
	pull := r.pushTo(r.openPull(1, "Lose nothing", "Fixes-flake: `"+p.claim+"`"))
	pull.runOn(p.runSuite(2)).wantVerdict("no-baseline")
	contains(t, r.comment(1), "/OWNER/flakeodds#install)")
	printed := printedCommand.FindStringSubmatch(r.comment(1))
	if printed == nil {
		t.Fatalf("the comment has no command:\n%s", r.comment(1))
	}

	hubtest.Git(t, p.dir, nil, "remote", "add", "origin", r.Remote())
	statusBefore := hubtest.Git(t, p.dir, nil, "status", "--porcelain")
	proof := filepath.Join(t.TempDir(), "proof")
	env := slices.Concat(p.env, []string{"GITHUB_SERVER_URL=" + r.URL, "GITHUB_TOKEN=" + hubtest.Token, "PROOF=" + proof})
	program(t, p.dir, env, "sh", "-c", printed[1]+p.moreFlags+` --seed 1 --out "$PROOF"`).wantCode(0).says("is fixed")
	equal(t, "the work tree's changes", hubtest.Git(t, p.dir, nil, "status", "--porcelain"), statusBefore)

	pull.rerun().with("reports", "proof").runOn(filesBelow(t, proof, "proof/")).wantVerdict("fixed")
}
