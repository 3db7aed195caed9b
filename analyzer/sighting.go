package analyzer

import "slices"

// A Sighting is a failure with the batch in which it happened.
type Sighting struct {
	Failure
	Labels *Labels
}

// A Likeness says whether new failures look like the known ones. It is empty
// where the reports give nothing to compare.
type Likeness string

// The likenesses.
const (
	SameFailure      Likeness = "same"
	DifferentFailure Likeness = "different"
)

// sightings returns the test's failures in some runs, newest first.
func (s *series) sightings(rs runs) []Sighting {
	var found []Sighting
	for _, r := range slices.Backward(rs) {
		if r.Failed == 0 {
			continue
		}
		for _, f := range r.Failures {
			if f.Test == s.test {
				found = append(found, Sighting{f, &r.Labels})
			}
		}
	}
	return found
}

// likeness is SameFailure if any new failure has been seen before.
func likeness(fresh, known []Sighting) Likeness {
	seen := map[string]bool{}
	for _, f := range known {
		if f.Signature != "" {
			seen[f.Signature] = true
		}
	}
	var answer Likeness
	for _, f := range fresh {
		switch {
		case seen[f.Signature]:
			return SameFailure
		case f.Signature != "" && len(seen) > 0:
			answer = DifferentFailure
		}
	}
	return answer
}
