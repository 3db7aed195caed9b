package runner

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// A Skipper says how to make a runner leave some tests out. No argument has white space or needs quotes,
// so that a shell's $(…) can put them into a command.
type Skipper struct {
	launcher *Launcher
	// selector returns the text by which the runner knows a test, or "" if the test cannot be one of the runner's.
	selector func(Test) string
	// reaches reports whether leaving out one selector also leaves out the test of another.
	reaches func(skipped, other string) bool
	args    func(selectors []string) []string
}

var skippers = map[string]Skipper{
	"go":     {launcher: goLauncher, selector: goSelector, reaches: isOrHoldsSubtest, args: goSkipArgs},
	"pytest": {launcher: pytestLauncher, selector: pytestSelector, reaches: startsNodeID, args: pytestSkipArgs},
	"jest":   {launcher: jestLauncher, selector: fullTitle, reaches: strings.EqualFold, args: allTitlesBut("--testNamePattern")},
	"vitest": {launcher: vitestLauncher, selector: fullTitle, reaches: isSameTitle, args: allTitlesBut("--testNamePattern")},
	"mocha":  {launcher: mochaLauncher, selector: fullTitle, reaches: isSameTitle, args: allTitlesBut("--grep")},
}

// SkipperOf returns the skipper of the runner that a user names. It reports false if there is none.
func SkipperOf(name string) (Skipper, bool) {
	skipper, ok := skippers[strings.ToLower(name)]
	return skipper, ok
}

// Skippable returns the names that [SkipperOf] knows.
func Skippable() []string { return slices.Sorted(maps.Keys(skippers)) }

// Runs reports whether a test that is on record with some dialect may be one of the runner's.
func (s Skipper) Runs(t Test, dialect string) bool {
	launcher := LauncherOf(dialect)
	return (launcher == nil || launcher == s.launcher) && s.selector(t) != ""
}

// Owns reports whether a dialect is surely this runner's.
func (s Skipper) Owns(dialect string) bool { return LauncherOf(dialect) == s.launcher }

// Args returns the arguments that leave out some of the runner's tests.
func (s Skipper) Args(tests []Test) []string {
	var selectors []string
	for _, t := range tests {
		selectors = append(selectors, s.selector(t))
	}
	if len(selectors) == 0 {
		return nil
	}
	slices.Sort(selectors)
	return s.args(slices.Compact(selectors))
}

// Reaches reports whether the arguments that leave out one test also leave out another, as they do a namesake in Go.
func (s Skipper) Reaches(skipped, other Test) bool {
	return s.reaches(s.selector(skipped), s.selector(other))
}

// escapeSpaces writes the white space of a regular expression by its codes.
func escapeSpaces(pattern string) string {
	var escaped strings.Builder
	for _, char := range pattern {
		if char <= unicode.MaxLatin1 && unicode.IsSpace(char) {
			fmt.Fprintf(&escaped, `\x%02x`, char)
		} else {
			escaped.WriteRune(char)
		}
	}
	return escaped.String()
}

var skippableGoName = regexp.MustCompile(`^(?:Test|Fuzz|Example)\S*$`)

func goSelector(t Test) string { return skippableGoName.FindString(t.Name) }

func isOrHoldsSubtest(skipped, other string) bool { return strings.HasPrefix(other+"/", skipped+"/") }

func goSkipArgs(names []string) []string {
	var patterns []string
	for _, name := range names {
		patterns = append(patterns, GoFilter(name))
	}
	return []string{"-skip=" + strings.Join(patterns, "|")}
}

// pythonClass matches a report's class: a module's dotted path, and then any classes, whose names start with capitals.
var pythonClass = regexp.MustCompile(`^((?:[\w-]+\.)*?[\w-]+)((?:\.\p{Lu}\w*)*)$`)

// pytestSelector returns a test's node id. pytest takes it for a prefix, so it can end before any space in a parameter.
func pytestSelector(t Test) string {
	match := pythonClass.FindStringSubmatch(t.Class)
	if match == nil {
		return ""
	}
	id := strings.ReplaceAll(match[1], ".", "/") + ".py" + strings.ReplaceAll(match[2], ".", "::") + "::" + t.Name
	return strings.Fields(id)[0]
}

func startsNodeID(skipped, other string) bool { return strings.HasPrefix(other, skipped) }

func pytestSkipArgs(ids []string) []string {
	var args []string
	for _, id := range ids {
		args = append(args, "--deselect="+id)
	}
	return args
}

var scriptFile = regexp.MustCompile(`\.[cm]?[jt]sx?$`)

// fullTitle returns the titles of a test's blocks and its own, with spaces between them. Some reporters put the former in the class.
func fullTitle(t Test) string {
	name := strings.TrimSpace(t.Name)
	class := strings.TrimSpace(t.Class)
	isWhole := class == "" || strings.HasSuffix(" "+name, " "+class)
	if !isWhole && !scriptFile.MatchString(class) {
		name = class + " " + name
	}
	return strings.ReplaceAll(name, " > ", " ")
}

func isSameTitle(skipped, other string) bool { return skipped == other }

// allTitlesBut returns a function that gives an option a pattern, which matches every title but some.
// vitest starts a title with a space before version 2, and puts " > " between its parts from version 5.
func allTitlesBut(option string) func([]string) []string {
	return func(titles []string) []string {
		var patterns []string
		for _, title := range titles {
			patterns = append(patterns, strings.ReplaceAll(regexp.QuoteMeta(title), " ", " (?:> )?"))
		}
		return []string{option + "=" + escapeSpaces("^(?! ?(?:"+strings.Join(patterns, "|")+")$)")}
	}
}
