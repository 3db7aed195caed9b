package history

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/flakeodds/flakeodds/analyzer"
)

// A Reach says how far back to read. It is given the events on record, and returns the time
// of the oldest batch that is needed. [analyzer.Options.Since] is one. A nil Reach reads every batch.
type Reach func([]analyzer.Event) time.Time

// contents is what has been read from the fetched commit. A writer adds its new batches to it.
type contents struct {
	ledger *analyzer.Ledger
	// origins[i] tells which reports ledger.Batches[i] came from.
	origins []origins
	// months holds the months that were read, by name.
	months map[string]*month
	// firstMonth is the name of the oldest month that was asked for, or "" if all were.
	firstMonth string
	problems   []Problem

	// leaps holds those of all the lines that were read, and eventLeaps those of events by their index.
	leaps      []*leap
	eventLeaps map[int]*leap
	// leap marks the lines that a writer adds. It is nil if its clock is believed.
	leap *leap
}

func newContents() *contents {
	return &contents{ledger: &analyzer.Ledger{}, months: map[string]*month{}, eventLeaps: map[int]*leap{}}
}

// Load returns all events, and the batches of the months that reach asks for.
// Lines that cannot be read are skipped, and listed as problems. Ids lose the parts that change from run to run.
// The ledger is corrected, as by [analyzer.Ledger.Corrected].
func (s *Store) Load(ctx context.Context, reach Reach) (*analyzer.Ledger, []Problem, error) {
	c, err := s.load(ctx, reach, time.Time{})
	if err != nil {
		return nil, nil, err
	}
	return c.ledger.Corrected(), c.problems, nil
}

// load reads the fetched commit. present is the writer's clock, and is zero for a reader.
func (s *Store) load(ctx context.Context, reach Reach, present time.Time) (*contents, error) {
	events, err := s.readFile(ctx, s.tree.events)
	if err != nil {
		return nil, err
	}
	c := newContents()
	c.decodeEvents(events)
	if s.tree.newerFormat != "" {
		const message = "it is a newer format and was skipped; upgrade flakeodds to read it"
		c.problems = append(c.problems, Problem{File: s.tree.newerFormat, Message: message})
	}

	if reach != nil {
		c.firstMonth = monthOf(reach(c.ledger.Events))
	}
	var months []*month
	for _, files := range s.tree.months {
		if files.name >= c.firstMonth {
			m := &month{monthFiles: files}
			months = append(months, m)
			c.months[m.name] = m
		}
	}

	if err := s.decodePages(ctx, months, c); err != nil {
		return nil, err
	}
	for _, m := range months {
		c.problems = append(c.problems, m.checkDictionary(s.decoded)...)
	}
	c.foldIDs(months, s.decoded)

	// A writer usually adds one batch, and room for it spares a copy of them all.
	c.ledger.Batches = make([]analyzer.Batch, 0, s.countBatches(months)+1)
	for _, m := range months {
		m.findSpans()
		for _, page := range m.batchPages {
			if err := context.Cause(ctx); err != nil {
				return nil, err
			}
			c.addBatches(m, page.path, s.decoded[page])
		}
	}
	return c, s.correctClocks(ctx, c, present)
}

// decodePages reads the months' dictionaries into c, and their pages of batches into the store's cache.
func (s *Store) decodePages(ctx context.Context, months []*month, c *contents) error {
	var pages []file
	monthOfTestPage := map[file]*month{}
	for _, m := range months {
		for _, page := range m.testPages {
			pages = append(pages, page)
			monthOfTestPage[page] = m
		}
		for _, page := range m.batchPages {
			if s.decoded[page] == nil {
				pages = append(pages, page)
			}
		}
	}

	return s.readFiles(ctx, pages, func(page file, content []byte) {
		if m, ok := monthOfTestPage[page]; ok {
			c.problems = append(c.problems, m.readTests(page, content, c.ledger)...)
		} else {
			s.decoded[page] = decodeBatches(page.path, content)
		}
	})
}

// countBatches returns how many batches there are in months whose pages have been decoded.
func (s *Store) countBatches(months []*month) int {
	count := 0
	for _, m := range months {
		for _, page := range m.batchPages {
			count += len(s.decoded[page].batches)
		}
	}
	return count
}

// addBatches adds the batches of one of a month's pages to the ledger.
func (c *contents) addBatches(m *month, path string, page *batchPage) {
	c.problems = append(c.problems, page.problems...)
	for _, stored := range page.batches {
		hasLostTests := m.reserveLostLines(stored.Ran)
		if hasLostTests {
			message := fmt.Sprintf("line %d names tests that the month's dictionary lacks, so their trials were skipped; "+
				"the branch's git log has the dictionary as it was written", stored.lineNumber)
			c.problems = append(c.problems, Problem{File: path, Message: message})
		}

		b := m.renumber(stored)
		if !countsAreConsistent(&b) {
			c.problems = append(c.problems, lineProblem(path, stored.lineNumber, errors.New("its counts contradict each other")))
			continue
		}
		c.ledger.Batches = append(c.ledger.Batches, b)
		c.origins = append(c.origins, stored.origins)
		if stored.origins.leap != nil {
			c.leaps = append(c.leaps, stored.origins.leap)
		}
	}
}

// countsAreConsistent reports whether each test that has a count ran, and has only one count.
func countsAreConsistent(b *analyzer.Batch) bool {
	var spans []analyzer.Span
	sum := 0
	for _, count := range b.Counts {
		spans = append(spans, count.Tests...)
		sum += count.Tests.Len()
	}
	counted := analyzer.NewSet(spans...)
	if counted.Len() != sum {
		return false
	}
	countedOrRan := analyzer.NewSet(append(counted, b.Ran...)...)
	return countedOrRan.Len() == b.Ran.Len()
}
