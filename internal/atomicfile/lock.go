package atomicfile

import (
	"os"
	"syscall"

	"github.com/gofrs/flock"
)

// NewLock returns a lock between processes. Opening its file never waits, even on a named pipe.
func NewLock(file string) *flock.Flock {
	return flock.New(file, flock.SetFlag(os.O_CREATE|os.O_RDONLY|syscall.O_NONBLOCK))
}
