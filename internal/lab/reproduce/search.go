package reproduce

import (
	"cmp"
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/lab/provoke"
	"github.com/flakeodds/flakeodds/internal/lab/provoke/adapter"
	"github.com/flakeodds/flakeodds/internal/lab/recipe"
	"github.com/flakeodds/flakeodds/internal/lab/trials"
	"github.com/flakeodds/flakeodds/internal/runner"
)

// The budget of a search that is given none.
const (
	DefaultTrials = 1000
	DefaultTime   = 10 * time.Minute
)

// A Search says what to look for in one checkout. The zero value looks for any failure, on every rung of the ladder.
type Search struct {
	// Sought are the failures that count, with the lines that they have in this checkout. Without any, every failure counts.
	Sought []recipe.Failure
	// Conditions are those under which the history saw the test fail.
	Conditions []recipe.Treatment

	// Again is set to search changed code for the failure of a recipe, which must have been moved to that code.
	// Only the rungs that suit its cause are climbed, and fewer trials confirm what is found.
	Again *recipe.Recipe
	// Allows says which sites may be delayed, and Prefers which are tried first. Either may be nil.
	Allows, Prefers func(recipe.Site) bool
	// LongestDelay is tried at the preferred sites, if it is above the longest that the search chooses by itself.
	LongestDelay time.Duration
	// NewLines are those that the change adds. A failure at one of them counts too, since the change may have moved the check.
	NewLines []recipe.Span
	// FormerTime is how long a plain trial took before the change.
	FormerTime time.Duration

	// Trials and For are the budget. If only one is given, the other has no limit. The confirmation comes on top.
	Trials int
	For    time.Duration
	// Progress is called after each trial, with what is being tried. It may be nil.
	Progress func(what string)
}

// A Finding is what a search came to.
type Finding struct {
	// Recipe is nil unless one was confirmed. With and Without count the fresh trials of the confirmation's two arms.
	Recipe        *recipe.Recipe
	With, Without analyzer.Tally
	// Lead is set if there is no recipe, but a failure that counts was seen. It is the treatment that gave it most often.
	Lead *Lead
	// Unlike is a treatment under which the test failed, but not in a way that was sought. It may be nil.
	Unlike *Lead
	// ByItself is the failure that came with no treatment, if none is on record. The recipe may be for another.
	ByItself *recipe.Failure

	// Trials counts those of the search, without the last confirmation.
	Trials int
	// IsFinished says that the search ended by itself, and not for its budget or by Ctrl-C.
	IsFinished bool
	// Rungs lists what was tried, in order.
	Rungs []Rung
	// Sites is how many the test visits, and SitesTried how many of those were delayed, by up to LongestDelay.
	Sites, SitesTried int
	LongestDelay      time.Duration
	// NeverPassed says that the test failed in every way that it was run.
	NeverPassed bool
}

// A Lead is a treatment under which the test has failed.
type Lead struct {
	Recipe recipe.Recipe
	// Tally counts only the failures that are like the recipe's.
	Tally analyzer.Tally

	// rung names the rung on which it was found.
	rung string
	// hasHung says that the failure was ended by our own time limit.
	hasHung bool
	// isPursued says that the lead has been tried again.
	isPursued bool
}

// A Rung is one kind of treatment, with its trials.
type Rung struct {
	Name   string `json:"name"`
	Trials int    `json:"trials"`
	// Failed counts the failures of any kind.
	Failed int `json:"failed"`
	// Obstacle says why the rung could not be climbed, or not to its end.
	Obstacle string `json:"obstacle,omitempty"`
}

// A tester makes the trials of a search. Outside our own tests, it is a [provoke.Session].
type tester interface {
	Try(ctx context.Context, plan adapter.Plan, timeout time.Duration) (provoke.Attempt, error)
	Others(ctx context.Context, reach runner.Reach) ([]recipe.Test, error)
	Abilities() adapter.Abilities
	Test() recipe.Test
}

// A searcher is the state of one search.
type searcher struct {
	Search
	tester tester
	// read returns the text of a file of the checkout.
	read func(file string) string
	// random has a fixed seed, so that a search can be repeated.
	random   *rand.Rand
	deadline time.Time

	finding Finding
	// rung is the index in the finding of the rung that is being climbed, and doing is what the progress display says.
	rung  int
	doing string
	// isConfirming lifts the budget.
	isConfirming bool

	// control is how the test runs when it is expected to pass. Every other treatment is added to it.
	control recipe.Treatment
	// plain counts the trials of the control, and plainTime is how long the quickest of them took.
	plain     analyzer.Tally
	plainTime time.Duration
	// hasPassed says that some trial has passed, under any treatment.
	hasPassed bool
	// ownTime is how long one case of the test takes, without the start of its runner. It is 0 if that is unknown.
	ownTime time.Duration
	cases   int
	// timeOf holds how long each other test has taken, and endsRuns those that hang or crash.
	timeOf   map[analyzer.TestID]time.Duration
	endsRuns map[analyzer.TestID]bool
	// maxTimeForOthers, if set, limits the tests that run first. hasWoven says which reaches have had their whole weave.
	maxTimeForOthers time.Duration
	hasWoven         map[runner.Reach]bool
	// survey is nil until the test's sites have been asked for.
	survey *adapter.Observation
	leads  []*Lead
	// unlike holds the leads whose failures are not sought.
	unlike []*Lead
	// falseLeads counts the leads that passed when they were tried again.
	falseLeads int
	// seedsTried is how many seeds have been used, and sweep holds the delays that are still to be tried.
	seedsTried   int
	sweep        []step
	delayedSites map[recipe.Site]bool
}

