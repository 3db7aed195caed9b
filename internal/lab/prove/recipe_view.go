package prove

import (
	"fmt"
	"slices"
	"strings"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/lab/recipe"
	"github.com/flakeodds/flakeodds/internal/lab/reproduce"
	"github.com/flakeodds/flakeodds/internal/output/doc"
	"github.com/flakeodds/flakeodds/internal/output/words"
)

// A RecipeOutcome is what a proof by a recipe shows beside its verdict.
type RecipeOutcome struct {
	// OnBase and OnHead are the recipe with the lines that it has on each side.
	OnBase, OnHead recipe.Recipe
	// File holds the recipe, if the proof found it.
	File string
	// Control counts the base's trials without the recipe.
	Control analyzer.Tally
	// Missed says why the recipe proved nothing on one side, if it did not.
	Missed string
	// TimerIsGone says that the head ran without the recipe, since the change does away with the timer that it delays.
	TimerIsGone bool
	// Search is that of the head. It is nil if the proof did not get so far.
	Search *reproduce.Finding
	// Comeback is the recipe under which that search brought the failure back, or nil. HeadFile holds it.
	Comeback *recipe.Recipe
	HeadFile string
}

func (o RecipeOutcome) paragraphs() []doc.Paragraph {
	var sentences []string
	if o.File != "" {
		sentences = append(sentences, "the proof found it on the base, and wrote it to "+words.Code(o.File)+".", "Without it,")
	} else {
		sentences = append(sentences, "without it,")
	}
	sentences = append(sentences, fmt.Sprintf("the base passed %d/%d.", o.Control.Passed, o.Control.Trials()))
	if o.Missed != "" {
		sentences = append(sentences, "It proves nothing, since "+o.Missed+".")
	} else if o.TimerIsGone {
		sentences = append(sentences, "The change does away with the timer that it delays, so the verdict rests on the new search.")
	} else if !slices.Equal(o.OnBase.Where(), o.OnHead.Where()) {
		sentences = append(sentences, "In the work tree it delays "+listFiles(o.OnHead.Where()[:len(o.OnHead.Delays)])+".")
	}

	paragraphs := []doc.Paragraph{{Lead: "Recipe:", Body: strings.Join(sentences, " ")}}
	if o.Search != nil {
		paragraphs = append(paragraphs, doc.Paragraph{Lead: "Searched again:", Body: o.describeSearch()})
	}
	return paragraphs
}

func (o RecipeOutcome) describeSearch() string {
	found := o.Search
	if o.Comeback != nil {
		tally := found.With
		if found.Recipe == nil && found.Lead != nil {
			tally = found.Lead.Tally
		}
		how := "fails"
		if tally.Trials() > 0 {
			how = fmt.Sprintf("fails %d/%d", tally.Failed, tally.Trials())
		}
		return fmt.Sprintf("the work tree %s %s, with %s. That recipe is in %s.",
			how, o.Comeback.When(), words.Code(o.Comeback.Failure.Message), words.Code(o.HeadFile))
	}

	var ways []string
	for _, rung := range found.Rungs {
		if rung.Trials > 0 {
			ways = append(ways, rung.Name)
		}
	}
	text := "the failure did not come back in " + words.Count(found.Trials, "trial") + " of the work tree"
	if len(ways) > 0 {
		text += ", which ran " + words.List(ways, "and", len(ways))
	}
	if found.SitesTried > 0 {
		text += fmt.Sprintf(" (up to %s, at %d of %s)", recipe.Milliseconds(found.LongestDelay), found.SitesTried, words.Count(found.Sites, "site"))
	}
	text += "."
	if obstacle := obstacleOfSearch(*found); obstacle != "" {
		text += " A part of the search could not be made: " + words.Code(obstacle) + "."
	}
	if other := found.Unlike; other != nil {
		text += fmt.Sprintf(" It did fail in another way %s, with %s. A sound test can do that, but so can one with a second flake.",
			other.Recipe.When(), words.Code(other.Recipe.Failure.Message))
	}
	return text
}

type recipeJSON struct {
	Cause recipe.Cause `json:"cause"`
	Where []string     `json:"where"`
	File  string       `json:"file,omitempty"`
	// Controls and FailedControls count the base's trials without the recipe.
	Controls       int         `json:"controls"`
	FailedControls int         `json:"failed_controls"`
	Missed         string      `json:"missed,omitempty"`
	Search         *searchJSON `json:"search,omitempty"`
}

type searchJSON struct {
	Finished bool     `json:"finished"`
	Trials   int      `json:"trials"`
	Where    []string `json:"where,omitempty"`
	File     string   `json:"file,omitempty"`
}

func (o RecipeOutcome) json() recipeJSON {
	j := recipeJSON{
		Cause:          o.OnBase.Cause,
		Where:          append([]string{}, o.OnBase.Where()...),
		File:           o.File,
		Controls:       o.Control.Trials(),
		FailedControls: o.Control.Failed,
		Missed:         o.Missed,
	}
	if o.Search != nil {
		j.Search = &searchJSON{Finished: o.Search.IsFinished, Trials: o.Search.Trials, File: o.HeadFile}
	}
	if o.Comeback != nil {
		j.Search.Where = o.Comeback.Where()
	}
	return j
}
