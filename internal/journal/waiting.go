package journal

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"intutic-gate/internal/place"
)

const (
	waitingName = "waiting"
	// mostWaiting bounds the folder while the lock stays stuck.
	mostWaiting = 2048
	// mostAdmitted bounds the work that one call does for others.
	mostAdmitted = 64
)

// leaveWaiting stores a body without the lock, as one file named for its key.
// The line break at its end shows that it is whole.
func (w *Writer) leaveWaiting(body []byte) error {
	if _, _, err := readHead(w.headFile); errors.Is(err, ErrNewer) {
		return err
	}
	if len(listWaiting(w.dir)) >= mostWaiting {
		return fmt.Errorf("%s is locked, and %d entries already wait", w.headFile.Name(), mostWaiting)
	}
	line := slices.Concat(body, []byte(bodyEnd))
	file, err := create(waitingPath(w.dir, keyOf(line)), os.O_WRONLY|os.O_EXCL)
	if err != nil {
		return err
	}
	_, err = file.Write(line)
	return cmp.Or(err, file.Close(), markWaiting(w.headFile, true))
}

// admitWaiting adds waiting entries to the chain.
func (w *Writer) admitWaiting(h *head) (err error) {
	// The mark is cleared before the folder is listed, so that no later entry goes unnoticed.
	if err := markWaiting(w.headFile, false); err != nil {
		return err
	}
	keys := listWaiting(w.dir)
	if len(keys) == 0 {
		return nil
	}
	// It stays set until a writer finds the folder empty, in case this one is stopped.
	if err := markWaiting(w.headFile, true); err != nil {
		return err
	}
	for _, line := range readWaiting(w.dir, keys[:min(len(keys), mostAdmitted)], true) {
		key := keyOf(line) // sealing writes over the line's end
		if err := w.add(h, line[:len(line)-len(bodyEnd)]); err != nil {
			return err
		}
		w.forgetWaiting(key)
	}
	return nil
}

func (w *Writer) forgetWaiting(key string) { _ = os.Remove(waitingPath(w.dir, key)) }

func waitingPath(dir, key string) string {
	return filepath.Join(dir, waitingName, key+".json")
}

func listWaiting(dir string) []string {
	files, _ := os.ReadDir(filepath.Join(dir, waitingName)) // the folder seldom exists
	var keys []string
	for _, file := range files {
		if key, isEntry := strings.CutSuffix(file.Name(), ".json"); isEntry && file.Type().IsRegular() {
			keys = append(keys, key)
		}
	}
	return keys
}

// readWaiting returns the whole entries among keys, oldest first. With tidy it
// removes those whose writer was stopped long ago, before it could answer.
func readWaiting(dir string, keys []string, tidy bool) [][]byte {
	type waiting struct {
		line []byte
		time time.Time
	}
	var all []waiting
	for _, key := range keys {
		path := waitingPath(dir, key)
		line, _ := place.LocalDisk().ReadBytes(path, math.MaxInt32) // one that is gone has joined the chain
		if e, err := Parse(line); err == nil && keyOf(line) == key && strings.HasSuffix(string(line), bodyEnd) {
			all = append(all, waiting{line, e.Time})
		} else if info, statErr := os.Stat(path); tidy && statErr == nil && !errors.Is(err, ErrNewer) && time.Since(info.ModTime()) > time.Minute {
			_ = os.Remove(path)
		}
	}
	slices.SortStableFunc(all, func(a, b waiting) int { return a.time.Compare(b.time) })
	lines := make([][]byte, len(all))
	for i, entry := range all {
		lines[i] = entry.line
	}
	return lines
}
