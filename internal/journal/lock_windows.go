package journal

import (
	"os"

	"golang.org/x/sys/windows"
)

const neverBlock = 0

// lockedByte lies past the content, because Windows lets no one else read or write a locked range.
const lockedByte = 1 << 20

func tryLock(file *os.File) bool {
	const flags = windows.LOCKFILE_EXCLUSIVE_LOCK | windows.LOCKFILE_FAIL_IMMEDIATELY
	return windows.LockFileEx(windows.Handle(file.Fd()), flags, 0, 1, 0, &windows.Overlapped{Offset: lockedByte}) == nil
}

func unlock(file *os.File) {
	_ = windows.UnlockFileEx(windows.Handle(file.Fd()), 0, 1, 0, &windows.Overlapped{Offset: lockedByte})
}
