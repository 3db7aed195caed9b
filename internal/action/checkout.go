package action

import (
	"context"
	"path"
	"strings"

	"github.com/flakeodds/flakeodds/internal/ingest/reports"
	"github.com/flakeodds/flakeodds/internal/record"
	"github.com/flakeodds/flakeodds/internal/sys/checkout"
)

// withCheckout corrects a run's facts by what the job has checked out, where the event leaves that to the workflow.
func (s *step) withCheckout(ctx context.Context, facts record.RunFacts, batches []reports.Batch) record.RunFacts {
	switch s.eventName() {
	case "push", "release", "merge_group":
		// These run for one commit. If HEAD has moved, a later step has made a commit or published something.
		return facts
	}
	head := s.checkedOut(ctx, batches)
	if head.ID == "" {
		return facts
	}

	if head.ID == facts.Commit.ID || facts.Event == "pull_request" && isCodeOf(head, facts.Commit.ID) {
		facts.Checkout = record.SameCheckout
		return facts
	}

	s.log.info("the job has checked out " + head.ID + " and not " + facts.Commit.ID + ", so its results are filed under the former")
	facts.Checkout = record.OtherCheckout
	facts.Commit = head
	if facts.Event == "pull_request" {
		// The pull request's code did not run.
		facts.Event = s.eventName()
	}
	return facts
}

// checkedOut returns the HEAD of the checkout that holds the reports, or else of the
// workspace. The commit is empty if neither is a checkout of this project.
func (s *step) checkedOut(ctx context.Context, batches []reports.Batch) record.Commit {
	for _, dir := range s.checkoutDirs(batches) {
		workspace := checkout.OpenWorkspace(ctx, dir, s.Env)
		if id := workspace.Head(ctx); id != "" && !s.isOtherProject(workspace.Origin(ctx)) {
			committed, parents := workspace.Commit(ctx, id)
			return record.Commit{ID: id, Time: committed, Parents: parents}
		}
	}
	return record.Commit{}
}

// checkoutDirs returns the folders that may be in the job's checkout: that of the reports, and then the workspace.
func (s *step) checkoutDirs(batches []reports.Batch) []string {
	if len(batches) > 0 && batches[0].Dir != "" {
		return []string{s.inWorkspace(batches[0].Dir), s.workspace}
	}
	return []string{s.workspace}
}

// isOtherProject reports whether an address is that of another repository on the
// server, such as one that holds the tests. A fork has the same name under another owner.
func (s *step) isOtherProject(address string) bool {
	server := strings.TrimSuffix(s.site.URL, s.Getenv("GITHUB_REPOSITORY"))
	name := strings.TrimSuffix(path.Base(address), ".git")
	return strings.HasPrefix(address, server) && !strings.EqualFold(name, path.Base(s.site.URL))
}
