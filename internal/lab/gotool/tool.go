package gotool

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"go/version"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/flakeodds/flakeodds/internal/sys/process"
)

// A Tool is the go command in the user's module.
type Tool struct {
	Args Args
	// program is the go command's name or path.
	program string
	env     []string
	goEnv   goEnv
}

// goEnv holds what we need of `go env`. GOWORK is empty if no workspace is in use.
type goEnv struct {
	GOMOD, GOWORK, GOMODCACHE, GOFLAGS, GOVERSION string
}

// Open finds the go command and the module, and checks that code can be watched there.
func Open(ctx context.Context, env []string, args Args) (*Tool, error) {
	t := &Tool{Args: args, program: "go", env: env}
	text, err := t.output(ctx, "env", "-json", "GOMOD", "GOWORK", "GOMODCACHE", "GOFLAGS", "GOVERSION")
	if errors.Is(err, exec.ErrNotFound) {
		return nil, errors.New("recrash needs the go command; install Go, and put it on PATH")
	}
	if err != nil {
		return nil, err
	}

	if err := json.Unmarshal(text, &t.goEnv); err != nil {
		return nil, fmt.Errorf("cannot read `go env`: %w", err)
	}
	if t.goEnv.GOWORK == "off" {
		t.goEnv.GOWORK = ""
	}
	if err := t.goEnv.check(); err != nil {
		return nil, err
	}
	return t, nil
}

// At returns the go command at a path, and checks nothing. Its overlays can hold only files of the user's own modules.
func At(program string, env []string, args Args) *Tool {
	return &Tool{Args: args, program: program, env: env}
}

// Getenv returns what `go env` says of a variable.
func (t *Tool) Getenv(ctx context.Context, name string) (string, error) {
	text, err := t.output(ctx, "env", name)
	return strings.TrimSpace(string(text)), err
}

// check says why no code can be watched with these settings, if that is so.
func (e goEnv) check() error {
	if _, err := ParseArgs(strings.Fields(e.GOFLAGS)); err != nil {
		return fmt.Errorf("GOFLAGS: %w", err)
	}

	inModule := e.GOMOD != "" && e.GOMOD != os.DevNull
	switch {
	case version.IsValid(e.GOVERSION) && version.Compare(e.GOVERSION, "go1.22") < 0:
		return fmt.Errorf("recrash needs Go 1.22 or later, and this is %s; upgrade it, or set GOTOOLCHAIN", e.GOVERSION)
	case !inModule && e.GOWORK == "":
		return errors.New("this folder is in no Go module; change to one, or run `go mod init`")
	case e.inModuleCache(e.GOMOD):
		return errors.New("this module is in Go's module cache, where no file can be replaced; copy it elsewhere")
	}
	return nil
}

func (e goEnv) inModuleCache(path string) bool {
	return e.GOMODCACHE != "" && strings.HasPrefix(path, filepath.Clean(e.GOMODCACHE)+string(filepath.Separator))
}

// Run runs a program in a folder, and ends whatever it leaves running.
func (t *Tool) Run(ctx context.Context, dir string, stdout, stderr io.Writer, args ...string) error {
	cmd := process.Command(ctx, args...)
	cmd.Dir = dir
	cmd.Env = t.env
	cmd.Stdout = stdout
	cmd.Stderr = stderr
	cmd.Cancel = func() error {
		// An interrupt, unlike a kill, lets the go command remove its temporary files.
		process.Interrupt(cmd.Process)
		return nil
	}
	return process.Run(cmd)
}

// Go runs the go command in the user's module.
func (t *Tool) Go(ctx context.Context, stdout, stderr io.Writer, args ...string) error {
	return t.Run(ctx, t.Args.Dir, stdout, stderr, append([]string{t.program}, args...)...)
}

// output runs the go command, and returns what it prints.
func (t *Tool) output(ctx context.Context, args ...string) ([]byte, error) {
	var stdout, stderr bytes.Buffer
	if err := t.Go(ctx, &stdout, &stderr, args...); err != nil {
		return nil, fmt.Errorf("`go %s` failed (%w): %s", args[0], err, strings.TrimSpace(stderr.String()))
	}
	return stdout.Bytes(), nil
}
