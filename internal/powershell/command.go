package powershell

import (
	"slices"
	"strings"

	"intutic-gate/internal/argv"
)

// An argument is a -Parameter, a value, or both as in -Recurse:$false.
type argument struct {
	// parameter is as written, without its dash.
	parameter string
	value
	hasValue bool
	// source is the text as it was written.
	source string
}

func plainArgument(text string) argument {
	if len(text) > 1 && text[0] == '-' && isLetter(text[1]) {
		return argument{parameter: text[1:], source: text}
	}
	return argument{value: literal(text), hasValue: true, source: text}
}

// command reads a command with its arguments. source is the code that its pipeline starts with, or "".
func (p *parser) command(source string) string {
	if p.sees("&") && p.ahead(1) != '&' || p.sees(".") && among(p.ahead(1), " \t{($'\"") {
		p.note(Hint)
		p.at++
		p.blanks()
	}
	name := p.argumentItem()
	var args []argument
	var redirects strings.Builder
	for p.blanks(); !p.ended() && !p.sees("\n;|&)}"); p.blanks() {
		start := p.at
		if !p.redirect(&redirects) {
			args = p.appendArgument(args)
		}
		if p.at == start {
			p.at++
		}
	}
	code := p.invoke(name, args, source)
	if redirects.Len() > 0 {
		return group(code) + redirects.String()
	}
	return code
}

func (p *parser) appendArgument(args []argument) []argument {
	start := p.at
	var arg argument
	switch {
	case p.takeKeyword("--%"): // the rest of the line is passed on as it stands
		for field := range strings.FieldsSeq(p.until("\n|")) {
			args = append(args, plainArgument(strings.Trim(field, `"`)))
		}
		return args
	case p.sees("@") && isNamePart(p.ahead(1)):
		if p.at++; p.while(isNamePart) != "" && (p.ended() || p.sees(endsWord)) {
			return p.appendSplat(args, localName(p.text[start+1:p.at]))
		}
		p.at = start // as in @scope/package
	case p.sees("-") && isLetter(p.ahead(1)):
		p.at++
		if arg.parameter = p.while(isNamePart); p.ended() || p.sees(endsWord+`'"`) {
			arg.source = p.text[start:p.at]
			return append(args, arg)
		}
		if !p.take(":") {
			p.at, arg.parameter = start, "" // as in -Dname=value
		}
		p.blanks()
	}
	arg.value, arg.hasValue = p.argumentItem(), true
	for p.opensOnThisLine(",") {
		p.note(Hint)
		p.blankLines()
		arg.value = value{words: append(arg.words, p.argumentItem().words...), separator: ","}
	}
	arg.source = p.text[start:p.at]
	return append(args, arg)
}

func (p *parser) opensOnThisLine(token string) bool {
	p.blanks()
	return p.take(token)
}

// appendSplat passes a hash table as parameters, or a list as arguments.
func (p *parser) appendSplat(args []argument, name string) []argument {
	keys, isTable := p.tables[name]
	if !isTable {
		return append(args, argument{value: p.variable(name), hasValue: true})
	}
	for _, key := range keys {
		args = append(args, argument{parameter: key, value: variable(p.spend(entryName(name, key))), hasValue: true})
	}
	return args
}

func (p *parser) argumentItem() value {
	if !p.enter() {
		return value{}
	}
	defer p.leave()
	if !p.sees(`$"'({`) && (!p.sees("@") || !among(p.ahead(1), `({'"`)) {
		return single(p.bareWord(nil))
	}
	enclosed := p.sees("({")
	v := p.members(p.primary())
	if enclosed || p.ended() || p.sees(endsWord+"<>") || strings.HasPrefix(p.rest(), "`\n") {
		return v
	}
	return single(p.bareWord(v.joined(" ")))
}

func (p *parser) invoke(name value, args []argument, source string) string {
	if code, _ := name.only(outputPiece); name.block {
		return discard(line(":", nativeArguments(args))) + "\n" + code
	}
	lower := strings.ToLower(name.text())
	if held, isVariable := name.only(variablePiece); isVariable {
		lower = "$" + held
	}
	if meaning := p.meanings[lower]; meaning != "" {
		name, lower = literal(meaning), strings.ToLower(meaning)
	}
	if parameters, defined := p.functions[functionName(lower)]; defined {
		if len(parameters) == 0 {
			return line(functionName(lower), nativeArguments(args))
		}
		return p.passArguments(parameters, args) + "\n" + functionName(lower)
	}
	if module, bare, qualified := strings.Cut(lower, "/"); qualified && strings.HasPrefix(module, "microsoft.powershell.") {
		lower = bare
	}
	if IsCmdlet(lower) {
		p.note(Sure)
	}
	hasCmdSwitch := slices.ContainsFunc(args, func(arg argument) bool { return isCmdSwitch(arg.text()) })
	if isCmdBuiltin(lower) && hasCmdSwitch || argv.OneOf("findstr|xcopy|robocopy", lower) {
		p.note(Hint)
		return cmdBuiltin(lower, cmdWords(args))
	}
	if c := findCmdlet(lower); c != nil {
		if code, ok := p.invokeCmdlet(c, lower, args, source); ok {
			return code
		}
	}
	if IsCmdlet(lower) && slices.ContainsFunc(args, func(arg argument) bool { return strings.EqualFold(arg.source, "-WhatIf") }) {
		return line(":", nativeArguments(args))
	}
	return native(name, args)
}

// IsCmdlet reports whether a name in lower case has the Verb-Noun form of a cmdlet's.
func IsCmdlet(name string) bool {
	const verbs = "add|clear|compress|convertfrom|convertto|copy|expand|export|foreach|format|get|import|invoke|join|measure|move|new|out|" +
		"pop|push|remove|rename|resolve|restart|select|set|sort|split|start|stop|tee|test|where|write"
	verb, noun, found := strings.Cut(name, "-")
	return found && noun != "" && !strings.ContainsAny(noun, "-./") && argv.OneOf(verbs, verb)
}

// native returns a command that is known by its own name, if at all. Script blocks given to it run.
func native(name value, args []argument) string {
	var blocks strings.Builder
	for _, arg := range args {
		if arg.block {
			blocks.WriteString("\n" + arg.printed())
		}
	}
	args = slices.DeleteFunc(args, func(arg argument) bool { return arg.block })
	return line(name.joined(" ").withHome().quoted(), nativeArguments(args)) + blocks.String()
}

func nativeArguments(args []argument) string {
	words := make([]string, len(args))
	for i, arg := range args {
		switch {
		case !arg.hasValue:
			words[i] = quote("-" + arg.parameter)
		case arg.parameter != "":
			words[i] = quote("-"+arg.parameter+":") + arg.arg()
		case arg.separator == ",":
			words[i] = arg.joined(",").quoted()
		case strings.HasPrefix(arg.source, `'`) || strings.HasPrefix(arg.source, `"`):
			words[i] = arg.args()
		default:
			words[i] = arg.render(word.item)
		}
	}
	return line(words...)
}
