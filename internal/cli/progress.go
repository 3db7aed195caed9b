package cli

import (
	"fmt"
	"os"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

func (a *app) atTerminal() bool {
	file, ok := a.stderr.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// progress returns a function that shows how far some work is: as a bar at a
// terminal, and otherwise as a line for each tenth.
func (a *app) progress(what string) func(done, total int) {
	var bar *progressbar.ProgressBar
	tenth := -1
	return func(done, total int) {
		switch {
		case total == 0:
		case a.atTerminal():
			if bar == nil {
				bar = progressbar.NewOptions(total, progressbar.OptionSetWriter(a.stderr), progressbar.OptionSetDescription(what),
					progressbar.OptionShowCount(), progressbar.OptionClearOnFinish())
			}
			_ = bar.Set(done) // progress that cannot be shown stops no work
		case 10*done/total > tenth:
			tenth = 10 * done / total
			a.tell(fmt.Sprintf("%d of %d %s", done, total, what))
		}
	}
}
