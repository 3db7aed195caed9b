package action

import (
	"os"
	"path"
	"strings"
)

// patterns returns the `reports` input with the host's paths made the container's.
// The runner translates only the first line of a variable.
func (j *job) patterns() []string {
	name := path.Base(j.Getenv("GITHUB_REPOSITORY"))
	mounts := [][2]string{{"/" + name + "/" + name + "/", j.workspace}, {"/_temp/", j.Getenv("RUNNER_TEMP")}}
	if parent := j.Getenv("RUNNER_WORKSPACE"); parent != "" {
		mounts = append([][2]string{{parent + "/" + name + "/", j.workspace}}, mounts...)
	}
	var patterns []string
	for _, line := range j.inputs.reports {
		pattern, excludes := strings.CutPrefix(line, "!")
		for _, mount := range mounts {
			at := strings.Index(pattern+"/", mount[0])
			if at < 0 || !path.IsAbs(pattern) || mount[1] == "" {
				continue
			}
			end := min(len(pattern), at+len(mount[0]))
			if _, err := os.Stat(pattern[:end]); err != nil {
				pattern = path.Join(mount[1], pattern[end:])
				break
			}
		}
		// From the workspace, a pattern gives the same batches however it was written.
		if inside, ok := strings.CutPrefix(pattern+"/", j.workspace+"/"); ok && j.workspace != "" {
			pattern = path.Clean(inside)
		}
		if excludes {
			pattern = "!" + pattern
		}
		patterns = append(patterns, pattern)
	}
	return patterns
}
