package recipe

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
)

// follow returns the code that a runner would run, where every file holds text.
func follow(runner func(Host, []string) error, text string) (code []string, err error) {
	const unknown = "\U00100000"
	err = runner(Host{
		Budget: new(Budget), Dir: "/p", Home: "/h", Unknown: unknown,
		Read:   func(string) (string, bool) { return text, true },
		Getenv: func(string) (string, bool) { return "\U00100001", false },
		Run: func(step Step) string {
			code = append(code, step.Code)
			return unknown
		},
	}, nil)
	return code, err
}

func TestMakeExpandsAsGNUMakeDoes(t *testing.T) {
	t.Parallel()
	for text, want := range map[string][]string{
		"A = $(B)\nB = 1\nC := $(B)\nB += 2\nx:\n\techo $(A) ${C} $$D":           {"echo 1 2 1 $D"},
		"S = a.c b.c\nx:\n\trm $(S:.c=.o) $(patsubst %.c,o/%,$(filter a%,$S))":   {"rm a.o b.o o/a"},
		"x: b a\n\techo $@ $< $^\na b:\n\t@echo $@":                              {"echo b", "echo a", "echo x b b a"},
		"x:\n\t$(foreach d,a b,rm $(d);)$(if $(NO),no,yes)":                      {"rm a; rm b;yes"},
		"define r\n$(1):\n\techo $(1)\nendef\n$(eval $(call r,x))":               {"echo x"},
		"ifndef A\nifeq 'a' 'b'\nB = 1\nelse\nB = 2\nendif\nendif\nx:;echo $B":   {"echo 2"},
		".ONESHELL:\nx:\n\tcd a\n\n# note\n\t@ls":                                {"cd a\nls"},
		"x: a-1\na-1 a-2: a-%:\n\techo $* $(notdir a/b) $(dir a/b) $(dir b) \\#": {"echo 1 b a/ ./ \\#"},
	} {
		if got, err := follow(Make, text); err != nil || !slices.Equal(got, want) {
			t.Errorf("%q: got %q, error %v; want %q", text, got, err, want)
		}
	}
}

func TestAConditionThatCannotBeKnownIsTakenBothWays(t *testing.T) {
	t.Parallel()
	got, err := follow(Make, "x:\nifeq ($(shell uname),Linux)\n\ta\nelse\n\tb\nendif\n")
	if want := []string{"uname", "a", "b"}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, error %v; want %q", got, err, want)
	}
}

func TestWorkIsBounded(t *testing.T) {
	t.Parallel()
	var doubling strings.Builder
	for i := range 60 {
		fmt.Fprintf(&doubling, "V%d = $(V%d)$(V%[2]d)\n", i, i+1)
	}
	for _, c := range []struct {
		runner func(Host, []string) error
		text   string
	}{
		{Make, doubling.String() + "x:\n\techo $(V0)"},
		{Make, "include Makefile Makefile"},
		{Make, "f = $(call f)$(call f)\n$(call f)"},
		{Just, "import 'justfile'\nimport 'justfile'"},
		{Just, "a x='1': (a x + x)\n  echo"},
		{Task, "tasks: {default: {deps: [default, default]}}"},
	} {
		if _, err := follow(c.runner, c.text); !errors.Is(err, ErrTooComplex) {
			t.Errorf("%.40q: got error %v", c.text, err)
		}
	}
}

func FuzzRunners(f *testing.F) {
	f.Add("A := $(shell a)\nifeq ($(A),b)\nexport B ?= $(call c,$(A:a=b))\nendif\ndefine c\n$1\nendef\n%.o x: y | z ; a\n\t-b $(@D) \\\n\tc\nx: C += 1\n")
	f.Add("set export\nmod m\na := if `b` == 'c' { f(\"d\") / e } else { '''g''' }\n[working-directory: 'a']\n@x $p=(a + 'b') *q: (y p) && z\n  #!sh\n  {{p}}\n")
	f.Add("includes: {a: b}\nvars: {A: {sh: a}}\ntasks:\n  default: &a {deps: [b], env: {B: c}, cmds: ['{{.A | default \"b\"}}', {task: 'a:b'}]}\n  b: *a\n")
	f.Fuzz(func(t *testing.T, text string) {
		for _, runner := range []func(Host, []string) error{Make, Just, Task} {
			if _, err := follow(runner, text); err != nil && !errors.Is(err, ErrTooComplex) {
				t.Fatal(err)
			}
		}
	})
}
