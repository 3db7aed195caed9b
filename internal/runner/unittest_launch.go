package runner

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

var unittestLauncher = &Launcher{
	Programs: []string{"unittest", "manage.py"},
	Wrappers: pytestLauncher.Wrappers,
	Bins:     pytestLauncher.Bins,
	Find:     findUnittestTest,
	Launch:   launchUnittestTest,
}

var pythonSubclass = regexp.MustCompile(`(?m)^class\s+([\pL\pN_]+)\(\s*\w`)

var unittestOutline = outline{
	block: regexp.MustCompile(`^class\s+([\pL\pN_]+)`),
	test:  regexp.MustCompile(`^(?:async\s+)?def\s+([\pL\pN_]+)`),
}

func findUnittestTest(tree Tree, t Test) []Place {
	match := pythonTypedName.FindStringSubmatch(t.Name)
	if match == nil {
		return nil
	}
	wantedClass := strings.Trim(dottedPath.Replace(t.Class+"::"+match[1]), ".")
	method := match[2]

	var places []Place
	for _, file := range tree.where(pythonTestFile.MatchString) {
		text := tree.Read(file)
		for _, class := range unittestClassesFor(text, wantedClass, method) {
			root, ok := importRootOf(tree, file, strings.TrimSuffix(strings.TrimSuffix(wantedClass, class), "."))
			if !ok {
				continue
			}
			dir, hasProject := pythonProjectOf(tree, path.Join(root, "_"))
			if !hasProject {
				dir = aboveFolder(path.Join(root, "_"), "test", "tests")
			}
			test := Test{Class: pythonModuleOf(below(root, file)) + "." + class, Name: method}
			// pytest runs these tests too, and is asked first where the history does not say which is meant.
			places = append(places, Place{Dir: dir, File: below(dir, file), Test: test, IsGuess: true})
		}
	}
	return places
}

// unittestClassesFor returns the names of those classes of a file that may hold a test.
func unittestClassesFor(text, wantedClass, method string) []string {
	simpleClass := wantedClass[strings.LastIndexByte(wantedClass, '.')+1:]
	if simpleClass != "" {
		// A class may inherit its test. One with no base class is pytest's.
		for _, match := range pythonSubclass.FindAllStringSubmatch(text, -1) {
			if match[1] == simpleClass {
				return []string{simpleClass}
			}
		}
		return nil
	}

	var classes []string
	if strings.Contains(text, "TestCase") && strings.Contains(text, method) {
		for _, titles := range unittestOutline.named(text, method, joinWithSpaces) {
			classes = append(classes, titles[:len(titles)-1]...)
		}
	}
	return classes
}

func pythonModuleOf(file string) string { return dottedPath.Replace(strings.TrimSuffix(file, ".py")) }

// importRootOf returns the folder from which a file is imported as a module. If no module is given, it is the
// folder above the file's packages.
func importRootOf(tree Tree, file, module string) (string, bool) {
	for _, dir := range FoldersAbove(file) {
		isRoot := pythonModuleOf(below(dir, file)) == module
		if module == "" {
			isRoot = dir == "." || !tree.has(path.Join(dir, "__init__.py"))
		}
		if isRoot {
			return dir, true
		}
	}
	return "", false
}

func launchUnittestTest(job Job) Launch {
	module := job.Test.Class[:max(0, strings.LastIndexByte(job.Test.Class, '.'))]
	root, _ := importRootOf(job.Tree, job.path(), module)
	root = below(job.Dir, root)

	var args []string
	switch {
	case strings.HasPrefix(module, "-"):
		return Launch{} // No such module can be imported by name, and it would be read as a flag.
	case job.Reach == ReachTest:
		args = []string{job.Test.Class + "." + job.Test.Name}
	case job.Reach == ReachFile:
		args = []string{module}
	case slices.Contains(job.Program, "manage.py"):
		args = nil // Django finds the suite itself.
	default:
		args = []string{"discover", "--start-directory=" + path.Dir(job.File), "--top-level-directory=" + root}
	}

	return Launch{
		Dir:         job.Dir,
		Args:        job.command([]string{"python3", "-m", "unittest"}, args...),
		SearchPaths: map[string]string{"PYTHONPATH": root},
	}
}
