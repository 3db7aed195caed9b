package runner

// `flakeodds test` writes one report for any runner. Its tests already have their ids, so no runner's rules apply again.
const (
	// RunnerAttribute, on a <testsuite>, names the runner that ran its tests. The suite's hostname is their scope.
	RunnerAttribute = "flakeodds-runner"
	// KindAttribute, on such a suite, is "build" or "hook" if its cases are no tests, and "ambiguous" if several tests may share a name.
	KindAttribute = "flakeodds-kind"
	// AloneAttribute marks a retry that was made outside the suite. On a <testcase> it marks the pass that ended the retries.
	AloneAttribute = "flakeodds-alone"
)

var settledKinds = map[string]Kind{"build": KindBuild, "hook": KindHook}

// settledRunner returns the rules for a suite that `flakeodds test` wrote, or nil for any other.
func settledRunner(tag *Tag) *Runner {
	name := tag.Attr(RunnerAttribute)
	if name == nil {
		return nil
	}
	ran := named(string(name))
	kind := settledKinds[string(tag.Attr(KindAttribute))]
	sameName := Repeats
	if string(tag.Attr(KindAttribute)) == "ambiguous" {
		sameName = Unclear
	}
	return &Runner{
		Name:      ran.Name,
		Anonymous: ran.Anonymous,
		Classify:  func(c *Case) { c.Kind = kind },
		Identify:  func(c *Case) { c.Scope = c.Suite.Host },
		Folding:   ran.Folding,
		Class:     ran.Class,
		SameName:  sameName,
	}
}
