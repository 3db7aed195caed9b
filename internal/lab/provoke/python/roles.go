package python

import (
	"cmp"

	"github.com/flakeodds/flakeodds/internal/lab/recipe"
)

// A role is where a visit stands in what its thread does.
type role int

const (
	roleFollower    role = iota
	roleLeader           // It leads a block, as [markLeaders] explains.
	roleStart            // It is the first line of a thread, or of a function that the test hands to a thread or a task.
	roleFirstOfTest      // It is the first line of the test.
)

// rolesOf returns the role of each visit.
func rolesOf(visits []visit) []role {
	roles := make([]role, len(visits))
	markLeaders(visits, roles)
	markStarts(visits, roles)
	return roles
}

// markLeaders finds the visits that lead a block, which is what a thread runs between two synchronising calls.
// A delay has much the same effect anywhere in a block, so its leader is the first of the lines that are nearest to the test.
func markLeaders(visits []visit, roles []role) {
	leaders := map[int]int{}
	lastLines := map[int]sourceLine{}
	for i, v := range visits {
		// Where a call leads into the project, the lines that follow show whether it really synchronises.
		last := lastLines[v.Thread]
		if (last.synchronises || last.usesTime) && !v.IsCallee {
			delete(leaders, v.Thread)
		}
		lastLines[v.Thread] = v.source
		if v.source.isIdle {
			continue
		}

		leader, hasLeader := leaders[v.Thread]
		if hasLeader && visits[leader].placePenalty() <= v.placePenalty() {
			continue
		}
		if hasLeader {
			roles[leader] = roleFollower
		}
		leaders[v.Thread] = i
		roles[i] = roleLeader
	}
}

// markStarts finds the first lines of threads, of the test, and of the functions that are not called by the project itself.
func markStarts(visits []visit, roles []role) {
	firstLines := map[function]int{}
	hasStarted := map[int]bool{}
	for i, v := range visits {
		if v.source.isIdle {
			continue
		}
		startsThread := v.Site.Thread == recipe.OtherThreads && !hasStarted[v.Thread]
		hasStarted[v.Thread] = true
		firstLines[v.function()] = cmp.Or(firstLines[v.function()], v.Site.Line)
		startsFunction := firstLines[v.function()] == v.Site.Line

		switch {
		case startsFunction && v.IsTestFunction:
			roles[i] = roleFirstOfTest
		case startsThread, startsFunction && v.IsInTest && !v.IsCalledByTest:
			roles[i] = roleStart
		case startsFunction && !v.HasCaller:
			roles[i] = roleLeader
		}
	}
}
