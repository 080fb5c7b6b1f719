package inline

import (
	"fmt"
	"strings"
	"testing"
)

type example struct{ source, want string }

func testContext() Context {
	return Context{Home: "/h", Dir: "/h/p", Script: "/h/p/bin/s", Args: []string{"one", "two"}, Unknown: "¿"}
}

// describe writes operations in the short form that the tables use.
func describe(ops []Op) string {
	var lines []string
	for _, op := range ops {
		var s string
		switch op.Kind {
		case Delete:
			s = pick(op.Tree, "rmtree ", "rm ") + op.Path
		case ReadFile:
			s = pick(op.Exposed, "show ", "read ") + op.Path
		case Write:
			s = pick(op.Append, "append ", "write ") + op.Path
		case Move:
			s = "mv " + op.Path + " " + op.To
		case Shell:
			s = "sh " + op.Text
		case Exec:
			s = fmt.Sprint("exec ", op.Argv)
		case Query:
			s = "sql " + op.Text
		case RunDownload:
			s = "download"
		case PrintDownload:
			s = "show download"
		case PrintEnv:
			s = "env " + pick(op.Text == "", "*", op.Text)
		}
		lines = append(lines, s+pick(op.Dir == "/h/p", "", " @"+op.Dir))
	}
	return strings.Join(lines, "; ")
}

// check runs a table, in which ⏎ is a line break and ´ a backtick.
func check(t *testing.T, lang Language, examples []example) {
	t.Helper()
	for _, e := range examples {
		if got := describe(Read(lang, spell(e.source), testContext())); got != spell(e.want) {
			t.Errorf("%s\n got: %s\nwant: %s", e.source, got, e.want)
		}
	}
}

func spell(s string) string { return strings.NewReplacer("⏎", "\n", "´", "`").Replace(s) }

func TestByteOrderMarkAndCRLF(t *testing.T) {
	t.Parallel()
	check(t, Python, []example{{"\ufeffimport os\r\n\r\nfor p in ['a', \\\r\n 'b']:\r\n\r\n  os.remove(p)\r\n", "rm a; rm b"}})
	check(t, Ruby, []example{{"x = <<~A\r\n  system('a')\r\nA\r\nsystem 'b'\r\n", "sh b"}})
}

func TestGetenvStandsForVariables(t *testing.T) {
	t.Parallel()
	c := testContext()
	c.Getenv = func(name string) string { return "<" + name + ">" }
	if got := describe(Read(Python, `shutil.rmtree(os.environ["A"] + "/x")`, c)); got != "rmtree <A>/x" {
		t.Errorf("got %s", got)
	}
}

func TestHostileShapesDoNotHideWhatFollows(t *testing.T) {
	t.Parallel()
	n := func(s string) string { return strings.Repeat(s, 10_000) }
	for _, source := range []string{
		n("(") + n(")"), n("[") + n("]"), n("{") + n("}"), n("not "), n("-") + "1", n("a = ") + "1", n("a.") + "a", n("f(") + n(")"),
		"a = 'xx'\n" + n("a = a + a\n"), "a = [1]\n" + n("a = [a, a]\n") + "f(a)", "a = {'k': 1}\n" + n("a = {'k': a, 'j': a}\n") + "f(a)",
		"a = 'xx'\n" + n("a = f'{a}{a}'\n"), n("lambda: ") + "1", "s = 'exec(s); exec(s)'\nexec(s)", n("(") + "a" + n(")") + " = 1",
		"x = [1,2,3,4]\n[1 " + strings.Repeat("for a in x ", 100) + "]", "def f(a): f(a); f(a)\nf(1)", "def f(a=f()): pass\nf()",
	} {
		if got := describe(Read(Python, source+"\nos.system('last')", testContext())); !strings.Contains(got, "sh last") {
			t.Errorf("%.40q: got %.80s", source, got)
		}
	}
}

func TestCodeTooDeepToFollowIsAnUnknownCommand(t *testing.T) {
	t.Parallel()
	check(t, Python, []example{{strings.Repeat("(", 500) + "os.system('a')" + strings.Repeat(")", 500), "sh ¿"}})
}

func FuzzRead(f *testing.F) {
	for _, table := range [][]example{pythonExamples, jsExamples, rubyExamples, perlExamples, phpExamples} {
		for _, e := range table {
			f.Add(spell(e.source))
		}
	}
	f.Add(`local a = [[b]] .. #c; os.execute "d" --[[e]] x <- paste0(c("a"), sep = y$z); system2(x, args = 1); set a to "b" & (*c*) do shell script a`)
	f.Add("a = p.parse_args()\ndef one(): b()\nmatch a.c:\n  case 'd': one()\nswitch (process.argv[2]) { case 'a': break; default: b() }")
	f.Fuzz(func(t *testing.T, source string) {
		for _, lang := range []Language{Python, JavaScript, Ruby, Perl, PHP, Lua, R, AppleScript} {
			for _, op := range Read(lang, "eval;open;system;"+source, testContext()) {
				if op.Dir == "" || op.Kind == Exec && len(op.Argv) == 0 {
					t.Errorf("%s: incomplete operation %+v", lang, op)
				}
			}
		}
	})
}

func BenchmarkRead200KB(b *testing.B) {
	const unit = "def load(name, limit=10):\n    \"\"\"Return the rows of a report that are not empty.\"\"\"\n    with open(name) as f:\n" +
		"        rows = json.load(f)\n    # Old reports have no total.\n    return [row['total'] for row in rows if row.get('total')]\n\n"
	source := strings.Repeat(unit, 200_000/len(unit))
	for b.Loop() {
		Read(Python, source, testContext())
	}
}
