package powershell

import (
	"strings"

	"intutic-gate/internal/argv"
)

// TranslateCmd returns a line or a batch file of cmd.exe as bash.
func TranslateCmd(code string) (string, error) {
	p := &cmdParser{scanner{text: strings.NewReplacer("\r", "", "\uFEFF", "", "\x00", "").Replace(code)}}
	bash := p.commands(false)
	if p.tooComplex {
		return "", ErrTooComplex
	}
	return preamble + bash, nil
}

type cmdParser struct{ scanner }

func (p *cmdParser) blanks() { p.while(func(c byte) bool { return among(c, " \t,;@") }) }

// commands reads to the end, or to the bracket that closes them.
func (p *cmdParser) commands(enclosed bool) string {
	var code strings.Builder
	for joiner := ""; ; {
		if p.blanks(); p.ended() || enclosed && p.take(")") {
			return p.spend(code.String() + "\n:")
		}
		if p.sees("\n&|)") {
			p.at++
			continue
		}
		start := p.at
		command := p.command(enclosed)
		code.WriteString(joiner + group(recalling(p.text[start:p.at])+command))
		p.blanks()
		joiner = "\n"
		for _, operator := range [...]string{"&&", "||", "|"} {
			if p.take(operator) {
				joiner = " " + operator + " "
				break
			}
		}
	}
}

func (p *cmdParser) atCommandEnd(enclosed bool) bool {
	p.while(func(c byte) bool { return among(c, " \t") })
	return p.ended() || p.sees("\n&|") || enclosed && p.sees(")")
}

func (p *cmdParser) command(enclosed bool) string {
	if !p.enter() {
		return ":"
	}
	defer p.leave()
	p.blanks()
	var code string
	switch {
	case p.take("("):
		code = p.commands(true)
	case p.sees(":"), p.takeWord("rem"):
		p.until("\n")
		return ":"
	case p.takeWord("if"):
		return p.ifCommand(enclosed)
	case p.takeWord("for"):
		return p.forCommand(enclosed)
	case p.takeWord("call"), p.takeWord("else"):
		return p.command(enclosed)
	}
	var words []value
	var redirects strings.Builder
	for !p.atCommandEnd(enclosed) {
		if p.redirect(&redirects, enclosed) {
			continue
		}
		if code != "" {
			break
		}
		words = append(words, p.word(enclosed))
	}
	if code == "" {
		code = cmdCommand(words)
	}
	return p.spend(group(code) + redirects.String())
}

func (p *cmdParser) takeWord(keyword string) bool {
	rest, found := cutPrefixFold(p.rest(), keyword)
	if found = found && (rest == "" || among(rest[0], " \t\n(")); found {
		p.at += len(keyword)
		p.blanks()
	}
	return found
}

func (p *cmdParser) ifCommand(enclosed bool) string {
	p.takeWord("/i")
	condition := when(p.takeWord("not"), "! ")
	exists, unary := p.takeWord("exist"), p.takeWord("defined") || p.takeWord("errorlevel")
	start := p.at
	operand := p.word(enclosed)
	if exists {
		condition += "test -e " + operand.paths()
	} else if condition += "((1))"; !unary && !strings.Contains(p.text[start:p.at], "==") {
		for range 2 { // the operator, and the other side
			p.blanks()
			p.word(enclosed)
		}
	}
	code := "if " + condition + "; then " + p.command(enclosed)
	if p.blanks(); p.takeWord("else") {
		code += "\nelse " + p.command(enclosed)
	}
	return p.spend(code + "\nfi")
}

// forCommand reads "for [/d] [/r [FOLDER]] [/f OPTIONS] %x in (SET) do COMMAND".
func (p *cmdParser) forCommand(enclosed bool) string {
	var head []value
	for !p.atCommandEnd(enclosed) && !p.takeWord("in") {
		head = append(head, p.requiredWord())
	}
	var set value
	for p.take("("); !p.atCommandEnd(true); {
		set.words = append(set.words, p.requiredWord().words...)
	}
	p.take(")")
	p.blanks()
	p.takeWord("do")
	name, _ := nth(head, len(head)-1).only(variablePiece)
	switches, operands := cutSwitches(head)
	items := set.paths()
	switch {
	case strings.Contains(switches, "/r"):
		folder := literal(".")
		if len(operands) > 1 {
			folder = operands[0]
		}
		items = "$(" + listFiles(folder, set, true) + ")"
	case strings.Contains(switches, "/f"):
		items = "$(cat -- " + items + ")"
	}
	return p.spend("for " + identifier(name) + " in " + items + "\ndo " + p.command(enclosed) + "\ndone")
}

// requiredWord moves on even where no word starts.
func (p *cmdParser) requiredWord() value {
	start := p.at
	w := p.word(true)
	if p.at == start {
		p.skip(1)
	}
	return w
}

func (p *cmdParser) redirect(to *strings.Builder, enclosed bool) bool {
	var operator string
	if isDigit(p.peek()) && p.ahead(1) == '>' {
		operator = when(p.peek() != '1', "2")
		p.at++
	}
	switch {
	case p.take(">&"):
		p.skip(1)
		return true
	case p.take(">>"):
		operator += ">>"
	case p.sees("<>"):
		operator += string(p.peek())
		p.at++
	default:
		return false
	}
	p.blanks()
	to.WriteString(" " + operator + redirectTarget(p.word(enclosed)))
	return true
}

