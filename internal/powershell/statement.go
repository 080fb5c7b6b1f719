package powershell

import (
	"cmp"
	"strings"
)

// statements reads up to and past closer, or to the end.
func (p *parser) statements(closer byte) string {
	return p.list(closer, func() value {
		start := p.at
		v, written := p.statementOf(p.recalledPipeline), ""
		// An assignment's value is no pipeline of its own. Other commands of the statement are not quoted with it.
		if text := p.text[start:p.at]; strings.HasPrefix(text, "$") && !strings.ContainsAny(text, "|&{") {
			written = text
		}
		return output(p.spend(recalling(written) + v.printed()))
	}).printed()
}

// sequence keeps a lone statement's value as it is, so that ('a') is still a literal.
func (p *parser) sequence(closer byte) value { return p.list(closer, p.statement) }

func (p *parser) list(closer byte, statement func() value) value {
	var all []value
	for p.blankLines(); !p.ended(); p.blankLines() {
		if p.peek() == closer {
			p.at++
			break
		}
		if p.sees(";)}]|") {
			p.at++
			continue
		}
		start := p.at
		if all = append(all, statement()); p.at == start {
			p.at++
		}
	}
	switch len(all) {
	case 0:
		return value{}
	case 1:
		return all[0]
	}
	codes := make([]string, len(all))
	for i, v := range all {
		codes[i] = v.printed()
	}
	return output(p.spend(strings.Join(codes, "\n")))
}

func (p *parser) statement() value { return p.statementOf(p.pipeline) }

func (p *parser) statementOf(pipeline func() value) value {
	if !p.enter() {
		return value{}
	}
	defer p.leave()
	if p.depth == 1 {
		p.reads = nil
	}
	if code, ok := p.keywordStatement(); ok {
		return output(p.spend(code))
	}
	if code, ok := p.assignment(); ok {
		return output(p.spend(code))
	}
	first := pipeline()
	var chain strings.Builder
	for p.blanks(); strings.HasPrefix(p.rest(), "&&") || strings.HasPrefix(p.rest(), "||"); p.blanks() {
		operator := p.rest()[:2]
		p.skip(2)
		p.blankLines()
		next, assigns := p.assignment()
		if assigns {
			next = recalling("") + next
		} else {
			next = pipeline().printed()
		}
		chain.WriteString(" " + operator + " " + group(next))
	}
	p.take("&") // a background job
	if chain.Len() == 0 {
		return first
	}
	return output(p.spend(group(first.printed()) + chain.String()))
}

func (p *parser) assignment() (string, bool) {
	start := p.at
	for p.sees("[") && p.at-start < longestType {
		p.typeName()
		p.blanks()
	}
	if p.take("$") {
		name := p.variableName()
		p.blanks()
		if appends := p.take("+="); appends || p.take("=") {
			p.note(Sure)
			p.blankLines()
			return p.assign(name, appends, p.statement()), true
		}
	}
	p.at = start
	return "", false
}

func (p *parser) keywordStatement() (string, bool) {
	if !isLetter(p.peek()) {
		return "", false
	}
	switch {
	case p.takeKeyword("if"):
		return p.ifStatement(), true
	case p.takeKeyword("foreach"):
		return p.foreachStatement(), true
	case p.takeKeyword("function"), p.takeKeyword("filter"):
		return p.functionStatement(), true
	case p.takeKeyword("param"):
		return p.parameters(), true
	case p.takeKeyword("return"):
		p.blanks()
		return p.pipeline().printed(), true
	}
	for _, keyword := range [...]string{"try", "finally", "do", "begin", "process", "end"} {
		if p.takeKeyword(keyword) {
			return group(p.block()), true
		}
	}
	for _, keyword := range [...]string{"for", "while", "until", "switch", "catch", "trap"} {
		if p.takeKeyword(keyword) {
			for p.blanks(); p.sees("-[,"); p.blanks() { // flags, or an exception's type
				p.until(" \t\n({")
			}
			return discard(p.parenthesised().printed()) + "\n" + optional(p.block()), true
		}
	}
	return "", false
}

func (p *parser) opens(bracket string) bool {
	return p.takeLater(func() bool { return p.take(bracket) })
}

func (p *parser) parenthesised() value {
	if !p.opens("(") {
		return value{}
	}
	return p.sequence(')')
}

func (p *parser) block() string {
	if !p.opens("{") {
		return ":"
	}
	p.note(Sure)
	return p.statements('}')
}

func (p *parser) ifStatement() string {
	var code strings.Builder
	follows := func(keyword string) bool { return p.takeLater(func() bool { return p.takeKeyword(keyword) }) }
	for keyword := "if "; keyword == "if " || follows("elseif"); keyword = "elif " {
		code.WriteString(keyword + p.condition() + "\nthen " + p.block() + "\n")
	}
	if follows("else") {
		code.WriteString("else " + p.block() + "\n")
	}
	return code.String() + "fi"
}

