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

// Rank takes the sites of a survey in the order of their first visits, and returns them with the likeliest first.
// Of sites between which nothing runs, it keeps one.
func (t *Table) Rank(noted []recipe.Site) []recipe.Site {
	var visits []visit
	for _, site := range noted {
		isBeforeTest := site.Thread == delay.BeforeTest
		site.Thread = ""
		id, ok := t.ids[site]
		if !ok {
			continue
		}
		v := visit{entry: t.entries[id], cost: int(t.entries[id].operation)}
		if isBeforeTest {
			v.cost += 100
		}
		visits = append(visits, v)
	}
	slices.SortStableFunc(visits, func(a, b visit) int { return cmp.Compare(a.cost, b.cost) })
	return distinct(visits)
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
