package runner

import (
	"encoding/json"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/mattn/go-shellwords"
)

// This file follows a command such as `npm test` into the script of package.json that it runs.

// scriptsIn returns the scripts of a package.json.
func scriptsIn(text string) map[string]string {
	var manifest struct{ Scripts map[string]string }
	// The runner itself tells of a manifest that cannot be read.
	_ = json.Unmarshal([]byte(strings.TrimPrefix(text, "\uFEFF")), &manifest)
	return manifest.Scripts
}

// scriptName returns the script that a command may ask a package manager to run, or "", and the arguments for it.
func scriptName(args []string) (name string, rest []string) {
	if !slices.Contains(nodeWrappers, strings.TrimSuffix(programOf(args[0]), ".cmd")) {
		return "", nil
	}
	args = slices.DeleteFunc(slices.Clone(args[1:]), func(word string) bool { return word == "--silent" })
	if len(args) > 0 && (args[0] == "run" || args[0] == "run-script") {
		args = args[1:]
	}
	if len(args) == 0 || slices.ContainsFunc(args, movesElsewhere.MatchString) && !slices.Contains(args, "--") {
		return "", nil
	}
	if args[0] == "t" {
		return "test", args[1:]
	}
	return args[0], args[1:]
}

// A calledScript is a script of package.json that a command runs.
type calledScript struct {
	// from says where the script runs. Its tree hides the script itself.
	from TypedCommand
	// lines are the commands of the script, after those of its pre script. The user's own arguments, rest, go to the last.
	lines, rest []string
	// hasSequel says that a post script runs if this one passes.
	hasSequel bool
}

// scriptOf returns the script that a package manager is asked to run, and reports false if it is not.
func (c TypedCommand) scriptOf(args []string) (calledScript, bool) {
	name, rest := scriptName(args)
	if name == "" {
		return calledScript{}, false
	}

	dir, _ := c.Tree.nearest(path.Join(c.Folder, "_"), "package.json")
	manifest := path.Join(dir, "package.json")
	scripts := scriptsIn(c.Tree.Read(manifest))
	text, ok := scripts[name]
	if !ok {
		return calledScript{}, false
	}
	if before, ok := scripts["pre"+name]; ok {
		text = before + " && " + text
	}
	_, hasSequel := scripts["post"+name]

	c.Folder = dir
	c.Tree = withoutScript(c.Tree, manifest, name)
	return calledScript{from: c, lines: shellOperator.Split(text, -1), rest: rest, hasSequel: hasSequel}, true
}

// commands returns the script's commands, as far as they can be understood without a shell.
func (s calledScript) commands() []TypedCommand {
	var commands []TypedCommand
	for _, line := range s.lines {
		command := s.from
		command.Args = command.wordsOf(line)
		if len(command.Args) > 0 && (command.Args[0] == "cd" || command.Args[0] == "export") {
			break // What follows depends on the shell's state.
		}
		commands = append(commands, command)
	}
	if last := len(commands) - 1; last >= 0 && commands[last].Args != nil {
		commands[last].Args = slices.Concat(commands[last].Args, s.rest)
	}
	return commands
}

// withoutScript hides a script that is being read, so that one which calls itself is followed only once.
func withoutScript(tree Tree, manifest, name string) Tree {
	scripts := scriptsIn(tree.Read(manifest))
	delete(scripts, name)
	text, _ := json.Marshal(map[string]map[string]string{"scripts": scripts}) // Strings can always be written.
	read := func(file string) string {
		if file == manifest {
			return string(text)
		}
		return tree.Read(file)
	}
	return Tree{Files: tree.Files, Read: read}
}

// wordsOf splits a script's line and expands its plain globs. It returns nil if only a shell could tell what the line means.
func (c TypedCommand) wordsOf(line string) []string {
	all, err := shellwords.Parse(line)
	if err != nil || strings.ContainsAny(line, "$`") && !strings.Contains(line, "$'") && !strings.Contains(line, `$"`) {
		return nil
	}

	var expanded []string
	for _, word := range all {
		var matches []string
		if strings.Contains(word, "*") && !strings.Contains(word, "**") && !strings.Contains(line, word+"'") {
			matches = c.Tree.where(func(file string) bool {
				fits, _ := path.Match(path.Join(c.Folder, word), file) // A bad pattern fits nothing.
				return fits
			})
		}
		for _, file := range matches {
			expanded = append(expanded, below(c.Folder, file))
		}
		if matches == nil {
			expanded = append(expanded, word)
		}
	}
	return expanded
}

// checkWord matches a word of a command that only reads the code, such as a linter, a formatter's check or a check of types.
var checkWord = regexp.MustCompile(`(?i)lint|hint$|check|^(?:prettier|standard|xo|biome|flow|tsd|echo|--noEmit)$|^(?:format|types?)(?:$|:)`)

// readScript takes apart the first of a script's commands that starts the runner.
// If anything but a check comes first, the script must run whole, since the runner alone might test an old build.
func (l *Launcher) readScript(script []TypedCommand, env []string, dir string) (SuiteCommand, bool) {
	for _, command := range script {
		if suite, ok := l.ReadSuite(command, dir); ok {
			suite.Env = slices.Concat(env, suite.Env)
			return suite, true
		}
		if !command.IsBuilt && !slices.ContainsFunc(command.Args, checkWord.MatchString) {
			break
		}
	}
	return SuiteCommand{}, false
}
