package reproduce

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/lab/recipe"
	"github.com/flakeodds/flakeodds/internal/output/doc"
	"github.com/flakeodds/flakeodds/internal/output/view"
	"github.com/flakeodds/flakeodds/internal/output/words"
)

// Document gives the recipe and what to do with it, or else what was ruled out.
func (r Result) Document() doc.Document {
	var d doc.Document
	if !r.IsReproduced() {
		r.describeMiss(&d)
		return d
	}

	d.Add(doc.Heading{Level: 3, Title: r.name() + " " + r.claim()})
	d.Say(r.counts())
	if lines := sourceLines(r.Recipe.Delays); lines != "" {
		d.Add(doc.Verbatim(lines))
	}
	d.Add(doc.Paragraph{Lead: "Failure:", Body: describeFailure(r.Recipe.Failure) + " " + r.likeness()})
	d.Add(doc.Paragraph{Lead: "Usual fix:", Body: r.usualFix()})
	d.Add(doc.Paragraph{Lead: "Next:", Body: r.next()})
	if r.CanPanic && strings.HasPrefix(r.Recipe.Failure.Message, "panic: ") {
		d.Say("To turn the panic into a test that needs no recipe, run "+r.recrashCommand()+".", r.whyRecrashIsSlow())
	}
	return d
}

func (r Result) name() string {
	return recipe.ListTests([]recipe.Test{{Name: r.Test.Name, Titles: []string{r.Test.Name}}})
}

// claim says no more than the evidence allows, since a treatment can also break a sound test.
func (r Result) claim() string {
	switch {
	case r.NeverPassed:
		return "fails every time"
	case r.Recipe.Failure.WasSeen:
		return "is reproduced"
	default:
		return "can fail"
	}
}

func fraction(t analyzer.Tally) string { return fmt.Sprintf("%d/%d", t.Failed, t.Trials()) }

func (r Result) counts() string {
	with := "Fails " + fraction(r.With) + " " + r.Recipe.When()
	switch {
	case r.NeverPassed:
		return with + ", so here it is broken rather than flaky."
	case r.Recipe.Cause == recipe.CausePlain:
		return with + ". Nothing that was tried made it fail clearly more often."
	case len(r.Recipe.After) == 0 && len(r.Recipe.PassesAfter) > 0:
		return with + ", and " + fraction(r.Without) + " after " + recipe.ListTests(r.Recipe.PassesAfter) + "."
	case r.Recipe.PassesWithSeed != 0:
		return fmt.Sprintf("%s, and %s with the seed %d.", with, fraction(r.Without), r.Recipe.PassesWithSeed)
	default:
		return with + ", and " + fraction(r.Without) + " without."
	}
}

var pointWords = map[recipe.Point]string{
	recipe.PointBefore: "is held up before it",
	recipe.PointAfter:  "is held up after it",
}

var threadWords = map[recipe.Thread]string{"": "the code", recipe.MainThread: "the main thread", recipe.OtherThreads: "another thread"}

// sourceLines shows each delayed line, and what is done there.
func sourceLines(delays []recipe.Delay) string {
	const maxSource = 100
	var lines []string
	for _, d := range delays {
		effect := threadWords[d.Thread] + " " + pointWords[d.Point]
		if d.Point == recipe.PointLate {
			effect = "it, or what it starts, comes late"
		}
		if d.Times == 1 {
			effect += ", only the first time"
		}
		lines = append(lines, fmt.Sprintf("%s: %s    <- %s", d.Place(), words.Clip(words.Line(d.Source), maxSource), effect))
	}
	return strings.Join(lines, "\n")
}

func describeFailure(f recipe.Failure) string {
	const maxMessage = 200
	text := words.Code(words.Clip(words.Line(f.Message), maxMessage))
	place := recipe.Site{File: f.File, Line: f.Line}.Place()
	if f.Line > 0 && !strings.Contains(f.Message, fmt.Sprintf(":%d:", f.Line)) {
		text += ", at " + words.Code(place)
	}
	return text + "."
}

func (r Result) likeness() string {
	switch {
	case r.HasRecord:
		return "That is how it failed in the history."
	case r.Recipe.Cause == recipe.CausePlain:
		return "No failure is on record to compare it with."
	case r.Recipe.Failure.WasSeen:
		return "It also failed that way here by itself."
	case r.ByItself != nil:
		return "Check that this is the one you saw. By itself it failed here in another way, for which no recipe was found: " + describeFailure(*r.ByItself)
	default:
		return "No failure is on record to compare it with, so check that this is the one you saw."
	}
}

