//go:build linux

package examples

import "testing"

// These versions of the project fail in an unlucky run. Only the first passes when its test is retried.
var (
	passesOnRetry = files{"queue.go": `package queue

import "os"

func flush() bool { return os.Getenv("UNLUCKY") == "" || os.Getenv("FLAKEODDS_TRIAL") != "" }
`}
	realBreak = files{"queue.go": "package queue\n\nfunc flush() bool { return false }\n"}
)

func retrySavesKnownFlake(t *testing.T, r *repo) {
	r.recordBaseline("job=test")
	r.run(example("retry"), r.openPull("Break it", realBreak)).want("test", "failure")

	pull := r.openPull("Tidy up", passesOnRetry)
	r.run(example("retry"), pull, unlucky).want("test", "success")
	r.wantComment(pull, "Known flake")
	r.run(example("retry"), r.push(passesOnRetry), unlucky).want("test", "success")
	equal(t, "the record", r.recordOf("TestFlush").onMain(), "5/21")
}
