package retry

import "github.com/flakeodds/flakeodds/analyzer"

// A Result says how a suite and its retries ended.
type Result struct {
	Policy Policy
	// SuiteExit is the exit code of the user's command.
	SuiteExit int
	Failed    []Retried
	// Blocks are the reasons to stay red that concern no one test.
	Blocks []Block
	// NoHistory says why the history could not be read, or is "".
	NoHistory string
	// RanLate counts the tests that a panic had kept from running.
	RanLate int
}

// A Retried is a failed test, with what its retries showed.
type Retried struct {
	Failed
	// Failures describes the retries that failed.
	Failures []analyzer.Failure
	// Stopped says why the test got no further retry, although it had some left.
	Stopped string
	// FailedAround names the Go test that failed on the last retry, although this subtest of it passed.
	FailedAround string
	// lostOptions says that the retries ran without the options of the user's command.
	lostOptions bool
}

// A Block is a reason to stay red, whatever the retries show.
type Block struct {
	Reason BlockReason `json:"reason"`
	// Detail is the runner's own words, where it has any.
	Detail string `json:"detail,omitempty"`
}

// A BlockReason is the code of a [Block]. The codes are stable, so programs may match on them.
type BlockReason string

// The reasons.
const (
	BlockSignal       BlockReason = "signal"             // A signal ended the suite or the retries.
	BlockNoResults    BlockReason = "no-results"         // The runner gave no results, or a damaged report.
	BlockUnexplained  BlockReason = "unexplained"        // The command failed for something else than a test.
	BlockCoverage     BlockReason = "coverage-unchecked" // The failure kept the runner from checking coverage.
	BlockScript       BlockReason = "script"             // The command may have steps that the failure left out.
	BlockOptions      BlockReason = "options"            // A retry could not keep the command's options.
	BlockMissingTests BlockReason = "missing-tests"      // Some tests never ran.
)

// IsSaved reports whether the suite failed, and the retries have made up for that.
func (r Result) IsSaved() bool {
	var failed []Failed
	for _, f := range r.Failed {
		failed = append(failed, f.Failed)
	}
	return len(r.Blocks) == 0 && IsGreen(failed, r.Policy)
}

// Exit returns the job's exit code, which is the suite's own unless the retries have saved it.
func (r Result) Exit() int {
	if r.IsSaved() {
		return 0
	}
	return r.SuiteExit
}

func (r *Result) block(reason BlockReason, detail string) {
	r.Blocks = append(r.Blocks, Block{Reason: reason, Detail: detail})
}
