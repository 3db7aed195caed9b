package e2e

// This file has the stories in which the fix brings its own test, which `prove` copies onto the base.

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestProveANewTest(t *testing.T) {
	slow(t, "it starts Node.js many times")
	t.Parallel()
	if _, err := exec.LookPath("node"); err != nil {
		t.Skip("this test needs Node.js")
	}
	const (
		buggy   = "exports.toCents = (price) => Math.floor(price * 100);\n"
		mended  = "exports.toCents = (price) => Math.round(price * 100);\n"
		sleeper = "function sleep(ms) { exports.slept = ms; }\n"
		comment = "// A comment.\n"
		prelude = "const { equal } = require('node:assert');\nconst { test } = require('node:test');\nconst price = require('../price');\n"
		whole   = "test('is whole', () => equal(price.toCents(1), 100));\n"
		rounds  = "test('rounds', () => equal(price.toCents(0.57), 57));\n"
	)
	for name, c := range map[string]struct {
		baseTests, baseCode string
		tests, code         string
		others              map[string]string
		command             string
		exit                int
		says                []string
	}{
		"a fix": {
			tests: whole + "test('rounds', () => equal(price.toCents(require('./fixtures/odd')), 57));\n", code: mended,
			others: map[string]string{"test/fixtures/odd.json": "0.57"},
			says:   []string{"is fixed", "failed 5/5", "passed 5/5", "`test/price.test.js` and `test/fixtures/odd.json`"},
		},
		"a command": {tests: whole + rounds, code: mended, command: "-- node test/price.test.js", says: []string{"is fixed"}},
		"no fix":    {tests: whole + rounds, code: buggy + comment, exit: 1, says: []string{"is not fixed"}},
		"only a sleep": {
			baseCode: sleeper + "sleep(5);\n", code: buggy + sleeper + "sleep(50);\n",
			tests: whole + "test('rounds', () => equal(price.slept > 20, true));\n", exit: 1, says: []string{"its margin only widened"},
		},
		"only the test": {tests: whole + rounds, code: buggy, exit: 3, says: []string{"the change holds nothing but"}},
		"a fix in the test's file": {
			tests: whole + "price.toCents = (p) => Math.round(p * 100);\n" + rounds, code: buggy + comment,
			exit: 1, says: []string{"the fix lies in the files that were copied"},
		},
		"a renamed test": {
			baseTests: strings.Replace(rounds, "rounds", "is exact", 1), tests: rounds, code: mended,
			exit: 3, says: []string{"the base's `is exact` renamed"},
		},
		"a new name": {
			tests: whole + "test('rounds', () => equal(price.round(1), 1));\n", code: buggy + "exports.round = Math.round;\n",
			exit: 3, says: []string{"only because the base lacks `round`"},
		},
		"a new module": {
			tests: "require('../tax');\n" + whole + rounds, code: mended, others: map[string]string{"tax.js": comment},
			exit: 3, says: []string{"cannot run on the base"},
		},
		"a broken base": {
			tests: "test('is whole', () => equal(price.toCents(0.58), 58));\n" + rounds, code: mended,
			exit: 3, says: []string{"every other test beside the new one"},
		},
		"an ignored file": {
			tests: whole + "test('rounds', () => equal(require('fs').existsSync(__dirname + '/../built'), true));\n", code: buggy + comment,
			others: map[string]string{"built": ""}, exit: 3, says: []string{"not in a fresh checkout"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := filepath.Join(t.TempDir(), "work")
			write(t, dir, map[string]string{".gitignore": "built\n", "price.js": buggy + c.baseCode, "test/price.test.js": prelude + whole + c.baseTests})
			commitAll(t, dir)
			write(t, dir, map[string]string{"price.js": c.code, "test/price.test.js": prelude + c.tests})
			write(t, dir, c.others)

			out := filepath.Join(t.TempDir(), "proof")
			args := append([]string{"prove", "--base", "main", "-n", "5", "--out", out, "--test", "rounds"}, strings.Fields(c.command)...)
			flakeodds(t, dir, nil, args...).wantCode(c.exit).says(c.says...)
			if c.exit == 0 {
				contains(t, read(t, out, "head", "flakeodds.json"), `"provoked":true`, `"cause":"regression-test"`)
			}
		})
	}
}
