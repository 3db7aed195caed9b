// Package config holds the one table of settings. A setting comes from a flag or an input, else from
// the settings file, else from its default, and all of these accept and refuse the same values.
package config

import (
	"slices"
	"strings"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/history"
	"github.com/flakeodds/flakeodds/internal/ingest/reports"
)

// Settings holds the value of every setting. action.yml describes all but TestCommands.
type Settings struct {
	// Options holds the settings that tune the analysis.
	Options analyzer.Options

	Reports    []string
	Artifacts  reports.NamePattern
	Conditions analyzer.Conditions
	TrustNames bool

	// HistoryRepository is an owner/name, or empty for the repository of the tested code.
	HistoryRepository string

	HistoryBranch  string
	KeepMonths     int
	FailureText    bool
	AutoQuarantine bool

	Issues        bool
	MaxNewIssues  int
	MaxOpenIssues int

	// Comment is auto, always or never.
	Comment       string
	CommentAuthor string
	ProveLabel    string
	ReviewComment bool
	RequireProof  bool
	Gate          bool
	// ExcuseKnown says that `excuse` is known, and not quarantined.
	ExcuseKnown bool

	// TestCommands are the lines of `test-command`. Each starts one of the repository's test runners.
	TestCommands []string
}

// A Setting is one row of the table. Its key in the file and its input have the same name.
type Setting struct {
	Name    string
	Default string
	// Usage describes the flag of the same name that every command takes. It is empty if there is no such flag.
	Usage string
	// Kind stands for that flag's value in --help.
	Kind string

	// isList says that the setting takes several values, one a line.
	isList bool
	// isFileOnly says that the setting is no input of the Action.
	isFileOnly bool
	set        setter
}

// All returns every setting.
func All() []Setting {
	return []Setting{
		{Name: "reports", isList: true, set: setReports},
		{Name: "artifacts", Default: "*", set: setArtifacts},
		{Name: "conditions", isList: true, set: setConditions},
		{Name: "comment", Default: "auto", set: setComment},
		{Name: "comment-author", set: setCommentAuthor},
		{Name: "prove-label", set: setProveLabel},
		{Name: "review-comment", Default: "false", set: setBool(func(s *Settings) *bool { return &s.ReviewComment })},
		{Name: "require-proof", Default: "false", set: setBool(func(s *Settings) *bool { return &s.RequireProof })},
		{Name: "gate", Default: "false", set: setBool(func(s *Settings) *bool { return &s.Gate })},
		{Name: "excuse", Default: "quarantined", set: setExcuse},
		{Name: "auto-quarantine", Default: "false", set: setBool(func(s *Settings) *bool { return &s.AutoQuarantine })},
		{Name: "issues", Default: "false", set: setBool(func(s *Settings) *bool { return &s.Issues })},
		{Name: "max-new-issues", Default: "3", set: setLimit(func(s *Settings) *int { return &s.MaxNewIssues })},
		{Name: "max-open-issues", Default: "20", set: setLimit(func(s *Settings) *int { return &s.MaxOpenIssues })},
		{Name: "keep-months", set: setKeepMonths},
		{Name: "failure-text", Default: "true", set: setBool(func(s *Settings) *bool { return &s.FailureText })},
		{Name: "trust-names", Default: "false", set: setBool(func(s *Settings) *bool { return &s.TrustNames })},
		{Name: "test-command", isList: true, isFileOnly: true, set: setTestCommands},
		{
			Name:    "history-branch",
			Kind:    "name",
			Default: history.DefaultBranch,
			Usage:   "the branch that holds the history",
			set:     setHistoryBranch,
		},
		{
			Name:  "history-repository",
			Kind:  "owner/name",
			Usage: "another repository on GitHub that holds this one's history",
			set:   setHistoryRepository,
		},
		{
			Name:    "confidence",
			Kind:    "share",
			Default: "0.95",
			Usage:   "confidence of intervals and verdicts",
			set:     setConfidence,
		},
		{
			Name:    "window-days",
			Kind:    "days",
			Default: "90",
			Usage:   "how far back fractions and baselines reach",
			set:     setWindow,
		},
		{
			Name:  "max-rate",
			Kind:  "share",
			Usage: "call a test fixed only once the rate that could remain is below this",
			set:   setMaxRate,
		},
		{
			Name:    "ignore-conditions",
			Kind:    "keys",
			Default: strings.Join(analyzer.DefaultIgnoreConditions(), ","),
			Usage:   "conditions that do not separate groups; replaces the default list",
			isList:  true,
			set:     setIgnoreConditions,
		},
		{
			Name:  "repeat-correlation",
			Kind:  "share",
			Usage: "how alike one batch's repeats are: 0 if each is really a job of its own (default: measured)",
			set:   setRepeatCorrelation,
		},
	}
}

// Inputs returns the settings that are inputs of the Action.
func Inputs() []Setting {
	return slices.DeleteFunc(All(), func(s Setting) bool { return s.isFileOnly })
}

// Find returns the setting of a name.
func Find(name string) (Setting, bool) {
	for _, setting := range All() {
		if setting.Name == name {
			return setting, true
		}
	}
	return Setting{}, false
}

// Check returns an error that says what is wanted, unless the setting accepts the text.
func (s Setting) Check(text string) error { return s.set(&Settings{}, text) }

// Values holds the texts that one source gives to settings, by name. Each is one that its setting accepts.
type Values map[string]string

// Set stores a setting's text, unless the setting refuses it.
func (v Values) Set(setting Setting, text string) error {
	if err := setting.Check(text); err != nil {
		return err
	}
	v[setting.Name] = text
	return nil
}

// Resolve takes each setting from the flags or inputs that are given, else from the file, else from its default.
func Resolve(given, file Values) Settings {
	settings := Settings{Conditions: analyzer.Conditions{}}
	for _, setting := range All() {
		text, isSet := given[setting.Name]
		if !isSet {
			text, isSet = file[setting.Name]
		}
		if !isSet {
			text = setting.Default
		}
		if isSet || text != "" {
			// Every text has been checked by now, so there is no error to report.
			_ = setting.set(&settings, text)
		}
	}
	return settings
}
