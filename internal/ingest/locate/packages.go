package locate

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/flakeodds/flakeodds/analyzer"
)

var goTestName = regexp.MustCompile(`^((?:Test|Example|Fuzz|Benchmark)[\pL\pN_]*)(?:/([^/]*).*)?$`)

// byGoPackage looks for a Go test's function among the files of its package. A subtest is in its parent's file.
func (s *Sources) byGoPackage(t *analyzer.Test) []string {
	name := goTestName.FindStringSubmatch(t.Name)
	if name == nil {
		return nil
	}
	var files []string
	for _, dir := range s.goFolders(cmp.Or(t.Class, t.Scope)) {
		files = append(files, s.goTestFilesIn(dir)...)
	}

	found := s.where(files, func(text string) bool { return strings.Contains(text, "\nfunc "+name[1]+"(") })
	if len(found) == 0 || !strings.HasPrefix(name[2], "Test") {
		return found
	}
	// A suite's method runs as a subtest, and may be in another file than the function that starts the suite.
	method := s.where(files, func(text string) bool { return strings.Contains(text, ") "+name[2]+"(") })
	if len(method) == 0 || len(found) == 1 && slices.Contains(method, found[0]) {
		return found
	}
	return method
}

// goFolders returns the folders that have an import path, by the innermost module that holds it.
func (s *Sources) goFolders(importPath string) []string {
	if s.goModules == nil {
		s.goModules = map[string][]string{}
		missed := s.missed
		for _, file := range s.byName["go.mod"] {
			module := modfile.ModulePath([]byte(s.text(file)))
			s.goModules[module] = append(s.goModules[module], path.Dir(file))
		}
		// A sparse checkout may lack other modules, and an import path names its own.
		s.missed = missed
		delete(s.goModules, "")
	}

	for module := importPath; module != path.Dir(module); module = path.Dir(module) {
		var dirs []string
		for _, root := range s.goModules[module] {
			dirs = append(dirs, path.Join(root, strings.TrimPrefix(importPath, module)))
		}
		if len(dirs) > 0 {
			return dirs
		}
	}
	return nil
}

func (s *Sources) goTestFilesIn(dir string) []string {
	prefix := strings.TrimPrefix(dir+"/", "./")
	first, _ := slices.BinarySearch(s.files, prefix)
	var files []string
	for _, file := range s.files[first:] {
		if !strings.HasPrefix(file, prefix) {
			break
		}
		if strings.HasSuffix(file, "_test.go") && path.Dir(file) == dir {
			files = append(files, file)
		}
	}
	return files
}
