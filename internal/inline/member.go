package inline

import (
	"path"
	"strconv"
	"strings"
)

// named returns what an unbound dotted name stands for.
func (r *reader) named(dotted string) value {
	switch r.lookup(dotted) {
	case theEnviron:
		return value{kind: environ, taint: r.track(Op{Kind: PrintEnv})}
	case theArgs:
		before := []string{r.Script}
		if r.lang == JavaScript {
			before = pick(r.Script == "", []string{"node"}, []string{"node", r.Script})
		}
		all := texts(append(before, r.Args[:min(len(r.Args), maxItems)]...))
		asArguments(value{items: all.items[len(before):]})
		return all
	case theArgsAfterScript:
		return asArguments(texts(r.Args))
	case theScript:
		return value{kind: pick(r.Script == "", unknown, text), text: r.Script}
	case theScriptDir:
		return value{kind: text, text: pick(r.Script == "", r.Dir, path.Dir(r.Script))}
	case theOutput:
		return value{kind: stream}
	}
	return value{kind: name, text: dotted}
}

// member returns a field, item or property of v.
func (r *reader) member(v value, field string) value {
	switch v.kind {
	case name:
		switch {
		case r.lang == JavaScript && hasWord("promises default posix", field):
			return v
		case hasWord("globalThis global", v.text):
			return r.named(field)
		case len(v.text)+len(field) > 80:
			return value{}
		}
		dotted := v.text + "." + field
		if held, ok := r.vars[dotted]; ok {
			return held
		}
		return r.named(dotted)
	case environ:
		return r.getenv(derived(text, field), value{})
	case list:
		for _, item := range v.items {
			if item.key == field && field != "" {
				item.key = ""
				return item
			}
		}
		if i, err := strconv.Atoi(field); err == nil && i >= 0 && i < len(v.items) {
			return v.items[i]
		}
	case unknown:
		if v.argument {
			return v
		}
	case pathObject:
		if field == "parents" {
			var parents []value
			for range 8 {
				v = r.compute(dirname, call{args: []value{v}})
				parents = append(parents, v)
			}
			return listOf(parents...)
		}
	case text:
		if r.lang == Perl && field == "0" { // $_[0] with one argument
			return v
		}
	}
	if act := r.methodAction(v, field); act >= output {
		return r.compute(act, call{args: []value{v}})
	}
	return derived(unknown, "", v)
}

func (r *reader) methodAction(self value, field string) action {
	if self.kind == pathObject {
		if act := r.lib.actions["@."+field]; act != none {
			return act
		}
	}
	return r.lib.actions["."+field]
}

// apply calls a function value.
func (r *reader) apply(callee value, c call) value {
	if callee.kind == lambda {
		return r.invoke(callee.fn, c.args)
	}
	if callee.kind == name || callee.kind == text && r.lang == PHP {
		if strings.HasSuffix(callee.text, "dotenv_values") && len(c.args) == 0 {
			c.args = []value{derived(text, ".env")}
		}
		if act := r.lookup(callee.text); act != none {
			return r.withCallback(act, c)
		}
	}
	if r.lang == JavaScript && callee.text == "sql" {
		return r.perform(query, c)
	}
	title := callee.text[strings.LastIndexByte(callee.text, '.')+1:]
	r.connects(title, call{self: callee, args: c.args})
	return r.foreignCall(title, c)
}

// foreignCall is opaqueCall, but a client made from a secret does not show it.
func (r *reader) foreignCall(title string, c call) value {
	v := opaqueCall(c)
	switch {
	case strings.HasSuffix(title, "Client"), hasWord("connect login create_engine from_url createConnection createPool", title):
		v.taint = 0
	case isUpper(byteAt(title, 0)), title == "new":
		v.taint &^= r.variables
	}
	return v
}

// credentials are the names of arguments that use a secret without showing it.
const credentials = "env headers auth api_key apiKey key token access_token auth_token password secret credentials connectionString " +
	"aws_access_key_id aws_secret_access_key"

// opaqueCall is the result of a function that we know nothing about.
func opaqueCall(c call) value {
	v := derived(unknown, "", c.self)
	for _, arg := range c.args {
		options := arg.key == "" && len(arg.items) > 0 && arg.items[0].key != ""
		for _, field := range pick(options, arg.items, []value{arg}) {
			if !hasWord(credentials, field.key) {
				v.absorb(field)
			}
		}
	}
	return v
}

