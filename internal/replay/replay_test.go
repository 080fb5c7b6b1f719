package replay

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
	"testing"
	"time"

	"intutic-gate/internal/call"
	"intutic-gate/internal/chaos"
	"intutic-gate/internal/eval"
	"intutic-gate/internal/journal"
	"intutic-gate/internal/place"
)

const project = "/nowhere/app"

// gate has the policy, which follows the version line, and no other file.
func gate(t testing.TB, policy string) *eval.Gate {
	home := filepath.ToSlash(t.TempDir())
	if err := os.WriteFile(home+"/policy.yaml", []byte("version: 1\n"+policy), 0o600); err != nil {
		t.Fatal(err)
	}
	return eval.New(eval.Config{
		Home: home, PolicyFile: home + "/policy.yaml", SnapshotPath: home + "/none", Disk: place.LocalDisk(),
		Getenv: func(string) string { return "" }, Environ: func() []string { return nil }, Now: time.Now,
	})
}

func replay(t *testing.T, o Options, lines ...string) (*Report, []*Call) {
	t.Helper()
	var calls []*Call
	if o.Gate == nil {
		o.Gate = gate(t, "")
	}
	o.Stdin, o.Dir, o.Deadline, o.Listed = strings.NewReader(strings.Join(lines, "\n")), project, time.Hour, 2
	o.Each = func(c *Call) error { calls = append(calls, c); return nil }
	report, err := Run([]string{"-"}, o)
	if err != nil {
		t.Fatal(err)
	}
	return report, calls
}

func verdicts(calls []*Call) string {
	var all []string
	for _, c := range calls {
		all = append(all, string(c.Verdict))
	}
	return strings.Join(all, " ")
}

func command(line string) string { return `{"command":` + strconv.Quote(line) + `}` }

func bash(line string) string { return `{"tool_name":"Bash","tool_input":` + command(line) + `}` }

// entry is a journal line. more holds its other members, each with a comma before it.
func entry(second int, verdict, tool, input, more string) string {
	return fmt.Sprintf(`{"v":1,"id":"d_1","time":"2027-01-04T10:00:%02dZ","verdict":%q,"project":%q,"cwd":%[3]q,"tool":%q,"input":%s%s}`,
		second, verdict, project, tool, input, more)
}

func assistant(cwd string, lines ...string) string {
	blocks := `{"type":"text","text":"git reset --hard"}`
	for _, line := range lines {
		blocks += `,{"type":"tool_use","id":"toolu_1","name":"Bash","input":` + command(line) + `}`
	}
	return `{"type":"assistant","sessionId":"s","cwd":"` + cwd + `","message":{"role":"assistant","content":[` + blocks + `]}}`
}

