package policy

import (
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"intutic-gate/internal/effects"
)

func builtInIDs() []string {
	return []string{"destructive.git.reset_hard", "destructive.db.drop", "destructive.fs.home", "secrets.value", "images"}
}

func parse(text string) (*File, []Problem) {
	f := &File{Path: "p.yaml", sum: strings.Repeat("s", 32)}
	return f, f.parse(text, builtInIDs())
}

func example(t testing.TB) string {
	t.Helper()
	text, err := os.ReadFile("../../examples/policy.yaml")
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestAnErrorNamesItsLineAndTheFix(t *testing.T) {
	t.Parallel()
	const rule = "rules:\n  - id: a\n    action: block\n"
	bomb := "tests:\n  - &a0 {command: [x]}\n"
	for i := range 9 {
		bomb += "  - &a" + string(rune('1'+i)) + " {<<: [" + strings.Repeat("*a"+string(rune('0'+i))+",", 9) + "]}\n"
	}
	for _, c := range [][2]string{
		{"version: 1\nrulez: []", `2: unknown key "rulez" in the policy; did you mean "rules"?`},
		{"version: 2\nnew: x", `1: this gate reads version 1`},
		{"builtin:\n  destructive.gti: ask", `2: no built-in rule is named "destructive.gti"; did you mean "destructive.git"?`},
		{"builtin:\n  images: allow", `2: a built-in rule's level cannot be "allow"; use one of block, hold`},
		{"builtin: {images: off, images: warn}", `1: "images" is given twice`},
		{rule + "    comand: ls", `4: unknown key "comand" in a rule; did you mean "command"?`},
		{rule + "    actions: [deplyo]", `4: actions cannot be "deplyo"; did you mean "deploy"?`},
		{rule + "    where: '(a'", `4: where cannot be "(a"`},
		{rule + "    writes: ['a[']", `4: writes cannot be "a["`},
		{rule + "    command: a && b", `4: command cannot be "a && b"; give one program`},
		{rule + "    tools: []", `4: tools is empty`},
		{rule, `2: the rule "a" needs command`},
		{rule + "    tools: x\n  - {id: a, action: warn, tools: x}", `5: the id "a" is already used on line 2`},
		{"rules: [{id: secrets.value, action: hold, tools: x}]", `1: the id "secrets.value" is kept`},
		{"allow: [{rule: destructive.db}]", `1: an allow entry needs command`},
		{"allow: [{rule: '*', command: ls}]", `1: an allow entry needs rule`},
		{"tools: {run: {}}", `1: the tool "run" needs sql`},
		{"mcp: {defaultPolicy: block}", `1: defaultPolicy cannot be "block"`},
		{"reviewHoldBypassTtlMinutes: 0", `1: reviewHoldBypassTtlMinutes must be a whole number from 1 to 60`},
		{"tests: [{command: ls}]", `1: a test needs expect`},
		{"version: 1\nrules:\n\t- id: a", `3: not valid YAML`},
		{"version: 1\n---\nrules: []", `3: a second YAML document`},
		{"- a", `1: the policy must be made of`},
		{bomb, `2: command needs one piece of text`},
	} {
		if _, problems := parse(c[0]); len(problems) == 0 || !strings.HasPrefix(problems[0].String(), "p.yaml:"+c[1]) {
			t.Errorf("%.80q: got %.3v, want %s", c[0], problems, c[1])
		}
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	t.Parallel()
	text := example(t)
	want, _ := parse(text)
	for _, saved := range []string{text, "\uFEFF" + text, strings.ReplaceAll(text, "\n", "\r\n"), strings.TrimSpace(text), text + "\n\n---\n# end\n"} {
		if got, problems := parse(saved); len(problems) > 0 || !reflect.DeepEqual(got, want) {
			t.Errorf("%.20q reads differently: %v", saved, problems)
		}
	}
	for _, empty := range []string{"", "# nothing yet\n", "version: 1\nrules:\nallow:\nbuiltin:\n"} {
		if _, problems := parse(empty); len(problems) > 0 {
			t.Errorf("%q: %v", empty, problems)
		}
	}
}

func TestTheStartersCommentedEntriesAreValid(t *testing.T) {
	t.Parallel()
	asWritten, problems := parse(Starter)
	uncommented, more := parse(strings.ReplaceAll(Starter, "  # ", "  "))
	if len(problems)+len(more) > 0 || len(asWritten.Rules) != 0 || len(uncommented.Rules) != 3 {
		t.Errorf("%v %v %+v", problems, more, uncommented)
	}
}

func TestTheSchemaHasTheParsersKeys(t *testing.T) {
	t.Parallel()
	type object struct {
		Properties  map[string]object `json:"properties"`
		Definitions map[string]object `json:"definitions"`
		AnyOf       []object          `json:"anyOf"`
		Enum        []string          `json:"enum"`
	}
	var schema object
	if err := json.Unmarshal([]byte(Schema), &schema); err != nil {
		t.Fatal(err)
	}
	schema.Definitions["policy"] = object{Properties: schema.Properties}
	for name, keys := range map[string]string{
		"policy": fileKeys, "rule": ruleKeys, "exception": exceptionKeys, "tool": toolKeys, "mcp": mcpKeys, "test": testKeys, "sso": ssoKeys,
	} {
		if got := slices.Sorted(maps.Keys(schema.Definitions[name].Properties)); !slices.Equal(got, slices.Sorted(strings.FieldsSeq(keys))) {
			t.Errorf("the schema's %s has %v, and the parser's %s", name, got, keys)
		}
	}
	if got, want := schema.Definitions["rule"].Properties["actions"].AnyOf[0].Enum, effects.ActionNames(); !slices.Equal(got[:len(got)/2], want) {
		t.Errorf("the schema's actions are %v, want %v", got, want)
	}
}

func TestADamagedCacheIsNotUsed(t *testing.T) {
	t.Parallel()
	f, _ := parse(example(t))
	dir := t.TempDir()
	if err := (&Policy{sources: Sources{StateDir: dir}, unsaved: []*File{f}}).Keep(); err != nil {
		t.Fatal(err)
	}
	loads := func(sum string) bool { return (&File{Path: f.Path, sum: sum}).loadCached(dir) }
	if !loads(f.sum) || loads(strings.Repeat("t", 32)) {
		t.Fatal("the cache must serve its own text, and no other")
	}
	whole, _ := os.ReadFile(f.cacheFile(dir))
	for at := 0; at < len(whole); at += 7 {
		flipped := slices.Clone(whole)
		flipped[at] ^= 1
		for _, damaged := range [][]byte{whole[:at], flipped} {
			if err := os.WriteFile(f.cacheFile(dir), damaged, 0o600); err != nil || loads(f.sum) {
				t.Fatalf("damage at byte %d went unnoticed (%v)", at, err)
			}
		}
	}
}

// Any text has a problem, or comes back from the cache as it was parsed.
func FuzzParse(f *testing.F) {
	f.Add(example(f))
	f.Add(Starter)
	f.Add("mcp: {allowedServers: [], disabledTools: {a: [b, c]}}\nrules: [&r {id: a, action: ask, tools: x}, {<<: *r, id: b}]")
	f.Fuzz(func(t *testing.T, text string) {
		parsed, problems := parse(text)
		if len(problems) > 0 {
			return
		}
		out, read := codec{writing: true}, &File{Path: parsed.Path, sum: parsed.sum}
		parsed.code(&out)
		in := codec{in: string(out.out)}
		if read.code(&in); in.broken || !reflect.DeepEqual(read, parsed) {
			t.Errorf("parsed %+v, but the cache gives %+v", parsed, read)
		}
	})
}
