package view

import (
	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/incident"
	"github.com/flakeodds/flakeodds/internal/output/doc"
)

// ProblemsJSON adds the failing tests, with those of an incident as one entry.
func ProblemsJSON(o *doc.Object, problems []Named) {
	doc.Items(o, "problems", problems, problemOf)
}

type problemJSON struct {
	Name        string           `json:"name"`
	Incident    bool             `json:"incident"`
	Tests       []string         `json:"tests"`
	Urgency     incident.Urgency `json:"urgency"`
	FailedJobs  int              `json:"failed_jobs"`
	RedJobs     int              `json:"red_jobs"`
	LastFailure *analyzer.Labels `json:"last_failure,omitempty"`
	FirstLine   string           `json:"first_line,omitempty"`
}

func problemOf(p *Named) problemJSON {
	problem := problemJSON{
		Name:        p.Name.Text,
		Incident:    p.IsIncident(),
		Urgency:     p.Urgency,
		FailedJobs:  len(p.Jobs),
		RedJobs:     p.RedJobs,
		LastFailure: p.Last().Labels,
		FirstLine:   p.FirstLine(),
	}
	for _, s := range p.Tests {
		problem.Tests = append(problem.Tests, s.Test.String())
	}
	return problem
}