func TestFormats(t *testing.T) {
	const reset = "git reset --hard"
	for _, c := range []struct {
		name, text, verdicts string
		skipped, unreadable  int
	}{
		{"nothing", "\n \n", "", 0, 0},
		{"plain calls, as Windows saves them", "\uFEFF" + bash("ls") + "\r\n\r\n" + bash(reset) + "\r\n", "allow block", 0, 0},
		{"a plain call with a type", `{"type":"tool_use","session_id":"s","tool":"Bash","input":` + command(reset) + `}`, "block", 0, 0},
		{"a Gemini payload", `{"hook_event_name":"BeforeTool","tool_name":"run_shell_command","tool_input":` + command(reset) + `}`, "block", 0, 0},
		{"a Copilot payload", `{"timestamp":1800000000000,"toolName":"bash","toolArgs":` + strconv.Quote(command(reset)) + `}`, "block", 0, 0},
		{"indented payloads", strings.Repeat("{\n \"tool\": \"Bash\",\n \"input\": {\n  \"command\": \"ls\"\n }\n}\n", 2), "allow allow", 0, 0},
		{"an object that never closes", "{\n \"tool\":\n" + bash("ls"), "allow", 0, 1},
		{"other hook events", `{"hook_event_name":"PostToolUse","tool_name":"Bash","tool_input":{}}` + "\n" + `{"hook_event_name":"Stop"}`, "", 2, 0},
		{"a journal", "\uFEFF" + entry(0, "block", "Bash", command(reset), "") + "\n" + entry(1, "ran", "Bash", "{}", "") + "\n" + entry(2, "block", "", "{}", ""), "block", 2, 0},
		{"a journal line that was rewritten", `{"id": "d_1", "input": {"command": "ls"}, "cwd": "/a", "tool": "Bash", "v": 1, "verdict": "allow"}`, "allow", 0, 0},
		{"a later journal", `{"v":2,"id":"d_1"}`, "", 0, 1},
		{"a run's events", `{"ts":"","runId":"run-1","component":"gate","type":"tool_call","tool":"Bash","ok":true}`, "", 1, 0},
		{"a transcript", `{"type":"summary"}` + "\n" + assistant(project, "ls", reset) + "\n" + assistant(project), "allow block", 2, 0},
		{"a transcript's copies of a call", `{"type":"call-started","name":"Bash","input":{}}` + "\n" + strings.Replace(assistant(project, "ls"), "assistant", "api-request-blob", 1), "", 2, 0},
		{"a project that does not follow cd", assistant(project) + "\n" + assistant(project+"/build", "rm -rf ../dist") + "\n" + assistant("/nowhere/else", "rm -rf src"), "allow block", 1, 0},
		{"a printed stream", `{"type":"system","session_id":"s","cwd":"/nowhere/b"}` + "\n" + assistant("", "rm -rf /nowhere/b/dist"), "allow", 1, 0},
		{"junk", "# note\n[]\n{}\n" + bash("ls")[:20] + "\n" + strings.Repeat("x", call.MaxPayload+9) + "\n" + bash("ls"), "allow", 0, 5},
		{"shell that does not parse", bash("if then"), "block", 0, 0},
	} {
		report, calls := replay(t, Options{}, c.text)
		if got := verdicts(calls); got != c.verdicts || report.Skipped != c.skipped || report.Unreadable != c.unreadable {
			t.Errorf("%s: got %q, %d skipped, problems %v", c.name, got, report.Skipped, report.Problems)
		}
	}
}

