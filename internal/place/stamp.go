package place

import (
	"io/fs"
	"os"
	"time"
)

// A Stamp tells whether a file is as it was when it was read. The zero Stamp fits no file.
type Stamp struct{ info fs.FileInfo }

// StampOf returns the stamp of a file that is about to be read. A file that is too
// fresh gets none, since an edit within the same tick would leave its time as it is.
func StampOf(info fs.FileInfo) Stamp {
	const coarsestFileTime = 2 * time.Second
	if info == nil || time.Since(info.ModTime()).Abs() <= coarsestFileTime {
		return Stamp{}
	}
	return Stamp{info}
}

// Fits reports whether the file is unchanged.
func (s Stamp) Fits(now fs.FileInfo) bool {
	return s.info != nil && now != nil && os.SameFile(s.info, now) &&
		s.info.ModTime().Equal(now.ModTime()) && s.info.Size() == now.Size() && s.info.Mode() == now.Mode()
}
