package powershell

import "strings"

// A scanner is a position in a text, and the bounds on reading it.
type scanner struct {
	text          string
	at            int
	depth, copied int
	tooComplex    bool
}

func (s *scanner) rest() string { return s.text[s.at:] }
func (s *scanner) ended() bool  { return s.at >= len(s.text) }

// peek returns 0 at the end.
func (s *scanner) peek() byte { return s.ahead(0) }

func (s *scanner) ahead(n int) byte {
	if s.at+n >= len(s.text) {
		return 0
	}
	return s.text[s.at+n]
}

func (s *scanner) sees(set string) bool { return among(s.peek(), set) }

func (s *scanner) skip(n int) { s.at = min(s.at+n, len(s.text)) }

func (s *scanner) take(token string) bool {
	found := strings.HasPrefix(s.rest(), token)
	if found {
		s.at += len(token)
	}
	return found
}

func (s *scanner) while(fits func(byte) bool) string {
	start := s.at
	for !s.ended() && fits(s.peek()) {
		s.at++
	}
	return s.text[start:s.at]
}

func (s *scanner) until(set string) string {
	return s.while(func(c byte) bool { return !among(c, set) })
}

// through returns the text before end, or all that is left, and moves past both.
func (s *scanner) through(end string) string {
	before, _, _ := strings.Cut(s.rest(), end)
	s.skip(len(before) + len(end))
	return before
}

// enter counts one level. If it returns true, leave must follow.
func (s *scanner) enter() bool {
	if s.depth == maxDepth {
		s.giveUp()
		return false
	}
	s.depth++
	return true
}

func (s *scanner) leave() { s.depth-- }

// spend counts output that has been built, and returns it.
func (s *scanner) spend(code string) string {
	if s.copied += len(code); s.copied > maxCopied {
		s.giveUp()
		return ":"
	}
	return code
}

func (s *scanner) giveUp() { s.at, s.tooComplex = len(s.text), true }

func among(c byte, set string) bool { return strings.IndexByte(set, c) >= 0 }
func isLetter(c byte) bool          { return 'a' <= c|0x20 && c|0x20 <= 'z' }
func isDigit(c byte) bool           { return '0' <= c && c <= '9' }
func isNamePart(c byte) bool        { return isLetter(c) || isDigit(c) || c == '_' }

// blanks skips spaces, comments and continued line ends.
func (p *parser) blanks() {
	for {
		switch {
		case p.sees(" \t\f\v"):
			p.at++
		case p.take("`\n"):
			p.note(Hint)
		case p.take("<#"):
			p.through("#>")
		case p.sees("#"):
			p.until("\n")
		default:
			return
		}
	}
}

// blankLines skips line ends too.
func (p *parser) blankLines() {
	for p.blanks(); p.take("\n"); {
		p.blanks()
	}
}

// takeLater takes a token that may stand on a later line, and otherwise stays where it is.
func (p *parser) takeLater(take func() bool) bool {
	start := p.at
	if p.blankLines(); take() {
		return true
	}
	p.at = start
	return false
}

// takeKeyword takes a whole word, in any case.
func (p *parser) takeKeyword(keyword string) bool {
	rest := p.rest()
	found := len(rest) >= len(keyword) && strings.EqualFold(rest[:len(keyword)], keyword) && among(p.ahead(len(keyword)), " \t\n({[;}\x00")
	if found {
		p.at += len(keyword)
	}
	return found
}
