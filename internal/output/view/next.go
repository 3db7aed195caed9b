package view

import (
	"fmt"
	"time"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/output/words"
)

// next says what the reader should do about a verdict. It follows the word "Next:".
func (c VerdictContext) next(v analyzer.Verdict) string {
	if v.Masked && v.Outcome == analyzer.Unproven {
		return "take that marker away, so that the test's first tries can be counted." + c.orWithdraw(v)
	}
	if v.HasCaveat(analyzer.CaveatMoreSkips) {
		return "find out why it is skipped. If it skips where it would have failed, let it fail, and fix the cause." + c.orWithdraw(v)
	}
	if v.HasCaveat(analyzer.CaveatUnreadDiff) {
		return nextIfDiffUnread(v.Claim)
	}
	if v.MissingSubtest != nil {
		return nextIfSubtestAbsent(v) + c.orWithdraw(v)
	}
	if c.Advice != nil {
		if advice := c.Advice(v); advice != "" {
			return advice
		}
	}
	switch v.Outcome {
	case analyzer.Fixed:
		return c.nextIfFixed(v)
	case analyzer.Unproven:
		if reservationOf(v) != "" {
			return c.nextIfReserved(v)
		}
		return c.nextIfUnproven(v)
	case analyzer.Refuted:
		return c.nextIfRefuted(v)
	case analyzer.NotRun:
		// Without a history there is no record to join.
		if v.RenamedTo != nil && !c.Offline {
			return "if they are one test, ask a maintainer to run " + RenameCommand(v.Test.TestID, v.RenamedTo.TestID) +
				", and then re-run this job." + c.orWithdraw(v)
		}
		return nextIfAbsent[v.Absence] + c.orWithdraw(v)
	default:
		return c.nextWithoutBaseline(v) + c.orWithdraw(v)
	}
}

// onOpenPull reports whether the reader is looking at a pull request that can still change.
func (c VerdictContext) onOpenPull(v analyzer.Verdict) bool {
	return !c.Offline && v.Claim.Merge == ""
}

func (c VerdictContext) nextIfFixed(v analyzer.Verdict) string {
	switch {
	case c.Unread > 0:
		return "mend what could not be read, and judge again."
	case c.onOpenPull(v):
		return fmt.Sprintf("nothing more is needed for this test. After the merge, runs on %s keep checking it.", c.DefaultBranch())
	default:
		return "nothing more is needed."
	}
}

func (c VerdictContext) nextIfRefuted(v analyzer.Verdict) string {
	if c.onOpenPull(v) {
		return "read the failure, and push another fix. The count of passes then starts again."
	}
	return "read the failure, and try another fix."
}

var nextIfAbsent = map[analyzer.Absence]string{
	analyzer.AbsenceSkipped: "remove the skip, so that the test runs.",
	analyzer.AbsenceRenamed: "keep the old name until the fix is proven, and rename it afterwards.",
	analyzer.AbsenceDeleted: "bring the test back, or check that no filter leaves it out.",
	analyzer.AbsenceMissing: "make sure that a job runs this test and that its report is read. If that job is still running, wait for it.",
	analyzer.AbsenceMass:    "mend the job, and run it again.",
}

func nextIfSubtestAbsent(v analyzer.Verdict) string {
	name := words.Code(v.MissingSubtest.Name)
	if v.Absence == analyzer.AbsenceSkipped {
		return "remove the skip, so that " + name + " runs. If you fixed another subtest, name that one instead."
	}
	return "bring " + name + " back under that name. If you fixed another subtest, name that one instead."
}

func (c VerdictContext) nextWithoutBaseline(v analyzer.Verdict) string {
	if v.NothingToProve() {
		return "there is no flake to prove gone, so review this as an ordinary change."
	}
	if c.ProveLabel != "" {
		return "reproduce the failure first: " + c.howToProve(v) + ". For a rare flake, use the label, or " + howToReproduce(v) + c.howToInstall()
	}
	// With so little on record, the flake may also be a common one.
	prove := c.proveCommand(v.Test, barFlags(v)...)
	return "reproduce the failure first: " + howToReproduce(v) + " If it fails often by itself, " + prove + " is enough." + c.howToInstall()
}

