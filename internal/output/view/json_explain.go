package view

import (
	"maps"
	"slices"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/output/doc"
)

// ExplanationJSON adds a test's explanation and its plan.
func ExplanationJSON(o *doc.Object, x analyzer.Explanation) {
	testsJSON(o, []analyzer.Summary{x.Summary})
	doc.Items(o, "conditions", x.Contrasts, contrastOf)
	doc.Field(o, "durations", durationsOf(x.Durations))
	doc.Items(o, "companions", x.Companions, companionOf)
	doc.Items(o, "failure_groups", x.Failures, failureGroupOf)
	doc.Field(o, "go_panics", len(x.Panics))
	PlanJSON(o, x.Plan, 0)
}

// CluesJSON adds, for each test, what was true mostly in its failing trials.
func CluesJSON(o *doc.Object, explained []analyzer.Explanation) {
	doc.Items(o, "explanations", explained, cluesOf)
}

type cluesJSON struct {
	Test       string         `json:"test"`
	Conditions []contrastJSON `json:"conditions"`
	Numbers    []shiftJSON    `json:"numbers"`
}

type shiftJSON struct {
	Name    string  `json:"name"`
	Failing float64 `json:"failing"`
	Passing float64 `json:"passing"`
	Chance  float64 `json:"chance"`
}

func cluesOf(x *analyzer.Explanation) cluesJSON {
	clues := cluesJSON{Test: x.Summary.Test.String(), Conditions: []contrastJSON{}, Numbers: []shiftJSON{}}
	for i := range x.Contrasts {
		clues.Conditions = append(clues.Conditions, contrastOf(&x.Contrasts[i]))
	}
	for _, shift := range x.Shifts {
		clues.Numbers = append(clues.Numbers, shiftJSON(shift))
	}
	return clues
}

type contrastJSON struct {
	Key     string       `json:"key"`
	Value   string       `json:"value"`
	With    FractionJSON `json:"with"`
	Without FractionJSON `json:"without"`
	Chance  float64      `json:"chance"`
}

func contrastOf(c *analyzer.Contrast) contrastJSON {
	return contrastJSON{
		Key:     c.Key,
		Value:   c.Value,
		With:    FractionJSON(c.With),
		Without: FractionJSON(c.Without),
		Chance:  c.Chance,
	}
}

type durationsJSON struct {
	Failing int64 `json:"failing_ms"`
	Passing int64 `json:"passing_ms"`
	Differ  bool  `json:"differ"`
	Timeout bool  `json:"timeout"`
}

func durationsOf(d analyzer.Durations) durationsJSON {
	return durationsJSON{
		Failing: d.Failing.Milliseconds(),
		Passing: d.Passing.Milliseconds(),
		Differ:  d.Differ,
		Timeout: d.Timeout,
	}
}

type companionJSON struct {
	Test     string `json:"test"`
	Together int    `json:"together"`
	Alone    int    `json:"alone"`
}

func companionOf(c *analyzer.Companion) companionJSON {
	return companionJSON{Test: c.Test.String(), Together: c.Together, Alone: c.Alone}
}

type failureGroupJSON struct {
	Signature string           `json:"signature"`
	Count     int              `json:"count"`
	Type      string           `json:"type,omitempty"`
	Message   string           `json:"message,omitempty"`
	Stack     string           `json:"stack,omitempty"`
	Cause     analyzer.Cause   `json:"cause"`
	CauseLine string           `json:"cause_line,omitempty"`
	Last      *analyzer.Labels `json:"last"`
}

func failureGroupOf(g *analyzer.FailureGroup) failureGroupJSON {
	return failureGroupJSON{
		Signature: g.Example.Signature,
		Count:     len(g.Sightings),
		Type:      g.Example.Type,
		Message:   g.Example.Message,
		Stack:     g.Example.Stack,
		Cause:     g.Hint.Cause,
		CauseLine: g.Hint.Line,
		Last:      g.Sightings[0].Labels,
	}
}

// RecordedFailuresJSON adds the commonest ways in which each of some tests has failed.
func RecordedFailuresJSON(o *doc.Object, explained []analyzer.Explanation) {
	const maxKinds = 5
	var all []recordedFailureJSON
	for _, x := range explained {
		for _, group := range x.Failures[:min(len(x.Failures), maxKinds)] {
			all = append(all, recordedFailureOf(x.Summary.Test, group))
		}
	}
	doc.Values(o, "recorded_failures", all)
}

type recordedFailureJSON struct {
	Test    string `json:"test"`
	Count   int    `json:"count"`
	Type    string `json:"type,omitempty"`
	Message string `json:"message,omitempty"`
	Stack   string `json:"stack,omitempty"`
	// Commit is the code whose lines the message and the stack refer to.
	Commit string `json:"commit"`
	// Conditions holds the newest few sets of conditions under which the test failed in this way.
	Conditions []analyzer.Conditions `json:"conditions"`
}

func recordedFailureOf(test *analyzer.Test, g analyzer.FailureGroup) recordedFailureJSON {
	const maxConditions = 4
	failure := recordedFailureJSON{
		Test:    test.String(),
		Count:   len(g.Sightings),
		Type:    g.Example.Type,
		Message: g.Example.Message,
		Stack:   g.Example.Stack,
		Commit:  g.Example.Labels.Commit,
	}
	for _, seen := range g.Sightings {
		isSame := func(c analyzer.Conditions) bool { return maps.Equal(c, seen.Labels.Conditions) }
		if len(failure.Conditions) < maxConditions && !slices.ContainsFunc(failure.Conditions, isSame) {
			failure.Conditions = append(failure.Conditions, conditionsOf(seen.Labels.Conditions))
		}
	}
	return failure
}
