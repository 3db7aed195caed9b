package action

import (
	"errors"
	"fmt"
	"maps"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/action/decide"
	"github.com/flakeodds/flakeodds/internal/config"
)

// inputs are the step's `with:` values, and the settings that follow from them. action.yml describes each of them.
type inputs struct {
	config.Settings
	// given holds the inputs that are settings, as the step gives them.
	given config.Values

	// These inputs differ from run to run, so the settings file cannot give them.
	token        string
	historyToken string
	matrix       analyzer.Conditions
	claims       []string
	testOutcome  string
}

// readInputs reports every wrong input at once, since each try costs a CI run.
// Even then it returns the inputs, so that the tokens can be masked.
func readInputs(get func(name string) string) (*inputs, error) {
	in := &inputs{
		given:        config.Values{},
		token:        get("github-token"),
		historyToken: get("history-token"),
		matrix:       analyzer.Conditions{},
		claims:       config.Lines(get("claims")),
	}

	var wrong []error
	// The runner gives an input that is left out as an empty one.
	read := func(name string, accept func(text string) error) {
		text := get(name)
		if text == "" {
			return
		}
		if err := accept(text); err != nil {
			wrong = append(wrong, fmt.Errorf("the input `%s` is %.80q: %w", name, text, err))
		}
	}
	read("matrix", func(text string) error { return config.Matrix(in.matrix, text) })
	read("test-outcome", in.setTestOutcome)
	for _, setting := range config.Inputs() {
		read(setting.Name, func(text string) error { return in.given.Set(setting, text) })
	}

	in.resolve(nil)
	if in.Gate && get("test-outcome") == "" {
		wrong = append(wrong, errors.New("the input `gate` needs `test-outcome`; "+
			"give the test step an id and `continue-on-error: true`, and pass ${{ steps.ID.outcome }}"))
	}
	return in, errors.Join(wrong...)
}

func (in *inputs) setTestOutcome(text string) error {
	outcome, err := config.Outcome(text)
	in.testOutcome = outcome
	return err
}

// resolve works out the settings, given the settings file's values.
func (in *inputs) resolve(file config.Values) {
	in.Settings = config.Resolve(in.given, file)

	// The matrix is an input, so it wins over the file's conditions.
	maps.Copy(in.Conditions, in.stepConditions())
}

// stepConditions returns the conditions that the step itself gives. Its input `conditions` wins over its matrix.
func (in *inputs) stepConditions() analyzer.Conditions {
	conditions := maps.Clone(in.matrix)
	maps.Copy(conditions, config.Resolve(in.given, nil).Conditions)
	return conditions
}

// secrets returns what must never be stored or shown.
func (in *inputs) secrets() []string { return []string{in.token, in.historyToken} }

// forDeciding returns the settings that bear on a decision.
func (in *inputs) forDeciding() decide.Settings {
	return decide.Settings{RequireProof: in.RequireProof, Comment: decide.CommentMode(in.Comment), ReviewComment: in.ReviewComment}
}
