package main

import (
	"strings"
	"testing"
)

func TestABadlySavedFileIsRefusedWithItsCause(t *testing.T) {
	t.Parallel()
	const deploy = "kubectl apply -f a.yaml"
	for _, c := range []struct{ file, text, line, want string }{
		{".intutic/config.yaml", "timeout-ms:\u00a05", "ls", "no-break space"},
		{".intutic/config.yaml", "harness: caf\xe9", "ls", "not UTF-8"},
		{".intutic/config.yaml", "harness: a\nharness: b", "ls", ":2: harness is set twice"},
		{".intutic/config.yaml", strings.Repeat("a: 1\n", 13_000), "ls", `:1: there is no setting "a"`},
		{".intutic/config.yaml", strings.Repeat("a: 1\n", 14_000), "ls", "too large"},
		{".intutic/policy.yaml", "```yaml\nversion: 1\n```", "ls", "code fence"},
		{"project/.intutic/image-allowlist.json", "\xff\xfe{\x00}\x00", deploy, "UTF-16"},
		{"project/a.yaml", "kind:\u00a0Pod\nspec: {}", deploy, "no-break space"},
	} {
		t.Run(c.want, func(t *testing.T) {
			t.Parallel()
			cmd := command(t, "intutic-gate", "check", patient)
			home := cmd.Dir
			cmd.Dir, cmd.Env, cmd.Stdin = home+"/project", append(cmd.Env, "HOME="+home), strings.NewReader(bashCall(c.line))
			writeFile(t, cmd.Dir+"/.intutic/image-allowlist.json", "{}")
			writeFile(t, home+"/"+c.file, c.text)
			if out, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != 2 || !strings.Contains(string(out), c.want) {
				t.Errorf("got %s", out)
			}
		})
	}
}

func TestACallInUTF16IsToldSo(t *testing.T) {
	t.Parallel()
	cmd := command(t, "intutic-gate", "check")
	cmd.Stdin = strings.NewReader("\xff\xfe{\x00}\x00")
	if out, _ := cmd.Output(); !strings.Contains(string(out), "UTF-16") {
		t.Errorf("got %s", out)
	}
}
