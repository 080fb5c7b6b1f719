package inline

import "strings"

// Binding powers of operators, weakest first.
const (
	noPower = iota
	wordPower
	choicePower
	logicPower
	comparePower
	sumPower
	productPower
)

func (r *reader) power(t token) int {
	if t.kind != tOperator && t.kind != tName || t.newline && r.lang != JavaScript {
		return noPower
	}
	switch t.text {
	case "or", "and":
		return pick(r.lang == Python, logicPower, wordPower)
	case "=", ":=", "+=", ".=", "||=", "??=", "/=", "?", "as":
		return choicePower
	case "if":
		return pick(r.lang == Python, choicePower, noPower)
	case "||", "&&", "??", "//":
		return logicPower
	case "==", "===", "!=", "!==", "<", ">", "<=", ">=", "=~", "!~", "in", "not", "is", "eq", "ne":
		return comparePower
	case "+", "-", ".", "<<", "|", "&":
		return sumPower
	case "*", "/", "%", "**":
		return productPower
	}
	return noPower
}

func (r *reader) expression() value { return r.above(noPower) }

// above evaluates an expression whose operators bind tighter than floor.
func (r *reader) above(floor int) value {
	if !r.descend() {
		return value{}
	}
	var v value
	root := r.peek(0)
	simple := root.kind == tName && r.peek(1).kind == tOperator && r.power(r.peek(1)) == choicePower
	if simple && r.peek(1).is("=") {
		r.skip(1)
	} else {
		v = r.postfix(r.operand(), root)
	}
	for {
		op := r.peek(0)
		power := r.power(op)
		assigns := power == choicePower && strings.HasSuffix(op.text, "=")
		if power <= floor && !assigns {
			break
		}
		r.skip(1)
		if op.is("not") {
			r.accept("in")
		}
		switch {
		case op.is("as"):
			if r.lang == Python {
				r.set(r.peek(0).text, v)
			}
			r.skip(1)
		case op.is("?"), op.is("if"):
			other := r.above(pick(op.is("?"), wordPower, choicePower))
			if v = pick(op.is("?"), other, v); r.accept(":") || r.accept("else") {
				v = either(v, r.above(wordPower))
			}
		case assigns:
			right := r.above(wordPower)
			if op.text != "=" && op.text != ":=" {
				right = r.binary(strings.TrimSuffix(op.text, "="), v, right)
			}
			if simple || v.kind == name {
				r.set(pick(simple, root.text, v.text), right)
			} else {
				r.store(root, right)
			}
			v = right
		default:
			right := r.above(power)
			if op.is("<<") {
				v = r.method(call{self: v, root: root, args: []value{right}}, pick(v.kind == list, "push", "write"))
			} else {
				v = r.binary(op.text, v, right)
			}
		}
	}
	r.depth--
	return v
}

// store notes that v went into the container that the variable root holds.
func (r *reader) store(root token, v value) {
	if held, ok := r.vars[root.text]; ok && root.kind == tName && held.kind != environ && held.kind != name {
		held.taint, held.argument = held.taint|v.taint, false
		r.vars[root.text] = held
	}
}

// either picks the better known of two alternatives.
func either(a, b value) value {
	v := pick(a.kind == unknown || a.kind == name || a.kind == text && a.text == "", b, a)
	v.taint, v.never, v.argument = a.taint|b.taint, a.never && b.never, v.argument && v.kind == text && (a.argument || a.kind == unknown)
	return v
}

func (r *reader) binary(op string, a, b value) value {
	switch op {
	case "+", ".":
		if a.kind == list && r.spend(len(a.items)+len(b.items)) {
			return listOf(append(a.items[:len(a.items):len(a.items)], b.elements()...)...)
		}
		if a.kind != pathObject && (a.isText() || b.isText()) {
			return r.concat("", a, b)
		}
		fallthrough
	case "/":
		if a.kind == pathObject || b.kind == pathObject || r.lang == Python && op == "/" && b.kind == text && !isDigit(byteAt(b.text, 0)) {
			v := r.join(true, a, b)
			v.kind = pathObject
			return v
		}
	case "%":
		if a.kind == text {
			return r.format(a, pick(b.kind == list, b.items, []value{b}))
		}
	case "&&", "and":
		v := pick(a.entry != nil && !a.negated, a, b)
		v.never = a.never || b.never
		return v
	case "||", "or", "??", "//":
		if a.kind == test && b.kind == test {
			return value{kind: test, entry: a.entry, negated: a.negated || b.negated, never: a.never && b.never}
		}
		return either(a, b)
	case "=~":
		r.set("$1", value{taint: a.taint})
		fallthrough
	case "==", "===", "!=", "!==", "eq", "ne", "<", ">", "<=", ">=", "!~", "in", "not", "is":
		v := r.matching(a, "", pick(hasWord("== === != !== eq ne", op), b, derived(unknown, "", b)), "")
		v.negated = op[0] == '!' || op[0] == 'n'
		v.never = (hasWord("== === eq", op) && b.kind != list || op == "in" && b.kind == list) && r.isAbsent(a, b)
		return v
	}
	return derived(unknown, "", a, b)
}

