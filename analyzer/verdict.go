package analyzer

import (
	"cmp"
	"slices"
	"time"
)

// An Outcome is the answer to a claim.
type Outcome string

// The outcomes, worst first.
const (
	Refuted    Outcome = "refuted"     // it failed with the fix in place
	NotRun     Outcome = "not-run"     // it did not run with the fix in place
	NoBaseline Outcome = "no-baseline" // it is not known to flake without the fix
	Unproven   Outcome = "unproven"    // its passes could still be luck
	Fixed      Outcome = "fixed"       // "nothing changed" is ruled out; a rarer flake is not
)

// Compare orders outcomes from worst to best.
func (o Outcome) Compare(other Outcome) int {
	order := []Outcome{Refuted, NotRun, NoBaseline, Unproven, Fixed}
	return cmp.Compare(slices.Index(order, o), slices.Index(order, other))
}

// A Verdict says whether the trials justify a claim, and why.
type Verdict struct {
	Claim   Claim
	Test    *Test
	Outcome Outcome
	// Before and After are the trials, as they were run, of the groups in which
	// the test has failed. For a refuted claim, After is the code that failed.
	Before, After Fraction
	Groups        []Group

	// Luck is the chance that a test that had not changed would have passed as
	// this one did. Fixed needs it at or below Bar.
	Luck, Bar float64
	// RemainingRate is the highest failure rate that the passes leave open.
	RemainingRate float64
	// PassesNeeded counts from nothing, and PassesMissing from now. Both assume
	// one trial a job, and are 0 without a baseline.
	PassesNeeded, PassesMissing int
	TextbookPasses              int           // if the baseline's rate were exact
	RerunsMissing               int           // of the newest run; 0 if they would not help
	TimeMissing                 time.Duration // of the test alone; 0 if unknown

	Onset *Onset
	// Absence and RenamedTo explain NotRun.
	Absence   Absence
	RenamedTo *Test
	// Failures, Likeness and Recurrence explain Refuted. A recurrence is a
	// failure after a merged fix had been proven.
	Failures   []Sighting
	Likeness   Likeness
	Recurrence bool

	Caveats []Caveat
}

// A Group is the part of a verdict that rests on one set of conditions.
type Group struct {
	Conditions Conditions
	// Distinct is the conditions in which it differs from other groups on record.
	Distinct      Conditions
	Paired        bool
	Before, After Fraction
	// The same trials as so many independent ones, which is what Luck is made from.
	FailedWorth, BeforeWorth, AfterWorth float64
	Correlation, Luck                    float64
	PassesNeeded, PassesMissing          int
}

// Judge gives the verdict on a claim. What c leaves blank is taken from the
// claim on record, if there is one.
func (a *Analysis) Judge(c Claim) Verdict {
	for _, known := range a.claims[c.Test] {
		if known.PR == c.PR {
			c.Head, c.Time, c.Via = cmp.Or(c.Head, known.Head), cmp.Or(c.Time, known.Time), cmp.Or(c.Via, known.Via)
			c.Merge, c.MergeTime = cmp.Or(c.Merge, known.Merge), cmp.Or(c.MergeTime, known.MergeTime)
		}
	}
	h := a.series(c.Test, nil).hear(c, forever)
	v := Verdict{Claim: h.claim, Test: h.about(), Outcome: h.outcome(), Luck: 1, Bar: h.goal.bar, RemainingRate: 1, Onset: h.onset}
	if h.hasBaseline() {
		h.measure(&v)
	} else {
		v.Before, v.After = a.fraction(slices.Concat(h.baseline, h.pairBases).tally()), a.fraction(h.passes.tallyOf(run.counted))
	}
	switch v.Outcome {
	case Refuted:
		h.explainRefuted(&v)
	case NotRun:
		v.Absence, v.RenamedTo = h.absence()
	case Unproven:
		v.RerunsMissing = h.rerunsMissing()
		v.TimeMissing = time.Duration(v.PassesMissing) * h.usualDuration()
	case NoBaseline, Fixed:
	}
	v.Caveats = h.caveats(&v)
	return v
}

