package view

import (
	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/output/doc"
)

// VerdictsJSON adds the verdicts.
func VerdictsJSON(o *doc.Object, verdicts []analyzer.Verdict) {
	doc.Items(o, "verdicts", verdicts, verdictOf)
}

type verdictJSON struct {
	Test           string            `json:"test"`
	PR             int               `json:"pr,omitempty"`
	Verdict        analyzer.Outcome  `json:"verdict"`
	Luck           float64           `json:"luck"`
	Bar            float64           `json:"bar"`
	Confidence     float64           `json:"confidence"`
	MaxRate        float64           `json:"max_rate,omitempty"`
	Before         FractionJSON      `json:"before"`
	After          FractionJSON      `json:"after"`
	PassesNeeded   int               `json:"passes_needed"`
	PassesMissing  int               `json:"passes_missing"`
	TextbookPasses int               `json:"textbook_passes"`
	RerunsMissing  int               `json:"reruns_missing,omitempty"`
	RemainingRate  float64           `json:"remaining_rate"`
	Groups         []groupJSON       `json:"groups"`
	Merged         bool              `json:"merged,omitempty"`
	Onset          *onsetJSON        `json:"onset,omitempty"`
	Absence        analyzer.Absence  `json:"absence,omitempty"`
	ClaimedAt      string            `json:"claimed_at,omitempty"`
	RenamedTo      string            `json:"renamed_to,omitempty"`
	Likeness       analyzer.Likeness `json:"likeness,omitempty"`
	Recurrence     bool              `json:"recurrence,omitempty"`
	RateRatio      float64           `json:"rate_ratio_at_most,omitempty"`
	OutOfReach     bool              `json:"out_of_reach,omitempty"`
	Provoked       bool              `json:"provoked,omitempty"`
	Provocation    *provocationJSON  `json:"provocation,omitempty"`
	Caveats        []caveatJSON      `json:"caveats"`
}

type provocationJSON struct {
	analyzer.Provocation
	// Text names the cause in a clause, as the comment does.
	Text string `json:"text"`
}

type caveatJSON struct {
	Code    string `json:"code"`
	Message string `json:"message"`
}

func verdictOf(v *analyzer.Verdict) verdictJSON {
	verdict := verdictJSON{
		Test:           v.Test.String(),
		PR:             v.Claim.PR,
		Verdict:        v.Outcome,
		Luck:           v.Luck,
		Bar:            v.Bar,
		Confidence:     v.Confidence,
		MaxRate:        v.MaxRate,
		Before:         FractionJSON(v.Before),
		After:          FractionJSON(v.After),
		PassesNeeded:   v.PassesNeeded,
		PassesMissing:  v.PassesMissing,
		TextbookPasses: v.TextbookPasses,
		RerunsMissing:  v.RerunsMissing,
		RemainingRate:  v.RemainingRate,
		Groups:         []groupJSON{},
		Merged:         v.Claim.Merge != "",
		Onset:          onsetOf(v.Onset),
		Absence:        v.Absence,
		Likeness:       v.Likeness,
		Recurrence:     v.Recurrence,
		RateRatio:      v.RateRatio,
		OutOfReach:     v.OutOfReach,
		Provoked:       v.Provoked,
		Caveats:        []caveatJSON{},
	}
	if v.Provocation != nil {
		verdict.Provocation = &provocationJSON{Provocation: *v.Provocation, Text: howProvoked(v.Provocation)}
	}
	if v.Claim.AtCommit {
		verdict.ClaimedAt = v.Claim.Merge
	}
	if v.RenamedTo != nil {
		verdict.RenamedTo = v.RenamedTo.String()
	}
	for _, group := range v.Groups {
		verdict.Groups = append(verdict.Groups, groupOf(group))
	}
	for _, caveat := range v.Caveats {
		verdict.Caveats = append(verdict.Caveats, caveatJSON(caveat))
	}
	return verdict
}

type groupJSON struct {
	Conditions    analyzer.Conditions `json:"conditions"`
	Paired        bool                `json:"paired,omitempty"`
	Before        FractionJSON        `json:"before"`
	After         FractionJSON        `json:"after"`
	FailedWorth   float64             `json:"failed_worth"`
	BeforeWorth   float64             `json:"before_worth"`
	AfterWorth    float64             `json:"after_worth"`
	Correlation   float64             `json:"correlation"`
	Luck          float64             `json:"luck"`
	PassesNeeded  int                 `json:"passes_needed"`
	PassesMissing int                 `json:"passes_missing"`
}

func groupOf(g analyzer.Group) groupJSON {
	return groupJSON{
		Conditions:    conditionsOf(g.Conditions),
		Paired:        g.Paired,
		Before:        FractionJSON(g.Before),
		After:         FractionJSON(g.After),
		FailedWorth:   g.FailedWorth,
		BeforeWorth:   g.BeforeWorth,
		AfterWorth:    g.AfterWorth,
		Correlation:   g.Correlation,
		Luck:          g.Luck,
		PassesNeeded:  g.PassesNeeded,
		PassesMissing: g.PassesMissing,
	}
}
