//go:build !windows

package journal

import (
	"os"
	"syscall"
)

// neverBlock keeps a pipe in a file's place from stalling a call.
const neverBlock = syscall.O_NONBLOCK

// tryLock locks the open file itself. A lock library would open and close it for each line.
func tryLock(file *os.File) bool {
	return syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) == nil
}

func unlock(file *os.File) { _ = syscall.Flock(int(file.Fd()), syscall.LOCK_UN) }
