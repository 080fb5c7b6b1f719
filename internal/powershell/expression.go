package powershell

import (
	"strings"

	"intutic-gate/internal/argv"
)

// longestType bounds a type's name, with an attribute's arguments.
const longestType = 1024

func (p *parser) startsExpression() bool {
	if isDigit(p.peek()) {
		// 7z is a program.
		after := strings.TrimLeft(p.rest(), "0123456789")
		return after == "" || !isLetter(after[0])
	}
	return p.sees(`$"'(@[{!-+,`)
}

func (p *parser) expression() value {
	left := p.operations(true)
	for {
		p.blanks()
		joiner := " && "
		if p.takeKeyword("-or") || p.takeKeyword("-xor") {
			joiner = " || "
		} else if !p.takeKeyword("-and") {
			return left
		}
		p.blankLines()
		left = output(p.spend(left.tested() + joiner + p.operations(true).tested()))
	}
}

// operations applies every operator but the logical ones, from left to right.
func (p *parser) operations(lists bool) value {
	left := p.operand(lists)
	for {
		p.blanks()
		operator := p.operator()
		if operator == "" {
			return left
		}
		p.blankLines()
		left = p.apply(operator, left, p.operand(lists))
	}
}

func (p *parser) operator() string {
	switch next := p.ahead(1); {
	case p.peek() == '-' && isLetter(next):
		start := p.at
		p.at++
		if name := strings.ToLower(p.while(isLetter)); !argv.OneOf("and|or|xor", name) {
			return name
		}
		p.at = start
	case p.take(".."), p.take("??"):
		return p.text[p.at-2 : p.at]
	case p.sees("+-*/%?:") && next != '=' && next != '>':
		p.at++
		return p.text[p.at-1 : p.at]
	}
	return ""
}

func (p *parser) apply(operator string, left, right value) value {
	_, filtersLines := left.only(outputPiece)
	switch bare := strings.TrimLeft(operator, "ci"); {
	case operator == "+":
		return left.plus(right)
	case operator == "??", operator == ":":
		return value{words: append(left.words, right.words...)}
	case operator == "?":
		return output(p.spend(left.tested() + "\n" + right.printed()))
	case operator == "as":
		return left
	case bare == "replace":
		return p.filter(left, "sed -e 's/'"+right.joined("/").quoted()+"/")
	case bare == "split":
		return p.split(left, right)
	case argv.OneOf("match|notmatch|like|notlike", bare) && filtersLines:
		return p.filter(left, "grep -e "+right.arg())
	case !isLetter(operator[0]), operator == "f", operator == "join":
		return p.computed(left, right)
	}
	return output(p.spend(line("test", left.args(), "-is", right.args())))
}

// filter returns the output of a program that reads the value.
func (p *parser) filter(v value, program string) value {
	return output(p.spend(group(v.printed()) + " | " + program))
}

// computed returns a value that cannot be known, but gives away what it was made from.
func (p *parser) computed(from, with value) value {
	return p.filter(output(from.printed()+"\n"+with.printed()), "fmt")
}

func (p *parser) split(v, at value) value {
	parts := p.computed(v, at)
	if len(at.words) > 0 {
		parts.separator = single(at.words[0]).text()
	}
	return parts
}

// operand reads one value, or with lists set several that commas separate.
func (p *parser) operand(lists bool) value {
	v := p.unary()
	for p.blanks(); lists && p.take(","); p.blanks() {
		p.blankLines()
		v = value{words: append(v.words, p.unary().words...)}
	}
	return v
}

func (p *parser) unary() value {
	if !p.enter() {
		return value{}
	}
	defer p.leave()
	switch p.blanks(); {
	case p.take("!"), p.takeKeyword("-not"):
		return output(p.spend("! " + group(p.unary().tested())))
	case p.sees("-+,"):
		p.at++
		p.while(isLetter)
		return p.unary()
	case !p.sees("["):
		return p.members(p.primary())
	}
	typeName := p.typeName()
	if p.take("::") {
		p.note(Sure)
		return p.members(p.static(typeName, strings.ToLower(p.while(isNamePart)), p.methodArguments()))
	}
	if p.blanks(); !p.sees(`$"'(@[`) {
		return value{}
	}
	if typeName == "void" || typeName == "bool" {
		return output(p.spend(p.unary().tested()))
	}
	return p.unary()
}

// typeName reads a name in brackets, and returns it in lower case without System.
func (p *parser) typeName() string {
	start := p.at
	for open := 0; !p.ended() && p.at-start < longestType; {
		c := p.peek()
		if p.at++; c == '[' {
			open++
		} else if open -= strings.Count(string(c), "]"); open == 0 {
			break
		}
	}
	return strings.TrimPrefix(strings.ToLower(strings.Trim(p.text[start:p.at], "[]")), "system.")
}

func (p *parser) primary() value {
	switch {
	case p.take("$("), p.take("@("), p.take("("):
		return p.sequence(')')
	case p.take("@{"):
		return p.hashTable()
	case p.take("{"):
		block := output(p.statements('}'))
		block.block = true
		return block
	case p.sees(`'"`), p.sees("@") && among(p.ahead(1), `'"`):
		return single(p.asPathIfItMayBe(p.quoted()))
	case p.take("$"):
		if p.take("?") {
			return variable("succeeded")
		}
		return p.variable(p.variableName())
	}
	return literal(p.while(isNamePart))
}

func (p *parser) hashTable() value {
	table := value{keys: []string{}}
	for p.blankLines(); !p.ended() && !p.take("}"); p.blankLines() {
		key := strings.Trim(p.until("=;}\n"), ` '"`)
		if p.take("=") {
			p.blankLines()
			entry := p.statement()
			if len(entry.words) > 1 {
				entry = output(entry.printed())
			}
			table.keys, table.words = append(table.keys, key), append(table.words, entry.joined(""))
		}
		p.take(";")
	}
	return table
}

// members reads the properties, methods and indexes that follow a value.
func (p *parser) members(v value) value {
	for {
		switch {
		case p.peek() == '.' && isLetter(p.ahead(1)):
			p.at++
			v = p.member(v, strings.ToLower(p.while(isNamePart)), p.methodArguments())
		case p.take("["):
			if index := p.sequence(']'); v.separator == "=" && index.text() == "0" {
				v = p.filter(v, "cut -d= -f1")
			} else if _, known := index.only(literalPiece); !known {
				v = output(p.spend(discard(index.printed()) + "\n" + v.printed()))
			}
		case p.take("++"), p.take("--"):
		default:
			return v
		}
	}
}

func (p *parser) methodArguments() []value {
	if p.sees("{") {
		return []value{p.unary()}
	}
	if !p.take("(") {
		return nil
	}
	args := []value{}
	for p.blankLines(); !p.ended() && !p.take(")"); p.blankLines() {
		start := p.at
		if !p.take(",") {
			args = append(args, p.operations(false))
		}
		if p.at == start {
			p.at++
		}
	}
	return args
}
