package query

import (
	"slices"
	"strings"
)

type kind uint8

const (
	endOfText      kind = iota
	endOfStatement      // a semicolon
	endOfBatch          // GO, a lone slash or the client's own delimiter: these end a routine's body too
	word
	quotedName
	number
	literal // a string
	symbol
	clientCommand // a line for the client itself; key is its name and text its argument
)

type token struct {
	text  string // as written; for a string, without its quotes
	key   string // a word in upper case, a symbol, or a string's opening quote
	close int32  // for an opening bracket, how many tokens ahead its partner is
	kind  kind
	truth truth // for an opening bracket, the value of the condition inside
}

func (t token) isName() bool { return t.kind == word || t.kind == quotedName }

// is reports whether t is one of the given keywords or symbols.
func (t token) is(keys ...string) bool { return slices.Contains(keys, t.key) }

// tokens is a statement or part of one.
type tokens []token

// at returns the token at i, or an empty one outside the statement.
func (ts tokens) at(i int) token {
	if i < 0 || i >= len(ts) {
		return token{}
	}
	return ts[i]
}

// after returns the position that follows the token or the bracketed group at i.
func (ts tokens) after(i int) int { return min(len(ts), i+int(ts.at(i).close)+1) }

// inside returns what the bracket at i encloses.
func (ts tokens) inside(i int) tokens {
	if ts.at(i).close == 0 {
		return nil
	}
	return ts[i+1 : min(len(ts), i+int(ts[i].close))]
}

// skip returns the first position from i that holds none of keys.
func (ts tokens) skip(i int, keys ...string) int {
	for ts.at(i).is(keys...) {
		i++
	}
	return i
}

// pairBrackets links each opening bracket to its partner, or to the end.
func (ts tokens) pairBrackets() {
	var buf [16]int
	open := buf[:0]
	for i := range ts {
		if ts[i].kind != symbol {
			continue
		}
		switch ts[i].key {
		case "(", "[", "{":
			open = append(open, i)
			ts[i].close = int32(len(ts) - i)
		case ")", "]", "}":
			if n := len(open) - 1; n >= 0 {
				ts[open[n]].close = int32(i - open[n])
				open = open[:n]
			}
		}
	}
}

// name reads the dotted name at i, and returns the position after it.
func (ts tokens) name(i int) (name string, next int) {
	const mostParts = 5
	if ts.at(i).kind == literal {
		return "", i + 1 // SQLite takes a string for a name
	}
	for part := 0; part < mostParts && ts.at(i).isName(); part++ {
		name += ts[i].text
		if i++; !ts.at(i).is(".") {
			break
		}
		name += "."
		i = ts.skip(i, ".")
	}
	return name, i
}

// A cursor is a position in a text, with the steps that every language's lexer shares.
type cursor struct {
	text  string
	upper string // text with its ASCII letters in upper case
	pos   int
}

func newCursor(text string) cursor {
	var upper strings.Builder
	upper.Grow(len(text))
	var buf [512]byte
	for rest := text; rest != ""; {
		n := copy(buf[:], rest)
		for i, c := range buf[:n] {
			if c-'a' < 26 {
				c -= 'a' - 'A'
			}
			buf[i] = c
		}
		upper.Write(buf[:n])
		rest = rest[n:]
	}
	return cursor{text: text, upper: upper.String()}
}

func (c *cursor) has(prefix string) bool { return strings.HasPrefix(c.text[c.pos:], prefix) }

func (c *cursor) peek(ahead int) byte {
	if c.pos+ahead < len(c.text) {
		return c.text[c.pos+ahead]
	}
	return 0
}

// until returns the text before the next end, or all the rest, and moves past both.
func (c *cursor) until(end string) string {
	before, after, _ := strings.Cut(c.text[c.pos:], end)
	c.pos = len(c.text) - len(after)
	return before
}

// restOfLine moves to the line's end, and returns what it passed, trimmed.
func (c *cursor) restOfLine() string {
	start := c.pos
	for c.pos < len(c.text) && c.text[c.pos] != '\n' && c.text[c.pos] != '\r' {
		c.pos++
	}
	return strings.TrimSpace(c.text[start:c.pos])
}

// quoted reads from an opening quote to its closing one. A doubled closing
// quote stands for itself.
func (c *cursor) quoted(closing byte, backslashes bool) string {
	start := c.pos + 1
	for i := start; i < len(c.text); i++ {
		switch c.text[i] {
		case '\\':
			if backslashes {
				i++
			}
		case closing:
			if i++; i == len(c.text) || c.text[i] != closing {
				c.pos = i
				return c.text[start : i-1]
			}
		}
	}
	c.pos = len(c.text)
	return c.text[start:]
}

// wordOrNumber reads the rest of the word whose first byte is at the cursor.
func (c *cursor) wordOrNumber() token {
	start, i := c.pos, c.pos+1
	if isDigit(c.text[start]) {
		for i < len(c.text) && (isDigit(c.text[i]) || c.text[i] == '.') {
			i++
		}
		if i == len(c.text) || !isWordByte(c.text[i]) {
			c.pos = i
			return token{kind: number, text: c.text[start:i]}
		}
	}
	for i < len(c.text) && isWordByte(c.text[i]) {
		i++
	}
	c.pos = i
	return token{kind: word, text: c.text[start:i], key: c.upper[start:i]}
}

func (c *cursor) symbol() token {
	n := 1
	if first := c.text[c.pos]; first == '<' || first == '>' || first == '!' || first == ':' || first == '|' {
		if next := c.peek(1); next == '=' || first == '<' && next == '>' || next == first {
			n = 2
		}
	}
	s := c.text[c.pos : c.pos+n]
	c.pos += n
	return token{kind: symbol, text: s, key: s}
}

const byteOrderMark = "\uFEFF"

func isDigit(c byte) bool { return c-'0' < 10 }
func isWordByte(c byte) bool {
	return (c|0x20)-'a' < 26 || isDigit(c) || c == '_' || c == '$' || c >= 0x80
}
