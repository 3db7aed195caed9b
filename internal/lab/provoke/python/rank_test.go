package python

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/flakeodds/flakeodds/internal/lab/recipe"
)

// A script builds the visits of a survey, in which each line of code is a site of its own.
type script struct {
	visits []visit
	codes  []string
}

// The places at which a script's lines may run.
var (
	inTest = visit{
		Site: recipe.Site{File: "tests/test_shop.py", Thread: recipe.MainThread}, Thread: 1, Function: 1,
		Phase: phaseCall, IsTestFunction: true, IsInTest: true, IsConcurrent: true,
	}
	inCallee = visit{
		Site: recipe.Site{File: "shop.py", Thread: recipe.MainThread}, Thread: 1, Function: 2,
		Phase: phaseCall, IsCalledByTest: true, HasCaller: true, IsConcurrent: true,
	}
	inWorker = visit{
		Site: recipe.Site{File: "shop.py", Thread: recipe.OtherThreads}, Thread: 2, Function: 3,
		Phase: phaseCall, IsConcurrent: true,
	}
)

func alone(place visit) visit {
	place.IsConcurrent = false
	return place
}

func (s *script) run(place visit, codes ...string) {
	for _, code := range codes {
		if !slices.Contains(s.codes, code) {
			s.codes = append(s.codes, code)
		}
		place.Site.Line = slices.Index(s.codes, code) + 1
		place.source = readSourceLine([]string{code}, 1)
		s.visits = append(s.visits, place)
	}
}

func (s *script) check(t *testing.T, readsClock bool, want ...string) {
	t.Helper()
	var got []string
	for _, site := range rank(s.visits, readsClock) {
		got = append(got, s.codes[site.Line-1])
	}
	if !slices.Equal(got, want) {
		t.Errorf("the order is\n\t%s\nwant\n\t%s", strings.Join(got, "\n\t"), strings.Join(want, "\n\t"))
	}
}

func TestRankPutsStartsAndLinesAfterSynchronisingCallsFirst(t *testing.T) {
	var s script
	s.run(alone(inTest), "shop = Shop()", "shop.start()")
	s.run(inWorker, "try:", "size = 2", "double = 2 * size", "self.total += double", "self.ready.set()", "log(size)")
	s.run(inTest, "time.sleep(0.1)", "total = shop.read_total(1)")
	s.run(inCallee, "return self.total")
	s.run(inTest, "assert total == 4")

	s.check(t, false,
		"size = 2", "time.sleep(0.1)", "total = shop.read_total(1)", "assert total == 4",
		"log(size)", "self.total += double", "self.ready.set()", "return self.total", "double = 2 * size")
}

func TestRankDropsWhatRunsWhileTimeCannotMatter(t *testing.T) {
	var s script
	s.run(alone(inTest), "cache = Cache()", "assert cache.get('sleep(1)') is None")
	s.check(t, false)

	s.run(alone(inTest), "started = time.monotonic()", "assert cache.is_fresh")
	s.check(t, false, "assert cache.is_fresh")
}

func TestRankKeepsATestThatReadsTheClockThroughALibrary(t *testing.T) {
	var s script
	s.run(alone(inTest), "token = issue()", "assert verify(token)")
	s.check(t, true, "token = issue()", "assert verify(token)")
}

func TestRankIgnoresVisitsThatAreNeverDelayed(t *testing.T) {
	var s script
	s.run(alone(inCallee), slices.Repeat([]string{"return total"}, maxDelayedVisits)...)
	s.run(inCallee, "return total")
	s.check(t, false)
}

func TestRankPutsTheTestsFirstLineAndItsTeardownBack(t *testing.T) {
	tearingDown := inWorker
	tearingDown.Phase = phaseTeardown

	var s script
	s.run(tearingDown, "self.is_closed = True")
	for range 2 {
		s.run(inTest, "await shop.open()", "await shop.close()")
	}
	s.check(t, false, "await shop.close()", "await shop.open()", "self.is_closed = True")
}

func TestReadSourceLine(t *testing.T) {
	for text, want := range map[string]sourceLine{
		"worker.join()":                      {synchronises: true},
		"names = ', '.join(names)":           {},
		"path = os.path.join(root, name)":    {},
		"with self._lock:\r":                 {synchronises: true},
		"job = jobs.get()":                   {synchronises: true},
		"price = prices.get(name)":           {},
		"await asyncio.sleep(1)":             {synchronises: true, usesTime: true},
		"deadline = time.time() + 1":         {usesTime: true},
		"self.count = 0  # then wait()":      {mayShare: true},
		"assert self.count == 0":             {},
		"async def wait(self):":              {isIdle: true},
		"check(\r\n    self.count,":          {isIdle: true},
		"submit(\n    lambda: done.set(),":   {synchronises: true},
		"size = 1  # in bytes,\nlast = size": {},
	} {
		lines := strings.Split(text, "\n")
		if got := readSourceLine(lines, len(lines)); got != want {
			t.Errorf("%q gives %+v, want %+v", text, got, want)
		}
	}
}

func TestParseVisitsLeavesOutALineThatWasCutShort(t *testing.T) {
	const line = `{"site": {"file": "shop.py", "line": %d, "point": "before", "thread": "main"}, "phase": "call"}` + "\n"
	text := fmt.Sprintf(line, 1) + fmt.Sprintf(line, 99) + `{"site": {"fi`

	visits := parseVisits([]byte(text), func(string) string { return "worker.start()\n" })
	if len(visits) != 2 || !visits[0].source.synchronises || visits[1].source != (sourceLine{}) {
		t.Errorf("the visits are %+v", visits)
	}
}