func (p *cmdParser) word(enclosed bool) value {
	var b wordBuilder
	inQuotes := false
	for !p.ended() && !p.sees("\n") && (inQuotes || !p.sees(" \t&|<>") && (!enclosed || !p.sees(")"))) {
		switch {
		case p.take(`"`):
			inQuotes = !inQuotes
		case p.sees("%"):
			b.add(p.expansion().joined(""))
		case !inQuotes && p.take("^\n"):
		default:
			if !inQuotes && p.ahead(1) != 0 {
				p.take("^")
			}
			b.text.WriteByte(p.peek())
			p.at++
		}
	}
	w := b.word()
	if w.mayBePath() {
		w = w.slashed()
	}
	return single(w)
}

// expansion reads %NAME%, a loop's %x or %%x, or a batch file's %1 or %~dp0.
func (p *cmdParser) expansion() value {
	p.at++
	p.take("%")
	if p.take("~dp0") {
		return output(`dirname "$0"`).plus(literal("/"))
	}
	p.take("~")
	switch name := p.while(isNamePart); {
	case name == "":
		return literal("%")
	case isDigit(name[0]):
		return output(`echo "$` + name[:1] + `"`).plus(literal(name[1:]))
	case p.take("%"):
		return environment(name)
	default:
		return variable("loop_" + name)
	}
}

func cmdCommand(words []value) string {
	if len(words) == 0 {
		return ":"
	}
	name := strings.ToLower(words[0].text())
	// A switch needs no blank before it, as in rd/s/q.
	if builtin, switches, found := strings.Cut(name, "/"); found && isCmdBuiltin(builtin) && isCmdSwitch("/"+switches) {
		return cmdBuiltin(builtin, append([]value{literal("/" + switches)}, words[1:]...))
	}
	if isCmdBuiltin(name) {
		return cmdBuiltin(name, words[1:])
	}
	return line(words[0].arg(), all(words[1:]).render(word.item))
}

func isCmdBuiltin(name string) bool {
	return argv.OneOf("rd|rmdir|del|erase|type|more|copy|xcopy|robocopy|move|ren|rename|cd|chdir|set|start|findstr", name)
}

// isCmdSwitch tells /s, /s/q and /a:h from a path.
func isCmdSwitch(text string) bool {
	switches, ok := strings.CutPrefix(strings.ToLower(text), "/")
	for name := range strings.SplitSeq(switches, "/") {
		ok = ok && (len(name) == 1 && name != "*" && name != "." || argv.OneOf("a:*|c:*|-y|mir|purge|wait|min|max", name))
	}
	return ok
}

func cutSwitches(words []value) (switches string, operands []value) {
	var all strings.Builder
	for _, w := range words {
		if isCmdSwitch(w.text()) {
			all.WriteString(strings.ToLower(w.text()))
		} else {
			operands = append(operands, w)
		}
	}
	return all.String(), operands
}

func cmdWords(args []argument) []value {
	words := make([]value, len(args))
	for i, arg := range args {
		words[i] = arg.value
	}
	return words
}

func cmdBuiltin(name string, words []value) string {
	switches, operands := cutSwitches(words)
	has := func(name string) bool { return strings.Contains(switches+"/", name+"/") }
	paths := all(operands)
	switch name {
	case "rd", "rmdir":
		return line(when(has("/s"), "rm -r"), when(!has("/s"), "rmdir"), "--", paths.paths())
	case "del", "erase":
		return deleteFiles(paths, has("/s"))
	case "type", "more":
		return "cat -- " + paths.paths()
	case "findstr":
		if strings.Contains(switches, "/c:") {
			return line("grep -e", quote(switches), "--", paths.paths())
		}
		return "grep -- " + paths.paths()
	case "copy", "xcopy":
		return "cp -r -- " + paths.paths()
	case "robocopy":
		return line("rsync -r", when(has("/mir") || has("/purge"), "--delete"), when(has("/l"), "-n"), "--", nth(operands, 0).paths()+"/", nth(operands, 1).paths())
	case "move":
		return "mv -- " + paths.paths()
	case "ren", "rename":
		return rename(nth(operands, 0), nth(operands, 1))
	case "set":
		return setVariable(paths.joined(" "))
	case "start":
		// A first operand in quotes is the window's title.
		if len(operands) > 1 && (len(operands[0].joined("")) == 0 || strings.Contains(operands[0].text(), " ")) {
			words = words[1:]
		}
		for len(words) > 0 && isCmdSwitch(words[0].text()) {
			words = words[1:]
		}
		return line(all(words).args(), when(len(words) == 0, ":"))
	}
	if paths.isNull() {
		return "pwd"
	}
	return "cd " + single(paths.joined(" ")).paths()
}

// deleteFiles is del, which takes a folder for all the files in it.
func deleteFiles(paths value, recursive bool) string {
	codes := []string{":"}
	for _, path := range paths.words {
		if _, name := cutWildcardName(path); name != "" && recursive {
			codes = append(codes, listFiles(single(path), value{}, true)+" -delete")
		} else {
			codes = append(codes, line("rm", when(recursive, "-r"), "--", single(path).paths()))
		}
	}
	return strings.Join(codes, "\n")
}

func setVariable(assignment word) string {
	if len(assignment) == 0 || assignment[0].kind != literalPiece {
		return environmentListing
	}
	name, start, assigns := strings.Cut(assignment[0].text, "=")
	if !assigns {
		return listEnvironment(name + "*")
	}
	content := append(word{{literalPiece, start}}, assignment[1:]...)
	if content.mayBePath() {
		content = content.slashed()
	}
	return "export " + environmentName(name) + "=" + content.quoted()
}
