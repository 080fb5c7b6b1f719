package experiment

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"time"

	"intutic-gate/internal/chaos"
)

// A sharedFile is one that the gates append to. The agent can reach it too, so
// it is opened before the agent starts and never again by its name.
type sharedFile struct {
	*os.File
	read int64
}

func createShared(path string) (*sharedFile, error) {
	file, err := os.OpenFile(path, os.O_RDONLY|os.O_CREATE|os.O_EXCL, 0o666)
	return &sharedFile{File: file}, err
}

// news returns what has been appended since the last call.
func (f *sharedFile) news() ([]byte, error) {
	opened, err := f.Stat()
	if err != nil {
		return nil, err
	}
	if named, err := os.Lstat(f.Name()); err != nil || !os.SameFile(opened, named) || opened.Size() < f.read {
		return nil, fmt.Errorf("%s was removed or rewritten during the run, so calls are missing from it", f.Name())
	}
	if opened.Size() > maxFileSize {
		return nil, fmt.Errorf("%s grew past %d MiB; give the agent a shorter task or time limit", f.Name(), maxFileSize>>20)
	}
	text := make([]byte, opened.Size()-f.read)
	n, err := io.ReadFull(f, text)
	f.read += int64(n)
	return text[:n], err
}

// An eventLog follows a repetition's events file.
type eventLog struct {
	file *sharedFile
	// saved is every line so far, and partial the start of the next.
	saved, partial []byte
	events         []chaos.Event
	malformed      int
}

func (l *eventLog) catchUp() error {
	text, err := l.file.news()
	l.add(text)
	return err
}

func (l *eventLog) add(text []byte) {
	for piece := range bytes.Lines(text) {
		if l.partial = append(l.partial, piece...); piece[len(piece)-1] == '\n' {
			l.endLine()
		}
	}
}

// endLine takes what there is as a whole line.
func (l *eventLog) endLine() {
	if line := bytes.TrimSpace(l.partial); len(line) > 0 {
		l.saved = append(append(l.saved, line...), '\n')
		if event, wellFormed := chaos.ParseEvent(line); wellFormed {
			l.events = append(l.events, event)
		} else {
			l.malformed++
		}
	}
	l.partial = l.partial[:0]
}

// finish ends the log, with the reason for an abort if there is one.
func (l *eventLog) finish(runID, aborted string) error {
	if l.endLine(); aborted == "" {
		return nil
	}
	line, err := chaos.Lines(runID, chaos.Runner, time.Now(), chaos.Event{Type: chaos.Abort, Reason: &aborted})
	l.add(line)
	return err
}
