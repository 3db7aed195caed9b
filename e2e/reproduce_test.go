package e2e

// This file takes a planted flake of each kind from `reproduce` to `prove`.
//
// Each file of testdata/causes is a project like those of printed_command_test.go. Its files below fixed/ mend the
// flake, and any below longer/ only wait longer. The lines above the files give its `needs` and its `test`, and:
//
//	command: the command after --, if the test has no runner
//	cause:   the cause that reproduce must name
//	where:   a part of the one place, test or setting that it must blame

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

// reproduction is the JSON of `reproduce`.
type reproduction struct {
	Reproduced  bool     `json:"reproduced"`
	Cause       string   `json:"cause"`
	Where       []string `json:"where"`
	Failed      int      `json:"failed"`
	Trials      int      `json:"trials"`
	PlainFailed int      `json:"plain_failed"`
}

func TestPlantedFlakesGoFromReproduceToProve(t *testing.T) {
	slow(t, "it starts real test runners many times")
	t.Parallel()
	archives, err := filepath.Glob("testdata/causes/*.txtar")
	must(t, err)
	for _, archive := range archives {
		t.Run(strings.TrimSuffix(filepath.Base(archive), ".txtar"), func(t *testing.T) {
			t.Parallel()
			p := plant(t, archive)
			p.env = append(p.env, "TZ=UTC", "PYTHONHASHSEED=0")
			recipe := filepath.Join(t.TempDir(), "recipe.yml")
			p.reproduce(recipe)

			write(t, p.dir, map[string]string{"NOTES": "This changes nothing."})
			equal(t, "the verdict on a change that does nothing", p.proveWith(recipe).Verdict, "refuted")
			if len(p.longerWait) > 0 {
				write(t, p.dir, p.longerWait)
				if v := p.proveWith(recipe); v.Verdict == "fixed" {
					t.Errorf("a longer wait was called fixed: %+v", v)
				}
			}
			write(t, p.dir, p.fix)
			equal(t, "the verdict on the fix", p.proveWith(recipe).Verdict, "fixed")
		})
	}
}

func (p plantedFlake) withCommand(args ...string) []string {
	if command := p.said["command"]; command != "" {
		return slices.Concat(args, []string{"--"}, strings.Fields(command))
	}
	return args
}

func (p plantedFlake) reproduce(recipe string) {
	t := p.t
	t.Helper()
	status := func() string { return program(t, p.dir, nil, "git", "status", "--porcelain", "--ignored").stdout }
	before := status()
	ran := flakeodds(t, p.dir, p.env, p.withCommand("reproduce", p.test, "--out", recipe, "--format", "json")...).wantCode(0)

	found := decode[reproduction](t, ran.stdout)
	isBlamed := len(found.Where) == 1 && strings.Contains(found.Where[0], p.said["where"])
	if !found.Reproduced || found.Cause != p.said["cause"] || !isBlamed || found.Trials != 20 || found.Failed <= found.PlainFailed {
		t.Fatalf("want the cause %s at %s, got\n%s", p.said["cause"], p.said["where"], ran.stdout)
	}
	equal(t, "the user's files", status(), before)
}

func (p plantedFlake) proveWith(recipe string) verdictResult {
	p.t.Helper()
	out := filepath.Join(p.t.TempDir(), "proof")
	args := p.withCommand("prove", "--base", "main", "--recipe", recipe, "--seed", "1", "--out", out, "--format", "json")
	ran := flakeodds(p.t, p.dir, p.env, args...)
	if ran.code > 1 {
		p.t.Fatalf("prove gave no verdict\n%s", ran.stderr)
	}
	return ran.json().Verdicts[0]
}

