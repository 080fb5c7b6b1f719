package pattern

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"

	"intutic-gate/internal/call"
)

func TestMatchKeepsJavaScriptsMeaning(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		source, flags, text string
		want                bool
	}{
		{`a\sb`, "", "a\u00a0b", true},
		{`a\sb`, "", "a\u0085b", false},
		{`a.b`, "", "a\rb", false},
		{`a.b`, "", "a\u2028b", false},
		{`a[^]b`, "", "a\nb", true},
		{`a[]`, "", "a]", false},
		{`\A\z\Q\p{L}`, "", "AzQp{L}", true},
		{`[[:alpha:]]`, "", "a]", true},
		{`\u00e9\x41\101\cJ\0`, "", "éAA\n\x00", true},
		{`a$`, "", "a\n", false},
		{`(?=a)a$`, "", "a\n", false},
		{`a{,2}`, "", "a{,2}", true},
		{`^a{1001}$`, "", strings.Repeat("a", 1001), true},
		{`^..$`, "", "😀", true},
		{`\uD83D\uDE00`, "", "😀", true},
		{`(?=😀)`, "", "😀", true},
		{`a(?<=)[😀]`, "", "a😀", true},
		{`Ticket ÄÖÜ is not closed before Änderung`, "", "Ticket ÄÖÜ is not closed before Änderung", true},
		{`café`, "i", "CAFÉ", true},
		{`k`, "i", "\u212a", false},
		{`[^a]`, "i", "A", false},
		{`(?<w>ab)\k<w>\1`, "i", "abABab", true},
		{`(?<!no )push`, "", "no push", false},
		{`(?<=git )push`, "", "git push", true},
		{`ab?c|x(y|z)+`, "", "ac", true},
		{`(abc)?d`, "", "d", true},
		{`^(?=.*helm\ rollback)(?!.*\-\-dry\-run)`, "", "helm rollback x", true},
		{`^(?=.*helm\ rollback)(?!.*\-\-dry\-run)`, "", "helm rollback x --dry-run", false},
		{`(?=.*a)(?=.*b)`, "", "x\nba", true},
	} {
		if got, err := New(c.source, c.flags == "i").Match(t.Context(), NewText(c.text)); got != c.want || err != nil {
			t.Errorf("/%s/%s on %q = %v, %v; want %v", c.source, c.flags, c.text, got, err, c.want)
		}
	}
}

func TestABadSourceIsASyntaxErrorWhateverTheText(t *testing.T) {
	t.Parallel()
	for _, source := range []string{
		`zz(a`, `zz)`, `zz[a`, `*zz`, `zz**`, `zz\`, `zz{2,1}`, `zz[b-a]`, `(?i)zz`, `(?P<n>zz)`, `zz^*`, `(?<=zz)+`,
		`(?<n>zz)\k<m>`, `(?<n>zz)(?<n>b)`, strings.Repeat("(", 100_000),
	} {
		_, err := New(source, false).Match(t.Context(), NewText("other"))
		if !errors.As(err, new(*SyntaxError)) || New(source, false).Validate() == nil {
			t.Errorf("/%.20s/ gave %v", source, err)
		}
	}
}

func TestAMissingLiteralSparesCompiling(t *testing.T) {
	t.Parallel()
	for _, source := range []string{` git .*push`, ` (rm|dd) | mkfs`, `^(?=[\s\S]*helm\ up)(?!.*x)`, `git\s+(?:a|b)+c`, `GIT`} {
		re := New(source, false)
		if got, err := re.Match(t.Context(), NewText(" git status ")); got || err != nil || re.linear != nil || re.backtracking != nil {
			t.Errorf("/%s/ = %v, %v, or was compiled", source, got, err)
		}
	}
}

// The text is long enough that quadratic work runs out of time.
func TestGuardrailsFinishOnALongInput(t *testing.T) {
	t.Parallel()
	text := NewText(`{"command":"helm rollback ` + strings.Repeat("word ", 64<<10/5) + `prod"}`)
	for source, want := range map[string]bool{
		`^(?=[\s\S]*helm\ rollback)(?=[\s\S]*prod)(?![\s\S]*\-\-dry\-run)`: true,
		`^(?=.*helm)(?!.*prod)`:       false,
		`^(?=(.|\n)*prod)`:            true,
		`(?=.*helm)(?=.*prod\d)`:      false,
		`.*rollback(?!.*prod)`:        false,
		`helm\s+rollback(?!.*sha256)`: true,
	} {
		if got, err := New(source, false).Match(t.Context(), text); got != want || err != nil {
			t.Errorf("/%s/ = %v, %v; want %v", source, got, err, want)
		}
	}
}

func TestRunningOutIsADeadlineFailure(t *testing.T) {
	t.Parallel()
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	for name, c := range map[string]struct {
		ctx          context.Context
		source, text string
	}{
		"time":    {t.Context(), `^(a|a?b?)+\1(a+)+$`, strings.Repeat("a", 80) + "!"},
		"memory":  {t.Context(), `^(?=((a)|(b))*\1$)`, strings.Repeat("ab", call.MaxInput/2)},
		"context": {ended, `a`, "a"},
	} {
		_, err := New(c.source, false).Match(c.ctx, NewText(c.text))
		if v := call.Refusal(InRule(errors.Join(err, errors.New("matched")), "sop.x")); v.Code != call.CodeDeadline || !strings.HasSuffix(v.Reason, "[sop.x]") {
			t.Errorf("%s: got %+v", name, v)
		}
	}
}

func TestAnIndexedTextGivesTheSameAnswersConcurrently(t *testing.T) {
	t.Parallel()
	var evens strings.Builder
	for i := 0; i < 2000; i += 2 {
		fmt.Fprintf(&evens, "Item%d; ", i)
	}
	text, shared := NewText(evens.String()), New(`Item8(?=;)`, false)
	var group sync.WaitGroup
	for i := range 200 {
		group.Go(func() {
			got, _ := New(fmt.Sprintf("item%d;", i), true).Match(t.Context(), text)
			if also, _ := shared.Match(t.Context(), text); got != (i%2 == 0) || !also {
				t.Errorf("item %d: %v, %v", i, got, also)
			}
		})
	}
	group.Wait()
}
