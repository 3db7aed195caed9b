package reproduce

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/lab/provoke"
	"github.com/flakeodds/flakeodds/internal/lab/recipe"
	"github.com/flakeodds/flakeodds/internal/sys/gitcmd"
)

// A Recorded is a failure of the test that is on record.
type Recorded struct {
	Failure analyzer.Failure
	// Commit is the code that failed, or "" if that is unknown.
	Commit     string
	Conditions analyzer.Conditions
}

// OnRecord returns the newest few failures of each kind that the history has of a test.
func OnRecord(e analyzer.Explanation) []Recorded {
	const maxKinds, maxOfAKind = 5, 4
	var all []Recorded
	for _, group := range e.Failures[:min(len(e.Failures), maxKinds)] {
		newest := group.Sightings[:min(len(group.Sightings), maxOfAKind)]
		for _, sighting := range slices.Concat([]analyzer.Sighting{group.Example}, newest) {
			// A failure with the same signature may have been stored without its text.
			if sighting.Message == "" && sighting.Stack == "" {
				sighting.Failure = analyzer.Failure{}
			}
			all = append(all, Recorded{Failure: sighting.Failure, Commit: sighting.Labels.Commit, Conditions: sighting.Labels.Conditions})
		}
	}
	return all
}

// Seek makes a search look for the failures on record, and first under their conditions.
// Env is that of git, which is asked in the current folder for the code that failed.
func (o *Search) Seek(ctx context.Context, recorded []Recorded, p *provoke.Provoker, env []string) {
	const maxConditions = 4
	for _, r := range recorded {
		if r.Failure.Message != "" || r.Failure.Stack != "" {
			o.Sought = append(o.Sought, r.in(ctx, p, env))
		}
		t := r.treatment()
		isKnown := slices.ContainsFunc(o.Conditions, func(other recipe.Treatment) bool { return isSame(t, other) })
		if !isKnown && !isSame(t, recipe.Treatment{}) && len(o.Conditions) < maxConditions {
			o.Conditions = append(o.Conditions, t)
		}
	}
}

// in returns the failure with the line that it has in a provoker's checkout.
func (r Recorded) in(ctx context.Context, p *provoke.Provoker, env []string) recipe.Failure {
	file := p.Test().File
	then := ""
	if r.Commit != "" && file != "" {
		var text strings.Builder
		// The user's clone may lack the commit, as it does a pull request's merge.
		if (gitcmd.Git{Env: env}).Stream(ctx, nil, &text, "cat-file", "--end-of-options", "blob", r.Commit+":"+file) == nil {
			then = text.String()
		}
	}

	f := recipe.FailureOf(r.Failure, file, func(string) string { return then })
	if f.Source == "" {
		// The line may have moved since, so it can speak for a failure but not against one.
		f.Rewritten = recipe.Span{File: f.File, First: f.Line, Last: f.Line}
		f.Line = 0
		return f
	}
	return f.Moved(func(string) (string, string, string) { return then, file, p.Checkout().Read(file) })
}

// treatment returns those of the failure's conditions that can be set on this machine.
func (r Recorded) treatment() recipe.Treatment {
	const maxCopies, maxGap = 8, 10 * time.Second
	t := recipe.Treatment{Race: strings.Contains(r.Failure.Message, "DATA RACE")}
	env := map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(r.Conditions)) {
		value := r.Conditions[key]
		switch strings.ToLower(key) {
		case "gap":
			gap, _ := time.ParseDuration(value) // A value that is no duration gives no gap.
			t.Gap = min(max(0, gap), maxGap)
		case "parallel":
			if copies, err := strconv.Atoi(value); err == nil && copies > 1 {
				t.Copies = min(copies, maxCopies)
			}
		case "race":
			t.Race = t.Race || value == "true" || value == "-race"
		case "tz", "timezone", "time-zone":
			env["TZ"] = value
		case "locale":
			env["LC_ALL"] = value
		default:
			env[key] = value
		}
	}

	maps.DeleteFunc(env, func(name, value string) bool { return !recipe.IsSafeVariable(name, value) })
	if len(env) > 0 {
		t.Env = env
	}
	return t
}
