//go:build unix

package imagecheck

import (
	"os/exec"
	"syscall"
)

// stopWithChildren makes a time-out end the renderer's plugin too, as Compose is one of Docker's.
func stopWithChildren(command *exec.Cmd) {
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGKILL) }
}
