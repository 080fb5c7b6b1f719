package inline

import "slices"

// A function is a definition, lambda or block.
type function struct {
	params       [][]token
	body         []token
	ran, running bool
	title        string
	reach        reach
}

type binding struct {
	name  string
	value value
	bound bool
}

// set assigns to a variable; a function's assignments last until it returns.
func (r *reader) set(name string, v value) {
	if r.calls > 0 {
		old, bound := r.vars[name]
		r.shadowed = append(r.shadowed, binding{name, old, bound})
	}
	v.key, v.never = "", false // another branch may have given the variable another answer
	r.vars[name] = v
}

func (r *reader) define(params, body []token) value {
	fn := &function{params: split(params), body: body}
	r.pending = append(r.pending, fn)
	return value{kind: lambda, fn: fn}
}

// runPending runs the functions defined since mark that nothing has called,
// callers first, since they tend to follow what they call.
func (r *reader) runPending(mark int) {
	for len(r.pending) > mark {
		fn := r.pending[len(r.pending)-1]
		if r.pending = r.pending[:len(r.pending)-1]; !fn.ran && fn.reach != unreached {
			r.uncalled++
			r.invoke(fn, nil)
			r.uncalled--
		}
	}
}

func (r *reader) invoke(fn *function, args []value) value {
	if fn.running || (fn.ran || r.fuel < 0) && !r.spend(len(fn.body)+len(fn.params)) || !r.descend() {
		return derived(unknown, "", args...)
	}
	fn.ran, fn.running = true, true
	shadowed, pending, outer := len(r.shadowed), len(r.pending), r.returned
	r.calls++
	r.returned = value{}
	r.bindParams(fn, call{args: args})
	result := r.within(fn.body, r.statements)
	if r.returned.kind != unknown || r.returned.taint != 0 {
		result = r.returned
	}
	result.never = false
	r.runPending(pending)
	for _, b := range slices.Backward(r.shadowed[shadowed:]) {
		// An outer variable keeps the secrets that the function put into it.
		if b.value.taint |= pick(isParam(fn, b.name), 0, r.vars[b.name].taint); b.bound {
			r.vars[b.name] = b.value
		} else if !isField(b.name) {
			delete(r.vars, b.name)
		}
	}
	r.shadowed, r.returned, fn.running = r.shadowed[:shadowed], outer, false
	r.calls--
	r.depth--
	return result
}

func isParam(fn *function, name string) bool {
	return name == "$_" || slices.ContainsFunc(fn.params[:min(len(fn.params), 16)], func(p []token) bool { return tokenAt(p, 0).is(name) })
}

func isField(name string) bool {
	return name != "" && (name[0] == '@' || find(name, 0, ".") < len(name))
}

func (r *reader) bindParams(fn *function, c call) {
	if len(fn.params) == 0 && r.lang.bareCalls() {
		r.set(pick(r.lang == Perl, "$_", "_1"), pick(len(c.args) > 1, listOf(c.args...), c.arg(0, "")))
	}
	for i, param := range fn.params {
		for r.lang == PHP && len(param) > 1 && param[0].text != "" && param[0].text[0] != '$' {
			param = param[1:]
		}
		v := c.arg(i, tokenAt(param, 0).text)
		if at, ok := seek(param, "="); ok && i >= len(c.args) && v.kind == unknown && len(param) < 16 {
			v = r.within(param[at+1:], r.expression)
		} else if tokenAt(param, 0).among("* ...") {
			v = listOf(c.args[min(i, len(c.args)):]...)
		}
		r.bind(param, v)
	}
}

// definition reads what follows def, function, sub or fn.
func (r *reader) definition(keyword token) value {
	if r.lang == Ruby {
		rest := r.take(int(keyword.span))
		defer func(after []token) { r.toks = after }(r.toks)
		r.toks = rest
	}
	if r.peek(1).is(".") { // def self.name
		r.skip(2)
	}
	var title string
	if r.accept("*"); r.peek(0).kind == tName {
		title = r.take(1)[0].text
	}
	var params []token
	if r.peek(0).is("(") {
		params = r.inside()
	}
	if r.lang == Python && tokenAt(params, 0).is("self") {
		title, params = "self."+title, params[min(2, len(params)):]
	}
	body := r.toks
	if r.lang != Ruby {
		at, _ := seek(r.toks, pick(r.lang == Python, ":", "{ =>"))
		r.skip(at)
		body = r.body(keyword)
	}
	v := r.vars[title]
	if v.kind == lambda && len(body) > 0 && len(v.fn.body) > 0 && &v.fn.body[0] == &body[0] { // hoisted
		r.pending = append(r.pending, v.fn)
		return v
	}
	if v = r.define(params, body); title != "" {
		v.fn.title = title
		r.set(title, v)
	}
	if hasWord("self.__init__ initialize", title) { // other methods need its fields
		r.invoke(v.fn, nil)
	}
	return v
}