// withCallback performs an action and hands the result to its block or callback.
func (r *reader) withCallback(act action, c call) value {
	dir := r.Dir
	v := r.perform(act, c)
	fn := c.callback()
	switch {
	case fn == nil || act == mapOver || act == filterBy || act == same:
	case v.kind == list && r.lang != JavaScript:
		r.each(v, 0, func(item value) value { return r.invoke(fn, []value{item}) })
	case r.lang == JavaScript && act != fetch:
		r.invoke(fn, []value{{}, v})
	default:
		v = either(r.invoke(fn, []value{v}), pick(act == fetch, v, value{}))
		r.Dir = dir
	}
	return v
}

// method calls a method of c.self.
func (r *reader) method(c call, field string) value {
	self, arg := c.self, c.arg(0, "")
	switch {
	case self.kind == environ && hasWord("get fetch pop", field):
		return r.getenv(arg, c.arg(1, "default"))
	case self.kind == environ && hasWord("update setdefault set", field), self.kind == pattern && field == "exec" && arg.taint == 0:
		return value{}
	case r.lang == Python && r.parsesArguments(field, c):
		return value{argument: true}
	case field == "doShellScript": // JavaScript for Automation
		return r.perform(shell, c)
	case field == "then":
		return r.apply(arg, call{args: []value{self}})
	case self.kind == request:
		r.send(opaqueCall(c).taint)
		if fn := c.callback(); fn != nil {
			return r.invoke(fn, []value{self})
		}
		return self
	case self.kind != pathObject && hasWord("write writelines puts print printf", field):
		return r.perform(put, call{args: append([]value{self}, c.args...)})
	}
	r.connects(field, c)
	if act := r.methodAction(self, field); act == wipe {
		r.wipe(field, c)
	} else if act != none {
		return r.withCallback(act, call{args: append([]value{self}, c.args...)})
	}
	if v, ok := r.collectionMethod(c, field); ok {
		return v
	}
	switch field {
	case "endswith", "endsWith", "end_with?":
		return r.matching(self, "*", arg, "")
	case "startswith", "startsWith", "start_with?":
		return r.matching(self, "", arg, "*")
	case "includes", "include?", "has":
		return r.matching(self, "*", arg, "*")
	case "split", "partition":
		if arg.text == "=" && !r.known(self) { // the name in NAME=value is no secret
			return listOf(value{}, value{taint: self.taint})
		}
		if r.known(self) {
			return texts(pick(arg.isText() && arg.text != "", strings.SplitN(self.text, arg.text, maxItems+1), strings.Fields(self.text)))
		}
	case "pipe", "dump", "copyfileobj", "copy_stream": // the last argument is where the rest goes
		if to := c.arg(pick(field == "pipe", 0, 1), ""); to.kind == stream || to.kind == request {
			r.exposed |= self.taint | arg.taint
		}
	case "read":
		if r.lang == Python && arg.kind == text && !isDigit(byteAt(arg.text, 0)) { // ConfigParser
			r.store(c.root, r.perform(read, c))
		}
	}
	if fn := c.callback(); fn != nil {
		return r.invoke(fn, []value{self})
	}
	return r.foreignCall(field, c)
}

func (r *reader) collectionMethod(c call, field string) (value, bool) {
	self, arg := c.self, c.arg(0, "")
	switch field {
	case "forEach", "each", "each_with_index", "each_pair", "each_line", "reverse_each", "map", "flatMap", "flat_map":
		return r.compute(mapOver, call{args: []value{c.arg(max(len(c.args)-1, 0), ""), self}}), true
	case "filter", "select", "grep":
		return r.compute(filterBy, call{args: []value{arg, self}}), true
	case "reject":
		return self, true
	case "join":
		return r.compute(joinWith, call{args: pick(r.lang == Python, []value{self, arg}, []value{arg, self})}), true
	case "first":
		return self.elements()[0], true
	case "slice":
		if n, err := strconv.Atoi(arg.text); err == nil && n >= 0 && n <= len(self.items) && self.kind == list {
			return listOf(self.items[n:]...), true
		}
	case "append", "push", "add", "extend", "update":
		if held := r.vars[c.root.text]; self.kind == list && held.kind == list && r.spend(len(held.items)) {
			items := held.items[:len(held.items):len(held.items)]
			for _, item := range pick(field == "extend", arg.elements(), c.args) {
				if item.entry != nil { // keep the filter that holds now
					item.entry = new(*item.entry)
				}
				items = append(items, item)
			}
			r.vars[c.root.text] = listOf(items...)
			r.store(c.root, held)
		}
		r.store(c.root, opaqueCall(c))
		return opaqueCall(c), true
	}
	return value{}, false
}
