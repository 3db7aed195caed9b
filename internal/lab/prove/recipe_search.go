package prove

import (
	"cmp"
	"context"
	"errors"
	"math"
	"path/filepath"
	"slices"
	"time"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/lab/provoke/adapter"
	"github.com/flakeodds/flakeodds/internal/lab/recipe"
	"github.com/flakeodds/flakeodds/internal/lab/reproduce"
	"github.com/flakeodds/flakeodds/internal/lab/trials"
	"github.com/flakeodds/flakeodds/internal/output/words"
	"github.com/flakeodds/flakeodds/internal/runner"
	"github.com/flakeodds/flakeodds/internal/sys/gitcmd"
)

// The names in the output folder of a recipe that the proof found on the base, and of one under which the head still fails.
const (
	baseRecipeFile = "recipe.yml"
	headRecipeFile = "recipe-head.yml"
)

const (
	// delayForLongerWait is tried where the change lengthens a wait.
	delayForLongerWait = 10 * time.Second
	// minWidening is how many times longer a delay must have become, for the margin to have widened.
	minWidening = 2

	// A base that has had maxPlainTrials, or one part in plainShare of the time, must be on its way to a proof.
	maxPlainTrials, plainShare = 40, 5
)

// shouldReproduce reports whether the base fails too seldom for a proof within the budget, so that a recipe is to be looked for.
func (p *proof) shouldReproduce(next step) bool {
	const (
		// minFailures is how many failures show a rate at all.
		minFailures = 2
		// trialsPerFailure is about how many trials of the head a whole proof takes, in units of the base's trials for one failure.
		trialsPerFailure = 20
	)
	if !p.Reproduces || p.target == nil || p.hasReproduced || p.recipe != nil || next != runBoth {
		return false
	}
	tally := p.series.Tally(base)
	took := p.series.Elapsed(base) / time.Duration(max(1, p.Command.Parallel))
	isShareSpent := tally.Trials() >= min(maxPlainTrials, p.Trials/2) || p.For > 0 && 2*took >= p.For/plainShare
	if !isShareSpent || tally.Passed == 0 {
		return false
	}
	if tally.Failed < minFailures {
		return true
	}
	lacksTime := p.For > 0 && trialsPerFailure*took/time.Duration(tally.Failed) > p.For
	return lacksTime || trialsPerFailure*tally.Trials()/tally.Failed > p.Trials
}

// reproduce searches the base for a recipe. If there is one, the proof starts afresh with it, and otherwise it goes on.
func (p *proof) reproduce(ctx context.Context) error {
	p.hasReproduced = true
	r, err := p.openRecipe(ctx)
	if err != nil {
		return err
	}
	if p.hasDefaultBudget {
		p.series.LimitTime(defaultRecipeTime)
	}

	p.Tell("the base fails too seldom for a proof, so it is searched for a recipe")
	search := p.searchOfBase()
	search.Seek(ctx, p.Recorded, r.provokers[base], p.Command.Env)
	if len(search.Sought) == 0 && p.plainFailure != nil {
		failure := p.Command.FailureOf(*p.plainFailure)
		search.Seek(ctx, []reproduce.Recorded{{Failure: failure, Commit: p.sides.baseFiles.Commit()}}, r.provokers[base], p.Command.Env)
	}
	finding, err := search.Run(ctx, r.provokers[base])
	if err != nil {
		return err
	}
	if finding.Recipe == nil || finding.Recipe.Cause == recipe.CausePlain {
		p.Tell("no recipe was found, so the proof goes on without one")
		if p.hasDefaultBudget {
			p.series.LimitTime(defaultTime)
		}
		return nil
	}

	p.useRecipes(r)
	p.reach = runner.ReachTest
	p.passesAlone = false
	if err := p.takeFound(ctx, *finding.Recipe); err != nil {
		return err
	}
	return p.restart(ctx)
}

// searchOfBase returns a search that leaves half of the time for the rest of the proof.
func (p *proof) searchOfBase() reproduce.Search {
	return reproduce.Search{Trials: reproduce.DefaultTrials, For: (p.series.TimeLeft() + 1) / 2, Progress: p.Searching}
}

