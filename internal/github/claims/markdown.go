package claims

import (
	"bytes"
	"regexp"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"
)

// A line is a line of a description as it was typed, but without its HTML comments.
//
// goldmark only says where the code and the comments are. Names are taken from the source, because rendering would
// turn the underscores of __init__ and the brackets of List<T> into markup.
type line struct {
	text string
	// indent counts the spaces before text.
	indent int
	// isCode says that the line is in a code block, and isStray that the block's fence is never closed.
	isCode, isStray bool
}

var (
	htmlComment = regexp.MustCompile(`(?s)<!--.*?-->`)
	closedFence = regexp.MustCompile("^[ \t>]*(```|~~~)")
	lineEnds    = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\ufeff", "")
)

// parseMarkdown finds a text's code and comments.
func parseMarkdown(markdown string) (lineReader, ast.Node) {
	source := []byte(lineEnds.Replace(markdown))
	r := lineReader{source: source, visible: bytes.Clone(source), code: map[int]line{}}
	root := goldmark.DefaultParser().Parse(text.NewReader(source))
	_ = ast.Walk(root, func(node ast.Node, entering bool) (ast.WalkStatus, error) { // The function returns no error.
		if entering {
			r.visit(node)
		}
		return ast.WalkContinue, nil
	})
	return r, root
}

func readLines(markdown string) []line {
	r, _ := parseMarkdown(markdown)
	var lines []line
	end := 0
	for typed := range strings.Lines(string(r.visible)) {
		end += len(typed)
		l := r.code[end]
		l.text = strings.TrimSpace(strings.ReplaceAll(typed, "\x00", ""))
		spaced := strings.ReplaceAll(typed, "\t", "    ")
		l.indent = len(spaced) - len(strings.TrimLeft(spaced, " "))
		lines = append(lines, l)
	}
	return lines
}

// prose returns what an author says in their own words. It has a NUL for each byte of code, of a quote and of a comment.
func prose(markdown string) string {
	r, root := parseMarkdown(markdown)
	hide := func(part text.Segment) { clear(r.visible[part.Start:part.Stop]) }
	_ = ast.Walk(root, func(node ast.Node, entering bool) (ast.WalkStatus, error) { // The function returns no error.
		if words, isText := node.(*ast.Text); isText && node.Parent().Kind() == ast.KindCodeSpan {
			hide(words.Segment)
		}
		if entering && node.Type() == ast.TypeBlock {
			for _, part := range node.Lines().Sliced(0, node.Lines().Len()) {
				if r.code[part.Stop].isCode || isInQuote(node) {
					hide(part)
				}
			}
		}
		return ast.WalkContinue, nil
	})
	return string(r.visible)
}

func isInQuote(node ast.Node) bool {
	return node != nil && (node.Kind() == ast.KindBlockquote || isInQuote(node.Parent()))
}

type lineReader struct {
	source []byte
	// visible is the source with a NUL for each byte of a comment.
	visible []byte
	// code holds the lines of code blocks, by the offset at which they end.
	code map[int]line
}

func (r *lineReader) visit(node ast.Node) {
	switch n := node.(type) {
	case *ast.CodeBlock:
		r.markCode(n.Lines(), false)
	case *ast.FencedCodeBlock:
		if lines := n.Lines(); lines.Len() > 0 {
			r.markCode(lines, !closedFence.Match(r.source[lines.At(lines.Len()-1).Stop:]))
		}
	case *ast.HTMLBlock:
		lines := n.Lines()
		if n.HTMLBlockType == ast.HTMLBlockType1 {
			r.markCode(lines, !n.HasClosure() && lines.Len() > 1)
		}
		r.hideComments(lines.At(0).Start, max(lines.At(lines.Len()-1).Stop, n.ClosureLine.Stop))
	case *ast.RawHTML:
		start := n.Segments.At(0).Start
		stop := n.Segments.At(n.Segments.Len() - 1).Stop
		if n.Segments.Len() == 1 || r.isMeantAsComment(start, stop) {
			r.hideComments(start, stop)
		}
	}
}

// isMeantAsComment tells a template's hint of several lines from a `<!--` in a sentence that meets some later `-->`.
func (r *lineReader) isMeantAsComment(start, stop int) bool {
	rest, _, _ := bytes.Cut(r.source[stop:], []byte("\n"))
	return len(bytes.TrimSpace(rest)) == 0 && bytes.Count(r.source[start:stop], []byte("<!--")) == 1
}

func (r *lineReader) markCode(lines *text.Segments, isStray bool) {
	for i := range lines.Len() {
		r.code[lines.At(i).Stop] = line{isCode: true, isStray: isStray}
	}
}

// hideComments hides the comments that start in a piece of HTML. One that is never closed hides nothing.
func (r *lineReader) hideComments(start, stop int) {
	// Inside an element such as <details>, a comment can go on past the blank line that ends the piece.
	for bytes.Contains(r.source[start:stop], []byte("<!--")) {
		comment := htmlComment.FindIndex(r.source[start:])
		if comment == nil {
			return
		}
		for i := start + comment[0]; i < start+comment[1]; i++ {
			if r.visible[i] != '\n' {
				r.visible[i] = 0
			}
		}
		start = min(start+comment[1], stop)
	}
}
