package action

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"

	gh "github.com/google/go-github/v60/github"

	"github.com/flakeodds/flakeodds/internal/github/api"
	"github.com/flakeodds/flakeodds/internal/github/claims"
)

// workflowRun is the event of a step that follows another run, which may be a fork's
// and unable to write. It also marks the batches that such a step collects from that run.
const workflowRun = "workflow_run"

// An event is the part of the payload that the Action uses. It is decoded here
// because go-githubactions gives the payload as a map, in which ids are floats.
type event struct {
	Repository  api.RepositoryJSON `json:"repository"`
	PullRequest *api.PullJSON      `json:"pull_request"`
	WorkflowRun *api.RunJSON       `json:"workflow_run"`
	Deployment  struct {
		SHA string `json:"sha"`
		// Ref is a branch, a tag or a commit, as the deployment's maker gave it.
		Ref string `json:"ref"`
	} `json:"deployment"`
	// Before, After, Forced and Commits describe a push.
	Before     string      `json:"before"`
	After      string      `json:"after"`
	Forced     bool        `json:"forced"`
	Commits    claims.Push `json:"commits"`
	HeadCommit struct {
		ID        string       `json:"id"`
		Timestamp gh.Timestamp `json:"timestamp"`
	} `json:"head_commit"`
}

// readEvent takes an absent path or an empty file for an event that says nothing.
func readEvent(path string) (event, error) {
	var e event
	if path == "" {
		return e, nil
	}
	text, err := os.ReadFile(path)
	if err == nil && len(text) > 0 {
		err = json.Unmarshal(text, &e)
	}
	if err != nil {
		return e, fmt.Errorf("cannot read the event at GITHUB_EVENT_PATH: %w; "+
			"the runner writes that file, so check what starts this step", err)
	}
	return e, nil
}

// run returns the run that a workflow_run event follows or that made a deployment, or nil.
func (e event) run() *api.Run {
	if e.WorkflowRun == nil {
		return nil
	}
	run := api.RunOf(*e.WorkflowRun, cmp.Or(e.Repository.ID, e.WorkflowRun.Repository.ID))
	return &run
}
