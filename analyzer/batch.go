package analyzer

import (
	"iter"
	"time"
)

// Labels say what a batch tested, where and when. Their JSON form is the one
// that the history and a folder's flakeodds.json use.
type Labels struct {
	Time time.Time `json:"time,omitzero"` // when it ran
	// Commit is what was tested; on a pull request, often a merge commit.
	Commit     string    `json:"commit,omitempty"`
	CommitTime time.Time `json:"commit_time,omitzero"`
	Parent     string    `json:"parent,omitempty"`
	Branch     string    `json:"branch,omitempty"`
	// OnDefault says that Branch was the default branch at the time, which
	// keeps the baseline when that branch is renamed.
	OnDefault bool `json:"on_default,omitempty"`

	PR int `json:"pr,omitempty"`
	// Head is the pull request's own newest commit; Commit if empty.
	Head string `json:"head,omitempty"`
	// Base is the newest commit of the base branch that the tested code contains.
	Base       string    `json:"base,omitempty"`
	BaseTime   time.Time `json:"base_time,omitzero"`
	BaseBranch string    `json:"base_branch,omitempty"`
	Fork       bool      `json:"fork,omitempty"`

	Workflow   string     `json:"workflow,omitempty"`
	Run        string     `json:"run,omitempty"`
	Attempt    int        `json:"attempt,omitempty"`
	Folder     string     `json:"folder,omitempty"`
	Conditions Conditions `json:"cond,omitempty"`
	// Collector says who recorded the run from its artifacts, if it did not itself.
	Collector string `json:"collector,omitempty"`

	// Pair joins the two sides of a run that alternated old and new code.
	Pair string `json:"pair,omitempty"`
	Side Side   `json:"side,omitempty"`
	// Provoked says that the pair's failures were brought about, as by a network
	// fault, in a test that passes without. Its base need never have passed.
	Provoked bool `json:"provoked,omitempty"`
}

// A Side is one half of a paired run.
type Side string

// The sides of a paired run.
const (
	SideBase Side = "base"
	SideHead Side = "head"
)

// A Batch is the trials of one job. Tests are numbers into [Ledger.Tests].
type Batch struct {
	Labels
	Ran       Set     // each passed once, unless Counts says otherwise
	Counts    []Count // no test is in two of them
	Red       Set     // the tests that failed the job
	Ambiguous Set     // names that several tests may have shared
	Timings   []Timing
	Failures  []Failure
	// Independent marks a count such as 24/200, which is taken as it is
	// rather than as one job's retries or repeats.
	Independent bool
	// Measures are numbers, such as the load, that an explanation compares. They are not stored.
	Measures map[string]float64
}

// A Count gives the tests of a batch that share one tally.
type Count struct {
	Tally Tally
	Tests Set
}

// A Timing is the mean duration of a test's passing trials in a batch.
type Timing struct{ Test, Millis int32 }

// A Failure describes one failed trial. The text may have been left out.
type Failure struct {
	Test                 int // set by [Ledger.Add]
	Millis               int
	Signature            string // equal for like failures; empty if the report said nothing
	Type, Message, Stack string
}

var onePass = Tally{Passed: 1}

// Tally returns one test's outcomes in the batch.
func (b *Batch) Tally(test int) Tally {
	if !b.Ran.Has(test) {
		return Tally{}
	}
	for i := range b.Counts {
		if b.Counts[i].Tests.Has(test) {
			return b.Counts[i].Tally
		}
	}
	return onePass
}

// Total returns the outcomes of all the batch's tests together.
func (b *Batch) Total() Tally {
	total := Tally{Passed: b.Ran.Len()}
	for _, c := range b.Counts {
		n := c.Tests.Len()
		total = total.Plus(Tally{(c.Tally.Passed - 1) * n, c.Tally.Failed * n, c.Tally.Skipped * n})
	}
	return total
}

// failing yields the tests that have a failure.
func (b *Batch) failing() iter.Seq[int] {
	return func(yield func(int) bool) {
		for _, c := range b.Counts {
			if c.Tally.Failed == 0 {
				continue
			}
			for test := range c.Tests.All() {
				if !yield(test) {
					return
				}
			}
		}
	}
}

const massFailureTests = 20

// MassFailure reports whether over half of the batch's 20 or more tests only
// failed. That is the job's fault and not theirs, so its trials count nowhere.
func (b *Batch) MassFailure() bool {
	failed, ran := b.failedOutright()
	return ran >= massFailureTests && 2*failed > ran
}

// failedOutright returns how many tests only failed, and how many had a trial.
func (b *Batch) failedOutright() (failed, ran int) {
	ran = b.Ran.Len()
	for _, c := range b.Counts {
		switch {
		case c.Tally.Trials() == 0:
			ran -= c.Tests.Len()
		case c.Tally.onlyFailed():
			failed += c.Tests.Len()
		}
	}
	return failed, ran
}
