package recrash

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/flakeodds/flakeodds/internal/ingest/reports"
	"github.com/flakeodds/flakeodds/internal/lab/gotool"
	"github.com/flakeodds/flakeodds/internal/lab/recrash/source"
	"github.com/flakeodds/flakeodds/internal/lab/recrash/watch"
	"github.com/flakeodds/flakeodds/internal/output/words"
)

// Generate makes tests from capture files, or folders of them. With no paths, it reads the folder in
// which a program on this machine would save them. A file that cannot be read does not stop the others.
func (j *Job) Generate(ctx context.Context, paths []string) (Result, error) {
	if err := j.makeFolder(); err != nil {
		return Result{}, err
	}
	if len(paths) == 0 {
		paths = []string{watch.Folder()}
	}

	captures, problems := readCaptures(paths)
	if len(captures) == 0 && len(problems) == 0 {
		return Result{}, fmt.Errorf("there is no capture in %s; copy them from where the program ran. "+
			"A panic that it recovers from needs `recrash build --recovered`", words.List(paths, "or", 3))
	}

	result := Result{Notes: reports.Notes{Problems: problems}}
	var err error
	if len(captures) > 0 {
		result.Panics, err = j.generate(ctx, captures, nil)
	}
	return j.finish(result, err)
}

func readCaptures(paths []string) (captures []*capture, problems []reports.Note) {
	for _, path := range paths {
		files := []string{path}
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			files = captureFiles(path)
		}

		for _, file := range files {
			c, err := readCapture(file)
			if err != nil {
				problems = append(problems, reports.Note{File: file, Message: err.Error()})
				continue
			}
			captures = append(captures, c)
		}
	}
	return captures, problems
}

// A recaptureFunc captures a panic again, with deep copies. It returns nil if it cannot.
type recaptureFunc func(*capture) *capture

// A generator makes and verifies the tests of some captures.
type generator struct {
	*Job
	index *source.Index
	// overlay adds each test to its package while that test is verified.
	overlay *gotool.Overlay
	// usedNames holds the names of the tests so far, in lower case as their files are.
	usedNames map[string]bool
	// recapture is nil if the program cannot be run again.
	recapture recaptureFunc
	// deepCaptures caches the results of recapture, also those that are nil.
	deepCaptures map[*capture]*capture
}

// generate makes the tests for each different panic. With an error, it also returns what it has made so far.
func (j *Job) generate(ctx context.Context, captures []*capture, recapture recaptureFunc) ([]Panic, error) {
	const maxPanics = 10
	captures = onePerSite(captures)
	if len(captures) > maxPanics {
		j.tellf("there are %d different panics, and %d get tests; give `recrash gen` the others' files", len(captures), maxPanics)
		captures = captures[:maxPanics]
	}

	packages, err := j.tool.List(ctx, false, packagesOf(captures))
	if err != nil {
		return nil, err
	}
	overlay, err := j.tool.NewOverlay(j.scratch)
	if err != nil {
		return nil, err
	}
	g := &generator{
		Job:          j,
		index:        source.NewIndex(packages),
		overlay:      overlay,
		usedNames:    map[string]bool{},
		recapture:    recapture,
		deepCaptures: map[*capture]*capture{},
	}

	var panics []Panic
	for _, c := range captures {
		p, err := g.makePanic(ctx, c)
		panics = append(panics, p)
		if err != nil {
			return panics, err
		}
	}
	return panics, nil
}

// packagesOf returns the import paths of all the packages that the captures' tests may refer to.
func packagesOf(captures []*capture) []string {
	// Any test may need the errors that these two declare.
	paths := []string{"context", "io"}
	add := func(path string) {
		// The standard library's vendored packages cannot be imported.
		path = strings.TrimSuffix(path, "_test")
		if path != "" && !strings.HasPrefix(path, "vendor/") {
			paths = append(paths, path)
		}
	}

	for _, c := range captures {
		for _, call := range c.stack {
			add(c.packageOf(call))
		}
		for _, f := range c.frames {
			for _, t := range f.Types {
				add(t.Package)
			}
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}
