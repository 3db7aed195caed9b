// Calibrate prints the error rates that docs/method.md, docs/maintainers.md and docs/bisect.md quote, as Markdown tables.
package main

import (
	"flag"
	"fmt"
	"log"
	"path/filepath"
	"runtime/debug"
	"strings"

	"github.com/flakeodds/flakeodds/internal/testkit/calibrate"
)

func main() {
	log.SetFlags(0)
	// Nearly all that a simulation allocates is short-lived.
	debug.SetGCPercent(1000)

	runs := flag.Int("runs", 2000, "simulated tests for each figure")
	only := flag.String("only", "independent,onset,repositories,worse,bisect,remedies,reruns,builds", "the tables to print")
	data := flag.String("reruns", "", "folder with issre20_isolation_sequences.csv and issre20_suite_sequences.csv")
	builds := flag.String("builds", "", "folder with ozone_ci_jobs.csv and ozone_ci_failures.csv")
	out := flag.String("pages", "", "print nothing, and write the pages of the Ozone and OpenShift data in -builds to this folder")
	flag.Parse()

	if *out != "" {
		if err := writePages(*builds, *out); err != nil {
			log.Fatal(err)
		}
		return
	}

	if strings.Contains(*only, "independent") {
		printIndependent(*runs)
	}
	if strings.Contains(*only, "onset") {
		printOnsets(*runs)
	}
	if strings.Contains(*only, "repositories") {
		printRepositories(*runs)
	}
	if strings.Contains(*only, "worse") {
		printWorse(*runs)
	}
	if strings.Contains(*only, "bisect") {
		printBisections(*runs)
	}
	if strings.Contains(*only, "remedies") {
		printRemedies(*runs)
	}
	if strings.Contains(*only, "builds") && *builds != "" {
		if err := printBuilds(*builds); err != nil {
			log.Fatal(err)
		}
	}
	if strings.Contains(*only, "reruns") && *data != "" {
		if err := printReruns(*data); err != nil {
			log.Fatal(err)
		}
	}
}

func printHeader(titles ...string) {
	printRow(titles...)
	fmt.Println("|" + strings.Repeat(" --- |", len(titles)))
}

func printRow(cells ...string) { fmt.Println("| " + strings.Join(cells, " | ") + " |") }

func percent(s calibrate.Share, decimals int) string {
	return fmt.Sprintf("%.*f%%", decimals, s.Percent())
}

// withError adds a share's standard error.
func withError(s calibrate.Share) string {
	return fmt.Sprintf("%.1f%% ± %.1f", s.Percent(), s.StandardError())
}

func printIndependent(runs int) {
	printHeader("The claim", "Accepted, at most", "For a flake that fails under 3 times a window")
	claimAfter := func(failures, pushes int) func(calibrate.Setting) calibrate.Share {
		return func(s calibrate.Setting) calibrate.Share { return calibrate.ClaimAfter(s, failures, pushes, runs) }
	}
	goesQuiet := func(s calibrate.Setting) calibrate.Share { return calibrate.GoesQuiet(s, runs) }

	printWorst("Right after the first failure", claimAfter(1, 1))
	printWorst("After the third", claimAfter(3, 1))
	printWorst("After the fifth", claimAfter(5, 1))
	printWorst("After the tenth", claimAfter(10, 1))
	printWorst("After the tenth, pushed up to ten times", claimAfter(10, 10))
	printWorst("None; it goes quiet at some time in four windows", goesQuiet)

	const window = 270
	corrected := withError(calibrate.Retries(window, true, runs))
	uncorrected := percent(calibrate.Retries(window, false, runs), 0)
	fmt.Printf("| First tries fail 5%% of the time, and three retries 60%% | %s (%s without the second correction) | |\n\n",
		corrected, uncorrected)
}

// printWorst prints a row with the highest share among the common flakes, and among the rare ones.
func printWorst(name string, measure func(calibrate.Setting) calibrate.Share) {
	var common, rare calibrate.Share
	for _, s := range calibrate.Settings() {
		worst := &common
		if s.Rare() {
			worst = &rare
		}
		share := measure(s)
		if share.Percent() > worst.Percent() {
			*worst = share
		}
	}
	printRow(name, withError(common), withError(rare))
}

func printOnsets(runs int) {
	printHeader("Window", "Rate", "Given", "Holds the culprit, when first given", "At the end of the window")
	for _, s := range calibrate.OnsetSettings() {
		hits := calibrate.Onsets(s, runs)
		given := calibrate.Share{Hits: hits.First.Of, Of: float64(runs)}
		printRow(fmt.Sprint(s.Window), fmt.Sprintf("%g%%", 100*s.Rate), percent(given, 0), withError(hits.First), withError(hits.Last))
	}
	fmt.Println()
}