func (r Result) usualFix() string {
	found := r.Recipe
	switch {
	case r.NeverPassed:
		return "read the failure. If the test passes elsewhere, look at what differs here, such as a service, a file or a variable."
	case len(found.Delays) > 0:
		return "wait for the event itself, with a signal or by polling up to a generous deadline. A longer sleep only moves the limit."
	case found.Race:
		return "guard the shared variable with a lock, or hand it over on a channel."
	case len(found.PassesAfter) > 0 && len(found.After) == 0:
		return "let the test set up for itself what it gets from the other one."
	case found.Cause == recipe.CauseOrder:
		return "make the earlier test undo what it changes, or give this one state of its own."
	case found.Cause == recipe.CauseRepeat:
		return "make the test undo what it changes, or start from fresh state."
	case found.Env[recipe.HashSeedVariable] != "":
		return "sort what comes from a set, or compare it as a set. Fixing the seed only hides the fault."
	case found.Cause == recipe.CauseSeed:
		return "find the value or the order that fails, and make the code or the test right for it. Fixing the seed only hides the fault."
	case found.Clock.Crosses != "":
		return "read the clock once, or pass in a clock that the test controls."
	case found.Cause == recipe.CauseEnvironment:
		return "name the time zone, locale or setting in the code or the test, rather than taking the machine's."
	case found.Copies > 1:
		return "give each run its own port, folder and names, and wait for events rather than for a fixed time."
	case found.Cause == recipe.CauseLoad:
		return "wait for the event itself, or use a clock that the test controls. A longer wait only moves the limit."
	default:
		return "look for what differs between runs, such as random values, the order of a map, or state outside the project."
	}
}

func (r Result) withSuite(args ...string) string {
	args = slices.Concat([]string{"flakeodds"}, args)
	if len(r.Suite) > 0 {
		args = slices.Concat(args, []string{"--"}, r.Suite)
	}
	return words.Code(words.Shell(args))
}

func (r Result) next() string {
	again := r.withSuite("run", "--recipe", r.File)
	if r.Recipe.Commit == "" || r.NeverPassed {
		return "fix it, and check with " + again + "."
	}
	if r.IsUncommitted {
		return "commit the flaky code first, since a proof needs it as its base. Then fix it, and run " +
			r.withSuite("prove", "--base", "HEAD", "--recipe", r.File) + "."
	}
	return "fix it, and then run " + r.withSuite("prove", "--base", words.Commit(r.Recipe.Commit), "--recipe", r.File) + "."
}

// recrashCommand passes on as much of the recipe as `go test` can take, so that the panic comes sooner.
func (r Result) recrashCommand() string {
	var args []string
	for _, name := range slices.Sorted(maps.Keys(r.Recipe.Env)) {
		args = append(args, name+"="+r.Recipe.Env[name])
	}
	if len(args) > 0 {
		args = slices.Insert(args, 0, "env")
	}
	args = append(args, "flakeodds", "recrash", "test", "--all", "--until-panic", "--write", "--")

	function, _, _ := strings.Cut(r.Test.Name, "/")
	if r.Recipe.Cause == recipe.CauseRepeat {
		args = append(args, fmt.Sprint("-count=", len(r.Recipe.After)+1))
	}
	switch {
	case r.Recipe.Shuffle != 0:
		args = append(args, fmt.Sprint("-shuffle=", r.Recipe.Shuffle))
	case r.Recipe.Cause == recipe.CauseOrder && len(r.Recipe.After) > 0:
		args = append(args, "-shuffle=on")
	default:
		args = append(args, "-run", "^"+regexp.QuoteMeta(function)+"$")
	}
	return words.Code(words.Shell(append(args, r.Test.Class)))
}

func (r Result) whyRecrashIsSlow() string {
	if r.Recipe.Cause != recipe.CauseTiming && r.Recipe.Cause != recipe.CauseLoad {
		return ""
	}
	return "That cannot apply the recipe, so it runs until the panic comes by itself."
}