// Each command of this story is the one that the last has printed.
func TestAPanicGoesFromReproduceThroughRecrashToProve(t *testing.T) {
	slow(t, "it builds a Go package many times")
	t.Parallel()
	p := plant(t, "testdata/zone_panic.txtar")
	p.env = append(p.env, "TZ=UTC")
	runPrinted := func(output, pattern string) exit {
		command := regexp.MustCompile(pattern).FindStringSubmatch(output)
		if command == nil {
			t.Fatalf("no command matches %s in\n%s", pattern, output)
		}
		return program(t, p.dir, p.env, "sh", "-c", command[1]).wantCode(0)
	}

	write(t, p.dir, map[string]string{"zones_test.go": read(t, p.dir, "zones_test.go") + "\n// This is not committed.\n"})
	found := flakeodds(t, p.dir, p.env, "reproduce", p.test).wantCode(0)
	found.says("commit the flaky code first")
	written := runPrinted(found.stdout, "`(env TZ=[^`]* recrash [^`]*)`")
	write(t, p.dir, p.fix)
	runPrinted(written.stdout, "`(flakeodds prove [^`]*)`").says("`TestRecrashLabel` is fixed", "5/5 on the new regression test")
}

// scriptProject makes a repository in a folder of its own, whose test is a script.
func scriptProject(t *testing.T, script string) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "work")
	write(t, dir, map[string]string{"check.sh": script})
	commitAll(t, dir)
	return dir
}

func TestReproduceSaysNoMoreThanItKnows(t *testing.T) {
	t.Parallel()
	dir := scriptProject(t, `[ "$TZ" != Etc/GMT+12 ] || { echo 'it is still yesterday'; exit 1; }`)
	flakeodds(t, dir, nil, "reproduce", "check", "--out", "flakes/date.yml", "--", "sh", "check.sh").wantCode(0).says(
		"`check` can fail", "Fails 20/20 with `TZ=Etc/GMT+12`, and 0/20 without.", "it is still yesterday", "No failure is on record",
		"--recipe flakes/date.yml -- sh check.sh")
	lacks(t, read(t, dir, "flakes/date.yml"), "check.sh")

	flakeodds(t, dir, nil, "reproduce", "check", "-n", "4", "--", "true").wantCode(1).
		says("was not reproduced", "cut short", "alone: 0/1 failed", "in other time zones and locales: 0/2 failed")
	flakeodds(t, dir, nil, "reproduce", "check", "--", "false").wantCode(0).says("fails every time", "broken rather than flaky")
}

func TestReproduceRefusesBadInputAtOnce(t *testing.T) {
	t.Parallel()
	dir := scriptProject(t, "true")
	flakeodds(t, dir, nil, "reproduce").wantCode(2).says("give the test's name")
	flakeodds(t, dir, nil, "reproduce", "adds", "an", "item").wantCode(2).says("in quotes")
	flakeodds(t, dir, nil, "reproduce", "TestMissing").wantCode(3).says("found no test named `TestMissing`")
	flakeodds(t, dir, nil, "reproduce", "check", "--", "no-such-program").wantCode(3).says("cannot start")
	flakeodds(t, dir, nil, "reproduce", "check", "--out", "check.sh", "--", "true").wantCode(3).says("is not overwritten")
	equal(t, "the script", read(t, dir, "check.sh"), "true")
}

func TestAnInterruptedSearchLeavesNothingBehind(t *testing.T) {
	t.Parallel()
	notes := t.TempDir()
	dir := scriptProject(t, `touch litter; sleep 600 & echo $! >"$1/new"; mv "$1/new" "$1/pid"; wait`)
	cmd := newCommand(t, dir, nil, binary, "reproduce", "check", "--", "sh", "check.sh", notes)
	must(t, cmd.Start())
	awaitFile(t, notes, "pid")
	must(t, cmd.Process.Signal(os.Interrupt))
	finish(t, cmd, cmd.Wait()).wantCode(1).says("cut short")

	pid, err := strconv.Atoi(strings.TrimSpace(read(t, notes, "pid")))
	must(t, err)
	await(t, "the end of the test's child", func() bool {
		state, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat") // A process that is gone has no such file.
		return syscall.Kill(pid, 0) != nil || strings.Contains(string(state), ") Z ")
	})
	left, err := filepath.Glob(filepath.Join(filepath.Dir(dir), "*"))
	must(t, err)
	equal(t, "the folders beside the work tree", len(left), 1)
	equal(t, "the changes to the work tree", program(t, dir, nil, "git", "status", "--porcelain").stdout, "")
}
