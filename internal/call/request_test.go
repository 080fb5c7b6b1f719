package call

import (
	"fmt"
	"strings"
	"testing"
)

// describe lists what a call of the form "TOOL ARGUMENTS" asks for, or its error.
func describe(t *testing.T, text string, declared ...Declaration) string {
	t.Helper()
	tool, arguments, _ := strings.Cut(text, " ")
	input, err := Parse([]byte(arguments))
	if err != nil {
		t.Fatal(err)
	}
	request, err := ReadRequest(&Call{Tool: tool, Input: input}, declared)
	if err != nil {
		return string(Refusal(err).Code)
	}
	var parts []string
	for _, c := range request.Commands {
		what := c.Line
		if c.Argv != nil {
			what = fmt.Sprintf("%q", c.Argv)
		}
		parts = append(parts, strings.TrimSuffix([...]string{"text", "maybe", "shell", "powershell"}[c.Syntax]+" "+what+" in "+c.Dir, " in "))
	}
	for _, statement := range request.SQL {
		parts = append(parts, "sql "+statement)
	}
	return strings.Join(append(parts, describeFiles(request.Files)...), "; ")
}

func describeFiles(files []FileUse) []string {
	var parts []string
	for _, f := range files {
		words := strings.Fields([...]string{"name", "read", "write", "edit", "delete", "move"}[f.Op] + " " + f.Path + " " + f.To + " " + f.Content.Text())
		for _, edit := range f.Edits {
			words = append(words, fmt.Sprintf("%q>%q", edit.Old, edit.New))
		}
		parts = append(parts, strings.Join(words, " "))
	}
	return parts
}

func TestRequestsInEverySpelling(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		`Bash {"command":"ls"}`:                                          "shell ls",
		`Bash "ls"`:                                                      "shell ls",
		`SHELL {"cmd":"ls","workdir":"sub"}`:                             "shell ls in sub",
		`Bash {"command":"ls","script":"rm x"}`:                          "shell ls; shell rm x",
		`shell {"command":["sleep",1]}`:                                  `shell ["sleep" "1"]`,
		`shell {"command":["git status"]}`:                               "shell git status",
		`exec {"command":"git","args":["commit","-m","a b"]}`:            `shell ["git" "commit" "-m" "a b"]`,
		`run_commands {"commands":["ls",{"cmd":"pwd"}]}`:                 "shell ls; shell pwd",
		`mcp__box__run_command {"command":"ls"}`:                         "maybe ls",
		`PowerShell {"command":"gci"}`:                                   "powershell gci",
		`write_powershell {"input":"y"}`:                                 "",
		`publish {"command":"go"}`:                                       "text go",
		`Bash {"restart":true}`:                                          "",
		`Bash {"command":" "}`:                                           "UNREADABLE_CALL",
		`Bash {"command":7}`:                                             "UNREADABLE_CALL",
		`Bash {"command":[["ls"]]}`:                                      "UNREADABLE_CALL",
		`PowerShell {}`:                                                  "UNREADABLE_CALL",
		`Read {"file_path":"a","path":"b"}`:                              "read a; read b",
		`mcp__fs__read_multiple_files {"paths":["a","b"]}`:               "read a; read b",
		`read_files {"files":["a",{"path":"b"}]}`:                        "read a; read b",
		`Grep {"path":"a","output_mode":"count"}`:                        "name a",
		`list_directory {"path":"a"}`:                                    "name a",
		`store {"path":"a","content":"x"}`:                               "write a x",
		`write_file {"path":"a","content":"x","mode":"append"}`:          "edit a x",
		`NotebookEdit {"notebook_path":"a","new_source":"x"}`:            `edit a "">"x"`,
		`MultiEdit {"path":"a","edits":[{"oldText":"x","newText":"y"}]}`: `edit a "x">"y"`,
		`str_replace_editor {"command":"view","path":"a"}`:               "text view; read a",
		`mcp__fs__move_file {"source":"a","destination":"b"}`:            "move a b",
		`editor {"path":"a","new_text":"x"}`:                             "write a x",
		`editor {"path":"a","new_text":"x","insert_line":"2"}`:           `edit a "">"x"`,
		`Read {"path":"c:\\work\\a"}`:                                    "read C:/work/a",
		`Delete {"target_file":"a"}`:                                     "delete a",
		`Write {"path":"a","content":"*** Begin Patch"}`:                 "write a *** Begin Patch",
		`apply_patch {"command":"*** Begin Patch\n*** Delete File: a"}`:  "delete a",
	} {
		if got := describe(t, text); got != want {
			t.Errorf("%s\n\tgot %q, want %q", text, got, want)
		}
	}
}

func TestADeclarationOnlyAddsToWhatIsRead(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		text     string
		declared Declaration
		want     string
	}{
		{`job {"run":"ls"}`, Declaration{Shell: "run"}, "shell ls"},
		{`job {"other":"ls"}`, Declaration{Shell: "run"}, "UNREADABLE_CALL"},
		{`db {"q":["a","b"]}`, Declaration{SQL: "q"}, "sql a; sql b"},
		{`db {}`, Declaration{SQL: "q"}, "UNREADABLE_CALL"},
		{`convert {"in":"a","out":"b"}`, Declaration{Reads: "in", Writes: "out"}, "read a; write b"},
		{`Bash {"command":"ls","note":"a"}`, Declaration{Reads: "note"}, "shell ls; read a"},
	} {
		if got := describe(t, c.text, c.declared); got != c.want {
			t.Errorf("%s\n\tgot %q, want %q", c.text, got, c.want)
		}
	}
}

func TestAPatchNamesEveryFileItTouches(t *testing.T) {
	t.Parallel()
	const patch = "*** Begin Patch\n*** Add File: new\n+one\n+*** Delete File: quoted\n*** Update File: a\n@@ f\n same\n-x\n+y\n@@\n-z\n" +
		"  *** Update File: b\n*** Move to: c\n*** Delete File:  d \n*** End Patch"
	const want = `write new one *** Delete File: quoted; edit a "same\nx\n">"same\ny\n" "z\n">""; move b c; edit c; delete d`
	if got := strings.Join(describeFiles(ReadPatch(patch)), "; "); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	if got := strings.Join(describeFiles(ReadPatch(strings.ReplaceAll(patch, "\n", "\r\n"))), "; "); strings.ReplaceAll(got, `\r`, "") != want {
		t.Errorf("with CRLF, got %s", got)
	}
}

func TestAReadingFitsAServerAsHarnessesSpellIt(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		reading Reading
		server  string
		want    bool
	}{
		{Reading{Server: "my_notes"}, "My-Notes", true},
		{Reading{Server: "my"}, "my_notes", false},
		{Reading{}, "any", true},
		{Reading{Server: "company_wiki", MayBeCut: true}, "company-wiki-prod", true},
		{Reading{Server: "company_wiki"}, "company-wiki-prod", false},
		{Reading{Server: "git", MayBeCut: true}, "github", false},
	} {
		if c.reading.Fits(c.server) != c.want {
			t.Errorf("%+v fits %s: want %v", c.reading, c.server, c.want)
		}
	}
}

func TestEditsCannotGrowATextWithoutBound(t *testing.T) {
	t.Parallel()
	grow := Edit{Old: "a", New: strings.Repeat("a", 1000), All: true}
	if text, applied := ApplyEdits("a b", []Edit{grow, {Old: "b", New: "c"}}); !applied || text != grow.New+" c" {
		t.Errorf("got %.20q, %v", text, applied)
	}
	if _, applied := ApplyEdits("a", []Edit{grow, grow, grow}); applied {
		t.Error("a gigabyte of edits was applied")
	}
}
