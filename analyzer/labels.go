package analyzer

import (
	"cmp"
	"time"
)

// Labels say what a batch tested, where and when. Their JSON form is the one
// that the history and a folder's flakeodds.json use.
type Labels struct {
	// Time is when the batch ran.
	Time time.Time `json:"time,omitzero"`
	// Commit is what was tested. On a pull request it is often a merge commit.
	Commit string `json:"commit,omitempty"`
	// CommitTime is the committer's time. With Parent, it puts commits in order.
	CommitTime time.Time `json:"commit_time,omitzero"`
	Parent     string    `json:"parent,omitempty"`
	Branch     string    `json:"branch,omitempty"`
	// OnDefault says that Branch was the default branch at the time, which
	// keeps the baseline when that branch is renamed.
	OnDefault bool `json:"on_default,omitempty"`

	// PR is the number of the pull request, or 0 for a push.
	PR int `json:"pr,omitempty"`
	// Head is the pull request's own newest commit. If it is empty, Commit is used.
	Head string `json:"head,omitempty"`
	// Base is the newest commit of the base branch that the tested code contains.
	Base       string    `json:"base,omitempty"`
	BaseTime   time.Time `json:"base_time,omitzero"`
	BaseBranch string    `json:"base_branch,omitempty"`
	// Fork says that the pull request comes from a fork, whose reports are not trusted.
	Fork bool `json:"fork,omitempty"`

	// Workflow, Run and Attempt name the workflow run that made the batch.
	Workflow string `json:"workflow,omitempty"`
	Run      string `json:"run,omitempty"`
	Attempt  int    `json:"attempt,omitempty"`
	// Folder is the folder that held the batch's reports.
	Folder     string     `json:"folder,omitempty"`
	Conditions Conditions `json:"cond,omitempty"`
	// Collector says who recorded the run from its artifacts, if it did not record itself.
	Collector string `json:"collector,omitempty"`
	// Gated says that a gate decided whether the batch's job passed.
	Gated bool `json:"gated,omitempty"`
	// ExcuseKnown says that this gate had [Job.ExcuseKnown] set.
	ExcuseKnown bool `json:"excuse_known,omitempty"`

	// Pair joins the two sides of a run that alternated old and new code.
	Pair string `json:"pair,omitempty"`
	Side Side   `json:"side,omitempty"`
	// Provoked says that the failures were brought about, as by a network fault, in a test that passes without it.
	// A provoked pair's base need never have passed. A provoked batch without a pair counts for nothing.
	Provoked bool `json:"provoked,omitempty"`
	// Provocation describes a provoked pair, and may be nil. Both sides carry the same one.
	Provocation *Provocation `json:"provocation,omitempty"`
}

// A Side is one half of a paired run.
type Side string

// The sides of a paired run.
const (
	SideBase Side = "base" // This side ran the old code.
	SideHead Side = "head" // This side ran the new code.
)

// IsOfDefaultBranch reports whether a batch tested the default branch, under the given name or an earlier one.
func (l *Labels) IsOfDefaultBranch(name string) bool {
	return l.PR == 0 && !l.Fork && (l.OnDefault || l.Branch == name)
}

// head returns the commit under which a batch is filed. It is not a pull request's merge
// commit, because that changes whenever the base moves, which must not erase a failure.
func (l *Labels) head() string { return cmp.Or(l.Head, l.Commit) }
