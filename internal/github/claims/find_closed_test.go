package claims

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/flakeodds/flakeodds/internal/github/api"
	"github.com/flakeodds/flakeodds/internal/testkit/hubtest"
)

// numbersFrom returns the numbers from first to last.
func numbersFrom(first, last int) []int {
	var numbers []int
	for number := first; number <= last; number++ {
		numbers = append(numbers, number)
	}
	return numbers
}

func mergeOf(number int) string { return fmt.Sprintf("%040d", number) }

// hubWithPulls starts a hub with pull requests from 1 to count. Of those that are closed, the even ones are merged.
func hubWithPulls(t *testing.T, count int, closed []int) (*hubtest.Hub, *api.Client) {
	t.Helper()
	hub := hubtest.New(t, "main")
	for _, number := range numbersFrom(1, count) {
		hub.Pulls[number] = &hubtest.Pull{Number: number}
	}
	for _, number := range closed {
		hub.Pulls[number].Closed = true
		if number%2 == 0 {
			hub.Pulls[number].Merge = mergeOf(number)
		}
	}
	client, err := api.New(hub.API, hubtest.Repository, hubtest.Token, api.Patience{})
	if err != nil {
		t.Fatal(err)
	}
	return hub, client
}

// findClosed returns the numbers that FindClosed finds, and checks each one's merge.
func findClosed(t *testing.T, client *api.Client, claimed []int, turn string) []int {
	t.Helper()
	pulls, err := FindClosed(t.Context(), client, claimed, turn)
	if err != nil {
		t.Fatal(err)
	}
	var numbers []int
	for _, pull := range pulls {
		if isMerged := pull.Merge == mergeOf(pull.Number); isMerged != (pull.Number%2 == 0) {
			t.Errorf("pull request %d has the merge %q", pull.Number, pull.Merge)
		}
		numbers = append(numbers, pull.Number)
	}
	slices.Sort(numbers)
	return numbers
}

func TestFindClosedMissesNoneInAFewCalls(t *testing.T) {
	cases := []struct {
		name            string
		pulls           int
		claimed, closed []int
		want            []int
		calls           int
	}{
		{name: "no claim", pulls: 200},
		{name: "one claim", pulls: 200, claimed: []int{2}, closed: []int{2}, want: []int{2}, calls: 1},
		{name: "all are open", pulls: 200, claimed: numbersFrom(1, 200), calls: 2},
		{name: "the oldest are closed", pulls: 200, claimed: numbersFrom(1, 200), closed: []int{1, 2}, want: []int{1, 2}, calls: 4},
		{name: "most are closed", pulls: 200, claimed: numbersFrom(1, 200), closed: numbersFrom(1, 150), want: numbersFrom(1, 150), calls: 3},
		{name: "many older ones are open", pulls: 3000, claimed: numbersFrom(2801, 3000), calls: 2},
		{name: "many were closed since", pulls: 3000, claimed: numbersFrom(1, 5), closed: numbersFrom(1, 3000), want: numbersFrom(1, 5), calls: 7},
		{name: "one does not exist", pulls: 10, claimed: []int{99, 3, 4}, closed: []int{4}, want: []int{4}, calls: 3},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			hub, client := hubWithPulls(t, c.pulls, c.closed)
			if got := findClosed(t, client, c.claimed, ""); !slices.Equal(got, c.want) {
				t.Errorf("found %v, want %v", got, c.want)
			}
			hub.Do(func() {
				if len(hub.Calls) != c.calls {
					t.Errorf("made the calls %q, want %d", hub.Calls, c.calls)
				}
			})
		})
	}
}

func TestRunsTakeTurnsWhereNoListHelps(t *testing.T) {
	closed := []int{1, 50, 100}
	hub, client := hubWithPulls(t, 100, closed)
	hub.Intercept = func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if strings.HasSuffix(r.URL.Path, "/pulls") {
			hubtest.Refuse(w, http.StatusUnprocessableEntity, "Validation Failed")
			return
		}
		next.ServeHTTP(w, r)
	}

	found := map[int]bool{}
	for run := range 10 {
		for _, number := range findClosed(t, client, numbersFrom(1, 100), strconv.Itoa(run)) {
			found[number] = true
		}
	}
	if got := slices.Sorted(maps.Keys(found)); !slices.Equal(got, closed) {
		t.Errorf("ten runs found %v, want %v", got, closed)
	}
}
