package action

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/flakeodds/flakeodds/internal/github/api"
	"github.com/flakeodds/flakeodds/internal/output/view"
)

// maxRateLimitWait lets a step wait out a secondary rate limit, but not the hourly one.
const maxRateLimitWait = 90 * time.Second

// A step holds what the runner gave the Action. Only the settings file adds to that, through useSettings.
type step struct {
	Runner
	log       logger
	inputs    *inputs
	settings  settingsFile
	event     event
	workspace string
	site      view.Site
	api       *api.Client
	// followed is the run that a workflow_run step follows. It is nil for any other event.
	followed *api.Run
}

// newStep reads and checks the inputs, the variables and the event. Its error may have several lines.
func newStep(runner Runner, log logger) (*step, error) {
	in, inputsErr := readInputs(log.GetInput)
	in.token = cmp.Or(in.token, runner.Getenv("GITHUB_TOKEN"))
	for _, secret := range in.secrets() {
		log.mask(secret)
	}
	if err := errors.Join(inputsErr, checkEvent(runner.Getenv("GITHUB_EVENT_NAME"))); err != nil {
		return nil, err
	}
	for _, name := range []string{"GITHUB_REPOSITORY", "GITHUB_SHA"} {
		if runner.Getenv(name) == "" {
			return nil, fmt.Errorf("%s is not set; this command is for GitHub Actions, so at a terminal use `flakeodds record`", name)
		}
	}
	event, err := readEvent(runner.Getenv("GITHUB_EVENT_PATH"))
	if err != nil {
		return nil, err
	}

	repository := runner.Getenv("GITHUB_REPOSITORY")
	server := strings.TrimSuffix(cmp.Or(runner.Getenv("GITHUB_SERVER_URL"), "https://github.com"), "/")
	client, err := api.New(cmp.Or(runner.Getenv("GITHUB_API_URL"), api.AddressOf(server)), repository, in.token, api.Patience{
		Longest: maxRateLimitWait,
		Waiting: func(d time.Duration) {
			log.info(fmt.Sprintf("waiting %s for GitHub's rate limit", d.Round(time.Second)))
		},
	})
	if err != nil {
		return nil, err
	}

	// A deployment's payload has a workflow_run too, so only the event's name tells.
	var followed *api.Run
	if runner.Getenv("GITHUB_EVENT_NAME") == workflowRun {
		followed = event.run()
	}

	return &step{
		Runner:    runner,
		log:       log,
		inputs:    in,
		event:     event,
		workspace: runner.Getenv("GITHUB_WORKSPACE"),
		site:      view.Site{URL: server + "/" + repository, Home: homeOf(server, runner.Getenv("GITHUB_ACTION_REPOSITORY"))},
		api:       client,
		followed:  followed,
	}, nil
}

// homeOf returns the address of the repository that the Action came from. An image or a folder of the workspace names none.
func homeOf(server, actionRepository string) string {
	if actionRepository == "" {
		return "https://github.com/flakeodds/flakeodds"
	}
	return server + "/" + actionRepository
}

func (s *step) eventName() string { return cmp.Or(s.Getenv("GITHUB_EVENT_NAME"), "push") }

// checkEvent refuses an event on which the step cannot work.
func checkEvent(name string) error {
	if name == "pull_request_target" {
		return errors.New("on pull_request_target it is not known which code was tested; " +
			"use pull_request, and workflow_run to record forks")
	}
	return nil
}
