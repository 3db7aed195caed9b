package calibrate

import (
	"math/rand/v2"
	"slices"

	"github.com/flakeodds/flakeodds/analyzer"
)

const (
	commitsPerWindow = 270
	looksPerWindow   = 6
	// breakageChance is the chance that a commit starts a breakage.
	breakageChance = 0.01
	// pullChance is the chance that a pull request follows a commit, and pullBreakChance that it breaks the test.
	pullChance      = 0.5
	pullBreakChance = 0.05
	// rerunsOnClaim is how often a claim's jobs are run again before it is merged.
	rerunsOnClaim = 5
)

var systems = []analyzer.Conditions{{"os": "linux"}, {"os": "windows"}, {"os": "macos"}}

// A simulatedTest is one test in a repository.
type simulatedTest struct {
	*simulation
	Repository
	// rate is how often a first try fails, on the first flakySystems systems and from the commit onset on.
	rate         float64
	flakySystems int
	onset        int

	// isBroken says that the newest commit is in a breakage, which will last for brokenFor more.
	isBroken  bool
	brokenFor int
	// hasFlaked says that the test has flaked since claimFix last cleared this field.
	hasFlaked bool
}

func newSimulatedTest(r *rand.Rand, repo Repository, flaky bool) *simulatedTest {
	t := &simulatedTest{simulation: newSimulation(r, commitsPerWindow), Repository: repo, flakySystems: repo.Systems}
	if flaky {
		rates := []float64{0.01, 0.02, 0.05, 0.1, 0.3}
		t.rate = rates[r.IntN(len(rates))]
	}
	if t.happens(0.5) {
		t.flakySystems = 1
	}
	if t.happens(0.5) {
		t.onset = commitsPerWindow + r.IntN(commitsPerWindow*3/4)
	}
	return t
}

// drawMatrix draws one job on each system.
func (t *simulatedTest) drawMatrix(broken bool) []analyzer.Tally {
	tallies := make([]analyzer.Tally, t.Systems)
	for i := range tallies {
		switch {
		case broken:
			tallies[i] = t.drawTries(1, 1, t.Retries)
		case i < t.flakySystems && t.commits >= t.onset:
			tallies[i] = t.drawJob(t.rate, t.Retries)
			t.hasFlaked = t.hasFlaked || tallies[i].Failed > 0
		default:
			tallies[i] = pass
		}
	}
	return tallies
}

// drawCommit decides the next commit's outcomes without recording them.
func (t *simulatedTest) drawCommit() []analyzer.Tally {
	if t.brokenFor == 0 && !t.isBroken && t.happens(breakageChance) {
		t.brokenFor = 1 + t.IntN(10)
	}
	t.isBroken = t.brokenFor > 0
	if t.isBroken {
		t.brokenFor--
	}
	return t.drawMatrix(t.isBroken)
}

// record adds one job on each system.
func (t *simulatedTest) record(labels analyzer.Labels, tallies []analyzer.Tally) {
	for i, tally := range tallies {
		labels.Conditions = systems[i]
		t.add(labels, tally)
	}
}

// advance adds a commit, and half the time another pull request. One in twenty
// of those breaks the test, and authors re-run a red job once.
func (t *simulatedTest) advance() {
	tallies := t.drawCommit()
	t.record(t.commit(), tallies)
	if !t.happens(pullChance) {
		return
	}

	head := t.head(claimPR+t.commits, 1)
	broken := t.isBroken || t.happens(pullBreakChance)
	tallies = t.drawMatrix(broken)
	t.record(head, tallies)
	isRed := slices.ContainsFunc(tallies, func(job analyzer.Tally) bool { return job.Passed == 0 })
	if isRed {
		t.record(head, t.drawMatrix(broken))
	}
}

// runTwoWindows returns the statuses that are seen in the second window, outside breakages.
func (t *simulatedTest) runTwoWindows() []analyzer.Status {
	var seen []analyzer.Status
	for t.commits < 2*commitsPerWindow {
		t.advance()
		isTimeToLook := t.commits > commitsPerWindow && t.commits%(commitsPerWindow/looksPerWindow) == 0
		if isTimeToLook && !t.isBroken {
			seen = append(seen, t.status())
		}
	}
	return seen
}

// claimFix opens a pull request after the next flake, re-runs it, and merges it unless it
// failed. It reports whether the claim was ever called fixed within a window.
func (t *simulatedTest) claimFix(works bool) bool {
	t.hasFlaked = false
	for !t.hasFlaked || t.isBroken {
		t.advance()
	}
	t.hasFlaked = false
	if works {
		t.rate = 0
	}

	head := t.head(claimPR, 1)
	claim := analyzer.Claim{Test: subject.TestID, PR: claimPR, Head: head.Commit}
	t.ledger.Note(analyzer.EventClaim, claim, head.Time)
	for range 1 + rerunsOnClaim {
		tallies := t.drawMatrix(false)
		if t.hasFlaked {
			return t.isCalledFixed(head)
		}
		t.record(head, tallies)
	}
	return t.mergeAndWatch(claim, head)
}

// mergeAndWatch reports whether a claim is called fixed in the window after its merge, before the test flakes again.
func (t *simulatedTest) mergeAndWatch(claim analyzer.Claim, head analyzer.Labels) bool {
	for sinceMerge := range commitsPerWindow {
		wasBroken := t.isBroken
		tallies := t.drawCommit()
		// Passes only add up, so it is enough to look just before each failure.
		startsFailing := t.hasFlaked || t.isBroken && !wasBroken
		if startsFailing && t.isCalledFixed(head) {
			return true
		}
		if t.hasFlaked {
			return false
		}

		labels := t.commit()
		if sinceMerge == 0 {
			claim.Merge = labels.Commit
			claim.MergeTime = labels.CommitTime
			t.ledger.Note(analyzer.EventMerge, claim, labels.Time)
		}
		t.record(labels, tallies)
	}
	return t.isCalledFixed(head)
}

func (t *simulatedTest) isCalledFixed(head analyzer.Labels) bool {
	return t.judge(head).Outcome == analyzer.Fixed
}

// isClearedElsewhere reports whether many passes on the systems that never
// flake would be taken for a fix. It leaves the record as it was.
func (t *simulatedTest) isClearedElsewhere() bool {
	const passes = 2000
	recorded := len(t.ledger.Batches)
	head := t.head(claimPR, 1)
	for _, system := range systems[t.flakySystems:t.Systems] {
		head.Conditions = system
		batch := t.add(head, analyzer.Tally{Passed: passes})
		batch.Independent = true
	}

	cleared := t.isCalledFixed(head)
	t.ledger.Batches = t.ledger.Batches[:recorded]
	return cleared
}
