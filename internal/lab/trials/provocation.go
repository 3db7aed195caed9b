package trials

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/flakeodds/flakeodds/internal/runner"
)

const (
	// ProvocationsVariable names the file in which a trial's command tells of its provocations.
	// Each trial has its own. Every line is a [Provocation] as JSON, and replaces any earlier one with its id.
	ProvocationsVariable = "FLAKEODDS_PROVOCATIONS"
	// WorkTreeVariable tells the command on each side of a proof the folder in which prove was started.
	WorkTreeVariable = "FLAKEODDS_WORK_TREE"
)

// A Provocation is one attempt to bring a failure about on purpose, such as a recipe or the replay of a network fault.
type Provocation struct {
	// ID tells the attempts of one trial apart.
	ID string `json:"id"`
	// Kind completes the phrase "it failed under", as in "the plan's cut".
	Kind string `json:"kind"`
	// Name says exactly what was done. It is the same for the same plan, on any code.
	Name string `json:"name,omitempty"`
	// Cause is what a verdict names as the cause, such as "network". Where lists what was acted on.
	Cause string   `json:"cause,omitempty"`
	Where []string `json:"where,omitempty"`
	// Controls counts the runs without the provocation that were made beside this one, and FailedControls those of them that failed.
	Controls       int `json:"controls,omitempty"`
	FailedControls int `json:"failed_controls,omitempty"`
	// Outcome is Failed only if the test failed under the provocation, and Passed only if
	// the provocation really was applied. Anything else is Void.
	Outcome Outcome `json:"outcome"`
	// Why is the reason that a void attempt proves nothing.
	Why string `json:"why,omitempty"`
}

// An Announcement is a provocation that has started, in a command that may be running as a trial.
type Announcement struct {
	// file is the trial's file of provocations, or "" if the command is no trial.
	file        string
	provocation Provocation
}

// Announce tells the series that started this process, if one did, that a provocation begins.
// Call it before any other work. The provocation is void until [Announcement.End] says otherwise,
// so that a crash or a timeout is never taken for the provoked failure.
func Announce(env []string, kind string) (Announcement, error) {
	a := Announcement{
		file:        runner.Getenv(env, ProvocationsVariable),
		provocation: Provocation{ID: rand.Text(), Kind: kind, Outcome: Void, Why: "it was ended before it had a result"},
	}
	return a, appendProvocations(a.file, a.provocation)
}

// End tells how the provocation ended. Its id and its kind stay as they were announced.
func (a Announcement) End(ended Provocation) error {
	ended.ID = a.provocation.ID
	ended.Kind = a.provocation.Kind
	return appendProvocations(a.file, ended)
}

// EnvForChildren returns the environment for a provoking command's own children.
// Whatever they provoke is part of this provocation, so they must not tell the trial of it.
func EnvForChildren(env []string) []string {
	return append(slices.Clone(env), ProvocationsVariable+"=")
}

// appendProvocations adds lines to a trial's file. With no file, it does nothing.
func appendProvocations(path string, provocations ...Provocation) error {
	if path == "" || len(provocations) == 0 {
		return nil
	}
	var lines bytes.Buffer
	for _, p := range provocations {
		if err := json.NewEncoder(&lines).Encode(p); err != nil {
			return err
		}
	}

	// One write to the end of the file keeps the lines of concurrent commands whole.
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err == nil {
		_, err = file.Write(lines.Bytes())
		err = errors.Join(err, file.Close())
	}
	if err != nil {
		return fmt.Errorf("cannot report to the flakeodds that runs this command (%w); "+
			"let the command write to the file that $%s names", err, ProvocationsVariable)
	}
	return nil
}

// readProvocations returns the last state of each provocation in a trial's file. Most trials have no such file.
func readProvocations(path string) ([]Provocation, error) {
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}

	var all []Provocation
	for line := range bytes.Lines(text) {
		p := parseProvocation(line)
		earlier := slices.IndexFunc(all, func(other Provocation) bool { return other.ID == p.ID })
		if earlier >= 0 {
			all[earlier] = p
		} else {
			all = append(all, p)
		}
	}
	return all, nil
}

// parseProvocation takes a line that it cannot read for a void provocation, since it may have told of a failure.
func parseProvocation(line []byte) Provocation {
	var p Provocation
	err := json.Unmarshal(line, &p)
	if err != nil || p.ID == "" || !slices.Contains([]Outcome{Passed, Failed, Void}, p.Outcome) {
		why := "a line in $" + ProvocationsVariable + " cannot be read; run the same version of flakeodds inside the command"
		return Provocation{Kind: "a provocation", Outcome: Void, Why: why}
	}
	return p
}

// FindProvocation returns the trial's first provocation with an outcome.
func (t *Trial) FindProvocation(outcome Outcome) (Provocation, bool) {
	at := slices.IndexFunc(t.Provocations, func(p Provocation) bool { return p.Outcome == outcome })
	if at < 0 {
		return Provocation{}, false
	}
	return t.Provocations[at], true
}

// failedBesideItsProvocations reports whether the trial ran a provocation, and failed for some other reason.
func (t *Trial) failedBesideItsProvocations() bool {
	_, wasProvoked := t.FindProvocation(Failed)
	return t.Outcome == Failed && len(t.Provocations) > 0 && !wasProvoked
}

// WhyNotUnder explains a failure that a kind of provocation did not cause, such as that of a build.
func (t *Trial) WhyNotUnder(kind string) string {
	const maxQuoted = 600
	cause := cmp.Or(strings.TrimSpace(t.Stderr), strings.TrimSpace(t.Stdout), "it said nothing")
	if void, ok := t.FindProvocation(Void); ok {
		cause = void.Why
	}
	return "it failed, but not under " + kind + ": " + keepEnds(cause, maxQuoted)
}
