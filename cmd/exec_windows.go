package cmd

import (
	"os"
	"os/exec"
	"os/signal"
)

// become runs the program in this process's place, and returns its exit status.
func become(program string, args []string) error {
	child := exec.Command(program, args[1:]...)
	child.Stdin, child.Stdout, child.Stderr = os.Stdin, os.Stdout, os.Stderr
	signal.Notify(make(chan os.Signal, 1), os.Interrupt) // the console sends Ctrl-C to the child too
	if err := child.Run(); child.ProcessState == nil {
		return err
	}
	return exitStatus(child.ProcessState.ExitCode())
}
