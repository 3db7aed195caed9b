package action

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/history"
	"github.com/flakeodds/flakeodds/internal/github/api"
	"github.com/flakeodds/flakeodds/internal/github/artifacts"
	"github.com/flakeodds/flakeodds/internal/github/claims"
	"github.com/flakeodds/flakeodds/internal/record"
	"github.com/flakeodds/flakeodds/internal/sys/checkout"
)

// An identity says what a run tested, and how its trials are to be analyzed.
type identity struct {
	record.Tested
	// event is the event that started the run of the tests.
	event string
	// options are the inputs' options, with the time and the default branch filled in.
	options analyzer.Options
	// claims is what the run's pull request claims. It is nil outside a pull request.
	claims *claims.Declared
	// pull is that pull request, as it is now.
	pull api.Pull
}

// identify gathers the facts from which package record decides what was tested. The store may be nil.
func (s *step) identify(ctx context.Context, store *history.Store, read reportsRead, notes *notes) (identity, error) {
	options := s.inputs.Options
	options.Now = s.Now
	defaultBranch := s.defaultBranch(ctx, store, options)
	options.DefaultBranch = defaultBranch.Name

	facts, pull, err := s.runFacts(ctx, defaultBranch, read, notes)
	if err != nil {
		return identity{}, err
	}
	tested, err := record.Identify(facts)
	if err != nil {
		return identity{}, err
	}

	run := identity{Tested: tested, event: facts.Event, options: options}
	if pull != nil {
		// If the pull request cannot be read again, the tested commit is taken for its newest.
		pull.Head.Commit = tested.Head()
		run.pull, run.claims = s.readClaims(ctx, *pull, notes)
	}
	return run, nil
}

func (s *step) defaultBranch(ctx context.Context, store *history.Store, options analyzer.Options) record.Branch {
	facts := record.BranchFacts{Reported: s.event.Repository.DefaultBranch, HistoryBranch: s.inputs.HistoryBranch}
	if s.Getenv("GITHUB_EVENT_NAME") == "schedule" {
		facts.Scheduled = strings.TrimPrefix(s.Getenv("GITHUB_REF"), "refs/heads/")
	}
	// The HEAD of another repository says nothing of this one.
	if store != nil && facts.Reported == "" && s.site.HistoryURL == "" && ctx.Err() == nil {
		facts.OwnHead = store.Head()
	}

	// The batches on record are costly to load, and only a guess needs them.
	branch := record.DefaultBranch(facts, nil)
	if !branch.Guessed || store == nil {
		return branch
	}
	ledger, _, err := store.Load(ctx, options.Since)
	if err != nil {
		// Writing meets the same error, and tells of it.
		return branch
	}
	return record.DefaultBranch(facts, ledger.Batches)
}

// findPull returns the run's pull request, or nil if it has none.
func (s *step) findPull(ctx context.Context, facts record.RunFacts, notes *notes) (*api.Pull, error) {
	switch {
	case s.followed == nil && s.event.PullRequest != nil:
		pull := api.PullOf(*s.event.PullRequest)
		return &pull, nil
	case s.followed != nil && facts.Event == "pull_request":
		// GitHub lists no pull request for a fork's run, so it is found among the open ones.
		open, err := s.api.OpenPulls(ctx, s.followed.HeadOwner, s.followed.Head.Branch)
		if err != nil {
			return nil, err
		}
		return pullOfRun(*s.followed, open, facts.Default.Name), nil
	case record.IsDeployment(s.eventName()) && facts.Checkout != record.OtherCheckout:
		return s.deployedPull(ctx, facts, notes), nil
	default:
		return nil, nil
	}
}

// pullOfRun picks a run's pull request from the open ones, or returns nil.
func pullOfRun(run api.Run, open []api.Pull, defaultBranch string) *api.Pull {
	movedOn := func(pull api.Pull) bool { return pull.Head.Commit != run.Head.Commit }

	var candidates []api.Pull
	for _, pull := range open {
		sameBranch := pull.Head.RepositoryID == run.Head.RepositoryID && pull.Head.Branch == run.Head.Branch
		// A run from before the pull request was opened belongs to an earlier one from the same branch.
		openedLater := movedOn(pull) && run.Created.Before(pull.Created)
		if sameBranch && !openedLater {
			candidates = append(candidates, pull)
		}
	}
	// A pull request whose head has moved on is taken only if it is the branch's only one.
	if len(candidates) > 1 {
		candidates = slices.DeleteFunc(candidates, movedOn)
	}
	return api.LikeliestPull(candidates, defaultBranch)
}

// runFacts returns the run's facts, and its pull request or nil. It asks GitHub
// only what the rule needs, as all the repository's jobs share one rate limit.
func (s *step) runFacts(
	ctx context.Context, defaultBranch record.Branch, read reportsRead, notes *notes,
) (record.RunFacts, *api.Pull, error) {
	facts := s.eventFacts(ctx, defaultBranch, read)
	if len(read.collected) == 0 && s.event.PullRequest == nil {
		facts = s.withCheckout(ctx, facts, read.own)
	}
	if record.IsDeployment(s.eventName()) {
		// A deployed commit that the default branch has needs no pull request.
		facts.MergeBase = artifacts.MergeBase(ctx, s.api, defaultBranch, facts.Commit.ID)
	}

	pull, err := s.findPull(ctx, facts, notes)
	if err != nil {
		return facts, nil, err
	}
	if pull != nil {
		facts.Fork = s.isFork(pull.Head)
		facts.Pull = artifacts.PullFacts(*pull)
		facts.Pull.BaseTime = s.commit(ctx, facts.PullBase()).Time
	}
	if facts.NeedsMergeBase() && facts.MergeBase.ID == "" {
		facts.MergeBase = artifacts.MergeBase(ctx, s.api, defaultBranch, facts.Commit.ID)
	}
	return facts, pull, nil
}

