package partition

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/ingest/reports"
	"github.com/flakeodds/flakeodds/internal/lab/partition/fault"
	"github.com/flakeodds/flakeodds/internal/lab/partition/spec"
	"github.com/flakeodds/flakeodds/internal/lab/run"
	"github.com/flakeodds/flakeodds/internal/lab/trials"
)

// traceOf builds a trace from each variable's values: two while idle, any number during the workload, and one at the end.
func traceOf(values map[string]string) trace {
	var states []state
	for variable, list := range values {
		for i, value := range strings.Fields(list) {
			if i == len(states) {
				states = append(states, state{})
			}
			states[i][variable] = value
		}
	}
	last := len(states) - 1
	return trace{idle: states[:2], busy: states[2:last], end: states[last]}
}

func TestMiningKeepsWhatTheWorkloadBreaksAndTheNodesRestore(t *testing.T) {
	found := findEqualities([]string{"a", "b"}, []trace{traceOf(map[string]string{
		"a.offset": "0 0 1 1 2 2", "b.offset": "0 0 0 1 1 2",
		"a.sent": "5 5 6 6 6 6", "b.received": "5 5 5 6 6 6",
		"a.version": "7 7 7 7 7 7", "b.version": "7 7 7 7 7 7",
		"a.uptime": "1 2 3 3 4 4", "b.uptime": "1 2 2 3 3 4",
		"a.clients": "0 0 1 1 1 1", "b.clients": "0 0 2 2 2 2",
	})})

	var got []string
	for _, c := range found {
		got = append(got, fmt.Sprint(c.String(), ": ", c.violations))
	}
	if want := []string{"a.offset == b.offset: 2", "b.received == a.sent: 1"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestGuidedFaultsLeaveOutRareAndSimultaneousViolations(t *testing.T) {
	control := func(x, y []int) outcome {
		return outcome{counters: []violationCounter{
			{invariant: invariant{terms: []string{"a.x", "b.x"}}, moments: x},
			{invariant: invariant{terms: []string{"a.y", "b.y"}}, moments: y},
		}}
	}
	controls := []outcome{control([]int{1, 9}, []int{1, 4}), control([]int{2}, []int{2, 5}), control([]int{1}, []int{1, 4})}

	want := []fault.Fault{{Invariant: "a.x == b.x", Violation: 1, Cut: "b"}, {Invariant: "a.y == b.y", Violation: 2, Cut: "b"}}
	if got := guidedFaults(controls, []string{"b"}); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestFaultsThatNeverHealAreTriedFirst(t *testing.T) {
	queue := withHealingFaults([]fault.Fault{{Cut: "c"}}, fault.Fault{Cut: "a"}, 2)
	queue = withHealingFaults(queue, fault.Fault{Cut: "b"}, 1)
	want := []fault.Fault{{Cut: "c"}, {Cut: "a", Heal: 1}, {Cut: "b", Heal: 1}, {Cut: "a", Heal: 2}}
	if !slices.Equal(queue, want) {
		t.Errorf("got %v, want %v", queue, want)
	}
}

func TestAReplayCutsAtEachViolationThatMayBeThePlans(t *testing.T) {
	r := &replayer{harness: &harness{warnedTopics: map[string]bool{}}, plan: Plan{Fault: fault.Fault{Violation: 3}, Violations: 4}}
	for total, want := range map[int][]int{6: {3, 4, 5}, 3: {2, 3}, 1: {1}, 0: nil, 15: nil} {
		got, err := r.movedViolations(total)
		if !slices.Equal(got, want) || (err != nil) != (want == nil) {
			t.Errorf("with %d violations, got %v and %v, want %v", total, got, err, want)
		}
	}
}

func TestOnlyAReplayThatEndsInGoodOrderProvesAnything(t *testing.T) {
	failed := analyzer.Fraction{Failed: 1, Trials: 1}
	problem := reports.Notes{Problems: []reports.Note{{Message: "the cut never came"}}}
	for name, c := range map[string]struct {
		result run.Result
		err    error
		want   trials.Outcome
	}{
		"a pass":       {result: run.Result{Fraction: analyzer.Fraction{Trials: 1}}, want: trials.Passed},
		"a failure":    {result: run.Result{Fraction: failed}, want: trials.Failed},
		"an error":     {err: errors.New("no plan"), want: trials.Void},
		"a void trial": {result: run.Result{Fraction: failed, Notes: problem}, want: trials.Void},
		"Ctrl-C":       {result: run.Result{Method: trials.Method{Interrupted: true}}, want: trials.Void},
	} {
		if got, _ := (Replayed{Result: c.result}).outcome(c.err); got != c.want {
			t.Errorf("%s is %s, want %s", name, got, c.want)
		}
	}
}

func TestAListIsReadBackAndAnEditedOneIsKept(t *testing.T) {
	const labelled = `a.index{of="x==y"} == b.index{of="x==y"}`
	path := filepath.Join(t.TempDir(), "cluster.invariants")
	if err := os.WriteFile(path, []byte("# edited\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{path + ".old1", ""} {
		if earlier, err := writeList(path, []Equality{{Text: labelled, Violations: 2}}); err != nil || earlier != want {
			t.Errorf("the earlier list is %q (%v), want %q", earlier, err, want)
		}
	}

	listed, err := readList(path, &spec.Spec{Nodes: []spec.Node{{Name: "a"}, {Name: "b"}}})
	if err != nil || len(listed) != 1 || listed[0].String() != labelled {
		t.Errorf("got %v and %v", listed, err)
	}
}

func TestTheViewOfASearchAccountsForEveryPlan(t *testing.T) {
	cut := fault.Fault{Invariant: "a.x == b.x", Violation: 2, Cut: "b"}
	s := search{options: ExploreOptions{Strategy: Guided, Controls: 3, Out: "plans", Confidence: analyzer.DefaultConfidence}}
	for _, o := range []outcome{{wasCut: true}, {wasCut: true, exit: exit{code: 1, output: "lost\n"}}, {}, {exit: exit{code: 1}}} {
		s.tried = append(s.tried, newTriedPlan(cut, o))
	}
	s.tried[1].File = "plans/plan-2.yml"

	text := s.result(reports.Notes{}).Document().Markdown()
	for _, want := range []string{
		"1 of 4 plans made the workload fail",
		"Plan 2: cut `b` off at violation 2 of `a.x == b.x`, and never heal. It said `lost`.",
		"`flakeodds partition replay plans/plan-2.yml`",
		"in 1 plan it failed before any cut",
		"In 1 plan the moment for the cut never came",
	} {
		if !strings.Contains(text, want) {
			t.Errorf("want %q in:\n%s", want, text)
		}
	}
}
