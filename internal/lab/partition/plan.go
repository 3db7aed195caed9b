package partition

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/flakeodds/flakeodds/internal/ingest/failure"
	"github.com/flakeodds/flakeodds/internal/lab/partition/fault"
	"github.com/flakeodds/flakeodds/internal/output/words"
)

// planFormat is raised only by a change that an earlier release would misread.
// Users commit their plans, so every format must still open.
const planFormat = 1

// A Plan is a fault that made a workload fail, and what was seen then.
type Plan struct {
	Format int `yaml:"format"`
	// File is the cluster's file, as it was given to explore.
	File        string `yaml:"file"`
	fault.Fault `yaml:",inline"`
	// Violations is how many violations a run with no fault had. If that changes,
	// the plan's own violation may have another number.
	Violations int `yaml:"violations_in_all,omitempty"`

	Values     map[string]string `yaml:"values,omitempty"`
	HeldChunks int               `yaml:"held_chunks"`
	Held       []heldChunk       `yaml:"held"`
	Exit       int               `yaml:"exit"`
	TimedOut   bool              `yaml:"timed_out,omitempty"`
	Output     string            `yaml:"output"`
}

// A heldChunk is a chunk of traffic that the cut held back.
type heldChunk struct {
	From  string `yaml:"from"`
	To    string `yaml:"to"`
	Bytes int    `yaml:"bytes"`
	// Start is the chunk's first bytes, with Go's escapes for those that are not ASCII text.
	Start string `yaml:"start"`
}

// newPlan describes a failing run, without the credentials that its output or its traffic may hold.
func newPlan(clusterFile string, f fault.Fault, violations int, o outcome) Plan {
	const maxChunks, maxBytes = 20, 120
	p := Plan{
		Format:     planFormat,
		File:       filepath.ToSlash(clusterFile),
		Fault:      f,
		Violations: violations,
		Values:     o.valuesAtCut,
		HeldChunks: len(o.stalled),
		Exit:       o.code,
		TimedOut:   o.timedOut,
		Output:     failure.Redact(o.output),
	}
	for _, c := range o.stalled[:min(len(o.stalled), maxChunks)] {
		start := string(c.Data[:min(len(c.Data), maxBytes)])
		quoted := strconv.QuoteToASCII(failure.Redact(start))
		p.Held = append(p.Held, heldChunk{From: c.From, To: c.To, Bytes: len(c.Data), Start: quoted[1 : len(quoted)-1]})
	}
	return p
}

// write puts the plan into a folder, with the nodes' logs beside it, and returns the plan's path.
func (p Plan) write(dir string, number int, nodeLogs string) (string, error) {
	text := bytes.NewBufferString("# `flakeodds partition replay` repeats this. From `values` on, it is what was seen.\n")
	encoder := yaml.NewEncoder(text)
	encoder.SetIndent(2)
	if err := errors.Join(encoder.Encode(p), encoder.Close()); err != nil {
		return "", err
	}

	stem := filepath.Join(dir, fmt.Sprint("plan-", number))
	if err := os.WriteFile(stem+".yml", text.Bytes(), 0o644); err != nil {
		return "", err
	}
	// The logs are not redacted, so only the user may read them.
	return stem + ".yml", os.WriteFile(stem+".log", []byte(nodeLogs), 0o600)
}

// plainYAMLErrors takes the decoder's own terms out of its messages.
var plainYAMLErrors = strings.NewReplacer("yaml: ", "", "unmarshal errors:", "", "not found in type partition.Plan", "is unknown")

// readPlan reads a plan, and checks that it is complete.
func readPlan(path string) (Plan, error) {
	const remedy = "give a plan that `flakeodds partition explore` wrote"
	text, err := os.ReadFile(path)
	if err != nil {
		return Plan{}, fmt.Errorf("%w; %s", err, remedy)
	}

	// The format is read first, because a later one may have fields that this release does not know.
	var header struct{ Format int }
	err = yaml.Unmarshal(text, &header)
	if err == nil && header.Format > planFormat {
		return Plan{}, fmt.Errorf("a later flakeodds made %s; upgrade", path)
	}
	if header.Format == 0 && !bytes.Contains(text, []byte("format:")) {
		return Plan{}, fmt.Errorf("%s is no plan; %s", path, remedy)
	}

	var p Plan
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	decoder.KnownFields(true)
	if err := decoder.Decode(&p); err != nil {
		mistake := strings.Join(strings.Fields(plainYAMLErrors.Replace(err.Error())), " ")
		return Plan{}, fmt.Errorf("%s: %s; mend that, or %s", path, mistake, remedy)
	}
	if p.File == "" || p.Cut == "" || !p.hasOneMoment() {
		return Plan{}, fmt.Errorf("%s needs `file`, `cut`, and one moment: "+
			"`invariant` with `violation` from 1, `message` or `after_ms`", path)
	}
	return p, nil
}

// IsPlan reports whether a file is meant as a plan, though it may have mistakes.
func IsPlan(path string) bool {
	text, _ := os.ReadFile(path) // What cannot be read is no plan.
	var header struct{ Format int }
	return yaml.Unmarshal(text, &header) == nil && header.Format > 0
}

// TestOf returns the id under which the trials of a plan's file are recorded.
func TestOf(path string) (string, error) {
	plan, err := readPlan(path)
	return plan.testID(), err
}

func (p Plan) hasOneMoment() bool {
	hasMessage := p.Message > 0
	hasTime := p.AfterMs > 0
	if p.Invariant != "" {
		return p.Violation > 0 && !hasMessage && !hasTime
	}
	return hasMessage != hasTime
}

// findClusterFile returns the path of the plan's cluster file, looking from each of the folders upwards.
func (p Plan) findClusterFile(folders ...string) (string, error) {
	file := filepath.FromSlash(p.File)
	if filepath.IsAbs(file) {
		return file, nil
	}
	for _, dir := range folders {
		if path, ok := findUpwards(dir, file); ok {
			return path, nil
		}
	}
	return "", fmt.Errorf("the plan's cluster, %s, is not here; change to the folder in which it was explored, or give --file", p.File)
}

// findUpwards looks for a file in a folder and its parents, up to the top of the repository.
func findUpwards(dir, file string) (string, bool) {
	const maxLevels = 20
	for range maxLevels {
		if path := filepath.Join(dir, file); exists(path) {
			return path, true
		}
		if exists(filepath.Join(dir, ".git")) {
			break
		}
		dir = filepath.Join(dir, "..")
	}
	return "", false
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// testID names the plan's trials in the history, apart from those of the workload's own test.
func (p Plan) testID() string {
	const maxName = 300
	name := filepath.Base(p.File)
	return "partition." + strings.TrimSuffix(name, filepath.Ext(name)) + "::" + words.Clip(p.String(), maxName)
}
