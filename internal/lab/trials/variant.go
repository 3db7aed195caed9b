package trials

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/flakeodds/flakeodds/analyzer"
)

// A Variant is one way of running the command. Trials take the variants in turn.
type Variant struct {
	// Labels hold the variant's conditions and, in a paired run, its side.
	Labels analyzer.Labels
	// Gap is the pause before each trial.
	Gap time.Duration
	// Env is added to the command's environment.
	Env []string
	// Dir is the folder in which the command runs, or "" for the current one.
	Dir string
	// Args and Reports take the place of the command's, if Args are given.
	Args    []string
	Reports string
	// Check, if set, is called after each trial with what it printed if it failed, and else with "".
	// An error says that the variant is badly set up. It ends the series, and the trial does not count.
	Check func(ctx context.Context, failure string) error
	// Timeout, if set, is used where the command has none.
	Timeout time.Duration
	// Hooks may be nil. A variant that has them may also run several Copies of the command in each trial.
	Hooks  Hooks
	Copies int
}

func (v Variant) check(ctx context.Context, t *Trial) error {
	if v.Check == nil {
		return nil
	}
	failure := ""
	if t.Outcome == Failed {
		failure = t.Stdout + t.Stderr
	}
	if err := v.Check(ctx, failure); err != nil {
		return WithOutput(err, failure)
	}
	return nil
}

// With returns a copy of the variant that also has the conditions, the gap and the environment of one of a [Matrix].
func (v Variant) With(setting Variant) Variant {
	for key, value := range setting.Labels.Conditions {
		v = v.WithCondition(key, value)
	}
	v.Gap += setting.Gap
	v.Env = slices.Concat(v.Env, setting.Env)
	return v
}

// WithCondition returns a copy of the variant that has one more condition.
func (v Variant) WithCondition(key, value string) Variant {
	conditions := analyzer.Conditions{}
	maps.Copy(conditions, v.Labels.Conditions)
	conditions[key] = value
	v.Labels.Conditions = conditions
	return v
}

// A Matrix is every combination of the values that were asked for. The zero Matrix varies nothing.
type Matrix struct{ variants []Variant }

// Variants returns the combinations, of which there is always at least one.
func (m *Matrix) Variants() []Variant {
	if len(m.variants) == 0 {
		return []Variant{{}}
	}
	return m.variants
}

// Names names the combinations by their conditions. It is empty if nothing is varied.
func (m *Matrix) Names() []string {
	var names []string
	for _, v := range m.variants {
		names = append(names, v.Labels.Conditions.String())
	}
	return names
}

// VaryGap multiplies the matrix by a list of pauses, such as "0s,2s".
func (m *Matrix) VaryGap(list string) error {
	var product []Variant
	for _, old := range m.Variants() {
		for text := range strings.SplitSeq(list, ",") {
			gap, err := time.ParseDuration(text)
			if err != nil || gap < 0 {
				return errors.New("want durations such as 0s,2s")
			}
			v := old.WithCondition("gap", text)
			v.Gap = gap
			product = append(product, v)
		}
	}
	m.variants = product
	return nil
}

// VaryEnv multiplies the matrix by the values of an environment variable, such as "GOMAXPROCS=1,8".
func (m *Matrix) VaryEnv(assignment string) error {
	name, list, ok := strings.Cut(assignment, "=")
	if !ok || name == "" {
		return errors.New("want a variable and its values, such as GOMAXPROCS=1,8")
	}

	var product []Variant
	for _, old := range m.Variants() {
		for value := range strings.SplitSeq(list, ",") {
			v := old.WithCondition(name, value)
			v.Env = append(slices.Clone(old.Env), name+"="+value)
			product = append(product, v)
		}
	}
	m.variants = product
	return nil
}
