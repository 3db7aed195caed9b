package history

import (
	"maps"
	"slices"

	"github.com/flakeodds/flakeodds/analyzer"
)

// An Entry is a batch to record, in the parts that may already be on record.
type Entry struct {
	Labels  analyzer.Labels
	Sources []Source
}

// A Source is one report, or one folder of reports.
type Source struct {
	Name string
	// Digest is of the name and the bytes. Without one, it is always taken as new.
	Digest string
	// Dated says that it holds a timestamp, so that the same digest in another
	// run is a build tool's cached result and not a new trial.
	Dated   bool
	Results []analyzer.Result
}

// admit adds the entries to the ledger, less the sources that are on record.
func (st *state) admit(entries []Entry, r *Receipt) {
	earlier := map[string][]int{}
	for _, e := range entries {
		for _, source := range e.Sources {
			earlier[source.Digest] = nil
		}
	}
	for batch, digests := range st.sources {
		for _, digest := range digests {
			if batches, wanted := earlier[digest]; wanted {
				earlier[digest] = append(batches, batch)
			}
		}
	}
	allowance, stored := newForkAllowance(), len(st.sources)
	for _, e := range entries {
		var fresh [][]analyzer.Result
		var digests []string
		for _, source := range e.Sources {
			switch st.standing(source, &e.Labels, earlier[source.Digest], stored) {
			case duplicate:
				r.Duplicates = append(r.Duplicates, source.Name)
			case cached:
				r.Cached = append(r.Cached, source.Name)
			case unseen:
				if fresh = append(fresh, source.Results); source.Digest != "" {
					digests = append(digests, source.Digest)
				}
			}
		}
		results := slices.Concat(fresh...)
		if e.Labels.Fork && len(results) > 0 {
			var over int
			results, over = allowance.trim(st.ledger, results)
			r.Trimmed += over
		}
		if len(results) > 0 {
			r.Totals = r.Totals.Plus(st.ledger.Add(e.Labels, results).Total())
			r.Batches++
			st.sources = append(st.sources, digests)
			for _, digest := range digests {
				earlier[digest] = append(earlier[digest], len(st.sources)-1)
			}
		}
	}
}

// lessFolder drops the condition that the digest already covers, and that a collector adds only at need.
func lessFolder(c analyzer.Conditions) analyzer.Conditions {
	c = maps.Clone(c)
	delete(c, "folder")
	return c
}

type standing uint8

const (
	unseen standing = iota
	duplicate
	cached
)

// standing compares a source with the batches that hold its digest. The attempt
// is not compared: after "re-run failed jobs", a collecting job sees the other
// jobs' old reports again.
func (st *state) standing(source Source, labels *analyzer.Labels, holders []int, stored int) standing {
	found := unseen
	for _, at := range holders {
		held := &st.ledger.Batches[at].Labels
		// A collecting workflow may know a pull request's run only by its head.
		sameRun := held.Run == labels.Run && (held.Commit == labels.Commit || held.Run != "" && held.Head != "" && held.Head == labels.Head)
		switch {
		case sameRun && at >= stored: // two equal reports given at once are two trials
		case sameRun && maps.Equal(lessFolder(held.Conditions), lessFolder(labels.Conditions)) && held.PR == labels.PR && held.Pair == labels.Pair && held.Side == labels.Side:
			return duplicate
		case !sameRun && source.Dated && (labels.Fork || !held.Fork): // a fork cannot make others' trials vanish
			found = cached
		}
	}
	return found
}
