package claims

import (
	"context"
	"errors"
	"hash/crc32"
	"slices"

	"github.com/flakeodds/flakeodds/internal/github/api"
)

// These bound a job's calls, as the whole repository has 1,000 an hour.
const (
	maxPagesListed = 10
	maxPullsAsked  = 40
	// fewPulls is how many pull requests are asked about one by one, since a list would save next to nothing.
	fewPulls = 2
)

// FindClosed returns those of the numbered pull requests that are closed or merged. After an error, it returns those found so far.
//
// It keeps no mark of when it last looked, so no pause can make it miss one. A pull request counts as open or closed only
// when GitHub has said so of it. If there are too many to ask about, turn chooses which, and should differ from run to run.
func FindClosed(ctx context.Context, client *api.Client, numbers []int, turn string) ([]api.Pull, error) {
	search := closedSearch{client: client, unknown: slices.Clone(numbers)}
	search.listOpen(ctx)
	search.listClosed(ctx)
	err := search.askEach(ctx, turn)
	return search.closed, err
}

// A closedSearch narrows down the pull requests whose state is unknown. The lists only save
// calls, so their errors are dropped: askEach meets the same one, or does without them.
type closedSearch struct {
	client  *api.Client
	unknown []int
	closed  []api.Pull
}

// learn takes in what GitHub has said of some pull requests, and reports whether any of it was wanted.
func (s *closedSearch) learn(pulls ...api.Pull) bool {
	before := len(s.unknown)
	for _, pull := range pulls {
		at := slices.Index(s.unknown, pull.Number)
		if at < 0 {
			continue
		}
		s.unknown = slices.Delete(s.unknown, at, at+1)
		if pull.Closed || pull.Merge != "" {
			s.closed = append(s.closed, pull)
		}
	}
	return len(s.unknown) < before
}

// listOpen reads the open pull requests, newest first, for as long as more than a few unknown ones may lie ahead.
func (s *closedSearch) listOpen(ctx context.Context) {
	ahead := slices.Clone(s.unknown)
	for page := 1; page <= maxPagesListed && len(ahead) > fewPulls; page++ {
		pulls, hasMore, err := s.client.NewestOpenPulls(ctx, page)
		s.learn(pulls...)
		if err != nil || !hasMore || len(pulls) == 0 {
			return
		}
		oldest := pulls[len(pulls)-1].Number
		ahead = slices.DeleteFunc(ahead, func(number int) bool { return number >= oldest })
	}
}

// listClosed reads the pull requests that were closed last, for as long as each page has one that is wanted.
func (s *closedSearch) listClosed(ctx context.Context) {
	for page := 1; page <= maxPagesListed && len(s.unknown) > fewPulls; page++ {
		pulls, hasMore, err := s.client.LatestClosedPulls(ctx, page)
		if !s.learn(pulls...) || err != nil || !hasMore {
			return
		}
	}
}

// askEach asks about the pull requests that no list had.
func (s *closedSearch) askEach(ctx context.Context, turn string) error {
	numbers := slices.Clone(s.unknown)
	if len(numbers) > maxPullsAsked {
		// Always to start with the same ones would leave the others unknown for good.
		first := crc32.ChecksumIEEE([]byte(turn)) % uint32(len(numbers))
		numbers = slices.Concat(numbers[first:], numbers[:first])[:maxPullsAsked]
	}
	for _, number := range numbers {
		pull, err := s.client.Pull(ctx, number)
		if errors.Is(err, api.ErrNotFound) {
			continue
		}
		if err != nil {
			return err
		}
		s.learn(pull)
	}
	return nil
}
