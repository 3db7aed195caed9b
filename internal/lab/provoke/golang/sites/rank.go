package sites

import (
	"cmp"
	"go/token"
	"slices"

	"github.com/flakeodds/flakeodds/internal/lab/provoke/golang/delay"
	"github.com/flakeodds/flakeodds/internal/lab/recipe"
)

// A visit is a site that a survey has noted. The lower its cost, the sooner it is tried.
type visit struct {
	entry
	cost int
}

// costs say how seldom a delay at each point of an operation makes a test fail. Most flakes assume that a new goroutine
// or a woken one is quick, or else that it is slow. So it pays to hold up either side of a start or of a signal.
var costs = map[operation]struct{ before, after, late int }{
	goroutine:      {before: 6, after: 2, late: 0},
	selection:      {before: 1},
	selectCase:     {after: 3},
	sleep:          {before: 9, after: 3}, // Either one makes the sleep longer.
	wake:           {before: 2, after: 2},
	wait:           {before: 5, after: 4},
	timer:          {before: 5, after: 4, late: 1},
	clock:          {before: 4, after: 4},
	lock:           {before: 5, after: 8},
	unlock:         {before: 8, after: 6},
	atomic:         {before: 5, after: 6},
	connect:        {before: 3, after: 5},
	stop:           {before: 5, after: 5},
	otherCall:      {before: 7},
	otherStatement: {before: 10},
}

// These change a site's cost.
const (
	// A test's own assumptions about timing are wrong more often than its product's.
	inTestFile = -1
	// A deferred call that stops something usually comes after all checks.
	inCleanUp = 4
	// Until a goroutine or a timer has started or the clock has been read, there is nothing to fall behind.
	whileAlone = 10
	beforeTest = 100
)

// Rank takes the sites of a survey in the order of their first visits, and returns them with the likeliest first.
// Of sites between which nothing runs, it keeps one.
func (t *Table) Rank(noted []recipe.Site) []recipe.Site {
	var visits []visit
	isAlone := true
	for _, site := range noted {
		isBeforeTest := site.Thread == delay.BeforeTest
		site.Thread = ""
		id, ok := t.ids[site]
		if !ok {
			continue
		}

		e := t.entries[id]
		isAlone = isAlone && !e.followsAStart()
		v := visit{entry: e, cost: e.cost()}
		if isAlone {
			v.cost += whileAlone
		}
		if isBeforeTest {
			v.cost += beforeTest
		}
		visits = append(visits, v)
	}

	slices.SortStableFunc(visits, func(a, b visit) int { return cmp.Compare(a.cost, b.cost) })
	return distinct(visits)
}

// followsAStart reports whether a visit to the site shows that other goroutines or the clock may be running beside it.
func (e entry) followsAStart() bool {
	starts := slices.Contains([]operation{goroutine, sleep, timer, clock, connect, wait}, e.operation)
	return starts && e.Point != recipe.PointBefore
}

func (e entry) cost() int {
	var cost int
	switch e.Point {
	case recipe.PointBefore:
		cost = costs[e.operation].before
	case recipe.PointAfter:
		cost = costs[e.operation].after
	case recipe.PointLate:
		cost = costs[e.operation].late
	}

	if isTestFile(e.File) {
		cost += inTestFile
	}
	if e.isDeferred && e.operation == stop {
		cost += inCleanUp
	}
	return cost
}

// distinct keeps the first visit to each site, and the first site of each moment.
func distinct(visits []visit) []recipe.Site {
	type fileMoment struct {
		file   string
		moment token.Pos
	}
	var kept []recipe.Site
	hasSite := map[recipe.Site]bool{}
	hasMoment := map[fileMoment]bool{}
	for _, v := range visits {
		moment := fileMoment{file: v.File, moment: v.moment}
		if !hasSite[v.Site] && !hasMoment[moment] {
			kept = append(kept, v.Site)
		}
		hasSite[v.Site] = true
		hasMoment[moment] = v.moment.IsValid()
	}
	return kept
}
