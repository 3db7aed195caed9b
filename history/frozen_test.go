package history

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/flakeodds/flakeodds/analyzer"
)

// The folders in testdata are frozen: lines may be added to them, but none may change.
const (
	// releasedSample is a whole history branch, as the first release wrote it, with lines added for each later field.
	releasedSample = "testdata/v1"
	// requiresSample has a line of each type with the field "requires". Every release must
	// skip those lines. They are kept apart because they name a feature that no release has.
	requiresSample = "testdata/v1-requires"
	// correctionsSample has the events that change how the other lines are read.
	correctionsSample = "testdata/v1-corrections"
	// appendedSample has a batch that was pushed before it was analyzed.
	appendedSample = "testdata/v1-appended"
)

// frozen returns a repository that has a sample as its history branch.
func frozen(t *testing.T, sample string) repo {
	t.Helper()
	folder := os.DirFS(sample)
	files := map[string]string{}
	must(t, fs.WalkDir(folder, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(folder, path)
		files[path] = string(content)
		return err
	}))

	r := newRepo(t)
	r.put(files)
	return r
}

func TestFormatV1StillOpens(t *testing.T) {
	t.Parallel()
	var want analyzer.Ledger
	for _, e := range sampleEntries() {
		want.Add(e.Labels, e.Sources[0].Results)
	}

	r := frozen(t, releasedSample)
	store := r.open()
	got, problems, err := store.Load(t.Context(), nil)
	must(t, err)
	same(t, "problems", problems, nil)
	same(t, "tests", got.Tests(), want.Tests())
	same(t, "batches", got.Batches, want.Batches)
	same(t, "events", got.Events, sampleEvents())

	// The stored digests and stamps must be understood too.
	receipt, err := store.Write(t.Context(), Update{
		Entries: append(sampleEntries(), entry("new", "a=P")),
		Finish:  func(*analyzer.Ledger) []Page { return samplePages("drawn again") },
	})
	must(t, err)
	same(t, "sources that are known again", len(receipt.Duplicates), len(sampleEntries()))
	same(t, "files that changed", strings.Fields(r.git("diff", "--name-only", DefaultBranch+"~", DefaultBranch)), []string{
		"v1/2026-01/batches/000000.jsonl", "v1/2026-01/tests/000000.jsonl",
	})
}

func TestWriterStillWritesV1(t *testing.T) {
	t.Parallel()
	r := newRepo(t)
	store := r.open()
	for _, u := range sampleUpdates() {
		_, err := store.Write(t.Context(), u)
		must(t, err)
	}

	// The first release's dictionary lines do not state their numbers.
	lineNumber := regexp.MustCompile(`,"at":\d+`)
	everyLine := func(r repo) string { return lineNumber.ReplaceAllString(r.git("grep", "-n", "", DefaultBranch), "") }
	same(t, "the files", everyLine(r), everyLine(frozen(t, releasedSample)))
}

func TestLinesThatRequireALaterReleaseAreSkipped(t *testing.T) {
	t.Parallel()
	got, problems, err := frozen(t, requiresSample).open().Load(t.Context(), nil)
	must(t, err)

	same(t, "batches", spell(got), []string{"plain: b=F"})
	same(t, "events", got.Events, nil)
	const message = `line 1 was skipped: it needs a newer flakeodds, for "example"; upgrade to read it`
	same(t, "problems", problems, []Problem{
		{File: "v1/events.jsonl", Message: message},
		{File: "v1/2026-01/tests/000000.jsonl", Message: message},
		{File: "v1/2026-01/batches/000000.jsonl", Message: message},
	})
}

// A field that no sample holds could be renamed, and stored histories lose it, with no test failing.
func TestFrozenSamplesUseEveryField(t *testing.T) {
	for pattern, lineType := range map[string]reflect.Type{
		"v1/*/tests/*.jsonl":   reflect.TypeFor[testLine](),
		"v1/*/batches/*.jsonl": reflect.TypeFor[batchLine](),
		"v1/events.jsonl":      reflect.TypeFor[eventLine](),
	} {
		for _, field := range jsonFields(lineType) {
			sample := releasedSample
			if field[0] == "requires" {
				sample = requiresSample
			}
			if field[0] == "appended" {
				sample = appendedSample
			}
			if slices.Contains([]string{"to", "run", "until", "subtests", "voids"}, field[0]) && lineType == reflect.TypeFor[eventLine]() {
				sample = correctionsSample
			}
			if !hasField(linesAsArray(t, filepath.Join(sample, pattern)), field) {
				t.Errorf("no line of %s/%s has the field %q; add one", sample, pattern, strings.Join(field, "."))
			}
		}
	}
}

// jsonFields returns the path of each JSON field of a type. Embedded, nested and listed structs are followed.
func jsonFields(of reflect.Type) [][]string {
	for of.Kind() == reflect.Slice || of.Kind() == reflect.Pointer {
		of = of.Elem()
	}
	if of.Kind() != reflect.Struct || of == reflect.TypeFor[time.Time]() {
		return nil
	}

	var paths [][]string
	for _, field := range reflect.VisibleFields(of) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		isFlattened := field.Anonymous && name == ""
		if isFlattened || !field.IsExported() || name == "-" {
			continue
		}
		if name == "" {
			name = field.Name
		}
		paths = append(paths, []string{name})
		for _, inner := range jsonFields(field.Type) {
			paths = append(paths, append([]string{name}, inner...))
		}
	}
	return paths
}

// linesAsArray joins the lines of the files that match a pattern into one JSON array.
func linesAsArray(t *testing.T, pattern string) json.RawMessage {
	t.Helper()
	paths, err := filepath.Glob(pattern)
	must(t, err)

	var lines []json.RawMessage
	for _, path := range paths {
		content, err := os.ReadFile(path)
		must(t, err)
		for line := range bytes.Lines(content) {
			lines = append(lines, line)
		}
	}
	array, err := json.Marshal(lines)
	must(t, err)
	return array
}

// hasField reports whether a JSON value, or any element of it if it is an array, has a field at the path.
func hasField(value json.RawMessage, path []string) bool {
	if len(path) == 0 {
		return value != nil
	}
	var object map[string]json.RawMessage
	if json.Unmarshal(value, &object) == nil {
		return hasField(object[path[0]], path[1:])
	}
	var array []json.RawMessage
	if json.Unmarshal(value, &array) != nil {
		return false
	}
	for _, element := range array {
		if hasField(element, path) {
			return true
		}
	}
	return false
}
