package failure

import (
	"encoding/csv"
	"os"
	"strings"
	"testing"
)

type text struct{ kind, message, body string }

func (t text) signature() string { return Describe(t.kind, t.message, t.body).Signature }

func TestSignatures(t *testing.T) {
	goFailure := func(line string) text {
		return text{"", "Failed", "=== RUN   TestX\n    " + line + "\n--- FAIL: TestX (0.01s)"}
	}
	java := func(frame string) text {
		const kind = "java.lang.AssertionError"
		return text{kind, "", kind + "\n\tat org.junit.Assert.fail(Assert.java:86)\n\tat " + frame}
	}
	for name, c := range map[string]struct {
		a, b text
		same bool
	}{
		"ports and lines": {
			goFailure("x_test.go:11: dial 127.0.0.1:4021: refused"),
			goFailure("x_test.go:40: dial 10.0.0.7:80: refused"),
			true,
		},
		"ids and folders": {
			text{message: "no /tmp/aqx/db.lock for 3f2a-77c1 at 0xc000"},
			text{message: `no C:\Temp\zzy\db.lock for 9b1e-0a44 at 0xc9f8`},
			true,
		},
		"other words":  {goFailure("x_test.go:11: timed out"), goFailure("x_test.go:11: wrong order"), false},
		"moved code":   {java("demo.CartTest.adds(CartTest.java:7)"), java("demo.CartTest.adds(CartTest.java:19)"), true},
		"other frames": {java("demo.CartTest.adds(CartTest.java:7)"), java("demo.Stock.sync(Stock.java:7)"), false},
		"other types":  {text{"IOError", "boom", ""}, text{"KeyError", "boom", ""}, false},
	} {
		if same := c.a.signature() == c.b.signature(); same != c.same || c.a.signature() == "" {
			t.Errorf("%s: signatures %q and %q", name, c.a.signature(), c.b.signature())
		}
	}
	// Signatures are stored, so this one may never change.
	if got := goFailure("x_test.go:11: timed out").signature(); got != "a4115270ac" {
		t.Errorf("the frozen signature is now %s", got)
	}
	if got := (text{}).signature(); got != "" {
		t.Errorf("a failure with no text has the signature %q", got)
	}
}

func TestARethrownExceptionKeepsItsCause(t *testing.T) {
	const kind = "java.io.IOException"
	direct := Describe(kind, "no blocks left", "")
	for _, message := range []string{kind + ": no blocks left", kind + ": " + kind + ": no blocks left"} {
		if got := Describe(kind, message, "").Unwrapped; got != direct.Signature {
			t.Errorf("%q unwraps to the signature %q, want %q", message, got, direct.Signature)
		}
	}
	if got := Describe("", "Error: Error: boom", "").Unwrapped; got != Describe("", "Error: boom", "").Signature {
		t.Errorf("a repeated name unwraps to the signature %q", got)
	}
	if got := Describe(kind, "java.net.BindException: no blocks left", "").Unwrapped; got != "" {
		t.Errorf("another exception's name was taken away, and left the signature %q", got)
	}
}

func TestMessageIsFoundInGoOutput(t *testing.T) {
	const start = "=== RUN   TestX\n"
	for body, want := range map[string]string{
		start + "    x_test.go:5: starting\n    x_test.go:9: boom\n--- FAIL: TestX":                     "x_test.go:9: boom",
		start + "    x_test.go:9: \n        \tError Trace:\tx_test.go:9\n        \tError:  \tNot equal": "x_test.go:9: Not equal",
		start + "    x_test.go:5: starting\npanic: nil map [recovered]\n\ngoroutine 7 [running]:":       "panic: nil map [recovered]",
		start + "\nexit status 2\n--- FAIL: TestX":                                                      "exit status 2",
		"\uFFFD[31mred\uFFFD[0m": "red",
	} {
		if got := Describe("", "Failed", body).Message; got != want {
			t.Errorf("the message is %q, want %q", got, want)
		}
	}
}

func TestRealFailures(t *testing.T) {
	file, err := os.Open("../../../../shared/data/ozone_ci_failures.csv")
	if err != nil {
		t.Skip("these failures are another project's, and are not part of this repository")
	}
	defer file.Close()
	rows, err := csv.NewReader(file).ReadAll()
	if err != nil {
		t.Fatal(err)
	}

	tests, texts, groups := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for _, row := range rows[1:] {
		test := row[4] + row[5]
		kind, message, frame := row[7], row[8], row[9]
		tests[test] = true
		texts[test+kind+message+frame] = true
		groups[test+Describe(kind, message, "\tat "+frame).Signature] = true
	}
	if got, want := [3]int{len(tests), len(texts), len(groups)}, [3]int{389, 856, 627}; got != want {
		t.Errorf("tests, distinct texts and groups are %v, want %v", got, want)
	}
}

func TestRedact(t *testing.T) {
	const secret = "Zq8x7Wv6Ut5Sr4Qp3On2Ml1K"
	for _, text := range []string{
		"ghp_%s", "github_pat_%s", "AKIA" + strings.ToUpper(secret), "xoxb-%s", "sk-%s", "eyJhbGciOiJIUzI1.%s.sig",
		"Authorization: Bearer %s", `"authorization": "Basic %s"`, "postgres://app:%s@db/x", "DB_PASSWORD=%s", `{"api_key": "%s"}`,
		"https://x/?a=1&sig=%s&b=2", "-----BEGIN RSA PRIVATE KEY-----\n%s\n-----END RSA PRIVATE KEY-----",
		"-----BEGIN PRIVATE KEY-----\n%s…",
	} {
		got := Redact("before " + strings.ReplaceAll(text, "%s", secret))
		leaks := strings.Contains(strings.ToUpper(got), strings.ToUpper(secret))
		if leaks || !strings.HasPrefix(got, "before ") || !strings.Contains(got, redacted) {
			t.Errorf("%s became %q", text, got)
		}
	}

	const inGitHeader = "eC1hY2Nlc3MtdG9rZW46WnE4eDdXdjZVdDVTcjRRcDNPbjJNbDFL"
	if got := Redact("own "+secret+" "+inGitHeader, secret); got != "own [redacted] [redacted]" {
		t.Errorf("the job's own token became %q", got)
	}
	const harmless = "unexpected token: '}' in https://example.com:8080/a at task-runner-for-long-lived-jobs"
	if got := Redact(harmless, "a", ""); got != harmless {
		t.Errorf("harmless text became %q", got)
	}
}
