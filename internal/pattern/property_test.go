package pattern

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"

	"intutic-gate/internal/testtool"
)

type sample struct {
	Source     string
	IgnoreCase bool
	Texts      []string
}

// samples strings pieces of syntax together at random, so that some sources are invalid.
func samples(count int) []sample {
	random := rand.New(rand.NewPCG(1, 2))
	join := func(pieces []string, most int) (text string) {
		for range random.IntN(most + 1) {
			text += pieces[random.IntN(len(pieces))]
		}
		return text
	}
	atoms := strings.Fields(`a b a b ab A k s é É 😀 - 1 . .* .*? [\s\S]* | | * + ? {2} {0,1} {1,} { } ] [ [^ ^ $ ( ) \ \b \B \s \S \w \W \d
		\1 \2 \8 \01 \k \k<n> \c \cJ \x61 \x6 \u0061 \uD83D \n \- \. \a [ab] [^a] [a-k] [\w-b] [^\W] [] [^] [😀] [\b] [\c1] [A-é]`)
	brackets := strings.Fields(`( ( (?: (?= (?=.* (?! (?<= (?<! (?<n>`)
	var source func(depth int) string
	source = func(depth int) string {
		text := join(atoms, 3)
		for depth > 0 && random.IntN(2) == 0 {
			text += brackets[random.IntN(len(brackets))] + source(depth-1) + ")" + join(atoms, 1)
		}
		return text
	}
	letters := []string{"a", "a", "b", "b", "ab", "A", "B", "k", "\u212a", "ſ", "é", "É", "😀", "-", "1", " ", "\n", "\u2028", "\ufeff", "{", "]", `\`}
	all := make([]sample, count)
	for i := range all {
		all[i] = sample{Source: source(2), IgnoreCase: random.IntN(3) == 0}
		for range 12 {
			all[i].Texts = append(all[i].Texts, join(letters, 6))
		}
	}
	return all
}

// checkFilter fails if a text that the filter rules out matches.
func checkFilter(t *testing.T, source string, ignoreCase bool, raw string) (excluded bool) {
	t.Helper()
	re, text := New(source, ignoreCase), NewText(raw)
	if !Excludes(source, ignoreCase, text) {
		return false
	}
	if err := re.Validate(); err != nil {
		t.Fatalf("/%s/ was ruled out, but: %v", source, err)
	}
	matched := re.linear != nil && re.linear.MatchString(text.units())
	if re.linear == nil {
		matched, _ = re.backtrack(t.Context(), text.unitRunes())
	}
	if matched {
		t.Errorf("/%s/ (ignore case: %v) matches %q, but was ruled out", source, ignoreCase, raw)
	}
	return true
}

func TestTheFilterNeverChangesAnAnswer(t *testing.T) {
	t.Parallel()
	excluded := 0
	for _, s := range samples(3000) {
		for _, text := range s.Texts {
			if checkFilter(t, s.Source, s.IgnoreCase, text) {
				excluded++
			}
		}
	}
	if excluded < 5000 {
		t.Errorf("only %d texts were ruled out", excluded)
	}
}

func FuzzFilter(f *testing.F) {
	f.Add(`^(?=.*a\ b)(c|d?e){2}[^\s]\1`, true, "A B")
	f.Fuzz(func(t *testing.T, source string, ignoreCase bool, text string) {
		checkFilter(t, source, ignoreCase, text)
	})
}

func TestMatchAgreesWithNode(t *testing.T) {
	t.Parallel()
	const script = `console.log(JSON.stringify(JSON.parse(require("fs").readFileSync(0, "utf8")).map(s => {
		try { const re = new RegExp(s.Source, s.IgnoreCase ? "i" : ""); return s.Texts.map(t => re.test(t)) } catch { return null }
	})))`
	all := samples(10_000)
	input, _ := json.Marshal(all)
	node := exec.CommandContext(t.Context(), testtool.Require(t, "node"), "-e", script)
	node.Stdin = bytes.NewReader(input)
	output, err := node.Output()
	var answers [][]bool
	if err != nil || json.Unmarshal(output, &answers) != nil {
		t.Fatalf("node: %v", err)
	}
	for i, s := range all {
		if strings.Count(s.Source, "(?<n>") > 1 {
			continue // versions of Node differ on a name used twice
		}
		re := New(s.Source, s.IgnoreCase)
		if err := re.Validate(); (err != nil) != (answers[i] == nil) {
			t.Errorf("/%s/: Validate = %v, unlike Node", s.Source, err)
			continue
		}
		for j, want := range answers[i] {
			if got, err := re.Match(t.Context(), NewText(s.Texts[j])); got != want || err != nil {
				t.Errorf("/%s/ (ignore case: %v) on %q = %v, %v; Node says %v", s.Source, s.IgnoreCase, s.Texts[j], got, err, want)
				break
			}
		}
	}
}