// howToReproduce says how to prove, by hand, a fix that passes alone cannot.
func howToReproduce(v analyzer.Verdict) string {
	return "run " + ReproduceCommand(v.Test) + " on the old code, and give its recipe to `prove --recipe`."
}

func (c VerdictContext) orWithdraw(v analyzer.Verdict) string {
	if c.MustProve && c.onOpenPull(v) {
		return " To merge without a proof, remove the claim."
	}
	return ""
}

func (c VerdictContext) nextIfUnproven(v analyzer.Verdict) string {
	switch {
	case v.Provoked:
		return "run the proof again."
	case v.HasCaveat(analyzer.CaveatOtherCompany) && !v.FewRerunsMissing():
		return "run it " + words.Count(v.PassesMissing, "more time") + whereMissing(v) +
			" with the tests that it failed among, each as a separate job. Or give `flakeodds prove` a command that runs them all."
	case v.HasCaveat(analyzer.CaveatSubtestNotRun) && !v.FewRerunsMissing():
		return "run it " + words.Count(v.PassesMissing, "more time") + whereMissing(v) + " with the subtests that failed, each as a separate job."
	case v.Claim.Merge != "":
		return fmt.Sprintf("wait: runs on %s keep counting.", c.DefaultBranch())
	case c.Offline && v.OutOfReach:
		return howToCount(v) + " For a quicker proof, " + howToReproduce(v)
	case c.Offline:
		return howToCount(v)
	case c.MustProve:
		return c.howToGetPasses(v)
	default:
		return fmt.Sprintf("%s Or merge it unproven: runs on %s keep counting.", c.howToGetPasses(v), c.DefaultBranch())
	}
}

func howToCount(v analyzer.Verdict) string {
	return "run it " + words.Count(v.PassesMissing, "more time") + whereMissing(v) + testTime(v.TimeMissing) + ", each as a separate job."
}

func (c VerdictContext) howToGetPasses(v analyzer.Verdict) string {
	switch {
	case v.RerunsMissing == 1:
		return "re-run the test job once more."
	case v.FewRerunsMissing():
		return fmt.Sprintf("re-run the test job %d more times.", v.RerunsMissing)
	case v.OutOfReach && c.ProveLabel != "":
		// The label's job looks for a recipe by itself.
		return "add the label " + words.Code(c.ProveLabel) + ", or " + howToReproduce(v) + c.howToInstall()
	case v.OutOfReach:
		return "make it fail on demand: " + howToReproduce(v) + c.howToInstall()
	default:
		// A proof runs the base as often as the head.
		return c.howToProve(v) + whereMissing(v) + testTime(2*v.TimeMissing) + "." + c.howToInstall()
	}
}

// howToProve names the command, and the label too if the repository's workflow has one.
func (c VerdictContext) howToProve(v analyzer.Verdict) string {
	command := c.proveCommand(v.Test, barFlags(v)...)
	if c.ProveLabel != "" {
		return "add the label " + words.Code(c.ProveLabel) + ", or run " + command
	}
	return "run " + command
}

// whereMissing names the conditions under which passes are missing.
func whereMissing(v analyzer.Verdict) string {
	var places, counts []string
	for _, group := range v.Groups {
		if group.PassesMissing > 0 && len(group.Distinct) > 0 {
			place := words.Code(group.Distinct.String())
			places = append(places, place)
			counts = append(counts, fmt.Sprintf("%d on %s", group.PassesMissing, place))
		}
	}
	switch len(places) {
	case 0:
		return ""
	case 1:
		return " on " + places[0]
	default:
		return ", " + words.List(counts, "and", 4)
	}
}

func testTime(d time.Duration) string {
	if d == 0 {
		return ""
	}
	return " (" + words.About(d) + " of test time)"
}

func nextIfDiffUnread(claim analyzer.Claim) string {
	switch {
	case claim.AtCommit:
		return "wait for the Action's next run, or run `flakeodds claim` for that commit again. Either checks the change."
	case claim.Merge != "":
		return "wait for the Action's next run, which checks the change."
	default:
		return "re-run the pull request's job, which checks the change."
	}
}
