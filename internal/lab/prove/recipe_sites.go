package prove

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/lab/provoke/adapter"
	"github.com/flakeodds/flakeodds/internal/lab/recipe"
	"github.com/flakeodds/flakeodds/internal/lab/trials"
	"github.com/flakeodds/flakeodds/internal/lab/worktree"
	"github.com/flakeodds/flakeodds/internal/output/words"
)

// throughChange gives the files of the base, and those of the head.
func (p *proof) throughChange(file string) (before, newPath, after string) {
	newPath = file
	if at := slices.IndexFunc(p.diff.changes, func(c worktree.Change) bool { return c.OldPath == file }); at >= 0 {
		newPath = p.diff.changes[at].Path
	}
	return p.sides.of[base].Read(file), newPath, p.sides.of[head].Read(newPath)
}

// moveToHead gives the head a recipe, and notes why that cannot be applied there, if it cannot.
func (p *proof) moveToHead(ctx context.Context, from recipe.Recipe, versions recipe.Versions) error {
	r := p.recipe
	onHead, lost, err := r.move(ctx, from, versions, head)
	r.on[head] = onHead
	r.gone = ""
	r.lacksOnlyTimers = len(from.After) == 0 && p.diff.takesTimersAway(lost)
	if len(lost) > 0 {
		r.gone = "the change takes " + words.Code(lost[0].Place()) + " away, and the test runs no line in its place that can be delayed"
	}
	for _, other := range from.After {
		if other.ID() != r.provokers[base].Test().ID() && p.diff.removes(analyzer.Test{TestID: other.ID(), File: other.File}) {
			r.gone = "the change deletes, renames or empties " + recipe.ListTests([]recipe.Test{other})
		}
	}
	return err
}

// move follows a recipe to a side. A delay whose line was rewritten goes to a site in the lines
// that took its place. If the test visits none there, the delay is returned apart.
func (r *recipeProof) move(
	ctx context.Context, from recipe.Recipe, versions recipe.Versions, side int,
) (moved recipe.Recipe, lost []recipe.Delay, err error) {
	moved, rewritten := from.Moved(versions)
	for _, d := range rewritten {
		sites, err := r.survey(ctx, side, from)
		if err != nil {
			return moved, nil, err
		}
		// Two delays at one site would be one.
		free := slices.DeleteFunc(slices.Clone(sites), func(site recipe.Site) bool { return delays(moved.Treatment, site) })
		site, ok := successorOf(d, free)
		if !ok {
			lost = append(lost, d.Delay)
			continue
		}
		d.Site = site
		d.Source = recipe.SourceAt(r.provokers[side].Checkout().Read(site.File), site.Line)
		moved.Delays = append(moved.Delays, d.Delay)
	}
	return moved, lost, nil
}

func delays(t recipe.Treatment, site recipe.Site) bool {
	return slices.ContainsFunc(t.Delays, func(d recipe.Delay) bool { return d.Site == site })
}

// successorOf returns the site among those that replace a delay's line which is most like the delay's own.
func successorOf(d recipe.LostDelay, sites []recipe.Site) (recipe.Site, bool) {
	sites = slices.DeleteFunc(slices.Clone(sites), func(site recipe.Site) bool { return !d.Rewritten.Has(site.File, site.Line) })
	if len(sites) == 0 {
		return recipe.Site{}, false
	}
	difference := func(site recipe.Site) int {
		switch {
		case site.Thread != d.Thread:
			return 2
		case site.Point != d.Point:
			return 1
		default:
			return 0
		}
	}
	return slices.MinFunc(sites, func(a, b recipe.Site) int { return cmp.Compare(difference(a), difference(b)) }), true
}

// survey returns the sites that the test visits on a side, likeliest first. There are none if it does not run there.
func (r *recipeProof) survey(ctx context.Context, side int, of recipe.Recipe) ([]recipe.Site, error) {
	const maxTries = 3
	if r.sites[side] != nil {
		return r.sites[side], nil
	}
	session, err := r.provokers[side].Start()
	if err != nil {
		return nil, err
	}

	r.sites[side] = []recipe.Site{}
	for range maxTries {
		attempt, err := session.Try(ctx, adapter.Plan{Treatment: of.Control(), Surveys: true}, maxUntimedTrial)
		if err != nil {
			return nil, errors.Join(err, session.End())
		}
		r.sites[side] = append(r.sites[side], attempt.Seen.Sites...)
		// A test that fails may not get to all its sites.
		if attempt.Outcome != trials.Failed {
			break
		}
	}
	return r.sites[side], session.End()
}

// survives reports whether a site of the base has a counterpart among those that the test visits on the head.
func (p *proof) survives(site recipe.Site, onHead []recipe.Site) bool {
	alone := recipe.Recipe{Treatment: recipe.Treatment{Delays: []recipe.Delay{{Site: site}}}}
	moved, rewritten := alone.Moved(p.throughChange)
	if len(rewritten) == 0 {
		return slices.Contains(onHead, moved.Delays[0].Site)
	}
	_, ok := successorOf(rewritten[0], onHead)
	return ok
}

// addedSpans returns the lines of the head that the change adds or rewrites. A span is empty where lines were only deleted.
func (d diff) addedSpans() []recipe.Span {
	var spans []recipe.Span
	for _, c := range d.changes {
		spans = append(spans, recipe.ChangedSpans(c.Path, c.Before, c.After)...)
	}
	return spans
}

// changedSpans is like addedSpans, but the lines on either side of a deletion stand for it.
func (d diff) changedSpans() []recipe.Span {
	spans := d.addedSpans()
	for i, span := range spans {
		spans[i].First = min(span.First, span.Last)
		spans[i].Last = max(span.First, span.Last)
	}
	return spans
}
