package view

import (
	"time"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/output/doc"
	"github.com/flakeodds/flakeodds/internal/output/words"
)

// Quarantine lists the quarantined tests, or says that there are none.
func Quarantine(all []analyzer.Quarantine) doc.Document {
	var d doc.Document
	if len(all) == 0 {
		d.Say("No test is in quarantine.")
	} else {
		d.Add(QuarantineTable(all, nil))
	}
	return d
}

// QuarantineTable has a row for each quarantined test.
func QuarantineTable(all []analyzer.Quarantine, pages Linker) doc.Table {
	table := doc.Table{Header: []string{"Test", "Since", "Age", "Failed then", "Reason"}, NameLast: true}
	for _, q := range all {
		age := Days(q.Age)
		if q.Overdue {
			age += ", overdue"
		}
		reason := words.Code(q.Reason)
		if q.Auto {
			reason = "Automatic"
		}
		table.AddRow(
			TestCell(q.Test, pages.URL(q.Test)),
			doc.Plain(q.Since.Format(time.DateOnly)).SortedBy(float64(q.Since.Unix())),
			doc.Plain(age).SortedBy(q.Age.Hours()),
			RateCell(CountAndRate(q.Fraction), q.Fraction),
			doc.Plain(reason),
		)
	}
	return table
}

// QuarantineJSON adds the quarantined tests.
func QuarantineJSON(o *doc.Object, all []analyzer.Quarantine) {
	doc.Items(o, "quarantine", all, quarantineOf)
}

type quarantineJSON struct {
	Test     string       `json:"test"`
	Since    time.Time    `json:"since"`
	Days     int          `json:"age_days"`
	Overdue  bool         `json:"overdue"`
	Reason   string       `json:"reason"`
	Auto     bool         `json:"auto"`
	Fraction FractionJSON `json:"fraction"`
}

func quarantineOf(q *analyzer.Quarantine) quarantineJSON {
	return quarantineJSON{
		Test:     q.Test.String(),
		Since:    q.Since,
		Days:     int(q.Age.Hours() / 24),
		Overdue:  q.Overdue,
		Reason:   q.Reason,
		Auto:     q.Auto,
		Fraction: FractionJSON(q.Fraction),
	}
}
