package shell

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"intutic-gate/internal/place"
	"intutic-gate/internal/testtool"
)

func newScript(places *place.Map) *Script {
	return New(Options{Places: places, Getenv: func(string) string { return "" }, Hidden: func(name string) bool { return name == "TOKEN" }})
}

func analyse(line string) (*Script, error) {
	s := newScript(&place.Map{Home: "/h", Project: "/p"})
	return s, s.AddLine(line, "/p")
}

// calls describes each run of the program x: its arguments, then its folder,
// machine, input and redirections where they are not the default.
func calls(s *Script) string {
	var all []string
	for _, p := range s.Programs {
		if p.Name() != "x" {
			continue
		}
		text := strings.Join(p.Args[1:], ",")
		if p.Dir != "/p" {
			text += " in " + p.Dir
		}
		if p.Remote != nil {
			text += " on " + p.Remote.Name
		}
		if p.Stdin != "" {
			text += " <" + strings.ReplaceAll(p.Stdin, "\n", "⏎")
		}
		for _, r := range p.Redirects {
			text += " " + string(r.Mode) + " " + r.Path
		}
		all = append(all, s.Show(text))
	}
	return strings.Join(all, "; ")
}

func TestProgramsOfALine(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ line, want string }{
		// What cannot be known is labelled.
		{`x $A "$B/c" $(date)`, "$A,$B/c,$(date …)"},
		{`x ${A:-d}`, "d; $A"},
		{`x "$(cat f)" $((1+2))`, "$(cat /p/f),…"},
		{`x $HOME ~ ~root ~bob/a of=~/f $PWD`, "/h,/h,/root,/home/bob/a,of=/h/f,/p"},
		{`x "$(dirname /a/b)" $(basename a/b.c .c) $(cd /q && pwd)`, "/a,b,/q"},
		// Every branch counts, and values set together stay together.
		{`if t; then a=1 b=2; else a=3 b=4; fi; x $a$b`, "12; 34"},
		{`a=1; t || a=2; x $a`, "1; 2"},
		{`a=1; t || { a=2; exit; }; x $a`, "1"},
		{`case $k in a) x 1;; *) x 2;; esac`, "1; 2"},
		{`x $(t && echo a || echo b)`, "$(t …)a; b"},
		{`for i in a b; do x $i; done`, "a; b"},
		{`printf 'a b\nc d\n' | while read k v; do x $v </dev/null; done`, "b < /dev/null; d < /dev/null"},
		// Folders.
		{`cd a && x 1; cd ..; x 2`, "1 in /p/a; 2"},
		{`(cd a); cd b | t; cd c & x 1`, "1"},
		{`pushd /a; pushd b; x 1; popd; x 2`, "1 in /a/b; 2 in /a"},
		{`env -C /a x 1; x 2`, "1 in /a; 2"},
		// Input and redirections.
		{`echo hi | x`, " <hi⏎"},
		{"x <<-E\n\ta $HOME\n\tE", " <a /h⏎"},
		{"x <<'E'\n$HOME `y`\nE", " <$HOME `y`⏎"},
		{`x <in >out 2>>err`, " <$(cat /p/in) < /p/in > /p/out >> /p/err"},
		{`echo a >f; echo b >>f; cat f | tee g | x`, " <a⏎b⏎"},
		// Functions, traps and nested shells.
		{`f() { local a=2; x $a $1; }; a=1; f z; x $a`, "2,z; 1"},
		{`f() { x; }`, ""},
		{`f() { f; x 1; }; f`, "1; 1"},
		{`trap 'x $a' EXIT; a=late`, "late"},
		{`a=1; export b=2; c=3 sh -c 'x $a $b $c $1' _ 4`, "$a,2,3,4"},
		{`eval 'a=1'; eval x '$a'`, "1"},
		{`echo 'x $0 $1' >s; bash s 1`, "s,1"},
		{`echo '{"scripts":{"prea":"x 0","a":"x 1"}}' >package.json; npm run a -- -v`, "0; 1,-v"},
		{`for f (a b) x $f`, "a; b"},
		// Wrappers and other machines.
		{`sudo -u u -- timeout -k 1 5 nice -n1 x -a`, "-a"},
		{`npx -y -p q x@2 a; uv run --with q x b; pnpm exec x c`, "a; b; c"},
		{`command -v x; sudo -l x`, ""},
		{`echo a b | xargs -n1 x`, "a; b"},
		{`find d -name '*.o' -exec x {} \;`, "d/**/*.o"},
		{`a=1; ssh -p 2 h x '$a' ~ '~'`, "$a,/h,/home/remote in /home/remote on h"},
		{`docker exec -it -w /app c x -l`, "-l in /app on c"},
		{`kubectl -n a exec p -c b -- x -l`, "-l in /workdir on p"},
	} {
		s, err := analyse(c.line)
		if got := calls(s); err != nil || got != c.want {
			t.Errorf("%s\n\tgot %q, error %v\n\twant %q", c.line, got, err, c.want)
		}
	}
}

