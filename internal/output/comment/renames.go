package comment

import (
	"fmt"
	"slices"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/output/doc"
	"github.com/flakeodds/flakeodds/internal/output/view"
	"github.com/flakeodds/flakeodds/internal/output/words"
)

// renames suggests the command for each flaky test that seems to have a new name, unless its verdict does.
func (c Comment) renames(maxItems int) doc.Document {
	const maxRenames = 10
	renames := slices.DeleteFunc(slices.Clone(c.Review.Renames), func(e analyzer.Event) bool {
		return slices.ContainsFunc(c.Verdicts, func(v analyzer.Verdict) bool { return v.Test.TestID == e.Test && v.RenamedTo != nil })
	})
	shown := first(renames, min(maxItems, maxRenames))

	var d doc.Document
	for _, e := range shown {
		d.Say(fmt.Sprintf("The flaky test %s is gone, and %s is new.", words.Code(e.Test.String()), words.Code(e.To.String())),
			"If they are one test, a maintainer can keep its record and its quarantine with "+view.RenameCommand(e.Test, e.To)+".")
	}
	if more := len(renames) - len(shown); more > 0 {
		d.Say(words.Count(more, "more flaky test") + " may have been renamed.")
	}
	return d
}
