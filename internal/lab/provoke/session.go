package provoke

import (
	"cmp"
	"context"
	"errors"
	"os"
	"time"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/lab/provoke/adapter"
	"github.com/flakeodds/flakeodds/internal/lab/trials"
)

// A Session makes single trials that count for nothing, each under a plan of its own. It leaves no folder.
type Session struct {
	*Provoker
	series *trials.Series
}

// An Attempt is a trial, with what the helper inside it saw.
type Attempt struct {
	trials.Trial
	Seen adapter.Observation
	// Failure is how a failed trial failed.
	Failure analyzer.Failure
}

// Start opens a session. The caller must end it.
func (p *Provoker) Start() (*Session, error) {
	command := p.command
	command.Out = ""
	command.Parallel = 1
	series, err := trials.Open(command)
	if err != nil {
		return nil, err
	}
	s := &Session{Provoker: p, series: series}
	if _, err := series.Add(trials.Variant{}); err != nil {
		return nil, errors.Join(err, s.End())
	}
	return s, nil
}

// End stops whatever the trials left running.
func (s *Session) End() error {
	return errors.Join(s.series.Close(), os.RemoveAll(s.series.Method(nil, false).Folder))
}

// Try makes one trial, and ends it as a failure after the timeout, unless that is 0 or the command has its own.
func (s *Session) Try(ctx context.Context, plan adapter.Plan, timeout time.Duration) (Attempt, error) {
	variant, err := s.variantOf(ctx, plan)
	if err != nil {
		return Attempt{}, cmp.Or(context.Cause(ctx), err)
	}
	variant.Timeout = cmp.Or(variant.Timeout, timeout)
	if err := s.series.Restart([]trials.Variant{variant}); err != nil {
		return Attempt{}, err
	}
	s.series.ForgetVoid()

	var attempt Attempt
	err = s.series.Run(ctx, []int{0}, 1, func(t trials.Trial) bool {
		attempt = Attempt{Trial: t, Seen: s.last}
		return false
	})
	if attempt.Outcome == trials.Failed {
		attempt.Failure = s.command.FailureOf(attempt.Trial)
	}
	return attempt, cmp.Or(context.Cause(ctx), err)
}
