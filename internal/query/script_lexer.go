package query

import "strings"

// A syntax is one of the languages that agree on strings, and nearly on comments.
type syntax uint8

const (
	javaScript syntax = iota
	cypherQL
	surrealQL
	rubyScript
)

// lexScript cuts a script into tokens. Only JavaScript's regular expressions are told apart.
func lexScript(text string, s syntax) tokens {
	c, javascript := newCursor(text), s == javaScript
	var ts tokens
	for c.pos < len(text) {
		switch b := text[c.pos]; {
		case b <= ' ':
			c.pos++
		case c.has(byteOrderMark):
			c.pos += len(byteOrderMark)
		case c.has("//"), b == '#' && s >= surrealQL, s == surrealQL && c.has("--"):
			c.restOfLine()
		case c.has("/*"):
			c.pos += 2
			c.until("*/")
		case b == '`' && javascript:
			ts = append(ts, token{kind: literal, key: "`", text: c.quoted(b, true)})
		case b == '`':
			ts = append(ts, token{kind: quotedName, text: c.quoted(b, false)})
		case b == '\'' || b == '"':
			ts = append(ts, token{kind: literal, key: "'", text: c.quoted(b, true)})
		case b == '/' && javascript && ts.at(len(ts)-1).is("", "(", ",", ":", "=", "[", "!", "RETURN") && ts.at(len(ts)-1).kind != number:
			ts = append(ts, token{kind: literal, key: "/", text: c.regularExpression()})
		case isWordByte(b):
			ts = append(ts, c.wordOrNumber())
		default:
			ts = append(ts, c.symbol())
		}
	}
	ts.pairBrackets()
	return ts
}

func (c *cursor) regularExpression() string {
	start, inClass := c.pos, false
	for c.pos++; c.pos < len(c.text) && c.text[c.pos] != '\n'; c.pos++ {
		switch c.text[c.pos] {
		case '\\':
			c.pos++
		case '[', ']':
			inClass = c.text[c.pos] == '['
		case '/':
			if !inClass {
				c.pos++
				return c.text[start:c.pos]
			}
		}
	}
	c.pos = min(c.pos, len(c.text))
	return strings.TrimSpace(c.text[start:c.pos])
}
