package analyzer_test

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/flakeodds/flakeodds/analyzer"
)

var (
	flush   = &analyzer.Test{TestID: analyzer.TestID{Class: "example.com/queue", Name: "TestFlush"}, Dialect: "gotestsum"}
	linux   = analyzer.Conditions{"os": "linux"}
	windows = analyzer.Conditions{"os": "windows"}
	macos   = analyzer.Conditions{"os": "macos"}
)

// A story writes a ledger, an hour a commit. Outcomes are spelled as batches
// with spaces between, and in each a P, F or S for every trial.
type story struct {
	analyzer.Ledger
	analyzer.Options
	commits int
}

func newStory() *story {
	return &story{Options: analyzer.Options{Now: time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)}}
}

func tallyOf(trials string) analyzer.Tally {
	return analyzer.Tally{Passed: strings.Count(trials, "P"), Failed: strings.Count(trials, "F"), Skipped: strings.Count(trials, "S")}
}

func times(n int, batches string) string { return strings.Repeat(batches+" ", n) }

// spread returns m batches of one trial, of which k, evenly spaced, are as given.
func spread(k, m int, failure string) string {
	var out strings.Builder
	for i := range m {
		if (i+1)*k/m > i*k/m {
			out.WriteString(failure + " ")
		} else {
			out.WriteString("P ")
		}
	}
	return out.String()
}

func (s *story) tip() string { return "c" + strconv.Itoa(s.commits) }

func (s *story) commit() analyzer.Labels {
	s.commits++
	s.Now = s.Now.Add(time.Hour)
	return analyzer.Labels{Time: s.Now, CommitTime: s.Now, Commit: s.tip(), Branch: "main"}
}

func (s *story) add(l analyzer.Labels, c analyzer.Conditions, batches string) *story {
	l.Conditions = c
	for trials := range strings.FieldsSeq(batches) {
		s.Add(l, []analyzer.Result{{Test: flush, Tally: tallyOf(trials)}})
	}
	return s
}

// main adds a commit for each batch.
func (s *story) main(batches string) *story { return s.matrix(batches, nil) }

// matrix adds a commit for each word, in which commas part the outcomes of the systems.
func (s *story) matrix(commits string, systems ...analyzer.Conditions) *story {
	for commit := range strings.FieldsSeq(commits) {
		l := s.commit()
		for i, trials := range strings.Split(commit, ",") {
			s.add(l, systems[i], trials)
		}
	}
	return s
}

func (s *story) head(pr int, head string) analyzer.Labels {
	s.Now = s.Now.Add(time.Minute)
	return analyzer.Labels{Time: s.Now, CommitTime: s.Now, PR: pr, Commit: "merge-" + s.Now.String(), Head: head, Base: s.tip(), Branch: "fix"}
}

// push labels a run of a pull request's branch by itself.
func (s *story) push(commit string) analyzer.Labels {
	s.Now = s.Now.Add(time.Minute)
	return analyzer.Labels{Time: s.Now, CommitTime: s.Now, Commit: commit, Branch: "fix", Run: "1"}
}

// pull runs the claim's pull request on a head.
func (s *story) pull(head, batches string) *story { return s.add(s.head(1, head), nil, batches) }

func (s *story) claim() *story {
	s.Note(analyzer.EventClaim, analyzer.Claim{Test: flush.TestID, PR: 1}, s.Now)
	return s
}

// merge makes the next commit that of the claim, with the head "a".
func (s *story) merge() *story {
	c := analyzer.Claim{Test: flush.TestID, PR: 1, Head: "a", Merge: "c" + strconv.Itoa(s.commits+1), MergeTime: s.Now.Add(time.Hour)}
	s.Note(analyzer.EventMerge, c, s.Now)
	return s
}

func (s *story) days(n int) *story {
	s.Now = s.Now.AddDate(0, 0, n)
	return s
}

func (s *story) analysis() *analyzer.Analysis { return analyzer.New(&s.Ledger, s.Options) }

func (s *story) verdict() analyzer.Verdict {
	return s.analysis().Judge(analyzer.Claim{Test: flush.TestID, PR: 1})
}

func (s *story) summary() analyzer.Summary {
	tests := s.analysis().Report().Tests
	return tests[slices.IndexFunc(tests, func(t analyzer.Summary) bool { return t.Test.TestID == flush.TestID })]
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

// near checks a value that is known to so many decimals.
func near(t *testing.T, what string, got, want float64, decimals int) {
	t.Helper()
	if !(math.Abs(got-want) <= 0.5*math.Pow10(-decimals)) {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

func codes(v analyzer.Verdict) string {
	var all []string
	for _, c := range v.Caveats {
		all = append(all, c.Code)
	}
	return strings.Join(all, " ")
}
