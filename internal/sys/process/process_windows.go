package process

import (
	"context"
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

func setOwnGroup(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

// KillTree ends a command that is still running, with its descendants. Once it
// has ended, its id may be another process's.
func KillTree(p *os.Process) {
	_ = p.WithHandle(func(uintptr) {
		_ = exec.CommandContext(context.Background(), "taskkill", "/T", "/F", "/PID", strconv.Itoa(p.Pid)).Run()
	})
}

// Interrupt kills the command, because Windows has no signal that asks one to end.
func Interrupt(p *os.Process) { KillTree(p) }

// Signal kills the command, because Windows cannot pass a signal on.
func Signal(p *os.Process, _ os.Signal) { KillTree(p) }

// CanPause is false, because Windows has no signal that stops a process.
const CanPause = false

// Pause does nothing on Windows.
func Pause(*os.Process) {}

// Resume does nothing on Windows.
func Resume(*os.Process) {}

// SignalOf returns "", because no signal ends a process on Windows.
func SignalOf(*os.ProcessState) string { return "" }

// KillStrays does nothing on Windows.
func KillStrays(string) {}

// Shell returns the arguments that run a line of shell.
func Shell(line string) []string { return []string{"cmd", "/C", line} }
