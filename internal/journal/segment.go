package journal

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// The journal keeps at most keptSegments files, each of segmentSize bytes and one line.
const (
	segmentSize  = 8 << 20
	keptSegments = 32

	segmentSuffix = ".jsonl"
	segmentDigits = 12
)

// Dir returns the journal's folder within the gate's.
func Dir(stateDir string) string { return filepath.Join(stateDir, "journal") }

func segmentPath(dir string, first int64) string {
	number := strconv.FormatInt(first, 10)
	return dir + string(filepath.Separator) + strings.Repeat("0", max(0, segmentDigits-len(number))) + number + segmentSuffix
}

// listSegments returns the number of each segment's first line, oldest first.
func listSegments(dir string) ([]int64, error) {
	files, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var segments []int64
	for _, file := range files {
		number, isSegment := strings.CutSuffix(file.Name(), segmentSuffix)
		if first, err := strconv.ParseInt(number, 10, 64); err == nil && isSegment && len(number) == segmentDigits && first > 0 {
			segments = append(segments, first)
		}
	}
	return segments, err
}

// Files lists the files that hold the entries of the journal in dir, oldest
// first. There are none if dir is no journal.
func Files(dir string) []string {
	var files []string
	segments, _ := listSegments(dir) // a folder that cannot be listed is no journal
	for _, segment := range segments {
		files = append(files, segmentPath(dir, segment))
	}
	if files != nil {
		for _, key := range listWaiting(dir) {
			files = append(files, waitingPath(dir, key))
		}
	}
	return files
}

// create opens a file that only its owner can read, and makes its folder if need be.
func create(path string, flags int) (*os.File, error) {
	flags |= os.O_CREATE | neverBlock
	file, err := os.OpenFile(path, flags, 0o600)
	if errors.Is(err, fs.ErrNotExist) {
		if err = os.MkdirAll(filepath.Dir(path), 0o700); err == nil {
			file, err = os.OpenFile(path, flags, 0o600)
		}
	}
	return file, err
}
