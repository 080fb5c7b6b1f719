// Package secrets knows what a secret looks like: credentials in text, the
// names of variables that hold one, and the files that store them. It also
// redacts. Everything is decided from the strings given; nothing is opened.
package secrets

import "strings"

// A Match is a credential found at text[Start:End].
type Match struct {
	Shape      string // an id such as "aws_access_key"
	Name       string // such as "an AWS access key"
	Start, End int
}

// Find returns the first live-looking credential in text. Placeholders and
// documented example keys are not credentials.
func Find(text string) (Match, bool) {
	var first Match
	found := false
	each(text, func(m Match) bool {
		first, found = m, true
		return false
	})
	return first, found
}

// each yields the credentials of text in order, until yield returns false.
// Private keys span lines, so they split the text into the stretches that are
// searched for tokens.
func each(text string, yield func(Match) bool) {
	for from := 0; ; {
		key, ok := nextPrivateKey(text, from)
		if !ok {
			eachToken(text, from, yield)
			return
		}
		if !eachToken(text[:key.Start], from, yield) || !yield(key) {
			return
		}
		from = key.End
	}
}

// shortestToken is the fewest unbroken bytes that a single-line credential takes.
const shortestToken = 19

// shortestTail is the fewest that follow the place where one is recognised: ://:password@h.io.
const shortestTail = 16

// eachToken yields the single-line credentials of text[from:].
func eachToken(text string, from int, yield func(Match) bool) bool {
	if len(text)-from < shortestToken {
		return true
	}
	ix := loadIndex()
	for i := from; ; {
		start, ok := ix.nextLongWord(text, i)
		if !ok {
			return true
		}
		end := ix.span(text, start+shortestToken, unbroken)
		for i = start; end-i >= shortestTail; {
			m, next := ix.matchAt(text, i, i == start)
			if m.Shape != "" && !yield(m) {
				return false
			}
			i = next
		}
		i = max(i, end)
	}
}

// nextLongWord finds the next run of shortestToken unbroken bytes. Such a run
// covers one of the windows that are probed, so a third of ordinary text is
// never read, and the rest without a branch per byte.
func (ix *index) nextLongWord(text string, from int) (start int, ok bool) {
	const window, stride = 8, shortestToken - 8 + 1
	sets := &ix.sets
	for i := from; i+window <= len(text); i += stride {
		w := text[i : i+window]
		if sets[w[0]]&sets[w[1]]&sets[w[2]]&sets[w[3]]&sets[w[4]]&sets[w[5]]&sets[w[6]]&sets[w[7]]&unbroken == 0 {
			continue
		}
		start = i
		for start > from && sets[text[start-1]]&unbroken != 0 {
			start--
		}
		if start+shortestToken <= len(text) && ix.span(text[:start+shortestToken], i+window, unbroken) >= start+shortestToken {
			return start, true
		}
	}
	return 0, false
}

// matchAt tries every shape that can start at i, and says where the next
// could start. A body that was read and turned down is not read again, which
// keeps the search linear.
func (ix *index) matchAt(text string, i int, wordStart bool) (m Match, next int) {
	c := text[i]
	if ix.sets[c]&alnum == 0 && c != '/' && c != '+' {
		return ix.matchAtMark(text, i)
	}
	next = max(i+1, ix.span(text, i, alnum))
	if wordStart || text[i-1] == '=' || text[i-1] == ':' {
		if end := ix.span(text, next, base64|dashes); end-i >= shortestLabelled {
			if m, ok := ix.labelledAt(text, i, end); ok {
				return m, m.End
			}
		}
	}
	if len(text)-i < shortestToken || ix.pairs[c&127]&pairBit(text[i+1]) == 0 {
		return Match{}, next
	}
	for _, f := range ix.byFirst[c&127] {
		if !strings.HasPrefix(text[i:], f.prefix) {
			continue
		}
		from := i + len(f.prefix)
		end := ix.span(text, from, f.body)
		body := strings.TrimRight(text[from:end], ".")
		if f.fits(body) && !ix.insideBlob(text, i) && !strings.HasSuffix(text[:i], "Credential=") {
			end = from + len(body)
			return Match{f.id, f.name, i, end}, end
		}
		if len(body) >= f.min {
			next = max(next, end)
		}
	}
	return Match{}, next
}

// matchAtMark handles punctuation: the middle of a URL, or an escape such as
// \n or %3D, whose letters do not belong to the word after it.
func (ix *index) matchAtMark(text string, i int) (m Match, next int) {
	switch rest := text[i+1:]; text[i] {
	case ':':
		if u, ok := userInfoAt(text, i); ok && u.isLive(text) {
			return Match{urlPasswordID, urlPasswordName, u.start, u.end}, u.end
		}
	case '\\':
		if rest != "" && strings.IndexByte("nrt", rest[0]) >= 0 {
			return Match{}, i + 2
		}
	case '%':
		if len(rest) >= 2 && ix.sets[rest[0]]&digit != 0 && ix.sets[rest[1]]&hex != 0 {
			return Match{}, i + 3
		}
	}
	return Match{}, i + 1
}

// labelledAt matches a value that has no prefix of its own, by the name it is assigned to.
func (ix *index) labelledAt(text string, i, end int) (Match, bool) {
	before := strings.TrimRight(text[max(0, i-80):i], " \t=:>\"'`\\,]")
	var buf [80]byte
	label := buf[:0]
	for _, c := range []byte(before) {
		if c != '_' && c != '-' && c != '.' {
			label = append(label, toLower(c))
		}
	}
	for k := range labelledForms {
		f := &labelledForms[k]
		n := len(label) - len(f.prefix)
		if n >= 0 && string(label[n:]) == f.prefix && ix.span(text, i, f.body) == end && f.fits(text[i:end]) {
			for pad := 0; pad < 2 && end < len(text) && text[end] == '='; pad++ {
				end++
			}
			return Match{f.id, f.name, i, end}, true
		}
	}
	return Match{}, false
}

// insideBlob reports whether i follows a long stretch of encoded data, in
// which any short prefix turns up by chance.
func (ix *index) insideBlob(text string, i int) bool {
	const stretch = 48
	if i < stretch {
		return false
	}
	capitals := 0
	for _, c := range []byte(text[i-stretch : i]) {
		if ix.sets[c]&(base64|dashes) == 0 {
			return false
		}
		if isUpper(c) {
			capitals++
		}
	}
	return capitals >= stretch/6
}
