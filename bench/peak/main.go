//go:build unix

// Peak runs a program and writes its peak resident memory, in bytes, to a file:
//
//	peak FILE PROGRAM [ARG...]
//
// A child's ru_maxrss starts at its parent's size, so the parent must be this small.
package main

import (
	"os"
	"runtime"
	"strconv"
	"syscall"
)

func main() {
	child, err := os.StartProcess(os.Args[2], os.Args[2:], &os.ProcAttr{Files: []*os.File{os.Stdin, os.Stdout, os.Stderr}})
	must(err)
	state, err := child.Wait()
	must(err)
	peak := state.SysUsage().(*syscall.Rusage).Maxrss
	if runtime.GOOS != "darwin" {
		peak *= 1024 // the others count in KiB
	}
	must(os.WriteFile(os.Args[1], []byte(strconv.Itoa(int(peak))), 0o600))
	os.Exit(state.ExitCode())
}

func must(err error) {
	if err != nil {
		os.Stderr.WriteString("peak: " + err.Error() + "\n")
		os.Exit(1)
	}
}
