// Package failure reduces a failure's text to a message, a stack and a
// signature, and removes credentials from it.
package failure

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/output/words"
	"github.com/flakeodds/flakeodds/internal/runner"
)

const (
	maxTypeBytes    = 200
	maxMessageBytes = 400
	maxStackBytes   = 4 << 10
)

// mangledColour matches colour codes whose escape character a runner has replaced.
var mangledColour = regexp.MustCompile(`(?:#x1B|\x{FFFD}|&#27;)\[[0-9;]*m`)

// Describe reads the three parts of a JUnit failure. What it returns shares no
// memory with them.
func Describe(kind, message, body string) analyzer.Failure {
	body = withoutColour(body)
	message = runner.Reason(withoutColour(message), body)
	// Where the text must be clipped, a Go panic's stack is worth more than the output before it.
	if at := strings.Index(body, "\npanic: "); at >= 0 && len(body) > maxStackBytes {
		body = body[at+1:]
	}

	f := analyzer.Failure{
		Type:    strings.Clone(words.Clip(strings.TrimSpace(kind), maxTypeBytes)),
		Message: strings.Clone(words.Clip(message, maxMessageBytes)),
		Stack:   strings.Clone(words.Clip(body, maxStackBytes)),
	}
	f.Signature = signature(f.Type, message, body)
	if inner := unwrap(f.Type, message); inner != message {
		f.Unwrapped = signature(f.Type, inner, body)
	}
	return f
}

// unwrap removes the failure's own type from the start of its message, and a name that only repeats the next one.
// Java puts such a name there each time that an exception is rethrown, and how often that happens is chance.
func unwrap(kind, message string) string {
	for {
		name, rest, found := strings.Cut(message, ": ")
		if !found || name != kind && !strings.HasPrefix(rest, name+": ") {
			return message
		}
		message = rest
	}
}

// withoutColour also trims the text. It looks before it matches, as the expression is slow and seldom needed.
func withoutColour(text string) string {
	if strings.Contains(text, "#x1B[") || strings.Contains(text, "\uFFFD[") || strings.Contains(text, "&#27;[") {
		text = mangledColour.ReplaceAllString(text, "")
	}
	return strings.TrimSpace(text)
}

// FirstLine returns the line that stands for a failure in a list: the start of its message without the names
// that rethrowing put there, or else its type.
func FirstLine(f analyzer.Failure) string {
	line, _, _ := strings.Cut(unwrap(f.Type, f.Message), "\n")
	return cmp.Or(strings.TrimSpace(line), f.Type)
}
