//go:build linux

package bench

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/flakeodds/flakeodds/history"
)

// firstRelease is the commit whose binary is measured beside this checkout's.
const firstRelease = "1c8662fe8e878461e098e40c06c7b7baf4a5a01a"

// buildRelease needs a clone that has the release's commit, which a shallow one does not.
func buildRelease(b *testing.B) string {
	b.Helper()
	dir := b.TempDir()
	archive := filepath.Join(dir, "source.tar")
	must(b, exec.CommandContext(b.Context(), "git", "-C", "..", "archive", "--output", archive, firstRelease).Run())
	must(b, exec.CommandContext(b.Context(), "tar", "-C", dir, "-xf", archive).Run())
	must(b, exec.CommandContext(b.Context(), "go", "build", "-C", dir, "-o", "flakeodds", "./cmd/flakeodds").Run())
	return filepath.Join(dir, "flakeodds")
}

// BenchmarkBusy measures three steps on the history of a 30-job matrix, with this checkout and with the first release.
// Each step runs once, since it takes long.
func BenchmarkBusy(b *testing.B) {
	binaries := []struct{ name, path string }{{"release", buildRelease(b)}, {"checkout", build(b)}}
	steps := []struct {
		name  string
		event trigger
	}{{"every_page", onPush}, {"default_branch", onPush}, {"pull_request", onPull}}

	for _, batches := range []int{5400, 54_000} {
		b.Run(fmt.Sprintf("%d_batches", batches), func(b *testing.B) {
			s := newSuite(10_000)
			s.jobs = 30
			r := newRepository(b, s, batches)
			// This history has no pages yet, so each binary's first step draws them all.
			start := r.hub.Git("rev-parse", history.DefaultBranch)

			ofRelease := map[string]cost{}
			for _, binary := range binaries {
				r.hub.Git("update-ref", "refs/heads/"+history.DefaultBranch, start)
				for i, step := range steps {
					b.Run(binary.name+"/"+step.name, func(b *testing.B) {
						c := r.step(b, binary.path, step.event, now.Add(time.Duration(i)*time.Minute))
						report(b, c)
						if release, ok := ofRelease[step.name]; ok {
							b.ReportMetric(c.CPU.Seconds()/release.CPU.Seconds(), "times-the-release-cpu")
						} else {
							ofRelease[step.name] = c
						}
					})
				}
			}
		})
	}
}
