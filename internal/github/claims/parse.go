// Package claims finds a pull request's claims that it fixes a flaky test, and
// keeps the history's record of them up to date. It makes no API call.
//
// [Parse] reads the Fixes-flake lines of a description or a commit message. A
// [Declared] holds those names, the `claims` input, the title and the [ClosedIssues], and
// looks them up among the tests on record. Its Update turns what is new or gone into events.
// Once a pull request is closed, [NoteClosed] records whether its claims were merged.
package claims

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/flakeodds/flakeodds/internal/output/words"
)

const maxClaims = 100

// Parsed is what some texts say, before any name is looked up.
type Parsed struct {
	// Written holds what follows each key, as it was typed: one name or several, perhaps with markup and a remark.
	Written []string
	// Possible holds what follows words that are also plain English, as in "Fix flaky test: wait for the server".
	// It is a claim only if it names a test.
	Possible []string
	Doubts   []Doubt
}

// A Doubt is a line that looks like a claim, and is not taken as one.
type Doubt struct {
	Line string
	// Reason completes the sentence "It is no claim, because".
	Reason string
	// isOverLimit says that the doubt also stands for all the claims after its line.
	isOverLimit bool
}

func (d Doubt) String() string {
	const maxLineBytes = 200
	return words.Code(words.Clip(d.Line, maxLineBytes)) + " is not read as a claim, because " + d.Reason
}

var (
	listItem = regexp.MustCompile(`^[> ]*(?:[-*+•]|\d+[.)])` + space + `+(?:\[[ xX]\]\s+)?`)
	// heading matches a line that starts something new, such as the next field of a template.
	heading = regexp.MustCompile(`^#{1,6}\s|^[-=_*]{3,}$|^\W*[\w -]+:\W*(\s|$)`)
)

// Parse reads each text as Markdown, and returns its distinct claims in order.
func Parse(texts ...string) Parsed {
	var p parser
	for _, text := range texts {
		p.lines = readLines(text)
		for i := range p.lines {
			p.readLine(i)
		}
	}

	p.Possible = p.Possible[:min(len(p.Possible), maxClaims)]
	if len(p.Written) > maxClaims {
		reason := fmt.Sprintf("only the first %d of these %d claims are read", maxClaims, len(p.Written))
		p.Doubts = append(p.Doubts, Doubt{Line: "Fixes-flake: " + p.Written[maxClaims], Reason: reason, isOverLimit: true})
		p.Written = p.Written[:maxClaims]
	}
	return p.Parsed
}

type parser struct {
	Parsed
	lines []line
}

func (p *parser) doubt(line, reason string) {
	if d := (Doubt{Line: line, Reason: reason}); !slices.Contains(p.Doubts, d) {
		p.Doubts = append(p.Doubts, d)
	}
}

// claim takes what follows a key. After a key that is also plain English, only a name that looks like code is surely meant.
func (p *parser) claim(value string, isSure bool) {
	list := &p.Possible
	if isSure || startsWithName(value) {
		list = &p.Written
	}
	if value != "" && !slices.Contains(*list, value) {
		*list = append(*list, value)
	}
}

func (p *parser) readLine(i int) {
	l := p.lines[i]
	uses := usesIn(l.text)
	hasKey := slices.ContainsFunc(uses, func(u use) bool { return u.hasColon })
	switch {
	case l.isStray && hasKey && hasJoinedKey(l.text):
		p.doubt(l.text, "it is in a code block that is never closed")
	case l.isCode:
		// Code shows an example.
	case !hasKey && hasNearKey(l.text):
		p.doubt(l.text, "the key is spelled `Fixes-flake:`")
	default:
		for _, u := range uses {
			p.readUse(i, u)
		}
	}
}

