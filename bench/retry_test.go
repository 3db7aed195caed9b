//go:build linux

package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// BenchmarkTest measures what `test` adds to a Go suite that passes. The tests do nothing, so that the addition shows.
func BenchmarkTest(b *testing.B) {
	const tests = 2000
	binary := build(b)
	dir := b.TempDir()
	var source strings.Builder
	source.WriteString("package queue\n\nimport \"testing\"\n")
	for i := range tests {
		fmt.Fprintf(&source, "\nfunc Test%d(*testing.T) {}\n", i)
	}
	must(b, os.WriteFile(filepath.Join(dir, "go.mod"), []byte("module example.com/queue\n\ngo 1.24\n"), 0o644))
	must(b, os.WriteFile(filepath.Join(dir, "queue_test.go"), []byte(source.String()), 0o644))

	suite := []string{"go", "test", "-count=1", "./..."}
	measure(b, dir, os.Environ(), suite...) // This fills the build cache.
	var ours, plains []cost
	for range rounds {
		wrapped := append([]string{binary, "test", "--out", b.TempDir(), "--"}, suite...)
		own, _ := measure(b, dir, os.Environ(), wrapped...)
		plain, _ := measure(b, dir, os.Environ(), suite...)
		ours = append(ours, own)
		plains = append(plains, plain)
	}

	own := typical(ours).Wall
	plain := typical(plains).Wall
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(own.Seconds()/plain.Seconds(), "times-the-suite")
	b.ReportMetric(1000*(own-plain).Seconds(), "added-ms")
}
