package analyzer

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"time"
)

// An EventKind says what an [Event] records.
type EventKind string

// The kinds of event. Others may be on record, and are passed over.
const (
	EventClaim    EventKind = "claim"    // A pull request says that it fixes a test.
	EventWithdraw EventKind = "withdraw" // The pull request took that back, or was closed unmerged.
	EventBar      EventKind = "bar"      // The claim was judged under a stricter Confidence or MaxRate, which it keeps.
	EventEdits    EventKind = "edits"    // The head Commit of the pull request has Edits that bear on the test.
	EventMerge    EventKind = "merge"    // The claim reached the default branch, at Commit.
	EventProven   EventKind = "proven"   // The test is fixed from Commit on. PR is 0 if it went quiet.
	EventRefuted  EventKind = "refuted"  // The test failed at or after Commit, which is the fix or the merged head.

	EventQuarantine EventKind = "quarantine" // The test was put in quarantine.
	EventRelease    EventKind = "release"    // The test was released from quarantine.

	EventOwners EventKind = "owners" // The test is in File, which has Owners.
	EventIssue  EventKind = "issue"  // The tracker's Issue is about the test.

	// These are corrections. See [Ledger.Corrected].
	EventRename      EventKind = "rename"       // The test is now called To.
	EventForgetRun   EventKind = "forget-run"   // The batches of Run up to Until are left out.
	EventForgetTest  EventKind = "forget-test"  // The test's trials up to Until are left out.
	EventCommitClaim EventKind = "commit-claim" // Commit, of the default branch, is said to fix the test.
	EventUndo        EventKind = "undo"         // The correction that is first in Voids is taken back.
)

// An Event is a dated fact about a test that its trials do not show, or that must outlast them.
type Event struct {
	// ID is made from the content, so that two jobs which find the same fact write it once.
	ID   string
	Time time.Time
	Kind EventKind
	Test TestID
	// PR and Head name the pull request of a claim, and its newest commit.
	PR   int
	Head string
	// Via says where a claim was made. Its meaning is up to the caller.
	Via string
	// Confidence and MaxRate are those that a claim was judged under, or 0 if they are not known.
	Confidence, MaxRate float64

	// Commit is the commit of a merge, a fix or a refutation.
	Commit     string
	CommitTime time.Time

	// Before, After, Luck and FirstFailure are those of a proven [Fix].
	// Before also holds a test's tally at the time of its quarantine.
	Before, After Tally
	Luck          float64
	FirstFailure  time.Time

	// Edits are what the diff of a claim does to its test.
	Edits []Edit

	// Reason says why a test was quarantined or released, or why the record was corrected.
	Reason string
	// Signatures are those of the failures that were known at a quarantine. Forgetting lists those that quarantines lose.
	Signatures []string

	// Issue is the number of an issue in the repository's tracker.
	Issue int
	// File is the test's source file, and Owners are the users and teams that CODEOWNERS gives it.
	File   string
	Owners []string

	// To is the new id of a renamed test, and Run is the workflow run that is forgotten.
	To  TestID
	Run string
	// Until is the time of the newest batch that is forgotten.
	Until time.Time
	// Subtests says that a correction also covers the test's Go subtests.
	Subtests bool
	// Voids holds the IDs of earlier events that no longer count.
	Voids []string
}

// withID returns e with its ID set. round tells it from an earlier event with the same
// content, such as a claim that the same pull request withdrew.
func (e Event) withID(round int) Event {
	content := fmt.Appendf(nil, "%s %q %q %q %d %q %d", e.Kind, e.Test.Class, e.Test.Name, e.Test.Scope, e.PR, e.Commit, round)
	if e.Kind == EventBar {
		content = fmt.Appendf(content, " %v %v", e.Confidence, e.MaxRate)
	}
	if e.provesCommitClaim() {
		content = append(content, e.Via...)
	}
	if e.corrects() {
		content = fmt.Appendf(content, " %q %q %q", e.To, e.Run, e.Voids)
	}
	sum := sha256.Sum256(content)
	e.ID = hex.EncodeToString(sum[:8])
	return e
}
