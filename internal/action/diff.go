package action

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/github/api"
	"github.com/flakeodds/flakeodds/internal/ingest/edits"
)

// These bound the files of one head that are read whole, as each takes an API call. The others are judged by their patches.
const (
	maxLikelyFiles   = 30
	maxPossibleFiles = 5
)

// A diffReader gets pull requests' diffs from the API, because a checkout may be absent, shallow or of another commit.
// It keeps each answer, since a write that loses a race asks again.
type diffReader struct {
	api      *api.Client
	files    memo[[]api.ChangedFile]
	contents memo[string]
	starts   memo[string]
}

func newDiffReader(client *api.Client) *diffReader {
	return &diffReader{api: client, files: memo[[]api.ChangedFile]{}, contents: memo[string]{}, starts: memo[string]{}}
}

// A memo keeps the answers of calls, with their errors.
type memo[T any] map[string]remembered[T]

type remembered[T any] struct {
	value T
	err   error
}

func (m memo[T]) get(key string, call func() (T, error)) (T, error) {
	answer, ok := m[key]
	if !ok {
		answer.value, answer.err = call()
		m[key] = answer
	}
	return answer.value, answer.err
}

// editsOf returns what a pull request had done to a test as of one of its heads.
func (r *diffReader) editsOf(ctx context.Context, test *analyzer.Test, pull api.Pull, head string) ([]analyzer.Edit, error) {
	changed, err := r.files.get(fmt.Sprint(pull.Number, ":", head), func() ([]api.ChangedFile, error) {
		return r.api.ChangedFiles(ctx, pull, head)
	})
	if err != nil {
		return nil, err
	}

	var files []edits.File
	left := map[edits.Relevance]int{edits.Likely: maxLikelyFiles, edits.Possible: maxPossibleFiles}
	for _, c := range changed {
		file := edits.File{Path: c.Path, OldPath: c.OldPath, Patch: c.Patch}
		relevance := edits.RelevanceOf(test, file)
		switch {
		case relevance == edits.Unrelated, c.OnlyRenamed, c.Removed && c.Patch == "":
			continue
		case c.Patch == "" && left[edits.Likely] <= 0:
			err = fmt.Errorf("cannot read the diff of %s: %w; put the fix in a smaller one", pull.Name(), api.ErrTooLarge)
		case c.Patch == "":
			left[edits.Likely]--
			file, err = r.withOwnPatch(ctx, c, pull, head)
		case left[relevance] > 0 && !c.Added && !c.Removed:
			left[relevance]--
			file.Content, err = r.content(ctx, c.Path, head)
			// Without the content, the patch still shows a marker, though less surely whose it is.
			if errors.Is(err, api.ErrNotFound) || errors.Is(err, api.ErrTooLarge) {
				err = nil
			}
		}
		if err != nil {
			return nil, err
		}
		files = append(files, file)
	}
	return edits.Find(test, files)
}

// withOwnPatch compares the two versions of a file whose diff GitHub leaves out.
func (r *diffReader) withOwnPatch(ctx context.Context, c api.ChangedFile, pull api.Pull, head string) (edits.File, error) {
	after, err := r.content(ctx, c.Path, head)
	before := ""
	if err == nil && !c.Added {
		before, err = r.contentBefore(ctx, cmp.Or(c.OldPath, c.Path), pull, head)
	}
	return edits.File{Path: c.Path, OldPath: c.OldPath, Patch: edits.Patch(before, after), Content: after}, err
}

func (r *diffReader) contentBefore(ctx context.Context, path string, pull api.Pull, head string) (string, error) {
	start, err := r.starts.get(pull.Start()+":"+head, func() (string, error) {
		commit, _, err := r.api.MergeBase(ctx, pull.Start(), head)
		return commit, err
	})
	if err != nil {
		return "", err
	}
	return r.content(ctx, path, start)
}

func (r *diffReader) content(ctx context.Context, path, commit string) (string, error) {
	return r.contents.get(commit+":"+path, func() (string, error) { return r.api.Content(ctx, path, commit) })
}
