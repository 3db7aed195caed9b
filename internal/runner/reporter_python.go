package runner

import (
	_ "embed"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

var (
	//go:embed helpers/sitecustomize.py
	pythonHelper string
	//go:embed helpers/flakeodds_pytest.py
	pytestPlugin string
	//go:embed helpers/flakeodds_suite.py
	pytestSuitePlugin string
)

// pythonReporter has pytest write JUnit, and has Python load a helper that listens to unittest.
var pythonReporter = &Reporter{
	Starts:  func(args []string) bool { return startsAny(args, "pytest", "py.test", "unittest") },
	Ask:     askPython,
	Helpers: map[string]string{"sitecustomize.py": pythonHelper, "flakeodds_pytest.py": pytestPlugin, "flakeodds_suite.py": pytestSuitePlugin},
}

func askPython(r *Request) {
	search := r.Helpers
	if own := r.getenv("PYTHONPATH"); own != "" {
		search += string(filepath.ListSeparator) + own
	}
	r.setEnv("PYTHONPATH", search)

	// Our plugin turns fail-fast off, but the workers of pytest-xdist read the command for themselves.
	if r.IsSuite && pytestLauncher.indexIn(r.Args) >= 0 && !slices.Contains(r.Args, "--") {
		r.Args = append(r.Args, "--maxfail=0")
	}

	// pytest writes only one report, so we cannot have one beside the user's. For a suite, a plugin writes ours.
	if r.IsSuite || r.HasReports || slices.ContainsFunc(r.Args, func(arg string) bool { return strings.Contains(arg, "no:junitxml") }) {
		return
	}
	// pytest expands the variable, which the helper sets. So a script that runs pytest again cannot overwrite a failure.
	option := "--junitxml=" + filepath.Join(r.Results, "pytest-${FLAKEODDS_PROCESS}.xml")
	r.addOption("PYTEST_ADDOPTS", strconv.Quote(option))

	// The command's own --junitxml would win over the variable.
	hasOwn := slices.ContainsFunc(r.Args, func(arg string) bool { return strings.HasPrefix(arg, "--junit") })
	if hasOwn && startsAny(r.Args, "pytest", "py.test") && !slices.Contains(r.Args, "--") {
		r.Args = append(r.Args, option)
	}
}
