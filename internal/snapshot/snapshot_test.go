package snapshot

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"intutic-gate/internal/call"
)

// signed returns a snapshot of the lines, in which → stands for a tab.
func signed(lines ...string) string {
	body := strings.ReplaceAll(strings.Join(lines, "\n"), "→", "\t")
	sum := sha256.Sum256([]byte(body))
	return fmt.Sprintf("#digest %x\n#workspace ws\n#generated 2026-01-01T00:00:00.000Z\n%s\n", sum[:16], body)
}

func b64(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t testing.TB, path, text string) { must(t, os.WriteFile(path, []byte(text), 0o600)) }

func sourceOf(t testing.TB, text string) Source {
	dir := t.TempDir()
	src := Source{Path: filepath.Join(dir, "policy.rules"), Workspace: "ws", KeepDir: filepath.Join(dir, "gate")}
	write(t, src.Path, text)
	return src
}

func ids(findings []call.Finding) string {
	var all []string
	for _, f := range findings {
		all = append(all, f.RuleID)
	}
	return strings.Join(all, " ")
}

func ruleIDs(t *testing.T, s *Snapshot, subject Subject) string {
	t.Helper()
	findings, err := s.CheckRules(t.Context(), subject)
	must(t, err)
	return ids(findings)
}

const haltRule = "halt→block→-→command→Do not→ poweroff "

func guarded() string {
	return signed("@intervention_mode→ opaque", "@sso_groups→"+b64(
		`{"policy":{"highRiskTools":["Rotate"],"requiredGroups":["ops"]},"member":{"memberId":"m","ssoGroups":["ops"]},"issuedAt":""}`), haltRule)
}

func TestStates(t *testing.T) {
	t.Parallel()
	generated, good := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC), signed(haltRule)
	for _, c := range []struct {
		text    string
		age     time.Duration
		want    State
		problem string
	}{
		{good, staleAfter - time.Second, OK, ""},
		{good, staleAfter, Stale, ""},
		{good + "#generated soon\n", staleAfter, OK, ""},
		{strings.TrimSuffix(good, "\n"), 0, OK, ""},
		{signed(), staleAfter, Empty, ""},
		{signed("@format→3", "x→block→-→tool→r→("), 0, Empty, ""},
		{"", 0, Invalid, "empty"},
		{"\uFEFF" + good, 0, Invalid, "BOM"},
		{"\xff\xfe#\x00", 0, Invalid, "UTF-16"},
		{strings.ReplaceAll(good, "\n", "\r\n"), 0, Invalid, "CRLF"},
		{strings.ReplaceAll(good, " \n", "\n"), 0, Invalid, "trailing spaces"},
		{strings.Replace(good, "#digest", "#", 1), 0, Invalid, "no #digest"},
		{good + "#workspace other\n", 0, Invalid, `workspace "other"`},
		{good + strings.Repeat("\n", maxFileBytes), 0, Invalid, "8 MiB"},
	} {
		src := sourceOf(t, c.text)
		src.Now = generated.Add(c.age)
		if s := Load(src); s.State() != c.want || !strings.Contains(s.Problem(), c.problem) || (s.Problem() == "") != (c.problem == "") {
			t.Errorf("%.120q is %s (%s); want %s (%s)", c.text, s.State(), s.Problem(), c.want, c.problem)
		}
	}
}

func TestTheKeptCopyStandsIn(t *testing.T) {
	t.Parallel()
	for name, replace := range map[string]func(path string) error{
		"gone":   func(string) error { return nil },
		"edited": func(path string) error { return os.WriteFile(path, []byte(signed()+"x\n"), 0o600) },
		"other":  func(path string) error { return os.WriteFile(path, []byte(signed()+"#workspace b\n"), 0o600) },
		"folder": func(path string) error { return os.Mkdir(path, 0o700) },
	} {
		src := sourceOf(t, guarded())
		if s := Load(src); s.Keep() != nil || s.CheckSSO("Rotate") != nil || s.CheckMCP("mcp__a__b") != nil {
			t.Fatal("the verified snapshot refuses, or cannot be kept")
		}
		must(t, os.Remove(src.Path))
		must(t, replace(src.Path))
		must(t, Load(src).Keep())
		s := Load(src)
		got := fmt.Sprintln(s.State(), s.Opaque(), ruleIDs(t, s, Subject{Commands: []string{"poweroff"}}), ids(s.CheckSSO("Rotate")), ids(s.CheckMCP("mcp____x")))
		if want := "invalid true halt sso_group.high_risk.Rotate policy_snapshot\n"; got != want {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestKeepWritesOnlyWhenTheCopyDiffers(t *testing.T) {
	t.Parallel()
	src := sourceOf(t, guarded())
	must(t, Load(src).Keep())
	before, _ := os.Stat(keptPath(src))
	must(t, Load(src).Keep())
	if after, _ := os.Stat(keptPath(src)); !os.SameFile(before, after) {
		t.Error("an equal copy was written again")
	}
	write(t, keptPath(src), keptHeader+strings.Replace(guarded(), "poweroff", "powerofx", 1))
	must(t, Load(src).Keep())
	if read(t, keptPath(src)) != keptHeader+guarded() {
		t.Error("a damaged copy was not replaced")
	}
}

func TestAMissingFileIsAbsentOnlyWithoutACopy(t *testing.T) {
	t.Parallel()
	src := sourceOf(t, guarded())
	must(t, Load(src).Keep())
	must(t, os.Remove(src.Path))
	if got := Load(Source{Path: src.Path, KeepDir: src.KeepDir, Workspace: "other"}).State(); got != Absent {
		t.Errorf("for another workspace: %s", got)
	}
	write(t, keptPath(src), "damaged")
	if s := Load(src); s.State() != Invalid || !strings.Contains(s.Problem(), "kept copy") {
		t.Errorf("with a damaged copy: %s, %s", s.State(), s.Problem())
	}
	journal := filepath.Join(src.KeepDir, "journal")
	write(t, journal, "x")
	must(t, Forget(src.KeepDir))
	if got := Load(src).State(); got != Absent || read(t, journal) != "x" {
		t.Errorf("after Forget: %s", got)
	}
}
