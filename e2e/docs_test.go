package e2e

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

var generatedPart = regexp.MustCompile(`(?s)<!-- ([\w./-]+) -->\n(.*?)<!-- end -->`)

// actionTable lists action.yml's inputs or outputs, in its order.
func actionTable(t *testing.T, section string) string {
	t.Helper()
	var file map[string]yaml.Node
	must(t, yaml.Unmarshal([]byte(read(t, "../action.yml")), &file))
	table := map[string]string{"inputs": "| Input | Default | |\n| --- | --- | --- |\n", "outputs": "| Output | |\n| --- | --- |\n"}[section]
	for entries := file[section].Content; len(entries) > 0; entries = entries[2:] {
		var entry struct{ Description, Default string }
		must(t, entries[1].Decode(&entry))
		table += "| `" + entries[0].Value + "` | "
		if section == "inputs" {
			table += strings.ReplaceAll("`"+entry.Default+"` | ", "`` ", "")
		}
		table += entry.Description + " |\n"
	}
	return table
}

func generate(t *testing.T, part string) string {
	t.Helper()
	switch part {
	case "inputs", "outputs":
		return actionTable(t, part)
	case "demo":
		comment, _, _ := strings.Cut(flakeodds(t, ".", nil, "demo", "--format", "markdown").wantCode(0).stdout, "\n<details>")
		return strings.ReplaceAll("> "+strings.ReplaceAll(strings.TrimSpace(comment), "\n", "\n> ")+"\n", "> \n", ">\n")
	default:
		return "```" + map[string]string{".yml": "yaml", ".golden": "go"}[filepath.Ext(part)] + "\n" + read(t, "..", part) + "```\n"
	}
}

func TestDocsShowWhatTheProgramDoes(t *testing.T) {
	t.Parallel()
	pages, err := filepath.Glob("../docs/*.md")
	must(t, err)
	for _, page := range append(pages, "../README.md") {
		text := read(t, page)
		want := generatedPart.ReplaceAllStringFunc(text, func(block string) string {
			part := generatedPart.FindStringSubmatch(block)[1]
			return fmt.Sprintf("<!-- %s -->\n%s<!-- end -->", part, generate(t, part))
		})
		if *update {
			write(t, ".", map[string]string{page: want})
		} else if text != want {
			t.Errorf("%s is out of date; run `go test ./e2e -update`", page)
		}
		for _, link := range regexp.MustCompile(`\]\(((?:\.\./)?\w[\w./-]*)[#)]`).FindAllStringSubmatch(text, -1) {
			read(t, filepath.Dir(page), link[1])
		}
	}
}
