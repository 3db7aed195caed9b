package analyzer

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"
)

// Defaults for [Options].
const (
	DefaultConfidence = 0.95
	DefaultWindow     = 90 * 24 * time.Hour
)

// DefaultIgnoreConditions returns the keys that only number otherwise equal jobs.
func DefaultIgnoreConditions() []string {
	return []string{"shard", "repeat", "iteration", "run", "index"}
}

// Options tune an analysis. A field that is zero takes its default.
//
// No value makes an analysis panic. A field that is out of range also takes its default,
// unless its comment says otherwise. Call [Options.Validate] to refuse such values instead.
type Options struct {
	// Now is the end of the window. The default is the time of the newest batch.
	Now time.Time
	// Window is how far back fractions and baselines reach. The default is [DefaultWindow].
	Window time.Duration
	// DefaultBranch is the branch whose trials make a test's status. The default is "main".
	DefaultBranch string
	// Confidence is the level of every interval and verdict, above 0 and below 1. The significance
	// level α is 1 − Confidence. A value from 50 to below 100 is taken for a percentage.
	Confidence float64
	// MaxRate withholds "fixed" until the failure rate that could remain is below it. It is
	// from 0, which sets no limit, to 1. A value above 1 and up to 100 is taken for a percentage.
	MaxRate float64
	// IgnoreConditions are the keys that do not separate groups. Nil means
	// [DefaultIgnoreConditions], and an empty list ignores nothing. Each default key also
	// stands for its other spellings: "shard" for shardIndex, split, ci_node_total and the like.
	// The key "workflow" joins workflows whose jobs have the same conditions.
	IgnoreConditions []string
	// RepeatCorrelation says how alike the repeats in one batch are (the intraclass
	// correlation), from 0 to 1. The default is to measure it where that can be done.
	RepeatCorrelation *float64
	// CountMassFailures counts the trials of a batch in which most tests failed, like any others.
	// Set it for an experiment such as a shuffle, in which those failures are the finding.
	CountMassFailures bool
}

// Validate returns an error that names each field that is out of range, and says how to mend it.
func (o Options) Validate() error {
	var errs []error
	if o.Window < 0 {
		errs = append(errs, fmt.Errorf("the Window %v is negative; give a positive duration, or 0 for 90 days", o.Window))
	}
	if o.Confidence != 0 && !isConfidence(o.Confidence) {
		errs = append(errs, fmt.Errorf("the Confidence %v is not above 0 and below 1; write 95%% as 0.95", o.Confidence))
	}
	if !isShare(o.MaxRate) {
		errs = append(errs, fmt.Errorf("the MaxRate %v is not from 0 to 1; write 2%% as 0.02, or 0 for no limit", o.MaxRate))
	}
	if c := o.RepeatCorrelation; c != nil && !isShare(*c) {
		errs = append(errs, fmt.Errorf("the RepeatCorrelation %v is not from 0 to 1; give one such as 0.1, or nil to measure it", *c))
	}
	return errors.Join(errs...)
}

// isShare reports whether x is from 0 to 1, which NaN is not.
func isShare(x float64) bool { return x >= 0 && x <= 1 }

// isConfidence also refuses a level so near 1 that its upper quantile would round to 1.
func isConfidence(level float64) bool { return level > 0 && (1+level)/2 < 1 }

func usableConfidence(level float64) float64 {
	// The default would be laxer than the 99% that a caller means by 99.
	if level >= 50 {
		level /= 100
	}
	if !isConfidence(level) {
		return DefaultConfidence
	}
	return level
}

func usableMaxRate(rate float64) float64 {
	if rate > 1 {
		rate /= 100
	}
	if !isShare(rate) {
		return 0
	}
	return rate
}

// withDefaults returns the options in force. They share no memory with o.
func (o Options) withDefaults() Options {
	if o.Window <= 0 {
		o.Window = DefaultWindow
	}
	o.DefaultBranch = cmp.Or(o.DefaultBranch, "main")
	o.Confidence = usableConfidence(o.Confidence)
	o.MaxRate = usableMaxRate(o.MaxRate)

	o.IgnoreConditions = slices.Clone(o.IgnoreConditions)
	if o.IgnoreConditions == nil {
		o.IgnoreConditions = DefaultIgnoreConditions()
	}
	o.RepeatCorrelation = clonePointer(o.RepeatCorrelation)
	if o.RepeatCorrelation != nil && !isShare(*o.RepeatCorrelation) {
		o.RepeatCorrelation = nil
	}
	return o
}

// alpha returns the significance level: the chance of a wrong "fixed" that is accepted.
func (o Options) alpha() float64 { return 1 - o.Confidence }

// Since returns the time of the oldest batch that an analysis at o.Now needs,
// given the events on record. That is two windows back, since a test goes quiet
// against the window before its last failure, or further for an open claim.
func (o Options) Since(events []Event) time.Time {
	o = o.withDefaults()
	end := o.Now.Add(-o.Window)
	for _, c := range replayClaims(correctedEvents(events)) {
		if c.Open() && c.Time.Before(end) {
			end = c.Time
		}
	}
	return end.Add(-o.Window)
}
