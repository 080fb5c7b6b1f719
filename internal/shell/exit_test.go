package shell

import (
	"slices"
	"testing"

	"intutic-gate/internal/place"
)

func TestWhatBecomesOfAnExitStatus(t *testing.T) {
	t.Parallel()
	type role struct {
		exit     Exit
		optional bool
	}
	for want, lines := range map[role][]string{
		{ExitCounts, false}: {
			`t`, `a; t`, `a && t && b`, `a || b && t`, `a | t`, `(t)`, `{ a; t; } && b`, `t > log 2>&1`, `time t`, `timeout 5 t`, `sh -c 't'`,
			`set -e; t; a`, `set -e; (t); a`, `bash -ec 't; a'`, `set -o pipefail; t | tail`, `set -euo pipefail; t | tee log; a`,
			`bash -o pipefail -c 't | tail'`, `t || exit 1; a`, `t || exit; a`, `t || { echo no; exit 1; }`, `t; exit $?`, `f() { t; }; f`,
			`for p in a b; do t || exit 1; done`, `set -e; for p in a b; do t; done`,
		},
		{ExitLost, false}: {
			`t; a`, "t\na", `t | tail`, `t 2>&1 | tail && a`, `t; exit 0`, `echo $(t)`, `cat <(t)`, `sh -c 't; a'`, `sh -c t | cat`, `set -e; set +e; t; a`,
			`set -e; t && a; b`, `set -e; t | tail`, `set -o pipefail; set +o pipefail; t | tail`, `set -o pipefail; sh -c 't | tail'`,
			`(t || exit 1); a`, `(set -e; t; a); b`, `f() { t; a; }; f`, `for p in a b; do t; done`, `trap t EXIT`,
		},
		{ExitIgnored, false}: {
			`t || true`, `t || :`, `t && a || b`, `t || exit 0`, `t || { echo no; exit; }`, `! t`, `t &`, `(t) || a`, `sh -c 't || a'`, `set -e; t || a`,
		},
		{ExitCounts, true}: {`true || t`, `if a; then t; fi`, `case $x in a) t;; esac`, `exit 0; t`, `set -e; a && t; b`},
		{ExitLost, true}:   {`if t; then a; fi`, `while a; do t; done`, `set -e; if t; then a; fi`},
	} {
		for _, line := range lines {
			s := New(Options{Places: &place.Map{Home: "/home/dev"}, Getenv: func(string) string { return "" }, Hidden: func(string) bool { return false }})
			if err := s.AddLine(line, "/home/dev/project"); err != nil {
				t.Fatal(err)
			}
			p := s.Programs[slices.IndexFunc(s.Programs, func(p *Program) bool { return p.Name() == "t" })]
			if got := (role{p.Exit, p.Optional}); got != want {
				t.Errorf("%s: got %+v, want %+v", line, got, want)
			}
		}
	}
}
