package cmd

import (
	"os"
	"os/exec"
	"os/signal"
	"syscall"
)

// runChild runs the program to its end, and returns its exit status as a shell would.
func runChild(program string, args []string) error {
	const signalled = 128
	child := &exec.Cmd{Path: program, Args: args, Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT)
	defer signal.Stop(signals)
	if err := child.Start(); err != nil {
		return err
	}
	go func() {
		for received := range signals {
			_ = child.Process.Signal(received) // on Windows, the console has told the child itself
		}
	}()
	if err := child.Wait(); child.ProcessState == nil {
		return err
	}
	if status, ok := child.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return exitStatus(signalled + int(status.Signal()))
	}
	return exitStatus(child.ProcessState.ExitCode())
}
