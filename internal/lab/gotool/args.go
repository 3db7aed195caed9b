package gotool

import (
	"fmt"
	"slices"
	"strings"
)

// Args are the arguments of `go test` or `go build`, sorted by their use.
type Args struct {
	// All has every argument in its order, except for -C.
	All []string
	// Dir is the value of -C.
	Dir string
	// Build has the flags that decide what is compiled, and how.
	Build []string
	// Patterns has the arguments that name packages.
	Patterns []string
	// Counted says that there is a -count flag, so Go does not use cached results.
	Counted bool
}

// These are the go command's flags, by whether they affect the build and whether they take a value.
var (
	buildValueFlags = strings.Fields("asmflags compiler gccgoflags gcflags installsuffix ldflags mod modfile pgo tags toolexec")
	buildSwitches   = strings.Fields("asan buildvcs modcacherw msan race trimpath")
	otherValueFlags = strings.Fields(`C bench benchtime blockprofile blockprofilerate buildmode count cpu cpuprofile exec
		fuzz fuzzminimizetime fuzztime list memprofile memprofilerate mutexprofile mutexprofilefraction
		o outputdir p parallel pkgdir run shuffle skip timeout trace vet`)
	otherSwitches = strings.Fields("a artifacts benchmem c failfast fullpath json linkshared n short v work x")
)

// ParseArgs reads what follows `go test` or `go build`. Those two words may be given too.
func ParseArgs(args []string) (Args, error) {
	if len(args) > 1 && args[0] == "go" && (args[1] == "test" || args[1] == "build") {
		args = args[2:]
	}

	var p argsParser
	for len(args) > 0 && args[0] != "-args" && args[0] != "--args" {
		if !strings.HasPrefix(args[0], "-") {
			if err := p.addWord(args[0]); err != nil {
				return Args{}, err
			}
			args = args[1:]
			continue
		}

		f := firstFlag(args)
		if err := p.addFlag(f); err != nil {
			return Args{}, err
		}
		args = args[len(f.words):]
	}

	// What follows -args belongs to the test binary.
	p.All = append(p.All, args...)
	return p.Args, nil
}

type argsParser struct {
	Args
	// patternsEnded says that further words are for the test binary, and name no packages.
	patternsEnded bool
}

// addWord takes an argument that is neither a flag nor a flag's value.
func (p *argsParser) addWord(word string) error {
	if !p.patternsEnded {
		if strings.HasSuffix(word, ".go") {
			return fmt.Errorf("a test needs a package to belong to; give the folder of %s, such as `.`", word)
		}
		p.Patterns = append(p.Patterns, word)
	}
	p.All = append(p.All, word)
	return nil
}

func (p *argsParser) addFlag(f goFlag) error {
	switch {
	case strings.HasPrefix(f.name, "cover") && f.value != "false":
		return fmt.Errorf("with -%s, Go compiles the files on disk, so nothing would be watched; leave it out", f.name)
	case f.name == "overlay", f.name == "modfile":
		return fmt.Errorf("recrash needs -%s for itself; leave it out", f.name)
	case f.name == "C":
		p.Dir = f.value
		return nil
	}

	p.All = append(p.All, f.words...)
	if f.affectsBuild() {
		p.Build = append(p.Build, f.words...)
	}
	if f.name == "count" {
		p.Counted = true
	}
	// As in `go test`, an unknown flag ends the list of packages, and so does any flag after a package.
	if !f.isKnown() || len(p.Patterns) > 0 {
		p.patternsEnded = true
	}
	return nil
}

// FlagsNamed picks some of the go command's flags, with their values, out of any command's arguments.
func FlagsNamed(args []string, names ...string) []string {
	var picked []string
	for i, arg := range args {
		if f := firstFlag(args[i:]); strings.HasPrefix(arg, "-") && slices.Contains(names, f.name) {
			picked = append(picked, f.words...)
		}
	}
	return picked
}

// A goFlag is one flag of the go command, with its value.
type goFlag struct {
	name, value string
	// words has the one or two arguments that the flag was given as.
	words []string
}

// firstFlag reads the flag that the arguments start with.
func firstFlag(args []string) goFlag {
	text := strings.TrimPrefix(strings.TrimLeft(args[0], "-"), "test.")
	name, value, hasValue := strings.Cut(text, "=")
	f := goFlag{name: name, value: value, words: args[:1]}
	if !hasValue && f.takesValue() && len(args) > 1 {
		f.value = args[1]
		f.words = args[:2]
	}
	return f
}

func (f goFlag) takesValue() bool {
	return slices.Contains(buildValueFlags, f.name) || slices.Contains(otherValueFlags, f.name)
}

func (f goFlag) affectsBuild() bool {
	return slices.Contains(buildValueFlags, f.name) || slices.Contains(buildSwitches, f.name)
}

func (f goFlag) isKnown() bool {
	return f.takesValue() || f.affectsBuild() || slices.Contains(otherSwitches, f.name)
}
