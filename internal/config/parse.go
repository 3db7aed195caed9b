package config

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"go.yaml.in/yaml/v3"
)

// maxFileLines bounds the work on a file that is no settings file at all.
const maxFileLines = 1000

// Parse reads the text of a settings file. A mistake hides no other, and spoils no other key.
func Parse(path, text string) File {
	p := parser{File: File{Path: path, Values: Values{}}, keyLines: map[string]int{}}
	text = strings.TrimPrefix(text, "\ufeff")
	if strings.Count(text, "\n") > maxFileLines {
		message := fmt.Sprintf("the file has over %d lines; keep only settings in it", maxFileLines)
		p.fail(Mistake{Line: maxFileLines + 1, SpoilsOthers: true, Message: message})
		return p.File
	}

	wholeErr := p.read(text)
	if wholeErr == nil {
		return p.File
	}
	for _, e := range splitEntries(text) {
		if err := p.read(e.text(len(e.lines))); err != nil {
			p.failEntry(e, err)
		}
	}
	if len(p.Mistakes) == 0 {
		// Each entry is sound by itself, so the fault is in how they are put together.
		p.fail(entry{lines: slices.Collect(strings.Lines(text))}.syntaxMistake(wholeErr))
	}
	return p.File
}

// A parser fills in a File from YAML's own tree, which gives each mistake its line.
type parser struct {
	File
	// keyLines holds the line of each key that has been read.
	keyLines map[string]int
}

func (p *parser) fail(m Mistake) {
	m.Path = p.Path
	p.Mistakes = append(p.Mistakes, m)
}

// failEntry records an entry that is not YAML. If the fault is another key's, such as an indented one, the entry's own is still read.
func (p *parser) failEntry(e entry, err error) {
	mistake := e.syntaxMistake(err)
	if mistake.Key != nearestKey(firstWord(e.lines[0])) {
		// The lines above the mistake are known to be YAML.
		_ = p.read(e.text(mistake.Line - e.linesAbove - 1))
	}
	p.fail(mistake)
}

// read reads all the keys of a text. It reads none, and returns an error, if the text is not YAML.
func (p *parser) read(text string) error {
	documents, err := decode(text)
	for _, document := range documents {
		p.readDocument(document)
	}
	return err
}

func (p *parser) readDocument(top *yaml.Node) {
	if isNull(top) {
		return
	}
	if top.Kind != yaml.MappingNode {
		const wanted = "want lines of `key: value`, with a space after the colon and no dash before the key"
		key := nearestKey(firstWord(firstScalar(top)))
		p.fail(Mistake{Line: top.Line, Key: key, SpoilsOthers: len(top.Content) > 0, Message: fmt.Sprintf("%s; the nearest key is `%s`", wanted, key)})
		return
	}
	for pair := range slices.Chunk(top.Content, 2) {
		key := pair[0]
		value := followAlias(pair[1])
		if err := p.readEntry(key, value); err != nil {
			isNested := value.Kind == yaml.MappingNode && key.Value != "conditions"
			line := cmp.Or(lineOfWrongItem(key.Value, value), key.Line)
			p.fail(Mistake{Line: line, Key: nearestKey(key.Value), SpoilsOthers: isNested, Message: err.Error()})
		}
	}
}

func (p *parser) readEntry(key, value *yaml.Node) error {
	name := key.Value
	setting, isKnown := Find(name)
	if !isKnown {
		return unknownKey(name)
	}
	if first, isRepeated := p.keyLines[name]; isRepeated {
		return fmt.Errorf("`%s` is already set on line %d; remove one of the two", name, first)
	}
	p.keyLines[name] = key.Line

	// A key without a value is left out, as an empty input is.
	if isNull(value) {
		return nil
	}
	text, err := textOf(setting, value)
	if err != nil {
		return fmt.Errorf("`%s` %w", name, err)
	}
	if text == "" && !setting.isList {
		return nil
	}
	if err := p.Values.Set(setting, text); err != nil {
		return fmt.Errorf("`%s` is %.80q: %w", name, text, err)
	}
	return nil
}