// Both errors end the climb, and neither is a fault.
var (
	errFound       = errors.New("a recipe was found")
	errOutOfBudget = errors.New("the budget is spent")
)

// Run climbs the ladder for the test of a provoker. It returns an error only if the test does not run at all.
func (o Search) Run(ctx context.Context, p *provoke.Provoker) (Finding, error) {
	session, err := p.Start()
	if err != nil {
		return Finding{}, err
	}
	finding, err := o.run(ctx, session, p.Checkout().Read)
	return finding, errors.Join(err, session.End())
}

func (o Search) run(ctx context.Context, t tester, read func(string) string) (Finding, error) {
	if o.Trials == 0 && o.For == 0 {
		o.Trials = DefaultTrials
		o.For = DefaultTime
	}
	o.Trials = cmp.Or(o.Trials, math.MaxInt32)
	s := &searcher{
		Search:       o,
		tester:       t,
		read:         read,
		random:       rand.New(rand.NewPCG(1, 0)),
		cases:        1,
		hasWoven:     map[runner.Reach]bool{},
		timeOf:       map[analyzer.TestID]time.Duration{},
		endsRuns:     map[analyzer.TestID]bool{},
		delayedSites: map[recipe.Site]bool{},
	}
	s.deadline = time.Now().Add(cmp.Or(o.For, math.MaxInt64/2))
	if o.Again != nil {
		s.Sought = append(slices.Clone(o.Sought), o.Again.Failure)
	}
	// If the recipe was to leave out the tests that this one needed, changed code must do without them.
	if o.Again != nil && len(o.Again.After) > 0 {
		s.control.After = o.Again.PassesAfter
	}

	err := s.climb(ctx)
	s.finding.IsFinished = err == nil || errors.Is(err, errFound)
	if err == nil || errors.Is(err, errOutOfBudget) {
		err = s.confirmBestLead(ctx)
	}
	if err != nil && !errors.Is(err, errFound) && ctx.Err() == nil {
		return Finding{}, err
	}

	s.finding.IsFinished = s.finding.IsFinished && ctx.Err() == nil
	s.finding.NeverPassed = !s.hasPassed && s.plain.Failed > 0
	s.finding.SitesTried = len(s.delayedSites)
	if len(s.unlike) > 0 {
		s.finding.Unlike = s.unlike[0]
	}
	if s.finding.Recipe == nil {
		s.finding.Lead = s.bestLead(func(*Lead) bool { return true })
	}
	return s.finding, nil
}

// An outcome is a trial, with its failure in the form that can be compared.
type outcome struct {
	provoke.Attempt
	failure recipe.Failure
}

func (o outcome) hasFailed() bool { return o.Outcome == trials.Failed }

// isLike reports whether the trial failed in a given way.
func (o outcome) isLike(f recipe.Failure) bool { return o.hasFailed() && f.IsLike(o.failure) }

// try makes one trial under a treatment, which is added to the control.
func (s *searcher) try(ctx context.Context, t recipe.Treatment) (outcome, error) {
	return s.tryPlan(ctx, adapter.Plan{Treatment: s.onControl(t)}, s.timeoutFor(s.onControl(t)))
}

func (s *searcher) onControl(t recipe.Treatment) recipe.Treatment {
	if len(t.After) == 0 && t.Shuffle == 0 {
		t.After = s.control.After
	}
	return t
}

func (s *searcher) tryPlan(ctx context.Context, plan adapter.Plan, timeout time.Duration) (outcome, error) {
	if !s.isConfirming && (s.finding.Trials >= s.Trials || s.timeLeft() <= 0) {
		return outcome{}, errOutOfBudget
	}
	attempt, err := s.tester.Try(ctx, plan, timeout)
	if err != nil {
		return outcome{}, err
	}

	o := outcome{Attempt: attempt}
	if o.hasFailed() {
		o.failure = recipe.FailureOf(attempt.Failure, s.tester.Test().File, s.read)
	}
	s.count(plan, o)
	s.noteTimes(plan, o)
	return o, nil
}

// count adds a trial to the totals of the search, and shows the progress.
func (s *searcher) count(plan adapter.Plan, o outcome) {
	s.finding.Trials++
	s.hasPassed = s.hasPassed || o.Outcome == trials.Passed
	if !s.isConfirming {
		rung := &s.finding.Rungs[s.rung]
		rung.Trials++
		rung.Failed += o.Tally().Failed
	}
	for _, d := range plan.Delays {
		s.delayedSites[d.Site] = true
	}
	s.finding.LongestDelay = max(s.finding.LongestDelay, plan.LongestDelay())
	if s.Progress != nil {
		s.Progress(s.doing)
	}
}

// counts reports whether a failure is one that the search is after.
func (s *searcher) counts(f recipe.Failure) bool { return len(s.Sought) == 0 || s.isSought(f) }

// tripsNewCheck reports whether changed code failed at one of its new lines, though it was not held up for long.
// So a wait that was only given a short deadline is found out, and one with a generous deadline is not.
func (s *searcher) tripsNewCheck(t recipe.Treatment, f recipe.Failure) bool {
	var repeated time.Duration
	for _, d := range t.Delays {
		if d.Times > 1 {
			repeated += d.By * time.Duration(d.Times)
		}
	}
	return repeated < generousDeadline && slices.ContainsFunc(s.NewLines, func(span recipe.Span) bool { return span.Has(f.File, f.Line) })
}

func (s *searcher) isSought(f recipe.Failure) bool {
	return slices.ContainsFunc(s.Sought, func(sought recipe.Failure) bool { return sought.IsLike(f) })
}

// obstacleOf puts an error on one line, without any output that it quotes.
func obstacleOf(err error) string {
	reason, _, _ := strings.Cut(err.Error(), trials.PrintedMark)
	return reason
}
