package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"path"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/flakeodds/flakeodds/internal/github/api"
	"github.com/flakeodds/flakeodds/internal/github/artifacts"
	"github.com/flakeodds/flakeodds/internal/github/backfill"
	"github.com/flakeodds/flakeodds/internal/record/local"
)

// maxBackfillDays keeps --days from overflowing a duration.
const maxBackfillDays = 36500

// backfillFlags are the values of the backfill command's own flags.
type backfillFlags struct {
	workflow    string
	days        int
	allBranches bool
}

func (a *app) backfill() *cobra.Command {
	chosen := backfillFlags{days: 90}
	cmd := &cobra.Command{
		Use:   "backfill",
		Short: "Record the artifacts of past workflow runs",
		Long: `Record the JUnit reports in past workflow runs' artifacts, so that there is a baseline at once.

It needs GITHUB_TOKEN or GH_TOKEN, with read access to Actions. It skips runs that are on
record, so it can be stopped and started again. It waits when the rate limit runs low.
As with record, nothing is pushed without --repo.

Give the runs the conditions that the Action will: capture the matrix's values from the
artifacts' names, or add them with --condition.`,
		Example: `  flakeodds backfill --repo origin --workflow ci.yml --artifact 'junit-{os}' --days 30`,
		Args:    needs(0, 0, "no arguments"),
		RunE:    a.run(func(ctx context.Context, _ []string) error { return a.runBackfill(ctx, chosen) }),
	}

	flags := cmd.Flags()
	flags.StringVar(&chosen.workflow, "workflow", "", "the workflow's `file`, such as ci.yml (default: all workflows)")
	flags.Var(a.settingValue("artifacts", "name"), "artifact",
		"the artifacts' `name`, as a glob in which {name} captures a condition")
	positiveFlag(flags, &chosen.days, "days", "how far back to go")
	flags.BoolVar(&chosen.allBranches, "all-branches", false, "also record other branches and open pull requests, but never forks")
	a.conditionFlag(flags, "a condition of all these runs; may be repeated")
	flags.Bool("no-failure-text", false, "store no failure messages or stacks")
	return cmd
}

func (a *app) runBackfill(ctx context.Context, chosen backfillFlags) error {
	if a.token() == "" {
		return errors.New("artifacts cannot be downloaded without a token; set GITHUB_TOKEN, for example to `gh auth token`")
	}

	h, err := a.openHistory(ctx, true)
	if err != nil {
		return err
	}
	defer h.Close()
	client, err := a.api(h)
	if err != nil {
		return err
	}
	a.tellWhere(h)

	request := backfill.Request{
		Reader:      artifacts.Reader{API: client, Names: a.settings.Artifacts, TrustNames: a.settings.TrustNames},
		Store:       h.Store,
		Job:         h.Job(a.options),
		Age:         time.Duration(min(chosen.days, maxBackfillDays)) * 24 * time.Hour,
		AllBranches: chosen.allBranches,
		Conditions:  a.settings.Conditions,
		Progress:    a.progress("runs"),
	}
	request.Job.Text.None = !a.settings.FailureText
	if chosen.workflow != "" {
		// GitHub knows a workflow by its file's name alone.
		request.Workflow = path.Base(chosen.workflow)
	}
	recorded, err := backfill.Run(ctx, request)
	if err != nil {
		return err
	}
	return a.print(result{document: recorded.Document, json: recorded.JSON, notes: recorded.Notes})
}

// api returns a client for the repository whose history this is, or else for the one that the runner names.
func (a *app) api(h *local.History) (*api.Client, error) {
	server := a.server()
	repository := a.getenv("GITHUB_REPOSITORY")
	if page, err := url.Parse(h.Site.URL); err == nil && page.Host != "" {
		server = page.Scheme + "://" + page.Host
		repository = strings.TrimPrefix(page.Path, "/")
	}
	if repository == "" {
		return nil, errors.New("it is not known which GitHub repository this is; " +
			"give its URL as --repo, or set GITHUB_REPOSITORY to owner/name")
	}

	return api.New(cmp.Or(a.getenv("GITHUB_API_URL"), api.AddressOf(server)), repository, a.token(), api.Patience{
		Longest: time.Hour + time.Minute,
		Waiting: func(d time.Duration) {
			a.tell(fmt.Sprintf("waiting %s for GitHub's rate limit; Ctrl-C keeps what is recorded", d.Round(time.Second)))
		},
	})
}
