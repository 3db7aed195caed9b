package prove

import (
	"errors"
	"fmt"
	"slices"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/runner"
)

// This file decides which of a proof's trials may stand, and takes the others out of its tallies and its folder.

// refusal returns why the trials allow no verdict at all, or nil.
func (p *proof) refusal() error {
	void := p.series.FirstVoid()
	if void != nil && void.Variant == base && void.RanNoTest && p.newTest != nil {
		return p.explainNotLoaded(p.series.VoidError())
	}
	if void != nil && void.Variant == head && void.RanNoTest && p.target != nil && p.diff.removes(p.target.Test) {
		return errors.New(whyRemoved(p.target.Test))
	}
	if void != nil && (void.Variant == base || void.RanNoTest) {
		return fmt.Errorf("on the %s, %w", void.Side, p.series.VoidError())
	}

	e := p.evidence()
	verdict := e.verdict(p.Analysis)
	outcome := verdict.Outcome
	isBroken := e.provoked && e.mayBeBroken() && e.control.Failed > 0
	if isBroken || outcome == analyzer.Fixed && e.isLikeControl(verdict) {
		return fmt.Errorf("the base failed %d of %d trials under %s, and %d of %d without it, so that is not shown to be the cause; "+
			"if the test fails often by itself, prove it with --test alone, and if it always fails, a fresh checkout may need --setup",
			e.base.Failed, e.base.Trials(), p.provocations.kind, e.control.Failed, e.control.Trials())
	}

	// Passes that prove nothing yet would still add up with those of another proof.
	if p.sameCode && (outcome == analyzer.Fixed || outcome == analyzer.Unproven) {
		return fmt.Errorf("only the base failed, but the work tree has the same code as %s, "+
			"so that is chance or an ignored file and no fix; check --base", p.Base)
	}
	return nil
}

// objections returns the trials that show that their side cannot be compared with the other.
func (p *proof) objections() []objection {
	objections := slices.Concat(p.provocations.objections(), p.newTestCheck.found)
	// A failure of the head stands, whatever its passes were worth.
	if p.series.Tally(head).Failed > 0 {
		return objections
	}
	for _, check := range []func() []objection{p.coverage.objections, p.removalObjections, p.companyObjections} {
		if found := check(); len(found) > 0 {
			return append(objections, found...)
		}
	}
	return objections
}

// companyObjections are none if the head is known to lack the recipe's other tests, since that has an answer of its own.
func (p *proof) companyObjections() []objection {
	if p.recipe != nil && p.recipe.gone != "" {
		return nil
	}
	return p.company.objections()
}

// settle takes back the trials that prove nothing, from the tallies and from the output folder alike.
func (p *proof) settle() error {
	objections := p.objections()
	headFailed := p.series.Tally(head).Failed > 0
	if void := p.series.FirstVoid(); void != nil && void.Variant == head && !headFailed {
		objections = append(objections, objection{trial: *void, why: void.Why, isAbsence: void.Why != runner.VoidSkipped})
	}
	for _, o := range objections {
		p.isAbsence = o.isAbsence
		if err := p.series.Discard(o.trial, o.why); err != nil {
			return err
		}
	}

	// The Action may not see the marker, which need not even be committed.
	if p.evidence().verdict(p.Analysis).Masked && !headFailed {
		if err := p.series.Withhold(head); err != nil {
			return err
		}
	}
	// The Action judges each test of the reports apart, and they may not show whose failure refuted the whole command.
	if headFailed && p.Command.Test == "" {
		if err := p.series.WithholdPassingReports(head); err != nil {
			return err
		}
	}
	return nil
}

// label tells the Action how a provoked proof ended. Unless that is with an answer, the head's passes leave the folder.
func (p *proof) label() error {
	e := p.evidence()
	if !e.isProvoked() {
		if e.needsNoBasePass() {
			return p.series.LabelProvoked(e.how)
		}
		return nil
	}

	var err error
	verdict := e.verdict(p.Analysis)
	switch {
	case verdict.Outcome == analyzer.Fixed || verdict.Outcome == analyzer.Refuted:
		return p.series.LabelProvoked(e.how)
	case verdict.Outcome == analyzer.NotRun && e.head.Skipped > 0:
		err = p.series.Withhold(head)
	case e.base.Failed == 0:
		err = p.series.WithholdAll()
	default:
		// Without a reason, the skip that stands for the head's passes would read as a test that was skipped.
		if e.how != nil && e.how.Reservation == "" && !verdict.Masked {
			e.how.Reservation = analyzer.CaveatSearchUnfinished
		}
		err = p.series.Withhold(head)
	}
	return errors.Join(err, p.series.LabelProvoked(e.how))
}
