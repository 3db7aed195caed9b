// Package analyzer turns test trials into failure rates, statuses and verdicts on fixes.
//
// A trial is one execution of one test. Every decision about trials is made here, as a value
// that other packages only render. The package touches no file, clock or network.
//
// # The core names
//
// Each of these has an example. To judge counts, with no history:
//
//   - A [Tally] counts passes, failures and skips.
//   - [Wilson] gives a [Fraction]: a failure rate with its confidence interval.
//   - [PlanCount] gives a [Plan]: the passes that would prove a fix, and the retries that hide the flake until then.
//   - [Compare] gives a [Verdict] on the samples from before and after a change.
//   - [Options] set the confidence, the window of time, and more.
//
// To ask about a history:
//
//   - A [Ledger] holds the record: a [Batch] of trials for each job, with [Labels] that say what it tested.
//   - [New] makes an [Analysis] of a ledger, which answers the questions below.
//   - [Analysis.Report] gives each test's fraction and [Status], such as flaky or broken.
//   - [Analysis.Judge] gives the verdict on a [Claim] that a pull request fixes a test.
//   - [Analysis.Review] says whether a pull request is to blame for its failures.
//   - [Analysis.Gate] says whether a job may pass although known flakes failed in it.
//   - [Analysis.Explain] says what sets a test's failures apart from its passes.
//
// # Words
//
// The names are plain words, because users read them. These are the usual statistical terms:
//
//   - The baseline is the trials without a change: the control sample.
//   - Luck, and any chance, is a p-value. It is one-sided unless its comment says otherwise.
//   - The bar is the significance level. It starts at α, which is 1 − [Options].Confidence.
//   - A group is the batches with the same [Conditions], such as os=windows: a stratum.
//   - The worth of trials is their effective sample size, since those of one job are correlated.
//   - An [Onset] is a change point in a test's failure rate.
//
// The rules and their measured error rates are in docs/method.md.
package analyzer
