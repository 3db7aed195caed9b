package view

import (
	"cmp"
	"fmt"
	"net/url"
	"strings"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/output/words"
)

// A Site says where links lead. Without a URL, each link is only its label.
type Site struct {
	URL           string // URL is the repository's, such as https://github.com/owner/name.
	HistoryBranch string
	// HistoryURL is that of the repository which holds the history, if that is another.
	HistoryURL string
	// Name is what a page that is read away from GitHub calls the repository: owner/name, or else its folder's name.
	Name string
	// Home is the URL of flakeodds' own repository, where a reader may not have the program.
	Home string
}

// Link returns Markdown that leads to a path below the repository's URL.
func (s Site) Link(label, path string) string {
	if s.URL == "" {
		return label
	}
	return fmt.Sprintf("[%s](%s/%s)", label, s.URL, path)
}

// RunLink leads to the workflow run of a batch. For a batch that did not run on GitHub, it names the commit.
func (s Site) RunLink(l *analyzer.Labels) string {
	if runPath(l) == "" {
		return "commit " + words.Code(words.Commit(cmp.Or(l.Head, l.Commit)))
	}
	label := "run " + l.Run
	if l.Attempt > 1 {
		label += fmt.Sprintf(", attempt %d", l.Attempt)
	}
	return s.Link(label, runPath(l))
}

// runPath returns the path of a batch's workflow run, or "" if it did not run on GitHub.
func runPath(l *analyzer.Labels) string {
	if l.Run == "" || strings.Trim(l.Run, "0123456789") != "" {
		return ""
	}
	return fmt.Sprintf("actions/runs/%s/attempts/%d", l.Run, max(1, l.Attempt))
}

// PullLink leads to a pull request.
func (s Site) PullLink(number int) string {
	return s.Link(fmt.Sprintf("pull request %d", number), fmt.Sprintf("pull/%d", number))
}

// commitsLink leads to the commits that follow one commit, up to another.
func (s Site) commitsLink(after, last string) string {
	label := commitRange(after, last)
	areCommitIDs := strings.Trim(after+last, "0123456789abcdef") == ""
	if !areCommitIDs {
		return label
	}
	return s.Link(label, "compare/"+after+"..."+last)
}

func commitRange(after, last string) string {
	return words.Code(words.Commit(after) + ".." + words.Commit(last))
}

// FixedBy says what ended a flake: a pull request, a commit, or going quiet.
func (s Site) FixedBy(fix *analyzer.Fix) string {
	if fix.WentQuiet() {
		return "going quiet"
	}
	return s.ClaimLink(analyzer.Claim{PR: fix.PR, AtCommit: fix.AtCommit, Merge: fix.Commit})
}

// ClaimLink leads to where a claim was made: its pull request, or its commit.
func (s Site) ClaimLink(c analyzer.Claim) string {
	if !c.AtCommit {
		return s.PullLink(c.PR)
	}
	return s.Link("commit "+words.Code(words.Commit(c.Merge)), "commit/"+url.PathEscape(c.Merge))
}

// FrontPageURL returns the address of the history's README, or "" if it has none.
func (s Site) FrontPageURL() string { return s.historyAddress("tree", "") }

// PageURL returns the address of a file on the history branch, or "" if it has none.
func (s Site) PageURL(path string) string { return s.historyAddress("blob", "/"+path) }

func (s Site) historyAddress(kind, rest string) string {
	repository := cmp.Or(s.HistoryURL, s.URL)
	if repository == "" {
		return ""
	}
	return repository + "/" + kind + "/" + s.branchPath() + rest
}

// branchPath returns the history branch as part of a URL.
func (s Site) branchPath() string {
	escaped := (&url.URL{Path: s.HistoryBranch}).EscapedPath()
	// A parenthesis would end a Markdown link.
	return strings.NewReplacer("(", "%28", ")", "%29").Replace(escaped)
}
