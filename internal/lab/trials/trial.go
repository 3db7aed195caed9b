// Package trials runs a command again and again, and keeps what each run showed.
//
// A [Command] says what to run. [Open] turns it into a [Series], to which the caller adds
// one or more [Variant]s, such as the two sides of a proof. [Series.Run] hands the variants
// in turn to workers, and each worker makes one [Trial] at a time.
//
// A trial's outcome starts from the exit code. What the test runner printed can make it
// void. A known runner is also asked for each test's result, and those results or the trial's
// JUnit reports can overrule the exit code. A void trial proves nothing, and stops the series.
//
// A trial whose failure is brought about on purpose has a [Provocation]. The [Hooks] that apply a recipe add
// it, and a command such as `partition replay` tells of it with [Announce], however deep in a script it runs.
// That trial counts as a failure only if the provocation caused it.
//
// Every trial is logged as it ends. The output folder has a subfolder for each variant,
// which `record` and the Action read as one batch.
package trials

import (
	"time"

	"github.com/flakeodds/flakeodds/analyzer"
)

// An Outcome is how a trial ended.
type Outcome string

// The outcomes. A void trial proves nothing, for instance because its test was skipped.
const (
	Passed Outcome = "passed"
	Failed Outcome = "failed"
	Void   Outcome = "void"
)

// A Trial is one run of the command. Its JSON form is a line of the log.
type Trial struct {
	Number  int       `json:"trial"`
	Start   time.Time `json:"start"`
	Outcome Outcome   `json:"outcome"`
	// Why is the reason that a void trial proves nothing.
	Why string `json:"why,omitempty"`
	// Exit is the exit code, or -1 if a signal ended the command.
	Exit      int     `json:"exit"`
	Signal    string  `json:"signal,omitempty"`
	TimedOut  bool    `json:"timed_out,omitempty"`
	ElapsedMs float64 `json:"elapsed_ms"`
	// GapMs is the time since the same worker's last trial ended.
	GapMs *float64 `json:"gap_ms,omitempty"`
	// Load is the system's one-minute load average, which is known only on Linux.
	Load *float64 `json:"load,omitempty"`
	// Parallel is how many trials were running as this one started, itself included.
	Parallel   int                 `json:"parallel"`
	Conditions analyzer.Conditions `json:"conditions,omitempty"`
	Side       analyzer.Side       `json:"side,omitempty"`
	Stdout     string              `json:"stdout,omitempty"`
	Stderr     string              `json:"stderr,omitempty"`
	// Provocations are those that the command told of.
	Provocations []Provocation `json:"provocations,omitempty"`

	// Skips is how many tests the trial skipped, as far as its output or reports show.
	Skips int `json:"-"`
	// NodePasses is how many tests passed, if the output is that of jest or vitest.
	NodePasses int `json:"-"`
	// Variant is the index that [Series.Add] gave to the trial's variant.
	Variant int `json:"-"`
	// Tests holds each test's result, from the reports or else from the runner. It is empty if only the exit code was seen.
	Tests []TestResult `json:"-"`
	// RanNoTest says that a void trial's command never got as far as a test. Only the log keeps such a trial.
	RanNoTest bool `json:"-"`
	// MissedTreatment says that a void trial passed, but without a part of what its hooks were to do to it.
	MissedTreatment bool `json:"-"`
	// IsSetAside says that a void trial is only logged, and that the series goes on without it.
	IsSetAside bool `json:"-"`
	// Hung says that a void trial was ended, because it took far longer than any other and the series was over.
	Hung bool `json:"hung,omitempty"`
	// results holds the tests of the reports that the trial wrote.
	results []analyzer.Result
	// reportNames are the names that those reports have in the output folder.
	reportNames []string
}

// MarkVoid says that the trial proves nothing, and why.
func (t *Trial) MarkVoid(why string) {
	t.Outcome = Void
	t.Why = why
}

// SetAside says that the trial proves nothing, and why, but that it casts no doubt on the others.
func (t *Trial) SetAside(why string) {
	t.MarkVoid(why)
	t.IsSetAside = true
}

// markRanNoTest says that the trial is void, because its command never got as far as a test.
func (t *Trial) markRanNoTest(why string) {
	t.MarkVoid(why)
	t.RanNoTest = true
}

// wasKilled reports whether the command was ended from outside. It has then failed, whatever it had reported.
func (t *Trial) wasKilled() bool { return t.TimedOut || t.Signal != "" }

// Tally counts the trial. A void one counts as a skip.
func (t *Trial) Tally() analyzer.Tally {
	switch t.Outcome {
	case Passed:
		return analyzer.Tally{Passed: 1}
	case Failed:
		return analyzer.Tally{Failed: 1}
	default:
		return analyzer.Tally{Skipped: 1}
	}
}

// Elapsed returns how long the trial took.
func (t *Trial) Elapsed() time.Duration {
	return time.Duration(t.ElapsedMs * float64(time.Millisecond))
}

func millis(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }
