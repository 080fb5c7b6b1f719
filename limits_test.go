package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"intutic-gate/internal/call"
)

func expectAllowed(t *testing.T, payload string) {
	t.Helper()
	cmd := command(t, "intutic-gate", "check", patient)
	cmd.Stdin = strings.NewReader(payload)
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("%v with %.300s; want it allowed", err, out)
	}
}

// patient keeps a loaded machine from turning a verdict into GATE_DEADLINE.
const patient = "--deadline-ms=120000"

func writeFile(t *testing.T, file, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

// padded fills text to the size at its one %s.
func padded(text, filler string, size int) string {
	return fmt.Sprintf(text, strings.Repeat(filler, size-len(text)+len("%s")))
}

func numbered(text string, count int) string {
	var all strings.Builder
	for i := range count {
		fmt.Fprintf(&all, text, i)
	}
	return all.String()
}

func TestExactlyALimitPassesAndOneMoreDoesNot(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		limit   int
		payload func(size int) string
		code    string
	}{
		"command":   {call.MaxCommand, func(n int) string { return bashCall(padded("echo %s", "a", n)) }, "COMMAND_TOO_LARGE"},
		"arguments": {call.MaxInput, func(n int) string { return `{"tool":"note","input":` + padded(`{"text":"%s"}`, "a", n) + "}" }, "COMMAND_TOO_LARGE"},
		"payload":   {call.MaxPayload, func(n int) string { return padded(bashCall("ls")+"%s", " ", n) }, "COMMAND_TOO_LARGE"},
		"folder":    {call.MaxDir, func(n int) string { return `{"tool":"note","cwd":"` + padded("/%s", "a", n) + `"}` }, "COMMAND_TOO_LARGE"},
		"cd":        {call.MaxDir, func(n int) string { return bashCall("cd " + padded("/%s", "a", n)) }, "COMMAND_TOO_LARGE"},
		"depth": {256, func(n int) string {
			return `{"tool":"note","input":` + strings.Repeat(`{"a":`, n-1) + "1" + strings.Repeat("}", n)
		}, "UNREADABLE_CALL"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			expectAllowed(t, c.payload(c.limit))
			cmd := command(t, "intutic-gate", "check", patient)
			cmd.Stdin = strings.NewReader(c.payload(c.limit + 1))
			expectRefusal(t, cmd, c.code)
		})
	}
}

// Each of these meets a bound of its own, which also holds where no memory is watched.
func TestWorkThatMultipliesIsRefusedAsTooComplex(t *testing.T) {
	t.Parallel()
	for name, line := range map[string]string{
		"wrappers":                strings.Repeat("sudo ", 50_000) + "ls",
		"xargs":                   "echo a | " + strings.Repeat("xargs ", 40_000) + "ls",
		"operands in a long path": "cd " + strings.Repeat("a/", 1500) + "; rm -rf" + numbered(" a%d", 30_000),
		"readers of one program":  "echo '#" + strings.Repeat("a", 200_000) + "' | { " + strings.Repeat("python3; ", 100) + "}",
		"readers of one diff":     "echo '" + strings.Repeat("a", 200_000) + "' | { " + strings.Repeat("patch; ", 100) + "}",
		"readers of one script":   "echo '--" + strings.Repeat("a", 200_000) + "' | { " + strings.Repeat("psql; ", 100) + "}",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			cmd := command(t, "intutic-gate", "check", patient)
			cmd.Stdin = strings.NewReader(bashCall(line))
			if out, _ := cmd.Output(); !strings.Contains(string(out), "too complex to judge") {
				t.Errorf("got %.300s", out)
			}
		})
	}
}

func TestLongHarmlessCallsPass(t *testing.T) {
	t.Parallel()
	for name, payload := range map[string]string{
		"git -C":         bashCall("git" + strings.Repeat(" -C a", 50_000) + " status"),
		"settings files": bashCall(numbered("date >>a%d/.envrc;", 10_000)),
		"find":           bashCall("find ." + numbered(" -name a%d -o", 10_000) + " -name b -delete"),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			expectAllowed(t, payload)
		})
	}
}

func TestAHookEntryWithManyKeysIsJudged(t *testing.T) {
	t.Parallel()
	cmd := command(t, "intutic-gate", "check", patient)
	content := "{" + numbered(`"k%d":"intutic-gate",`, 20_000) + `"z":1}`
	cmd.Stdin = strings.NewReader(fmt.Sprintf(`{"tool":"Write","input":{"file_path":"~/.claude/settings.json","content":%q}}`, content))
	expectRefusal(t, cmd, "BUILT_IN_RULE")
}

func TestAFileThatTakesTooMuchMemoryIsRefused(t *testing.T) {
	t.Parallel()
	cmd := command(t, "intutic-gate", "check", patient)
	writeFile(t, cmd.Dir+"/a.yaml", "kind: ConfigMap\nb: ["+strings.Repeat("1,", 4<<20)+"1]")
	cmd.Stdin = strings.NewReader(bashCall("kubectl apply -f a.yaml"))
	expectRefusal(t, cmd, "COMMAND_TOO_LARGE")
}

func TestManyDeploysOfOneLargeInputAreRefused(t *testing.T) {
	t.Parallel()
	cmd := command(t, "intutic-gate", "check", patient)
	writeFile(t, cmd.Dir+"/.intutic/image-allowlist.json", "{}")
	cmd.Stdin = strings.NewReader(bashCall("echo 'kind: ConfigMap #" + strings.Repeat("a", 200_000) + "' | { " + strings.Repeat("kubectl apply -f -; ", 100) + "}"))
	if out, _ := cmd.Output(); !strings.Contains(string(out), "over 16 MiB of manifests") {
		t.Errorf("got %.300s", out)
	}
}

func TestALargeDumpIsReadWhole(t *testing.T) {
	t.Parallel()
	cmd := command(t, "intutic-gate", "check", patient)
	writeFile(t, cmd.Dir+"/a.sql", strings.Repeat("insert into a values (1);\n", 1<<20)+"drop table b;")
	cmd.Stdin = strings.NewReader(bashCall("psql -f a.sql"))
	expectRefusal(t, cmd, "BUILT_IN_RULE")
}
