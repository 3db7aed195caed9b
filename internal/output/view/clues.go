package view

import (
	"fmt"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/output/doc"
	"github.com/flakeodds/flakeodds/internal/output/words"
)

// Clues lists what sets a test's failures apart from its passes.
func (c Context) Clues(x analyzer.Explanation) doc.List {
	const maxContrasts, maxWithBreakages = 5, 8
	var clues doc.List
	for _, contrast := range x.Contrasts[:min(len(x.Contrasts), maxContrasts)] {
		clues = append(clues, contrastClue(contrast))
	}
	if clue := durationClue(x.Durations); clue != "" {
		clues = append(clues, clue)
	}
	for _, shift := range x.Shifts {
		clues = append(clues, fmt.Sprintf("%s is typically %g in failing trials, and %g in passing ones.",
			words.Code(shift.Name), shift.Failing, shift.Passing))
	}
	if onset := x.Summary.Course.Onset; onset != nil {
		commits := c.commitsLink(onset.LastClean, onset.FirstFailure)
		clues = append(clues, fmt.Sprintf("It passed %s before it first failed. With %s confidence, it began to flake within %s.",
			words.Count(onset.CleanPasses, "time"), words.Round(c.Options.Confidence), commits))
		clues = append(clues, "To find the commit that brought it in, run "+bisectCommand(x.Summary.Test, onset)+".")
	}
	for _, breakage := range x.Summary.Course.Breakages {
		if breakage.Ongoing && len(clues) < maxWithBreakages {
			clues = append(clues, fmt.Sprintf("It has failed on every commit since %s%s.",
				words.Code(words.Commit(breakage.First)), Under(breakage.Conditions)))
		}
	}
	for _, companion := range x.Companions {
		clues = append(clues, c.companionClue(companion, x.Summary.Test))
	}
	return clues
}

func contrastClue(c analyzer.Contrast) string {
	how := "Mostly"
	if c.Only {
		how = "Only"
	}
	return fmt.Sprintf("%s with %s: %s there, against %s elsewhere.",
		how, words.Code(c.Key+"="+c.Value), CountAndRate(c.With), CountAndRate(c.Without))
}

func durationClue(d analyzer.Durations) string {
	switch {
	case d.Timeout:
		return fmt.Sprintf("Its failures end after about %s, while passes take %s. That is how a timeout looks.",
			Duration(d.Failing), Duration(d.Passing))
	case d.Differ:
		return fmt.Sprintf("Failing trials typically take %s, and passing ones %s.", Duration(d.Failing), Duration(d.Passing))
	default:
		return ""
	}
}

func (c Context) companionClue(companion analyzer.Companion, explained *analyzer.Test) string {
	// The explained test's name shows which part of a long name tells the two apart.
	short := ShortNames([]string{companion.Test.Name, explained.Name}, NameLetters)[0]
	name := linked(words.Code(short), c.Pages.URL(companion.Test.TestID))
	return fmt.Sprintf("Together with %s: %d of that test's %s are in the same jobs.",
		name, companion.Together, words.Count(companion.Together+companion.Alone, "failure"))
}

// Under returns a clause that names the conditions, or "" if there are none.
func Under(c analyzer.Conditions) string {
	if len(c) == 0 {
		return ""
	}
	return ", with " + words.Code(c.String())
}
