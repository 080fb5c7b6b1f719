package snapshot

import (
	"sync/atomic"

	"intutic-gate/internal/place"
)

// A Loader is [Load] for many calls from one source: it keeps a file that verified,
// and its compiled patterns, until the file changes. The zero Loader is ready, and
// safe for concurrent use.
type Loader struct{ last atomic.Pointer[loaded] }

type loaded struct {
	file  *file
	stamp place.Stamp
}

// Load returns the snapshot as it is now.
func (l *Loader) Load(src Source) *Snapshot {
	last := l.last.Load()
	if last == nil {
		// With no snapshot, which is usual, there is no file to ask about either.
		s := Load(src)
		if s.inForce != nil {
			l.last.Store(new(loaded))
		}
		return s
	}
	info := place.LocalDisk().Stat(src.Path)
	if last.stamp.Fits(info) {
		return &Snapshot{source: src, inForce: last.file}
	}
	stamp, s := place.StampOf(info), Load(src)
	if !s.unverified() {
		l.last.Store(&loaded{s.inForce, stamp})
	}
	return s
}
