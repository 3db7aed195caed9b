package gotool

import (
	"cmp"
	"go/ast"
	"go/token"
	"slices"
)

// An Editor collects changes to the text of one parsed file. Printing a changed syntax tree instead would move its lines.
type Editor struct {
	source    []byte
	positions *token.File
	edits     []edit
}

// An edit replaces the bytes between two offsets of the source. If those are equal, it only inserts.
type edit struct {
	from, to int
	text     string
}

// NewEditor returns an Editor for a source and the positions that parsing it gave.
func NewEditor(source []byte, positions *token.File) *Editor {
	return &Editor{source: source, positions: positions}
}

// Replace puts text in place of what lies between two positions.
func (e *Editor) Replace(from, to token.Pos, text string) {
	e.edits = append(e.edits, edit{from: e.positions.Offset(from), to: e.positions.Offset(to), text: text})
}

// Insert adds text after whatever has been inserted at that position already.
func (e *Editor) Insert(at token.Pos, text string) { e.Replace(at, at, text) }

// InsertFirst adds text before whatever has been inserted at that position already.
func (e *Editor) InsertFirst(at token.Pos, text string) {
	offset := e.positions.Offset(at)
	e.edits = slices.Insert(e.edits, 0, edit{from: offset, to: offset, text: text})
}

// TextOf returns a node as the user wrote it.
func (e *Editor) TextOf(n ast.Node) string {
	return string(e.source[e.positions.Offset(n.Pos()):e.positions.Offset(n.End())])
}

// Result returns the source with the changes made.
func (e *Editor) Result() []byte {
	slices.SortStableFunc(e.edits, func(a, b edit) int {
		return cmp.Or(cmp.Compare(a.from, b.from), cmp.Compare(a.to, b.to))
	})

	var out []byte
	copied := 0
	for _, change := range e.edits {
		out = append(out, e.source[copied:change.from]...)
		out = append(out, change.text...)
		copied = change.to
	}
	return append(out, e.source[copied:]...)
}
