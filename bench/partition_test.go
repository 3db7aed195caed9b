//go:build linux

package bench

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

type partitionResult struct {
	Variables  int
	Invariants []struct{ Invariant string }
	Trials     struct{ Failed, Trials int }
	Plans      []struct{ Outcome, Heal, File string }
}

// A lab runs partition on a copy of the examples.
type lab struct{ binary, dir string }

func (l lab) run(b *testing.B, env []string, args ...string) (r partitionResult) {
	b.Helper()
	var stderr strings.Builder
	cmd := exec.CommandContext(b.Context(), l.binary, append([]string{"partition", "--format=json"}, args...)...)
	cmd.Dir, cmd.Env, cmd.Stderr = l.dir, append(append(os.Environ(), env...), "TMPDIR="+l.dir), &stderr
	text, err := cmd.Output()
	if err != nil && cmd.ProcessState.ExitCode() != 1 {
		b.Fatalf("%v: %v\n%s", args, err, &stderr)
	}
	must(b, json.Unmarshal(text, &r))
	return r
}

// BenchmarkPartition measures how often each strategy finds the examples' failures, on real Redis and etcd.
func BenchmarkPartition(b *testing.B) {
	l := lab{build(b), b.TempDir()}
	must(b, os.CopyFS(l.dir, os.DirFS("../examples/partition")))
	for _, c := range []struct {
		name, variable   string
		searches, random int
	}{{"redis-failover", "master_repl_offset", 20, 200}, {"redis-incr", "master_repl_offset", 20, 40}, {"etcd-read", "header.revision", 4, 60}} {
		b.Run(c.name, func(b *testing.B) {
			file := c.name + ".yml"
			mined := l.run(b, nil, "mine", file)
			if !strings.Contains(fmt.Sprint(mined.Invariants), c.variable) {
				b.Errorf("%s is not among %v", c.variable, mined.Invariants)
			}
			fmt.Printf("%s: %d invariants from %d variables\n", c.name, len(mined.Invariants), mined.Variables)
			plan := l.guided(b, file, c.searches)
			for _, strategy := range []string{"random", "random-message"} {
				fmt.Printf("  %s: %+v\n", strategy, l.run(b, nil, "explore", file, "--strategy", strategy, "-n", fmt.Sprint(c.random)).Trials)
			}
			fmt.Printf("  %s replayed: %+v\n", filepath.Base(plan), l.run(b, nil, "replay", plan, "-n", "20").Trials)
			if c.name == "etcd-read" {
				fmt.Printf("  with linearizable reads: %+v\n", l.run(b, []string{"CONSISTENCY=l"}, "replay", plan, "-n", "30").Trials)
			}
			b.ReportMetric(0, "ns/op")
		})
	}
}

// guided makes several searches of ten plans, and returns the first plan that failed.
func (l lab) guided(b *testing.B, file string, searches int) (plan string) {
	b.Helper()
	var firsts []int
	tried, failed := map[bool]int{}, map[bool]int{} // by whether they heal
	for range searches {
		first := 0
		for i, p := range l.run(b, nil, "explore", file, "-n", "10").Plans {
			if tried[p.Heal != "never"]++; p.Outcome != "failed" {
				continue
			}
			if failed[p.Heal != "never"]++; first == 0 {
				first = i + 1
			}
			if plan == "" {
				plan = p.File
			}
		}
		firsts = append(firsts, first)
	}
	fmt.Printf("  guided: %d/%d that never heal, %d/%d that heal; first failing plan (0 is none): %v\n", failed[false], tried[false], failed[true], tried[true], firsts)
	if plan == "" {
		b.Fatal("no plan failed")
	}
	return plan
}
