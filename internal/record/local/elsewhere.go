package local

// This file follows the setting history-repository, which keeps a project's history in another repository.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/flakeodds/flakeodds/history"
	"github.com/flakeodds/flakeodds/internal/config"
	"github.com/flakeodds/flakeodds/internal/sys/checkout"
	"github.com/flakeodds/flakeodds/internal/sys/gitcmd"
)

// Elsewhere is what a command has been told about a history in another repository. Each repository is an owner/name.
type Elsewhere struct {
	// Given is the repository that the user named.
	Given string
	// Proposed is the one that the checkout's settings name. That copy may be a pull request's, so it is never followed unchecked.
	Proposed string
	// BranchIsGiven says that the user named the history's branch, and not the checkout's settings.
	BranchIsGiven bool
	// Token is for that repository alone.
	Token string
	// Workflow is the repository whose workflow runs this command, if one does.
	Workflow string
}

// A project is the repository of the tested code, when another holds its history.
type project struct {
	// address is where git finds it. It is empty if that is not known.
	address string
	// defaultBranch is empty if that is not known.
	defaultBranch string
}

// A place is where a history is.
type place struct {
	repo   repository
	branch string
	// project is nil unless repo holds only the history.
	project *project
}

// findPlace is like findRepository, but goes on from the project's repository to the one that holds its history.
func findPlace(ctx context.Context, co *checkout.Checkout, r Request) (place, error) {
	given := r.Elsewhere.Given
	origin := co.RemoteURL(ctx, "origin")
	if given != "" && r.Repo == "" {
		if origin == "" {
			return placeWithoutRemote(r), nil
		}
		r.Repo = "origin"
	}
	repo, err := findRepository(ctx, co, r)
	literal := place{repo: repo, branch: r.Branch}
	if err != nil || repo.isCheckout {
		return literal, err
	}

	switch {
	case repo.isOrigin || isNamed(repo.path, nameOf(origin)) || isNamed(repo.path, r.Elsewhere.Workflow):
		return placeOfRemote(ctx, co, r, repo)
	case isNamed(repo.path, cmp.Or(given, r.Elsewhere.Proposed)):
		// The user gave the history's own address, so only its links and its default branch are left to find.
		literal.project = &project{address: origin}
		if origin != "" {
			literal.project.defaultBranch = defaultBranchOf(ctx, co, r, namedRepository(ctx, co, "origin"))
		}
		return literal, nil
	case given != "" && nameOf(repo.path) == "":
		return place{}, errors.New("--repo and --history-repository name different histories; leave one out")
	case given != "" || co.RemoteURL(ctx, r.Repo) != "":
		return placeOfRemote(ctx, co, r, repo)
	default:
		return literal, nil
	}
}

// placeWithoutRemote returns the place that the user named where there is no origin. Only a workflow can then say whose history it is.
func placeWithoutRemote(r Request) place {
	var tested project
	if r.Elsewhere.Workflow != "" {
		tested.address = r.Server + "/" + r.Elsewhere.Workflow
	}
	return place{repo: beside(r.Server, "", r.Elsewhere.Given), branch: r.Branch, project: &tested}
}

// placeOfRemote returns where a project's remote repository keeps its history.
func placeOfRemote(ctx context.Context, co *checkout.Checkout, r Request, remote repository) (place, error) {
	own := place{repo: remote, branch: r.Branch}
	name := r.Elsewhere.Given
	other := place{branch: r.Branch, project: &project{address: remote.path}}
	if name != "" {
		other.project.defaultBranch = defaultBranchOf(ctx, co, r, remote)
	} else {
		trusted, err := trustedSettings(ctx, co, r, remote)
		if err != nil {
			return place{}, err
		}
		name = trusted.Values[repositoryKey]
		other.project.defaultBranch = trusted.branch
		if !r.Elsewhere.BranchIsGiven {
			// Another branch of that repository may be another project's history.
			other.branch = cmp.Or(trusted.Values["history-branch"], history.DefaultBranch)
		}
	}

	if name == "" || isNamed(remote.path, name) {
		return own, nil
	}
	other.repo = beside(r.Server, remote.path, name)
	return other, nil
}

