package sites

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/flakeodds/flakeodds/internal/lab/provoke/golang/delay"
	"github.com/flakeodds/flakeodds/internal/lab/recipe"
)

func TestRank(t *testing.T) {
	var table Table
	splice(t, &table, "a_test.go", `package a
func init() { go serve() }
func TestIt() {
	mu.Lock()
	prepare()
	go func() {
		done <- true
	}()
	check()
}`)
	at := func(line int, point recipe.Point) recipe.Site {
		return recipe.Site{File: "a_test.go", Line: line, Point: point}
	}
	inInit := at(2, recipe.PointLate)
	inInit.Thread = delay.BeforeTest
	inTest := []recipe.Site{
		at(4, recipe.PointBefore), at(4, recipe.PointAfter), at(5, recipe.PointBefore), at(6, recipe.PointBefore),
		at(6, recipe.PointAfter), at(9, recipe.PointBefore), at(6, recipe.PointLate), at(7, recipe.PointBefore), at(7, recipe.PointAfter),
	}

	for _, c := range []struct {
		name  string
		noted []recipe.Site
		want  []string
	}{
		{"what precedes any goroutine comes last", inTest, []string{"6 late", "6 after", "7 after", "4 before", "6 before", "5 before"}},
		{"what precedes the test comes last", []recipe.Site{inInit, at(9, recipe.PointBefore)}, []string{"9 before", "2 late"}},
		{"a site is listed once", []recipe.Site{inInit, at(9, recipe.PointBefore), at(2, recipe.PointLate)}, []string{"2 late", "9 before"}},
	} {
		var got []string
		for _, site := range table.Rank(c.noted) {
			got = append(got, fmt.Sprint(site.Line, " ", site.Point, site.Thread))
		}
		if diff := cmp.Diff(c.want, got); diff != "" {
			t.Errorf("%s: %s", c.name, diff)
		}
	}
}
