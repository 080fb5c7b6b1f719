package snapshot

import (
	"context"
	"encoding/base64"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"intutic-gate/internal/call"
)

// No line or record under a valid digest can crash a check, or hide the rule that stands before it.
func FuzzSnapshot(f *testing.F) {
	files, err := filepath.Glob(vector("*.rules"))
	must(f, err)
	for _, file := range files {
		for line := range strings.Lines(read(f, file)) {
			// Changing base64 blindly gets nowhere, so the last field is given decoded.
			line = strings.TrimSuffix(line, "\n")
			last := strings.LastIndexByte(line, '\t') + 1
			if record, err := base64.StdEncoding.DecodeString(line[last:]); err == nil {
				f.Add(line[:last], string(record))
			} else {
				f.Add(line, "")
			}
		}
	}
	f.Fuzz(func(t *testing.T, lines, record string) {
		data := slices.DeleteFunc(strings.Split(lines+b64(record), "\n"), func(line string) bool { return line == "" || line[0] == '#' })
		verified := parse("policy.rules", []byte(signed(append([]string{haltRule}, data...)...)))
		must(t, verified.verify("ws"))
		s := &Snapshot{inForce: verified, rejected: parse("policy.rules", []byte(lines))}
		for _, tool := range []string{"Bash", "mcp__github__delete_repo"} {
			for _, finding := range append(s.CheckSSO(tool), s.CheckMCP(tool)...) {
				if finding.Code == "" || finding.Reason == "" {
					t.Errorf("a finding with no code or no reason: %+v", finding)
				}
			}
		}
		ctx, cancel := context.WithTimeout(t.Context(), 2*time.Second)
		defer cancel()
		findings, err := s.CheckRules(ctx, Subject{
			Tools: []string{"Bash"}, Commands: []string{"sudo poweroff now"}, Targets: []string{".env"}, Actions: []string{"action:deploy"},
			Input: func() string { return `{"command":"sudo poweroff now"}` },
		})
		switch {
		case errors.Is(err, context.DeadlineExceeded):
		case err != nil && call.Refusal(err).Code == call.CodeCrashed:
			t.Errorf("an error with no code: %v", err)
		case err == nil && !verified.replaced["halt"] && !slices.Contains(strings.Fields(ids(findings)), "halt"):
			t.Errorf("the first rule was missed: %+v", findings)
		}
	})
}