// eventFacts returns what the event says was tested.
func (s *step) eventFacts(ctx context.Context, defaultBranch record.Branch, read reportsRead) record.RunFacts {
	switch {
	case record.IsDeployment(s.eventName()):
		return s.deployedFacts(ctx, defaultBranch)
	case s.followed == nil:
		return s.ownFacts(ctx, defaultBranch, s.Getenv("GITHUB_SHA"))
	}

	facts := s.followedFacts(ctx, defaultBranch)
	if len(read.collected) == 0 {
		facts.Run = s.ownRun()
		facts.Follows = true
	}
	return facts
}

// ownRun returns the labels that name the run that this step is part of.
func (s *step) ownRun() analyzer.Labels {
	// Without a number, the attempt is left out of the labels.
	attempt, _ := strconv.Atoi(s.Getenv("GITHUB_RUN_ATTEMPT"))
	return analyzer.Labels{Time: s.Now, Workflow: s.Getenv("GITHUB_WORKFLOW"), Run: s.Getenv("GITHUB_RUN_ID"), Attempt: attempt}
}

// ownFacts returns what the runner says of this run, which is for the given commit.
func (s *step) ownFacts(ctx context.Context, defaultBranch record.Branch, commit string) record.RunFacts {
	return record.RunFacts{
		Run:      s.ownRun(),
		Event:    s.eventName(),
		Ref:      s.Getenv("GITHUB_REF"),
		ShortRef: s.Getenv("GITHUB_REF_NAME"),
		Commit:   s.commit(ctx, commit),
		Default:  defaultBranch,
	}
}

// followedFacts returns what GitHub says of the other run. Nothing is taken from its artifacts.
func (s *step) followedFacts(ctx context.Context, defaultBranch record.Branch) record.RunFacts {
	facts := artifacts.RunFacts(*s.followed, defaultBranch, workflowRun)
	facts.Run.Time = s.Now
	// A pull request's run is not ordered by its commit, and a fork's other runs are refused.
	if facts.Event != "pull_request" && !facts.Fork {
		commit := s.commit(ctx, facts.Commit.ID)
		facts.Commit.Time = cmp.Or(commit.Time, facts.Commit.Time)
		facts.Commit.Parents = commit.Parents
	}
	return facts
}

// isFork reports whether a pull request's head is in another repository, or in one that is gone.
func (s *step) isFork(head api.Ref) bool {
	if head.RepositoryID != 0 && s.event.Repository.ID != 0 {
		return head.RepositoryID != s.event.Repository.ID
	}
	return !strings.EqualFold(head.Repository, s.Getenv("GITHUB_REPOSITORY"))
}

// commit looks a commit up in the API, the checkout and the event, in that order.
// If none of them has its time, the analyzer orders it by its first run.
func (s *step) commit(ctx context.Context, id string) record.Commit {
	if id == "" {
		return record.Commit{}
	}
	if commit, err := s.api.Commit(ctx, id); err == nil {
		return record.Commit{ID: id, Time: commit.Time, Parents: commit.Parents}
	}
	if committed, parents := checkout.OpenWorkspace(ctx, s.workspace, s.Env).Commit(ctx, id); !committed.IsZero() {
		return record.Commit{ID: id, Time: committed, Parents: parents}
	}
	if s.event.HeadCommit.ID == id {
		return record.Commit{ID: id, Time: s.event.HeadCommit.Timestamp.UTC()}
	}
	return record.Commit{ID: id}
}

// readClaims reads the pull request afresh, because a re-run replays the old event.
// If GitHub does not answer, the pull request is taken as it is given.
func (s *step) readClaims(ctx context.Context, pull api.Pull, notes *notes) (api.Pull, *claims.Declared) {
	var messages []string
	current, err := s.api.Pull(ctx, pull.Number)
	if err == nil {
		pull = current
		messages, err = s.api.CommitMessages(ctx, pull.Number)
	}
	if err != nil {
		notes.warnIncomplete(err)
	}

	texts := append([]string{pull.Body}, messages...)
	parsed := claims.Parse(texts...)
	return pull, &claims.Declared{
		PR:       pull.Number,
		Head:     pull.Head.Commit,
		Title:    pull.Title,
		Closed:   pull.Closed,
		Written:  parsed.Written,
		Possible: parsed.Possible,
		Doubts:   parsed.Doubts,
		Issues:   claims.ClosedIssues(s.site.URL, texts...),
		Input:    s.inputs.claims,
		Job:      s.Getenv("GITHUB_WORKFLOW") + "/" + s.Getenv("GITHUB_JOB") + "/" + s.inputs.stepConditions().String(),
		Complete: err == nil,
	}
}
