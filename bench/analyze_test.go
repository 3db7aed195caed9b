//go:build linux

package bench

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

type totals struct {
	Totals struct{ Passed, Failed, Skipped int }
}

// BenchmarkAnalyze runs `analyze --format json` and the peer in turn, on the same files.
func BenchmarkAnalyze(b *testing.B) {
	python, binary := os.Getenv("FLAKEODDS_PYTHON"), build(b)
	if python == "" {
		b.Skip("needs a Python with junitparser, which .ci/bench installs")
	}
	for _, c := range []struct {
		name                string
		runs, tests, output int
	}{
		{"200_runs_of_5000_tests", 200, 5000, 0},
		{"one_report_of_100000_tests", 1, 100_000, 0},
		{"200_MB_of_output", 1, 1000, 201_000},
	} {
		b.Run(c.name, func(b *testing.B) {
			dir, s := b.TempDir(), newSuite(c.tests)
			for run := range c.runs {
				s.write(b, filepath.Join(dir, fmt.Sprint("run-", run), "junit.xml"), c.output)
			}
			var ours, peers []cost
			for range rounds {
				var got, want totals
				own, out := measure(b, ".", nil, binary, "analyze", "--format", "json", dir)
				must(b, json.Unmarshal(out, &got))
				peer, out := measure(b, ".", nil, python, "peer.py", dir)
				must(b, json.Unmarshal(out, &want))
				if got != want {
					b.Fatalf("counted %v, and the peer %v", got, want)
				}
				ours, peers = append(ours, own), append(peers, peer)
			}
			own, peer := typical(ours), typical(peers)
			report(b, own)
			b.ReportMetric(peer.Wall.Seconds(), "peer-wall-s")
			b.ReportMetric(peer.PeakMB, "peer-peak-MB")
			b.ReportMetric(peer.Wall.Seconds()/own.Wall.Seconds(), "times-faster")
		})
	}
}
