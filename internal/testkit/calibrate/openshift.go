package calibrate

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/flakeodds/flakeodds/analyzer"
)

// LoadOpenShift reads openshift_ci_builds.csv and openshift_ci_sequences.csv from a folder, and returns the builds in order.
// The data is from the OpenShift Sippy contributors (Apache-2.0), and is not part of this repository. It names no
// commits, so each build is taken to be one.
func LoadOpenShift(folder string) ([]Build, error) {
	rows, err := readRows(filepath.Join(folder, "openshift_ci_builds.csv"))
	if err != nil {
		return nil, err
	}
	sequences, err := readRows(filepath.Join(folder, "openshift_ci_sequences.csv"))
	if err != nil {
		return nil, err
	}

	var builds []Build
	for _, row := range rows {
		started, err := time.Parse(time.RFC3339, row["started"])
		if err != nil {
			return nil, fmt.Errorf("build %s has no time in the column started: %w", row["build"], err)
		}
		position, err := strconv.Atoi(row["position"])
		if err != nil {
			return nil, fmt.Errorf("build %s has no number in the column position: %w", row["build"], err)
		}

		job := buildJob{name: row["job"]}
		for _, sequence := range sequences {
			if sequence["job"] == job.name && position <= len(sequence["outcomes"]) {
				job.results = append(job.results, resultsOfLetter(sequence["test"], sequence["outcomes"][position-1])...)
			}
		}
		labels := analyzer.Labels{Time: started, CommitTime: started, Commit: row["build"], OnDefault: true, Run: row["build"]}
		builds = append(builds, Build{labels: labels, jobs: []buildJob{job}})
	}
	slices.SortStableFunc(builds, func(a, b Build) int { return a.labels.Time.Compare(b.labels.Time) })
	return builds, nil
}

// resultsOfLetter reads one outcome. R is a failure that passed on a retry, and a dash is no result.
func resultsOfLetter(name string, letter byte) []analyzer.Result {
	test := &analyzer.Test{TestID: analyzer.TestID{Name: name}}
	switch letter {
	case 'P':
		return []analyzer.Result{{Test: test, Tally: pass}}
	case 'F':
		return []analyzer.Result{{Test: test, Tally: fail, Red: true}}
	case 'R':
		return []analyzer.Result{{Test: test, Tally: fail.Plus(pass)}}
	default:
		return nil
	}
}

// LedgerOf records builds in order.
func LedgerOf(builds []Build) *analyzer.Ledger {
	var ledger analyzer.Ledger
	for _, build := range builds {
		build.record(&ledger)
	}
	return &ledger
}