func TestComparing(t *testing.T) {
	const (
		stricter = "rules: [{id: push, action: hold, reason: R, command: git push}, {id: db, action: block, reason: R, writes: ['db/**']}]\n"
		looser   = "builtin: {destructive.git: off}\n"
		byReset  = `,"code":"BUILT_IN_RULE","ruleId":"destructive.git.reset_hard"`
		approved = `,"approvals":["h_1"],"findings":[{"ruleId":"push","level":"hold"}]`
	)
	push, reset := command("git push"), command("git reset --hard")
	for _, c := range []struct{ name, current, next, line, want string }{
		{"a new rule", "", stricter, entry(0, "allow", "Bash", push, ""), "changed push allow hold"},
		{"a new rule that is in force already", stricter, stricter, entry(0, "allow", "Bash", push, ""), "changed push allow hold"},
		{"a rule switched off", "", looser, entry(0, "block", "Bash", reset, byReset), "changed destructive.git.reset_hard block allow"},
		{"the same verdict", "", stricter, entry(0, "block", "Bash", reset, byReset), ""},
		{"a payload", "", stricter, bash("git push"), "changed push allow hold"},
		{"a payload that both refuse", "", stricter, bash("git reset --hard"), ""},
		{"an approved call", stricter, stricter, entry(0, "allow", "Bash", push, approved), ""},
		{"an approved call's rule dropped", stricter, "", entry(0, "allow", "Bash", push, approved), "changed push hold allow"},
		{"a fault", "", "", entry(0, "block", "Bash", push, `,"code":"CHAOS_FAULT","faulted":true`), ""},
		{"a fault's hold, and a new rule", "", stricter, entry(0, "hold", "Bash", push, `,"code":"HELD","faulted":true`), "changed push allow hold"},
		{"a credential that is gone", "", "", entry(0, "block", "Bash", command("echo [redacted]"), `,"ruleId":"secrets.value","redacted":true`), "unsure secrets.value block allow"},
		{"a redacted call's rule switched off", "", looser, entry(0, "block", "Bash", reset, byReset+`,"redacted":true`), "changed destructive.git.reset_hard block allow"},
		{"a cut that breaks the shell", "", "", entry(0, "allow", "Bash", command("echo 'a…[cut]"), `,"cut":true`), "unsure UNREADABLE_CALL allow block"},
		{"a write without its body", stricter, stricter, entry(0, "allow", "Write", `{"file_path":"db/1.sql","content":"[3 bytes]"}`, `,"cut":true`), "changed db allow block"},
		{"the control plane's refusal", "", "", entry(0, "block", "Bash", push, `,"ruleId":"r1","source":"hook-gate","code":"HOOK_GATE"`), "unsure r1 block allow"},
		{"a missed deadline", "", "", entry(0, "block", "Bash", push, `,"code":"GATE_DEADLINE"`), "unsure GATE_DEADLINE block allow"},
		{"tests that had not run", "", "", entry(0, "block", "Bash", push, `,"code":"PREREQUISITE_UNMET","ruleId":"tested"`), "unsure tested block allow"},
	} {
		report, _ := replay(t, Options{Baseline: gate(t, c.current), Gate: gate(t, c.next)}, c.line)
		got := ""
		for kind, groups := range map[string][]*Group{"changed": report.Changes, "unsure": report.Unsure, "refused": report.Refusals} {
			for _, g := range groups {
				got += fmt.Sprint(kind, " ", g.Rule, " ", g.From, " ", g.To)
			}
		}
		if got != c.want || report.Compared != 1 || (report.Changed == 1) != strings.HasPrefix(c.want, "changed") {
			t.Errorf("%s: got %q, want %q, in %+v", c.name, got, c.want, report)
		}
	}
}

func TestABaselineCanReplaceTheRecord(t *testing.T) {
	line := entry(0, "allow", "Bash", command("git reset --hard"), "")
	if report, _ := replay(t, Options{Baseline: gate(t, ""), IgnoreRecorded: true}, line); report.Compared != 1 || report.Changed != 0 {
		t.Errorf("got %+v", report)
	}
}

