package recrash

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/flakeodds/flakeodds/internal/gostack"
	"github.com/flakeodds/flakeodds/internal/recrash/gotool"
	"github.com/flakeodds/flakeodds/internal/recrash/source"
	"github.com/flakeodds/flakeodds/internal/recrash/watch"
	"github.com/flakeodds/flakeodds/internal/render"
	"github.com/flakeodds/flakeodds/internal/reports"
	"github.com/flakeodds/flakeodds/internal/words"
)

// Generate makes tests from capture files, or folders of them. A file that cannot be read does not stop the others.
func (j *Job) Generate(ctx context.Context, paths []string) (result render.Recrash, problems []reports.Note, err error) {
	var captures []*capture
	for _, path := range paths {
		files := []string{path}
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			files = captureFiles(path)
		}
		for _, file := range files {
			if c, err := readCapture(file); err != nil {
				problems = append(problems, reports.Note{File: file, Message: err.Error()})
			} else {
				captures = append(captures, c)
			}
		}
	}
	if len(captures) == 0 && len(problems) == 0 {
		return result, nil, fmt.Errorf("there is no capture in %s; copy them from where the program ran. A panic that it recovers from needs `recrash build --recovered`", words.List(paths, "or", 3))
	}
	if len(captures) > 0 {
		result.Panics, err = j.generate(ctx, captures)
	}
	return result, problems, err
}

// A generator makes and checks the tests of some captures.
type generator struct {
	*Job
	index   *source.Index
	overlay *gotool.Overlay
	names   map[string]bool
}

func (j *Job) generate(ctx context.Context, captures []*capture) ([]render.Panic, error) {
	const most = 10
	if captures = distinct(captures); len(captures) > most {
		j.Tell(fmt.Sprintf("there are %d different panics, and %d get tests; give `recrash gen` the others' files", len(captures), most))
		captures = captures[:most]
	}
	packages, err := j.tool.List(ctx, false, packagesOf(captures))
	if err != nil {
		return nil, err
	}
	g := &generator{Job: j, index: source.NewIndex(packages), names: map[string]bool{}}
	if g.overlay, err = j.tool.NewOverlay(j.scratch); err != nil {
		return nil, err
	}
	var panics []render.Panic
	for _, c := range captures {
		p, err := g.panicOf(ctx, c)
		if panics = append(panics, p); err != nil {
			return panics, err
		}
	}
	return panics, nil
}

func packagesOf(captures []*capture) []string {
	paths := []string{"context", "io"}
	for _, c := range captures {
		for _, f := range c.stack {
			paths = append(paths, c.packageOf(f))
		}
		for _, f := range c.frames {
			for _, t := range f.Types {
				paths = append(paths, t.Package)
			}
		}
	}
	for i := range paths {
		paths[i] = strings.TrimSuffix(paths[i], "_test")
	}
	slices.Sort(paths)
	return slices.DeleteFunc(slices.Compact(paths), func(path string) bool { return path == "" || strings.HasPrefix(path, "vendor/") })
}

var literalName = regexp.MustCompile(`\.func\d+|-range\d+`)

func (g *generator) panicOf(ctx context.Context, c *capture) (render.Panic, error) {
	site := c.site()
	p := render.Panic{Place: site[max(0, slices.IndexFunc(site, func(f gostack.Frame) bool { return !g.isStandard(c, f) }))].Place(), Capture: c.file}
	if len(c.messages) > 0 {
		p.Message = c.messages[0]
	}
	g.Tell(fmt.Sprintf("checking the tests of %s, for the panic at %s", words.Count(len(c.frames), "frame"), p.Place))
	for depth, f := range slices.Backward(c.stack[:c.frames[len(c.frames)-1].Depth+1]) {
		if at := slices.IndexFunc(c.frames, func(f *watch.Frame) bool { return f.Depth == depth }); at >= 0 {
			frame, err := g.frame(ctx, c, c.frames[at], &p)
			if err != nil {
				return p, err
			}
			p.Frames = append(p.Frames, frame)
		} else if reason := g.whyUnwatched(c, f); reason != "" && !slices.ContainsFunc(p.Frames, func(r render.Frame) bool { return r.Function == f.Function }) {
			p.Frames = append(p.Frames, render.Frame{Function: f.Function, Place: f.Place(), Reason: reason})
		}
	}
	// A test's own helper may be further out, but the fix will not be in it.
	for _, helpers := range []bool{false, true} {
		for i, f := range p.Frames {
			if p.Recommended == nil && f.Verified && strings.Contains(f.Place, "_test.go:") == helpers {
				p.Recommended = &p.Frames[i]
			}
		}
	}
	return p, nil
}

func (g *generator) isStandard(c *capture, f gostack.Frame) bool {
	p, _ := g.index.Package(c.packageOf(f))
	return p == nil || p.Standard
}

