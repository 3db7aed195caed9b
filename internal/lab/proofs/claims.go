package proofs

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/lab/reproduce"
)

// A Claim is an open claim, as the Action last judged it. It is only data, from which a runner's adapter builds the command.
type Claim struct {
	// Test is the test's id.
	Test    string           `json:"test"`
	Outcome analyzer.Outcome `json:"verdict"`
	// Implied says that the claim comes from a title or an issue's number, and was not spelled out.
	Implied bool `json:"-"`
	// Bar is the highest luck that the Action accepts, and MaxRate the highest rate that may remain, or 0.
	Bar     float64 `json:"bar"`
	MaxRate float64 `json:"max_rate"`
	// Provocation is that of an earlier proof of the same commit, or nil.
	Provocation *analyzer.Provocation `json:"provocation"`
	// Recorded are the test's failures on record, which a recipe must bring about.
	Recorded []reproduce.Recorded `json:"-"`
	// Known is the test as the history has it. It is nil if the file does not list the test.
	Known *analyzer.Test `json:"-"`
}

// MayUseRecipe reports whether a recipe could prove the claim. Once a search has shown that the margin only widened,
// the Action believes no luckier search of the same commit, and only ordinary passes are of use.
func (c Claim) MayUseRecipe() bool {
	return c.Provocation == nil || c.Provocation.Reservation != analyzer.CaveatMarginWidened
}

// Tighten returns the options with the claim's bar, where that is stricter. A proof
// that stopped at a laxer one would say "fixed" while the comment did not.
func (c Claim) Tighten(o analyzer.Options) analyzer.Options {
	if c.Bar > 0 {
		o.Confidence = max(o.Confidence, 1-c.Bar)
	}
	if c.MaxRate > 0 && (o.MaxRate == 0 || c.MaxRate < o.MaxRate) {
		o.MaxRate = c.MaxRate
	}
	return o
}

// resultFile is the part of the Action's json-file that is read.
type resultFile struct {
	Verdicts []struct {
		Claim
		Merged bool `json:"merged"`
	} `json:"verdicts"`
	Unjudged []string        `json:"unjudged_claims"`
	Implied  []string        `json:"implied_claims"`
	Tests    []listedTest    `json:"tests"`
	Failures []listedFailure `json:"recorded_failures"`
}

type listedFailure struct {
	Test       string                `json:"test"`
	Type       string                `json:"type"`
	Message    string                `json:"message"`
	Stack      string                `json:"stack"`
	Commit     string                `json:"commit"`
	Conditions []analyzer.Conditions `json:"conditions"`
}

type listedTest struct {
	ID      string `json:"id"`
	Class   string `json:"classname"`
	Name    string `json:"name"`
	Scope   string `json:"scope"`
	File    string `json:"file"`
	Line    int    `json:"line"`
	Dialect string `json:"dialect"`
}

func readResultFile(name string) (resultFile, error) {
	const remedy = "give --claims the file that the Action's output `json-file` names"
	var result resultFile
	file, err := os.Open(name)
	if err != nil {
		return result, fmt.Errorf("cannot read the claims (%w); %s", err, remedy)
	}
	defer file.Close()

	// An editor or PowerShell may have saved it with a byte order mark.
	text := transform.NewReader(file, unicode.BOMOverride(transform.Nop))
	if err := json.NewDecoder(text).Decode(&result); err != nil {
		return result, fmt.Errorf("cannot read the claims in %s (%w); %s", name, err, remedy)
	}
	if result.Verdicts == nil {
		return result, fmt.Errorf("%s has no list of verdicts; %s", name, remedy)
	}
	for _, verdict := range result.Verdicts {
		if verdict.Test == "" {
			return result, fmt.Errorf("a verdict in %s names no test; %s", name, remedy)
		}
	}
	return result, nil
}

// openClaims returns the claims that are not merged.
func (f resultFile) openClaims() []Claim {
	var open []Claim
	for _, verdict := range f.Verdicts {
		if !verdict.Merged {
			claim := verdict.Claim
			claim.Implied = slices.Contains(f.Implied, claim.Test)
			claim.Known = f.test(claim.Test)
			claim.Recorded = f.failures(claim.Test)
			open = append(open, claim)
		}
	}
	return open
}

func (f resultFile) test(id string) *analyzer.Test {
	for _, t := range f.Tests {
		if t.ID == id {
			testID := analyzer.TestID{Class: t.Class, Name: t.Name, Scope: t.Scope}
			return &analyzer.Test{TestID: testID, File: t.File, Line: t.Line, Dialect: t.Dialect}
		}
	}
	return nil
}

// failures returns each of a test's failures, and then each set of conditions that it was seen under.
func (f resultFile) failures(id string) []reproduce.Recorded {
	var recorded []reproduce.Recorded
	for _, listed := range f.Failures {
		if listed.Test != id {
			continue
		}
		failure := analyzer.Failure{Type: listed.Type, Message: listed.Message, Stack: listed.Stack}
		recorded = append(recorded, reproduce.Recorded{Failure: failure, Commit: listed.Commit})
		for _, conditions := range listed.Conditions {
			recorded = append(recorded, reproduce.Recorded{Conditions: conditions})
		}
	}
	return recorded
}
