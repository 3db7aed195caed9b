// Package proofs is `flakeodds prove --claims`. It reads the Action's result file,
// and makes a proof of each open claim in it, one after another.
//
// Each proof has a numbered folder in the output folder, so one that cannot be
// made costs the others nothing, and the Action reads them all as paired runs.
package proofs

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/ingest/reports"
	"github.com/flakeodds/flakeodds/internal/lab/outdir"
	"github.com/flakeodds/flakeodds/internal/lab/prove"
	"github.com/flakeodds/flakeodds/internal/output/words"
)

// Options say which claims to prove, and how.
type Options struct {
	// File is the Action's json-file.
	File string
	// Out is a new or empty folder, or "" for a temporary one. It is made only if there is something to run.
	Out string
	// Prove makes one claim's proof, and leaves its trials in a new folder.
	Prove func(ctx context.Context, claim Claim, out string) (prove.Result, error)
}

// A Result says what became of each open claim.
type Result struct {
	Claims []Attempt
	// Unjudged says why the Action gave some claims no verdict, as it does for a misspelt name.
	Unjudged []string
	// Folder holds the proofs. It is empty if none was started.
	Folder string
	Notes  reports.Notes
}

// An Attempt is a claim with its proof. A claim that was settled already, or is over the limit, has neither a proof nor an error.
type Attempt struct {
	Claim Claim
	Proof *prove.Result
	// Err says why the proof could not be made.
	Err error
	// OverLimit says that the claim still needs a proof, but that this run makes no more.
	OverLimit bool
}

// Outcome returns the claim's outcome as it stands after the attempt.
func (a Attempt) Outcome() analyzer.Outcome {
	switch {
	case a.Proof != nil:
		return a.Proof.Verdict.Outcome
	case a.Err != nil:
		return analyzer.NotRun
	default:
		return a.Claim.Outcome
	}
}

// AllFixed reports whether no claim is left unmet.
func (r Result) AllFixed() bool {
	isUnmet := func(a Attempt) bool { return a.Outcome() != analyzer.Fixed }
	return len(r.Unjudged) == 0 && !slices.ContainsFunc(r.Claims, isUnmet)
}

// needsProof reports whether trials could change a claim's verdict. No number of passes undoes a failure of the same commit.
func needsProof(c Claim) bool { return c.Outcome != analyzer.Fixed && c.Outcome != analyzer.Refuted }

// maxImpliedProofs bounds the work for one issue's number, which can claim 100 tests. Each proof gets the whole budget.
const maxImpliedProofs = 5

// ProveAll proves the file's open claims. It returns an error only if it could not start.
func ProveAll(ctx context.Context, o Options) (Result, error) {
	file, err := readResultFile(o.File)
	if err != nil {
		return Result{}, err
	}
	claims := file.openClaims()

	result := Result{Unjudged: file.Unjudged}
	if slices.ContainsFunc(claims, needsProof) {
		result.Folder, err = outdir.Make(o.Out, "prove", outdir.Shared)
		if err != nil {
			return Result{}, err
		}
		defer removeIfEmpty(result.Folder)
	}

	implied := 0
	for i, claim := range claims {
		if claim.Implied && needsProof(claim) {
			implied++
		}
		attempt := Attempt{Claim: claim, OverLimit: claim.Implied && needsProof(claim) && implied > maxImpliedProofs}
		if needsProof(claim) && !attempt.OverLimit {
			attempt.Proof, attempt.Err = o.proveOne(ctx, claim, filepath.Join(result.Folder, strconv.Itoa(i+1)))
		}
		result.add(attempt)
	}
	return result, nil
}

func (o Options) proveOne(ctx context.Context, claim Claim, out string) (*prove.Result, error) {
	if ctx.Err() != nil {
		return nil, errors.New("the command was stopped before its turn")
	}
	defer removeIfEmpty(out)

	proof, err := o.Prove(ctx, claim, out)
	if err != nil {
		return nil, err
	}
	return &proof, nil
}

// removeIfEmpty leaves no empty folder, which the Action would take for a lost report.
func removeIfEmpty(dir string) { _ = os.Remove(dir) }

// add keeps an attempt, and notes its troubles under its test's name.
func (r *Result) add(a Attempt) {
	r.Claims = append(r.Claims, a)
	name := words.Code(a.Claim.Test)
	if a.Err != nil {
		r.Notes.Problems = append(r.Notes.Problems, reports.Note{Message: name + " could not be run: " + a.Err.Error()})
	}
	if a.Proof != nil {
		for _, warning := range a.Proof.Notes.Warnings {
			r.Notes.Warnings = append(r.Notes.Warnings, reports.Note{Message: name + ": " + warning.String()})
		}
	}
}
