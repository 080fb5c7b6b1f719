package spool

import (
	"errors"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"intutic-gate/internal/controlplane"
	"intutic-gate/internal/place"
)

// A Status says what a spool has not delivered, and why.
type Status struct {
	Events int       `json:"waiting"`
	Bytes  int64     `json:"bytes"`
	Oldest time.Time `json:"oldest,omitzero"`
	// LastError is that of the last delivery; "" if it succeeded.
	LastError string `json:"lastError,omitempty"`
	// Overflowed is set once events have been dropped to bound the spool's size.
	Overflowed bool `json:"overflowed,omitzero"`
	// SetAside counts the events that the control plane rejected while it took others.
	SetAside int `json:"setAside,omitzero"`
}

// Status reads the spool, and changes nothing.
func (s *Spool) Status() (Status, error) {
	const longestError = 4 << 10
	disk := place.LocalDisk()
	setAside, err := s.read(setAsideFile)
	status := Status{SetAside: len(setAside), Overflowed: disk.Exists(s.path(overflowFile))}
	status.LastError, _ = disk.ReadFile(s.path(errorFile), longestError)
	for _, name := range append(s.sealed(), openFile) {
		events, readErr := s.read(name)
		status.Events, status.Bytes, err = status.Events+len(events), status.Bytes+s.size(name), errors.Join(err, readErr)
		var first controlplane.Event
		if status.Oldest.IsZero() && len(events) > 0 && json.Unmarshal(events[0], &first) == nil {
			status.Oldest = first.Timestamp.Std()
		}
	}
	return status, errors.Join(err, s.checkNewer())
}

// checkNewer reports the same account's events in a format that only a later release reads.
func (s *Spool) checkNewer() error {
	root, prefix := filepath.Split(strings.TrimSuffix(s.dir, strconv.Itoa(version)))
	for _, name := range place.LocalDisk().Names(root) {
		if n, err := strconv.Atoi(strings.TrimPrefix(name, prefix)); err == nil && n > version {
			return fmt.Errorf("%s was written by a newer intutic-gate; upgrade to deliver its events", root+name)
		}
	}
	return nil
}
