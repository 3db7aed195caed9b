package runner

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

var pytestLauncher = &Launcher{
	Programs: []string{"pytest", "py.test"},
	Wrappers: []string{"uv", "poetry", "pdm", "hatch", "pipenv", "tox"},
	Bins:     []string{".venv/bin", "venv/bin", ".venv/Scripts", "venv/Scripts"},
	Find:     findPytestTest,
	List: func(job Job, files []string) Launch {
		return pytestLaunch(job, slices.Concat([]string{"--collect-only", "-q"}, job.filesOrSuite(files))...)
	},
	Launch: launchPytestTest,
	suite:  pytestSuite,
}

// pythonProjectFiles mark the folder from which a project's tests are run.
var pythonProjectFiles = []string{"pytest.ini", ".pytest.ini", "pytest.toml", "pyproject.toml", "tox.ini", "setup.cfg"}

// buildsPackage tells a project's setup.py from a module of that name, such as one that sets tests up.
var buildsPackage = regexp.MustCompile(`setuptools|distutils|\bimport\b.*\bsetup\b`)

// pythonProjectOf returns the folder of the nearest project around a file.
func pythonProjectOf(tree Tree, file string) (dir string, ok bool) {
	for _, dir := range FoldersAbove(file) {
		has := func(name string) bool { return tree.has(path.Join(dir, name)) }
		hasSetup := has("setup.py") && buildsPackage.MatchString(tree.Read(path.Join(dir, "setup.py")))
		if hasSetup || slices.ContainsFunc(pythonProjectFiles, has) {
			return dir, true
		}
	}
	return ".", false
}

var (
	// pythonTypedName matches a function's name, between any qualifier and any parameters.
	pythonTypedName = regexp.MustCompile(`(?s)^(?:([\pL\pN_./:-]*?)(?:\.|::))?([\pL_][\pL\pN_]*)(?:\[.*\])?$`)
	pythonTestFile  = regexp.MustCompile(`(?:^|/)(?:test[^/]*|[^/]*_tests?|tests?/.*)\.py$`)
	dottedPath      = strings.NewReplacer(".py::", ".", "::", ".", "/", ".")
)

func findPytestTest(tree Tree, t Test) []Place {
	match := pythonTypedName.FindStringSubmatch(t.Name)
	if match == nil {
		return nil
	}
	class := strings.Trim(dottedPath.Replace(strings.TrimPrefix(t.Class, "./")+"::"+match[1]+"::"), ".")
	isPath := strings.Contains(t.Class+"::"+t.Name, ".py::")
	definition := regexp.MustCompile(`\bdef ` + match[2] + `\b`)

	var byModule, byDefinition []Place
	for _, file := range tree.where(func(file string) bool { return strings.HasSuffix(file, ".py") }) {
		if dir, ok := pytestRootOf(tree, file, class); ok {
			// pytest prints a path from wherever it was started, so a path says nothing of the project's folder.
			if project, inProject := pythonProjectOf(tree, file); inProject && isPath {
				dir = project
			}
			// The module need not define the function, since a class may inherit it.
			byModule = append(byModule, Place{Dir: dir, File: below(dir, file), IsGuess: !definition.MatchString(tree.Read(file))})
		} else if pythonTestFile.MatchString(file) && definition.MatchString(tree.Read(file)) {
			dir, _ := pythonProjectOf(tree, file)
			byDefinition = append(byDefinition, Place{Dir: dir, File: below(dir, file)})
		}
	}
	if len(byModule) > 0 {
		return byModule
	}
	return byDefinition
}

// pytestRootOf returns the folder from which a file is the module that a class starts with, if there is one.
func pytestRootOf(tree Tree, file, class string) (string, bool) {
	for _, dir := range slices.Backward(FoldersAbove(file)) {
		module := dottedPath.Replace(strings.TrimSuffix(below(dir, file), ".py"))
		if !strings.HasPrefix(class+".", module+".") {
			continue
		}
		// A user may have typed only the end of the module's path.
		if project, ok := pythonProjectOf(tree, path.Join(dir, "_")); ok {
			return project, true
		}
		return dir, true
	}
	return "", false
}

func launchPytestTest(job Job) Launch {
	switch job.Reach {
	case ReachTest:
		return pytestLaunch(job, strings.Join(slices.Concat(asPaths([]string{job.File}), job.Titles), "::"))
	case ReachFile:
		return pytestLaunch(job, "--maxfail=0", asPaths([]string{job.File})[0])
	default:
		return pytestLaunch(job, slices.Concat([]string{"--maxfail=0"}, job.suite())...)
	}
}

func pytestLaunch(job Job, args ...string) Launch {
	return Launch{
		Dir:  job.Dir,
		Args: job.command([]string{"pytest"}, slices.Concat([]string{"-p", "flakeodds_pytest"}, args)...),
		// Many projects are imported from their own folder, which only `python -m pytest` puts on the path.
		SearchPaths: map[string]string{"PYTHONPATH": "."},
	}
}
