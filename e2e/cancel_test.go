//go:build unix

package e2e

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
)

// GitHub never answers the request at which the step is cancelled, so a step that waited for it would never end.
func TestACancelledStepKeepsItsTrialsAndLeavesNothingBehind(t *testing.T) {
	t.Parallel()
	slow(t, "it records large histories")
	for name, c := range map[string]struct {
		batches  int
		service  string
		nth      int64
		isPushed bool
	}{
		"at the fetch":       {1, "git-upload-pack", 1, false},
		"at the only push":   {1, "git-receive-pack", 1, false},
		"at the first push":  {largeHistory, "git-receive-pack", 1, false},
		"at the second push": {largeHistory, "git-receive-pack", 2, true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRepo(t)
			r.grow(c.batches)
			scratch := t.TempDir()
			job := r.push().withEnv("TMPDIR", scratch).prepare(reportFile(r.report("TestFlush=FP")))

			started := make(chan struct{})
			var requests atomic.Int64
			var gitIsGone atomic.Bool
			r.intercept(func(w http.ResponseWriter, req *http.Request, next http.Handler) {
				if !strings.HasSuffix(req.URL.RawQuery, c.service) || requests.Add(1) != c.nth {
					next.ServeHTTP(w, req)
					return
				}
				<-started
				_ = job.Process.Signal(syscall.SIGTERM) // The step's exit code shows whether this worked.
				<-req.Context().Done()
				gitIsGone.Store(true)
			})
			must(t, job.Start())
			close(started)
			out := job.finish(job.Wait())
			out.wantCode(3).says("::error::the step was cancelled")
			await(t, "git to hang up", gitIsGone.Load)
			left, err := os.ReadDir(scratch)
			must(t, err)
			equal(t, "temporary folders", len(left), 0)

			equal(t, "there is a file of batches", out.outputs["batch-file"] != "", !c.isPushed)
			if !c.isPushed {
				r.cli("record", filepath.Join(out.workspace, out.outputs["batch-file"])).wantCode(0)
			}
			equal(t, "totals", r.history().Totals.tally, tally{Passed: c.batches + 1, Failed: 1})
		})
	}
}
