package hubtest

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
	"strings"

	gh "github.com/google/go-github/v60/github"
)

// A Pull is a pull request.
type Pull struct {
	Number           int
	Title, Body      string
	Head, Branch     string
	Base, BaseBranch string
	// Fork is the owner of the head's repository, if that is another one.
	Fork string
	// Messages are the messages of the pull request's commits.
	Messages []string
	// Patches holds the diff of each changed file. If it is nil, the diff is that of the commits.
	Patches map[string]string
	Closed  bool
	// Merge is the commit that merged the pull request, if one has.
	Merge string
}

// JSON returns the pull request as the API and events give it.
func (p *Pull) JSON() *gh.PullRequest {
	out := &gh.PullRequest{
		Number: &p.Number, Title: &p.Title, Body: &p.Body, State: gh.String("open"), Merged: gh.Bool(p.Merge != ""),
		MergeCommitSHA: gh.String(cmp.Or(p.Merge, strings.Repeat("e", 40))),
		Head:           &gh.PullRequestBranch{SHA: &p.Head, Ref: &p.Branch, Repo: RepositoryOf(p.Fork)},
		Base:           &gh.PullRequestBranch{SHA: &p.Base, Ref: &p.BaseBranch, Repo: RepositoryOf("")},
	}
	if p.Closed || p.Merge != "" {
		out.State = gh.String("closed")
	}
	return out
}

// RepositoryOf returns an owner's fork, or for "" the repository itself.
func RepositoryOf(fork string) *gh.Repository {
	owner, name, _ := strings.Cut(Repository, "/")
	id := int64(RepositoryID)
	if fork != "" {
		owner = fork
		id += int64(len(fork))
	}
	return &gh.Repository{
		ID: &id, FullName: gh.String(owner + "/" + name), Owner: &gh.User{Login: &owner},
		CustomProperties: map[string]string{"teams": multiSelect},
	}
}

func (h *Hub) pullRoutes(mux *http.ServeMux) {
	h.rest(mux, "GET", "/pulls", h.listPulls)
	h.rest(mux, "GET", "/pulls/{pr}", h.withPull(func(w http.ResponseWriter, r *http.Request, p *Pull) {
		pull := p.JSON()
		// Later versions of the API leave this field out.
		if r.Header.Get("X-GitHub-Api-Version") >= "2026-03-10" {
			pull.MergeCommitSHA = nil
		}
		answer(w, http.StatusOK, pull)
	}))
	h.rest(mux, "GET", "/commits/{sha}/pulls", h.listPullsOfCommit)
	h.rest(mux, "GET", "/pulls/{pr}/commits", h.withPull(h.listPullCommits))
	h.rest(mux, "GET", "/pulls/{pr}/files", h.withPull(h.listPullFiles))
}

// listPulls lists the pull requests of a state, and of the head that the request may give as "owner:branch".
// The hub keeps no times of changes, so every order is that of their numbers.
func (h *Hub) listPulls(w http.ResponseWriter, r *http.Request) {
	var found []*gh.PullRequest
	for _, number := range slices.Sorted(maps.Keys(h.Pulls)) {
		pull := h.Pulls[number].JSON()
		head := pull.Head.Repo.Owner.GetLogin() + ":" + pull.Head.GetRef()
		if pull.GetState() != cmp.Or(r.FormValue("state"), "open") || head != cmp.Or(r.FormValue("head"), head) {
			continue
		}
		// In a list, only merged_at tells of a merge.
		if pull.GetMerged() {
			pull.Merged = nil
			pull.MergedAt = &gh.Timestamp{Time: h.Clock()}
		}
		found = append(found, pull)
	}
	if r.FormValue("direction") == "desc" {
		slices.Reverse(found)
	}
	answer(w, http.StatusOK, page(h, w, r, found))
}

// listPullsOfCommit finds no fork's pull request, as on GitHub.
func (h *Hub) listPullsOfCommit(w http.ResponseWriter, r *http.Request) {
	var found []*gh.PullRequest
	for _, number := range slices.Sorted(maps.Keys(h.Pulls)) {
		pull := h.Pulls[number]
		if pull.Fork == "" && slices.Contains([]string{pull.Head, pull.Merge}, r.PathValue("sha")) {
			found = append(found, pull.JSON())
		}
	}
	answer(w, http.StatusOK, page(h, w, r, found))
}

func (h *Hub) listPullCommits(w http.ResponseWriter, r *http.Request, p *Pull) {
	var commits []*gh.RepositoryCommit
	for _, message := range p.Messages {
		commits = append(commits, &gh.RepositoryCommit{Commit: &gh.Commit{Message: &message}})
	}
	answer(w, http.StatusOK, page(h, w, r, commits))
}

func (h *Hub) listPullFiles(w http.ResponseWriter, r *http.Request, p *Pull) {
	var files []*gh.CommitFile
	if p.Patches == nil {
		files = h.changedFiles(r, p.Base, p.Head)
	}
	for _, name := range slices.Sorted(maps.Keys(p.Patches)) {
		files = append(files, &gh.CommitFile{Filename: &name, Patch: gh.String(p.Patches[name]), Status: gh.String("modified")})
	}
	answer(w, http.StatusOK, page(h, w, r, files))
}

// withPull gives a handler the pull request that the request names, or answers 404.
func (h *Hub) withPull(handle func(http.ResponseWriter, *http.Request, *Pull)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if p := h.Pulls[pathNumber(r, "pr")]; p != nil {
			handle(w, r, p)
		} else {
			Refuse(w, http.StatusNotFound, "Not Found")
		}
	}
}
