package snapshot

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"intutic-gate/internal/call"
)

const vectors = "../../testdata/vectors"

func vector(name string) string { return filepath.Join(vectors, "snapshot", name) }

func TestVectors(t *testing.T) {
	t.Parallel()
	var cases []struct {
		Name, Snapshot, Workspace, Tool string
		Input                           json.RawMessage
		Env                             map[string]string
		Expect                          struct {
			Code       call.Code
			RuleID     string
			Advisories []string
		}
	}
	if err := json.Unmarshal([]byte(read(t, filepath.Join(vectors, "tiers.json"))), &cases); err != nil {
		t.Fatal(err)
	}
	// Classifying a command is another package's work.
	actions := map[string][]string{
		"npm --tag next publish":       {"action:publish"},
		"npm publish && poweroff":      {"action:publish"},
		"git push origin main --force": {"action:deploy", "action:force_push"},
	}
	for _, c := range cases {
		if group, _, _ := strings.Cut(c.Name, "/"); slices.Contains([]string{"prerequisite", "scope", "plan"}, group) {
			continue // these are judged in eval, by what the call would do
		}
		t.Run(c.Name, func(t *testing.T) {
			t.Parallel()
			src := Source{Workspace: c.Workspace}
			if c.Snapshot != "" {
				src.Path = vector(c.Snapshot)
			}
			input, err := call.Parse(c.Input)
			if err != nil {
				t.Fatal(err)
			}
			s, command := Load(src), input.Get("command").Text()
			lines, err := s.CheckRules(t.Context(), Subject{
				Tools: []string{c.Tool}, Commands: []string{command}, Actions: actions[command],
				Targets:         []string{input.Get("path").Text(), input.Get("file_path").Text()},
				Input:           func() string { return string(input.AppendJSON(nil)) },
				SkipDestructive: c.Env["INTUTIC_GUARD_DISABLE"] == "1",
			})
			var deciding call.Finding
			var advisories []string
			for _, f := range slices.Concat(s.CheckSSO(c.Tool), lines, s.CheckMCP(c.Tool)) {
				if f.Level < call.Hold {
					advisories = append(advisories, f.RuleID)
				} else if f.Level > deciding.Level {
					deciding = f
				}
			}
			if err != nil || deciding.Code != c.Expect.Code || deciding.RuleID != c.Expect.RuleID || !slices.Equal(advisories, c.Expect.Advisories) {
				t.Errorf("got %+v, %v, %v; want %+v", deciding, advisories, err, c.Expect)
			}
		})
	}
}

func read(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}
