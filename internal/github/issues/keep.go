package issues

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/flakeodds/flakeodds/internal/github/api"
)

// maxFailures ends a turn early when GitHub is down. One issue that keeps failing must not hold the others up.
const maxFailures = 3

// Keep asks GitHub about the issues, and does what [Decide] says. Only the job that holds the turn may call it.
func Keep(ctx context.Context, client *api.Client, f Facts, wording Wording) Outcome {
	ctx, cancel := context.WithTimeout(ctx, maxTurn)
	defer cancel()

	k := keeper{client: client, facts: f, wording: wording, numbers: map[int]int{}, outcome: Outcome{ending: done}}
	actions, err := k.plan(ctx)
	if err != nil {
		k.fail(err)
	}
	isShortOfRoom := false
	for _, a := range actions {
		if isShortOfRoom && (a.Verb == Create || a.Verb == Reopen) {
			continue
		}
		if err := k.carryOut(ctx, a); err != nil {
			k.fail(err)
			// The plan counted on the room that closing this issue would make.
			isShortOfRoom = isShortOfRoom || a.Verb == Close
		}
		if k.outcome.ending == refused || k.failures >= maxFailures {
			break
		}
	}
	return k.outcome
}

type keeper struct {
	client  *api.Client
	facts   Facts
	wording Wording
	seen    map[int]api.Issue
	// numbers gives the number that GitHub chose for each new issue of the plan.
	numbers  map[int]int
	failures int
	outcome  Outcome
}

func (k *keeper) fail(err error) {
	k.outcome.Warnings = append(k.outcome.Warnings, err)
	k.failures++
	k.outcome.ending = failed
	// After an earlier failure a call may still take effect, so nobody may follow at once.
	if k.failures == 1 && (errors.Is(err, api.ErrForbidden) || errors.Is(err, api.ErrIssuesOff)) {
		k.outcome.ending = refused
	}
}

// plan decides until GitHub has been asked about every issue that the decision rests on. The list usually has them all.
func (k *keeper) plan(ctx context.Context) ([]Action, error) {
	listed, err := k.client.OwnIssues(ctx)
	if err != nil {
		return nil, err
	}
	k.seen = map[int]api.Issue{}
	for _, issue := range listed {
		k.seen[issue.Number] = issue
	}

	var needed []int
	for _, issue := range readRecord(k.facts.Ledger.Events).all() {
		if issue.isWatched() {
			needed = append(needed, issue.Number)
		}
	}
	isSeen := func(number int) bool { return number < 0 || k.seen[number].Number != 0 }
	for {
		for _, number := range slices.DeleteFunc(needed, isSeen) {
			if k.seen[number], err = k.client.Issue(ctx, number); err != nil {
				return nil, err
			}
		}

		actions := Decide(k.facts, k.seen)
		needed = nil
		for _, a := range actions {
			if !isSeen(a.Issue.Number) {
				needed = append(needed, a.Issue.Number)
			}
		}
		if len(needed) == 0 {
			return actions, nil
		}
	}
}

// carryOut makes an action's calls, and keeps its events if they succeed.
func (k *keeper) carryOut(ctx context.Context, a Action) error {
	planned := a.Issue.Number
	if planned < 0 {
		a.Issue.Number = k.numbers[planned]
	}
	isChanged := true
	var err error
	switch {
	case a.Verb == Create:
		a.Issue.Number, err = k.create(ctx, a)
		k.numbers[planned] = a.Issue.Number
	case a.Issue.Number == 0:
		// The issue could not be created.
		return nil
	case a.Verb == Edit:
		isChanged, err = k.edit(ctx, a)
	case a.Verb == Assign:
		isChanged, err = k.assign(ctx, a)
	case a.Verb == Note:
		isChanged = false
	default:
		err = k.announce(ctx, a)
	}
	if err != nil {
		return err
	}

	k.outcome.events = append(k.outcome.events, a.events(a.Issue.Number, k.facts.now())...)
	if isChanged {
		k.outcome.Done = append(k.outcome.Done, a)
	}
	return nil
}

func (k *keeper) body(a Action) string {
	return newMarker(k.facts.HistoryBranch, a.Issue.Tests, k.facts.now()).above(k.wording.Body(a))
}

// create makes the issue without its assignees, since one who is not allowed would fail the whole call.
func (k *keeper) create(ctx context.Context, a Action) (int, error) {
	made, err := k.client.CreateIssue(ctx, k.wording.Title(a), k.body(a))
	if err == nil && !made.Ours {
		const remedy = "set `comment-author` to that, or a job that is killed may leave a duplicate issue"
		k.outcome.Warnings = append(k.outcome.Warnings, fmt.Errorf("the token writes as %s; %s", made.Author, remedy))
	}
	return made.Number, err
}

func (k *keeper) edit(ctx context.Context, a Action) (isChanged bool, err error) {
	_, old := cutMarker(k.seen[a.Issue.Number].Body)
	if strings.TrimSpace(strings.ReplaceAll(old, "\r\n", "\n")) == strings.TrimSpace(k.wording.Body(a)) {
		return false, nil
	}
	return true, k.client.EditIssue(ctx, a.Issue.Number, api.IssueEdit{Body: k.body(a)})
}

func (k *keeper) assign(ctx context.Context, a Action) (isChanged bool, err error) {
	if len(a.Users) == 0 {
		return false, nil
	}
	err = k.client.Assign(ctx, a.Issue.Number, a.Users)
	// Asking again would not help, and the body names the owners anyway.
	if errors.Is(err, api.ErrNotAssignable) {
		k.outcome.Warnings = append(k.outcome.Warnings, err)
		return false, nil
	}
	return true, err
}

// announce comments first and changes the state afterwards. If the job dies in between, the next finds the comment, and does the rest.
func (k *keeper) announce(ctx context.Context, a Action) error {
	onGitHub := k.seen[a.Issue.Number]
	mark := fmt.Sprintf("<!-- flakeodds %s %d -->", a.State, a.Issue.Round)
	comment := mark + "\n\n" + k.wording.Comment(a)

	var edit api.IssueEdit
	body := onGitHub.Body
	if a.Verb == Close {
		edit.State = api.IssueClosed
		edit.NotPlanned = a.State == Shelved || !slices.ContainsFunc(a.Standings, func(s Standing) bool { return s.Ended != Vanished })
	}
	if a.Verb == Reopen {
		edit.State = api.IssueOpen
		body = k.body(a)
		edit.Body = body
	}

	// A workflow's token cannot comment on a locked issue, so the body carries the news.
	if !onGitHub.Locked {
		if err := k.client.CommentOnce(ctx, a.Issue.Number, mark, comment); err != nil {
			return err
		}
	} else if !strings.Contains(body, mark) {
		edit.Body = body + "\n---\n\n" + comment
	}
	if edit == (api.IssueEdit{}) {
		return nil
	}
	return k.client.EditIssue(ctx, a.Issue.Number, edit)
}
