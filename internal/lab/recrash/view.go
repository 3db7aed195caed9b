package recrash

import (
	"fmt"
	"path"
	"regexp"
	"strings"

	"github.com/flakeodds/flakeodds/internal/lab/recrash/watch"
	"github.com/flakeodds/flakeodds/internal/output/doc"
	"github.com/flakeodds/flakeodds/internal/output/words"
)

// Document words the result for a person.
func (r Result) Document() doc.Document {
	const tryRecovered = "If the program or a test framework recovers from it, add `--recovered`."

	var d doc.Document
	runs := words.Count(r.Runs, "run")
	switch r.Outcome() {
	case Captured:
		for _, p := range r.Panics {
			d.Append(p.document())
		}
	case NotCaptured:
		d.Add(heading("A panic came, and left no capture"))
		d.Say(tryRecovered)
	case NotRepeated:
		d.Add(heading("The panic did not come again"))
		d.Say("Wait for it with " + shellCode("--stack", r.Stack, "--until-panic") + ".")
	case FailedWithoutPanic:
		d.Add(heading(fmt.Sprintf("No panic was captured, though %d of %s failed", r.Failed, runs)))
		d.Say("A failed assertion is no panic; `flakeodds run` measures those.",
			"For a rare panic, add `--until-panic`.", tryRecovered)
	case NoFailure:
		d.Add(heading("No panic in " + runs))
		if !r.Interrupted {
			d.Say("To wait for a rare one, add `--until-panic` or `--for 10m`; `-count=100` after `--` makes each run go further.")
		}
	case Unreadable:
		// The notes say all that there is to say.
		return d
	}

	if r.Interrupted {
		d.Say("It was stopped early.")
	}
	if r.Outcome() == Captured && r.Folder != "" {
		const warning = "They hold the program's real data, so read a test before you commit it."
		d.Add(doc.Paragraph{Lead: "Private:", Body: "the files are in " + words.Code(r.Folder) + ". " + warning})
	}
	return d
}

func (p Panic) document() doc.Document {
	var d doc.Document
	subject := "No test"
	if p.Recommended != nil {
		subject = words.Code(p.Recommended.Test)
	}
	d.Add(heading(subject + " reproduces the panic at " + words.Code(p.Place)))
	if p.Message != "" {
		d.Add(doc.Verbatim(p.Message))
	}

	var frames doc.List
	for _, f := range p.Frames {
		frames = append(frames, words.Code(shortFunction(f.Function))+": "+f.summary())
	}
	d.Add(frames)

	if p.Recommended == nil {
		d.Say("A test gets only the arguments. Global variables, files and other goroutines are not rebuilt.")
		return d
	}
	d.Add(p.nextStep())
	if gaps := p.Recommended.Gaps; len(gaps) > 0 {
		const advice = "If the fixed code uses such a value, give the test one, or it will go on failing."
		d.Add(doc.Paragraph{Lead: "Not rebuilt:", Body: words.Code(words.List(gaps, "and", 3)) + ". " + advice})
	}
	return d
}

// nextStep says where the recommended test is, and what to do with it.
func (p Panic) nextStep() doc.Paragraph {
	test := p.Recommended
	if p.Written != "" {
		command := shellCode("go", "test", "-run", "^"+test.Test+"$", test.Package)
		proof := shellCode("flakeodds", "prove", "--base", "HEAD", "--test", test.Package+"::"+test.Test)
		body := words.Code(p.Written) + ". Until the fix, " + command + " fails. Prove the fix, before you commit it, with " + proof + "."
		return doc.Paragraph{Lead: "Written:", Body: body}
	}

	next := "It belongs in a checkout of " + words.Code(test.Package) + "."
	if test.Installable() {
		next = "`--write` puts it into " + words.Code(test.Package) + "."
	}
	body := words.Code(test.File) + ", the outermost, since the fix may be anywhere under it. " + next
	return doc.Paragraph{Lead: "Recommended:", Body: body}
}

// summary says what became of the frame's test.
func (f Frame) summary() string {
	if f.Verified {
		return fmt.Sprintf("%s panics alike, %d times of %d.", words.Code(f.Test), f.Runs, f.Runs)
	}

	text := "no test, since " + words.Line(f.Reason) + "."
	if len(f.Gaps) > 0 {
		text += " Not rebuilt: " + words.Code(words.List(f.Gaps, "and", 2)) + "."
	}
	return text
}

var majorVersion = regexp.MustCompile(`/v\d+\.`)

// shortFunction turns a symbol such as example.com/queue/v2.Drain into queue.Drain.
func shortFunction(symbol string) string {
	short := path.Base(majorVersion.ReplaceAllString(symbol, "."))
	// A symbol has %2e for each dot in the last part of its import path.
	return strings.ReplaceAll(short, "%2e", ".")
}

func heading(title string) doc.Heading { return doc.Heading{Level: 3, Title: title} }

func shellCode(args ...string) string { return words.Code(words.Shell(args)) }

// JSON adds the result's fields to an object.
func (r Result) JSON(o *doc.Object) {
	doc.Field(o, "watched", r.Watched)
	doc.Field(o, "runs", r.Runs)
	doc.Field(o, "failed", r.Failed)
	doc.Field(o, "folder", r.Folder)
	doc.Values(o, "panics", r.Panics)
}

// Document tells the user what to do with the program.
func (r BuildResult) Document() doc.Document {
	var d doc.Document
	d.Add(heading("Built, with " + words.Count(r.Watched, "function") + " watched"))
	d.Say(
		"When it panics, it saves their arguments in the folder that "+words.Code(watch.FolderVariable)+" names,",
		"or else in `flakeodds/captures` in its user's cache folder.",
		"Those files can hold secrets. Bring them to this checkout, and run `flakeodds recrash gen FOLDER`.",
	)
	return d
}

// JSON adds the result's fields to an object.
func (r BuildResult) JSON(o *doc.Object) {
	doc.Field(o, "watched", r.Watched)
}
