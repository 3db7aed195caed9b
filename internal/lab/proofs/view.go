package proofs

import (
	"fmt"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/lab/trials"
	"github.com/flakeodds/flakeodds/internal/output/doc"
	"github.com/flakeodds/flakeodds/internal/output/view"
	"github.com/flakeodds/flakeodds/internal/output/words"
)

// Document gives each proof, and then the claims that have none.
func (r Result) Document() doc.Document {
	var d doc.Document
	if len(r.Claims)+len(r.Unjudged) == 0 {
		d.Say("There is no open claim, so nothing was run.",
			"To make one, put a line such as `Fixes-flake: TestName` in the pull request's description, and run the Action again.")
		return d
	}

	var others []string
	overLimit := 0
	for _, attempt := range r.Claims {
		switch {
		case attempt.Proof != nil:
			d.Append(attempt.Proof.Document())
		case attempt.OverLimit:
			overLimit++
		default:
			others = append(others, whyNoProof(attempt))
		}
	}
	if overLimit > 0 {
		others = append(others, fmt.Sprintf("One run proves at most %d tests that only an issue's number claims, which leaves %s. "+
			"Run the job again for the next ones, or name them with `Fixes-flake:`.", maxImpliedProofs, words.Count(overLimit, "test")))
	}
	others = append(others, r.Unjudged...)
	if len(others) > 0 {
		d.Add(doc.Heading{Level: 3, Title: "Claims that were not run"}, doc.List(others))
	}
	return d
}

func whyNoProof(a Attempt) string {
	name := words.Code(a.Claim.Test)
	switch {
	case a.Err != nil:
		return name + " could not be run, and the error says why."
	case a.Claim.Outcome == analyzer.Fixed:
		return name + " is already shown fixed."
	default:
		return name + " has failed with this change, which no passes can undo. Push another fix."
	}
}

type attemptJSON struct {
	Test    string           `json:"test"`
	Verdict analyzer.Outcome `json:"verdict"`
	Error   string           `json:"error,omitempty"`
	Method  *trials.Method   `json:"method,omitempty"`
}

// JSON adds the result's fields. Only the claims that were run have an entry in verdicts.
func (r Result) JSON(o *doc.Object) {
	var verdicts []analyzer.Verdict
	for _, attempt := range r.Claims {
		if attempt.Proof != nil {
			verdicts = append(verdicts, attempt.Proof.Verdict)
		}
	}
	view.VerdictsJSON(o, verdicts)
	doc.Items(o, "claims", r.Claims, attemptOf)
	doc.Values(o, "unjudged_claims", r.Unjudged)
}

func attemptOf(a *Attempt) attemptJSON {
	attempt := attemptJSON{Test: a.Claim.Test, Verdict: a.Outcome()}
	if a.Err != nil {
		attempt.Error = a.Err.Error()
	}
	if a.Proof != nil {
		attempt.Method = &a.Proof.Method
	}
	return attempt
}
