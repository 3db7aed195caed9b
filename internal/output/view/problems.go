package view

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/incident"
	"github.com/flakeodds/flakeodds/internal/output/doc"
	"github.com/flakeodds/flakeodds/internal/output/words"
)

// NameLetters is the room that a table or a heading has for a name.
const NameLetters = 72

// A Named is a problem with its name. For a test that is fixed or steady, the problem has only Tests.
type Named struct {
	incident.Problem
	Name Name
}

// ProblemCell shows a problem's name as a link to its page, with its class and a remark in small print.
// A terminal gets a whole id, which can be pasted into a command.
func ProblemCell(p Named, page, remark string) doc.Cell {
	lead := p.Lead().Test.TestID
	cell := TestCell(lead, "")
	place := lead
	if p.IsIncident() {
		cell.Text = p.Name.Markdown + "; explain " + cell.Text
		place.Class = p.Shared.Class
		for _, s := range p.Tests[1:] {
			cell.Tests = append(cell.Tests, s.Test.String())
		}
	}

	cell.Markdown = linked(p.Name.Markdown, page)
	for _, small := range []string{shortPlace(place), remark} {
		if small != "" {
			cell.Markdown += "<br><sub>" + small + "</sub>"
		}
	}
	if remark != "" {
		cell.Text += "  (" + remark + ")"
	}
	return cell
}

// shortPlace returns a test's class and scope as a code span, or "". A long class loses its outer packages or folders.
func shortPlace(id analyzer.TestID) string {
	const limit = 50
	class := id.Class
	if class == id.Name {
		class = ""
	}
	for letters(class) > limit && strings.ContainsAny(class, "./") && !strings.Contains(class, " ") {
		class = "…" + class[strings.IndexAny(class, "./")+1:]
	}
	class = ShortNames([]string{class}, NameLetters)[0]
	if id.Scope != "" {
		class += " [" + id.Scope + "]"
	}
	if class == "" {
		return ""
	}
	return words.Code(class)
}

// ProblemRemark says what a problem's numbers alone would hide. It does not change when a test only passes again.
func ProblemRemark(p incident.Problem) string {
	lead := p.Lead()
	notes := []string{kindNotes[lead.Kind]}
	if only := lead.Course.OnlyUnder; only != nil {
		notes = append(notes, "only on "+words.Code(only.Key+"="+only.Value))
	}
	notes = append(notes, courseNotes(lead.Course)...)

	quarantined := 0
	for _, s := range p.Tests {
		if s.Course.Quarantined {
			quarantined++
		}
	}
	if quarantined > 0 && quarantined < len(p.Tests) {
		notes = slices.DeleteFunc(notes, func(note string) bool { return note == inQuarantine })
		notes = append(notes, words.Number(quarantined)+" of them "+inQuarantine)
	}
	return words.JoinSome(notes, "; ")
}

// LastFailureCell shows the day of a problem's newest failure as a link to its run, and the failure's first line.
func (s Site) LastFailureCell(p incident.Problem) doc.Cell {
	const limit = 70
	last := p.Last().Labels
	if last == nil {
		return doc.Plain(Nothing)
	}
	cell := DateCell(last.Time)
	// A date that wrapped would take three lines of a narrow column.
	cell.Markdown = strings.ReplaceAll(cell.Markdown, " ", "\u00a0")
	if path := runPath(last); path != "" {
		cell.Markdown = s.Link(cell.Markdown, path)
	}
	if line := FailureLine(p.FirstLine(), limit); line != "" {
		cell.Markdown += "<br><sub>" + line + "</sub>"
	}
	return cell
}

var javaPackage = regexp.MustCompile(`\b(?:[a-z][a-z0-9_]*\.){2,}([A-Z]\w*(?:Exception|Error)\b|[A-Z][\w$]*\.[\w$]+\()`)

// FailureLine returns the start of a failure's first line as a code span, or "". Java's package names would fill it, and are left out.
func FailureLine(line string, limit int) string {
	if line == "" {
		return ""
	}
	return words.Code(words.Clip(javaPackage.ReplaceAllString(line, "$1"), limit))
}

// OwnersAndIssues names a problem's owners, without mentioning them, and leads to its issues. It returns "" if none is known.
func (s Site) OwnersAndIssues(p incident.Problem) string {
	owners, issues := s.ownersAndIssues(p)
	return words.JoinSome([]string{owners, issues}, ", ")
}

// inTheCareOf says the same as [Site.OwnersAndIssues] in sentences.
func (s Site) inTheCareOf(p incident.Problem) string {
	owners, issues := s.ownersAndIssues(p)
	if owners != "" {
		owners = "Owned by " + owners + "."
	}
	if issues != "" {
		issues = "Tracked in " + issues + "."
	}
	return words.JoinSome([]string{owners, issues}, " ")
}

func (s Site) ownersAndIssues(p incident.Problem) (string, string) {
	const maxListed = 3
	var owners, issues []string
	for _, owner := range incident.Owners(p.Tests) {
		owners = append(owners, words.Code(owner))
	}
	for _, test := range p.Tests {
		if issue := test.Course.Issue; issue != 0 {
			issues = appendNew(issues, s.Link(fmt.Sprintf("issue %d", issue), fmt.Sprintf("issues/%d", issue)))
		}
	}
	return words.List(owners, "and", maxListed), words.List(issues, "and", maxListed)
}

func appendNew(list []string, item string) []string {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}
