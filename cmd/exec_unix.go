//go:build unix

package cmd

import (
	"os"
	"syscall"
)

// become replaces this process with the program, so that signals, the terminal
// and the exit status are the program's own. It returns only if that fails.
func become(program string, args []string) error {
	return &os.PathError{Op: "exec", Path: program, Err: syscall.Exec(program, args, os.Environ())}
}
