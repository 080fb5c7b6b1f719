package snapshot

import (
	"encoding/base64"
	"strings"
)

// teamTag is our own record: a version, and the team's policy.yaml in base64.
// The rule lines after it repeat, for other readers, what this gate reads at first hand.
const (
	teamTag     = "@gate_policy"
	teamVersion = "1"
)

// readTeam notes the first team record that this release understands. at is where its line starts.
func (f *file) readTeam(value string, at int) {
	if encoded, known := strings.CutPrefix(value, teamVersion+"\t"); known && f.othersFrom == len(f.text) {
		f.team, f.othersFrom = encoded, at
	}
}

// TeamDigest identifies the team's policy.yaml in the snapshot in force; "" if it has none.
func (s *Snapshot) TeamDigest() string {
	if s.inForce == nil || s.inForce.team == "" {
		return ""
	}
	return s.inForce.actualDigest
}

// TeamPolicy returns the text that [Snapshot.TeamDigest] identifies.
func (s *Snapshot) TeamPolicy() (string, error) {
	text, err := base64.StdEncoding.DecodeString(s.inForce.team)
	return string(text), err
}

func teamRecord(text string) []string {
	return []string{teamTag, teamVersion, base64.StdEncoding.EncodeToString([]byte(text))}
}