// condition leaves every test open, except that of a switch which was not given.
func (p *parser) condition() string {
	v := p.parenthesised()
	if name, ok := v.only(variablePiece); ok && p.switches[name] {
		return `test -n "$` + name + `" && ` + v.tested()
	}
	return v.tested()
}

func (p *parser) foreachStatement() string {
	if !p.opens("(") {
		return p.block()
	}
	p.opens("$")
	name := localName(p.variableName())
	p.takeLater(func() bool { return p.takeKeyword("in") })
	return "for " + name + " in " + p.sequence(')').render(word.item) + "\ndo " + p.block() + "\ndone"
}

func (p *parser) functionStatement() string {
	p.blanks()
	outer := p.function
	p.function = functionName(p.until(" \t\n({"))
	p.functions[p.function] = nil
	parameters, body := p.parameters(), ":"
	if p.opens("{") {
		body = p.statements('}')
	}
	code := p.function + "() " + group(parameters+"\n"+body)
	p.function = outer
	return code
}

func functionName(name string) string { return "function_" + localName(name) }

// parameters reads the list of a function or a script. It returns the code that
// sets their defaults, and for a script its arguments.
func (p *parser) parameters() string {
	if !p.opens("(") {
		return ":"
	}
	var names, codes []string
	var lastType string
	for p.blankLines(); !p.ended() && !p.take(")"); p.blankLines() {
		switch {
		case p.sees("["):
			lastType = p.typeName()
		case p.take("$"):
			name := localName(p.variableName())
			names, p.switches[name], lastType = append(names, name), lastType == "switch", ""
			if p.opens("=") {
				p.blanks()
				codes = append(codes, "test -n \"${"+name+":+set}\" || "+p.assign(name, false, p.operations(false)))
			}
		default:
			p.at++
		}
	}
	if p.function != "" {
		p.functions[p.function] = names
	} else {
		codes = append([]string{p.passArguments(names, p.scriptArgs)}, codes...)
	}
	return cmp.Or(strings.Join(codes, "\n"), ":")
}

// passArguments returns the code that sets each parameter, to nothing if it is not given.
func (p *parser) passArguments(names []string, args []argument) string {
	if len(names) == 0 {
		return ":"
	}
	list := strings.Join(names, " ")
	given := bind(signature{positional: list, named: strings.Join(names, "= ") + "="}, args)
	codes := make([]string, len(names))
	for i, name := range names {
		codes[i] = p.assign(name, false, given.values[name])
	}
	return p.spend(strings.Join(codes, "\n"))
}

func (p *parser) pipeline() value { return p.stages(func(_ string, v value) value { return v }) }

// recalledPipeline is for a pipeline whose value is only printed. Each stage sets [Written].
func (p *parser) recalledPipeline() value {
	return p.stages(func(text string, v value) value { return output(p.spend(recalling(text) + v.printed())) })
}

func (p *parser) stages(finish func(text string, v value) value) value {
	start := p.at
	bare := p.stage("")
	first := finish(p.text[start:p.at], bare)
	var source string
	var rest strings.Builder
	for p.takeLater(func() bool { return p.ahead(1) != '|' && p.take("|") }) {
		if source == "" {
			source = bare.printed()
		}
		p.blankLines()
		start = p.at
		next := p.stage(source)
		rest.WriteString(" | " + group(finish(p.text[start:p.at], next).printed()))
	}
	if source == "" {
		return first
	}
	return output(p.spend(group(first.printed()) + rest.String()))
}

// stage reads one part of a pipeline. source is the code of its first, or "".
func (p *parser) stage(source string) value {
	if !p.startsExpression() {
		return output(p.spend(p.command(source)))
	}
	v := p.expression()
	// Only a member or an element is left to assign to.
	if p.blanks(); p.take("=") || p.take("+=") || p.take("-=") {
		p.blankLines()
		return output(discard(v.printed() + "\n" + p.statement().printed()))
	}
	var redirects strings.Builder
	for p.redirect(&redirects) {
		p.blanks()
	}
	if redirects.Len() > 0 {
		return output(group(v.printed()) + redirects.String())
	}
	return v
}

// redirect reads a redirection, if one is next.
func (p *parser) redirect(to *strings.Builder) bool {
	stream := byte('1')
	if p.sees("123456*") && p.ahead(1) == '>' {
		stream = p.peek()
		p.at++
	}
	operator := when(!among(stream, "1*"), "2")
	switch {
	case p.take(">&"):
		p.skip(1)
		return true
	case p.take(">>"):
		operator += ">>"
	case p.take(">"):
		operator += ">"
	case p.take("<"):
		operator = "<"
	default:
		return false
	}
	p.blanks()
	to.WriteString(" " + operator + redirectTarget(p.argumentItem()))
	return true
}

func redirectTarget(file value) string {
	if file.isNull() || strings.EqualFold(file.text(), "nul") {
		return "/dev/null"
	}
	return file.joined(" ").slashed().withHome().quoted()
}
