package saved

import (
	"strings"
	"testing"
)

func TestAdviceNamesTheCause(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		advice     func(string) string
		text, want string
	}{
		{JSONAdvice, "\xff\xfe{\x00}\x00", "UTF-16"},
		{JSONAdvice, "\xfe\xff\x00{\x00}", "UTF-16"},
		{JSONAdvice, "\n```json\n{}\n```", "code fence"},
		{JSONAdvice, `{"a": 1,}`, "trailing commas"},
		{YAMLAdvice, "a: caf\xe9", "not UTF-8"},
		{YAMLAdvice, "\xff\xfe\t\x00", "indent with spaces"},
		{YAMLAdvice, "```yaml\na: 1\n```", "code fence"},
		{YAMLAdvice, "a: 1\r\nb:\u00a02\r\nc: 3", "line 2 has a no-break space"},
		{YAMLAdvice, "a:\n\n -\u00a0b: 1", "line 3 has a no-break space"},
		{YAMLAdvice, "a: 10\u00a0km\n\tb: 1", "indent with spaces"},
	} {
		if got := c.advice(c.text); !strings.Contains(got, c.want) {
			t.Errorf("%q: got %q, want %q", c.text, got, c.want)
		}
	}
}
