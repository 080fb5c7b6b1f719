package secrets

import (
	"strings"
	"sync"
)

// A charset is a union of classes of bytes.
type charset uint16

const (
	unbroken charset = 1 << iota // can stand inside a credential or its URL
	digit
	lower
	upper
	hexLetter
	dashes // - and _
	plusSlash
	dot
	equals
	colon

	hex     = digit | hexLetter
	alnum   = digit | lower | upper
	base64  = alnum | plusSlash
	urlSafe = alnum | dashes
)

// An index is the lookup tables of the search, built on first use.
type index struct {
	sets    [256]charset
	pairs   [128]uint64 // by a prefix's first byte, the pairBit of its second
	byFirst [128][]*form
}

var loadIndex = sync.OnceValue(func() *index {
	ix := new(index)
	for c := byte('!'); c <= '~'; c++ {
		ix.sets[c] = classify(c)
	}
	for i := range prefixedForms {
		f := &prefixedForms[i]
		ix.pairs[f.prefix[0]] |= pairBit(f.prefix[1])
		ix.byFirst[f.prefix[0]] = append(ix.byFirst[f.prefix[0]], f)
	}
	return ix
})

func pairBit(c byte) uint64 { return 1 << (c & 63) }

func classify(c byte) charset {
	set := unbroken
	if l := toLower(c); 'a' <= l && l <= 'f' {
		set |= hexLetter
	}
	switch {
	case isDigit(c):
		return set | digit
	case isLower(c):
		return set | lower
	case isUpper(c):
		return set | upper
	case c == '-' || c == '_':
		return set | dashes
	case c == '+' || c == '/':
		return set | plusSlash
	case c == '.':
		return set | dot
	case c == '=':
		return set | equals
	case c == ':':
		return set | colon
	case strings.IndexByte("\"'`(),;<>[]{}|", c) >= 0:
		return 0
	}
	return set
}

// span returns the end of the run of bytes of set that starts at i.
func (ix *index) span(text string, i int, set charset) int {
	for i < len(text) && ix.sets[text[i]]&set != 0 {
		i++
	}
	return i
}

func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isLower(c byte) bool  { return 'a' <= c && c <= 'z' }
func isUpper(c byte) bool  { return 'A' <= c && c <= 'Z' }
func isLetter(c byte) bool { return isLower(c) || isUpper(c) }

func toLower(c byte) byte {
	if isUpper(c) {
		return c + 'a' - 'A'
	}
	return c
}

// containsFold reports whether s holds one of words, which are in lower case, in any case.
func containsFold(s string, words ...string) bool {
	for _, w := range words {
		for i := 0; i+len(w) <= len(s); i++ {
			if toLower(s[i]) == w[0] && strings.EqualFold(s[i:i+len(w)], w) {
				return true
			}
		}
	}
	return false
}

func equalsFold(s string, words ...string) bool {
	for _, w := range words {
		if len(s) == len(w) && strings.EqualFold(s, w) {
			return true
		}
	}
	return false
}

func containsAny(s string, parts ...string) bool {
	for _, p := range parts {
		if strings.Contains(s, p) {
			return true
		}
	}
	return false
}

func hasAnyPrefix(s string, prefixes ...string) bool {
	for _, p := range prefixes {
		if strings.HasPrefix(s, p) {
			return true
		}
	}
	return false
}

func hasAnySuffix(s string, suffixes ...string) bool {
	for _, p := range suffixes {
		if strings.HasSuffix(s, p) {
			return true
		}
	}
	return false
}
