// Package gotool runs the go command in the user's module, with changed files
// that only that command sees. The user's own files are never written.
//
// ParseArgs sorts the arguments that the user gave for `go test` or `go build`,
// and Open makes a Tool of them. The Tool lists packages and runs commands.
//
// An Editor changes the text of a file, and leaves its lines where they are.
//
// An Overlay holds the changed files, and gives the flags that make the go command
// use them. Most go through Go's -overlay flag. A new package, or a change to a
// dependency, also needs an edited copy of go.mod or go.work; see modules.go.
package gotool