// searchBaseAgain looks for another recipe with the same failure, whose sites survive the change.
func (p *proof) searchBaseAgain(ctx context.Context) (isFound bool, err error) {
	r := p.recipe
	r.hasSearchedBase = true
	search := p.searchOfBase()
	search.Again = new(r.on[base])
	if r.on[base].Cause == recipe.CauseTiming {
		onHead, err := r.survey(ctx, head, r.on[base])
		if err != nil || len(onHead) == 0 {
			return false, err
		}
		search.Allows = func(site recipe.Site) bool { return p.survives(site, onHead) }
	} else if r.gone != "" {
		return false, nil // A search would only name the same test again.
	}

	p.Tell(cmp.Or(r.gone, "the recipe does not make the base fail as it says") + ", so the base is searched for another recipe")
	finding, err := search.Run(ctx, r.provokers[base])
	if err != nil || finding.Recipe == nil || finding.Recipe.Cause == recipe.CausePlain {
		return false, err
	}
	return true, p.takeFound(ctx, *finding.Recipe)
}

// takeFound makes a recipe that was found on the base that of the proof, and keeps it in the output folder.
func (p *proof) takeFound(ctx context.Context, found recipe.Recipe) error {
	r := p.recipe
	p.Tell("the base fails " + found.When())
	r.on[base] = found
	r.baseLacksSite = false

	var err error
	if r.outcome.File, err = p.save(found, baseRecipeFile, p.sides.baseFiles.Commit()); err != nil {
		return err
	}
	return p.moveToHead(ctx, found, p.throughChange)
}

func (p *proof) save(found recipe.Recipe, name, commit string) (path string, err error) {
	found.NeedsCommand = p.target == nil
	test := p.series.Subject()
	if p.target != nil {
		test = p.target.Test
	}
	path = filepath.Join(p.series.Method(nil, false).Folder, name)
	return path, reproduce.Completed(found, test, commit).Write(path)
}

// searchHead looks for another way to give the head the base's failure, since a change may dodge one recipe and leave the cause.
// It then settles whether the head's passes prove a fix.
func (p *proof) searchHead(ctx context.Context) error {
	r := p.recipe
	r.reservation = analyzer.CaveatSearchUnfinished
	isOver := ctx.Err() != nil || p.series.IsOutOfTime()
	if isOver {
		return nil
	}

	again := r.on[base]
	again.Failure = r.failure.Moved(p.throughChange)
	changed := p.diff.changedSpans()
	search := reproduce.Search{Again: &again, Trials: math.MaxInt32, For: p.series.TimeLeft(), Progress: p.Searching}
	search.Prefers = func(site recipe.Site) bool {
		isChanged := slices.ContainsFunc(changed, func(span recipe.Span) bool { return span.Has(site.File, site.Line) })
		return isChanged || delays(r.on[head].Treatment, site)
	}
	search.NewLines = p.diff.addedSpans()
	search.FormerTime = r.quickestControl
	if p.diff.lengthensWait() {
		search.LongestDelay = delayForLongerWait
	}

	p.Tell("the work tree is searched for another way to bring the failure back")
	finding, err := search.Run(ctx, r.provokers[head])
	if err != nil {
		return err
	}
	r.outcome.Search = &finding
	if back := cameBack(finding); back != nil {
		return p.judgeComeback(ctx, *back)
	}
	p.reserveWithoutComeback(finding)
	return nil
}

// cameBack returns the recipe under which a search saw the failure again, if only once, or else nil.
func cameBack(f reproduce.Finding) *recipe.Recipe {
	switch {
	case f.Recipe != nil:
		return f.Recipe
	case f.Lead != nil:
		return &f.Lead.Recipe
	case f.Unlike != nil && f.Unlike.Recipe.Cause == recipe.CausePlain:
		return &f.Unlike.Recipe // With nothing done to the test, any failure counts.
	default:
		return nil
	}
}

