package partition

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/flakeodds/flakeodds/internal/lab/run"
	"github.com/flakeodds/flakeodds/internal/output/doc"
	"github.com/flakeodds/flakeodds/internal/output/view"
	"github.com/flakeodds/flakeodds/internal/output/words"
)

// partitionCommand writes one of our own commands as code.
func partitionCommand(args ...string) string {
	return words.Code(words.Shell(append([]string{"flakeodds", "partition"}, args...)))
}

// Document lists the first invariants, and gives the next command.
func (m Mined) Document() doc.Document {
	const maxListed = 20
	var d doc.Document
	title := fmt.Sprintf("%s, from %s in %s",
		words.Count(len(m.Invariants), "invariant"), words.Count(m.Variables, "variable"), words.Count(m.Runs, "run"))
	d.Add(doc.Heading{Level: 3, Title: title})

	var lines doc.List
	for _, i := range m.Invariants[:min(len(m.Invariants), maxListed)] {
		lines = append(lines, words.Code(i.Text)+": "+words.Count(i.Violations, "violation")+" a run")
	}
	d.Add(lines)

	next := partitionCommand("explore", m.ClusterFile, "--invariants", m.File)
	d.Say("The list is in "+words.Code(m.File)+", and may be edited.", "Next, run "+next+".")
	return d
}

// JSON adds the result's fields.
func (m Mined) JSON(o *doc.Object) {
	doc.Field(o, "variables", m.Variables)
	doc.Field(o, "file", m.File)
	doc.Items(o, "invariants", m.Invariants, func(e *Equality) *Equality { return e })
}

// Document lists the first failing plans, and says what became of the others.
func (e Explored) Document() doc.Document {
	var d doc.Document
	title := fmt.Sprintf("%d of %s made the workload fail", e.Fraction.Failed, words.Count(len(e.Plans), "plan"))
	d.Add(doc.Heading{Level: 3, Title: title})
	if e.AnyFailed() {
		d.Append(e.failingPlans())
	}
	d.Say(e.remarks()...)
	return d
}

func (e Explored) failingPlans() doc.Document {
	const maxListed = 10
	var lines doc.List
	firstFile := ""
	for i, p := range e.Plans {
		if p.Outcome == PlanFailed && len(lines) < maxListed {
			lines = append(lines, fmt.Sprintf("Plan %d: %s. It said %s.", i+1, p.Words(words.Code), words.Code(p.Output)))
			firstFile = cmp.Or(firstFile, p.File)
		}
	}

	var d doc.Document
	d.Add(lines)
	next := "run " + partitionCommand("replay", firstFile) + ", since one failure may be chance. " +
		"That folder has each failing plan, and the nodes' logs."
	d.Add(doc.Paragraph{Lead: "Next:", Body: next})
	return d
}

func (e Explored) remarks() []string {
	remarks := []string{"With no fault it passed " + words.Count(e.Controls, "time") + "."}
	if n := e.Count(PlanFailedUncut); n > 0 {
		remarks = append(remarks, "But in "+words.Count(n, "plan")+" it failed before any cut, so it is flaky without one too.")
	}
	if n := e.Count(PlanNotReached); n > 0 {
		remarks = append(remarks, "In "+words.Count(n, "plan")+" the moment for the cut never came.")
	}
	if e.Interrupted {
		remarks = append(remarks, "It was stopped early.")
	} else if e.Untried > 0 && !e.AnyFailed() {
		remarks = append(remarks, "Untried: at least "+words.Count(e.Untried, "plan")+"; raise `-n` for those.")
	}
	return remarks
}

// JSON adds the result's fields.
func (e Explored) JSON(o *doc.Object) {
	doc.Field(o, "strategy", e.Strategy)
	doc.Field(o, "seed", e.Seed)
	doc.Field(o, "controls", e.Controls)
	view.TrialsJSON(o, e.Fraction)
	doc.Field(o, "untried", e.Untried)
	doc.Field(o, "interrupted", e.Interrupted)
	doc.Field(o, "folder", e.Folder)
	doc.Items(o, "plans", e.Plans, func(p *TriedPlan) *TriedPlan { return p })
}

// proofCommand returns the command that proves a fix. Only a replay can be told of another cluster file.
func (r Replayed) proofCommand() string {
	if slices.Contains(r.Method.Command, "--file") {
		return "flakeodds prove --base main -- " + words.Shell(r.Method.Command)
	}
	return "flakeodds prove --base main --recipe " + words.Shell(r.Method.Command[len(r.Method.Command)-1:])
}

// Document gives the plan's fraction, its failures, and the command that proves a fix.
func (r Replayed) Document() doc.Document {
	var d doc.Document
	d.Add(r.Headline())
	for _, x := range r.Explanations {
		d.Append(run.CommonFailures(x))
	}

	how := fmt.Sprintf("on a new cluster each time, %s. The trials are in %s.", r.Fault.Words(words.Code), words.Code(r.Method.Folder))
	d.Add(doc.Paragraph{Lead: "How:", Body: how})
	if r.Method.Interrupted {
		d.Say("It was stopped early.")
	}
	if r.AnyFailed() {
		command := r.proofCommand()
		d.Add(doc.Paragraph{Lead: "To prove a fix:", Body: words.Code(command)})
	}
	return d
}
