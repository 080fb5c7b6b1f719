// Package spool keeps events on disk until a control plane has taken them. Any
// number of processes append, and never wait for each other. A courier process,
// which one of them starts, delivers each event at least once and then ends.
package spool

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"intutic-gate/internal/atomicfile"
	"intutic-gate/internal/controlplane"
	"intutic-gate/internal/place"
)

// version is part of a spool's folder name, so no release touches another's events.
const version = 1

// The files of a spool. Events are JSON lines. They are appended to the open
// file, which is renamed to a sealed one before it is read.
const (
	openFile     = "open.jsonl"
	sealedPrefix = "sealed-"
	sealedSuffix = ".jsonl"
	setAsideFile = "rejected.jsonl"
	errorFile    = "last-error"
	overflowFile = "overflowed"
	// courierFile is empty, or gone, once the courier is dismissed.
	courierFile = "courier"
	courierLock = "courier.lock"
	senderLock  = "sender.lock"
)

// A Spool holds the events for one workspace of one control plane.
type Spool struct {
	dir string
	// The open file is sealed at fileBytes, and the oldest go past totalBytes.
	fileBytes, totalBytes int64
}

// Open returns the account's spool under stateDir. It touches no file.
func Open(stateDir string, account controlplane.Account) *Spool {
	return &Spool{dir: filepath.Join(stateDir, "spool", fmt.Sprintf("%s.v%d", account.Label(), version)), fileBytes: 4 << 20, totalBytes: 128 << 20}
}

// Dir returns the spool's folder.
func (s *Spool) Dir() string { return s.dir }

func (s *Spool) path(name string) string { return filepath.Join(s.dir, name) }

// Append adds events, each of them compact JSON.
func (s *Spool) Append(events ...jsontext.Value) error {
	// The first line end closes a line that a full disk cut short.
	text := append([]byte{'\n'}, joinLines(events)...)
	for range 10 {
		written, err := s.appendTo(openFile, text)
		if err != nil {
			return err
		}
		// A file that was sealed meanwhile may have been read too early. A repeat costs nothing.
		if written == nil {
			continue
		}
		if written.Size() >= s.fileBytes {
			return errors.Join(s.seal(), s.trim())
		}
		return nil
	}
	return fmt.Errorf("%s is moved whenever it is written", s.path(openFile))
}

// appendTo returns nil for a file that lost its name before the text was in it.
func (s *Spool) appendTo(name string, text []byte) (os.FileInfo, error) {
	const flags = os.O_RDWR | os.O_APPEND | os.O_CREATE
	f, err := os.OpenFile(s.path(name), flags, 0o600)
	if place.IsMissing(err) && os.MkdirAll(s.dir, 0o700) == nil {
		f, err = os.OpenFile(s.path(name), flags, 0o600)
	}
	if err != nil {
		return nil, err
	}
	_, err = f.Write(text)
	info, statErr := f.Stat()
	// Asked before the file is closed, after which a new one could get its number.
	if named, err := os.Stat(s.path(name)); err != nil || statErr != nil || !os.SameFile(info, named) {
		info = nil
	}
	return info, errors.Join(err, statErr, f.Close())
}

func (s *Spool) seal() error {
	name := fmt.Sprintf("%s%020d-%x%s", sealedPrefix, time.Now().UnixNano(), rand.Uint64(), sealedSuffix)
	if err := os.Rename(s.path(openFile), s.path(name)); !place.IsMissing(err) {
		return err
	}
	return nil
}

// sealed lists the sealed files, oldest first.
func (s *Spool) sealed() []string {
	return slices.DeleteFunc(place.LocalDisk().Names(s.dir), func(name string) bool {
		return !strings.HasPrefix(name, sealedPrefix) || !strings.HasSuffix(name, sealedSuffix)
	})
}

// trim keeps a long outage from filling the disk.
func (s *Spool) trim() (err error) {
	var total int64
	for _, name := range slices.Backward(s.sealed()) {
		if total += s.size(name); total > s.totalBytes {
			err = errors.Join(err, os.Remove(s.path(name)), atomicfile.WriteCache(s.path(overflowFile), nil))
		}
	}
	return err
}

func (s *Spool) size(name string) int64 {
	if info, err := os.Stat(s.path(name)); err == nil {
		return info.Size()
	}
	return 0
}

// Pending reports whether any event is waiting.
func (s *Spool) Pending() bool { return s.size(openFile) > 0 || len(s.sealed()) > 0 }

// read returns a file's events, less any line that was cut short.
func (s *Spool) read(name string) ([]jsontext.Value, error) {
	text, err := os.ReadFile(s.path(name))
	if place.IsMissing(err) {
		return nil, nil
	}
	var events []jsontext.Value
	for line := range bytes.Lines(text) {
		if event := jsontext.Value(bytes.TrimSpace(line)); event.Kind() == jsontext.KindBeginObject && event.IsValid(jsontext.AllowDuplicateNames(true)) {
			events = append(events, event)
		}
	}
	return events, err
}

func joinLines(events []jsontext.Value) (text []byte) {
	for _, event := range events {
		text = append(append(text, event...), '\n')
	}
	return text
}

// Due reports whether the topic, a word fit for a file name, has not been due
// within the period. It keeps a lasting condition from being reported on every call.
func (s *Spool) Due(topic string, period time.Duration, now time.Time) bool {
	name := "said-" + topic
	if info, err := os.Stat(s.path(name)); err == nil && now.Sub(info.ModTime()).Abs() < period {
		return false
	}
	_, err := s.appendTo(name, nil)
	return err == nil && os.Chtimes(s.path(name), now, now) == nil
}
