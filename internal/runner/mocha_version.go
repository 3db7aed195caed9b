package runner

import (
	"path"
	"regexp"
	"slices"
)

var beforeMocha6 = regexp.MustCompile(`"version"\s*:\s*"[0-5]\.`)

// knownToMocha drops the arguments that the project's mocha would refuse. Before version 6, no option can be turned off.
func (j Job) knownToMocha(args []string) []string {
	for _, dir := range FoldersFrom(j.Dir) {
		manifest := j.ReadOwn(path.Join(dir, "node_modules/mocha/package.json"))
		if beforeMocha6.MatchString(manifest) {
			negations := []string{"--no-bail", "--no-invert", "--no-parallel"}
			return slices.DeleteFunc(args, func(arg string) bool { return slices.Contains(negations, arg) })
		}
		if manifest != "" {
			break
		}
	}
	return args
}
