package checkout

import (
	"context"
	"slices"
	"strings"
)

// BranchRef returns the full ref of origin's branch if there is one, and else of the local branch.
func (c *Checkout) BranchRef(ctx context.Context, branch string) string {
	if remote := "refs/remotes/origin/" + branch; c.HasRef(ctx, remote) {
		return remote
	}
	return "refs/heads/" + branch
}

// Arrival returns the commit with which another reached the default branch: itself, or the merge that
// brought it in. It returns "" if the branch lacks it.
func (c *Checkout) Arrival(ctx context.Context, commit, defaultBranch string) string {
	tip := c.BranchRef(ctx, defaultBranch)
	if c.ask(ctx, "merge-base", "--end-of-options", commit, tip) != commit {
		return ""
	}

	descendants := strings.Fields(c.ask(ctx, "rev-list", "--ancestry-path", commit+".."+tip, "--"))
	for _, id := range strings.Fields(c.ask(ctx, "rev-list", "--first-parent", "--reverse", commit+".."+tip, "--")) {
		if !slices.Contains(descendants, id) {
			continue
		}
		if first, _ := c.Commit(ctx, id); first.Parent != commit {
			return id
		}
		break
	}
	return commit
}

// A ChangedFile is a text file that a commit changed. OldPath is set if it was renamed.
type ChangedFile struct{ Path, OldPath, Before, After string }

// ChangedFiles returns the text files in which a commit differs from its first parent.
func (c *Checkout) ChangedFiles(ctx context.Context, commit Commit) ([]ChangedFile, error) {
	list, err := c.git.Output(ctx, "diff-tree", "-r", "-z", "--name-status", "--find-renames", "--ignore-submodules", commit.Parent, commit.ID)
	if err != nil {
		return nil, err
	}

	var files []ChangedFile
	// Each status is followed by a path, or for a rename by two.
	for fields := strings.Split(list, "\x00"); len(fields) >= 2; fields = fields[2:] {
		status, before := fields[0], fields[1]
		file := ChangedFile{Path: before}
		if strings.HasPrefix(status, "R") {
			fields = fields[1:]
			file = ChangedFile{Path: fields[1], OldPath: before}
		}
		if status != "A" {
			file.Before, err = c.text(ctx, commit.Parent, before)
		}
		if status != "D" && err == nil {
			file.After, err = c.text(ctx, commit.ID, file.Path)
		}
		if err != nil {
			return nil, err
		}
		if file.Before != file.After {
			files = append(files, file)
		}
	}
	return files, nil
}

// text returns a file as a commit has it, or "" if it is binary.
func (c *Checkout) text(ctx context.Context, commit, path string) (string, error) {
	var content strings.Builder
	if err := c.git.Stream(ctx, nil, &content, "cat-file", "blob", commit+":"+path); err != nil {
		return "", err
	}
	if strings.Contains(content.String(), "\x00") {
		return "", nil
	}
	return content.String(), nil
}
