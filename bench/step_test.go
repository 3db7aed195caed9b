//go:build linux

package bench

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/flakeodds/flakeodds/internal/testkit/hubtest"
)

// A trigger is the event that starts a workflow.
type trigger string

const (
	onPull trigger = "pull_request"
	onPush trigger = "push"
)

// A repository has a history, and a pull request that claims a fix.
type repository struct {
	suite
	hub  *hubtest.Hub
	pull *hubtest.Pull
	runs int
}

func newRepository(b *testing.B, s suite, batches int) *repository {
	b.Helper()
	hub, _ := hubWithHistory(b, s, batches)
	pull := &hubtest.Pull{Number: 1, Body: "Fixes-flake: " + name(37), Head: s.commit(), Branch: "fix", Base: s.commit(), BaseBranch: "main"}
	hub.Do(func() { hub.Pulls[1] = pull })
	return &repository{suite: s, hub: hub, pull: pull}
}

// step runs the Action on one new report, and returns what that cost.
func (r *repository) step(b *testing.B, binary string, event trigger, at time.Time) cost {
	b.Helper()
	r.runs++
	dir := b.TempDir()
	commit := r.commit()
	r.write(b, filepath.Join(dir, "junit.xml"), 0)
	must(b, os.WriteFile(filepath.Join(dir, "event"), r.payload(b, event, commit, at), 0o600))

	env := append(hubtest.Env(),
		"FLAKEODDS_NOW="+at.Format(time.RFC3339), "INPUT_REPORTS=junit.xml", "INPUT_GITHUB-TOKEN="+hubtest.Token,
		"GITHUB_SERVER_URL="+r.hub.URL, "GITHUB_API_URL="+r.hub.API, "GITHUB_REPOSITORY="+hubtest.Repository,
		"GITHUB_EVENT_NAME="+string(event), "GITHUB_EVENT_PATH=event", "GITHUB_SHA="+commit, "GITHUB_JOB=test", "GITHUB_WORKFLOW=CI",
		"GITHUB_RUN_ID="+strconv.Itoa(r.runs), "GITHUB_OUTPUT=output", "GITHUB_STEP_SUMMARY=summary",
	)
	if event == onPush {
		env = append(env, "GITHUB_REF=refs/heads/main", "GITHUB_REF_NAME=main", "GITHUB_REF_TYPE=branch")
	}
	if r.jobs > 1 {
		env = append(env, "INPUT_CONDITIONS=cell=0")
	}

	c, out := measure(b, dir, env, binary, "action")
	lacksComment := event == onPull && len(r.hub.BotComments(1, false)) != 1
	if !bytes.Contains(out, []byte("Recorded")) || lacksComment {
		b.Fatalf("the step did not do its job:\n%s", out)
	}
	return c
}

func (r *repository) payload(b *testing.B, event trigger, commit string, at time.Time) []byte {
	b.Helper()
	const repository = `"repository":{"default_branch":"main"}`
	if event == onPush {
		const push = `{%s,"ref":"refs/heads/main","after":%[2]q,"head_commit":{"id":%[2]q,"timestamp":%q}}`
		return fmt.Appendf(nil, push, repository, commit, at.Format(time.RFC3339))
	}
	pull, err := json.Marshal(r.pull.JSON())
	must(b, err)
	return fmt.Appendf(nil, `{%s,"pull_request":%s}`, repository, pull)
}