// lineOfWrongItem returns the line of a list's first item that its setting refuses, or 0 if there is none.
func lineOfWrongItem(name string, value *yaml.Node) int {
	setting, isKnown := Find(name)
	if !isKnown || value.Kind != yaml.SequenceNode {
		return 0
	}
	for _, item := range value.Content {
		text, err := textOf(setting, item)
		if err != nil || setting.Check(text) != nil {
			return item.Line
		}
	}
	return 0
}

func unknownKey(name string) error {
	const remedy = "give it as an input of the workflow's step"
	switch name {
	case "github-token", "history-token":
		return fmt.Errorf("`%s` is a secret, which a file must not hold; %s", name, remedy)
	case "matrix", "test-outcome":
		return fmt.Errorf("`%s` differs from job to job, so the file cannot set it; %s", name, remedy)
	case "claims":
		return errors.New("`claims` belong to one pull request, so the file cannot set them; " +
			"write `Fixes-flake: TEST` in its description")
	case "with":
		return errors.New("there is no key `with`; write each setting at the start of a line of its own")
	default:
		return fmt.Errorf("there is no key `%.80s`; the nearest key is `%s`", name, nearestKey(name))
	}
}

// nearestKey returns the name of the setting that a mistyped key most likely means.
func nearestKey(typed string) string {
	typed = strings.ToLower(fmt.Sprintf("%.80s", typed))
	distance := func(s Setting) int {
		edits := levenshtein.ComputeDistance(typed, s.Name)
		// A part of a name, such as "branch", is nearer to that name than to any other.
		if strings.Contains(s.Name, typed) || strings.Contains(typed, s.Name) {
			return edits
		}
		return 4 * edits
	}
	return slices.MinFunc(All(), func(a, b Setting) int { return distance(a) - distance(b) }).Name
}

// textOf returns a value as the text that an input would have. Its error continues a sentence that starts with the key.
func textOf(setting Setting, value *yaml.Node) (string, error) {
	items := []*yaml.Node{value}
	if value.Kind == yaml.SequenceNode {
		items = value.Content
	}
	if len(items) > 1 && !setting.isList {
		return "", errors.New("takes one value, and not a list")
	}

	var lines []string
	for _, item := range items {
		read := scalarText
		if followAlias(item).Kind == yaml.MappingNode && setting.Name == "conditions" {
			read = conditionsText
		}
		text, err := read(followAlias(item))
		if err != nil {
			return "", err
		}
		lines = append(lines, text)
	}
	return strings.Join(lines, "\n"), nil
}

// scalarText returns a single value as it is written, so that 1.20 does not become 1.2.
func scalarText(n *yaml.Node) (string, error) {
	switch {
	case n.Kind != yaml.ScalarNode:
		return "", errors.New("has a list or a mapping where text belongs; put quotes around text that starts with [ or {, or holds `: `")
	case !strings.HasPrefix(n.Tag, "!!"):
		return "", fmt.Errorf("has %.80q, which YAML takes for a tag; text that starts with ! needs quotes", n.Tag)
	case strings.Contains(n.Value, "${{"):
		return "", errors.New("holds a ${{ }} expression, which only a workflow works out; give it as an input of the workflow's step")
	default:
		return strings.TrimSpace(n.Value), nil
	}
}

// conditionsText turns a mapping such as {os: linux} into lines such as os=linux.
func conditionsText(mapping *yaml.Node) (string, error) {
	var lines []string
	for pair := range slices.Chunk(mapping.Content, 2) {
		value, err := scalarText(followAlias(pair[1]))
		if err != nil {
			return "", err
		}
		lines = append(lines, pair[0].Value+"="+value)
	}
	return strings.Join(lines, "\n"), nil
}

func isNull(n *yaml.Node) bool { return n.Tag == "!!null" }

func followAlias(n *yaml.Node) *yaml.Node {
	if n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

func firstScalar(n *yaml.Node) string {
	for len(n.Content) > 0 {
		n = n.Content[0]
	}
	return n.Value
}
