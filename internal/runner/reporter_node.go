package runner

import (
	_ "embed"
	"path/filepath"
	"strconv"
)

var (
	//go:embed helpers/preload.cjs
	nodePreload string
	//go:embed helpers/results.cjs
	nodeResults string
	//go:embed helpers/jest.cjs
	jestHelper string
	//go:embed helpers/vitest.mjs
	vitestHelper string
	//go:embed helpers/vitest-settings.mjs
	vitestSettingsHelper string
)

// nodeReporter has every Node process load a helper, which finds out whether it is node:test, jest, vitest or mocha.
var nodeReporter = &Reporter{
	Starts: func(args []string) bool { return startsAny(args, "jest", "vitest", "mocha") },
	Ask: func(r *Request) {
		r.addOption("NODE_OPTIONS", "--require "+strconv.Quote(filepath.Join(r.Helpers, "preload.cjs")))
	},
	Helpers: map[string]string{
		"preload.cjs": nodePreload,
		"results.cjs": nodeResults,
		"jest.cjs":    jestHelper,
		"vitest.mjs":  vitestHelper,

		"node_modules/vitest.mjs":          VitestLoader("../vitest.mjs"),
		"vitest-settings.mjs":              vitestSettingsHelper,
		"node_modules/vitest-settings.mjs": VitestLoader("../vitest-settings.mjs"),
	},
}

// VitestLoader returns the text of a module that stands for one of our reporters, and belongs in a folder named node_modules.
// Vitest lets Node load such a module. It gives any other to vite, which from version 6 refuses a file outside the project.
func VitestLoader(reporter string) string {
	return "export { default } from " + strconv.Quote(reporter) + ";\n"
}
