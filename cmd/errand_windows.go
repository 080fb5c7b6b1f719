package cmd

import (
	"os/exec"
	"syscall"

	"golang.org/x/sys/windows"
)

// detach puts a process out of reach of the caller's console.
func detach(process *exec.Cmd) {
	process.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.DETACHED_PROCESS | windows.CREATE_NEW_PROCESS_GROUP}
}