func (p *parser) readUse(i int, u use) {
	text := p.lines[i].text
	startsLine := leadingMarkup.FindString(u.before) == u.before
	standsAlone := startsLine || u.followsKey || sentenceEnd.MatchString(u.before) && !u.isQuoted
	namesTest := startsWithName(strings.TrimLeft(u.value, "=-–—>|;, "))
	isOurKey := hasJoinedKey(u.words) && !u.isQuoted

	switch {
	case strings.Count(u.before, "~~")%2 == 1 && u.isSure:
		p.doubt(text, "it is struck out")
	case u.value == "" && standsAlone && (u.hasColon || startsLine):
		p.readBelow(i, u.isSure && (u.hasColon || isOurKey && u.before != ""))
	case u.hasColon && standsAlone:
		p.claim(u.value, u.isSure)
		p.readContinuation(i)
	case u.hasColon && u.value != "" && (namesTest || isOurKey):
		p.doubt(text, "it is in the middle of a sentence")
	case !u.hasColon && u.isSure && lacksColon(u, startsLine, namesTest):
		p.doubt(text, "it has no colon")
	}
}

// lacksColon tells a key without its colon from a branch's name or from plain words.
func lacksColon(u use, startsLine, namesTest bool) bool {
	if !hasJoinedKey(u.words) {
		return startsLine && namesTest
	}
	return namesTest || startsLine && !u.isQuoted && strings.HasPrefix(strings.ToLower(u.words), "fixes")
}

// readContinuation takes the names that stand alone on the lines just below a claim.
func (p *parser) readContinuation(claimLine int) {
	for i := claimLine + 1; i < len(p.lines) && !p.lines[i].isCode; i++ {
		text := listItem.ReplaceAllString(p.lines[i].text, "")
		switch {
		case text == "" || len(usesIn(text)) > 0:
			return
		case strings.HasSuffix(p.lines[i-1].text, ","):
			p.claim(text, false)
		case isOneName(text):
			p.Possible = append(p.Possible, text)
		default:
			return
		}
	}
}

// readBelow reads what stands under a key that has nothing after it. A template's field that is left empty claims nothing.
func (p *parser) readBelow(keyLine int, isSure bool) {
	below := p.lines[keyLine+1:]
	first := slices.IndexFunc(below, func(l line) bool { return l.isCode || strings.Trim(l.text, "> ") != "" && !isFence(l) })
	if first < 0 {
		return
	}
	next := below[first]
	// If the key is an item of a list itself, then the next item may be about something else.
	isSibling := listItem.MatchString(p.lines[keyLine].text) && next.indent <= p.lines[keyLine].indent

	switch {
	case hasJoinedKey(next.text):
		// That line is read in its turn.
	case next.isCode && isSure:
		p.doubt(p.lines[keyLine].text+" "+next.text, "the name is in a code block")
	case next.isCode:
		// Under plain words, that is more likely a log.
	case listItem.MatchString(next.text):
		p.readList(below, first, isSure && !isSibling)
	case heading.MatchString(next.text) && !startsWithName(next.text):
		// The field was left empty.
	case startsWithName(next.text):
		for _, l := range below[first:] {
			if !startsWithName(l.text) || l.isCode || hasJoinedKey(l.text) {
				break
			}
			p.claim(l.text, true)
		}
	default:
		p.claim(next.text, isSure && first == 0)
	}
}

// isFence also takes the underline of a heading.
func isFence(l line) bool { return closedFence.MatchString(l.text) || strings.Trim(l.text, "=") == "" }

// readList takes each item of a list as a claim. What is indented below an item is a remark on it.
func (p *parser) readList(below []line, first int, isSure bool) {
	lines := below[first:]
	afterGap := first > 0
	for _, l := range lines {
		marker := listItem.FindString(l.text)
		switch {
		case l.text == "":
			afterGap = true
		case l.indent > lines[0].indent+1:
			continue
		case marker == "" || l.indent < lines[0].indent-1:
			return
		case !hasJoinedKey(l.text):
			// After a blank line, a template's own checklist may follow.
			isTask := strings.Contains(marker, "[")
			p.claim(l.text[len(marker):], isSure && (!afterGap || !isTask))
		}
	}
}
