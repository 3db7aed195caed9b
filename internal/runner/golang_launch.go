package runner

import (
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
)

var goLauncher = &Launcher{Programs: []string{"go", "gotestsum"}, Find: findGoTest, Launch: launchGoTest, suite: goSuite}

// goTagsFlag matches the flag for build tags, and a variable GOFLAGS that holds it.
var goTagsFlag = regexp.MustCompile(`^(?:GOFLAGS=.*)?--?tags\b`)

// launchGoTest builds the package's tests once, since `go test` would link them again for every trial.
func launchGoTest(job Job) Launch {
	// Each package runs in a process of its own, so nothing is wider than the package.
	if job.Reach == ReachSuite {
		return Launch{}
	}
	filter := "."
	if job.Reach == ReachTest {
		filter = GoFilter(job.Test.Name)
	}

	program := job.command([]string{"go", "test"})
	if !isGoTest(program) {
		return Launch{Dir: job.Dir, Args: slices.Concat(program, []string{"-count=1", "-run", filter, "."})}
	}

	binary := filepath.Join(job.Scratch, path.Base(job.Test.Class)+".test")
	if runtime.GOOS == "windows" {
		binary += ".exe"
	}
	buildFlags, testFlags := splitGoFlags(program[2:])
	// Go takes only one list of tags, so the user's own stays as it is.
	hasTags := slices.ContainsFunc(slices.Concat(buildFlags, job.Env), goTagsFlag.MatchString)
	if tags := goTagsFor(job.Tree.Read(job.path())); tags != nil && !hasTags {
		buildFlags = append(buildFlags, "-tags="+strings.Join(tags, ","))
	}
	// `go test` gives these two to every test, and a test that calls os.Exit(0) would pass without the first.
	usualFlags := []string{"-test.paniconexit0", "-test.timeout=10m"}
	return Launch{
		Dir:   job.Dir,
		Build: slices.Concat(program[:2], []string{"-c", "-o", binary}, buildFlags),
		Args:  slices.Concat([]string{binary}, usualFlags, testFlags, []string{"-test.count=1", "-test.run=" + filter}),
	}
}

// These are the flags that `go test` passes on to the compiled test, and those of its own.
var (
	goTestSwitches   = strings.Fields("failfast fullpath short v")
	goTestValueFlags = strings.Fields("count cpu parallel run shuffle skip timeout")
	goBuildSwitches  = strings.Fields("a asan buildvcs cover json linkshared modcacherw msan n race trimpath work x")
	goBuildValueFlag = strings.Fields(`asmflags buildmode compiler covermode coverpkg coverprofile exec gccgoflags gcflags
		installsuffix ldflags mod modfile overlay p pgo pkgdir tags toolexec vet`)
)

// splitGoFlags sorts the arguments of a user's `go test` into those for the build and those for the compiled test.
// It leaves the packages out, since the test's own takes their place.
func splitGoFlags(args []string) (build, test []string) {
	for len(args) > 0 {
		name, _, hasValue := strings.Cut(strings.TrimLeft(args[0], "-"), "=")
		isForTest := slices.Contains(goTestSwitches, name) || slices.Contains(goTestValueFlags, name)
		takesValue := slices.Contains(goTestValueFlags, name) || slices.Contains(goBuildValueFlag, name)
		words := args[:1]
		if takesValue && !hasValue && len(args) > 1 {
			words = args[:2]
		}

		switch {
		case !strings.HasPrefix(args[0], "-"):
			words = args[:1]
		case name == "args":
			return build, append(test, args[1:]...)
		case isForTest:
			test = append(test, "-test."+strings.TrimLeft(strings.Join(words, "="), "-"))
		case takesValue || slices.Contains(goBuildSwitches, name):
			build = append(build, words...)
		default:
			// The test declares this flag itself. A word after it is its value, unless that looks like a package.
			if !hasValue && len(args) > 1 && !isOption(args[1]) && !strings.HasPrefix(args[1], ".") {
				words = args[:2]
			}
			test = append(test, words...)
		}
		args = args[len(words):]
	}
	return build, test
}
