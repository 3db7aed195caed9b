//go:build linux

package bench

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// converter renders goldmark's own benchmark document, with an extension that panics if it is asked to.
const converter = `package main

import (
	"io"
	"os"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

type faulty struct{}

func (faulty) RegisterFuncs(r renderer.NodeRendererFuncRegisterer) {
	r.Register(ast.KindLink, func(util.BufWriter, []byte, ast.Node, bool) (ast.WalkStatus, error) { panic("a link") })
}

func (faulty) Trigger() []byte { return []byte("[") }

func (faulty) Parse(ast.Node, text.Reader, parser.Context) ast.Node { panic("a link") }

func main() {
	source, _ := os.ReadFile("_benchmark/cmark/_data.md")
	markdown := goldmark.New()
	switch os.Args[1] {
	case "parser":
		markdown.Parser().AddOptions(parser.WithInlineParsers(util.Prioritized(faulty{}, 1)))
	case "renderer":
		markdown.Renderer().AddOptions(renderer.WithNodeRenderers(util.Prioritized(faulty{}, 1)))
	}
	for i := 0; i < 20; i++ {
		if len(source) == 0 || markdown.Convert(source, io.Discard) != nil {
			os.Exit(1)
		}
	}
}
`

// BenchmarkRecrash compares the CPU time of watched and plain builds of goldmark, which it fetches.
func BenchmarkRecrash(b *testing.B) {
	const pairs = 101
	binary, dir := build(b), b.TempDir()
	var module struct{ Dir string }
	_, listed := measure(b, dir, os.Environ(), "go", "mod", "download", "-json", "github.com/yuin/goldmark@v1.7.8")
	must(b, json.Unmarshal(listed, &module))
	must(b, os.CopyFS(dir, os.DirFS(module.Dir)))
	must(b, os.Mkdir(filepath.Join(dir, "convert"), 0o755))
	must(b, os.WriteFile(filepath.Join(dir, "convert/main.go"), []byte(converter), 0o644))
	measure(b, dir, os.Environ(), "go", "build", "-o", "plain", "./convert")
	for _, part := range []string{"parser", "renderer"} {
		crash := exec.CommandContext(b.Context(), "./plain", part)
		crash.Dir = dir
		stack, _ := crash.CombinedOutput()
		if !bytes.Contains(stack, []byte("panic: a link")) {
			b.Fatalf("no panic in %s", stack)
		}
		must(b, os.WriteFile(filepath.Join(dir, part+".txt"), stack, 0o644))
	}

	for _, mode := range []string{"--stack=parser.txt", "--stack=renderer.txt", "--stack=parser.txt --copy=shallow", "--all"} {
		b.Run(mode, func(b *testing.B) {
			var built struct{ Watched int }
			_, said := measure(b, dir, os.Environ(), slices.Concat([]string{binary, "recrash", "build", "--format=json"}, strings.Fields(mode), []string{"--", "-o", "watched", "./convert"})...)
			must(b, json.Unmarshal(said, &built))
			var ratios []float64
			for order := []string{"./plain", "./watched"}; len(ratios) < pairs; slices.Reverse(order) {
				costs := map[string]cost{}
				for _, program := range order {
					costs[program], _ = measure(b, dir, append(os.Environ(), "GOMAXPROCS=1"), program, "none")
				}
				ratios = append(ratios, costs["./watched"].CPU.Seconds()/costs["./plain"].CPU.Seconds())
			}
			slices.Sort(ratios)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(ratios[pairs/2], "times-the-cpu")
			b.ReportMetric(float64(built.Watched), "functions")
		})
	}
}
