package analyzer

import (
	"cmp"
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

// Options tune an analysis. Zero fields take their defaults.
type Options struct {
	Now           time.Time     // the end of the window; the newest batch if zero
	Window        time.Duration // how far back fractions and baselines reach
	DefaultBranch string        // "main" if empty
	Confidence    float64       // above 0 and below 1
	// MaxRate, if set, withholds "fixed" until the rate that could remain is below it.
	MaxRate float64
	// IgnoreConditions are keys that do not separate groups. Nil means
	// [DefaultIgnoreConditions]; an empty list ignores nothing.
	IgnoreConditions []string
	// RepeatCorrelation, from 0 to 1, overrides how alike one batch's repeats are taken to be.
	RepeatCorrelation *float64
}

func (o Options) withDefaults() Options {
	o.Window = cmp.Or(o.Window, DefaultWindow)
	o.DefaultBranch = cmp.Or(o.DefaultBranch, "main")
	o.Confidence = cmp.Or(o.Confidence, DefaultConfidence)
	if o.IgnoreConditions == nil {
		o.IgnoreConditions = DefaultIgnoreConditions()
	}
	return o
}

func (o Options) alpha() float64 { return 1 - o.Confidence }

// Since returns the time of the oldest batch that an analysis at o.Now needs,
// given the events on record. That is two windows back, since a test goes quiet
// against the window before its last failure, or further for an open claim.
func (o Options) Since(events []Event) time.Time {
	o = o.withDefaults()
	end := o.Now.Add(-o.Window)
	for _, c := range replay(events) {
		if c.Open() && c.Time.Before(end) {
			end = c.Time
		}
	}
	return end.Add(-o.Window)
}
