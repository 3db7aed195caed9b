//go:build linux

package bench

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// A suite has 50 tests a package. One test in a hundred is flaky, at 1% to 10%, and one in 200 is skipped.
type suite struct {
	*rand.Rand
	tests int
	// jobs is how many jobs of a matrix run the whole suite on each commit.
	jobs int
}

const perPackage = 50

func newSuite(tests int) suite {
	return suite{Rand: rand.New(rand.NewPCG(1, 2)), tests: tests, jobs: 1}
}

func class(test int) string {
	return fmt.Sprintf("example.com/shop/internal/service%04d", test/perPackage)
}
func name(test int) string  { return fmt.Sprintf("TestHandlesRequestCase%06d", test) }
func flaky(test int) bool   { return test%100 == 37 }
func skipped(test int) bool { return test%200 == 11 }

// fails decides by chance whether a test fails this time.
func (s suite) fails(test int) bool {
	percent := 1 + test/100%10
	return flaky(test) && s.Float64() < float64(percent)/100
}

// seconds is a duration that varies from run to run, as real ones do.
func (s suite) seconds(test int) float64 { return float64(1+test%40) * 0.01 * (0.5 + s.ExpFloat64()) }

// failure is a failure's text, with the ports, ids and durations that differ each time.
func (s suite) failure(test int) string {
	const text = `=== RUN   %[1]s
    service_test.go:%[2]d: connecting to 127.0.0.1:%[3]d
    service_test.go:%[4]d: request %[5]x timed out after %[6]dms
--- FAIL: %[1]s (5.00s)`
	line := 20 + test%90
	return fmt.Sprintf(text, name(test), line, 32768+s.IntN(28000), line+4, s.Uint32(), 5000+s.IntN(50))
}

const suiteStart = `	<testsuite tests="%d" name=%q timestamp=%q>
		<properties>
			<property name="go.version" value="go1.26 linux/amd64"></property>
		</properties>
`

// write makes one run's report, as gotestsum does, with so many bytes of output for each test.
func (s suite) write(b *testing.B, path string, outputBytes int) {
	b.Helper()
	must(b, os.MkdirAll(filepath.Dir(path), 0o755))
	file, err := os.Create(path)
	must(b, err)
	out := bufio.NewWriter(file)

	const logLine = "2026-01-01T00:00:00Z level=info msg=&quot;handled &lt;request&gt;&quot; status=200\n"
	fmt.Fprint(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n")
	for test := range s.tests {
		if test%perPackage == 0 {
			timestamp := time.Unix(1767225600+s.Int64N(1e7), 0).UTC().Format(time.RFC3339)
			fmt.Fprintf(out, suiteStart, perPackage, class(test), timestamp)
		}
		fmt.Fprintf(out, "\t\t<testcase classname=%q name=%q time=\"%f\">", class(test), name(test), s.seconds(test))
		switch {
		case s.fails(test):
			fmt.Fprintf(out, `<failure message="Failed" type="">%s</failure>`, strings.ReplaceAll(s.failure(test), "\n", "&#xA;"))
		case skipped(test):
			fmt.Fprint(out, `<skipped message="needs a database"></skipped>`)
		case outputBytes > 0:
			fmt.Fprintf(out, "<system-out>%s</system-out>", strings.Repeat(logLine, outputBytes/len(logLine)))
		}
		fmt.Fprint(out, "</testcase>\n")
		if (test+1)%perPackage == 0 {
			fmt.Fprint(out, "\t</testsuite>\n")
		}
	}
	fmt.Fprint(out, "</testsuites>\n")

	must(b, out.Flush())
	must(b, file.Close())
}