// reserveWithoutComeback notes what still keeps the head from being called fixed, after a search that found nothing.
func (p *proof) reserveWithoutComeback(finding reproduce.Finding) {
	r := p.recipe
	if r.lacksOnlyTimers && finding.SitesTried > 0 {
		r.gone = ""
		r.outcome.TimerIsGone = true
	}
	r.gone = cmp.Or(r.gone, p.whyCompanyIsGone(), p.diff.whyCheckIsGone(*r.failure, r.on[base].Cause, p.evidence().edits))
	isOfTime := r.on[base].Cause == recipe.CauseTiming || r.on[base].Cause == recipe.CauseLoad
	switch {
	case isOfTime && p.diff.onlySleepsOrAmounts():
		r.reservation = analyzer.CaveatMarginWidened
	case r.gone != "":
		r.reservation = analyzer.CaveatSiteGone
	case !finding.IsFinished || obstacleOfSearch(finding) != "":
		r.reservation = analyzer.CaveatSearchUnfinished
	default:
		r.reservation = ""
	}
}

// obstacleOfSearch returns what kept a search from some of its trials, or "".
func obstacleOfSearch(f reproduce.Finding) string {
	for _, rung := range f.Rungs {
		if rung.Obstacle != "" {
			return rung.Obstacle
		}
	}
	return ""
}

// whyCompanyIsGone names a test that the change takes out of a shuffled package, since that may be the polluter.
func (p *proof) whyCompanyIsGone() string {
	var removed []string
	for _, other := range p.company.tests {
		if other.ranBesideFailure && p.diff.removes(other.test) {
			removed = append(removed, other.test.String())
		}
	}
	if len(removed) == 0 {
		return ""
	}
	return "the change deletes, renames or empties " + words.Code(slices.Min(removed)) + ", which ran beside the base's failures"
}

// judgeComeback keeps a recipe under which the head still fails. Unless that takes a clearly longer delay, it refutes the fix.
func (p *proof) judgeComeback(ctx context.Context, back recipe.Recipe) error {
	r := p.recipe
	// Without a commit, the recipe's lines are followed by their text.
	commit, _ := gitcmd.Git{Env: p.Command.Env}.Output(context.WithoutCancel(ctx), "rev-parse", "--verify", "--quiet", "HEAD")
	var err error
	if r.outcome.HeadFile, err = p.save(back, headRecipeFile, commit); err != nil {
		return err
	}
	r.outcome.Comeback = &back
	r.gone = "" // The search has tried the head after all.

	if hasWidened(r.on[base].Treatment, back.Treatment) {
		r.reservation = analyzer.CaveatMarginWidened
		r.widenedTo = marginOf(back.Treatment)
		return nil
	}
	r.reservation = ""
	failed, err := r.failAgain(ctx, back)
	return errors.Join(err, p.series.Adopt(head, failed))
}

// marginOf returns how long a treatment holds the test up at a time, or 0 if it does not.
func marginOf(t recipe.Treatment) time.Duration { return cmp.Or(t.LongestDelay(), t.Pauses.For) }

func hasWidened(before, after recipe.Treatment) bool {
	return marginOf(before) > 0 && marginOf(after) >= minWidening*marginOf(before)
}

// failAgain returns a failed trial of the head under a recipe, for the output folder.
// A search keeps only a failure's message, which has to do if the failure is too rare to be repeated.
func (r *recipeProof) failAgain(ctx context.Context, back recipe.Recipe) (trials.Trial, error) {
	const maxTries = 5
	seen := trials.Trial{Start: time.Now(), Outcome: trials.Failed, Exit: 1, Stdout: back.Failure.Message}
	session, err := r.provokers[head].Start()
	if err != nil {
		return seen, err
	}

	for range maxTries {
		attempt, err := session.Try(ctx, adapter.Plan{Treatment: back.Treatment}, maxUntimedTrial)
		if err != nil {
			break
		}
		if attempt.Outcome == trials.Failed {
			seen = attempt.Trial
			break
		}
	}
	return seen, session.End()
}
