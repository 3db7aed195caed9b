package runner

func init() {
	register(&Runner{
		Name:     "rspec",
		Signs:    Signs{RootNames: []string{"rspec"}},
		SameName: DifferentTests,

		Launcher: rspecLauncher,
		Console: &Console{
			Passed:     []string{`\b[1-9]\d* examples\b`},
			Skipped:    []string{`\b[1-9]\d* pending\b`},
			NothingRan: []string{`\b0 examples`},
		},
		Reporter: rspecReporter,
		Masks:    rspecMasks,
	})
}

var rspecMasks = Masks{
	Language: Ruby,
	Dialects: []string{"rspec"},
	InTests: []Mask{
		{Pattern: `\bretry:|:retry\b(\s*=>)?|:flaky\b|\bflaky:`, Retries: true, IsOption: true},
		{Pattern: `\b(skip|pending):|:(skip|pending)\b`, IsOption: true},
		{Pattern: `(?m)(^|\{|\bdo\b)[ \t]*(skip|pending)([ \t]*$|\(|[ \t]+(["'}]|if\b|unless\b))`},
		{Pattern: `(?m)^[ \t]*(RSpec\.)?x(it|specify|example|scenario|describe|context)\b`},
		{Pattern: `\brun_with_retry\b.*`, Retries: true},
	},
	InSettings: []MaskSettings{{Files: `(^|/)spec/.*\.rb$`, Masks: []Mask{
		{Pattern: `\bdefault_retry_count\s*=|\brun_with_retry\b.*`, Retries: true},
	}}},
}
