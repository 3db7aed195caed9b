package junit

import (
	"slices"
	"strconv"
	"strings"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/runner"
)

// A tallier sums the elements of a report by test.
type tallier struct {
	suites     []*runner.Suite
	trustNames bool // The user says that equal names are one test's trials.

	results  []analyzer.Result
	listings []listing                 // listings[i] belongs to results[i].
	index    map[analyzer.TestID]int32 // index gives each test's place in results.
	foldable []int                     // foldable lists the results whose names may hold a part that changes from run to run.

	lostTries int // lostTries counts the last report's cases that name no test.
}

// A listing is what the tallier remembers of the <testcase> elements of one name.
type listing struct {
	firstSuite int32
	listed     int32 // listed counts the elements, and ran counts those that were not skipped.
	ran        int32
	lastPassed bool
	repetition bool
}

// tally applies the runners' rules to a parsed report, and returns a result for each test.
func (t *tallier) tally(p *parser) ([]analyzer.Result, error) {
	size := min(len(p.elements), MaxTests)
	t.suites = p.suites
	t.lostTries = 0
	t.results = make([]analyzer.Result, 0, size)
	t.listings = slices.Grow(t.listings, size)
	if t.index == nil {
		t.index = make(map[analyzer.TestID]int32, size)
	}
	defer t.release()

	p.noteAloneRetries()
	rules := runner.RulesFor(p.report())
	for c := range p.cases {
		rules.Apply(c)
		t.add(c, p.elements[c.Index], p.furtherFailures[c.Index])
		if len(t.results) > MaxTests {
			return nil, errLimit("tests", MaxTests, "record each part of the suite on a history branch of its own")
		}
	}
	t.judgeRecurringNames()
	t.foldNames()

	if len(t.results) < size/2 {
		return slices.Clone(t.results), nil // The caller may keep many reports, so the spare room is given back.
	}
	return t.results, nil
}

// release lets go of the last report's tests. It keeps their room for the next report, unless that is huge.
func (t *tallier) release() {
	t.results = nil
	t.foldable = t.foldable[:0]
	t.listings = t.listings[:0]
	clear(t.index)
	if cap(t.listings) > maxReusedCases {
		t.listings = nil
		t.index = nil
	}
}

// indexOf returns the index of a test's result, and adds one if need be.
func (t *tallier) indexOf(test *analyzer.Test, suite int32) int32 {
	if at, ok := t.index[test.TestID]; ok {
		return at
	}
	at := int32(len(t.results))
	t.index[test.TestID] = at
	t.results = append(t.results, analyzer.Result{Test: test})
	t.listings = append(t.listings, listing{firstSuite: suite})
	if t.suites[suite].Runner.MayFold(test.Name) {
		t.foldable = append(t.foldable, int(at))
	}
	return at
}

// add counts one try. c is the element as its runner's rules have left it, and further holds its failures after the first.
func (t *tallier) add(c *runner.Case, e element, further []*reading) {
	if c.Marks.Has(runner.LostTry) {
		t.lostTries++
		return
	}

	test := e.testOf(c)
	at := t.indexOf(test, e.suite)
	if c.Marks.Has(runner.SameTry) {
		describeFurther(&t.results[at], e, append([]*reading{e.reading}, further...))
		return
	}
	if t.listings[at].listed > 0 {
		if c.Marks.Has(runner.CountsOnce) {
			return
		}
		if c.Kind == runner.KindTest && c.Suite.Runner.SameName == runner.DifferentTests {
			at = t.indexOfNamesake(at, test, e)
		}
	}

	t.listings[at].note(c)
	countTry(&t.results[at], c, e)
	if c.Outcome == runner.Failed {
		describeFurther(&t.results[at], e, further)
	}
	if c.Marks.Has(runner.MayBeRetried) && !t.trustNames {
		t.results[at].Ambiguous = true
	}
}

func (l *listing) note(c *runner.Case) {
	if c.Marks.Has(runner.Retried) {
		return
	}
	l.listed++
	if c.Outcome != runner.Skipped {
		l.ran++
		l.lastPassed = c.Outcome == runner.Passed
		l.repetition = c.Marks.Has(runner.Repetition)
	}
}

func countTry(r *analyzer.Result, c *runner.Case, e element) {
	r.Tally.Failed += int(e.hiddenFailures)
	r.Red = r.Red || c.Marks.Has(runner.OnlyFailsJob)

	switch c.Outcome {
	case runner.Passed:
		r.Tally.Passed++
		r.Millis += (e.millis - r.Millis) / int32(r.Tally.Passed)
	case runner.Skipped:
		r.Tally.Skipped++
		if c.Marks.Has(runner.XFailed) {
			r.XFailed++
		}
	case runner.Failed:
		r.Tally.Failed++
		r.Red = r.Red || !c.Marks.Has(runner.Retried)
		describe(r, e)
	}
}

// indexOfNamesake returns the index of the result for a further test whose name is taken by the result at first.
// Within one file the order tells such tests apart. Across files it may change from run to run, so their trials are
// no evidence of a fix.
func (t *tallier) indexOfNamesake(first int32, test *analyzer.Test, e element) int32 {
	numbered := *test
	numbered.Scope = strings.TrimSpace(test.Scope + " #" + strconv.Itoa(int(t.listings[first].listed)+1))
	if !e.marks.Has(runner.Retried) {
		t.listings[first].listed++
	}
	at := t.indexOf(&numbered, e.suite)

	// Where the report names no files, a suite below the root lies within one.
	sameSuite := t.listings[first].firstSuite == e.suite && t.suites[e.suite].Parent != nil
	sameFile := test.File == t.results[first].Test.File && (test.File != "" || sameSuite)
	if !sameFile {
		t.results[first].Ambiguous = true
		t.results[at].Ambiguous = true
	}
	return at
}

// judgeRecurringNames decides, for each name that ran more than once, whether it is ambiguous and whether it failed the job.
func (t *tallier) judgeRecurringNames() {
	someRanOnce := t.someRanOnce()
	for i, l := range t.listings {
		r := &t.results[i]
		if l.ran < 2 || l.repetition || r.Test.Kind != "" {
			continue
		}

		listings := runner.Listings{Name: r.Test.Name, Passes: r.Tally.Passed, LastPassed: l.lastPassed, OthersRanOnce: someRanOnce}
		meaning := t.runnerOf(i).Meaning(listings)
		if meaning == runner.Unclear && t.trustNames {
			meaning = runner.Retries
		}

		if meaning == runner.Unclear {
			r.Ambiguous = true
		}
		if meaning == runner.Retries && listings.RetriedToPass() {
			r.Red = false
		}
	}
}

func (t *tallier) someRanOnce() bool {
	for i, l := range t.listings {
		if l.ran == 1 && t.results[i].Test.Kind == "" {
			return true
		}
	}
	return false
}
