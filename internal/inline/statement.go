package inline

import "strings"

func (r *reader) peek(i int) token { return tokenAt(r.toks, i) }

func (r *reader) skip(n int) { r.toks = r.toks[min(n, len(r.toks)):] }

func (r *reader) accept(text string) bool {
	ok := r.peek(0).is(text)
	if ok {
		r.skip(1)
	}
	return ok
}

// take consumes n tokens and returns them.
func (r *reader) take(n int) []token {
	taken := r.toks[:min(n, len(r.toks))]
	r.skip(n)
	return taken
}

// inside consumes the block that opens here and returns its content.
func (r *reader) inside() []token {
	span := int(r.peek(0).span)
	r.skip(1)
	defer r.skip(pick(span > 0, 1, 0))
	return r.take(max(span-1, 0))
}

// within evaluates another range of tokens.
func (r *reader) within(toks []token, eval func() value) value {
	rest := r.toks
	r.toks = toks
	v := eval()
	r.toks = rest
	return v
}

// seek returns the index of the first of words outside brackets, or else of
// the statement's end.
func seek(toks []token, words string) (int, bool) {
	i := 0
	for hops := 0; i < len(toks) && hops < maxScan; hops++ {
		t := &toks[i]
		if i > 0 && t.newline && !t.is(".") || t.is(";") {
			break
		}
		if t.among(words) && !tokenAt(toks, i-1).is(".") {
			return i, true
		}
		i += int(t.span) + 1
	}
	return min(i, len(toks)), false
}

// program evaluates source as statements.
func (r *reader) program(source string) value {
	defer r.runPending(len(r.pending))
	return r.nest(source, func() value {
		r.hoist()
		last := r.statements()
		if r.nested == 1 {
			r.chooseCommands()
		}
		return last
	})
}

// hoist defines the outermost functions, which may be called from above them.
func (r *reader) hoist() {
	for i := 0; i < len(r.toks) && (r.lang == JavaScript || r.lang.sigils()); i += int(r.toks[i].span) + 1 {
		if t := r.toks[i]; t.is(pick(r.lang == Perl, "sub", "function")) && r.peek(i+1).kind == tName {
			mark := len(r.pending)
			r.within(r.toks[i+1:], func() value { return r.definition(t) })
			r.pending = r.pending[:mark]
		}
	}
}

// fragment evaluates an expression that is interpolated into a string.
func (r *reader) fragment(source string) value { return r.nest(source, r.expression) }

func (r *reader) nest(source string, eval func() value) value {
	if r.nested >= maxNested {
		r.gaveUp = true
		return value{}
	}
	r.nested++
	defer func() { r.nested-- }()
	return r.within(lex(r.lang, source), eval)
}

// statements evaluates all that is left and returns the last value.
func (r *reader) statements() (last value) {
	for len(r.toks) > 0 {
		if t := &r.toks[0]; t.kind == tClose || t.is(";") || t.is(",") || t.is(":") {
			r.skip(1)
			continue
		}
		left := len(r.toks)
		if last = r.statement(); len(r.toks) == left {
			r.skip(1)
		}
	}
	return last
}

// descend guards recursion. When it allows, the caller must lower r.depth.
func (r *reader) descend() bool {
	if r.depth >= maxDepth {
		r.gaveUp = true
		r.skip(int(r.peek(0).span) + 1)
		return false
	}
	r.depth++
	return true
}

func (r *reader) statement() value {
	if !r.descend() {
		return value{}
	}
	defer func() { r.depth-- }()
	t := r.peek(0)
	if t.is("{") && r.lang != Python {
		return r.within(r.inside(), r.statements)
	}
	if t.kind == tName && r.keyword(t) {
		return value{}
	}
	if r.lang.bareCalls() {
		if at, ok := seek(r.toks, "for foreach while if unless"); ok && at > 0 && r.toks[at].span == 0 {
			body := r.take(at)
			end, _ := seek(r.toks, "")
			return r.within(r.take(end), func() value { return r.clauses(body) })
		}
	}
	if t.kind == tOpen || r.peek(1).is(",") && r.lang != JavaScript || r.peek(1).is(":") && r.lang == Python && !t.among("else try finally except") {
		if r.declaration() {
			return value{}
		}
	}
	return r.expression()
}

