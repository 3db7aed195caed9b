package prove

import (
	"slices"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/lab/trials"
)

// provocationCheck makes sure that both sides of a proof face the same provocations.
//
// A provoked base may fail every time, and five passes of the head then prove a fix. So
// a base that merely does not build, or a head that leaves the provocation out, must
// not count. Parallel trials end in any order, so a trial may be found wanting only later.
type provocationCheck struct {
	// kind is that of the first provocation that any trial told of.
	kind     string
	provoked bool
	// how describes the first provocation under which the base failed, or until then the first of all.
	how analyzer.Provocation
	// control counts the base's runs without a provocation.
	control analyzer.Tally
	// unprovoked has each side's first trial that passed or failed with no provocation.
	unprovoked [2]*trials.Trial
	// failedOnBase names the provocations under which the base has failed.
	failedOnBase []string
	// passes are the trials that passed, and told of a provocation.
	passes []trials.Trial
}

// An objection is a trial that shows that its side cannot be compared with the other.
type objection struct {
	trial trials.Trial
	why   string
	// isAbsence says that a test was missing, rather than skipped.
	isAbsence bool
}

// add takes note of a trial that has ended.
func (c *provocationCheck) add(t trials.Trial) {
	if len(t.Provocations) == 0 {
		if t.Outcome != trials.Void && c.unprovoked[t.Variant] == nil {
			c.unprovoked[t.Variant] = &t
		}
		return
	}

	if !c.provoked {
		c.provoked = true
		c.kind = t.Provocations[0].Kind
		c.how = describe(t.Provocations[0])
	}
	if t.Outcome == trials.Passed {
		c.passes = append(c.passes, t)
	}
	if t.Variant == base {
		for _, p := range t.Provocations {
			c.addOfBase(p)
		}
	}
}

func (c *provocationCheck) addOfBase(p trials.Provocation) {
	if p.Outcome == trials.Void {
		return
	}
	// The replay of an earlier release counts no controls, but has no result unless one has passed.
	controls := max(1, p.Controls)
	c.control = c.control.Plus(analyzer.Tally{Passed: controls - p.FailedControls, Failed: p.FailedControls})

	if p.Outcome == trials.Failed && !slices.Contains(c.failedOnBase, p.Name) {
		if len(c.failedOnBase) == 0 {
			c.how = describe(p)
		}
		c.failedOnBase = append(c.failedOnBase, p.Name)
	}
}

func describe(p trials.Provocation) analyzer.Provocation {
	return analyzer.Provocation{Cause: p.Cause, Where: p.Where}
}

// objections returns what is wrong with the trials so far. A proof that provokes nothing has none.
func (c *provocationCheck) objections() []objection {
	if !c.provoked {
		return nil
	}

	var all []objection
	for _, t := range c.unprovoked {
		if t == nil {
			continue
		}
		why := "it passed without " + c.kind + ", which other trials ran under; make the command run that every time, on both sides"
		if t.Outcome == trials.Failed {
			why = t.WhyNotUnder(c.kind)
		}
		all = append(all, objection{trial: *t, why: why})
	}
	for _, t := range c.passes {
		if why := c.whyPassIsEmpty(t); why != "" {
			all = append(all, objection{trial: t, why: why})
		}
	}
	return all
}

// whyPassIsEmpty returns why a trial's pass does not show that it withstood the provocations, or "".
func (c *provocationCheck) whyPassIsEmpty(t trials.Trial) string {
	if p, ok := t.FindProvocation(trials.Failed); ok {
		return "the command passed, although the test failed under " + p.Kind + "; let the command fail when that does"
	}
	if p, ok := t.FindProvocation(trials.Void); ok {
		return "the command passed, although there was no result under " + p.Kind + ": " + p.Why
	}
	if t.Variant == base {
		return ""
	}
	for _, name := range c.failedOnBase {
		if !slices.ContainsFunc(t.Provocations, func(p trials.Provocation) bool { return p.Name == name }) {
			return "it did not run what made the base fail (" + name + "); make the command run that on both sides"
		}
	}
	return ""
}
