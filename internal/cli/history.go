package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/history"
	"github.com/flakeodds/flakeodds/internal/ingest/reports"
	"github.com/flakeodds/flakeodds/internal/output/view"
	"github.com/flakeodds/flakeodds/internal/record"
	"github.com/flakeodds/flakeodds/internal/record/local"
)

// openHistory opens the history that the flags name. Without --repo, a command that
// is recording stays in the current repository, and any other falls back on origin.
func (a *app) openHistory(ctx context.Context, recording bool) (*local.History, error) {
	return local.Open(ctx, a.historyRequest(recording))
}

func (a *app) historyRequest(recording bool) local.Request {
	elsewhere := local.Elsewhere{
		Given:         a.given["history-repository"],
		Proposed:      a.settings.HistoryRepository,
		BranchIsGiven: a.given["history-branch"] != "",
		Token:         a.getenv("FLAKEODDS_HISTORY_TOKEN"),
		Workflow:      a.getenv("GITHUB_REPOSITORY"),
	}
	return local.Request{
		Env:           a.env,
		Repo:          a.repo,
		Branch:        a.settings.HistoryBranch,
		OrOrigin:      !recording,
		DefaultBranch: a.options.DefaultBranch,
		Server:        a.server(),
		Token:         a.token(),
		Elsewhere:     elsewhere,
	}
}

// tellWhere says which history a command writes.
func (a *app) tellWhere(h *local.History) {
	if h.InCheckout {
		a.tell("using " + h.Name + "; nothing is pushed without --repo")
	} else {
		a.tell("using " + h.Name)
	}
}

func (a *app) server() string { return cmp.Or(a.getenv("GITHUB_SERVER_URL"), "https://github.com") }

func (a *app) token() string { return cmp.Or(a.getenv("GITHUB_TOKEN"), a.getenv("GH_TOKEN")) }

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

var errNoHistory = errors.New("there is no history yet")

// noHistory is the error of a command that needs a history, and found none.
func noHistory(h *local.History) error {
	return fmt.Errorf("%w: no %s; run `flakeodds record` or the Action first, or check --repo and --history-branch", errNoHistory, h.Name)
}

// A loaded history has been read and analyzed.
type loaded struct {
	*analyzer.Analysis
	ledger *analyzer.Ledger
	site   view.Site
	notes  reports.Notes
}

// openToChange opens a history that must already exist, and says where it is. The caller must close it.
func (a *app) openToChange(ctx context.Context) (*local.History, error) {
	h, err := a.openHistory(ctx, false)
	if err != nil {
		return nil, err
	}
	if !h.Exists() {
		defer h.Close()
		return nil, noHistory(h)
	}
	a.tellWhere(h)
	return h, nil
}

// load reads the history for a command that does not write.
func (a *app) load(ctx context.Context, reach history.Reach) (loaded, error) {
	request := a.historyRequest(false)
	request.OrFetched = true
	h, err := local.Open(ctx, request)
	if err != nil {
		return loaded{}, err
	}
	defer h.Close()
	return a.loadFrom(ctx, h, reach)
}

// loadFrom reads a history that is open.
func (a *app) loadFrom(ctx context.Context, h *local.History, reach history.Reach) (loaded, error) {
	if !h.Exists() {
		return loaded{}, noHistory(h)
	}

	a.tell("reading " + h.Name)
	ledger, problems, err := h.Load(ctx, reach)
	if err != nil {
		return loaded{}, err
	}
	a.options.DefaultBranch = record.DefaultBranch(h.Branches, ledger.Batches).Name
	return loaded{Analysis: analyzer.New(ledger, a.options), ledger: ledger, site: h.Site, notes: record.HistoryNotes(problems)}, nil
}