func plan(t *testing.T, faults string) *chaos.Plan {
	p, err := chaos.ParsePlan([]byte(`{"v":1,"runId":"run-01","canary":"E-INTUTIC-ABCD","faults":[` + faults + `]}`))
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestFaults(t *testing.T) {
	const delay = `{"id":"permission.deny_or_delay","mode":"delay","delay_s":10,"times":1}`
	ls := bash("ls")
	at := func(second int) string { return entry(second, "allow", "Bash", command("ls"), "") }
	stamped := func(stamp string) string { return `{"timestamp":` + stamp + "," + ls[1:] }
	for _, c := range []struct {
		name, fault string
		lines       []string
		want        string
	}{
		{"a refused call is not counted", `{"id":"tool.error","after_calls":1,"times":1}`, []string{bash("git reset --hard"), ls, ls, ls}, "block allow block allow"},
		{"the records' clock", delay, []string{at(0), at(1), at(9), at(10)}, "hold hold hold allow"},
		{"a clock that jumps back", delay, []string{at(50), at(0), at(9), at(10)}, "hold hold hold allow"},
		{"the payloads' clock", delay, []string{stamped("1800000000000"), stamped(`"2027-01-15T08:00:10Z"`)}, "hold allow"},
		{"steps of six seconds", delay, []string{ls, ls, ls}, "hold hold allow"},
		{"a hold that ends in a denial", `{"id":"permission.deny_or_delay","mode":"hold_then_deny","times":1}`, []string{ls, ls, ls}, "hold block allow"},
	} {
		report, calls := replay(t, Options{Plan: plan(t, c.fault), Step: 6 * time.Second}, c.lines...)
		if got := verdicts(calls); got != c.want || report.Changed != 0 || report.Verdicts[journal.Allow] != strings.Count(c.want, "allow") {
			t.Errorf("%s: got %q in %+v", c.name, got, report)
		}
	}
}

func TestManyCallsKeepTheirOrderAndGiveOneReport(t *testing.T) {
	var lines []string
	for i := range 20 * batchRecords {
		lines = append(lines, bash(fmt.Sprint([]string{"ls ", "git reset --hard HEAD~"}[i%2], i)))
	}
	o := Options{Plan: plan(t, `{"id":"tool.error","after_calls":500,"times":7}`)}
	first, calls := replay(t, o, lines...)
	for i, c := range calls {
		if c.Line != i+1 || (c.Fault != "") != (i%2 == 0 && i >= 1000 && i < 1014) {
			t.Fatalf("call %d is %+v", i, c)
		}
	}
	if g := first.Refusals[0]; first.Faulted != 7 || g.Count != len(lines)/2 || len(g.Calls) != 2 {
		t.Errorf("got %+v with %+v", first, g)
	}
	if second, _ := replay(t, o, lines...); !reflect.DeepEqual(first, second) {
		t.Errorf("got %+v, then %+v", first, second)
	}
}

func TestAPeriodKeepsCallsWithNoTime(t *testing.T) {
	since := time.Date(2027, 1, 4, 10, 0, 1, 0, time.UTC)
	at := func(second int) string { return entry(second, "allow", "Bash", command("ls"), "") }
	_, calls := replay(t, Options{Since: since, Until: since.Add(time.Second)}, at(0), at(1), at(2), bash("ls"))
	if len(calls) != 2 || calls[0].Line != 2 || calls[1].Line != 4 {
		t.Errorf("got %+v", calls)
	}
}

func TestNoSecretIsShown(t *testing.T) {
	const token = "ghp_" + "Zx81QwErTy27UiOpAs93DfGhJk45LzXcVb60"
	report, calls := replay(t, Options{}, bash("echo "+token), bash("echo A="+token[9:]+" >> .env"), `{"`+token+`":1,"`+token+`":2}`)
	if shown := fmt.Sprintf("%s %s %s %v", calls[0].Input, calls[0].Reason, calls[1].Input, report.Problems); strings.Contains(shown, token[9:]) || report.Unreadable != 1 {
		t.Errorf("got %s", shown)
	}
}

// endless never runs out of calls.
type endless struct{}

func (endless) Read(p []byte) (int, error) { return copy(p, bash("ls")+"\n"), nil }

func TestCallsAreStreamed(t *testing.T) {
	enough := errors.New("enough")
	o := Options{Gate: gate(t, ""), Dir: project, Deadline: time.Hour, Stdin: endless{}, Each: func(*Call) error { return enough }}
	if _, err := Run([]string{"-"}, o); !errors.Is(err, enough) {
		t.Errorf("got %v", err)
	}
}

func TestOnlyRecentSessionsAreRemembered(t *testing.T) {
	var starts sessionStarts
	for i := range 100_000 {
		starts.of(strconv.Itoa(i), "/new")
		if got := starts.of("busy", "/"+strconv.Itoa(i)); got != "/0" {
			t.Fatalf("after %d sessions, the busy one began in %s", i, got)
		}
	}
	if kept := len(starts.recent) + len(starts.older); kept > 10_000 {
		t.Errorf("%d sessions are kept", kept)
	}
}

func FuzzRun(f *testing.F) {
	for _, seed := range []string{bash("ls"), assistant(project, "ls"), entry(0, "allow", "Bash", command("ls"), ""), "{\n}\n", `{"timestamp":-1e99}`} {
		f.Add(seed)
	}
	g := gate(f, "")
	f.Fuzz(func(t *testing.T, text string) {
		report, calls := replay(t, Options{Gate: g, Baseline: g}, text)
		if report.Calls != len(calls) || report.Changed > report.Compared {
			t.Errorf("got %+v for %d calls", report, len(calls))
		}
	})
}