func (r *reader) operand() value {
	t := r.peek(0)
	switch {
	case t.kind == tOpen:
		return r.bracket()
	case t.kind == tEnd, t.kind == tClose, t.is(";"), t.is(","):
		return value{}
	}
	r.skip(1)
	switch t.kind {
	case tName:
		return r.word(t)
	case tNumber:
		return value{kind: text, text: t.text}
	case tString:
		v := r.expand(t)
		for r.lang == Python && r.peek(0).kind == tString && !r.peek(0).newline {
			v = r.concat("", v, r.expand(r.take(1)[0]))
		}
		return v
	case tCommand:
		return r.perform(shell, call{args: []value{r.expand(t)}})
	case tWords:
		return texts(strings.Fields(r.expand(t).text))
	case tRegexp:
		if r.lang == Perl {
			r.set("$1", value{taint: r.vars["$_"].taint})
			return value{kind: test, entry: r.vars["$_"].entry}
		}
		return value{kind: pattern}
	case tAngle:
		return r.angle(t)
	}
	switch {
	case t.is("-") && r.lang == Perl && len(r.peek(0).text) == 1 && r.peek(0).kind == tName: // a file test
		ofAge, file := r.take(1)[0].among("M A C s"), r.vars["$_"]
		if r.startsArgument() {
			file = r.above(productPower)
		}
		return value{entry: pick(ofAge, file.entry, nil)}
	case t.is("&") && r.lang == Ruby && r.peek(0).kind == tString: // &:method
		return r.define([]token{{kind: tName, text: "it"}}, []token{{kind: tName, text: "it"}, {kind: tOperator, text: "."}, {kind: tName, text: r.take(1)[0].text}})
	case t.is("!"):
		return negate(r.above(productPower))
	}
	return r.above(productPower)
}

func negate(v value) value {
	return value{kind: pick(v.kind == test, test, unknown), text: pick(v.kind == test, v.text, ""), entry: v.entry, negated: !v.negated}
}

func (r *reader) angle(t token) value {
	v, open := r.vars[t.text]
	switch {
	case t.text == "" || t.text == "ARGV":
		v = r.perform(readArgs, call{})
	case open || wordEnd(t.text, 1) == len(t.text) && t.text != "*":
		v = value{taint: v.taint}
	default:
		return r.perform(glob, call{args: []value{r.expand(t)}})
	}
	r.set("$_", v)
	return v
}

func (r *reader) bracket() value {
	open := r.peek(0)
	content := r.inside()
	if r.lang == JavaScript && open.is("(") {
		if r.peek(0).is(":") && r.peek(2).is("=>") {
			r.skip(2)
		}
		if r.peek(0).is("=>") {
			return r.define(content, r.body(open))
		}
	}
	v := r.within(content, func() value { return r.sequence(!open.is("(")) })
	if r.lang == JavaScript && open.is("{") {
		for i, part := range split(content) {
			if len(part) == 1 && i < len(v.items) && v.items[i].key == "" { // {cwd} is {cwd: cwd}
				v.items[i].key = part[0].text
			}
		}
	}
	return v
}

// sequence evaluates the content of brackets: a list, or else its only item.
func (r *reader) sequence(alwaysList bool) value {
	items, comprehension := r.items()
	if len(items) == 1 && (comprehension || !alwaysList && items[0].key == "") {
		return items[0]
	}
	return listOf(items...)
}

func (r *reader) items() (items []value, comprehension bool) {
	if r.lang == Python {
		if at, ok := seek(r.toks, "for"); ok {
			return []value{r.clauses(r.take(at))}, true
		}
	}
	for len(r.toks) > 0 {
		left := len(r.toks)
		if items = r.item(items); len(r.toks) == left || r.peek(0).is(",") {
			r.skip(1)
		}
	}
	return items, false
}

// item appends one argument or element, which may be named or spread.
func (r *reader) item(items []value) []value {
	t, next, key := r.peek(0), r.peek(1), ""
	if (t.kind == tName || t.kind == tString) && next.kind == tOperator &&
		(next.text == ":" || next.text == "=>" && r.lang != JavaScript || next.text == "=" && (r.lang == Python || r.lang == R)) {
		key = t.text
		r.skip(2)
	}
	v := r.above(pick(r.lang.bareCalls(), wordPower, noPower))
	if v.key = key; v.kind == list && key == "" && (t.is("*") || t.is("...") || r.lang == Perl && !t.is("{")) && r.spend(len(v.items)) {
		return append(items, v.items...)
	}
	return append(items, v)
}

// word evaluates an operand that starts with the name t.
func (r *reader) word(t token) value {
	next := r.peek(0)
	switch {
	case r.lang == JavaScript && next.is("=>"):
		return r.define([]token{t}, r.body(t))
	case t.is("def") && (r.lang == Python || r.lang == Ruby), t.is("sub") && r.lang == Perl,
		t.is("function") && (r.lang == JavaScript || r.lang == PHP), t.is("fn") && r.lang == PHP:
		return r.definition(t)
	case t.is("lambda") && r.lang == Python:
		at, _ := seek(r.toks, ":")
		params := r.take(at)
		r.skip(1)
		return r.define(params, r.body(t))
	case t.is("not"):
		return negate(r.above(logicPower))
	case t.is("my") && r.lang == Perl:
		return r.above(productPower)
	case t.is("await"), t.is("new"), t.is("async"):
		return r.above(productPower)
	}
	v, bound := r.vars[t.text]
	if !bound {
		v = r.named(t.text)
	}
	return r.called(v, t)
}
