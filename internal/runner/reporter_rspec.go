package runner

import (
	_ "embed"
	"path/filepath"
	"strconv"
)

//go:embed helpers/flakeodds_rspec.rb
var rspecHelper string

// rspecReporter serves only a whole suite. The command for one example writes JUnit.
var rspecReporter = &Reporter{
	Starts: func(args []string) bool { return startsAny(withoutBundler(args), "rspec") },
	Ask: func(r *Request) {
		if r.IsSuite {
			r.addOption("SPEC_OPTS", "--no-fail-fast --require "+strconv.Quote(filepath.Join(r.Helpers, "flakeodds_rspec.rb")))
		}
	},
	Helpers: map[string]string{"flakeodds_rspec.rb": rspecHelper},
}

// withoutBundler returns the command that `bundle exec` starts.
func withoutBundler(args []string) []string {
	if len(args) > 2 && args[0] == "bundle" && args[1] == "exec" {
		return args[2:]
	}
	return args
}