const repositoryKey = "history-repository"

// A defaultCopy is the settings file on a remote's default branch.
type defaultCopy struct {
	config.File
	branch string
}

// trustedSettings returns the settings of a remote's default branch. It asks the server
// only if there is a sign of another repository that what was last fetched does not bear out.
func trustedSettings(ctx context.Context, co *checkout.Checkout, r Request, remote repository) (defaultCopy, error) {
	var fetched defaultCopy
	if remote.isOrigin {
		path, text := co.FetchedFile(ctx, config.FilePaths())
		fetched = defaultCopy{File: config.Parse(path, text), branch: co.DefaultBranch(ctx)}
	}
	name := fetched.Values[repositoryKey]
	proposed := r.Elsewhere.Proposed
	if name == "" && proposed == "" && r.Elsewhere.Token == "" {
		return defaultCopy{}, nil
	}

	const remedy = "give --history-repository OWNER/NAME"
	// A job may check out a fork, whose default branch is anybody's to write.
	if workflow := r.Elsewhere.Workflow; workflow != "" && nameOf(remote.path) != "" && !isNamed(remote.path, workflow) {
		return defaultCopy{}, fmt.Errorf("%s is not this workflow's repository, so it may not say where the history is; %s", remote.name, remedy)
	}
	if name != "" && (proposed == "" || strings.EqualFold(name, proposed)) {
		return fetched, nil
	}

	found, err := gitFor(ctx, co, r, remote.path).DefaultFile(ctx, remote.path, config.FilePaths())
	if err != nil {
		return defaultCopy{}, fmt.Errorf("cannot read where the default branch of %s keeps the history: %w; %s", remote.name, err, remedy)
	}
	current := defaultCopy{File: config.Parse(found.Path, found.Text), branch: found.Branch}
	if current.Values[repositoryKey] == "" && current.MayHide(repositoryKey) {
		return defaultCopy{}, fmt.Errorf("on the default branch, %s; mend that, or %s", current.Mistakes[0], remedy)
	}
	return current, nil
}

// defaultBranchOf returns a remote's default branch, or "" if that cannot be found out.
func defaultBranchOf(ctx context.Context, co *checkout.Checkout, r Request, remote repository) string {
	if cloned := co.DefaultBranch(ctx); remote.isOrigin && cloned != "" {
		return cloned
	}
	// Without an answer, the branch is guessed from the batches on record.
	found, _ := gitFor(ctx, co, r, remote.path).DefaultFile(ctx, remote.path, nil)
	return found.Branch
}

// gitFor returns a git that reaches an address as the checkout does, with the token if that is on GitHub's server.
func gitFor(ctx context.Context, co *checkout.Checkout, r Request, address string) gitcmd.Git {
	git := gitcmd.Git{Env: co.Env(ctx)}
	if strings.HasPrefix(address, r.Server+"/") {
		return git.WithToken(address, r.Token)
	}
	return git
}

// nameOf returns the owner/name in a repository's address, or "" if that names no host.
func nameOf(address string) string {
	if parsed := parseRemote(address); parsed != nil {
		return repositoryPath(parsed)
	}
	return ""
}

func isNamed(address, name string) bool {
	return name != "" && strings.EqualFold(nameOf(address), name)
}

// beside returns the repository owner/name on a remote's host, reached in the same way, so that the user's
// ssh key or credential helper serves both. If the remote is not on GitHub, it is on the server.
func beside(server, remote, name string) repository {
	address := server + "/" + name
	if webAddress(remote, server) != "" {
		own := nameOf(remote)
		if at := strings.LastIndex(remote, own); at >= 0 {
			address = remote[:at] + name + remote[at+len(own):]
		}
	}
	return repository{path: address, name: name}
}
