package target

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/mattn/go-shellwords"

	"github.com/flakeodds/flakeodds/internal/output/words"
	"github.com/flakeodds/flakeodds/internal/runner"
)

// A userCommand is one line of the setting test-command, or a suite command.
// The zero value leaves the runner's usual program in place.
type userCommand struct {
	// env holds the assignments that the line starts with.
	env, args []string
	// suite and filter hold the paths and the selecting options of a command for the whole suite.
	suite, filter []string
}

var assignment = regexp.MustCompile(`^\w+=`)

// commandFor returns the line that names the runner's program, or else one that names no runner's, such as a script.
func commandFor(runnerName string, lines []string) (userCommand, error) {
	var commands []userCommand
	for _, line := range lines {
		command, err := parseCommand(line)
		if err != nil {
			return userCommand{}, err
		}
		commands = append(commands, command)
	}

	for _, command := range commands {
		if runner.LauncherOf(runnerName).IsStartedBy(command.args) {
			return command, nil
		}
	}
	for _, command := range commands {
		if runner.LauncherOf(runnerName).MayBeStartedBy(command.args) {
			return command, nil
		}
	}
	return userCommand{}, nil
}

func parseCommand(line string) (userCommand, error) {
	parser := shellwords.NewParser()
	all, err := parser.Parse(line)
	firstArg := slices.IndexFunc(all, func(word string) bool { return !assignment.MatchString(word) })
	// The parser stops at a shell's operator, and gives its position.
	if err != nil || parser.Position >= 0 || firstArg < 0 {
		return userCommand{}, fmt.Errorf("the test-command %s must be one program and its arguments, with every quote closed; "+
			"put anything more into a script", words.Code(line))
	}
	return userCommand{env: all[:firstArg], args: all[firstArg:]}, nil
}
