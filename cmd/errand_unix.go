//go:build unix

package cmd

import (
	"os"
	"os/exec"
	"syscall"
)

// detach puts a process out of reach of the caller's terminal and process group.
func detach(process *exec.Cmd) {
	process.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	// A nil entry closes a descriptor, such as a pipe or a lock that a script passed down.
	// macOS allows a process 256 of them.
	process.ExtraFiles = make([]*os.File, 240)
}
