package decide

import (
	"slices"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/github/claims"
)

// A Judgement is what the record says of one commit, over all its jobs and attempts.
type Judgement struct {
	// PR is the commit's pull request, or 0.
	PR     int
	Commit string
	// Verdicts has one verdict for each claim. An open pull request's worst come first.
	Verdicts []analyzer.Verdict
	// Unknown has an error for each claim that names no single test.
	Unknown []*analyzer.NameError
	// Doubts are the lines that look like claims, and are not taken as any.
	Doubts []claims.Doubt
	// DiffErr says why the commit's diff could not be read, and SettingsErr says so of the settings.
	// Withheld then has the claims that would otherwise be fixed, which are not among Verdicts.
	DiffErr, SettingsErr error
	Withheld             []analyzer.Claim
	// Review reads the tests that failed.
	Review analyzer.Review
	Proof  Proof
}

// A Proof is what require-proof and the commit status ask: whether every explicit claim is fixed.
type Proof struct {
	State ProofState
	// Unknown, Doubts and Unfixed are the reasons of a proof that is unmet.
	Unknown []*analyzer.NameError
	Doubts  []claims.Doubt
	Unfixed []analyzer.Verdict
}

// A ProofState is the answer of a [Proof].
type ProofState uint8

// The states of a proof.
const (
	ProofHolds      ProofState = iota // Every explicit claim is fixed, or there is none.
	ProofUnmet                        // Some explicit claim is not fixed, names no single test, or cannot be read.
	ProofIncomplete                   // Nothing speaks against the claims, but something could not be read.
)

// judgePull judges the pull request as of one of its heads.
func (f Facts) judgePull(head string) Judgement {
	j := Judgement{PR: f.Pull.PR, Commit: head, Review: f.Analysis.Review(f.Pull.PR, head)}

	// Without the history there is no baseline, and any verdict would mislead.
	var found []analyzer.Claim
	if !f.NoHistory {
		found, j.Unknown = f.Pull.Resolve(f.Analysis, f.Ledger)
		for i := range found {
			found[i].Head = head
		}
		j.Verdicts = f.judgeAll(found)
		slices.SortStableFunc(j.Verdicts, func(a, b analyzer.Verdict) int { return a.Outcome.Compare(b.Outcome) })
	}

	j.Doubts = f.Pull.OpenDoubts(found)
	j.SettingsErr = f.SettingsErr
	if head == f.Head {
		j.DiffErr = f.DiffErr
	}
	if j.DiffErr != nil || j.SettingsErr != nil {
		j.withholdFixed()
	}

	j.Proof = f.proof(j)
	return j
}

// withholdFixed calls no claim fixed, because an unread diff may hide the test's failures, and
// unread settings may ask for more passes. The other verdicts stand.
func (j *Judgement) withholdFixed() {
	var kept []analyzer.Verdict
	for _, verdict := range j.Verdicts {
		if verdict.Outcome == analyzer.Fixed {
			j.Withheld = append(j.Withheld, verdict.Claim)
		} else {
			kept = append(kept, verdict)
		}
	}
	j.Verdicts = kept
}

// unjudgedOutcomes returns what the claims that have no verdict count as.
func (j Judgement) unjudgedOutcomes() []analyzer.Outcome {
	var outcomes []analyzer.Outcome
	if len(j.Unknown)+len(j.Doubts) > 0 {
		outcomes = append(outcomes, analyzer.NotRun)
	}
	if len(j.Withheld) > 0 {
		outcomes = append(outcomes, analyzer.Unproven)
	}
	return outcomes
}

func (f Facts) judgeAll(all []analyzer.Claim) []analyzer.Verdict {
	var verdicts []analyzer.Verdict
	for _, claim := range all {
		verdicts = append(verdicts, f.Analysis.Judge(claim))
	}
	return verdicts
}

func (f Facts) proof(j Judgement) Proof {
	var unfixed []analyzer.Verdict
	for _, verdict := range j.Verdicts {
		if claims.Explicit(verdict.Claim) && verdict.Outcome != analyzer.Fixed {
			unfixed = append(unfixed, verdict)
		}
	}

	hasExplicit := slices.ContainsFunc(j.Verdicts, func(v analyzer.Verdict) bool { return claims.Explicit(v.Claim) })
	mayLackTrials := (f.Pull.Any() || hasExplicit) && (f.Incomplete || f.NoHistory)
	mayLackClaims := !f.Pull.Complete
	switch {
	case len(unfixed) > 0 || len(j.Unknown) > 0 || len(j.Doubts) > 0:
		return Proof{State: ProofUnmet, Unknown: j.Unknown, Doubts: j.Doubts, Unfixed: unfixed}
	case mayLackTrials || mayLackClaims || slices.ContainsFunc(j.Withheld, claims.Explicit):
		return Proof{State: ProofIncomplete}
	default:
		return Proof{State: ProofHolds}
	}
}

// ownProof returns the proof of the claims that this workflow answers for, and the claims that it leaves to others.
// A name that fits no test is every workflow's, and so is any claim if a report was lost that may have held its test.
func (f Facts) ownProof(j Judgement) (Proof, []analyzer.Claim) {
	if !f.RequireProof || f.Incomplete {
		return j.Proof, nil
	}

	var own []analyzer.Verdict
	var others []analyzer.Claim
	for _, verdict := range j.Verdicts {
		if verdict.Outcome != analyzer.Fixed && f.Analysis.RunsElsewhere(verdict.Claim.Test, f.Workflow) {
			others = append(others, verdict.Claim)
		} else {
			own = append(own, verdict)
		}
	}
	j.Verdicts = own
	return f.proof(j), others
}

// hasNews reports whether there is a claim or a failure to tell of.
func (j Judgement) hasNews() bool {
	claimCount := len(j.Verdicts) + len(j.Unknown) + len(j.Doubts) + len(j.Withheld)
	return claimCount+len(j.Review.Findings)+len(j.Review.MassFailures)+len(j.Review.Renames) > 0
}
