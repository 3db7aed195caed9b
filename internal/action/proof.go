package action

import "github.com/flakeodds/flakeodds/analyzer"

// A proof is whether a pull request's claims hold, and if not, why.
type proof struct {
	failure Failure
	reasons []string
}

// proof is what require-proof asks. A title's claim never fails it.
func (j *job) proof(a *Answer) proof {
	if j.docket == nil {
		return proof{}
	}
	var reasons []string
	for _, unknown := range a.Comment.Unknown {
		reasons = append(reasons, unknown.Error())
	}
	for _, v := range a.Comment.Verdicts {
		if v.Claim.Via != viaTitle && v.Outcome != analyzer.Fixed {
			reasons = append(reasons, a.Comment.Headline(v))
		}
	}
	switch claimed := len(j.docket.named)+len(j.docket.input) > 0; {
	case len(reasons) > 0:
		return proof{NotMet, reasons}
	case j.troubled && claimed || !j.docket.whole:
		return proof{Unjudged, []string{"the claims could not be judged in full; mend what the warnings name, and re-run this job"}}
	default:
		return proof{}
	}
}
