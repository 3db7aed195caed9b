package history

import (
	"context"
	"slices"
	"time"

	"github.com/flakeodds/flakeodds/analyzer"
)

// A Reach gives the time of the oldest batch that is needed, from the events on
// record. [analyzer.Options.Since] is one. A nil Reach needs every batch.
type Reach func([]analyzer.Event) time.Time

// state is the fetched commit, decoded.
type state struct {
	ledger   *analyzer.Ledger
	sources  [][]string // beside ledger.Batches
	volumes  map[string]*volume
	oldest   string // the first month that was needed
	problems []Problem
}

// Load returns all events, and the batches of the months that reach needs.
// Lines that cannot be read are skipped and listed.
func (s *Store) Load(ctx context.Context, reach Reach) (*analyzer.Ledger, []Problem, error) {
	st, err := s.load(ctx, reach)
	if err != nil {
		return nil, nil, err
	}
	return st.ledger, st.problems, nil
}

func (s *Store) load(ctx context.Context, reach Reach) (*state, error) {
	events, err := s.readFile(ctx, s.tree.events)
	if err != nil {
		return nil, err
	}
	st := &state{ledger: &analyzer.Ledger{}, volumes: map[string]*volume{}}
	st.ledger.Events, st.problems = decodeEvents(events)
	if s.tree.newer != "" {
		st.problems = append(st.problems, Problem{s.tree.newer, "it is a newer format and was skipped; upgrade flakeodds to read it"})
	}
	if reach != nil {
		st.oldest = monthOf(reach(st.ledger.Events))
	}
	needed := slices.DeleteFunc(slices.Clone(s.tree.volumes), func(v volumeFiles) bool { return v.month < st.oldest })

	var files []file
	dictionaryOf := map[string]*volume{}
	for _, vf := range needed {
		st.volumes[vf.month] = &volume{volumeFiles: vf}
		for _, f := range vf.tests {
			files, dictionaryOf[f.path] = append(files, f), st.volumes[vf.month]
		}
		for _, f := range vf.batches {
			if s.pages[f.path+f.blob] == nil {
				files = append(files, f)
			}
		}
	}
	batches := 0
	err = s.readFiles(ctx, files, func(f file, content []byte) {
		if v := dictionaryOf[f.path]; v != nil {
			st.problems = append(st.problems, v.readTests(f, content, st.ledger)...)
		} else {
			s.pages[f.path+f.blob] = decodeBatches(f.path, content)
			batches += len(s.pages[f.path+f.blob].batches)
		}
	})
	if err != nil {
		return nil, err
	}
	st.ledger.Batches = make([]analyzer.Batch, 0, batches+1)
	for _, vf := range needed {
		v := st.volumes[vf.month]
		v.findRuns()
		for _, f := range vf.batches {
			v.readBatches(f.path, s.pages[f.path+f.blob], st)
		}
	}
	return st, nil
}

func monthOf(t time.Time) string { return t.UTC().Format(monthLayout) }
