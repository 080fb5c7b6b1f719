package e2e

import (
	"strings"
	"testing"
)

// doctor returns what the command prints, and whether it passes.
func (s *scratch) doctor(t *testing.T, h harness) (report string, healthy bool) {
	output, err := s.command(t, s.binary, "doctor", h.name).CombinedOutput()
	return string(output), err == nil
}

// wantDoctorToAgree has the agent show whether it is protected, and holds doctor to that.
func wantDoctorToAgree(t *testing.T, a *agent, protected bool, says string) {
	t.Helper()
	report, healthy := a.scratch.doctor(t, a.harness)
	if wantText(t, report, says); healthy != protected {
		t.Errorf("doctor passes: %v, want %v:\n%s", healthy, protected, report)
	}
	if told := a.run(a.harness.args).shell("git reset --hard"); strings.Contains(told, refusal) != protected {
		t.Errorf("want the agent protected: %v; the model was told: %s", protected, told)
	}
}

func TestDoctorSeesThatCodexSkipsAnUntrustedHook(t *testing.T) {
	withHarness(t, codex(), func(t *testing.T, s *scratch, h harness) {
		agent := h.prepare(t, s)
		wantText(t, s.gate(t, "install", "codex"), "/hooks")
		wantDoctorToAgree(t, agent, false, "is not trusted")
	})
}

func TestDoctorAgreesWithTheAgentAboutAnEditedFile(t *testing.T) {
	t.Parallel()
	const claudeFile, codexFile = ".claude/settings.json", ".codex/hooks.json"
	const quotedTimeout = `"Stop": [{"hooks": [{"type": "command", "command": "true", "timeout": "5"}]}], "PostToolUse":`
	for name, c := range map[string]struct {
		harness                harness
		file, old, replacement string
		protected              bool
		says                   string
	}{
		"claude_mark":               {claude(), claudeFile, "{\n  \"hooks\"", "\ufeff{\"hooks\"", true, "refuses a probe"},
		"claude_comment":            {claude(), claudeFile, `"PostToolUse":`, `/* why */ "PostToolUse":`, false, "comments"},
		"claude_off":                {claude(), claudeFile, "{\n  \"hooks\"", `{"disableAllHooks": true, "hooks"`, false, "disableAllHooks"},
		"claude_timeout":            {claude(), claudeFile, `"PostToolUse":`, quotedTimeout, true, "refuses a probe"},
		"claude_pre_timeout":        {claude(), claudeFile, `"PreToolUse": [`, `"PreToolUse": [{"hooks": [{"type": "command", "command": "true", "timeout": "5"}]},`, false, "timeout"},
		"claude_permission_timeout": {claude(), claudeFile, `"PostToolUse":`, strings.Replace(quotedTimeout, "Stop", "PermissionRequest", 1), false, "timeout"},
		"codex_timeout":             {codex(), codexFile, `"PostToolUse":`, quotedTimeout, false, "timeout"},
		"codex_other_key":           {codex(), codexFile, "{\n  \"hooks\"", `{"$schema": "", "hooks"`, false, "$schema"},
		"codex_changed":             {codex(), codexFile, `"timeout": 10`, `"timeout": 20`, false, "is not trusted"},
	} {
		t.Run(name, func(t *testing.T) {
			withHarness(t, c.harness, func(t *testing.T, s *scratch, h harness) {
				agent := h.prepare(t, s)
				agent.install()
				replaceInFile(t, s.inHome(c.file), c.old, c.replacement)
				wantDoctorToAgree(t, agent, c.protected, c.says)
			})
		})
	}
}
