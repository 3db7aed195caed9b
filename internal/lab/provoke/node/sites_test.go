package node

import (
	"fmt"
	"strings"
	"testing"
)

// visitAt returns a visit whose stack has some lines of one file, from the innermost.
func visitAt(kind visitKind, turn string, lines ...int) visit {
	v := visit{Kind: kind, Turn: turn}
	for _, line := range lines {
		v.Stack = append(v.Stack, frame{File: "a.js", Line: line})
	}
	return v
}

func describeSites(s survey) string {
	var sites []string
	for _, site := range s.sites() {
		sites = append(sites, fmt.Sprint(site.Point, " ", site.Line))
	}
	return strings.Join(sites, ", ")
}

func TestSitesAreRanked(t *testing.T) {
	for _, c := range []struct {
		name   string
		survey survey
		want   string
	}{
		{name: "nothing"},
		{
			name:   "two timers race, and one never fires",
			survey: survey{visitAt(kindTimer, "1", 1), visitAt(kindTimer, "1", 2), visitAt(kindFired, "2", 2)},
			want:   "before 2, late 2, after 2",
		},
		{
			name: "a write that is awaited, and then one that races a timer",
			survey: survey{
				visitAt(kindIO, "1", 1), visitAt(kindIO, "2", 2), visitAt(kindTimer, "2", 3), visitAt(kindFired, "3", 3),
			},
			want: "late 2, before 3, late 3, late 1, after 3, after 1, before 2",
		},
		{
			name:   "a write while a timer runs",
			survey: survey{visitAt(kindTimer, "1", 1), visitAt(kindIO, "2", 2), visitAt(kindFired, "3", 1)},
			want:   "late 2, late 1, after 1, after 2, before 2",
		},
		{
			name:   "a connection is made while a timer runs",
			survey: survey{visitAt(kindTimer, "1", 1), visitAt(kindConnect, "2", 2), visitAt(kindFired, "3", 1)},
			want:   "late 1, late 2, after 1, after 2, before 2",
		},
		{
			name:   "two readings of a clock",
			survey: survey{visitAt(kindClock, "1", 1), visitAt(kindClock, "1", 2)},
			want:   "before 2",
		},
		{
			name: "a wait is timed",
			survey: survey{
				visitAt(kindClock, "1", 1), visitAt(kindTimer, "1", 2), visitAt(kindFired, "2", 2), visitAt(kindClock, "2", 3),
			},
			want: "late 1, before 2, late 2, before 3, after 2",
		},
		{
			name:   "a shared line is followed by the callers that differ",
			survey: survey{visitAt(kindFired, "1", 1, 5, 10), visitAt(kindFired, "2", 1, 5, 20)},
			want:   "late 1, late 10, late 20",
		},
	} {
		if got := describeSites(c.survey); got != c.want {
			t.Errorf("%s: the sites are %q, want %q", c.name, got, c.want)
		}
	}
}

func TestTheCallerOfSleepIsTheSite(t *testing.T) {
	const text = `{"kind":"fired","stack":[{"line":1},{"line":1,"function":"exports.sleep"},{"line":7}]}
{"kind":"fired","stack":[{"line":2},{"line":2,"function":"flush"},{"line":8}]}
{"kind":"fired","stack":[]}
{"kind":"fired","stack":[{"li`

	if got, want := describeSites(parseVisits([]byte(text))), "late 7, late 2"; got != want {
		t.Errorf("the sites are %q, want %q", got, want)
	}
}
