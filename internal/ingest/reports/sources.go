package reports

import (
	"crypto/sha256"
	"encoding/hex"
	"path"
	"slices"
	"strings"

	"github.com/flakeodds/flakeodds/history"
)

const (
	// maxSources bounds the digests that are stored for a batch.
	maxSources = 256
	// maxFilesApart is the size of the largest batch in which each dated file is a source of its own.
	// The sources must stay as they are, or those that the first release recorded would not be known again.
	maxFilesApart = 32
)

// sources divides a batch into the parts that a re-run or a build cache can
// bring back unchanged: its loose files, and its folders that hold reports.
// Too many of those are gathered by top folder, and then into one.
func sources(files []parsedFile, folder string) []history.Source {
	byTopFolder := func(f parsedFile) string {
		first, _, _ := strings.Cut(strings.TrimPrefix(f.name, folder+"/"), "/")
		return path.Join(folder, first)
	}
	byFileOrFolder := func(f parsedFile) string {
		isLoose := f.name == byTopFolder(f)
		// A stale file shows by its timestamp, which is worth a digest while there are few.
		if isLoose || f.Dated && len(files) <= maxFilesApart {
			return f.name
		}
		return path.Dir(f.name)
	}

	for _, nameOf := range []func(parsedFile) string{byFileOrFolder, byTopFolder} {
		if len(resultCounts(files, nameOf)) <= maxSources {
			return gather(files, nameOf)
		}
	}
	return gather(files, func(parsedFile) string { return folder })
}

// resultCounts returns how many results the files of each name have.
func resultCounts(files []parsedFile, nameOf func(parsedFile) string) map[string]int {
	counts := map[string]int{}
	for _, f := range files {
		counts[nameOf(f)] += len(f.Results)
	}
	return counts
}

// gather makes one source of all the files to which nameOf gives the same name.
func gather(files []parsedFile, nameOf func(parsedFile) string) []history.Source {
	var found []history.Source
	var toDigest [][]byte // toDigest[i] holds the name and the digest of each file of found[i].
	index := map[string]int{}
	counts := resultCounts(files, nameOf)
	for _, f := range files {
		name := nameOf(f)
		at, ok := index[name]
		if ok {
			// Growing by steps would leave several copies of a large batch in memory.
			room := slices.Grow(found[at].Results, counts[name]-len(found[at].Results))
			found[at].Results = append(room, f.Results...)
		} else {
			at = len(found)
			index[name] = at
			found = append(found, history.Source{Name: path.Join(f.fixed, name), Results: slices.Clip(f.Results)})
			toDigest = append(toDigest, nil)
		}
		found[at].Dated = found[at].Dated || f.Dated
		toDigest[at] = append(toDigest[at], f.name+"\x00"...)
		toDigest[at] = append(toDigest[at], f.digest...)
		if f.digest != nil {
			found[at].Reports = append(found[at].Reports, f.report())
		}
	}

	for at := range found {
		found[at].Digest = shortDigest(toDigest[at])
	}
	return found
}

func shortDigest(content []byte) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:6])
}

// report returns what the history needs to know the file again.
func (f parsedFile) report() history.Report {
	r := history.Report{
		Name:      f.path(),
		Digest:    f.digestAs(f.name),
		Timestamp: f.fingerprint.Timestamp,
		Package:   f.pkg,
		Results:   len(f.Results),
	}
	if r.Timestamp != "" {
		r.Digest = f.digestAs("")
	}

	// A pattern that starts higher or lower gives the file a longer or shorter name.
	name := f.fullPath()
	for found := true; found; _, name, found = strings.Cut(name, "/") {
		r.Aliases = append(r.Aliases, f.digestAs(name))
	}
	return r
}

// digestAs returns the digest of a source that holds only this file, under a name.
func (f parsedFile) digestAs(name string) string {
	return shortDigest(append([]byte(name+"\x00"), f.digest...))
}
