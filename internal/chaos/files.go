package chaos

import (
	"errors"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"sort"
	"strconv"
	"time"
)

// CountersDir returns the folder of the counters that belong to an events file.
func CountersDir(events string) string { return events + ".gate-counters" }

// RecordingPath returns the file that takes a run's calls, for replay. They are
// not events, because other readers count an unknown type of event as malformed.
func RecordingPath(events string) string { return events + ".gate-recording" }

// counterFiles is a folder of counters that any number of processes share.
// Each number is an empty file, claimed by creating it, so nothing is locked.
type counterFiles string

// A series is the path of a counter's files, up to the number.
type series string

func (dir counterFiles) series(fault int, name string) series {
	return series(filepath.Join(string(dir), strconv.Itoa(fault)+"."+name+"."))
}

func (dir counterFiles) See(fault int) (int, error) {
	return dir.claim(dir.series(fault, "seen"), math.MaxInt)
}

func (dir counterFiles) Hit(fault, limit int) (bool, error) {
	n, err := dir.claim(dir.series(fault, "hit"), limit)
	return n > 0, err
}

// Hold leaves the time to the file's own.
func (dir counterFiles) Hold(fault int, key string, _ time.Time) error {
	_, err := dir.claim(dir.series(fault, "held."+key), math.MaxInt)
	return err
}

func (dir counterFiles) OpenHold(fault int, key string) (*Hold, error) {
	held := dir.series(fault, "held."+key)
	generation := held.highest()
	if generation == 0 || dir.series(fault, "released."+key).has(generation) {
		return nil, nil
	}
	info, err := os.Stat(held.file(generation))
	if err != nil {
		return nil, err
	}
	return &Hold{Since: info.ModTime(), fault: fault, key: key, generation: generation}, nil
}

func (dir counterFiles) Release(hold Hold) (bool, error) {
	return createOnce(dir.series(hold.fault, "released."+hold.key).file(hold.generation))
}

// claim takes the next free number, or returns 0 if that is past the limit.
func (dir counterFiles) claim(s series, limit int) (int, error) {
	if err := os.Mkdir(string(dir), 0o777); err != nil && !errors.Is(err, fs.ErrExist) {
		return 0, err
	}
	for n := s.highest() + 1; n <= limit; n++ {
		if created, err := createOnce(s.file(n)); err != nil {
			return 0, err
		} else if created {
			return n, nil
		}
	}
	return 0, nil
}

func (s series) file(n int) string { return string(s) + strconv.Itoa(n) }

func (s series) has(n int) bool {
	_, err := os.Lstat(s.file(n))
	return err == nil
}

// highest bisects, since the numbers have no gaps. Listing the folder would
// make each call of a run slower than the last.
func (s series) highest() int {
	free := 1
	for s.has(free) {
		free *= 2
	}
	taken := free / 2
	return taken + sort.Search(free-taken-1, func(i int) bool { return !s.has(taken + 1 + i) })
}

// createOnce reports whether it was this call that made the file.
func createOnce(path string) (bool, error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	return true, file.Close()
}

// appendLines adds whole lines to a file in one write, so that those of several
// processes never mix.
func appendLines(path string, lines []byte, mode fs.FileMode) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, mode)
	if err != nil {
		return err
	}
	_, err = file.Write(lines)
	return errors.Join(err, file.Close())
}
