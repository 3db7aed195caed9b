// Package doc holds the forms in which any result can be shown: a [Document] of blocks, which is
// written as Markdown or as terminal text, and an [Object], which is written as JSON.
//
// It knows nothing of tests. A feature builds the view of its own result from these parts.
//
// Test names, conditions and failure text are written by other people, and must not be able to
// mention, link or command. Put them in a document only through words.Code or a [Verbatim] block.
package doc

import "github.com/flakeodds/flakeodds/internal/output/words"

// A Block is one part of a document, such as a paragraph or a table.
type Block interface {
	Markdown() string
	Text() string
}

// A Document is built once, and can then be written as Markdown or as text. The zero value is empty.
type Document struct {
	blocks []Block
}

// Add puts blocks at the end of the document.
func (d *Document) Add(blocks ...Block) {
	d.blocks = append(d.blocks, blocks...)
}

// Say adds one paragraph of the sentences that are not empty. If they all are, it adds nothing.
func (d *Document) Say(sentences ...string) {
	text := words.JoinSome(sentences, " ")
	if text != "" {
		d.Add(Paragraph{Body: text})
	}
}

// Append adds all the blocks of another document.
func (d *Document) Append(other Document) {
	d.Add(other.blocks...)
}

// Blocks returns the document's blocks, for a writer of another form.
func (d Document) Blocks() []Block {
	return d.blocks
}

// Empty reports whether the document has no blocks.
func (d Document) Empty() bool {
	return len(d.blocks) == 0
}

// Markdown returns the document for GitHub.
func (d Document) Markdown() string {
	return d.write(Block.Markdown)
}

// Text returns the document for a terminal.
func (d Document) Text() string {
	return d.write(Block.Text)
}

func (d Document) write(format func(Block) string) string {
	parts := make([]string, len(d.blocks))
	for i, block := range d.blocks {
		parts[i] = format(block)
	}
	return words.JoinSome(parts, "\n\n") + "\n"
}
