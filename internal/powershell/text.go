package powershell

import "strings"

// quoted reads a string or a here-string.
func (p *parser) quoted() word {
	var b wordBuilder
	switch {
	case p.take("@'"):
		p.note(Sure)
		b.text.WriteString(strings.TrimPrefix(p.through("\n'@"), "\n"))
	case p.take(`@"`):
		p.note(Sure)
		for !p.ended() && !p.take("\n\"@") {
			p.expandable(&b)
		}
	case p.take("'"):
		for b.text.WriteString(p.through("'")); p.take("'"); {
			b.text.WriteString("'" + p.through("'"))
		}
	default:
		for p.skip(1); !p.ended() && (!p.take(`"`) || p.sees(`"`)); {
			p.expandable(&b)
		}
	}
	return b.word()
}

// expandable reads one character, escape or expansion.
func (p *parser) expandable(b *wordBuilder) {
	c, next := p.peek(), p.ahead(1)
	switch {
	case c == '`':
		p.note(Hint)
		if at := strings.IndexByte("nrt", next); at >= 0 {
			next = "\n\n\t"[at]
		}
		if p.skip(2); next != 0 {
			b.text.WriteByte(next)
		}
	case p.take("$("):
		b.add(p.sequence(')').joined(" "))
	case c == '$' && (next == '{' || isNamePart(next)):
		p.at++
		b.add(p.variable(p.variableName()).joined(""))
	default:
		b.text.WriteByte(c)
		p.at++
	}
}

// endsWord holds the characters that end an unquoted word.
const endsWord = " \t\n;|&(){},"

// bareWord reads the rest of a word that is not quoted as a whole.
func (p *parser) bareWord(start word) word {
	var b wordBuilder
	for b.add(start); !p.ended() && !p.sees(endsWord) && !strings.HasPrefix(p.rest(), "`\n"); {
		switch {
		case p.sees(`'"`):
			b.add(p.quoted())
		case p.take("@{"): // as in stash@{0}
			b.text.WriteString("@{" + p.until(endsWord) + when(p.take("}"), "}"))
		default:
			p.expandable(&b)
		}
	}
	return p.asPathIfItMayBe(b.word())
}

func (p *parser) asPathIfItMayBe(w word) word {
	if !w.hasBackslash() || !w.mayBePath() {
		return w
	}
	p.note(Hint)
	return w.slashed()
}