// whyUnwatched returns "" for a frame that is not worth listing.
func (g *generator) whyUnwatched(c *capture, f gostack.Frame) string {
	switch _, name := f.Split(); {
	case g.isStandard(c, f) || f.Hidden():
		return ""
	case literalName.MatchString(name):
		return "it is a function literal, which no test can call"
	default:
		return "it was not watched; give this panic's stack with --stack"
	}
}

// frame tries the homes that a test could have, until it panics alike in one.
func (g *generator) frame(ctx context.Context, c *capture, f *watch.Frame, p *render.Panic) (render.Frame, error) {
	result := render.Frame{Function: c.stack[f.Depth].Function, Place: c.stack[f.Depth].Place()}
	candidates, err := g.candidates(c, f, strings.TrimSpace(p.Message+" at "+p.Place))
	if err != nil {
		result.Reason = err.Error()
		return result, nil //nolint:nilerr // it is the frame's reason
	}
	chosen, folder := candidates[0], "unverified"
	for _, candidate := range candidates {
		v, err := g.verify(ctx, c, candidate)
		if err != nil {
			return result, err
		}
		if result.Reason = cmp.Or(result.Reason, v.reason); v.reason == "" {
			chosen, folder, p.Message = candidate, "tests", cmp.Or(p.Message, v.message)
			result.Verified, result.Runs, result.Reason = true, v.runs, ""
			break
		}
	}
	if result.Reason == returned && f.Copy != watch.Deep {
		result.Reason += "; if the function changes its arguments before the panic, try --copy deep"
	}
	g.names[strings.ToLower(chosen.Name)] = true
	result.Test, result.Package, result.Gaps, result.Source = chosen.Name, chosen.Home.ImportPath, chosen.Gaps, chosen.Source
	if chosen.Home.Own() {
		result.Dir = chosen.Home.Dir
	}
	result.File, err = g.keep(chosen.Source, folder, fileName(chosen.Name))
	return result, err
}

// A candidate is one way to write a frame's test.
type candidate struct {
	source.Request
	source.Test
}

// candidates come best first: in the user's own module, and with the fewest gaps.
func (g *generator) candidates(c *capture, f *watch.Frame, panicked string) ([]candidate, error) {
	homes := g.homes(c, f)
	if len(homes) == 0 {
		return nil, fmt.Errorf("its package, %s, is not here; change to the program's module", f.Package)
	}
	var all []candidate
	var refused error
	for _, home := range homes {
		r := source.Request{Frame: f, Home: home, Name: g.testName(f, home), Panic: panicked}
		if test, err := g.index.Write(r); err != nil {
			refused = cmp.Or(refused, err)
		} else if !slices.ContainsFunc(all, func(old candidate) bool { return old.Home.Own() == home.Own() && len(old.Gaps) <= len(test.Gaps) }) {
			all = append(all, candidate{r, test})
		}
	}
	if len(all) == 0 {
		return nil, refused
	}
	rank := map[bool]int{true: 0, false: 1}
	slices.SortStableFunc(all, func(a, b candidate) int {
		return cmp.Or(rank[a.Home.Own()]-rank[b.Home.Own()], len(a.Gaps)-len(b.Gaps))
	})
	roomy := all[0].Request
	roomy.Capacity = true
	if test, err := g.index.Write(roomy); err == nil && !slices.Equal(test.Source, all[0].Source) {
		all = append(all, candidate{roomy, test})
	}
	return all, nil
}

// homes are the function's own package, and the user's packages that called it, whose types its arguments may have.
func (g *generator) homes(c *capture, f *watch.Frame) []source.Home {
	own, external := g.index.Package(f.Package)
	if own == nil {
		return nil
	}
	homes := []source.Home{{Package: own, External: external}}
	for _, caller := range c.stack[f.Depth:] {
		if p, external := g.index.Package(c.packageOf(caller)); p != nil && p.Own() {
			for _, home := range []source.Home{{Package: p, External: external}, {Package: p, External: !external}} {
				if !slices.Contains(homes, home) {
					homes = append(homes, home)
				}
			}
		}
	}
	return homes
}

const testPrefix = "TestRecrash"

// testName returns one that is free, also as a file's name.
func (g *generator) testName(f *watch.Frame, home source.Home) string {
	base := testPrefix
	for part := range strings.FieldsFuncSeq(f.Function, func(r rune) bool { return strings.ContainsRune("(*)._", r) }) {
		first := []rune(part)[0]
		base += strings.ToUpper(string(first)) + strings.TrimPrefix(part, string(first))
	}
	name := base
	for n := 2; g.names[strings.ToLower(name)] || g.index.Declares(home.Path(), name) || slices.Contains(slices.Concat(home.TestGoFiles, home.XTestGoFiles), fileName(name)); n++ {
		name = base + strconv.Itoa(n)
	}
	return name
}

// fileName ends so that no function's name can be taken for a system's, as in _windows_test.go.
func fileName(test string) string {
	return strings.ToLower(strings.TrimPrefix(test, testPrefix)) + "_recrash_test.go"
}
