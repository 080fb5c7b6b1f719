package journal

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"
)

// Health is the state of a journal.
type Health struct {
	// Problem says why decisions are not being recorded as they should, and what to do; nil if they are.
	Problem error
	// Entries and Bytes measure what is kept.
	Entries, Bytes int64
	// LastReport is when each harness last sent a call or a result. Plain calls are under "plain".
	LastReport map[string]time.Time
}

// Check tries the journal in dir as a writer would, but records nothing.
func Check(dir string) Health {
	health := Health{LastReport: map[string]time.Time{}}
	if err := probe(dir); err != nil {
		health.Problem = fmt.Errorf("decisions are not being recorded (%w); free some disk space, or make %s writable", err, dir)
	}
	v, err := Open(dir)
	if err != nil {
		health.Problem = cmp.Or(health.Problem, err)
		return health
	}
	defer v.Close()
	if v.headErr == nil && !v.locked {
		health.Problem = cmp.Or(health.Problem, fmt.Errorf("another process keeps %s locked, so %d decisions wait outside the chain; resume or end that process",
			filepath.Join(dir, headName), len(v.waiting)))
	}
	for _, p := range v.parts {
		health.Bytes += p.to
	}
	seen := map[string]bool{}
	for line := range v.lines(time.Time{}, true) {
		health.Entries++
		_, rest, _ := bytes.Cut(line, []byte(`,"harness":"`))
		if name, _, _ := bytes.Cut(rest, []byte(`"`)); !seen[string(name)] {
			if e, err := Parse(line); err == nil && e.Tool != "" {
				seen[string(name)], health.LastReport[e.HarnessName()] = true, e.Time
			}
		}
	}
	health.Problem = cmp.Or(health.Problem, v.Err())
	return health
}

// probe opens the files that the next entry needs, and writes a block in their
// folder or, if that is not made yet, in the nearest one above.
func probe(dir string) error {
	segments, err := listSegments(dir)
	if err != nil {
		return err
	}
	paths := []string{filepath.Join(dir, headName)}
	if len(segments) > 0 {
		paths = append(paths, segmentPath(dir, segments[len(segments)-1]))
	}
	for _, path := range paths {
		if file, err := os.OpenFile(path, os.O_RDWR|neverBlock, 0); err == nil {
			_ = file.Close()
		} else if !errors.Is(err, os.ErrNotExist) {
			return err
		}
	}
	file, err := os.CreateTemp(dir, ".intutic-probe-")
	for errors.Is(err, os.ErrNotExist) && dir != filepath.Dir(dir) {
		dir = filepath.Dir(dir)
		file, err = os.CreateTemp(dir, ".intutic-probe-")
	}
	if err != nil {
		return err
	}
	_, err = file.Write(make([]byte, 4<<10))
	return cmp.Or(err, file.Close(), os.Remove(file.Name()))
}
