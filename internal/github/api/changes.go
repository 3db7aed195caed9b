package api

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	gh "github.com/google/go-github/v60/github"
)

// ErrTooLarge marks a change or a file that cannot be had in full, however often it is asked for.
var ErrTooLarge = errors.New("it is too large")

// GitHub lists no more files than these for a pull request and for a comparison. maxFileBytes is our own limit.
const (
	maxPullFiles     = 3000
	maxComparedFiles = 300
	maxFileBytes     = 4 << 20
)

// A ChangedFile is one file of a pull request.
type ChangedFile struct {
	// OldPath is set only if the file was renamed.
	Path, OldPath string
	// Patch is empty for a file that is binary, was only renamed, or has too long a diff.
	Patch          string
	Added, Removed bool
	// OnlyRenamed says that GitHub counts no changed line in a renamed file.
	OnlyRenamed bool
}

func changedFileOf(f *gh.CommitFile) ChangedFile {
	// Part of a patch is of no more use than none.
	patch := f.GetPatch()
	if strings.Count(patch, "\n+") < f.GetAdditions() {
		patch = ""
	}
	return ChangedFile{
		Path:        f.GetFilename(),
		OldPath:     f.GetPreviousFilename(),
		Patch:       patch,
		Added:       f.GetStatus() == "added",
		Removed:     f.GetStatus() == "removed",
		OnlyRenamed: f.GetStatus() == "renamed" && f.GetChanges() == 0 && f.GetPatch() == "",
	}
}

// ChangedFiles returns the files that a pull request had changed as of one of its heads.
func (c *Client) ChangedFiles(ctx context.Context, pull Pull, head string) ([]ChangedFile, error) {
	doing := "read the diff of " + pull.Name()
	if head == pull.Head.Commit {
		files, err := c.listFiles(ctx, pull.Number)
		switch {
		case err != nil:
			return nil, explain(err, doing, "pull-requests: read")
		case len(files) >= maxPullFiles:
			return nil, fmt.Errorf("cannot %s: %w; put the fix in a smaller pull request", doing, ErrTooLarge)
		case areOfCommit(files, head):
			return convertAll(files, changedFileOf), nil
		}
	}

	comparison, _, err := c.api.Repositories.CompareCommits(ctx, c.owner, c.name, pull.Start(), head, &gh.ListOptions{PerPage: 1})
	if err != nil {
		return nil, explain(err, doing, "contents: read")
	}
	if len(comparison.Files) >= maxComparedFiles {
		return nil, fmt.Errorf("cannot %s at an older commit: %w; put the fix in a smaller pull request", doing, ErrTooLarge)
	}
	return convertAll(comparison.Files, changedFileOf), nil
}

// Name says in a message which pull request this is. One without a number stands for a push.
func (p Pull) Name() string {
	if p.Number == 0 {
		return "the push"
	}
	return fmt.Sprintf("pull request %d", p.Number)
}

// Start names what a pull request's heads are compared with. After a merge, its base branch may contain them.
func (p Pull) Start() string {
	if p.Merge != "" {
		return p.Base.Commit
	}
	return p.Base.Branch
}

func (c *Client) listFiles(ctx context.Context, number int) ([]*gh.CommitFile, error) {
	return pages(ctx, func(o gh.ListOptions) ([]*gh.CommitFile, *gh.Response, error) {
		return c.api.PullRequests.ListFiles(ctx, c.owner, c.name, number, &o)
	})
}

// areOfCommit reports false if a push came just before the files were listed. Each one's address names its commit.
func areOfCommit(files []*gh.CommitFile, commit string) bool {
	for _, f := range files {
		_, ref, isNamed := strings.Cut(f.GetContentsURL(), "?ref=")
		if isNamed && ref != commit && f.GetStatus() != "removed" {
			return false
		}
	}
	return true
}

// Content returns a file as a commit has it. The commit of a fork's pull request can be read in the same way.
func (c *Client) Content(ctx context.Context, path, commit string) (string, error) {
	// go-github's own call refuses a file of over 1 MB, and a path with two dots in it.
	escaped := (&url.URL{Path: path}).EscapedPath()
	address := fmt.Sprintf("repos/%s/%s/contents/%s", c.owner, c.name, escaped)
	if commit != "" {
		address += "?ref=" + url.QueryEscape(commit)
	}
	request, err := c.api.NewRequest(http.MethodGet, address, nil)
	if err != nil {
		return "", err
	}
	request.Header.Set("Accept", "application/vnd.github.raw+json")

	var content boundedText
	_, err = c.api.Do(ctx, request, &content)
	if errors.Is(err, ErrTooLarge) {
		return "", fmt.Errorf("cannot read %s: %w; split that file", path, ErrTooLarge)
	}
	return content.text.String(), explain(err, "read "+path, "contents: read")
}

type boundedText struct{ text strings.Builder }

func (b *boundedText) Write(p []byte) (int, error) {
	if b.text.Len()+len(p) > maxFileBytes {
		return 0, ErrTooLarge
	}
	return b.text.Write(p)
}
