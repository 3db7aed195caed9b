package reproduce

import (
	"cmp"
	"time"

	"github.com/flakeodds/flakeodds/internal/lab/provoke/adapter"
	"github.com/flakeodds/flakeodds/internal/lab/recipe"
	"github.com/flakeodds/flakeodds/internal/lab/trials"
)

// slowdown is how many times as long as usual a test may take. It allows for a busy machine, and for the cost of watching.
const slowdown = 5

func (s *searcher) timeLeft() time.Duration { return time.Until(s.deadline) }

// noteTimes learns from a trial how long tests take.
func (s *searcher) noteTimes(plan adapter.Plan, o outcome) {
	isPlainPass := o.Outcome == trials.Passed && !plan.Surveys && isSame(plan.Treatment, s.control)
	var own time.Duration
	for _, try := range o.Seen.Tries {
		if !try.IsOf(s.tester.Test()) {
			s.timeOf[try.Test.ID()] = max(s.timeOf[try.Test.ID()], try.Took)
		} else if isPlainPass {
			s.cases = max(1, try.Cases)
			own = max(own, try.Took/time.Duration(s.cases))
		}
	}
	if isPlainPass {
		s.ownTime = own
	}
}

// timeoutFor returns the time after which a trial under a treatment is taken to hang.
func (s *searcher) timeoutFor(t recipe.Treatment) time.Duration {
	const firstLimit, shuffleLimit, slack = 5 * time.Minute, time.Minute, 5 * time.Second
	if s.plainTime == 0 {
		return min(firstLimit, max(s.timeLeft(), time.Minute))
	}

	running := slowdown * s.plainTime * time.Duration(max(1, t.Copies))
	limit := slack + running + s.timeForOthers(t.After)
	for _, d := range t.Delays {
		limit += 2 * d.By * time.Duration(d.Times*s.cases)
	}
	if t.Pauses.For > 0 {
		pauses := int(running / t.Pauses.Every)
		limit += time.Duration(pauses) * t.Pauses.For
	}
	if t.Shuffle != 0 {
		limit += shuffleLimit
	}
	return limit.Round(time.Second)
}

// timeForOthers returns how long the tests that run first may take. One run never gets more than a third of the time that is left.
func (s *searcher) timeForOthers(tests []recipe.Test) time.Duration {
	const forUnknown, minShare = time.Second, 30 * time.Second
	var sum time.Duration
	for i, test := range tests {
		took, isKnown := s.timeOf[test.ID()]
		switch {
		case test.Is(s.tester.Test()):
			sum += slowdown * s.ownTime * time.Duration(s.cases)
		case isKnown:
			sum += slowdown * took
		default:
			sum += forUnknown
		}
		// Some runners start anew for each file.
		if i == 0 || test.File != tests[i-1].File {
			sum += 2 * s.plainTime
		}
	}
	return min(sum, cmp.Or(s.maxTimeForOthers, max(minShare, s.timeLeft()/3)))
}
