package locate

import (
	"regexp"
	"slices"
	"strings"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/runner"
)

// This file finds a test whose name is made of the titles of its blocks. Many files have a test called "works",
// so a file counts only if its titles make up the whole name.

// A titleSyntax is how one language gives tests their titles.
type titleSyntax struct {
	// source matches the language's files, and tests those among them that are searched when a report names none.
	source, tests *regexp.Regexp
	// call matches a block or a test, and captures its title in whichever group fits its quotes.
	call *regexp.Regexp
}

const quoted = `(?:'((?:\\.|[^'\\\n])*)'|"((?:\\.|[^"\\\n])*)"|` + "`([^`]*)`)"

var (
	javaScript = &titleSyntax{
		source: regexp.MustCompile(`\.[cm]?[jt]sx?$`),
		tests:  regexp.MustCompile(`(?i)(?:^|[/._-])(?:tests?|specs?|cy|e2e)[/._-]`),
		// The title of a table's tests follows the table.
		call: regexp.MustCompile(`(?:\b(?:describe|context|suite|it|test|specify)(?:\.\w+)*|[)` + "`" + `])\(\s*` + quoted),
	}
	ruby = &titleSyntax{
		source: regexp.MustCompile(`_spec\.rb$`),
		tests:  regexp.MustCompile(`_spec\.rb$`),
		call:   regexp.MustCompile(`\b(?:describe|context|feature|it|specify|example|scenario)[ (]\s*(?:` + quoted + `|([A-Z][\w:]*))`),
	}
	ginkgo = &titleSyntax{
		source: regexp.MustCompile(`\.go$`),
		tests:  regexp.MustCompile(`_test\.go$|(?:^|/)(?:test|e2e)/`),
		call:   regexp.MustCompile(`\b(?:Describe|DescribeTable|Context|When|It|Specify|Entry)\(\s*` + quoted),
	}

	// placeholder matches the parts of a title that a table or an expression fills in.
	placeholder = regexp.MustCompile(`%[a-zA-Z#]|[$#]\{[^}]*\}|\$[\w.]+`)
	escape      = regexp.MustCompile(`\\(.)`)
	// separators stand between titles, in one reporter or another.
	separators = strings.NewReplacer(" > ", " ", " › ", " ")
	// ginkgoExtras matches what Ginkgo puts around a test's titles.
	ginkgoExtras = regexp.MustCompile(`^\[It\] | \[[^\]]*\]$`)
)

func syntaxOf(file string) *titleSyntax {
	for _, syntax := range []*titleSyntax{javaScript, ruby} {
		if syntax.source.MatchString(file) {
			return syntax
		}
	}
	return nil
}

func syntaxOfRunner(dialect string) *titleSyntax {
	switch {
	case dialect == "ginkgo":
		return ginkgo
	case runner.LanguageOf(dialect) == runner.JavaScript:
		return javaScript
	default:
		return nil
	}
}

// byTitles searches all the files of tests, for a report that names none.
func (s *Sources) byTitles(t *analyzer.Test) []string {
	syntax := syntaxOfRunner(t.Dialect)
	if t.Dialect == "" && strings.Contains(t.Name, " ") {
		syntax = javaScript
	}
	if syntax == nil {
		return nil
	}
	if _, isListed := s.titleFiles[syntax]; !isListed {
		s.titleFiles[syntax] = slices.DeleteFunc(slices.Clone(s.files), func(file string) bool {
			return !syntax.source.MatchString(file) || !syntax.tests.MatchString(file) || strings.Contains(file, "node_modules/")
		})
	}
	return s.spelling(s.titleFiles[syntax], t)
}

// spelling returns the files whose titles make up a test's name.
func (s *Sources) spelling(files []string, t *analyzer.Test) []string {
	name := fullTitle(t)
	firstWord := identifier.FindString(name)
	return slices.DeleteFunc(slices.Clone(files), func(file string) bool {
		// Most files are ruled out without being parsed.
		if !strings.Contains(s.text(file), firstWord) {
			return true
		}
		return !spells(s.titlesIn(file), name)
	})
}

// fullTitle returns the titles of a test's blocks and then its own, wherever its reporter has put them.
func fullTitle(t *analyzer.Test) string {
	name := t.Name
	switch {
	case t.Dialect == "ginkgo":
		name = ginkgoExtras.ReplaceAllString(name, "")
	case t.Dialect == "node-test" && t.Class == "test":
		// Older versions give the blocks as the scope.
		blocks := slices.DeleteFunc(strings.Split(t.Scope, " > "), sourcePath.MatchString)
		name = strings.Join(append(blocks, name), " ")
	case t.Dialect == "rspec" || sourcePath.MatchString(t.Class):
		// The class is the file.
	case !strings.Contains(name, strings.TrimSpace(t.Class)):
		name = t.Class + " " + name
	}
	return plainTitle(name)
}

func plainTitle(text string) string {
	return strings.Join(strings.Fields(separators.Replace(text)), " ")
}

// A title is the fixed parts of a title. Any text may stand between two of them.
type title []string

func (s *Sources) titlesIn(file string) []title {
	if titles, isParsed := s.titles[file]; isParsed {
		return titles
	}
	syntax := syntaxOf(file)
	if syntax == nil {
		syntax = ginkgo
	}

	var titles []title
	for _, match := range syntax.call.FindAllStringSubmatch(s.text(file), -1) {
		text := plainTitle(escape.ReplaceAllString(strings.Join(match[1:], ""), "$1"))
		parts := placeholder.Split(text, -1)
		// A title that is nearly all placeholders would fit any test.
		const minFixedBytes = 6
		if text != "" && (len(parts) == 1 || len(strings.Join(parts, "")) >= minFixedBytes) {
			titles = append(titles, parts)
		}
	}
	s.titles[file] = titles
	return titles
}

// spells reports whether some of the titles, one after another, make up a name.
func spells(titles []title, name string) bool {
	// reached says of each offset whether titles make up the name as far as that.
	reached := make([]bool, len(name)+1)
	reached[0] = true
	for start := range len(name) {
		if !reached[start] {
			continue
		}
		rest := strings.TrimPrefix(name[start:], " ")
		for _, t := range titles {
			for _, left := range t.cutFrom(rest) {
				// RSpec puts no space before the name of a method.
				if left == 0 || strings.ContainsRune(" #.", rune(name[len(name)-left])) {
					reached[len(name)-left] = true
				}
			}
		}
	}
	return name != "" && reached[len(name)]
}

// cutFrom returns how many bytes of a text are left, for each way in which the text can start with the title.
func (t title) cutFrom(text string) []int {
	rest, ok := strings.CutPrefix(text, t[0])
	if !ok {
		return nil
	}
	if len(t) == 1 {
		return []int{len(rest)}
	}
	for _, part := range t[1 : len(t)-1] {
		if _, rest, ok = strings.Cut(rest, part); !ok {
			return nil
		}
	}

	var left []int
	for end := range len(rest) + 1 {
		if strings.HasSuffix(rest[:end], t[len(t)-1]) {
			left = append(left, len(rest)-end)
		}
	}
	return left
}
