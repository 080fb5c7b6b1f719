package pattern

import (
	"strings"
	"unicode/utf8"
)

// HasPhrase reports whether the text holds the words of phrase in order, in any
// case, with only white space, SQL comments or long options between them. The
// phrase must not begin or end inside a word, and one that ends in a space needs
// more to follow. A phrase with no space is a plain substring.
func (t *Text) HasPhrase(phrase string) bool {
	t, phrase = t.lowered(), strings.ToLower(phrase)
	for part := range strings.SplitSeq(phrase, " ") {
		if !t.contains(part) {
			return false
		}
	}
	if !strings.Contains(phrase, " ") {
		return true
	}
	parts := strings.Fields(phrase)
	words := t.words.get(func() []word { return cutWords(t.raw) })

	// Working backwards keeps this linear. follows[i] says that the parts still
	// to come can be reached when words[i] is the word after a matched one.
	follows, fits := make([]bool, len(words)), make([]bool, len(words))
	needsMore := strings.HasSuffix(phrase, " ")
	for i, w := range words {
		follows[i] = !needsMore || w.afterGap || w.option && !w.operator && int(w.end) < len(t.raw)
	}
	for p := len(parts) - 1; p >= 0; p-- {
		first, last, found := p == 0, p == len(parts)-1 && !needsMore, false
		for i, w := range words[:len(words)-1] {
			fits[i] = follows[i+1] && wordFits(t.raw[w.start:w.end], parts[p], first, last)
			found = found || fits[i]
		}
		if first || !found {
			return found
		}
		link(words, fits, follows)
	}
	return false
}

func wordFits(text, part string, first, last bool) bool {
	switch {
	case first:
		before, ok := strings.CutSuffix(text, part)
		return ok && (before == "" || !isWordByte(before[len(before)-1]))
	case last:
		after, ok := strings.CutPrefix(text, part)
		return ok && (after == "" || !isWordByte(after[0]) && after[0] != '.')
	}
	return text == part
}

// link sets follows[i] if a word that fits can be reached from words[i]: it is
// that word, or lies in the run of options or after the comment that it opens.
func link(words []word, fits, follows []bool) {
	inRun, afterComment := false, false
	for i := len(words) - 1; i >= 0; i-- {
		w := words[i]
		here := w.afterGap && fits[i]
		follows[i] = here || w.option && (inRun && !w.operator || afterComment)
		inRun = here || inRun && !w.operator && !w.afterNewline
		if w.afterCommentEnd {
			afterComment = follows[i]
		}
	}
}

type word struct {
	start, end      int32
	afterGap        bool
	afterNewline    bool
	afterCommentEnd bool // a newline, real or escaped
	option          bool // starts with --, so is a long option or opens an SQL comment
	operator        bool // holds ;, & or |
}

// cutWords returns the words of text, and then an empty one that stands for its end.
func cutWords(text string) []word {
	var words []word
	var w word
	finish := func(at int) {
		if w.end = int32(at); w.end > w.start {
			w.option = strings.HasPrefix(text[w.start:at], "--")
			w.operator = strings.ContainsAny(text[w.start:at], ";&|")
			words, w = append(words, w), word{start: w.end}
		}
	}
	lastClose := strings.LastIndex(text, "*/")
	for i := 0; i < len(text); {
		rest := text[i:]
		gap := gapLength(rest, lastClose >= i+len("/*"))
		if gap == 0 {
			if i > 0 && text[i-1] != '-' && strings.HasPrefix(rest, "--") {
				finish(i)
			}
			i++
			continue
		}
		finish(i)
		i += gap
		w.start, w.afterGap = int32(i), true
		w.afterNewline = w.afterNewline || rest[0] == '\n'
		w.afterCommentEnd = w.afterCommentEnd || rest[0] == '\n' || rest[:gap] == `\n`
	}
	finish(len(text))
	return append(words, w)
}

// gapLength returns the length of the gap that opens text, or 0.
func gapLength(text string, commentCloses bool) int {
	if commentCloses && strings.HasPrefix(text, "/*") {
		return strings.Index(text[len("/*"):], "*/") + len("/**/")
	}
	rest, escaped := strings.CutPrefix(text, `\`)
	if r, size := utf8.DecodeRuneInString(rest); IsSpace(r) || escaped && (r == 'n' || r == 't' || r == 'r') {
		return len(text) - len(rest) + size
	}
	return 0
}
