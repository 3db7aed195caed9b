//go:build unix

package process

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
)

func setOwnGroup(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} }

// KillTree ends a command's process group, which may be gone already.
func KillTree(p *os.Process) { _ = syscall.Kill(-p.Pid, syscall.SIGKILL) }

// Interrupt asks a command's process group to end.
func Interrupt(p *os.Process) { _ = syscall.Kill(-p.Pid, syscall.SIGINT) }

// Signal passes a signal on to a command's process group.
func Signal(p *os.Process, signal os.Signal) {
	if number, ok := signal.(syscall.Signal); ok {
		_ = syscall.Kill(-p.Pid, number)
	}
}

// CanPause says that this system has [Pause] and [Resume].
const CanPause = true

// Pause stops a command's process group until [Resume] is called.
func Pause(p *os.Process) { _ = syscall.Kill(-p.Pid, syscall.SIGSTOP) }

// Resume lets a paused process group go on.
func Resume(p *os.Process) { _ = syscall.Kill(-p.Pid, syscall.SIGCONT) }

// SignalOf names the signal that ended a process, if one did.
func SignalOf(state *os.ProcessState) string {
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return status.Signal().String()
	}
	return ""
}

// KillStrays ends the daemons that have left their process group. It finds them by a variable, given
// as "NAME=value", that only this run's children have inherited. That needs /proc, so it works only on Linux.
func KillStrays(variable string) {
	for _, pid := range otherProcesses() {
		env, err := os.ReadFile(procPath(pid, "environ"))
		if err == nil && bytes.Contains(env, []byte(variable+"\x00")) {
			_ = syscall.Kill(pid, syscall.SIGKILL) // The process may just have ended.
		}
	}
}

// otherProcesses returns the ids of all processes but this one, or none if there is no /proc.
func otherProcesses() []int {
	entries, _ := os.ReadDir("/proc")
	var pids []int
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err == nil && pid != os.Getpid() {
			pids = append(pids, pid)
		}
	}
	return pids
}

func procPath(pid int, name string) string { return filepath.Join("/proc", strconv.Itoa(pid), name) }

// Shell returns the arguments that run a line of shell.
func Shell(line string) []string { return []string{"sh", "-c", line} }