func TestArgumentsAgreeWithBash(t *testing.T) {
	t.Parallel()
	bash := testtool.Require(t, "bash")
	for _, words := range []string{
		`a\ b 'c d' "e f" g""h '' "" \\ "\\" "\a" '\' "\$" \"`,
		`$'a\tb\x41\'' "it's" 'say "hi"' a#b`,
		`$v "$v" x${v}y $e "$e" $e$e "x$e"`,
		`"${a[@]}" "${a[*]}" ${a[@]} ${a[1]} ${a[-1]} "${#a[@]}" "${a[@]:1}" "${none[@]}"`,
		`"$@" "$*" $1 $# "${@:2}" "x$@y"`,
		`${p%/*} ${p##*/} ${p/b/X} ${p//\//-} ${p^^} ${#p} ${p:1:3} ${p: -2}`,
		`${e:-d} ${e-d} ${v:+alt} ${e:+alt} "${e:-a b}" ${e:=set} $e ${!r}`,
		`{a,b}{1,2} x{,y} {1..3} {a} "{a,b}" \{a,b}`,
		`$(echo a  b) "$(echo 'a  b')" "$(printf '%s-' 1 2)" ` + "`echo c`" + ` "$(echo -n a; echo b)"`,
	} {
		line := `v=' 1  2 '; e=; p=/a/b/c; r=p; a=(k 'l m' n); none=(); set -- o 'p q'; x ` + words
		out, err := exec.CommandContext(t.Context(), bash, "--norc", "-c", `x() { printf '%s\0' "$@"; }; `+line).Output()
		if err != nil {
			t.Fatal(err)
		}
		want := strings.Split(strings.TrimSuffix(string(out), "\x00"), "\x00")
		s, err := analyse(line)
		if got := s.Programs[len(s.Programs)-1].Args[1:]; err != nil || !slices.Equal(got, want) {
			t.Errorf("%s\n\tgot  %q, error %v\n\twant %q", words, got, err, want)
		}
	}
}

func TestJoinedWordsComeBackUnchanged(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		word := rapid.StringOf(rapid.RuneFrom([]rune("ab =/-\t\n'\"\\$`;&|<>(){}#~*?[]!é")))
		want := append([]string{"x"}, rapid.SliceOf(word).Draw(t, "words")...)
		if s, err := analyse(Join(want)); err != nil || len(s.Programs) != 1 || !slices.Equal(s.Programs[0].Args, want) {
			t.Fatalf("%s: error %v", Join(want), err)
		}
	})
}

func TestOnlyUnquotedWildcardsArePatterns(t *testing.T) {
	t.Parallel()
	s, _ := analyse(`for f in c*; do sudo x a* 'b*' "$f"; done`)
	p := s.Programs[len(s.Programs)-1]
	if !p.IsPattern("a*") || p.IsPattern("b*") || !p.IsPattern("c*") {
		t.Errorf("patterns: %v", p.patterns)
	}
}

func TestScriptsOnDisk(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	for name, text := range map[string]string{
		"dev.sh":               "\uFEFF#!/bin/sh\r\ncase $1 in a) x a;; b) x b;; esac\r\n",
		"opts.sh":              `while [ $# -gt 0 ]; do case $1 in -r) r=1;; esac; shift; done; [ "${r:-}" = 1 ] || exit 0; x r`,
		"self.sh":              `. "$(dirname "$0")/self.sh"; x s`,
		"broken.sh":            "x first\nif",
		"vars.sh":              "TOKEN=live; A=1",
		"node_modules/tool.sh": "x installed",
	} {
		if err := errors.Join(os.MkdirAll(filepath.Join(dir, filepath.Dir(name)), 0o700), os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	for line, want := range map[string]string{
		"./dev.sh b":              "b",
		"sh dev.sh $1":            "a; b",
		"cat dev.sh | sh -s a":    "a",
		"r=0 bash opts.sh -v":     "",
		"bash opts.sh -v -r":      "r",
		"sh self.sh":              "s; s",
		"sh broken.sh":            "first",
		". vars.sh; x $TOKEN $A":  "$TOKEN,1",
		"sh node_modules/tool.sh": "",
		"cd gone; x 1":            "1 in " + dir + "/gone; 1",
		"cd gone && x 1":          "1 in " + dir + "/gone",
	} {
		s := newScript(&place.Map{Home: "/h", Project: dir, Disk: place.LocalDisk()})
		err := s.AddLine(line, dir)
		if got := strings.ReplaceAll(calls(s)+";", " in "+dir+";", ";"); err != nil || got != want+";" {
			t.Errorf("%s\n\tgot %q, error %v; want %q", line, got, err, want)
		}
	}
}

func TestRunawayCommandsAreTooComplex(t *testing.T) {
	t.Parallel()
	for name, line := range map[string]string{
		"arithmetic":    "echo $((" + strings.Repeat("(", 260_000),
		"substitutions": strings.Repeat("$(", 50_000),
		"subshells":     strings.Repeat("( ", 2000) + "x" + strings.Repeat(" )", 2000),
		"wrappers":      strings.Repeat("sudo ", 50_000) + "x",
		"evals":         strings.Repeat("eval ", 50_000) + "x",
		"braces":        "x " + strings.Repeat("{a,b}", 40),
		"doubling":      "a=x;" + strings.Repeat("a=$a$a;", 60),
		"loops":         strings.Repeat("for i in a b c d; do ", 20) + "x" + strings.Repeat("; done", 20),
	} {
		if _, err := analyse(line); !errors.Is(err, ErrTooComplex) {
			t.Errorf("%s: error %v", name, err)
		}
	}
}

func TestLargeHarmlessCommandsPass(t *testing.T) {
	t.Parallel()
	for name, line := range map[string]string{
		"brackets as text": "cat <<E\n" + strings.Repeat("({[", 80_000) + "\nE",
		"many commands":    strings.Repeat("a;", 130_000),
		"long chain":       strings.Repeat("a && b | ", 4000) + "c",
		"many branches":    strings.Repeat("t || a=$a.x; ", 2000) + "x $a",
		"counting":         "for i in {1..999}; do for j in {1..999}; do x; done; done",
	} {
		if _, err := analyse(line); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestSyntaxErrorsSayWhere(t *testing.T) {
	t.Parallel()
	s, err := analyse("x 1\necho 'open")
	if syntaxErr, ok := errors.AsType[*SyntaxError](err); !ok || syntaxErr.Line != 2 || calls(s) != "1" {
		t.Errorf("programs %q, error %v", calls(s), err)
	}
}
