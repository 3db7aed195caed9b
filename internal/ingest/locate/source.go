package locate

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/runner"
)

// Sources finds the files that declare tests. Unlike [Find] it needs no failure, and it reads the files to be sure.
type Sources struct {
	// files is sorted, and byName lists them by the last part of their paths.
	files  []string
	byName map[string][]string
	read   func(file string) (text string, ok bool)
	// texts keeps the files that were read, and is nil for one that could not be.
	texts map[string]*string
	// missed says that the current search wanted a file which could not be read.
	missed bool

	titleFiles map[*titleSyntax][]string
	titles     map[string][]title
	goModules  map[string][]string
}

// NewSources takes the paths of all a commit's files. read reports false for one that is not at hand, as in a sparse checkout.
func NewSources(files []string, read func(file string) (text string, ok bool)) *Sources {
	s := &Sources{
		files:      slices.Sorted(slices.Values(files)),
		byName:     map[string][]string{},
		read:       read,
		texts:      map[string]*string{},
		titleFiles: map[*titleSyntax][]string{},
		titles:     map[string][]title{},
	}
	for _, file := range s.files {
		s.byName[path.Base(file)] = append(s.byName[path.Base(file)], file)
	}
	return s
}

// FileOf returns the one file that declares a test. It returns "" if there may be several, or if a file that could be
// the one is not at hand. So two checkouts of one commit never give different files.
func (s *Sources) FileOf(t *analyzer.Test) string {
	s.missed = false
	for _, search := range []func(*analyzer.Test) []string{s.byPath, s.byGoPackage, s.byClass, s.byTitles, s.byLauncher} {
		found := search(t)
		if s.missed || len(found) > 1 {
			return ""
		}
		if len(found) == 1 {
			return found[0]
		}
	}
	return ""
}

func (s *Sources) text(file string) string {
	text, isKnown := s.texts[file]
	if !isKnown {
		if content, ok := s.read(file); ok {
			text = &content
		}
		s.texts[file] = text
	}
	if text == nil {
		s.missed = true
		return ""
	}
	return *text
}

// where returns a new list of the files whose text fits.
func (s *Sources) where(files []string, fits func(text string) bool) []string {
	return slices.DeleteFunc(slices.Clone(files), func(file string) bool { return !fits(s.text(file)) })
}

// endingIn returns the files whose paths end in the given one.
func (s *Sources) endingIn(ending string) []string {
	return slices.DeleteFunc(slices.Clone(s.byName[path.Base(ending)]), func(file string) bool {
		return !strings.HasSuffix("/"+file, "/"+ending)
	})
}

// sourcePath matches a class or a scope that is a file's path.
var sourcePath = regexp.MustCompile(`^\S+\.(?:[cm]?[jt]sx?|py|rb|bats|php|feature)$`)

// byPath is for a report that gives a path, which may lead from a package's folder or from the top of the machine.
func (s *Sources) byPath(t *analyzer.Test) []string {
	scope, _, _ := strings.Cut(t.Scope, " ")
	for _, given := range []string{t.File, t.Class, scope} {
		if given == "" || given != t.File && !sourcePath.MatchString(given) {
			continue
		}
		given = path.Clean(strings.ReplaceAll(given, `\`, "/"))
		found := s.endingIn(given)
		// The test's own file may be gone, while another package has one of the same name.
		if len(found) == 1 && (found[0] == given || resembles(s.text(found[0]), t)) {
			return found
		}
		if len(found) == 0 {
			found = s.endingsOf(given)
		}
		if found = s.mentioning(found, t); len(found) > 0 {
			return found
		}
	}
	return nil
}

// resembles reports whether a text has the first word of a test's name, or the last of its class, which may inherit the test.
func resembles(text string, t *analyzer.Test) bool {
	class := t.Class[strings.LastIndexAny(t.Class, `.\`)+1:]
	return isRunnersEntry(t) || hasWord(identifier.FindString(t.Name))(text) || !sourcePath.MatchString(t.Class) && hasWord(class)(text)
}

// isRunnersEntry reports whether an entry's name is the runner's own wording, which no file has.
func isRunnersEntry(t *analyzer.Test) bool {
	return !t.Kind.IsTest()
}

// endingsOf returns the longest of the paths in which a given one ends, or nothing.
func (s *Sources) endingsOf(given string) []string {
	for rest, hasMore := given, true; hasMore; _, rest, hasMore = strings.Cut(rest, "/") {
		if slices.Contains(s.byName[path.Base(rest)], rest) {
			return []string{rest}
		}
	}
	return nil
}

// mentioning returns the files that spell out a test's titles, or else those that have its function's name.
func (s *Sources) mentioning(files []string, t *analyzer.Test) []string {
	if isRunnersEntry(t) {
		return files
	}
	if len(files) > 0 && syntaxOf(files[0]) != nil {
		return s.spelling(files, t)
	}
	return s.where(files, hasWord(functionOf(t)))
}

var identifier = regexp.MustCompile(`[\pL_][\pL\pN_]*`)

// functionOf returns a test's name without its class and its parameters.
func functionOf(t *analyzer.Test) string {
	name := strings.TrimPrefix(t.Name, t.Class+".")
	if end := strings.IndexAny(name, "([{"); end > 0 {
		name = name[:end]
	}
	name, _, _ = strings.Cut(name, " with data set ")
	return strings.TrimSpace(name)
}

// hasWord returns a check for a name that stands by itself in a text.
func hasWord(word string) func(text string) bool {
	pattern := regexp.MustCompile(`(?:^|\W)` + regexp.QuoteMeta(strings.ToValidUTF8(word, "")) + `(?:\W|$)`)
	return func(text string) bool { return word != "" && strings.Contains(text, word) && pattern.MatchString(text) }
}

// byLauncher is for the runners whose ids only their own launchers can read.
func (s *Sources) byLauncher(t *analyzer.Test) []string {
	dialect := t.Dialect
	if dialect == "" && strings.Contains(t.Name, "::") {
		dialect = "nextest"
	}
	if !slices.Contains([]string{"nextest", "googletest", "bazel"}, dialect) {
		return nil
	}
	read := func(file string) string {
		if _, exists := slices.BinarySearch(s.files, file); !exists {
			return ""
		}
		return s.text(file)
	}

	var found []string
	for _, place := range runner.LauncherOf(dialect).Find(runner.Tree{Files: s.files, Read: read}, runner.Test{Class: t.Class, Name: t.Name}) {
		if !place.IsGuess {
			found = append(found, path.Join(place.Dir, place.File))
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}