func printRepositories(runs int) {
	printHeader("Jobs", "Retries", "False `fixed`", "Cleared elsewhere", "False quiet", "True fixes proven", "At 2% or more",
		"Breakages called flaky", "Flakes called broken", "Flakes found", "Onset holds")
	for _, repo := range calibrate.Repositories() {
		e := calibrate.Simulate(repo, runs)
		printRow(
			fmt.Sprint(repo.Systems),
			fmt.Sprint(repo.Retries),
			percent(e.FalseFixed, 1),
			percent(e.Elsewhere, 1),
			percent(e.FalseQuiet, 1),
			percent(e.Proven, 0),
			percent(e.ProvenCommon, 0),
			percent(e.BrokenFlaky, 1),
			percent(e.FlakyBroken, 2),
			percent(e.FlakesCaught, 0),
			percent(e.OnsetHeld, 0),
		)
	}
	fmt.Println()
}

func printWorse(runs int) {
	printHeader("Flake, and the pull request's systems × attempts", "False alarms", "A rise to 50% is seen")
	for _, m := range calibrate.Matrices() {
		// Each history serves twenty pull requests. False alarms are rare, so they need more of those.
		alarms := calibrate.CalledWorse(m, m.Rate, runs/2)
		seen := calibrate.CalledWorse(m, 0.5, runs/20)
		printRow(m.String(), percent(alarms, 3), percent(seen, 0))
	}
	fmt.Println()
}

func printBisections(runs int) {
	printHeader("Commits, rates", "History", "Median trials", "Commits tried", "Wrong", "No answer")
	for _, r := range calibrate.Regressions() {
		for _, history := range []string{"no", "yes"} {
			b := calibrate.Bisect(r, history == "yes", runs)
			trials := fmt.Sprintf("%.0f ± %.0f", b.Trials, b.TrialsError)
			printRow(r.String(), history, trials, fmt.Sprint(b.Commits), withError(b.Wrong), percent(b.Unnamed, 1))
		}
	}
	fmt.Println()
}

func printRemedies(runs int) {
	printHeader("Remedy", "Jobs", "Red runs saved", "Breaks let through, with the flake's message", "With a new message")
	withCount := func(s calibrate.Share) string { return fmt.Sprintf("%s of %.0f", percent(s, 1), s.Of) }
	for _, remedy := range []calibrate.Remedy{calibrate.GateOnKnown, calibrate.RetryKnown} {
		for _, systems := range []int{1, 3} {
			e := calibrate.SimulateRemedy(remedy, systems, runs)
			printRow(string(remedy), fmt.Sprint(systems), withCount(e.Saved), withCount(e.AlikeThrough), withCount(e.UnlikeThrough))
		}
	}
	fmt.Println()
}

func printBuilds(folder string) error {
	builds, err := calibrate.LoadBuilds(folder)
	if err != nil {
		return err
	}
	printHeader("The gate", "Runs with a failed test", "Every failure excused", "And no other job failed")
	for _, setup := range []calibrate.GateSetup{calibrate.AutoQuarantine, calibrate.QuarantineAll, calibrate.ExcuseKnown} {
		r := calibrate.ReplayBuilds(builds, setup, calibrate.OzoneJudgedFrom)
		printRow(string(setup), fmt.Sprint(r.Excused.Of), fmt.Sprint(r.Excused.Hits), fmt.Sprint(r.Green.Hits))
	}
	fmt.Println()
	return nil
}

func printReruns(folder string) error {
	const shuffles = 400
	aloneTests, err := calibrate.LoadReruns(filepath.Join(folder, "issre20_isolation_sequences.csv"))
	if err != nil {
		return err
	}
	suiteTests, err := calibrate.LoadReruns(filepath.Join(folder, "issre20_suite_sequences.csv"))
	if err != nil {
		return err
	}

	printHeader("Baseline, then batches of", "20 passes", "Textbook", "Luck alone", "With the corrections")
	both := func(alone, inSuite calibrate.Share) string { return percent(alone, 1) + " / " + percent(inSuite, 1) }
	for _, shape := range calibrate.Shapes() {
		alone := calibrate.Replay(aloneTests, shape, shuffles)
		inSuite := calibrate.Replay(suiteTests, shape, shuffles)
		printRow(
			shape.String(),
			both(alone.TwentyPasses, inSuite.TwentyPasses),
			both(alone.Textbook, inSuite.Textbook),
			both(alone.LuckAlone, inSuite.LuckAlone),
			both(alone.Corrected, inSuite.Corrected),
		)
	}
	return nil
}