func (r Result) describeMiss(d *doc.Document) {
	d.Add(doc.Heading{Level: 3, Title: r.name() + " was not reproduced"})
	effort := fmt.Sprintf("%s in %s gave no recipe.", words.Count(r.Trials, "trial"), view.Duration(r.Took.Round(time.Second)))
	if !r.IsFinished {
		effort += " The search was cut short."
	}
	d.Say(effort, "It was tried:")

	var tried doc.List
	for _, rung := range r.tried() {
		tried = append(tried, r.describeRung(rung))
	}
	d.Add(tried)

	if r.Lead != nil && r.IsFinished {
		d.Add(doc.Paragraph{Lead: "Too rare for a recipe:", Body: describeLead(*r.Lead)})
	} else if r.Lead != nil {
		d.Add(doc.Paragraph{Lead: "Not confirmed:", Body: describeLead(*r.Lead)})
	}
	if r.Unlike != nil {
		d.Add(doc.Paragraph{Lead: "Another failure, which does not count:", Body: describeLead(*r.Unlike)})
	}
	d.Add(doc.Paragraph{Lead: "Next:", Body: r.nextAfterMiss()})
}

// tried leaves out the rungs that had nothing to try, such as the clock of a test that never reads it.
func (r Result) tried() []Rung {
	return slices.DeleteFunc(slices.Clone(r.Rungs), func(rung Rung) bool { return rung.Trials == 0 && rung.Obstacle == "" })
}

func (r Result) describeRung(rung Rung) string {
	text := rung.Name
	if rung.Name == rungDelays && r.Sites > 0 {
		text += fmt.Sprintf(" of up to %s, at %d of its %s", recipe.Milliseconds(r.LongestDelay), r.SitesTried, words.Count(r.Sites, "site"))
	}
	text += fmt.Sprintf(": %d/%d failed", rung.Failed, rung.Trials)
	if rung.Obstacle != "" {
		text += ", and then " + words.Line(rung.Obstacle)
	}
	return text
}

func describeLead(l Lead) string {
	return "it failed " + fraction(l.Tally) + " " + l.Recipe.When() + ", with " + describeFailure(l.Recipe.Failure)
}

func (r Result) nextAfterMiss() string {
	switch {
	case r.NeverPassed:
		return "make the test pass here first. If it needs other options, set test-command, or give the suite's command after `--`."
	case len(r.Elsewhere) > 0:
		return "run this where " + words.Code(strings.Join(r.Elsewhere, ", ")) + " holds, since it has failed only there."
	case !r.IsFinished:
		return "let the search finish. If its budget ran out, allow more with `-n` or `--for`."
	case r.IsOwnCommand:
		return "if the command starts Go's, Python's or Node's tests, give the runner's own command, which opens the rungs of order and timing."
	case !r.HasRecord:
		return "no failure is on record, so the test may be sound. If you have seen it fail, the cause may be outside its process, such as a service."
	default:
		return "the cause may be outside the test's process, such as a network or a service. Read its failures with " +
			words.Code(words.Shell([]string{"flakeodds", "explain", r.Test.String()})) + "."
	}
}

type failureJSON struct {
	Message string `json:"message"`
	File    string `json:"file,omitempty"`
	Line    int    `json:"line,omitempty"`
	WasSeen bool   `json:"seen_without_recipe"`
}

// JSON adds the result's fields. Without a recipe, those that describe it are null or empty.
func (r Result) JSON(o *doc.Object) {
	var cause *recipe.Cause
	var file *string
	var failure *failureJSON
	var found recipe.Recipe
	if r.IsReproduced() {
		found = *r.Recipe
		cause = &found.Cause
		file = &r.File
		f := found.Failure
		failure = &failureJSON{Message: f.Message, File: f.File, Line: f.Line, WasSeen: f.WasSeen}
	}

	doc.Field(o, "test", r.Test.String())
	doc.Field(o, "reproduced", r.IsReproduced())
	doc.Field(o, "cause", cause)
	doc.Values(o, "where", found.Where())
	doc.Field(o, "delay_ms", found.LongestDelay().Milliseconds())
	doc.Field(o, "failed", r.With.Failed)
	doc.Field(o, "trials", r.With.Trials())
	doc.Field(o, "plain_failed", r.Without.Failed)
	doc.Field(o, "plain_trials", r.Without.Trials())
	doc.Field(o, "failure", failure)
	doc.Field(o, "recipe", file)
	doc.Field(o, "search_trials", r.Trials)
	doc.Field(o, "finished", r.IsFinished)
	doc.Values(o, "tried", r.tried())
}
