// Package process starts commands so that they can be ended with all their descendants.
package process

import (
	"context"
	"os/exec"
)

// Command returns a command with a process group of its own, which ends with the context.
func Command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Cancel = func() error { KillTree(cmd.Process); return nil }
	isolate(cmd)
	return cmd
}
