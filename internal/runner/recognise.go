package runner

import (
	"bytes"
	"cmp"
	"slices"
)

// Signs say how to recognise a runner's report. One sign is enough. They are listed from the strongest to the weakest,
// and between signs of one kind the runner whose name sorts first wins.
type Signs struct {
	// Property is the name of a <property> that only this runner gives its suites.
	Property string
	// SuiteName is the name that the runner gives a suite at any depth.
	SuiteName string
	// RootNames are the default names of the runner's outermost element.
	RootNames []string
	// SuiteTag recognises the start tag of a <testsuite>. A suite with none of the signs so far has its parent's runner.
	SuiteTag func(*Tag, *Suite) bool
	// ListTag recognises the start tag of a <testsuites>, and is as strong as SuiteTag.
	ListTag func(*Tag) bool
	// FirstCaseTag recognises the start tag of a suite's first <testcase>.
	FirstCaseTag func(*Tag) bool
	// Comment is the start of a comment that the runner writes anywhere in its report.
	Comment string
	// EveryCase recognises a suite by holding for each of its cases.
	EveryCase func(*Case) bool
}

// A Suite is a <testsuite>, or a <testsuites> that holds others.
type Suite struct {
	Name, Host, File string
	Parent           *Suite  // Parent is nil for a root.
	Runner           *Runner // Runner is nil until a sign of it is seen.
	Declared         int     // Declared is the suite's tests attribute, or -1 if it has none.
	Listed           int     // Listed counts the <testcase> elements that lie directly in the suite.

	lastChild *Suite // lastChild is the latest suite to start directly in this one.
	lendsFile bool   // lendsFile says that File is also that of the next sibling, unless that names its own.
}

// NoteStartTag looks for a runner's sign in the suite's start tag. All that the tag gives must be set, and the Parent.
func (s *Suite) NoteStartTag(tag *Tag) {
	s.Runner = cmp.Or(settledRunner(tag), firstRunner(s.isNamedBy))
	if s.Runner == nil {
		s.Runner = firstRunner(func(signs *Signs) bool { return signs.matchTag(tag, s) })
	}
	if s.Parent == nil {
		return
	}

	s.lendsFile = s.isFileRoot()
	if before := s.Parent.lastChild; before != nil && before.lendsFile && s.File == "" {
		s.File = before.File
		s.Runner = cmp.Or(s.Runner, before.Runner)
		s.lendsFile = true
	}
	s.Parent.lastChild = s
	s.Runner = cmp.Or(s.Runner, s.Parent.Runner)
}

// isFileRoot reports whether the suite stands for a file whose other suites follow as its siblings, as in mocha's report.
func (s *Suite) isFileRoot() bool {
	return s.File != "" && (s.Name == "Root Suite" || s.Declared == 0)
}

// NoteCaseTag counts a <testcase> that lies directly in the suite, and looks for a runner's sign in the first.
func (s *Suite) NoteCaseTag(tag *Tag) {
	s.Listed++
	if s.Listed == 1 && s.Runner == nil {
		s.Runner = firstRunner(func(signs *Signs) bool { return signs.FirstCaseTag != nil && signs.FirstCaseTag(tag) })
	}
}

// NoteProperty looks for a runner's sign in one of the suite's properties.
func (s *Suite) NoteProperty(name []byte) {
	r := firstRunner(func(signs *Signs) bool { return signs.Property != "" && signs.Property == string(name) })
	if r != nil {
		s.Runner = r
	}
}

// ByComment returns the runner that writes a comment with this start, or nil.
func ByComment(start []byte) *Runner {
	return firstRunner(func(signs *Signs) bool { return signs.Comment != "" && bytes.HasPrefix(start, []byte(signs.Comment)) })
}

func firstRunner(matches func(*Signs) bool) *Runner {
	for _, r := range runners {
		if matches(&r.Signs) {
			return r
		}
	}
	return nil
}

func (s *Suite) isNamedBy(signs *Signs) bool {
	if signs.SuiteName != "" && signs.SuiteName == s.Name {
		return true
	}
	return s.Parent == nil && slices.Contains(signs.RootNames, s.Name)
}

func (signs *Signs) matchTag(tag *Tag, s *Suite) bool {
	if tag.Is("testsuites") {
		return signs.ListTag != nil && signs.ListTag(tag)
	}
	return signs.SuiteTag != nil && signs.SuiteTag(tag, s)
}

// recogniseRest gives a runner to each suite that has none, by the signs that show only once the whole report is read.
func recogniseRest(report Report) {
	report.assignRest(report.ByComment)
	for _, r := range runners {
		if r.Signs.EveryCase != nil {
			recogniseByCases(report, r)
		}
	}
	report.assignRest(unknown)
}

func (report Report) assignRest(r *Runner) {
	for _, s := range report.Suites {
		if s.Runner == nil {
			s.Runner = r
		}
	}
}

func recogniseByCases(report Report, r *Runner) {
	candidates := map[*Suite]bool{}
	for _, s := range report.Suites {
		if s.Runner == nil && s.Listed > 0 {
			candidates[s] = true
		}
	}

	for c := range report.Cases {
		if len(candidates) == 0 {
			return
		}
		if candidates[c.Suite] && !r.Signs.EveryCase(c) {
			delete(candidates, c.Suite)
		}
	}

	for s := range candidates {
		s.Runner = r
	}
}
