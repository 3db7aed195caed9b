// Package recrash turns a Go panic into tests that raise it every time. It
// follows ReCrash (Artzi, Kim and Ernst, ECOOP 2008): keep each function's
// arguments while it runs, and call it with them again.
//
// A function is watched if its code has been changed to save its arguments when
// a panic leaves it. The file that one panic leaves behind is a capture, which has
// a frame for each watched call. Each frame may become a test. That test is
// verified if it panics on the unchanged code as the capture did, every time.
//
// Start at Job.Test, in test.go, which goes through all the steps:
//
//  1. selection.go chooses the functions to watch, from a stack or from the history.
//  2. instrument.go prepares a build in which they are watched.
//  3. attempt.go repeats `go test` until a panic comes, and capture.go reads what it saved.
//  4. generate.go and frames.go make a test for each frame: candidates.go writes some, and verify.go runs them.
//  5. finish.go installs the recommended tests, and completes the Result, which view.go shows.
//
// For a program that runs elsewhere, Job.Build stops after step 2, and Job.Generate starts at step 4.
//
// The subpackages do the work on Go itself. splice rewrites the user's source,
// watch is the code that this source then calls, and source writes a test from a
// frame. Package gotool runs the go command.
package recrash
