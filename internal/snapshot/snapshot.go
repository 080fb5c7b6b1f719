// Package snapshot reads and writes the policy snapshot, a file of rule lines and records
// under a digest, and makes the decisions that it carries: SSO groups, rule lines
// and MCP servers. While the file cannot be verified, the last copy that could
// stands in for it.
package snapshot

import (
	"fmt"
	"strings"
	"time"

	"intutic-gate/internal/place"
)

// A State says how far a snapshot can be relied on.
type State string

// The states. The first that applies is the snapshot's.
const (
	Absent  State = "absent"  // there is no file, and none has been kept
	Invalid State = "invalid" // the file is damaged, unreadable, gone or for another workspace
	Empty   State = "empty"   // it verifies and has no rule line
	Stale   State = "stale"   // it verifies and is old; everything is still enforced
	OK      State = "ok"
)

const staleAfter = 8 * 24 * time.Hour

// A Source says where a snapshot is, and for whom it is read.
type Source struct {
	Path string
	// Workspace is the gate's configured workspace id; "" accepts any file.
	Workspace string
	// KeepDir holds the last copy that verified; "" keeps none.
	KeepDir string
	Now     time.Time
}

// A Snapshot is the policy in force. It is safe for concurrent use.
type Snapshot struct {
	source Source
	// inForce is the file if it verified, else the kept copy, else nil.
	inForce *file
	// rejected is the file if it was read and did not verify. It can only tighten.
	rejected *file
	problem  string
}

const restoreHint = "run `intutic-gate policy sync`, or restore the file as it was written"

// Load reads the snapshot. It writes nothing and never fails: see [Snapshot.Problem].
func Load(src Source) *Snapshot {
	s := &Snapshot{source: src}
	f, err := readFile(src.Path)
	if err == nil {
		if err = f.verify(src.Workspace); err == nil {
			s.inForce = f
			return s
		}
		s.rejected = f
	}
	var keptErr error
	s.inForce, keptErr = readKept(src)
	if place.IsMissing(err) {
		if place.IsMissing(keptErr) {
			return s
		}
		err = errGone
	}
	s.problem = fmt.Sprintf("the policy snapshot %s is unverified: %v; %s", src.Path, err, restoreHint)
	if keptErr != nil && !place.IsMissing(keptErr) {
		s.problem += fmt.Sprintf(" (its kept copy cannot stand in: %v)", keptErr)
	}
	return s
}

// Problem says why the snapshot is unverified and how to mend it, or is "".
func (s *Snapshot) Problem() string { return s.problem }

// Workspace returns the id of the workspace that the snapshot in force is for, if it names one.
func (s *Snapshot) Workspace() string {
	if s.inForce == nil {
		return ""
	}
	return s.inForce.workspace
}

func (s *Snapshot) unverified() bool { return s.problem != "" }

// State returns the state of the file itself, not of a copy that stands in for it.
func (s *Snapshot) State() State {
	switch {
	case s.unverified():
		return Invalid
	case s.inForce == nil:
		return Absent
	case !s.inForce.hasRules():
		return Empty
	}
	if generated, err := time.Parse(time.RFC3339, s.inForce.generated); err == nil && s.source.Now.Sub(generated) >= staleAfter {
		return Stale
	}
	return OK
}

// Opaque reports whether the agent must not be told which rule refused it.
func (s *Snapshot) Opaque() bool { return s.inForce.opaque() || s.rejected.opaque() }

func (f *file) opaque() bool {
	return f != nil && strings.EqualFold(trim(f.mode.value), "OPAQUE")
}
