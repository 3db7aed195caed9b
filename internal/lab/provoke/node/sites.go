package node

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"regexp"
	"slices"

	"github.com/flakeodds/flakeodds/internal/lab/recipe"
)

// This file turns the visits that a survey recorded into the sites that are worth a trial, with the likeliest first.

// A visit is one operation of the project, as helpers/sites.cjs writes it.
type visit struct {
	Kind visitKind `json:"kind"`
	// Turn is the same for operations between which the event loop did not go on.
	Turn string `json:"turn"`
	// Stack holds the project's frames, from the innermost.
	Stack []frame `json:"stack"`
}

type visitKind string

const (
	kindTimer   visitKind = "timer"   // A timer is set.
	kindFired   visitKind = "fired"   // A timer fires. The stack is the one that set it.
	kindIO      visitKind = "io"      // Work starts outside the thread, and can be made late.
	kindConnect visitKind = "connect" // A socket is connected. That seldom races, since Node keeps its writes until then.
	kindClock   visitKind = "clock"   // Date or performance.now is read.
	kindOther   visitKind = "other"   // Anything else is done, such as setting an immediate or posting a message to a thread.
)

type frame struct {
	File     string `json:"file"`
	Line     int    `json:"line"`
	Function string `json:"function"`
}

func (f frame) site(point recipe.Point) recipe.Site {
	return recipe.Site{File: f.File, Line: f.Line, Point: point}
}

// parseVisits leaves out a line that was cut short.
func parseVisits(text []byte) []visit {
	var visits []visit
	for line := range bytes.Lines(text) {
		var v visit
		if json.Unmarshal(line, &v) == nil && len(v.Stack) > 0 {
			v.Stack = withoutSleepHelper(v)
			visits = append(visits, v)
		}
	}
	return visits
}

var sleepHelper = regexp.MustCompile(`(?i)(?:^|\.)(?:sleep|delay|wait|pause|timeout)(?:ms|for)?$`)

// withoutSleepHelper starts a timer's stack at the caller of a function such as sleep, since that is the line to mend.
// Such a function sets its timer in a promise's executor, which has no name.
func withoutSleepHelper(v visit) []frame {
	isTimer := v.Kind == kindTimer || v.Kind == kindFired
	if isTimer && len(v.Stack) > 2 && v.Stack[0].Function == "" && sleepHelper.MatchString(v.Stack[1].Function) {
		return v.Stack[2:]
	}
	return v.Stack
}

// A rank says how likely a delay is to bring a flake out. The lowest is tried first.
type rank int

const (
	rankRacingIO     rank = iota // The I/O is late, while the test goes on or a timer runs.
	rankTimedWait                // The reading is late, so that the timer after it seems to fire early.
	rankSecondTimer              // The timer is set long after another operation of the same turn.
	rankLateTimer                // The timer fires late, and so whatever it starts is late.
	rankClock                    // Time passes before a reading.
	rankLoneIO                   // The I/O is late, but the test seems to wait for it.
	rankAroundTimer              // The thread stands still at a timer.
	rankAroundOthers             // The thread stands still at any other operation.
)

// callerPenalty puts the single callers of a shared line behind that line, whose delay covers them all.
const callerPenalty = 3

// A survey is the visits of one trial, in their order.
type survey []visit

// sites returns the sites that are worth a trial. Those of one rank are in the order of their first visits.
func (s survey) sites() []recipe.Site {
	var sites []recipe.Site
	ranks := map[recipe.Site]rank{}
	offer := func(site recipe.Site, r rank) {
		if known, ok := ranks[site]; ok {
			r = min(r, known)
		} else {
			sites = append(sites, site)
		}
		ranks[site] = r
	}

	for i, v := range s {
		points := s.pointsAt(i)
		caller, hasCaller := s.distinctCaller(v)
		for _, point := range slices.Sorted(maps.Keys(points)) {
			offer(v.Stack[0].site(point), points[point])
			if hasCaller {
				offer(caller.site(point), points[point]+callerPenalty)
			}
		}
	}
	slices.SortStableFunc(sites, func(a, b recipe.Site) int { return cmp.Compare(ranks[a], ranks[b]) })
	return sites
}

// pointsAt ranks the points of one visit. It leaves out those that would change nothing, or do what another does.
func (s survey) pointsAt(i int) map[recipe.Point]rank {
	points := map[recipe.Point]rank{}
	around := rankAroundOthers
	before := rankAroundOthers
	switch s[i].Kind {
	case kindFired:
		points[recipe.PointLate] = rankLateTimer
		return points
	case kindClock:
		before = rankClock
		if s.timesATimer(i) {
			points[recipe.PointLate] = rankTimedWait
		}
	case kindTimer:
		around = rankAroundTimer
		before = rankAroundTimer
		if s.followsInTurn(i) {
			before = rankSecondTimer
		}
	case kindConnect:
		points[recipe.PointLate] = rankLoneIO
	case kindIO:
		points[recipe.PointLate] = rankLoneIO
		if s.isRacing(i) {
			points[recipe.PointLate] = rankRacingIO
		}
	case kindOther:
		// Only the points around it can be delayed.
	}

	// Nothing is under way before a test's first operation.
	if i > 0 {
		points[recipe.PointBefore] = before
	}
	// To stand still after an operation is to stand still before the next one of its turn.
	if !s.followsInTurn(i+1) && s[i].Kind != kindClock {
		points[recipe.PointAfter] = around
	}
	return points
}

// followsInTurn reports whether a visit comes straight after another operation, with no wait between them.
func (s survey) followsInTurn(i int) bool {
	return i > 0 && i < len(s) && s[i].Turn == s[i-1].Turn && s[i].Kind != kindFired && s[i-1].Kind != kindFired
}

// timesATimer reports whether a reading is followed by another as a timer fires, with none between the two.
func (s survey) timesATimer(i int) bool {
	next := slices.IndexFunc(s[i+1:], func(v visit) bool { return v.Kind == kindClock })
	if next < 0 {
		return false
	}
	end := s[i+1+next]
	return s.hasIn(s[i].Turn, kindTimer) && s.hasIn(end.Turn, kindFired) && end.Turn != s[i].Turn
}

func (s survey) hasIn(turn string, kind visitKind) bool {
	return slices.ContainsFunc(s, func(v visit) bool { return v.Turn == turn && v.Kind == kind })
}

// isRacing reports whether something else is under way beside a visit's I/O.
func (s survey) isRacing(i int) bool {
	pendingTimers := 0
	for _, earlier := range s[:i] {
		if earlier.Kind == kindTimer {
			pendingTimers++
		} else if earlier.Kind == kindFired && pendingTimers > 0 {
			pendingTimers--
		}
	}
	return pendingTimers > 0 || s.followsInTurn(i+1)
}

// distinctCaller returns the innermost frame that tells a visit from all others of its line, if those have other callers.
func (s survey) distinctCaller(v visit) (frame, bool) {
	depth := 0
	for _, other := range s {
		shared := 0
		for shared < min(len(v.Stack), len(other.Stack)) && v.Stack[shared] == other.Stack[shared] {
			shared++
		}
		if shared < len(v.Stack) {
			depth = max(depth, shared)
		}
	}
	return v.Stack[depth], depth > 0
}