// body consumes the block, or single statement, that belongs to keyword.
func (r *reader) body(keyword token) []token {
	if r.lang == Python && r.accept(":") {
		n := 0
		for n < len(r.toks) && (!r.toks[n].newline || r.toks[n].indent > keyword.indent) {
			n += int(r.toks[n].span) + 1
		}
		return r.take(n)
	}
	if r.accept("=>"); r.peek(0).is("{") {
		return r.inside()
	}
	end, _ := seek(r.toks, ",")
	return r.take(end)
}

// block reads a Ruby block, or the block of Perl's map and grep.
func (r *reader) block() value {
	body := r.inside()
	if tokenAt(body, 0).is("|") {
		if at, ok := seek(body[1:], "|"); ok {
			return r.define(body[1:at+1], body[at+2:])
		}
	}
	return r.define(nil, body)
}

// each calls visit for every element of v, and lists the results.
func (r *reader) each(v value, cost int, visit func(value) value) value {
	if v.kind == environ {
		v = pick(r.lang == Python || r.lang == JavaScript, envKeys(), envPairs(v))
	}
	var results []value
	for i, item := range v.elements() {
		if i > 0 && !r.spend(cost) {
			break
		}
		if item.key != "" && r.lang == Python {
			item = derived(text, item.key)
		}
		item.key, item.taint = "", item.taint|pick(item.kind == list, 0, v.taint)
		var before entry
		if item.entry != nil {
			before = *item.entry
		}
		result := visit(item)
		if item.entry != nil { // a filter outlives the loop only in what the loop returns
			if after := *item.entry; result.entry == item.entry {
				result.entry = &after
			}
			*item.entry = before
		}
		results = append(results, result)
	}
	return listOf(results...)
}

func envPairs(env value) value { return listOf(listOf(value{text: envKey}, value{taint: env.taint})) }

func (r *reader) loop() {
	keyword := r.take(1)[0]
	var target, over, body []token
	r.accept("await")
	switch r.lang {
	case Python, Ruby:
		left := len(r.toks)
		at, _ := seek(r.toks, "in")
		target = r.take(at)
		r.skip(1)
		at, _ = seek(r.toks, ":")
		if over = r.take(at); r.lang == Ruby {
			body = r.take(max(int(keyword.span)-(left-len(r.toks)), 0))
		}
	case Perl:
		at, _ := seek(r.toks, "(")
		if target = r.take(at); at == 0 {
			target = topic()
		}
		over = r.take(int(r.peek(0).span) + 1)
	default:
		over = r.inside()
		if at, ok := seek(over, "of in as"); ok && r.lang == PHP {
			over, target = over[:at], over[at+1:]
			if at, ok = seek(target, "=>"); ok {
				target = target[at+1:]
			}
		} else if ok {
			target, over = over[:at], over[at+1:]
		}
	}
	if r.lang != Ruby {
		body = r.body(keyword)
	}
	r.each(r.within(over, r.statements), len(body), func(item value) value {
		r.bind(target, item)
		return r.within(body, r.statements)
	})
}

func topic() []token { return []token{{kind: tName, text: "$_"}} }

// clauses evaluates body under the "for" and "if" clauses that follow it, as
// in a comprehension or a statement modifier.
func (r *reader) clauses(body []token) value {
	if len(r.toks) == 0 || !r.descend() {
		return r.within(body, r.statements)
	}
	defer func() { r.depth-- }()
	keyword, target := r.take(1)[0], topic()
	if keyword.is("for") && r.lang == Python {
		at, _ := seek(r.toks, "in")
		target = r.take(at)
		r.skip(1)
	}
	end, _ := seek(r.toks, "for if")
	subject := r.within(r.take(end), func() value { return r.sequence(false) })
	rest := r.toks
	if !keyword.among("for foreach") {
		narrow(subject, keyword.is("unless") != tokenAt(body, 0).among("next return"))
		return r.clauses(body)
	}
	return r.each(subject, len(body)+len(rest), func(item value) value {
		r.bind(target, item)
		return r.within(rest, func() value { return r.clauses(body) })
	})
}
