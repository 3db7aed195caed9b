package junit

import (
	"slices"

	"github.com/flakeodds/flakeodds/analyzer"
)

// Of a test's failures in one report, the first few are all described. After those only a new kind is, because the
// gate must not excuse a real fault that comes behind a run of known flakes.
const (
	maxFailuresKept = 10
	maxWithNewKinds = 100
)

// describe keeps the failure of a try, if it has text and there is room.
func describe(r *analyzer.Result, try element) {
	if try.failure != nil && (len(r.Failures) < maxFailuresKept || isNewKind(r, try.failure)) {
		keepFailure(r, *try.failure, try)
	}
}

// describeFurther keeps those of a try's further failures that say something new.
func describeFurther(r *analyzer.Result, try element, further []*reading) {
	for _, f := range further {
		if f.failure != nil && isNewKind(r, f.failure) {
			keepFailure(r, *f.failure, try)
		}
	}
}

func isNewKind(r *analyzer.Result, f *analyzer.Failure) bool {
	isAlike := func(kept analyzer.Failure) bool { return kept.Signature == f.Signature }
	return len(r.Failures) < maxWithNewKinds && !slices.ContainsFunc(r.Failures, isAlike)
}

func keepFailure(r *analyzer.Result, f analyzer.Failure, try element) {
	f.Millis = int(try.millis)
	r.Failures = append(r.Failures, f)
}

// noteAloneRetries tells each failure how its retries went. The failures must have been read.
func (p *parser) noteAloneRetries() {
	for index, retries := range p.aloneRetries {
		if f := p.elements[index].failure; f != nil {
			f.FailedAlone = retries.Failed
			f.PassedAlone = retries.Passed
		}
	}
}