// keyword evaluates a statement that starts with a keyword, if t is one.
func (r *reader) keyword(t token) bool {
	switch t.text {
	case "import", "from":
		return r.imports()
	case "use", "package":
		end, _ := seek(r.toks, "")
		r.skip(pick(r.lang.sigils(), end, 0))
		return r.lang.sigils()
	case "const", "let", "var", "my", "our", "local":
		if r.lang != pick(t.among("const let var"), JavaScript, Perl) {
			return false
		}
		r.skip(1)
		r.declaration()
	case "for", "foreach":
		r.loop()
	case "if", "elif", "elsif", "elseif", "unless", "while":
		r.skip(1)
		var cond value
		if r.peek(0).is("(") && r.lang != Python && r.lang != Ruby {
			cond = r.within(r.inside(), r.statements)
		} else {
			cond = r.expression()
		}
		if cond.never && r.peek(0).among(": {") && !t.is("unless") {
			r.mark(r.body(t), unreached)
			return true
		}
		skips := r.peek(pick(r.peek(0).among(": { ; then"), 1, 0)).among("continue next return")
		if !t.is("while") {
			narrow(cond, skips != t.is("unless"))
		}
	case "return", "yield":
		r.skip(1)
		if !r.peek(0).newline && !r.peek(0).among("if unless") {
			v := r.expression()
			v.taint |= r.returned.taint
			r.returned = v
		}
	case "raise", "throw":
		r.skip(1)
		r.exposed |= r.expression().taint
	case "else", "try", "finally", "with", "async", "export", "begin", "then", "do", "BEGIN", "END":
		r.skip(1)
	case "switch", "match":
		return r.cases(t)
	case "class":
		r.skip(2)
	default:
		return false
	}
	return true
}

// declaration evaluates "PATTERN = values", where the pattern may have a type.
func (r *reader) declaration() bool {
	at, ok := seek(r.toks, "=")
	if !ok {
		return false
	}
	target := r.take(at)
	r.skip(1)
	v := r.expression()
	if r.peek(0).is(",") && r.lang != JavaScript && r.lang != Perl {
		items := []value{v}
		for r.accept(",") {
			items = append(items, r.expression())
		}
		v = listOf(items...)
	}
	r.bind(target, v)
	return true
}

// split cuts toks at the commas outside brackets.
func split(toks []token) (parts [][]token) {
	start := 0
	for i := 0; i < len(toks); i += int(toks[i].span) + 1 {
		if toks[i].is(",") || toks[i].is("=>") {
			parts, start = append(parts, toks[start:i]), i+1
		}
	}
	if start < len(toks) {
		parts = append(parts, toks[start:])
	}
	return parts
}

// bind assigns v to a name, or takes it apart for a pattern of names.
func (r *reader) bind(target []token, v value) {
	for len(target) > 0 && target[0].among("const let var my * ** ... &") {
		target = target[1:]
	}
	first, parts := tokenAt(target, 0), [][]token(nil)
	if len(target) > 1 {
		parts = split(target)
	}
	if len(parts) < 2 && first.kind != tOpen {
		if first.kind == tName {
			r.set(first.text, v)
		}
		return
	}
	if r.depth++; len(parts) < 2 && r.depth < maxDepth {
		parts = split(target[1:min(int(first.span), len(target))])
	}
	for i, part := range parts {
		switch {
		case r.depth >= maxDepth:
		case first.is("{"):
			r.bind(part[pick(tokenAt(part, 1).among(": as"), 2, 0):], r.member(v, tokenAt(part, 0).text))
		case i == 0 && v.kind != list && r.lang == Perl:
			r.bind(part, v)
		case i < len(v.items):
			r.bind(part, v.items[i])
		default:
			r.bind(part, value{taint: v.taint})
		}
	}
	r.depth--
}

func (r *reader) imports() bool {
	if r.lang != Python && (r.lang != JavaScript || !r.peek(0).is("import")) || r.peek(1).among("( =") {
		return false
	}
	from := r.peek(0).is("from")
	r.skip(1)
	end, _ := seek(r.toks, pick(from, "import", "from"))
	names, module := r.take(end), ""
	if r.lang == JavaScript {
		if r.accept("from") {
			for _, part := range split(names) {
				r.bind(part[pick(tokenAt(part, 1).is("as"), 2, 0):], jsModule(r.peek(0).text))
			}
		}
		return true
	}
	if from {
		module = dotted(names) + "."
		r.skip(1)
		if end, _ = seek(r.toks, ""); r.peek(0).is("(") {
			names = r.inside()
		} else {
			names = r.take(end)
		}
	}
	for _, part := range split(names) {
		if as, ok := seek(part, "as"); ok {
			r.set(tokenAt(part, as+1).text, r.named(module+dotted(part[:as])))
		} else if tokenAt(part, 0).is("*") {
			r.stars = append(r.stars, module)
		} else if from {
			r.set(dotted(part), r.named(module+dotted(part)))
		}
	}
	return true
}

func dotted(toks []token) string {
	var s strings.Builder
	for _, t := range toks {
		s.WriteString(t.text)
	}
	return s.String()
}
