package history

import (
	"math/rand/v2"
	"strconv"
	"testing"
	"time"

	"github.com/flakeodds/flakeodds/analyzer"
)

var timedID = analyzer.TestID{Name: "a"}

// timedRun makes the entry of the default branch's nth commit, on which one test passes or fails in so many milliseconds.
func timedRun(n int, system string, fails bool, millis int) Entry {
	e := entry(strconv.Itoa(n)+system, "a=P")
	e.Labels.Time = january.Add(time.Duration(n) * time.Minute)
	e.Labels.Commit = strconv.Itoa(n)
	e.Labels.Branch = "main"
	e.Labels.OnDefault = true
	e.Labels.Conditions = analyzer.Conditions{"os": system}
	result := &e.Sources[0].Results[0]
	if fails {
		result.Tally = analyzer.Tally{Failed: 1}
		result.Failures = []analyzer.Failure{{Millis: millis, Signature: "s"}}
	} else {
		result.Millis = int32(millis)
	}
	return e
}

// stored writes each list of entries in a write of its own, and reads the history back.
func stored(t *testing.T, writes ...[]Entry) *analyzer.Ledger {
	t.Helper()
	r := newRepo(t)
	for _, entries := range writes {
		write(t, r.open(), entries...)
	}
	ledger, _, err := r.open().Load(t.Context(), nil)
	must(t, err)
	return ledger
}

// timedCommits lists the commits for which a system's job stored a duration.
func timedCommits(ledger *analyzer.Ledger, system string) []string {
	var commits []string
	for _, b := range ledger.Batches {
		if b.Conditions["os"] == system && len(b.Timings) > 0 {
			commits = append(commits, b.Commit)
		}
	}
	return commits
}

func analysisOf(ledger *analyzer.Ledger) *analyzer.Analysis {
	return analyzer.New(ledger, analyzer.Options{Now: january.AddDate(0, 0, 7), DefaultBranch: "main"})
}

func TestABusyGroupIsSampledAndARareOneKeptWhole(t *testing.T) {
	t.Parallel()
	var entries []Entry
	for n := range 500 {
		entries = append(entries, timedRun(n, "linux", n == 0, 100))
		if n%10 == 5 {
			entries = append(entries, timedRun(n, "windows", false, 300))
		}
	}
	ledger := stored(t, entries)

	same(t, "durations of the rare group", len(timedCommits(ledger, "windows")), 50)
	busy := timedCommits(ledger, "linux")
	if len(busy) < 94 || len(busy) > 103 {
		t.Errorf("%d of 499 durations are stored, want the first 50 to 59 and a tenth of the rest", len(busy))
	}
	inParts := stored(t, entries[:30], entries[30:203], entries[203:204], entries[204:])
	same(t, "the sample of several writes", timedCommits(inParts, "linux"), busy)
}

func TestOtherCodeTakesNoPlaceInTheDefaultBranchsSample(t *testing.T) {
	t.Parallel()
	for name, change := range map[string]func(*analyzer.Labels){
		"a pull request": func(l *analyzer.Labels) { l.PR = 1 },
		"a fork":         func(l *analyzer.Labels) { l.Fork = true },
		"another branch": func(l *analyzer.Labels) { l.OnDefault = false },
		"a proof":        func(l *analyzer.Labels) { l.Pair = "p" },
	} {
		other := timedRun(1, "linux", false, 100).Labels
		own := other
		change(&other)
		same(t, name+" shares the sample", shareSample(&own, &other), false)
	}
}

func TestSampledDurationsStillShowATimeout(t *testing.T) {
	t.Parallel()
	var entries []Entry
	for n := range 1000 {
		if n%50 == 7 {
			entries = append(entries, timedRun(n, "linux", true, 5000+n%13))
		} else {
			entries = append(entries, timedRun(n, "linux", false, 200))
		}
	}
	got := analysisOf(stored(t, entries)).Explain(timedID).Durations
	same(t, "passing", got.Passing, 200*time.Millisecond)
	same(t, "the clue", got.Differ && got.Timeout, true)
}

func TestTheSampleFollowsATestThatGetsSlower(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 2))
	var entries []Entry
	for n := range 300 {
		millis := 1000 + random.IntN(100)
		if n >= 60 {
			millis += 2000
		}
		entries = append(entries, timedRun(n, "linux", n%10 == 3, millis))
	}
	analysis := analysisOf(stored(t, entries))

	durations := analysis.Explain(timedID).Durations
	same(t, "seconds of a pass", durations.Passing.Truncate(time.Second), 3*time.Second)
	same(t, "failures seem to take longer than passes", durations.Differ, false)
}

func TestAClaimsEstimateUsesTheNewestSampledDurations(t *testing.T) {
	t.Parallel()
	var entries []Entry
	for n := range 400 {
		millis := 1000
		if n >= 355 {
			millis = 3000
		}
		entries = append(entries, timedRun(n, "linux", n%60 == 30, millis))
	}
	// The pull request's own pass has no duration, so the estimate rests on the baseline.
	claimed := timedRun(400, "linux", false, 0)
	claimed.Labels.PR = 1
	claimed.Labels.Branch = "fix"
	claimed.Labels.OnDefault = false
	entries = append(entries, claimed)

	verdict := analysisOf(stored(t, entries)).Judge(analyzer.Claim{Test: timedID, PR: 1})
	if verdict.PassesMissing == 0 {
		t.Fatalf("the claim needs no passes: %+v", verdict)
	}
	same(t, "time missing", verdict.TimeMissing, time.Duration(verdict.PassesMissing)*3*time.Second)
}
