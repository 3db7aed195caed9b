package provoke

import (
	"context"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/ingest/failure"
	"github.com/flakeodds/flakeodds/internal/lab/provoke/adapter"
	"github.com/flakeodds/flakeodds/internal/lab/recipe"
	"github.com/flakeodds/flakeodds/internal/lab/trials"
	"github.com/flakeodds/flakeodds/internal/output/words"
	"github.com/flakeodds/flakeodds/internal/runner"
	"github.com/flakeodds/flakeodds/internal/sys/process"
	"github.com/flakeodds/flakeodds/internal/sys/wait"
)

// hooks apply one plan to each trial of a variant.
type hooks struct {
	*Provoker
	plan adapter.Plan
}

func (h hooks) planPath() string  { return filepath.Join(h.subject.Scratch, "plan.json") }
func (h hooks) notesPath() string { return filepath.Join(h.subject.Scratch, "notes.jsonl") }

func (h hooks) Before(ctx context.Context) error {
	if err := h.subject.In.Reset(ctx); err != nil {
		return err
	}
	return adapter.WritePlan(h.planPath(), h.notesPath(), h.subject, h.plan)
}

// While pauses the process group at moments that depend only on the trial's number.
func (h hooks) While(ctx context.Context, p *os.Process, trial int) {
	pauses := h.plan.Pauses
	if pauses.For <= 0 {
		return
	}
	random := rand.New(rand.NewPCG(uint64(trial), 0))
	upTo := func(limit time.Duration) time.Duration {
		return time.Duration(float64(limit) * (0.5 + random.Float64()/2))
	}

	for wait.For(ctx, upTo(pauses.Every)) == nil {
		process.Pause(p)
		_ = wait.For(ctx, upTo(pauses.For)) // The group must go on even if the trial is over.
		process.Resume(p)
	}
}

// After makes a pass void unless the whole plan was really applied to it.
func (h hooks) After(t *trials.Trial) error {
	seen, err := adapter.ReadNotes(h.notesPath())
	if err != nil {
		return err
	}
	h.adapter.Complete(h.plan, *t, &seen)
	h.last = seen

	hasCompany := len(h.plan.After) > 0 || h.plan.Shuffle != 0
	if hasCompany && t.Outcome != trials.Void {
		h.judgeByTries(t, seen.Tries)
	}
	if why := h.whatWasMissed(seen); why != "" && t.Outcome == trials.Passed {
		t.MarkVoid(why)
		t.MissedTreatment = true
	}
	return nil
}

// judgeByTries gives a trial among other tests the outcome of the test's own runs. The exit
// code may be another test's, and some runners report only the last run of a repeated test.
func (h hooks) judgeByTries(t *trials.Trial, tries []adapter.Try) {
	test := h.subject.Test
	failedAt := slices.IndexFunc(tries, func(try adapter.Try) bool { return try.IsOf(test) && try.Status == runner.StatusFailed })
	hasMissedOthers := slices.ContainsFunc(h.plan.After, func(other recipe.Test) bool {
		return !slices.ContainsFunc(tries, func(try adapter.Try) bool { return try.IsOf(other) })
	})
	endsInOwnPass := len(tries) > 0 && tries[len(tries)-1].IsOf(test) && tries[len(tries)-1].Status == runner.StatusPassed
	endsInOther := len(tries) > 0 && !tries[len(tries)-1].IsOf(test) && tries[len(tries)-1].Status == runner.StatusFailed
	isRepeated := slices.ContainsFunc(h.plan.After, test.Is)

	named := h.command.Named(t.Tests)
	switch {
	case failedAt >= 0 && t.Outcome == trials.Passed && len(named) > 0:
		hidden := named[0]
		hidden.Tally = analyzer.Tally{Failed: 1}
		hidden.Failure = new(failure.Describe("", "", tries[failedAt].Failure))
		t.Tests = append(t.Tests, hidden)
		t.Outcome = trials.Failed
	case failedAt >= 0 || t.Outcome == trials.Passed:
		return
	case hasMissedOthers || endsInOther:
		t.MarkVoid("the run ended in one of the tests before it")
		t.MissedTreatment = true
	case endsInOwnPass && !isRepeated && !t.TimedOut && !slices.ContainsFunc(named, trials.TestResult.HasFailed):
		t.Outcome = trials.Passed
	}
}

// whatWasMissed returns the part of the plan that a trial did not get to, or "".
func (h hooks) whatWasMissed(seen adapter.Observation) string {
	for _, delay := range h.plan.Delays {
		if !slices.Contains(seen.Sites, delay.Site) {
			return "the test did not reach " + words.Code(delay.Place()) + ", so nothing was delayed there"
		}
	}
	for _, test := range h.plan.After {
		if !hasRun(seen, test) {
			return words.Code(test.ID().String()) + " did not run before it"
		}
	}
	return ""
}

func hasRun(seen adapter.Observation, test recipe.Test) bool {
	return slices.ContainsFunc(seen.Tries, func(try adapter.Try) bool { return try.IsOf(test) && try.Status != runner.StatusSkipped })
}
