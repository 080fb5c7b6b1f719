package pattern

import (
	"strings"
	"testing"
)

func TestHasPhrase(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		text, phrase string
		want         bool
	}{
		{"kubectl --context eu apply", "kubectl apply", true},
		{"kubectl -n eu apply", "kubectl apply", false},
		{"git --version; echo push", "git push", false},
		{"git --a b; push", "git push", false},
		{"git --a b push;", "git push", true},
		{"git --a b\nc push", "git push", false},
		{"git \\\n push", "git push", true},
		{"legit push", "git push", false},
		{"git pushover", "git push", false},
		{"/usr/bin/git\u00a0PUSH", "Git push", true},
		{`"DROP/* x */TABLE t"`, "drop table", true},
		{"drop /*/ table", "drop table", false},
		{"drop /* table", "drop table", false},
		{`drop--x\ntable t`, "drop table", true},
		{"drop -- a; b\n-- c;\ntable t", "drop table", true},
		{`drop\ttable`, "drop table", true},
		{"truncate --size 0 table.log", "truncate table", false},
		{"git push --force", "git push --force", true},
		{"git push--force", "git push --force", false},
		{"git pushed --force", "git push --force", false},
		{"apt-get update", "update ", false},
		{"apt-get update -y", "update ", true},
		{"update--x\nt", "update ", true},
		{"update--x;\nt", "update ", false},
		{"delete from t", "delete from ", true},
		{"delete fromage t", "delete from ", false},
		{"see API.example.com/payments", "example.com/pay", true},
		{"push " + strings.Repeat("git -- ", 256<<10/7), "git push", false},
		{strings.Repeat("git -- \n", 256<<10/8) + "push", "git push", true},
		{"push git " + strings.Repeat("/* ", 256<<10/3), "git push", false},
	} {
		if got := NewText(c.text).HasPhrase(c.phrase); got != c.want {
			t.Errorf("%.40q has %q = %v", c.text, c.phrase, got)
		}
	}
}
