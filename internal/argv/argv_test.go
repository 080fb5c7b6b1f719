package argv

import (
	"fmt"
	"strings"
	"testing"
)

const flags = "-n|--namespace= -f|--force -r|--recursive --reference= -i|--in-place=? -pl="

func describe(a Args) string {
	var parts []string
	for _, f := range a.Flags {
		name, _, _ := strings.Cut(f.Names, "|")
		if f.HasValue {
			name += "=" + f.Value
		}
		parts = append(parts, name)
	}
	return fmt.Sprint(parts, a.Operands, a.Separator)
}

func TestParse(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		style       Style
		words, want string
	}{
		{0, "a -rf b", "[-r -f] [a b] -1"},
		{0, "-fn x -ny -n=z -n=", "[-f -n=x -n=y -n=z -n==] [] -1"},
		{0, "--namespace x --namespace=y a", "[-n=x -n=y] [a] -1"},
		{0, "a -- -f --", "[] [a -f --] 1"},
		{0, "-i a -i.bak - ", "[-i -i=.bak] [a -] -1"},
		{0, "-pl core -n", "[-pl=core -n] [] -1"},
		{0, "--forc", "[--forc] [] -1"},
		{Abbreviated, "--forc --rec --re", "[-f -r --re] [] -1"},
		{Ordered, "-f a -r", "[-f] [a -r] -1"},
		{SingleDash, "-rf --destroy -out=p", "[-rf -destroy -out=p] [] -1"},
	} {
		if got := describe(Spec{flags, c.style}.Parse(strings.Fields(c.words))); got != c.want {
			t.Errorf("%s: got %s, want %s", c.words, got, c.want)
		}
	}
}

func TestMatch(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		pattern, words string
		want           bool
	}{
		{"delete|rm ns", "-n x rm ns a", true},
		{"delete", "get delete", false},
		{"delete", "--unlisted value delete", true},
		{"delete", "--force value delete", false},
		{"... delete $", "a b delete", true},
		{"... delete $", "a delete b", false},
		{"* delete-*", "s3 delete-bucket", true},
		{"a --force", "a -f", true},
		{"a --force", "a --force=false", false},
		{"a --force", "a -f --no-force", false},
		{"a !-f", "a", true},
		{"a !b", "a b", false},
		{"-n=prod*|live", "--namespace prod-eu", true},
		{"x,y", "y", true},
		{"", "y", false},
	} {
		if got := (Spec{Flags: flags}).Parse(strings.Fields(c.words)).Fits(c.pattern); got != c.want {
			t.Errorf("%q against %q: got %v", c.pattern, c.words, got)
		}
	}
}

func TestCovers(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		example, words string
		loose, exact   bool
	}{
		{"a -f", "--force a", true, true},
		{"a -f", "--force a b", true, false},
		{"delete -f", "--force delete b", true, true},
		{"a -f", "a", false, false},
		{"a c", "a b c", true, false},
		{"b", "a b", false, false},
		{"-n test*", "--namespace=test1", true, true},
		{"-n test", "-n test -n prod", true, false},
	} {
		spec := Spec{Flags: flags}
		example, given := spec.Parse(strings.Fields(c.example)), spec.Parse(strings.Fields(c.words))
		if example.Covers(given, false) != c.loose || example.Covers(given, true) != c.exact {
			t.Errorf("%q against %q: want loose %v, exact %v", c.example, c.words, c.loose, c.exact)
		}
	}
}
