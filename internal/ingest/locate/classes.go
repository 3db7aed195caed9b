package locate

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/runner"
)

var (
	dottedName = regexp.MustCompile(`^[\pL\pN_.$+\\-]+$`)
	// namespaceLine matches the line that gives a file's package or namespace.
	namespaceLine = regexp.MustCompile(`(?mi)^\W*(?:package|namespace)\s+([\pL\pN_.\\]+)`)
)

// byClass is for a report that gives a dotted class or module.
func (s *Sources) byClass(t *analyzer.Test) []string {
	class, _, _ := strings.Cut(t.Class, "(")
	if class == "" && t.Kind == analyzer.KindBuild {
		// pytest names a module that it cannot load.
		class = t.Name
	}
	if !dottedName.MatchString(class) || syntaxOfRunner(t.Dialect) != nil || runner.LanguageOf(t.Dialect) == runner.Go {
		return nil
	}

	// A nested class is in the file of the outermost one.
	class, _, _ = strings.Cut(strings.NewReplacer("+", "$", `\`, ".").Replace(class), "$")
	parts := strings.Split(class, ".")
	for end := len(parts); end > 0; end-- {
		found := slices.Concat(s.byModule(t, parts[:end], parts[end:]), s.byNamespace(t, parts[:end]))
		if len(found) > 1 {
			// Modules of one build may have classes of the same name.
			return s.where(found, hasWord(functionOf(t)))
		}
		// Only a class can hold another, and its name starts with a capital.
		if len(found) == 1 || parts[end-1] == strings.ToLower(parts[end-1]) {
			return found
		}
	}
	return nil
}

// byModule returns the files of Python or Ruby that have a module's path, and hold the test or its classes.
func (s *Sources) byModule(t *analyzer.Test, module, classes []string) []string {
	if language := runner.LanguageOf(t.Dialect); language != "" && language != runner.Python && language != runner.Ruby {
		return nil
	}
	file := strings.Join(module, "/")
	if len(classes) > 0 {
		// The class may inherit the test.
		return s.where(s.endingIn(file+".py"), hasWord(classes[0]))
	}
	return slices.Concat(s.mentioning(s.endingIn(file+".py"), t), s.endingIn(file+".rb"))
}

// byNamespace returns the files that are named after a class, and declare its package or namespace.
// Their folders say little, since only Java ties those to packages.
func (s *Sources) byNamespace(t *analyzer.Test, class []string) []string {
	if runner.LanguageOf(t.Dialect) == runner.Python {
		return nil
	}
	name := class[len(class)-1]
	namespace := strings.Join(class[:len(class)-1], ".")

	var files []string
	for _, extension := range []string{".java", ".kt", ".scala", ".groovy", ".cs", ".fs", ".vb", ".php"} {
		files = append(files, s.byName[path.Base(name+extension)]...)
	}
	return s.where(files, func(text string) bool {
		declared := namespaceLine.FindStringSubmatch(text)
		if declared != nil && namespace == "" {
			// Some versions of Surefire leave the package out.
			return hasWord(functionOf(t))(text)
		}
		if declared == nil {
			return namespace == ""
		}
		return strings.ReplaceAll(declared[1], `\`, ".") == namespace
	})
}
