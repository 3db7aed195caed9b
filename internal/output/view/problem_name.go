package view

import (
	"slices"
	"strings"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/incident"
	"github.com/flakeodds/flakeodds/internal/output/words"
)

// A Name is what a problem is called.
type Name struct {
	// Markdown has other people's text in code spans.
	Markdown string
	// Text has that text bare, for a chart or an issue's title.
	Text string
}

// ProblemName names a test by its own name, and an incident by what its tests share, in about limit letters.
func ProblemName(p incident.Problem, limit int) Name {
	return ProblemNames([]incident.Problem{p}, limit)[0]
}

// ProblemNames names problems that are shown together. Long names keep the part that tells them apart.
func ProblemNames(problems []incident.Problem, limit int) []Name {
	leads := make([]string, len(problems))
	for i, p := range problems {
		leads[i] = ownName(p.Lead().Test.TestID)
	}

	names := make([]Name, len(problems))
	for i, lead := range ShortNames(leads, limit) {
		names[i] = nameOf("%s", lead)
		if problems[i].IsIncident() {
			names[i] = incidentName(problems[i], limit)
		}
	}
	return names
}

// nameOf fills other people's texts into our own format.
func nameOf(format string, texts ...string) Name {
	parts := strings.Split(format, "%s")
	name := Name{Markdown: parts[0], Text: parts[0]}
	for i, text := range texts {
		name.Markdown += words.Code(text) + parts[i+1]
		name.Text += strings.TrimSpace(words.Line(text)) + parts[i+1]
	}
	return name
}

// ownName returns a test's name. Surefire names a failed set-up after its whole class, of which the end is enough.
func ownName(id analyzer.TestID) string {
	if id.Name == id.Class {
		return endOfClass(id.Class)
	}
	return id.Name
}

// endOfClass drops a class's package, or a path's folders.
func endOfClass(class string) string {
	if strings.Contains(class, " ") {
		return class
	}
	if at := strings.LastIndex(class, "/"); at >= 0 && at+1 < len(class) {
		return class[at+1:]
	}
	// What follows the last dot may be only a file's extension.
	const longestExtension = 4
	if end := class[strings.LastIndex(class, ".")+1:]; len(end) > longestExtension {
		return end
	}
	return class
}

// incidentName goes by the narrowest thing that an incident's tests share.
func incidentName(p incident.Problem, limit int) Name {
	var names []string
	isOneClass := p.Shared.Class != ""
	for _, s := range p.Tests {
		names = append(names, ownName(s.Test.TestID))
		isOneClass = isOneClass && s.Test.Class == p.Shared.Class
	}
	count := words.Number(len(names))
	short := func(text string, ours int) string { return ShortNames([]string{text}, max(limit-ours, limit/2))[0] }

	parent, phrase := sharedParent(names), sharedPhrase(names)
	switch {
	case isOneClass && parent != "":
		return nameOf(count+" cases of %s", short(parent, len("99 cases of ")))
	case isOneClass:
		return nameOf(count+" tests of %s", short(endOfClass(p.Shared.Class), len("99 tests of ")))
	case p.Shared.Message != "":
		return nameOf(count+" tests that fail with %s", short(p.Shared.Message, len("99 tests that fail with ")))
	case phrase != "":
		// Several incidents may share one phrase, so the name also has what follows it in the first test.
		_, rest, _ := strings.Cut(names[0], phrase)
		rest, _, _ = strings.Cut(rest, "[")
		if rest = strings.TrimSpace(rest); rest != "" {
			return nameOf(count+" tests named %s, such as %s", short(phrase+"…", limit), "…"+short(rest, limit))
		}
		return nameOf(count+" tests named %s", short(phrase, len("99 tests named ")))
	case p.Shared.Class != "":
		return nameOf(count+" tests in %s", short(p.Shared.Class, len("99 tests in ")))
	default:
		return nameOf("%s and "+words.Count(len(names)-1, "more test"), short(names[0], len(" and 99 more tests")))
	}
}

// sharedParent returns the test of which all the names are subtests or cases, or "".
func sharedParent(names []string) string {
	end := strings.IndexAny(names[0], "/[(")
	if end <= 0 || slices.ContainsFunc(names, func(name string) bool { return !strings.HasPrefix(name, names[0][:end+1]) }) {
		return ""
	}
	return names[0][:end]
}

// sharedPhrase returns the longest run of words, with no tag among them, that all the names have. A short run says too little.
func sharedPhrase(names []string) string {
	const minWords, minLetters = 3, 24
	parts := wordPattern.FindAllString(names[0], -1)
	var longest string
	for start := range parts {
		for end := start + 1; end <= len(parts) && !isTag(parts[end-1]); end++ {
			phrase := strings.Join(parts[start:end], "")
			if slices.ContainsFunc(names, func(name string) bool { return !strings.Contains(name, phrase) }) {
				break
			}
			if (end-start >= minWords || letters(phrase) >= minLetters) && len(phrase) > len(longest) {
				longest = phrase
			}
		}
	}
	return strings.TrimSpace(longest)
}
