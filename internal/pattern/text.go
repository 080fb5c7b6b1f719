package pattern

import (
	"math/bits"
	"strings"
	"sync"
	"sync/atomic"
	"unicode/utf16"
)

// A long text is indexed once it has been searched often enough to pay for it.
const (
	indexFromBytes = 4 << 10
	indexFromScans = 8
)

// A Text is a string that many patterns are matched against. It keeps the forms
// that they share, and is safe for concurrent use.
type Text struct {
	raw   string
	scans atomic.Int64

	lower lazy[*Text]
	grams lazy[gramSet]
	utf16 lazy[string]
	runes lazy[[]rune]
	words lazy[[]word]
}

// NewText returns text ready for matching. It does no work yet.
func NewText(text string) *Text { return &Text{raw: text} }

type lazy[T any] struct {
	once  sync.Once
	value T
}

func (l *lazy[T]) get(compute func() T) T {
	l.once.Do(func() { l.value = compute() })
	return l.value
}

func (t *Text) lowered() *Text {
	return t.lower.get(func() *Text {
		if lower := strings.ToLower(t.raw); lower != t.raw {
			return NewText(lower)
		}
		return t
	})
}

func (t *Text) contains(literal string) bool {
	if len(t.raw) >= indexFromBytes && t.scans.Add(1) > indexFromScans &&
		!t.grams.get(func() gramSet { return newGramSet(t.raw) }).mayContain(literal) {
		return false
	}
	return strings.Contains(t.raw, literal)
}

// units returns the text with one character for each UTF-16 code unit, shifted.
func (t *Text) units() string {
	return t.utf16.get(func() string {
		if !strings.ContainsFunc(t.raw, func(r rune) bool { return r >= firstSurrogate }) {
			return t.raw
		}
		var out strings.Builder
		for _, unit := range utf16.Encode([]rune(t.raw)) {
			out.WriteRune(shifted(rune(unit)))
		}
		return out.String()
	})
}

func (t *Text) unitRunes() []rune {
	return t.runes.get(func() []rune { return []rune(t.units()) })
}

// shifted moves units past the surrogates, which neither engine can search for,
// keeping their order.
func shifted(unit rune) rune {
	if unit >= firstSurrogate {
		return unit + surrogates
	}
	return unit
}

// A gramSet has a bit set for every four bytes in a row of a text. Its length is
// a power of two.
type gramSet []uint64

const gramBytes = 4

func newGramSet(text string) gramSet {
	set := make(gramSet, 1<<bits.Len(uint(len(text)/32)))
	var gram uint32
	for i := range len(text) {
		gram = gram<<8 | uint32(text[i])
		index, bit := set.place(gram)
		set[index] |= bit
	}
	return set
}

func (s gramSet) mayContain(literal string) bool {
	var gram uint32
	for i := range len(literal) {
		gram = gram<<8 | uint32(literal[i])
		if index, bit := s.place(gram); i >= gramBytes-1 && s[index]&bit == 0 {
			return false
		}
	}
	return true
}

func (s gramSet) place(gram uint32) (index int, bit uint64) {
	hash := uint64(gram) * 0x9E3779B97F4A7C15
	return int(hash>>32) & (len(s) - 1), 1 << (hash >> 58)
}
