package runner

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/mattn/go-shellwords"
)

// Many JavaScript projects give their runner its options only in a script of package.json. This file takes those options
// from it without which the tests would not load or end. The rest select tests, report on them or retry them.

// scriptOptions says which options of a script are kept.
type scriptOptions struct {
	// program matches the word of a script that starts the runner.
	program *regexp.Regexp
	// switches take no value, and withValue take one.
	switches, withValue []string
}

var (
	jestOptions = scriptOptions{
		program:   regexp.MustCompile(`(?:^|/)jest(?:\.js)?$`),
		switches:  strings.Fields("--forceExit --runInBand -i"),
		withValue: strings.Fields("--config -c --env --preset --rootDir --testEnvironment --testTimeout"),
	}
	vitestOptions = scriptOptions{
		program:   regexp.MustCompile(`(?:^|/)vitest$`),
		switches:  strings.Fields("--dom --globals"),
		withValue: strings.Fields("--config -c --environment --mode --pool --testTimeout --test-timeout"),
	}
	mochaOptions = scriptOptions{
		program:   regexp.MustCompile(`(?:^|/)_?mocha$`),
		switches:  strings.Fields("--delay --exit --expose-gc"),
		withValue: strings.Fields("--compilers --config --file --import --loader --node-option -n --opts --require -r --timeout -t --ui -u"),
	}
	nodeTestOptions = scriptOptions{
		program:   regexp.MustCompile(`^--test$`),
		switches:  strings.Fields("--test-force-exit"),
		withValue: strings.Fields("--test-timeout"),
	}
	// nodeOptions are those of Node itself, which a script gives before the runner's file.
	nodeOptions = scriptOptions{
		switches: strings.Fields(`--experimental-strip-types --experimental-test-module-mocks --experimental-transform-types
			--experimental-vm-modules --expose-gc`),
		withValue: strings.Fields("--conditions -C --env-file --experimental-loader --import --loader --require -r"),
	}
)

var (
	shellOperator   = regexp.MustCompile(`&&|\|\|?|;`)
	plainAssignment = regexp.MustCompile("^\\w+=[^$`]*$")
)

// A scriptLine is the part of a script that starts a runner.
type scriptLine struct {
	env []string
	// before and after are the words on either side of the runner's program.
	before, after []string
}

// lineIn returns the line that starts the runner in a project's scripts. It prefers the script with the shortest name
// that has "test" in it. If there is none, the line is empty.
func (o scriptOptions) lineIn(job Job) scriptLine {
	// Each side of a proof has its own script, since a fix may be a variable or an option there.
	scripts := scriptsIn(job.ReadOwn(path.Join(job.Dir, "package.json")))

	names := slices.Sorted(maps.Keys(scripts))
	names = slices.DeleteFunc(names, func(name string) bool { return !strings.Contains(name, "test") })
	slices.SortStableFunc(names, func(a, b string) int { return len(a) - len(b) })
	for _, name := range names {
		for _, command := range shellOperator.Split(scripts[name], -1) {
			all, err := shellwords.Parse(command)
			at := slices.IndexFunc(all, o.program.MatchString)
			if err != nil || at < 0 {
				continue
			}
			env := slices.DeleteFunc(slices.Clone(all[:at]), func(word string) bool { return !plainAssignment.MatchString(word) })
			return scriptLine{env: env, before: all[:at], after: all[at+1:]}
		}
	}
	return scriptLine{}
}

// among returns the options that are kept of some words, with their values.
func (o scriptOptions) among(all []string) []string {
	var kept []string
	for i, word := range all {
		name, _, hasValue := strings.Cut(word, "=")
		switch {
		case slices.Contains(o.switches, word), hasValue && slices.Contains(o.withValue, name):
			kept = append(kept, word)
		case slices.Contains(o.withValue, word) && i+1 < len(all):
			kept = append(kept, word, all[i+1])
		}
	}
	return kept
}

// ofNode returns the options that the line gives to Node itself, if it starts Node by name.
func (l scriptLine) ofNode() []string {
	at := slices.Index(l.before, "node")
	if at < 0 {
		return nil
	}
	return nodeOptions.among(l.before[at+1:])
}
