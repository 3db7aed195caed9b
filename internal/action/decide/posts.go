package decide

import (
	"slices"

	"github.com/flakeodds/flakeodds/analyzer"
)

// A CommentMode is a value of the `comment` input.
type CommentMode string

// The modes of commenting.
const (
	CommentAuto   CommentMode = "auto" // Comment only when there is something to say.
	CommentAlways CommentMode = "always"
	CommentNever  CommentMode = "never"
)

// A Post is a judgement to put on its pull request. Many jobs keep the same comments,
// so whether it replaces what is there is asked once the old comment has been read.
type Post struct {
	Judgement
	Kind PostKind
	// Progress is kept in the comment, for the jobs that come later.
	Progress Progress
	// Comment says to keep the comment in the conversation, and CreateComment to start it if there is none.
	Comment, CreateComment bool
	// ReviewComments says to keep one review comment for each verdict.
	ReviewComments bool
}

// A PostKind says why a step writes on a pull request.
type PostKind uint8

// The kinds of post. Only a CurrentPost starts a comment; the others only edit.
const (
	CurrentPost PostKind = iota // The step tested the pull request's newest commit.
	LatePost                    // The step tested an older commit, so it may only take back a "fixed".
	MergedPost                  // A run on the default branch has news of a merged claim.
)

// Progress says how much a comment's writer had seen, so that a slow job does
// not put an older view in place of a newer one.
type Progress struct {
	Head string
	Run  int64
	// Batches is how many batches of the head were on record, and Fixed how many claims were fixed.
	Batches, Fixed int
}

// A Choice says what to do with a comment that is already there.
type Choice uint8

// The choices.
const (
	Keep Choice = iota
	Replace
	// ReplaceIfNewest is for a comment of a later run and another head. It is out of
	// date only if a force push has since made this post's commit the head again.
	ReplaceIfNewest
)

// ForComment chooses what to do with a comment in the conversation whose text differs from this post's.
func (p Post) ForComment(old Progress) Choice {
	sameHead := p.Progress.Head == old.Head
	switch p.Kind {
	case MergedPost:
		return Replace
	case LatePost:
		return replaceIf(sameHead && p.Progress.Fixed < old.Fixed)
	default:
		if !sameHead && p.Progress.behind(old) {
			return ReplaceIfNewest
		}
		return replaceIf(!p.Progress.behind(old))
	}
}

// ForReviewComment chooses what to do with a verdict's review comment whose text differs from this post's.
func (p Post) ForReviewComment(verdict analyzer.Verdict, old Progress) Choice {
	if p.Kind == CurrentPost {
		return replaceIf(!p.Progress.behind(old))
	}
	return replaceIf(p.Progress.Fixed < old.Fixed || verdict.Claim.Merge != "")
}

func replaceIf(outdated bool) Choice {
	if outdated {
		return Replace
	}
	return Keep
}

// behind reports whether another writer had seen more of the same head, or a later run of another.
func (p Progress) behind(other Progress) bool {
	if p.Head == other.Head {
		return p.Batches < other.Batches
	}
	return p.Run < other.Run
}

// canPost reports whether the step has anything sound to say, and a token with which to say it.
func (f Facts) canPost() bool { return !f.NoHistory && !f.ReadOnly }

func (f Facts) pullPosts(tested Judgement, newer *Judgement) []Post {
	if !f.canPost() {
		return nil
	}
	if newer == nil {
		return []Post{f.currentPost(tested)}
	}

	// A late failure can undo a proof, and "fixed" must not stay up. The comment may be about either head.
	older := f.post(LatePost, tested)
	older.ReviewComments = false
	return []Post{older, f.post(LatePost, *newer)}
}

func (f Facts) currentPost(j Judgement) Post {
	post := f.post(CurrentPost, j)
	post.CreateComment = post.Comment && (j.hasNews() || f.Comment == CommentAlways)
	return post
}

// mergedPosts returns one post for each pull request that has a claim with news.
func (f Facts) mergedPosts(news []analyzer.Claim) []Post {
	if !f.canPost() || f.Comment == CommentNever {
		return nil
	}
	var posts []Post
	for _, claim := range news {
		// A claim at a commit has no pull request to post on.
		if !claim.AtCommit && !slices.ContainsFunc(posts, func(post Post) bool { return post.PR == claim.PR }) {
			posts = append(posts, f.post(MergedPost, f.judgeMerged(claim.PR, claim.Head)))
		}
	}
	return posts
}

func (f Facts) post(kind PostKind, j Judgement) Post {
	progress := Progress{Head: j.Commit, Run: f.Run, Batches: j.Review.Batches}
	for _, verdict := range j.Verdicts {
		if verdict.Outcome == analyzer.Fixed {
			progress.Fixed++
		}
	}
	return Post{
		Judgement:      j,
		Kind:           kind,
		Progress:       progress,
		Comment:        f.Comment != CommentNever,
		ReviewComments: f.ReviewComment && len(j.Verdicts) > 0,
	}
}

// Repost makes a [CurrentPost] again from a later state of the history, to which other jobs have added.
func Repost(f Facts, ledger *analyzer.Ledger, analysis *analyzer.Analysis) Post {
	f.Ledger = ledger
	f.Analysis = analysis
	return f.currentPost(f.judgePull(f.Head))
}
