// Package analyzer turns test trials into fractions, statuses and verdicts.
//
// Fill a [Ledger] with batches and events, pass it to [New], and ask the
// [Analysis] for a [Report], a [Verdict] on a claimed fix, or a [Review] of
// one change's failures. Every decision is made here, as a value that other
// packages only render. The package touches no file, clock or network.
//
// The rules and their calibration are in docs/method.md.
package analyzer
