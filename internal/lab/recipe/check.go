package recipe

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"github.com/flakeodds/flakeodds/internal/output/words"
)

const (
	maxCopies = 64
	// maxWait limits each delay, pause and gap.
	maxWait = time.Minute
)

var (
	plainName = regexp.MustCompile(`^[A-Z][A-Z0-9_]*$`)
	// plainValue can be neither a path, nor an option, nor several words.
	plainValue = regexp.MustCompile(`^(?:\w[\w.,+@-]{0,63})?$`)
	timeZone   = regexp.MustCompile(`^[A-Za-z][\w+:-]*(?:/[\w+-]+){0,2}$`)
	commitID   = regexp.MustCompile(`^(?:[0-9a-f]{7,64})?$`)

	// tuningVariables start like those that load code, but only tune how a program runs.
	tuningVariables = []string{HashSeedVariable, "PYTHONUTF8", "GOMAXPROCS", "GOGC", "GOMEMLIMIT", "NODE_ENV"}
	// loadsCode matches the variables by which common tools choose a program, a library, a file of settings or a server.
	loadsCode = regexp.MustCompile(`^(?:LD_|DYLD_|GO|CGO_|GIT_|PYTHON|PYTEST_|PIP_|UV_|NODE_|NPM_|YARN_|PNPM_|BASH|PERL|RUBY|BUNDLE_|` +
		`JAVA|JDK_|MAVEN_|GRADLE_|CARGO|RUST|PHP|DJANGO_|FLAKEODDS_|XDG_|SSH_|SSL_)|^(?:ENV|CC|CXX|AR|IFS|PAGER|EDITOR|VISUAL|BROWSER)$|` +
		`(?:PATH|HOME|SHELL|DIR|FILE|FILES|FLAGS|OPTS|OPTIONS|CONFIG|PROXY|HOST|URL|MODULE|COMMAND|CMD|BIN|PROGRAM)$`)
)

// IsSafeVariable reports whether a recipe may set a variable. Recipes and the history supply data and
// never a command, so it must be a plain word that none of the usual tools takes for something to load.
func IsSafeVariable(name, value string) bool {
	if name == "TZ" {
		return timeZone.MatchString(value)
	}
	isHarmless := slices.Contains(tuningVariables, name) || !loadsCode.MatchString(name)
	return plainName.MatchString(name) && isHarmless && plainValue.MatchString(value)
}

// check returns the first mistake in a recipe that has been read.
func (r Recipe) check() error {
	causes := []Cause{"", CausePlain, CauseOrder, CauseRepeat, CauseSeed, CauseEnvironment, CauseLoad, CauseTiming}
	switch {
	case !slices.Contains(causes, r.Cause):
		return fmt.Errorf("there is no cause %s", words.Code(string(r.Cause)))
	case !commitID.MatchString(r.Commit):
		return errors.New("`commit` must be the id of a commit")
	case r.Failure.Line < 0 || r.Failure.Line > 0 && r.Failure.File == "":
		return errors.New("the failure's `line` needs a `file`, and counts from 1")
	}

	files := []string{r.Failure.File}
	for _, test := range slices.Concat([]Test{r.Test}, r.After, r.PassesAfter) {
		if test.Name == "" {
			return errors.New("each test needs a `name`")
		}
		files = append(files, test.File)
	}
	for _, d := range r.Delays {
		files = append(files, d.File)
	}
	for _, file := range files {
		if file != "" && !filepath.IsLocal(file) {
			return fmt.Errorf("the file %s must be a path from the top of the repository", words.Code(file))
		}
	}
	return r.Treatment.check()
}

func (t Treatment) check() error {
	for _, name := range slices.Sorted(maps.Keys(t.Env)) {
		if !IsSafeVariable(name, t.Env[name]) {
			return fmt.Errorf("a recipe may not set %s, since that could load code, so set it in your own environment",
				words.Code(name+"="+t.Env[name]))
		}
	}
	for _, d := range t.Delays {
		if err := d.check(); err != nil {
			return err
		}
	}

	hasPauses := t.Pauses != Pauses{}
	hasClock := t.Clock != Clock{}
	switch {
	case t.Copies < 0 || t.Copies > maxCopies:
		return fmt.Errorf("`copies` must be from 1 to %d", maxCopies)
	case t.Gap != 0 && !isWait(t.Gap):
		return errors.New("`gap` must be a duration of up to 1m")
	case t.Timeout < 0:
		return errors.New("`timeout` must be a duration such as 30s")
	case hasPauses && (!isWait(t.Pauses.For) || !isWait(t.Pauses.Every)):
		return errors.New("`pauses` needs `for` and `every`, each a duration of up to 1m")
	case hasClock && (t.Clock.AfterReading < 1 || t.Clock.Crosses != Second && t.Clock.Crosses != Midnight):
		return errors.New("`clock` needs `crosses`, which is second or midnight, and `after-reading` from 1")
	default:
		return nil
	}
}

func (d Delay) check() error {
	switch {
	case d.File == "" || d.Line < 1 || !isWait(d.By) || d.Times < 0:
		return errors.New("each delay needs a `file`, a `line`, and `by` with a duration from 1µs to 1m")
	case !slices.Contains([]Point{"", PointBefore, PointAfter, PointLate}, d.Point):
		return errors.New("a delay's `point` is before, after or late")
	case !slices.Contains([]Thread{"", MainThread, OtherThreads}, d.Thread):
		return errors.New("a delay's `thread` is main or other")
	default:
		return nil
	}
}

func isWait(d time.Duration) bool { return time.Microsecond <= d && d <= maxWait }