// measure fills in the numbers of a claim that has a baseline.
func (h *hearing) measure(v *Verdict) {
	e := h.evidence
	before, after := e.tallies()
	v.Before, v.After, v.Luck = h.fraction(before), h.fraction(after), e.luck()
	_, v.RemainingRate = wilson(0, total(e.passes()), h.z)
	v.TextbookPasses = streak(1-v.Before.Rate(), h.opts.alpha())

	needed := h.goal.spread(e.failing, make([]float64, len(e.failing)))
	missing := h.goal.spread(e.failing, e.passes())
	if v.Outcome == Refuted {
		missing = needed // the passes so far were of code that still fails
	}
	v.PassesNeeded, v.PassesMissing = total(needed), total(missing)
	varying := h.varyingKeys()
	for i, st := range e.failing {
		v.Groups = append(v.Groups, Group{
			Conditions: st.conditions, Distinct: st.conditions.keep(func(k string) bool { return varying[k] }), Paired: st.pair,
			Before: h.fraction(st.before.tally()), After: h.fraction(st.after.tally()),
			FailedWorth: st.k, BeforeWorth: st.m, AfterWorth: st.n, Correlation: st.rho, Luck: st.luck(),
			PassesNeeded: needed[i], PassesMissing: missing[i],
		})
	}
}

// varyingKeys returns the conditions that are not the same in all of the claim's runs.
func (h *hearing) varyingKeys() map[string]bool {
	varying := map[string]bool{}
	groups := slices.Concat(h.baseline, h.passes).byGroup()
	for _, group := range groups {
		for key := range h.evidence.keys {
			if h.groups[group[0].group].conditions[key] != h.groups[groups[0][0].group].conditions[key] {
				varying[key] = true
			}
		}
	}
	return varying
}

func (h *hearing) explainRefuted(v *Verdict) {
	var failing runs
	for _, group := range h.latest.where(run.counted).byGroup() {
		if group.firstFailure() >= 0 {
			failing = append(failing, group...)
		}
	}
	v.After, v.Luck, v.RemainingRate = h.fraction(failing.tally()), 1, 1
	v.Failures = h.sightings(failing)
	v.Likeness = likeness(v.Failures, h.sightings(slices.Concat(h.baseline, h.pairBases)))
	_, v.Recurrence = h.proven()
}

// mostReruns is GitHub's limit on re-running a workflow run.
const mostReruns = 50

// rerunsMissing returns how often the newest head's jobs must run again.
func (h *hearing) rerunsMissing() int {
	if h.claim.Merge != "" {
		return 0
	}
	// A re-run is taken to yield, in each group, what the last attempt did.
	gains := make([]float64, len(h.evidence.failing))
	for i, st := range h.evidence.failing {
		ci := st.after.where(func(r run) bool { return r.head() == h.claim.Head && r.Run != "" && !r.asIs() })
		for _, r := range ci {
			if last := ci[len(ci)-1]; r.Run == last.Run && r.Attempt == last.Attempt {
				_, worth := r.worth(st.rho)
				gains[i] += worth
			}
		}
	}
	passes := h.evidence.passes()
	for reruns := 1; reruns <= mostReruns; reruns++ {
		for i := range passes {
			passes[i] += gains[i]
		}
		if h.goal.met(h.evidence.failing, passes) {
			return reruns
		}
	}
	return 0
}

// usualDuration returns the median duration of the claim's passes, or else of the baseline's.
func (h *hearing) usualDuration() time.Duration {
	for _, rs := range []runs{h.passes, h.baseline} {
		var millis []int
		for _, r := range rs[max(0, len(rs)-50):] {
			if m := r.millis(h.test); m > 0 {
				millis = append(millis, m)
			}
		}
		if len(millis) > 0 {
			return time.Duration(median(millis)) * time.Millisecond
		}
	}
	return 0
}
